//! Takes one file, or one executable with its gmon files, through a loader into the store.

use callsight_analysis::ProfileId;
use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::File;

use super::Engine;
use super::remote::{Death, Remote};
use crate::protocol::{Reply, Request, Summary, from_buffer};
use crate::state::{Action, Loading, Opened};

/// The files that make one or more profiles.
#[derive(Clone)]
pub(super) struct Source {
    pub files: Vec<File>,
    /// How many of the files are programs; 0 for a profile in one file.
    pub programs: usize,
}

/// Where some open profiles came from.
#[derive(Clone)]
pub(super) struct Origin {
    source: Source,
    first: ProfileId,
    count: u32,
    pub open: Vec<ProfileId>,
    pub source_names: Vec<String>,
}

/// What a worker answered.
pub(super) struct Reading {
    pub reply: Reply,
    attachment: JsValue,
    /// The loader, if it holds the profiles and is to become the store.
    holder: Option<Remote>,
}

impl Engine {
    /// `None` if cancelled.
    pub(super) async fn read(&self, source: &Source) -> Option<Reading> {
        let (file, size) = (&source.files[0], source.files.iter().map(|file| file.size()).sum());
        self.dispatch.emit(Action::Loading(Some(Loading { name: file.name(), size, read: 0.0 })));
        if source.programs > 0 {
            let (request, files) =
                (Request::ReadPair(source.programs), Array::from_iter(&source.files));
            self.run(self.start_worker("native"), file, &request, &files).await
        } else {
            // With nothing open, nothing is lost if the loader is cancelled.
            let request = Request::Read { hold: self.origins.borrow().is_empty() };
            self.run(self.take_spare(), file, &request, file).await
        }
    }

    /// Has a worker do one job that the user can cancel.
    async fn run(
        &self,
        worker: Remote,
        file: &File,
        request: &Request,
        attachment: &JsValue,
    ) -> Option<Reading> {
        let answer = worker.call(request, attachment);
        self.opening.borrow_mut().loader = Some(worker);
        let answer = answer.await;
        let worker = self.opening.borrow_mut().loader.take()?;
        let (reply, attachment) = match answer {
            Ok(answer) => answer,
            Err(Death::Cancelled) => return None,
            Err(death) => {
                (Reply::Failed(format!("{}: {}", file.name(), death.explain())), JsValue::NULL)
            }
        };
        let holder = match (request, &reply) {
            (Request::Read { hold: true }, Reply::Loaded) => Some(worker),
            // It has read only the start of the file, and is as good as new.
            (_, Reply::Part(_)) => {
                self.opening.borrow_mut().spare = Some(worker);
                None
            }
            _ => None,
        };
        Some(Reading { reply, attachment, holder })
    }

    /// Hands what a loader read to the store, or reports why it read nothing.
    pub(super) fn accept(&self, source: Source, reading: Reading) -> Vec<Opened> {
        if let Reply::Failed(message) = reading.reply {
            self.alert(message);
            return Vec::new();
        }
        let first = ProfileId(self.next_id.get());
        let summaries = self.keep(first, reading);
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

    fn keep(&self, first: ProfileId, Reading { attachment, holder, .. }: Reading) -> Vec<Summary> {
        if let Some(holder) = holder {
            self.store.replace(Some(self.as_store(holder)));
        }
        let buffers: Array = attachment.unchecked_into();
        let summaries = from_buffer(&buffers.shift());
        drop(self.call_store(&Request::Keep(first), &buffers));
        summaries
    }

    /// Reads profiles again under their old ids, and says whether that worked.
    pub(super) async fn reopen(&self, origin: &Origin) -> bool {
        let Some(reading @ Reading { reply: Reply::Loaded, .. }) = self.read(&origin.source).await
        else {
            return false;
        };
        self.keep(origin.first, reading);
        let all = (origin.first.0..origin.first.0 + origin.count).map(ProfileId);
        for closed in all.filter(|id| !origin.open.contains(id)) {
            drop(self.call_store(&Request::Close(closed), &JsValue::NULL));
        }
        true
    }
}
