//! What each key does. The help dialog lists the same table.

use std::rc::Rc;

use callsight_analysis::{Answer, Direction, Query, Tab, Transform, View};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use super::App;
use super::hooks::use_events;
use crate::client::Intent;
use crate::host;
use crate::state::{Action, Change, Dialog};

/// A keyboard shortcut.
pub struct Command {
    pub key: &'static str,
    pub title: &'static str,
    pub run: fn(&App),
}

/// A shortcut that acts on one function. `run` gets that function's key.
pub struct FunctionCommand {
    pub key: &'static str,
    pub title: &'static str,
    pub short: &'static str,
    pub run: fn(&App, String),
}

const fn command(key: &'static str, title: &'static str, run: fn(&App)) -> Command {
    Command { key, title, run }
}

pub const GENERAL: &[Command] = &[
    command("o", "Open files", |app| app.pick_files(Intent::Show)),
    command("O", "Open a folder", App::pick_folder),
    command("?", "Show this help", |app| app.act(Action::Dialog(Some(Dialog::Help)))),
    command("R", "Reload the files, for a new run", App::reload),
    command("c", "Compare", |app| app.act(Action::Dialog(Some(Dialog::Compare)))),
    command("e", "Export", |app| app.act(Action::Dialog(Some(Dialog::Export)))),
    command("[", "Previous profile", |app| step_profile(app, -1)),
    command("]", "Next profile", |app| step_profile(app, 1)),
    command("X", "Close the profile", |app| app.client.close(app.view().scope.profile)),
    command("t", "Choose threads", choose_threads),
    command("T", "Go to the timeline", |_| {
        host::focus(host::document().query_selector(".handle").ok().flatten())
    }),
    command("m", "Next metric", next_metric),
    command("/", "Search", |app| app.handles.search_input.cast().iter().for_each(focus_and_select)),
    command("n", "Next match", |app| go_to_match(app, true)),
    command("N", "Previous match", |app| go_to_match(app, false)),
];
/// How many commands at the start of `GENERAL` work when no profile is open.
const ALWAYS: usize = 3;

pub const VIEWS: &[Command] = &[
    command("1", "Functions", |app| app.act(Change::Tab(Tab::Functions))),
    command("2", "Call tree", |app| app.act(Change::Tab(Tab::Tree))),
    command("3", "Flame graph", |app| app.act(Change::Tab(Tab::Flame))),
    command("4", "Call graph", |app| app.act(Change::Tab(Tab::Graph))),
    command("5", "Source", |app| app.act(Change::Tab(Tab::Source))),
    command("6", "Flame chart", |app| app.act(Change::Tab(Tab::Chart))),
    command("i", "Top-down or bottom-up", invert),
    command("s", "Short or full names", |app| app.act(Change::FullNames(!app.view().full_names))),
    command("p", "Show or hide the side panel", |app| app.act(Action::TogglePanel)),
];

pub const TRANSFORMS: &[Command] = &[
    command("u", "Only my code", |app| app.transform(Transform::OnlyMine)),
    command("r", "Collapse recursion", |app| app.transform(Transform::CollapseRecursion)),
    command("w", "Hide waiting", |app| app.transform(Transform::HideWaiting)),
    command("W", "Hide only idle time", |app| app.transform(Transform::HideIdle)),
    command("H", "Hide what the search matches", hide_matches),
    command("Backspace", "Remove the last transform, or else the range", remove_last_chip),
];

pub const FOR_FUNCTION: &[FunctionCommand] = &[
    FunctionCommand {
        key: "f",
        title: "Focus on it",
        short: "Focus",
        run: |app, key| app.transform(Transform::Focus(key)),
    },
    FunctionCommand {
        key: "h",
        title: "Hide it, and charge its callers",
        short: "Hide",
        run: |app, key| app.transform(Transform::Hide(key)),
    },
    FunctionCommand {
        key: "d",
        title: "Drop it and what runs under it",
        short: "Drop",
        run: |app, key| app.transform(Transform::Drop(key)),
    },
    FunctionCommand {
        key: "a",
        title: "Show the call graph around it",
        short: "Graph",
        run: |app, key| app.act(Change::GraphAround(Some(key))),
    },
    FunctionCommand { key: "y", title: "Copy name", short: "Copy name", run: copy_name },
];

fn focus_and_select(input: &HtmlInputElement) {
    input.focus().ok();
    input.select();
}

fn step_profile(app: &App, by: isize) {
    let profiles = &app.state.profiles;
    let position =
        profiles.iter().position(|profile| profile.id == app.view().scope.profile).unwrap_or(0);
    let next = (position as isize + by).rem_euclid(profiles.len() as isize);
    app.act(Change::Profile(profiles[next as usize].id));
}

fn choose_threads(app: &App) {
    if app.overview.as_ref().is_some_and(|overview| overview.threads.is_some()) {
        app.act(Action::Dialog(Some(Dialog::Threads)));
    }
}

fn next_metric(app: &App) {
    if let Some(overview) = app.overview.as_ref().filter(|overview| overview.metrics.len() > 1) {
        app.act(Change::Metric(
            overview.metrics[(overview.metric + 1) % overview.metrics.len()].clone(),
        ));
    }
}

fn invert(app: &App) {
    let is_down = app.view().direction == Direction::Down;
    app.act(Change::Direction(if is_down { Direction::Up } else { Direction::Down }));
}

pub fn hide_matches(app: &App) {
    let is_valid = app
        .overview
        .as_ref()
        .is_some_and(|o| matches!(o.found, Some(callsight_analysis::Found::Matches(_))));
    if is_valid && !app.view().search.is_empty() {
        app.transform(Transform::HideMatching(app.view().search.clone()));
    }
}

fn remove_last_chip(app: &App) {
    app.act(match app.state.last_transform() {
        _ if app.view().tab == Tab::Graph && app.view().graph_around.is_some() => {
            Change::GraphAround(None)
        }
        Some(position) => Change::RemoveTransform(position),
        None => Change::Range(None),
    });
}

pub fn go_to_match(app: &App, forward: bool) {
    let app = app.clone();
    spawn_local(async move {
        let answer = app.client.ask(app.view(), &Query::NextMatch { forward }).await;
        if let Some(Ok(Answer::NextMatch(Some(key)))) = answer {
            app.act(Change::Select(Some(key)));
        }
    });
}

fn copy_name(app: &App, key: String) {
    let (app, view) = (app.clone(), View { selection: Some(key), ..app.scoped() });
    spawn_local(async move {
        let Some(Ok(Answer::Panel(Some(panel)))) = app.client.ask(&view, &Query::Panel).await
        else {
            return;
        };
        let notice = match host::settled::<JsValue>(host::copy(&panel.full_name)).await {
            Ok(_) => "Name copied",
            Err(_) => "The browser refused the clipboard. Select the name in the side panel.",
        };
        app.act(Action::Notice(Some(notice.to_owned())));
    });
}

/// Whether Ctrl, Alt or Meta is held, which leaves the key press to the browser.
pub fn has_modifier(event: &KeyboardEvent) -> bool {
    // Some layouts type brackets with AltGr, which Windows reports as Ctrl and Alt.
    (event.ctrl_key() || event.meta_key() || event.alt_key())
        && !event.get_modifier_state("AltGraph")
}

#[hook]
pub fn use_keys(app: &App) {
    let app = app.clone();
    use_events(None, &["keydown"], Rc::new(move |event| press(&app, event.unchecked_ref())));
}

fn press(app: &App, event: &KeyboardEvent) {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    let is_typing = target
        .is_some_and(|target| matches!(target.closest("input, select, dialog[open]"), Ok(Some(_))));
    if is_typing || has_modifier(event) || event.default_prevented() {
        return;
    }
    let key = event.key();
    let usable = if app.state.profiles.is_empty() { ALWAYS } else { usize::MAX };
    let target = app.state.menu.as_ref().map(|menu| &menu.key).or(app.view().selection.as_ref());
    if let Some(command) =
        [GENERAL, VIEWS, TRANSFORMS].into_iter().flatten().take(usable).find(|c| c.key == key)
    {
        (command.run)(app);
    } else if let Some((command, function)) =
        FOR_FUNCTION.iter().find(|command| command.key == key).zip(target)
    {
        (command.run)(app, function.clone());
    } else if key == "Escape" && app.state.loading.is_some() {
        app.client.cancel();
    } else if key == "Escape" && app.state.is_busy {
        app.client.cancel_job();
    } else if key == "Escape" && !app.state.alerts.is_empty() {
        app.act(Action::DismissAlerts);
    } else if key == "Escape" && app.state.menu.is_none() {
        app.act(Change::Select(None));
    } else if key != "Escape" {
        return;
    }
    event.prevent_default();
    app.act(Action::Menu(None));
}
