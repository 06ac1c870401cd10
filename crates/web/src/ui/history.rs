//! Mirrors the view in the URL fragment, so that links, Back and Forward work.

use std::rc::Rc;

use callsight_analysis::Link;
use gloo_timers::callback::Timeout;
use wasm_bindgen::JsValue;
use yew::prelude::*;

use super::App;
use super::hooks::use_events;
use crate::host;
use crate::state::Action;

/// How long the view must be still before the URL is rewritten. Browsers ignore a page that
/// rewrites it too often.
const SETTLE_MILLISECONDS: u32 = 80;

/// Puts a fragment in the URL, as a new history entry if `is_step` is set.
fn write(fragment: &str, is_step: bool) -> Option<()> {
    let (history, address) =
        (host::window().history().ok()?, host::window().location().href().ok()?);
    let page = address.split('#').next()?;
    let url = if fragment.is_empty() { page.to_owned() } else { format!("{page}#{fragment}") };
    match is_step {
        _ if url == address => None,
        true => history.push_state_with_url(&JsValue::NULL, "", Some(&url)).ok(),
        false => history.replace_state_with_url(&JsValue::NULL, "", Some(&url)).ok(),
    }
}

#[hook]
pub fn use_history(app: &App) {
    // The step count and the fragment of the current history entry.
    let entry = use_mut_ref(|| (app.state.steps, app.state.link().to_fragment()));
    let current = entry.clone();
    use_effect_with((app.state.steps, app.state.link().to_fragment()), move |now| {
        let (steps, left) = current.replace(now.clone());
        let fragment = now.1.clone();
        let pending = if now.0 == steps {
            Some(Timeout::new(SETTLE_MILLISECONDS, move || _ = write(&fragment, false)))
        } else {
            write(&left, false);
            write(&fragment, true);
            None
        };
        || drop(pending)
    });

    let title = match app.state.label(app.view().scope.profile) {
        "" => "Callsight".to_owned(),
        label => format!("{label} – Callsight"),
    };
    use_effect_with(title, |title| host::document().set_title(title));

    let app = app.clone();
    use_events(None, &["popstate"], Rc::new(move |_| navigate(&app)));
}

fn navigate(app: &App) {
    let location = host::window().location();
    let link = Link::from_fragment(&location.hash().unwrap_or_default());
    if !app.state.has_fetched(&link.urls) && !host::is_saved() {
        // Only a page that was opened with a URL may use the network.
        if app.state.profiles.is_empty()
            || app.state.profiles.iter().all(|profile| profile.is_linked)
        {
            return drop(location.reload());
        }
        let advice = "That link names a profile to fetch. Open it in a new tab, so that the profiles here stay open.";
        return app.act(Action::Alert(advice.to_owned()));
    }
    app.act(link);
}
