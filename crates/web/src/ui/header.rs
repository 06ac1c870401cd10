//! The bar at the top: which profile, threads and metric, the search, and the main buttons.

use callsight_analysis::{Found, Overview, Pattern, printable};
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::commands::{go_to_match, hide_matches};
use super::parts::{Icon, button, flag, icon, icon_button, toggle};
use super::{App, Props, intake, views};
use crate::client::Intent;
use crate::state::{Action, Change, Dialog};

/// More metrics than this get a menu in place of buttons.
const MOST_METRIC_BUTTONS: usize = 3;

#[function_component]
pub fn Header(Props { app }: &Props) -> Html {
    let is_open = !app.state.profiles.is_empty();
    let opens = |dialog: Dialog| app.click(move |app| app.act(Action::Dialog(Some(dialog))));
    let action = |id: &'static str,
                  shown: Icon,
                  text: &'static str,
                  onclick: Callback<MouseEvent>| {
        html! { <button type="button" {id} {onclick}>{ icon(shown) }<span class="wide-only">{ text }</span></button> }
    };
    html! {
        <header>
            <h1><span class="logo" /><span class={classes!(is_open.then_some("wide-only"))}>{ "Callsight" }</span></h1>
            if is_open {
                { profile_switcher(app) }
                <div class="filters">
                    if let Some(overview) = &app.overview {
                        if let Some(threads) = &overview.threads {
                            <button type="button" class="threads" title="Choose threads (t)" onclick={opens(Dialog::Threads)}>
                                { icon(Icon::Threads) }<span>{ threads }</span>
                            </button>
                        }
                        { metric_switch(app, overview) }
                        { for overview.unit.iter().map(|unit| unit_menu(app, unit)) }
                    }
                    { search(app) }
                </div>
            }
            <div class="actions">
                <div class="segments">
                    { action("open", Icon::Open, "Open", app.click(|app| app.pick_files(Intent::Show))) }
                    <button type="button" class="folder" aria-label="Open a folder" title="Open a folder (O)" onclick={app.click(App::pick_folder)}>{ icon(Icon::Folder) }</button>
                </div>
                if is_open {
                    { action("compare", Icon::Compare, "Compare", opens(Dialog::Compare)) }
                    { action("export", Icon::Export, "Export", opens(Dialog::Export)) }
                }
                { icon_button(Icon::Help, "Help and keys", opens(Dialog::Help)) }
                { intake::file_input(app) }
            </div>
        </header>
    }
}

fn menu(label: &'static str, options: &[&str], chosen: usize, on_choose: Callback<usize>) -> Html {
    let onchange = on_choose.reform(|event: Event| {
        event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize
    });
    // A browser ignores `selected` once the user has chosen, so the key includes the choice and
    // forces new elements.
    let option = |(position, text): (usize, &&str)| {
        html! { <option key={format!("{chosen} {position}")} selected={position == chosen}>{ printable(text).into_owned() }</option> }
    };
    html! { <select aria-label={label} {onchange}>{ for options.iter().enumerate().map(option) }</select> }
}

fn profile_switcher(app: &App) -> Html {
    let (profiles, shown) = (&app.state.profiles, app.view().scope.profile);
    let labels: Vec<&str> = profiles.iter().map(|profile| &*profile.label).collect();
    let chosen = profiles.iter().position(|profile| profile.id == shown).unwrap_or(0);
    let chooser = app.clone();
    let on_choose = Callback::from(move |position: usize| {
        chooser.act(Change::Profile(chooser.state.profiles[position].id))
    });
    html! {
        <div class="profile" title={app.state.label(shown).to_owned()}>
            if let [only] = labels[..] {
                <span class="only">{ only }</span>
            } else {
                { menu("Profile", &labels, chosen, on_choose) }
            }
            if !crate::host::is_saved() {
                { icon_button(Icon::Reload, "Reload", app.click(App::reload)) }
            }
            { icon_button(Icon::Close, "Close this profile", app.click(move |app| app.client.close(shown))) }
        </div>
    }
}

fn metric_switch(app: &App, overview: &Overview) -> Html {
    let metrics = &overview.metrics;
    if metrics.len() > MOST_METRIC_BUTTONS {
        let (app, names) = (app.clone(), metrics.clone());
        let on_choose =
            Callback::from(move |position: usize| app.act(Change::Metric(names[position].clone())));
        return menu(
            "Metric",
            &metrics.iter().map(|name| &**name).collect::<Vec<_>>(),
            overview.metric,
            on_choose,
        );
    }
    let choice = |(position, name): (usize, &String)| {
        toggle(
            name,
            "What to measure (m)",
            position == overview.metric,
            app.changing(Change::Metric(name.clone())),
        )
    };
    html! {
        if metrics.len() > 1 {
            <div class="segments" role="group" aria-label="Metric">{ for metrics.iter().enumerate().map(choice) }</div>
        }
    }
}

/// Lets the user say what the weights are, in a file that does not.
fn unit_menu(app: &App, unit: &str) -> Html {
    let mut units = vec!["samples", "bytes", "ns", "µs", "ms", "s", "cycles"];
    if !units.contains(&unit) {
        units.insert(0, unit);
    }
    let chosen = units.iter().position(|&other| other == unit).unwrap_or(0);
    let (app, names) = (app.clone(), units.iter().map(|&unit| unit.to_owned()).collect::<Vec<_>>());
    let on_choose =
        Callback::from(move |position: usize| app.act(Change::Unit(names[position].clone())));
    html! { <label class="unit" title="The file does not say what its weights are">{ "Unit" }{ menu("Unit", &units, chosen, on_choose) }</label> }
}

fn search(app: &App) -> Html {
    let Pattern { text, regex } = app.view().search.clone();
    let found = app
        .overview
        .as_ref()
        .and_then(|overview| overview.found.as_ref())
        .filter(|_| !app.view().search.is_empty());
    let (typist, presser) = (app.clone(), app.clone());
    let oninput = Callback::from(move |event: InputEvent| {
        typist.act(Change::Search(Pattern {
            text: event.target_unchecked_into::<HtmlInputElement>().value(),
            regex,
        }));
    });
    let onkeydown = Callback::from(move |event: KeyboardEvent| match &*event.key() {
        "Enter" => go_to_match(&presser, !event.shift_key()),
        key @ ("Escape" | "ArrowDown") => {
            if key == "Escape" {
                presser.act(Change::Search(Pattern { text: String::new(), regex }));
            }
            event.prevent_default();
            views::focus_view();
        }
        _ => {}
    });
    let (result, problem) = match found {
        Some(Found::Matches(result)) => (&**result, None),
        Some(Found::Invalid(problem)) => ("Not a valid regex", Some(problem.clone())),
        None => ("", None),
    };
    html! {
        <div class="search" role="search">
            <div class="field">
                { icon(Icon::Search) }
                <input ref={&app.handles.search_input} type="search" aria-label="Search and filter functions" placeholder="Filter or search  /"
                    spellcheck="false" autocomplete="off" aria-invalid={flag(problem.is_some())} value={text.clone()} {oninput} {onkeydown} />
                <output title={problem}>{ result }</output>
                <button type="button" class="square regex" aria-label="Regular expression" title="Regular expression" aria-pressed={flag(regex)}
                    onclick={app.changing(Change::Search(Pattern { text, regex: !regex }))}>{ ".*" }</button>
            </div>
            if let Some(Found::Matches(_)) = found {
                { icon_button(Icon::Up, "Previous match", app.each_click(|app| go_to_match(app, false))) }
                { icon_button(Icon::Down, "Next match", app.each_click(|app| go_to_match(app, true))) }
                { button("Hide these", app.click(hide_matches)) }
            }
        </div>
    }
}
