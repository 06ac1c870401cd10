//! Takes one file, or one executable with its gmon files, through a loader into the store.

use callsight_analysis::ProfileId;
use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::File;

use super::Client;
use super::origins::Input;
use super::worker_error::WorkerError;
use super::worker_handle::WorkerHandle;
use crate::protocol::{Reply, Request, Summary, from_buffer};
use crate::state::{Action, Opened};

/// What a worker answered.
pub(super) struct Reading {
    pub reply: Reply,
    pub attachment: JsValue,
    /// The loader, if it holds the profiles and is to become the store.
    holder: Option<WorkerHandle>,
}

impl Client {
    /// Reads an input in a loader. Returns `None` if the user cancelled.
    pub(super) async fn read(&self, input: &Input<File>) -> Option<Reading> {
        match input {
            // If nothing is open, the loader keeps the profiles and becomes the store.
            Input::File(file) => {
                let request = Request::Read { hold: self.origins.borrow().is_empty() };
                self.run(self.take_spare(), std::slice::from_ref(file), &request, file).await
            }
            Input::Pair(pair) => {
                let (files, request) = (
                    [&pair.programs[..], &pair.counts].concat(),
                    Request::ReadPair(pair.programs.len()),
                );
                self.run(self.start_worker("native"), &files, &request, &Array::from_iter(&files))
                    .await
            }
            Input::Recording(file, binaries) => self.read_recording(file, binaries, None).await,
        }
    }

    /// Reads a perf recording. `known` is how many of `binaries` it was read with before, if it was.
    pub(super) async fn read_recording(
        &self,
        file: &File,
        binaries: &[File],
        known: Option<usize>,
    ) -> Option<Reading> {
        let files = Array::from_iter([file].into_iter().chain(binaries));
        self.run(
            self.start_worker("native"),
            std::slice::from_ref(file),
            &Request::ReadRecording(known),
            &files,
        )
        .await
    }

    /// Has a worker do one job that the user can cancel.
    pub(super) async fn run(
        &self,
        worker: WorkerHandle,
        files: &[File],
        request: &Request,
        attachment: &JsValue,
    ) -> Option<Reading> {
        let (file, size) = (&files[0], files.iter().map(|file| file.size()).sum());
        self.announce(file.name(), size)?;
        let answer = worker.call(request, attachment);
        self.opening.borrow_mut().loader = Some(worker);
        let answer = answer.await;
        let worker = self.opening.borrow_mut().loader.take()?;
        let (reply, attachment) = match answer {
            Ok(answer) => answer,
            Err(WorkerError::Cancelled) => return None,
            Err(error) => {
                (Reply::Failed(format!("{}: {}", file.name(), error.explain())), JsValue::NULL)
            }
        };
        let holder = match (request, &reply) {
            (Request::Read { hold: true }, Reply::Loaded) => Some(worker),
            // The worker has read only the start of the file, so it can be used again.
            (_, Reply::Part(_) | Reply::Recording | Reply::Symbols | Reply::Archive)
            | (Request::Survey, Reply::Done) => {
                self.opening.borrow_mut().spare = Some(worker);
                None
            }
            _ => None,
        };
        Some(Reading { reply, attachment, holder })
    }

    /// Hands what a loader read to the store, or reports why it read nothing.
    pub(super) fn accept(&self, input: Input<File>, reading: Reading) -> Vec<Opened> {
        if let Reply::Failed(message) | Reply::Unpaired(message, _) = reading.reply {
            self.alert(message);
            return Vec::new();
        }
        let first = self.origins.borrow().next_id();
        let is_alone = reading.holder.is_some() && !self.opening.borrow().has_more;
        let mut summaries = self.keep(first, reading);
        if is_alone && summaries.len() == 1 {
            self.look_ahead(first);
        }
        let source_paths =
            summaries.iter_mut().map(|summary| std::mem::take(&mut summary.source_paths)).collect();
        let open = self.origins.borrow_mut().add(input, source_paths);
        open.into_iter().zip(summaries).map(|(id, summary)| Opened::new(id, summary)).collect()
    }

    /// Puts a profile that was read again in the place of the one that is open.
    pub(super) fn replace(&self, id: ProfileId, input: Input<File>, reading: Reading) {
        drop(self.call_store(&Request::Close(id), &JsValue::NULL));
        let summary = self.keep(id, reading).remove(0);
        self.origins.borrow_mut().replace(id, input, summary.source_paths.clone());
        self.dispatch.emit(Action::Replaced(Opened::new(id, summary)));
    }

    /// Puts the profiles in the store, with ids from `first` on, and returns their summaries.
    pub(super) fn keep(
        &self,
        first: ProfileId,
        Reading { attachment, holder, .. }: Reading,
    ) -> Vec<Summary> {
        if let Some(holder) = holder {
            self.store.replace(Some(self.as_store(holder)));
        }
        let buffers: Array = attachment.unchecked_into();
        let summaries = from_buffer(&buffers.shift());
        drop(self.call_store(&Request::Keep(first), &buffers));
        summaries
    }
}
