//! Exports, and the opening of a page that was saved as one file.

use std::rc::Rc;

use callsight_analysis::{Answer, Export, Format, Link, PageIndex, Query};
use js_sys::{Array, JsString};
use wasm_bindgen::JsValue;
use web_sys::{Blob, File};

use super::{Batch, Client};
use crate::host;
use crate::protocol::{Request, to_buffer};
use crate::state::State;

impl Client {
    /// Exports the current view. If `sources` are given, a saved page includes those and the machine
    /// code. Returns `None` if the export
    /// failed, which has already been reported.
    pub async fn export(
        &self,
        state: &State,
        format: Format,
        sources: Option<&[File]>,
    ) -> Option<Blob> {
        let mut export = Export::from(format);
        export.page.has_machine_code = sources.is_some();
        let mut viewer = Array::new();
        export.page.labels =
            state.profiles.iter().map(|profile| (profile.id, profile.label.clone())).collect();
        if format == Format::Html {
            let files = host::settled(host::viewer_files()).await.map_err(|error| {
                self.alert(format!(
                    "The page could not be saved: {}",
                    String::from(error.message())
                ))
            });
            viewer = files.ok()?;
        }
        if format == Format::GraphSvg {
            let Ok(Answer::Diagram(diagram, _)) = self.ask(&state.view, &Query::Diagram).await?
            else {
                return None;
            };
            export.drawing =
                Some(self.draw(&diagram).await?.map_err(|message| self.alert(message)).ok()?);
        }
        let parts = Array::of3(
            &to_buffer(&(&state.view, export)),
            &viewer,
            &Array::from_iter(sources.unwrap_or_default()),
        );
        let blob = self.call_store(&Request::Export, &parts).await?;
        blob.map(Blob::from).map_err(|message| self.alert(message)).ok()
    }

    /// Opens what a saved page carries.
    pub async fn open_saved(self: Rc<Self>) -> Option<()> {
        let saved: Vec<Blob> =
            host::items(&host::settled::<JsValue>(host::saved_files()).await.ok()?);
        let [index, profiles, sources @ ..] = &saved[..] else { return None };
        let index = String::from(host::settled::<JsString>(index.text()).await.ok()?);
        let index = PageIndex::from_text(&index);
        if host::window().location().hash().is_ok_and(|fragment| fragment.is_empty()) {
            self.dispatch.emit(Link { view: index.view.clone(), urls: Vec::new() }.into());
        }
        let code = sources
            .iter()
            .zip(&index.sources)
            .map(|(blob, name)| host::file(blob, name, None))
            .collect();
        self.open(Batch {
            files: vec![host::file(profiles, "saved profile", None)],
            code,
            saved: Some(index),
            ..Batch::default()
        });
        Some(())
    }
}
