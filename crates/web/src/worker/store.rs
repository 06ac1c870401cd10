//! Holds the open profiles, and answers the page's questions with just what is on screen.

use std::io::{self, BufWriter, Write};

use callsight_analysis::{Error, Export, ProfileId, Query, View, Workspace};
use callsight_profile::Profile;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsValue, UnwrapThrowExt};
use web_sys::Blob;

use super::loader::Loaded;
use super::{Outcome, bare, unexpected};
use crate::protocol::{Reply, Request, from_buffer, to_buffer};

#[derive(Default)]
pub struct Store(Workspace);

impl Store {
    pub fn handle(&mut self, request: &Request, attachment: &JsValue) -> Outcome {
        let result = match *request {
            Request::Keep(first) => {
                self.open(first, from_buffer(attachment));
                Ok(JsValue::NULL)
            }
            Request::Close(id) => {
                self.0.close(id);
                Ok(JsValue::NULL)
            }
            Request::Ask => {
                let (view, query): (View, Query) = from_buffer(attachment);
                self.0.answer(&view, &query).map(|answer| to_buffer(&answer))
            }
            Request::Export(kind) => self.export(&from_buffer(attachment), kind),
            _ => return unexpected(),
        };
        result.map_or_else(
            |error| bare(Reply::Failed(error.to_string())),
            |value| (Reply::Done, value),
        )
    }

    /// Keeps what this very worker read, which saves copying it.
    pub fn keep(&mut self, first: ProfileId, loaded: Loaded) -> Outcome {
        let summaries = loaded.summaries();
        self.open(first, loaded.profiles);
        (Reply::Loaded, Array::of1(&summaries).into())
    }

    fn open(&mut self, first: ProfileId, profiles: Vec<Profile>) {
        (first.0..).zip(profiles).for_each(|(id, profile)| self.0.open(ProfileId(id), profile));
    }

    fn export(&mut self, view: &View, kind: Export) -> Result<JsValue, Error> {
        let parts = Array::new();
        let mut out = BufWriter::with_capacity(1 << 20, Parts(&parts));
        self.0.export(view, kind, &mut out)?;
        out.flush()?;
        Ok(Blob::new_with_u8_array_sequence(&parts).unwrap_throw().into())
    }
}

/// Writes outside the module's memory, which never shrinks.
struct Parts<'a>(&'a Array);

impl Write for Parts<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.push(&Uint8Array::from(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
