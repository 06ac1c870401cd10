//! Opens files, one batch at a time.

use std::rc::Rc;

use callsight_analysis::{ProfileId, Query};
use callsight_parser::Pairing;
use js_sys::Array;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use web_sys::{AbortController, File};

use super::queue::{Job, Queue};
use super::worker_error::WorkerError;
use super::worker_handle::WorkerHandle;
use super::{Batch, Client, Intent};
use crate::host;
use crate::protocol::{Reply, Request};
use crate::state::{Action, Loading};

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
    /// What the files in `pairing` are for.
    pub pair_intent: Intent,
    /// Source code that came before its profile.
    pub waiting_code: Vec<File>,
    /// The path that the Source view shows.
    pub asked_for: Option<String>,
    /// Whether the batch has more files after the one that is being read.
    pub has_more: bool,
    /// Whether the user has cancelled the rest of the batch.
    is_abandoned: bool,
    /// Counts the errors and the cancelled files.
    pub failures: usize,
}

impl Client {
    /// Opens a batch of files, after any batches that are already queued.
    pub fn open(self: &Rc<Self>, batch: Batch) {
        if !batch.is_empty() {
            self.enqueue(Job::Open(batch));
        }
    }

    pub(super) fn enqueue(self: &Rc<Self>, job: Job<Batch>) {
        if self.opening.borrow_mut().queue.push(job) {
            spawn_local(self.clone().run_queue());
        }
    }

    /// Gives up the file that is being read, and goes on with the next.
    pub fn cancel(&self) {
        let mut opening = self.opening.borrow_mut();
        opening.loader = None;
        opening.failures += 1;
        opening.download.take().iter().for_each(AbortController::abort);
    }

    /// Gives up the files that wait as well.
    pub fn cancel_all(&self) {
        self.opening.borrow_mut().queue.cancel();
        self.opening.borrow_mut().is_abandoned = true;
        self.cancel();
    }

    /// Gives up the job that the store is busy with.
    pub fn cancel_job(self: &Rc<Self>) {
        self.lose_store(WorkerError::Cancelled);
    }

    /// Shows that a file is being read. Returns `None` if the user has cancelled its batch.
    pub(super) fn announce(&self, name: String, size: f64) -> Option<()> {
        let (is_abandoned, has_more) = {
            let opening = self.opening.borrow();
            (opening.is_abandoned, opening.has_more || opening.queue.has_files())
        };
        (!is_abandoned).then(|| {
            self.dispatch.emit(Action::Loading(Some(Loading { name, size, read: 0.0, has_more })))
        })
    }

    /// Opens what the files of a profile hold now. Returns `None` if the browser gave no handles for them.
    pub async fn reload(self: &Rc<Self>, id: ProfileId) -> Option<()> {
        let origin = self.origins.borrow().of(id)?.clone();
        let others = Array::from_iter(origin.input.binaries().iter().chain(&origin.sources));
        let batch =
            Batch::found(host::reread(&Array::from_iter(origin.input.runs()), &others)).await?;
        match batch.is_empty() {
            true => self.alert(format!(
                "{}: the file is no longer there. Record it again.",
                origin.input.runs()[0].name()
            )),
            false => self.open(Batch { is_reload: true, ..batch }),
        }
        Some(())
    }

    /// Forgets a gmon file or an executable that is waiting for its counterpart.
    pub fn forget_parts(&self) {
        self.opening.borrow_mut().pairing = Pairing::default();
        self.opening.borrow_mut().waiting_code.clear();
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
            self.opening.borrow_mut().is_abandoned = false;
            match job {
                Job::Open(batch) => self.open_batch(batch).await,
                Job::Recover(error, blames_input) => self.recover(&error, blames_input).await,
            }
        }
        self.dispatch.emit(Action::Loading(None));
        // Neither may slow the first paint. Profiles are copied because the next run overwrites their files.
        self.when_idle(300, |client| client.prepare_loader());
        self.when_idle(1000, |client| spawn_local(client.copy_profiles()));
    }

    async fn open_batch(&self, mut batch: Batch) {
        let failures = self.opening.borrow().failures;
        let (saved, urls) =
            (batch.saved.take(), if batch.is_linked { batch.urls.clone() } else { Vec::new() });
        let (mut profiles, intent, mut code) = self.read_batch(batch).await;
        if !urls.is_empty() && self.opening.borrow().failures > failures {
            self.dispatch.emit(Action::LinkBroken);
        }
        let mut ids: Vec<_> = profiles.iter().map(|profile| profile.id).collect();
        if let Some(index) = saved {
            profiles
                .iter_mut()
                .zip(index.labels)
                .for_each(|(profile, label)| profile.label = label);
            // It carries the source code of the profile shown, which comes first.
            ids.truncate(1);
            if !ids.is_empty() {
                self.ask(&index.view, &Query::RestoreRows(index.open_rows)).await;
            }
        }
        if profiles.is_empty() {
            return;
        }
        let earlier: Vec<File> =
            self.origins.borrow().all().iter().flat_map(|origin| origin.sources.clone()).collect();
        code.splice(0..0, std::mem::take(&mut self.opening.borrow_mut().waiting_code));
        self.dispatch.emit(Action::Opened { profiles, intent, urls });
        self.dispatch.emit(Action::Loading(None));
        for id in ids {
            self.give_sources(id, &earlier, true).await;
            self.give_sources(id, &code, false).await;
        }
    }
}
