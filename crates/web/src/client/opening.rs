//! Opens files, one batch at a time.

use std::rc::Rc;

use callsight_parser::gmon::Part;
use callsight_parser::{Error, Pairing, SplitRun};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsValue, UnwrapThrowExt};
use wasm_bindgen_futures::spawn_local;
use web_sys::{AbortController, File};

use super::Client;
use super::origins::Input;
use super::queue::{Job, Queue};
use super::worker_handle::WorkerHandle;
use crate::host;
use crate::protocol::{Reply, Request};
use crate::state::{Action, Opened};

/// What newly opened profiles are for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Intent {
    #[default]
    Show,
    Baseline,
}

/// Files that arrived together.
#[derive(Default)]
pub struct Batch {
    pub files: Vec<File>,
    /// The files in dropped folders, which may be source code or binaries.
    pub in_folders: Vec<File>,
    /// URLs to fetch, and to open after `files`.
    pub urls: Vec<String>,
    /// Whether `urls` belong in the page's link.
    pub is_linked: bool,
    pub intent: Intent,
    /// Names for the profiles, in place of those of their files.
    pub labels: Vec<String>,
}

/// The state of opening files: the waiting jobs, and the worker or download now in use.
#[derive(Default)]
pub(super) struct Opening {
    queue: Queue<Batch>,
    /// A worker that is started in advance, so that the next file need not wait for one.
    pub spare: Option<WorkerHandle>,
    pub loader: Option<WorkerHandle>,
    pub download: Option<AbortController>,
    pub pairing: Pairing<File>,
    /// Every file that may name the addresses of a perf recording, the newest last.
    pub binaries: Vec<File>,
}

impl Client {
    /// Opens a batch of files, after any batches that are already queued.
    pub fn open(self: &Rc<Self>, batch: Batch) {
        self.enqueue(Job::Open(batch));
    }

    pub(super) fn enqueue(self: &Rc<Self>, job: Job<Batch>) {
        if self.opening.borrow_mut().queue.push(job) {
            spawn_local(self.clone().run_queue());
        }
    }

    pub fn cancel(&self) {
        let mut opening = self.opening.borrow_mut();
        opening.queue.cancel();
        opening.loader = None;
        opening.download.take().iter().for_each(AbortController::abort);
    }

    /// Forgets a gmon file or an executable that is waiting for its counterpart.
    pub fn forget_parts(&self) {
        self.opening.borrow_mut().pairing = Pairing::default();
        self.dispatch.emit(Action::Awaiting(None));
    }

    pub(super) fn prepare_loader(&self) {
        self.opening.borrow_mut().spare.get_or_insert_with(|| self.start_worker("worker"));
    }

    /// Takes the spare worker, or starts a new one, to serve as a loader or as the store.
    pub(super) fn take_spare(&self) -> WorkerHandle {
        let spare = self.opening.borrow_mut().spare.take().filter(WorkerHandle::is_alive);
        spare.unwrap_or_else(|| self.start_worker("worker"))
    }

    /// Warms up the spare worker on small samples. Once is enough, because all workers of a module
    /// share its compiled code.
    /// The samples go one at a time, so that a file which arrives meanwhile waits for only one.
    pub(super) async fn rehearse(self: Rc<Self>) {
        for number in 0.. {
            let answer = self
                .opening
                .borrow()
                .spare
                .as_ref()
                .map(|spare| spare.call(&Request::Rehearse(number), &JsValue::NULL));
            let Some(answer) = answer else { return };
            if !matches!(answer.await, Ok((Reply::Done, _))) {
                return;
            }
        }
    }

    async fn run_queue(self: Rc<Self>) {
        self.dispatch.emit(Action::DismissAlerts);
        let next = || self.opening.borrow_mut().queue.pop();
        while let Some(job) = next() {
            let batch = match job {
                Job::Open(batch) => batch,
                Job::Recover(error) => {
                    self.recover(&error).await;
                    continue;
                }
            };
            let (intent, mut labels) = (batch.intent, batch.labels.clone().into_iter());
            let mut opened = Vec::new();
            let urls = if batch.is_linked { batch.urls.clone() } else { Vec::new() };
            // Whatever was read before a cancel still opens.
            let _ = self.read_batch(batch, &mut opened).await;
            for profile in &mut opened {
                profile.label = labels.next().unwrap_or_else(|| profile.label.clone());
            }
            if !opened.is_empty() {
                self.dispatch.emit(Action::Opened { profiles: opened, intent, urls });
            }
        }
        self.dispatch.emit(Action::Loading(None));
        // Wait before starting the next spare worker, which would slow the first paint.
        let prepare = self.callback(|client, ()| client.prepare_loader());
        gloo_timers::callback::Timeout::new(300, move || prepare.emit(())).forget();
    }

    /// Reads a batch, adds its profiles to `opened`, and keeps any source code in it. Returns
    /// `None` if the user cancelled.
    async fn read_batch(&self, batch: Batch, opened: &mut Vec<Opened>) -> Option<()> {
        let mut files = batch.files;
        for url in &batch.urls {
            files.extend(self.fetch(url).await?);
        }
        let (mut code, mut parts, mut refused) = (Vec::new(), Vec::new(), Vec::new());
        let (mut recordings, mut symbols) = (Vec::new(), Vec::new());
        for file in join_split_runs(files).await {
            if self.origins.borrow().has_lines_in(&file.name()) {
                code.push(file);
                continue;
            }
            let input = Input::File(file.clone());
            let reading = self.read(&input).await?;
            match reading.reply {
                Reply::Part(part) => parts.push((part, file)),
                Reply::Recording => recordings.push(file),
                Reply::Symbols => symbols.push(file),
                Reply::NoProfile(message) => refused.push((file, message)),
                _ => opened.extend(self.accept(input, reading)),
            }
        }
        let programs =
            parts.iter().filter(|(part, _)| *part == Part::Program).map(|(_, file)| file);
        let offered = batch.in_folders.iter().chain(programs).chain(&symbols).cloned().collect();
        let has_recordings = !recordings.is_empty();
        let known = self.open_recordings(recordings, offered, opened).await?;
        for file in symbols.iter().filter(|file| !known.contains(file)) {
            self.alert(format!("{}: {}", file.name(), Error::OnlySymbols));
        }
        if parts.iter().all(|(part, _)| *part == Part::Program) {
            parts.retain(|(_, file)| !known.contains(file));
        }
        if !parts.is_empty() || has_recordings {
            opened.extend(self.pair(parts).await?);
        }
        let came_with_others = !opened.is_empty() || !code.is_empty() || !known.is_empty();
        let is_pair_waiting = self.opening.borrow().pairing.request(File::name).is_some();
        for (file, message) in refused {
            if self.origins.borrow().wants_as_code(&file.name(), is_pair_waiting, came_with_others)
            {
                code.push(file);
            } else {
                self.alert(message);
            }
        }
        self.dispatch.emit(Action::Sources(code));
        Some(())
    }
}

/// Joins the files that are parts of one run. That copies nothing.
async fn join_split_runs(files: Vec<File>) -> Vec<File> {
    if files.len() < 2 {
        return files;
    }
    let mut described = Vec::new();
    for file in files {
        let start = file.slice_with_i32_and_i32(0, SplitRun::<File>::HEAD as i32).unwrap_throw();
        let head = host::settled::<JsValue>(start.array_buffer()).await.ok();
        described.push((
            file.clone(),
            file.name(),
            head.map(|head| Uint8Array::new(&head).to_vec()),
        ));
    }
    let joined = |SplitRun { name, mut files }: SplitRun<File>| match files.len() {
        1 => files.remove(0),
        _ => File::new_with_blob_sequence(&Array::from_iter(files), &name).unwrap_throw(),
    };
    SplitRun::group(described).into_iter().map(joined).collect()
}
