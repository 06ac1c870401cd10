//! Exports, and the page saved as one file.

use std::rc::Rc;

use callsight_analysis::{Answer, Export, ProfileId, Query, Scope, View};
use js_sys::{Array, JsString};
use wasm_bindgen::JsValue;
use web_sys::{Blob, File};

use super::{Batch, Engine};
use crate::host;
use crate::protocol::{Reply, Request, to_buffer};
use crate::state::{Action, Link, State};

impl Engine {
    /// `None` if it failed, which is reported.
    pub async fn export(&self, view: &View, kind: Export) -> Option<Blob> {
        let blob = self.call_store(&Request::Export(kind), &to_buffer(view)).await?;
        blob.map(Blob::from).map_err(|message| self.alert(message)).ok()
    }

    /// The profile of each view, as its threads and transforms leave it.
    pub async fn export_json(&self, views: &[View]) -> Option<Blob> {
        let profiles = self
            .call_store(&Request::Copy, &to_buffer(views))
            .await?
            .map_err(|message| self.alert(message))
            .ok()?;
        let writer = self.start_worker("extras");
        let message = match writer.call(&Request::Json, &profiles).await {
            Ok((Reply::Failed(message), _)) => message,
            Ok((_, blob)) => return Some(blob.into()),
            Err(death) => format!("The profile could not be exported: {}", death.explain()),
        };
        self.alert(message);
        None
    }

    pub async fn export_call_graph(&self, view: &View) -> Option<Blob> {
        let Ok(Answer::Diagram(diagram, _)) = self.ask(view, &Query::Diagram).await? else {
            return None;
        };
        let drawing = self.draw(&diagram).await?.map_err(|message| self.alert(message)).ok()?;
        Some(host::file(&drawing.svg.into(), "").into())
    }

    /// The page carries a list of names, the profiles that the view uses, and then `sources`.
    pub async fn export_page(&self, state: &State, sources: &[File]) -> Option<Blob> {
        let mut recorded = Vec::new();
        let mut view = state.view.clone();
        let scope = &mut view.scope;
        let mut contents = form_urlencoded::Serializer::new(String::new());
        let ids =
            [&mut scope.profile].into_iter().chain(&mut scope.repeats).chain(&mut scope.baseline);
        for (position, id) in (0..).zip(ids) {
            contents.append_pair("label", state.label(*id));
            recorded.push(View {
                scope: Scope { profile: *id, ..Scope::default() },
                ..View::default()
            });
            *id = ProfileId(position);
        }
        let profiles = self.export_json(&recorded).await?;
        contents.append_pair("view", &Link { view, urls: Vec::new() }.to_fragment());
        contents.extend_pairs(sources.iter().map(|file| ("source", file.name())));
        let parts =
            Array::of2(&contents.finish().into(), &profiles).concat(&Array::from_iter(sources));
        let page = host::settled(host::pack(parts)).await;
        page.map_err(|error| {
            self.alert(format!("The page could not be saved: {}", String::from(error.message())))
        })
        .ok()
    }

    /// Opens what a saved page carries.
    pub async fn open_carried(self: Rc<Self>) -> Option<()> {
        let carried: Vec<Blob> =
            host::items(&host::settled::<JsValue>(host::carried_files()).await.ok()?);
        let [contents, profiles, sources @ ..] = &carried[..] else { return None };
        let contents = String::from(host::settled::<JsString>(contents.text()).await.ok()?);
        let values = |name: &'static str| {
            let pairs = form_urlencoded::parse(contents.as_bytes());
            pairs.filter(move |(key, _)| key == name).map(|(_, value)| value.into_owned())
        };
        if host::window().location().hash().is_ok_and(|fragment| fragment.is_empty()) {
            self.dispatch.emit(Link::from_fragment(&values("view").next()?).into());
        }
        let sources =
            sources.iter().zip(values("source")).map(|(blob, name)| host::file(blob, &name));
        self.dispatch.emit(Action::Sources(sources.collect()));
        let files = vec![host::file(profiles, "saved profile")];
        self.open(Batch { files, labels: values("label").collect(), ..Batch::default() });
        Some(())
    }
}
