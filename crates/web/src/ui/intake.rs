//! The ways in which files arrive: dropped, picked, pasted, linked or carried by a saved page.

use std::rc::Rc;

use js_sys::Reflect;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::spawn_local;
use web_sys::{ClipboardEvent, DataTransfer, Element, File, FileList, HtmlInputElement};
use yew::prelude::*;

use super::App;
use super::hooks::use_events;
use crate::client::{Batch, Intent};
use crate::host;
use crate::state::{Action, Dialog};

fn files_of(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}

/// The files that were dropped or pasted or, if there are none, the text as a file.
fn contents(transfer: &DataTransfer, name: &str) -> Vec<File> {
    let files = files_of(transfer.files());
    // The text can be large, so it is never copied into this module.
    let get_data = Reflect::get(transfer, &"getData".into()).map(js_sys::Function::from);
    let text = get_data.and_then(|get_data| get_data.call1(transfer, &"text/plain".into()));
    match text {
        Ok(text) if files.is_empty() && text.is_truthy() => vec![host::file(&text, name)],
        _ => files,
    }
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

/// The one file input, which every Open button clicks.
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
        "dragleave" if event.unchecked_ref::<DragEvent>().related_target().is_some() => {}
        name => {
            event.prevent_default();
            set_dragging.set(name == "dragover");
            if let Some(transfer) =
                event.unchecked_ref::<DragEvent>().data_transfer().filter(|_| name == "drop")
            {
                drop_in(&app, &transfer, intent_of(&app, event));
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
    let files = contents(&transfer, "Pasted text");
    app.client.open(Batch { files, intent: intent_of(app, event), ..Batch::default() });
}

fn drop_in(app: &App, transfer: &DataTransfer, intent: Intent) {
    let (app, mut files, walk) =
        (app.clone(), contents(transfer, "Dropped text"), host::dropped_folders(transfer));
    spawn_local(async move {
        let found = host::settled::<JsValue>(walk).await.unwrap_or_default();
        let field = |name: &str| {
            Reflect::get(&found, &name.into()).unwrap_or_else(|_| js_sys::Array::new().into())
        };
        let folders: Vec<String> = host::items::<JsValue>(&field("folders"))
            .iter()
            .filter_map(JsValue::as_string)
            .collect();
        files.retain(|file| !folders.contains(&file.name()));
        let in_folders: Vec<File> = host::items(&field("files"));
        if !folders.is_empty() {
            let kept = callsight_analysis::counted(in_folders.len() as f64, "file");
            app.act(Action::Notice(Some(format!(
                "Kept {kept} from the folder, as source code and binaries."
            ))));
            app.act(Action::Sources(in_folders.clone()));
        }
        app.client.open(Batch { files, in_folders, intent, ..Batch::default() });
    });
}
