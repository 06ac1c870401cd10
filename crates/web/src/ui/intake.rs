//! The ways in which files arrive: dropped, picked, pasted, linked or carried by a saved page.

use std::rc::Rc;

use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{
    ClipboardEvent, DataTransfer, Element, File, FileList, HtmlElement, HtmlInputElement,
};
use yew::prelude::*;

use super::App;
use super::hooks::use_events;
use crate::client::{Batch, Intent};
use crate::host;
use crate::state::Dialog;

fn files_of(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}

fn is_within(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|target| matches!(target.closest(selector), Ok(Some(_))))
}

fn intent_of(app: &App, event: &Event) -> Intent {
    let is_for_comparing =
        app.state.dialog == Some(Dialog::Compare) || is_within(event, "#compare");
    if is_for_comparing { Intent::Baseline } else { Intent::Show }
}

impl App {
    pub(super) fn pick_files(&self, intent: Intent) {
        let app = self.clone();
        spawn_local(async move {
            match Batch::found(host::pick_handles(false)).await {
                Some(batch) => app.client.open(Batch { intent, ..batch }),
                None => {
                    app.handles.intent.set(intent);
                    app.handles
                        .file_input
                        .cast::<HtmlElement>()
                        .iter()
                        .for_each(HtmlElement::click);
                }
            }
        });
    }

    pub(super) fn pick_folder(&self) {
        let client = self.client.clone();
        spawn_local(async move {
            let batch = match Batch::found(host::pick_handles(true)).await {
                None => Batch::found(host::pick_folder()).await,
                picked => picked,
            };
            batch.into_iter().for_each(|batch| client.open(batch));
        });
    }

    /// Opens the next run in the files of the profile shown. Without handles, the user has to choose them again.
    pub(super) fn reload(&self) {
        let app = self.clone();
        spawn_local(async move {
            if app.client.reload(app.view().scope.profile).await.is_none() {
                app.pick_files(Intent::Show);
            }
        });
    }
}

/// The one file input, for browsers that have no picker with handles.
pub fn file_input(app: &App) -> Html {
    let picker = app.clone();
    let onchange = Callback::from(move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let intent = match picker.state.dialog {
            Some(Dialog::Compare) => Intent::Baseline,
            _ => picker.handles.intent.take(),
        };
        picker.client.open(Batch { files: files_of(input.files()), intent, ..Batch::default() });
        // Clear the input, so that picking the same file again fires a change event.
        input.set_value("");
    });
    html! {
        <input ref={&app.handles.file_input} type="file" multiple=true hidden=true aria-label="Open profiles" {onchange} />
    }
}

/// Opens files that are linked, saved in the page, dropped or pasted. Returns whether something is
/// being dragged over the page.
#[hook]
pub fn use_intake(app: &App) -> bool {
    let (client, urls) = (app.client.clone(), app.state.link().urls);
    use_effect_with((), move |()| {
        if host::is_saved() {
            spawn_local(async move { _ = client.open_saved().await });
        } else if !urls.is_empty() {
            client.open(Batch { urls, is_linked: true, ..Batch::default() });
        }
    });

    let is_dragging = use_state_eq(|| false);
    // Text that is dragged within the page is no profile.
    let started_here = use_mut_ref(|| false);
    let (app, set_dragging) = (app.clone(), is_dragging.setter());
    let handler = move |event: &Event| match &*event.type_() {
        "paste" => paste(&app, event.unchecked_ref()),
        name @ ("dragstart" | "dragend") => *started_here.borrow_mut() = name == "dragstart",
        _ if *started_here.borrow() => {}
        // Text that is dropped on the search box is for the search.
        _ if is_within(event, "input[type=search]") && !has_files(event.unchecked_ref()) => {
            set_dragging.set(false)
        }
        "dragleave" if event.unchecked_ref::<DragEvent>().related_target().is_some() => {}
        name => {
            event.prevent_default();
            set_dragging.set(name == "dragover");
            if let Some(transfer) =
                event.unchecked_ref::<DragEvent>().data_transfer().filter(|_| name == "drop")
            {
                take(&app, &transfer, "Dropped text", intent_of(&app, event));
            }
        }
    };
    use_events(
        None,
        &["paste", "dragstart", "dragend", "dragover", "dragleave", "drop"],
        Rc::new(handler),
    );
    *is_dragging
}

fn paste(app: &App, event: &ClipboardEvent) {
    let Some(transfer) = event.clipboard_data().filter(|_| !is_within(event, "input")) else {
        return;
    };
    event.prevent_default();
    take(app, &transfer, "Pasted text", intent_of(app, event));
}

fn has_files(event: &DragEvent) -> bool {
    event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0))
}

/// Opens what was dropped or pasted. Text that is no file is called `name`.
fn take(app: &App, transfer: &DataTransfer, name: &str, intent: Intent) {
    let (client, found) = (app.client.clone(), host::transferred(transfer, name));
    spawn_local(async move {
        Batch::found(found)
            .await
            .into_iter()
            .for_each(|batch| client.open(Batch { intent, ..batch }))
    });
}
