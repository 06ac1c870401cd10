//! Opens files, one batch at a time.

use std::collections::VecDeque;
use std::rc::Rc;

use callsight_analysis::file_name;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use web_sys::{AbortController, File};

use super::Engine;
use super::pairing::Pairing;
use super::reading::Source;
use super::remote::{Death, Remote};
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
    /// To fetch, and open after `files`.
    pub urls: Vec<String>,
    /// Whether `urls` belong in the page's link.
    pub is_linked: bool,
    pub intent: Intent,
    /// Names for the profiles, in place of those of their files.
    pub labels: Vec<String>,
}

/// Work that needs the loader.
pub(super) enum Job {
    Open(Batch),
    Recover(Death),
}

#[derive(Default)]
pub(super) struct Opening {
    queue: VecDeque<Job>,
    is_running: bool,
    /// Started ahead of need.
    pub spare: Option<Remote>,
    pub loader: Option<Remote>,
    pub download: Option<AbortController>,
    pub pairing: Pairing,
}

impl Engine {
    /// A batch that arrives during another waits for it.
    pub fn open(self: &Rc<Self>, batch: Batch) {
        self.enqueue(Job::Open(batch));
    }

    pub(super) fn enqueue(self: &Rc<Self>, job: Job) {
        let mut opening = self.opening.borrow_mut();
        match job {
            Job::Open(_) => opening.queue.push_back(job),
            Job::Recover(_) => opening.queue.push_front(job),
        }
        if !std::mem::replace(&mut opening.is_running, true) {
            spawn_local(self.clone().run_queue());
        }
    }

    pub fn cancel(&self) {
        let mut opening = self.opening.borrow_mut();
        opening.queue.retain(|job| matches!(job, Job::Recover(_)));
        opening.loader = None;
        opening.download.take().iter().for_each(AbortController::abort);
    }

    /// Forgets the half of a gmon profile that waits for the other.
    pub fn forget_parts(&self) {
        self.opening.borrow_mut().pairing = Pairing::default();
        self.dispatch.emit(Action::Awaiting(None));
    }

    pub(super) fn prepare_loader(&self) {
        self.opening.borrow_mut().spare.get_or_insert_with(|| self.start_worker("worker"));
    }

    /// A worker to become a loader or the store.
    pub(super) fn take_spare(&self) -> Remote {
        let spare = self.opening.borrow_mut().spare.take().filter(Remote::is_alive);
        spare.unwrap_or_else(|| self.start_worker("worker"))
    }

    /// Once is enough: all workers of a module share its compiled code.
    pub(super) fn rehearse(&self) {
        let opening = self.opening.borrow();
        opening.spare.iter().for_each(|spare| drop(spare.call(&Request::Rehearse, &JsValue::NULL)));
    }

    async fn run_queue(self: Rc<Self>) {
        self.dispatch.emit(Action::DismissAlerts);
        let next = || self.opening.borrow_mut().queue.pop_front();
        while let Some(job) = next() {
            let batch = match job {
                Job::Open(batch) => batch,
                Job::Recover(death) => {
                    self.recover(&death).await;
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
        self.opening.borrow_mut().is_running = false;
        self.dispatch.emit(Action::Loading(None));
        // Starting a worker competes with the first paint.
        let prepare = self.callback(|engine, ()| engine.prepare_loader());
        gloo_timers::callback::Timeout::new(300, move || prepare.emit(())).forget();
    }

    /// `None` if cancelled.
    async fn read_batch(&self, batch: Batch, opened: &mut Vec<Opened>) -> Option<()> {
        let mut files = batch.files;
        for url in &batch.urls {
            files.extend(self.fetch(url).await?);
        }
        let (mut code, mut parts, mut refused) = (Vec::new(), Vec::new(), Vec::new());
        for file in files {
            if self.is_source_code(&file) {
                code.push(file);
                continue;
            }
            let source = Source { files: vec![file.clone()], programs: 0 };
            let reading = self.read(&source).await?;
            match reading.reply {
                Reply::Part(part) => parts.push((part, file)),
                Reply::NoProfile(message) => refused.push((file, message)),
                _ => opened.extend(self.accept(source, reading)),
            }
        }
        if !parts.is_empty() {
            opened.extend(self.pair(parts).await?);
        }
        let expects_code = self.expects_code(!opened.is_empty() || !code.is_empty());
        for (file, message) in refused {
            if self.is_source_code(&file) || expects_code && looks_like_code(&file) {
                code.push(file);
            } else {
                self.alert(message);
            }
        }
        self.dispatch.emit(Action::Sources(code));
        Some(())
    }

    /// Source code that comes with an executable is wanted, even if none of its lines is hot.
    fn expects_code(&self, is_batch_of_use: bool) -> bool {
        let has_lines = self.origins.borrow().iter().any(|origin| !origin.source_names.is_empty());
        self.opening.borrow().pairing.is_waiting() || has_lines && is_batch_of_use
    }

    fn is_source_code(&self, file: &File) -> bool {
        let name = file_name(&file.name()).to_owned();
        self.origins.borrow().iter().any(|origin| origin.source_names.contains(&name))
    }
}

/// Only decides whether to complain of a file that holds no profile.
fn looks_like_code(file: &File) -> bool {
    const ENDINGS: &[&str] = &[
        "c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "inl", "f", "for", "f90", "f95", "f03",
        "f08", "rs", "s",
    ];
    file.name()
        .rsplit_once('.')
        .is_some_and(|(_, ending)| ENDINGS.contains(&&*ending.to_ascii_lowercase()))
}
