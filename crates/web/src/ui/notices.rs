//! Notices of progress, errors and missing files. They leave the open profile on screen.

use gloo_timers::callback::Timeout;
use yew::prelude::*;

use super::parts::{Icon, button, icon, icon_button, thousandths};
use super::{App, Props};
use crate::client::Intent;
use crate::state::{Action, Change, Loading};

const NOTICE_MILLISECONDS: u32 = 4000;

pub fn notices(app: &App) -> Html {
    let state = &app.state;
    html! {
        <div class="notices">
            if !state.alerts.is_empty() {
                <div class="notice error">
                    { icon(Icon::Warning) }
                    <div role="alert" tabindex="0">{ for state.alerts.iter().map(|message| html! { <p>{ message }</p> }) }</div>
                    { icon_button(Icon::Close, "Dismiss", app.click(|app| app.act(Action::DismissAlerts))) }
                </div>
            }
            if let Some(request) = &state.awaiting {
                <div class="notice request">
                    <p role="status">{ request }</p>
                    { button("Choose it…", app.click(|app| app.pick_files(Intent::Show))) }
                    { icon_button(Icon::Close, "Never mind", app.click(|app| app.client.forget_parts())) }
                </div>
            }
            if let Some(Loading { name, size, read, has_more }) = &state.loading {
                <div class="notice loading">
                    <p>{ format!("Reading {}", callsight_analysis::printable(name)) }</p>
                    <progress role="progressbar" aria-label="Progress" max="1000" value={(*read > 0.0).then(|| thousandths(read / size).to_string())} />
                    { button("Cancel", app.click(|app| app.client.cancel())) }
                    if *has_more { { button("Cancel all", app.click(|app| app.client.cancel_all())) } }
                </div>
            } else if state.is_busy {
                <div class="notice busy">
                    <p>{ "Working…" }</p>
                    <progress role="progressbar" aria-label="Progress" />
                    { button("Cancel", app.click(|app| app.client.cancel_job())) }
                </div>
            }
            <Toast app={app.clone()} />
        </div>
    }
}

#[function_component]
fn Toast(Props { app }: &Props) -> Html {
    let state = app.state.dispatcher();
    use_effect_with(app.state.notice.clone(), move |notice| {
        let timeout = notice.as_ref().map(|_| {
            Timeout::new(NOTICE_MILLISECONDS, move || state.dispatch(Action::Notice(None)))
        });
        || drop(timeout)
    });
    html! { <p class="toast" aria-live="polite">{ app.state.notice.clone().unwrap_or_default() }</p> }
}

/// Shows an error in place of the views, with buttons to undo the last transform and the comparison.
pub fn unanswerable(app: &App, message: &str) -> Html {
    let scope = &app.view().scope;
    html! {
        <div class="empty">
            <p role="alert">{ message }</p>
            if let Some(last) = app.state.last_transform() {
                { button("Remove the last transform", app.changing(Change::RemoveTransform(last))) }
            }
            if scope.range.is_some() {
                { button("Show the whole recording", app.changing(Change::Range(None))) }
            }
            if scope.is_comparing() {
                { button("Stop comparing", app.changing(Change::StopComparing)) }
            }
        </div>
    }
}
