//! Opens files, one batch at a time.

use std::collections::VecDeque;
use std::rc::Rc;

use callsight_analysis::{ProfileId, file_name};
use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::spawn_local;
use web_sys::{AbortController, File};

use super::Engine;
use super::pairing::Pairing;
use super::remote::{Death, Remote};
use crate::protocol::{Reply, Request, Summary, from_buffer};
use crate::state::{Action, Loading, Opened};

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

/// The files that make one or more profiles.
#[derive(Clone)]
pub(super) struct Source {
    pub files: Vec<File>,
    /// How many of the files are programs; 0 for a profile in one file.
    pub programs: usize,
}

#[derive(Clone)]
pub(super) struct Origin {
    source: Source,
    first: ProfileId,
    count: u32,
    pub open: Vec<ProfileId>,
    source_names: Vec<String>,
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
    spare: Option<Remote>,
    loader: Option<Remote>,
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
        let mut others: Vec<(File, Option<String>)> = Vec::new();
        let mut parts = Vec::new();
        for file in files {
            if self.is_source_code(&file) {
                others.push((file, None));
                continue;
            }
            let source = Source { files: vec![file.clone()], programs: 0 };
            match self.read(&source).await? {
                (Reply::Part(part), _) => parts.push((part, file)),
                (Reply::NoProfile(message), _) => others.push((file, Some(message))),
                (reply, attachment) => opened.extend(self.accept(source, reply, &attachment)),
            }
        }
        if !parts.is_empty() {
            opened.extend(self.pair(parts).await?);
        }
        // Source code that comes with an executable is wanted, even if none of its lines is hot.
        let has_lines = self.origins.borrow().iter().any(|origin| !origin.source_names.is_empty());
        let with_code = self.opening.borrow().pairing.is_waiting()
            || (has_lines && (!opened.is_empty() || others.iter().any(|other| other.1.is_none())));
        let mut code = Vec::new();
        for (file, refusal) in others {
            match refusal
                .filter(|_| !(self.is_source_code(&file) || (with_code && looks_like_code(&file))))
            {
                Some(message) => self.alert(message),
                None => code.push(file),
            }
        }
        self.dispatch.emit(Action::Sources(code));
        Some(())
    }

    fn is_source_code(&self, file: &File) -> bool {
        let name = file_name(&file.name()).to_owned();
        self.origins.borrow().iter().any(|origin| origin.source_names.contains(&name))
    }

    /// `None` if cancelled.
    pub(super) async fn read(&self, source: &Source) -> Option<(Reply, JsValue)> {
        if source.programs > 0 {
            let files = Array::from_iter(&source.files);
            let request = Request::ReadPair(source.programs);
            return self.read_with(self.start_worker("symbols"), source, &request, &files).await;
        }
        let spare = self.opening.borrow_mut().spare.take().filter(Remote::is_alive);
        let (loader, file) =
            (spare.unwrap_or_else(|| self.start_worker("worker")), &source.files[0]);
        // With nothing open, nothing is lost if the loader is cancelled, so it can stay on as the store.
        let first = self.origins.borrow().is_empty().then(|| ProfileId(self.next_id.get()));
        match self.read_with(loader, source, &Request::Read(first), file).await? {
            (Reply::Uncommon, _) => {
                self.read_with(self.start_worker("uncommon"), source, &Request::Read(None), file)
                    .await
            }
            answer => Some(answer),
        }
    }

    async fn read_with(
        &self,
        loader: Remote,
        source: &Source,
        request: &Request,
        attachment: &JsValue,
    ) -> Option<(Reply, JsValue)> {
        let name = source.files[0].name();
        let size = source.files.iter().map(|file| file.size()).sum();
        let answer = loader.call(request, attachment);
        self.opening.borrow_mut().loader = Some(loader);
        self.dispatch.emit(Action::Loading(Some(Loading { name: name.clone(), size, read: 0.0 })));
        let answer = answer.await;
        let loader = self.opening.borrow_mut().loader.take()?;
        if let (Request::Read(Some(_)), Ok((Reply::Loaded, _))) = (request, &answer) {
            self.store.replace(Some(self.as_store(loader)));
        }
        match answer {
            Err(Death::Cancelled) => None,
            Err(death) => {
                Some((Reply::Failed(format!("{name}: {}", death.explain())), JsValue::NULL))
            }
            Ok(answer) => Some(answer),
        }
    }

    /// Hands what a loader read to the store, or reports why it read nothing.
    pub(super) fn accept(&self, source: Source, reply: Reply, attachment: &JsValue) -> Vec<Opened> {
        if let Reply::Failed(message) = reply {
            self.alert(message);
            return Vec::new();
        }
        let first = ProfileId(self.next_id.get());
        let summaries = self.keep(first, attachment);
        let count = summaries.len() as u32;
        self.next_id.set(first.0 + count);
        let open: Vec<_> = (first.0..first.0 + count).map(ProfileId).collect();
        let source_names =
            summaries.iter().flat_map(|summary| summary.source_names.clone()).collect();
        self.origins.borrow_mut().push(Origin {
            source,
            first,
            count,
            open: open.clone(),
            source_names,
        });
        let opened = |(id, Summary { label, threads, source_names })| Opened {
            id,
            label,
            threads,
            source_names: source_names.into(),
            is_linked: false,
        };
        open.into_iter().zip(summaries).map(opened).collect()
    }

    fn keep(&self, first: ProfileId, loaded: &JsValue) -> Vec<Summary> {
        let buffers: &Array = loaded.unchecked_ref();
        if buffers.length() > 1 {
            drop(self.call_store(&Request::Keep(first), &buffers.get(1)));
        }
        from_buffer(&buffers.get(0))
    }

    /// Reads profiles again under their old ids, and says whether that worked.
    pub(super) async fn reopen(&self, origin: &Origin) -> bool {
        let answer = self.read(&origin.source).await;
        let Some((Reply::Loaded, attachment)) = answer else { return false };
        self.keep(origin.first, &attachment);
        let all = (origin.first.0..origin.first.0 + origin.count).map(ProfileId);
        for closed in all.filter(|id| !origin.open.contains(id)) {
            drop(self.call_store(&Request::Close(closed), &JsValue::NULL));
        }
        true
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
