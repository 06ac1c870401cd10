//! Saves what is on screen.

use callsight_analysis::{Export, Tab, file_name};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::host;
use crate::state::Action;
use crate::ui::parts::span;
use crate::ui::{App, Props};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Data(Export),
    CallGraph,
    Json,
    Page,
}

/// The title, what it is for, and the end of the file's name.
const CHOICES: [(Kind, &str, &str, &str); 8] = [
    (
        Kind::Page,
        "Save as HTML",
        "One file with the viewer, the whole profile and this view. It opens offline.",
        "html",
    ),
    (Kind::Data(Export::Csv), "Table as CSV", "For a spreadsheet", "csv"),
    (Kind::Data(Export::Markdown), "Table as Markdown", "For a bug report", "md"),
    (Kind::Data(Export::FlameSvg), "Flame graph as SVG", "As it is zoomed", "flame.svg"),
    (Kind::CallGraph, "Call graph as SVG", "As it is shown", "graph.svg"),
    (Kind::Data(Export::Dot), "Call graph as DOT", "For Graphviz", "dot"),
    (Kind::Data(Export::Folded), "Folded stacks", "For inferno and speedscope", "folded"),
    (Kind::Json, "Callsight JSON", "For scripts; it opens here again", "callsight.json"),
];

#[function_component]
pub fn Exports(Props { app }: &Props) -> Html {
    let with_source = use_state(|| false);
    let is_busy = use_state(|| false);
    let choice = |&(kind, title, about, ending): &(
        Kind,
        &'static str,
        &'static str,
        &'static str,
    )| {
        let (with_source, is_busy) = (*with_source, is_busy.clone());
        let disabled = *is_busy;
        let onclick = app.click(move |app| {
            is_busy.set(true);
            spawn_local(save(app.clone(), kind, ending, with_source));
        });
        html! {
            <button type="button" class={classes!("example", (kind == Kind::Page).then_some("whole"))} {disabled} {onclick}>
                { span("title", title) }{ " " }{ span("about", about) }
            </button>
        }
    };
    let table = match app.view().tab {
        Tab::Tree => "the open rows of the call tree",
        Tab::Source => "the list of lines",
        _ => "the list of functions",
    };
    let checked = *with_source;
    html! {
        <div class="exports">
            { choice(&CHOICES[0]) }
            if !used_sources(app).is_empty() {
                <label class="whole">
                    <input type="checkbox" {checked} onchange={let with_source = with_source.clone(); move |_| with_source.set(!checked)} />
                    { "Include source code in the HTML file" }
                </label>
            }
            <p class="whole quiet">{ format!("These hold what is on screen, with threads and transforms applied. The table is {table}.") }</p>
            { for CHOICES[1..].iter().map(choice) }
        </div>
    }
}

/// Of a dropped folder, only the files that the profile has lines in.
fn used_sources(app: &App) -> Vec<web_sys::File> {
    let used =
        app.state.find(app.view().scope.profile).map_or(&[][..], |profile| &profile.source_names);
    app.state
        .sources
        .iter()
        .filter(|file| used.iter().any(|name| name == file_name(&file.name())))
        .cloned()
        .collect()
}

async fn save(app: App, kind: Kind, ending: &str, with_source: bool) {
    let blob = match kind {
        Kind::Data(export) => app.engine.export(app.view(), export).await,
        Kind::Json => app.engine.export_json(std::slice::from_ref(app.view())).await,
        Kind::CallGraph => app.engine.export_call_graph(app.view()).await,
        Kind::Page => {
            app.engine
                .export_page(&app.state, &if with_source { used_sources(&app) } else { Vec::new() })
                .await
        }
    };
    let label = app.state.label(app.view().scope.profile);
    let stem = label.split([',', '.', ' ']).find(|part| !part.is_empty()).unwrap_or("profile");
    blob.iter().for_each(|blob| host::save(blob, &format!("{stem}.{ending}")));
    app.act(Action::Dialog(None));
}
