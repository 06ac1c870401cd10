//! Holds the open profiles, and answers the page's questions with just what is on screen.

use callsight_analysis::{Attachment, Error, Export, ProfileId, Query, Scope, View, Workspace};
use callsight_profile::Profile;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::File;

use super::loader::{Loaded, read_whole};
use super::{Outcome, blob, done, unexpected};
use crate::host::items;
use crate::protocol::{Reply, Request, from_buffer, to_buffer};

#[derive(Default)]
pub struct Store {
    workspace: Workspace,
    /// Profiles that this worker read as a loader, held for `Request::Keep` to save copying them.
    held: Vec<Profile>,
}

impl Store {
    pub fn hold(&mut self, loaded: Loaded) -> Outcome {
        let description = loaded.describe();
        self.held = loaded.into_profiles();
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
            Request::Copy(ref ids) => {
                let view = |&profile: &ProfileId| View {
                    scope: Scope { profile, ..Scope::default() },
                    ..View::default()
                };
                let profiles = ids.iter().map(|id| Ok((*id, workspace.profile(&view(id))?)));
                profiles.collect::<Result<Vec<_>, Error>>().map(|profiles| to_buffer(&profiles))
            }
            Request::Restore => {
                let profiles: Vec<(ProfileId, Profile)> = from_buffer(attachment);
                profiles.into_iter().for_each(|(id, profile)| workspace.open(id, profile));
                Ok(JsValue::NULL)
            }
            Request::Ask => {
                let (view, query): (View, Query) = from_buffer(attachment);
                workspace.answer(&view, &query).map(|answer| to_buffer(&answer))
            }
            Request::Export => self.export(attachment.unchecked_ref()),
            _ => return unexpected(),
        })
    }

    fn keep(&mut self, first: ProfileId, buffers: &Array) {
        let attached = Some(buffers.get(0)).filter(JsValue::is_truthy);
        let profiles =
            attached.map_or_else(|| std::mem::take(&mut self.held), |all| from_buffer(&all));
        for (id, profile) in (first.0..).zip(profiles) {
            self.workspace.open(ProfileId(id), profile);
        }
    }

    fn export(&mut self, parts: &Array) -> Result<JsValue, Error> {
        let (view, mut export): (View, Export) = from_buffer(&parts.get(0));
        for pair in items::<Array>(&parts.get(1)) {
            let name = pair.get(0).as_string().unwrap_or_default();
            export
                .page
                .viewer
                .push(Attachment { name, bytes: Uint8Array::from(pair.get(1)).to_vec() });
        }
        for file in items::<File>(&parts.get(2)) {
            export.page.sources.push(Attachment { name: file.name(), bytes: read_whole(&file)? });
        }
        blob::write(|out| self.workspace.export(&view, &export, out))
    }
}
