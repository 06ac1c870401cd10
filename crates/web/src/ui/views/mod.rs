//! The views.

mod assembly;
mod call_graph;
mod camera;
mod code;
mod flame;
mod list;
mod row;
mod source;
mod window;

use callsight_analysis::{Direction, Overview, Tab};
use yew::prelude::*;

use super::App;
use super::parts::{Icon, icon_button};
use crate::host;

/// How much a key or a button zooms.
const ZOOM_STEP: f64 = 1.5;

pub(super) fn view(app: &App, overview: &Overview) -> Html {
    let (tab, app) = (app.view().tab, app.clone());
    let is_comparing = app.view().scope.is_comparing();
    let caption = match tab {
        Tab::Tree | Tab::Flame if overview.is_unfolded && overview.has_callers => {
            Some(match app.view().direction {
                Direction::Down => {
                    "Estimated: this profile records who calls whom, but not whole paths, so each function's cost is shared out among its callers."
                }
                Direction::Up => {
                    "Estimated below the top level: this profile records who calls whom, but not whole paths, so self cost is shared out among callers."
                }
            })
        }
        Tab::Chart | Tab::Source if is_comparing => {
            Some("This view shows the profile alone, without its baseline.")
        }
        _ => None,
    };
    // A view starts afresh for each profile.
    let key = format!("{} {}", tab as u8, app.view().scope.profile.0);
    let content = match tab {
        Tab::Functions | Tab::Tree => html! { <list::List {key} {app} /> },
        Tab::Chart if overview.axis.is_none() => {
            app.shown();
            html! {
                <div class="empty">
                    <h2>{ "This profile does not record the order of its samples" }</h2>
                    <p>{ "Those of perf, V8, speedscope and backtraces do. The flame graph shows the sums." }</p>
                </div>
            }
        }
        Tab::Flame | Tab::Chart => html! { <flame::FlameGraph {key} {app} /> },
        Tab::Graph => html! { <call_graph::CallGraph {key} {app} /> },
        Tab::Source => html! { <source::Source {key} {app} /> },
    };
    html! {
        <>
            if let Some(caption) = caption {
                <p class="caption">{ caption }</p>
            }
            <>{ content }</>
        </>
    }
}

/// Gives the keyboard to the view that is shown.
pub(super) fn focus_view() {
    host::focus(host::document().query_selector(".focus-target").ok().flatten());
}

/// Focuses a new view, unless something else has the focus.
#[hook]
fn use_spare_focus() {
    use_effect_with((), |()| {
        if host::document().active_element() == host::document().body().map(Into::into) {
            focus_view();
        }
    });
}

/// The zoom buttons. `zoom` gets a factor, or `None` to show everything.
fn zoom_buttons(zoom: &Callback<Option<f64>>) -> Html {
    html! {
        <>
            { icon_button(Icon::Minus, "Zoom out", zoom.reform(|_| Some(1.0 / ZOOM_STEP))) }
            { icon_button(Icon::Plus, "Zoom in", zoom.reform(|_| Some(ZOOM_STEP))) }
            { icon_button(Icon::Fit, "Show everything", zoom.reform(|_| None)) }
        </>
    }
}

/// The zoom that a key stands for, in the form that `zoom_buttons` gives.
fn zoom_key(key: &str) -> Option<Option<f64>> {
    match key {
        "+" | "=" => Some(Some(ZOOM_STEP)),
        "-" => Some(Some(1.0 / ZOOM_STEP)),
        "0" => Some(None),
        _ => None,
    }
}
