//! The Source view: the hottest lines, the code around the one under the cursor, and its instructions.

use callsight_analysis::{Answer, FunctionRef, Query, Spot, View};
use yew::prelude::*;

use super::assembly::AssemblyPane;
use super::code::Code;
use super::list::List;
use crate::ui::Props;
use crate::ui::answer::use_answer;
use crate::ui::parts::button;

#[function_component]
pub fn Source(Props { app }: &Props) -> Html {
    // The row under the cursor, and the calls that the user has followed from there, each with its line.
    let listed = use_state_eq(|| None::<Spot>);
    let trail = use_state_eq(Vec::<Spot>::new);
    let forget = trail.setter();
    use_effect_with((*listed).clone(), move |_| forget.set(Vec::new()));
    let (has_lines, has_code) = app
        .overview
        .as_ref()
        .map_or((false, false), |overview| (overview.has_lines, overview.has_code));
    let shown = app.clone();
    use_effect(move || {
        if !has_lines && !has_code {
            shown.shown();
        }
    });
    // A selected function that has no lines is in no row, and may still have instructions.
    let selection = app.view().selection.clone().filter(|_| has_code);
    let selected = use_answer(
        app,
        selection.map(|key| (View { selection: Some(key), ..app.scoped() }, Query::Panel)),
        0,
    );
    let unlisted: Option<&FunctionRef> = match selected.answer() {
        Some(Answer::Panel(Some(panel))) if panel.lines.length == 0 => Some(&panel.function),
        _ => None,
    };
    if !has_lines && !has_code {
        return html! {
            <div class="empty">
                <h2>{ "This profile has no costs by line" }</h2>
                <p>{ "Build with -g, and open perf.data or gmon.out together with the executable. The output of gprof -l and of callgrind has lines too." }</p>
            </div>
        };
    }

    let start = unlisted
        .map(|function| Spot { function: function.clone(), location: None })
        .or_else(|| (*listed).clone());
    let spot = trail.last().cloned().or(start);
    // Moving within a function replaces the end of the trail, and following a call adds to it.
    let step = |trail: UseStateHandle<Vec<Spot>>| {
        Callback::from(move |spots: Vec<Spot>| {
            trail.set([&trail[..trail.len().saturating_sub(1)], &spots].concat())
        })
    };
    let back = trail.len().checked_sub(2).map(|at| {
        let (from, trail) = (trail[at].clone(), trail.clone());
        let place =
            from.location.map_or_else(|| from.function.label.text(), |location| location.short());
        button(
            &format!("← Back to {place}"),
            Callback::from(move |_| trail.set(trail[..=at].to_vec())),
        )
    });
    let setter = listed.setter();
    let source_of = |path: &str| {
        app.state
            .find(app.view().scope.profile)?
            .sources
            .iter()
            .find(|source| source.path == path)
            .cloned()
    };
    html! {
        <div class="source">
            <List app={app.clone()} on_location={Callback::from(move |spot| setter.set(Some(spot)))} />
            if let Some(spot) = spot {
                <div class="panes">
                    if let Some(location) = &spot.location {
                        <Code app={app.clone()} source={source_of(&location.file)} function={spot.function.clone()}
                            location={location.clone()} back={back.clone()} on_step={step(trail.clone())} />
                    }
                    if spot.location.is_none() || has_code && app.view().assembly {
                        <AssemblyPane app={app.clone()} back={back.filter(|_| spot.location.is_none())} {spot} on_step={step(trail.clone())} />
                    }
                </div>
            }
        </div>
    }
}
