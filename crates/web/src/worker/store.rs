//! Holds the open profiles, and answers the page's questions with just what is on screen.

use callsight_analysis::{ProfileId, Query, View, Workspace};
use callsight_profile::Profile;
use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};

use super::loader::Loaded;
use super::{Outcome, blob, done, unexpected};
use crate::protocol::{Reply, Request, from_buffer, to_buffer};

#[derive(Default)]
pub struct Store {
    workspace: Workspace,
    /// What this very worker read, which saves copying it.
    held: Vec<Profile>,
}

impl Store {
    pub fn hold(&mut self, loaded: Loaded) -> Outcome {
        let description = loaded.describe();
        self.held = loaded.profiles;
        (Reply::Loaded, description.into())
    }

    pub fn handle(&mut self, request: &Request, attachment: &JsValue) -> Outcome {
        let workspace = &mut self.workspace;
        done(match *request {
            Request::Keep(first) => {
                self.keep(first, attachment.unchecked_ref());
                Ok(JsValue::NULL)
            }
            Request::Close(id) => {
                workspace.close(id);
                Ok(JsValue::NULL)
            }
            Request::Ask => {
                let (view, query): (View, Query) = from_buffer(attachment);
                workspace.answer(&view, &query).map(|answer| to_buffer(&answer))
            }
            Request::Export(kind) => {
                blob::write(|out| workspace.export(&from_buffer(attachment), kind, out))
            }
            Request::Copy => {
                let views: Vec<View> = from_buffer(attachment);
                let profiles: Result<Vec<_>, _> =
                    views.iter().map(|view| workspace.profile(view)).collect();
                profiles.map(|profiles| to_buffer(&profiles))
            }
            _ => return unexpected(),
        })
    }

    fn keep(&mut self, first: ProfileId, buffers: &Array) {
        let buffer = |position: u32| Some(buffers.get(position)).filter(JsValue::is_truthy);
        // The loader listed the names in order.
        let names: Vec<(String, String)> =
            buffer(0).map_or_else(Vec::new, |names| from_buffer(&names));
        let profiles =
            buffer(1).map_or_else(|| std::mem::take(&mut self.held), |all| from_buffer(&all));
        for (id, profile) in (first.0..).zip(profiles) {
            self.workspace.open_with(ProfileId(id), profile, &|name| {
                let found = names.binary_search_by(|(mangled, _)| mangled.as_str().cmp(name));
                found.map_or(name.into(), |at| names[at].1.clone().into())
            });
        }
    }
}
