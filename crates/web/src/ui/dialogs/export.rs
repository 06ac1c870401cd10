//! Saves what is on screen.

use callsight_analysis::{FORMATS, Format, FormatInfo, Tab};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::host;
use crate::state::{Action, Opened, State};
use crate::ui::parts::span;
use crate::ui::{App, Props};

#[function_component]
pub fn Exports(Props { app }: &Props) -> Html {
    let with_source = use_state(|| false);
    let is_busy = use_state(|| false);
    let choice = |&FormatInfo { format, title, purpose, extension, .. }: &FormatInfo| {
        let (with_source, is_busy) = (*with_source, is_busy.clone());
        let disabled = *is_busy;
        let onclick = app.click(move |app| {
            is_busy.set(true);
            spawn_local(save(app.clone(), format, extension, with_source));
        });
        html! {
            <button type="button" class={classes!("example", (format == Format::Html).then_some("whole"))} {disabled} {onclick}>
                { span("title", title) }{ " " }{ span("about", purpose) }
            </button>
        }
    };
    let table = match app.view().tab {
        Tab::Tree => "the open rows of the call tree",
        Tab::Source => "the list of lines",
        _ => "the list of functions",
    };
    let checked = *with_source;
    let has_code = app.state.find(app.view().scope.profile).is_some_and(|profile| profile.has_code);
    let code = match (used_sources(app).is_empty(), has_code) {
        (false, false) => Some("source code"),
        (false, true) => Some("source code and machine code"),
        (true, _) => has_code.then_some("machine code"),
    };
    html! {
        <div class="exports">
            { choice(&FORMATS[0]) }
            if let Some(code) = code {
                <label class="whole">
                    <input type="checkbox" {checked} onchange={let with_source = with_source.clone(); move |_| with_source.set(!checked)} />
                    { format!("Include {code} in the HTML file") }
                </label>
            }
            <p class="whole quiet">{ format!("These hold what is on screen, with threads and transforms applied. The table is {table}.") }</p>
            { for FORMATS[1..].iter().map(choice) }
        </div>
    }
}

/// The source code of the profile shown, each file named by its path in the profile.
fn used_sources(app: &App) -> Vec<web_sys::File> {
    let sources = app
        .state
        .find(app.view().scope.profile)
        .into_iter()
        .flat_map(|profile| profile.sources.iter());
    sources.filter_map(|source| Some(host::file(source.shown()?, &source.path, None))).collect()
}

async fn save(app: App, format: Format, extension: &str, with_source: bool) {
    let sources = (with_source && format == Format::Html).then(|| used_sources(&app));
    let mut state = State::clone(&app.state);
    if state.view.tab == Tab::Graph && format != Format::Html {
        state.view.graph_nodes = app.handles.graph_nodes.get();
    }
    let blob = app.client.export(&state, format, sources.as_deref()).await;
    let stem = app.state.find(app.view().scope.profile).map(Opened::stem).unwrap_or_default();
    blob.iter().for_each(|blob| host::save(blob, &format!("{stem}.{extension}")));
    app.act(Action::Exported);
}
