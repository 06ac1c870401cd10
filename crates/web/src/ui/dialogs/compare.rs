//! Picks the runs on each side of a comparison.

use yew::prelude::*;

use crate::client::Intent;
use crate::state::{Action, Change, Opened, Role};
use crate::ui::App;
use crate::ui::parts::{button, span, toggle};

pub fn compare(app: &App) -> Html {
    let scope = &app.view().scope;
    let others: Vec<&Opened> =
        app.state.profiles.iter().filter(|other| other.id != scope.profile).collect();
    let is_only_choice = others.len() == 1;
    let run = |other: &&Opened| {
        let id = other.id;
        let choice = |text, hint, role: Role, is_on: bool| {
            let onclick = app.click(move |app| {
                app.act(Change::Role(id, if is_on { Role::Unused } else { role }));
                if is_only_choice {
                    app.act(Action::Dialog(None));
                }
            });
            toggle(text, hint, is_on, onclick)
        };
        html! {
            <li>
                { span("run", &other.label) }
                <div class="segments" role="group" aria-label={other.label.clone()}>
                    { choice("Baseline", "A run from before the change", Role::Baseline, scope.baseline.contains(&id)) }
                    if !is_only_choice {
                        { choice("Repeat", "Another run from after the change", Role::Repeat, scope.repeats.contains(&id)) }
                    }
                </div>
            </li>
        }
    };
    html! {
        <div class="compare">
            <p>{ "Compare " }<strong>{ app.state.label(scope.profile) }</strong>{ " with a baseline. Several runs on a side are averaged, and help to tell a change from noise." }</p>
            if !others.is_empty() {
                <ul>{ for others.iter().map(run) }</ul>
            }
            <div class="drop-zone">
                <p>{ "Drop or paste a baseline here" }</p>
                { button("Choose a baseline…", app.click(|app| app.pick_files(Intent::Baseline))) }
            </div>
            if !scope.baseline.is_empty() {
                <div class="dialog-foot">
                    { button("Stop comparing", app.changing(Change::StopComparing)) }
                    <button type="button" class="primary" onclick={app.click(|app| app.act(Action::Dialog(None)))}>{ "Show changes" }</button>
                </div>
            }
        </div>
    }
}
