//! The timeline above the views: a lane for each thread, and the range that is chosen.

mod lanes;
mod range;

use callsight_analysis::{
    Answer, Axis, FunctionRef, LANES_IN_SIGHT, Query, Scope, TimeRange, Timeline, View,
};
use yew::prelude::*;

use super::App;
use super::answer::use_answer;
use super::hooks::use_size;
use super::parts::{button, ruler, span, text_pixels};
use crate::state::Change;

/// A phase that is narrower than this many pixels has its name only in a tooltip.
const NARROWEST_NAME: f64 = 48.0;

#[derive(Properties, PartialEq)]
pub struct TimelineProps {
    pub app: App,
    pub axis: Axis,
    /// The number of lanes, so that the strip has its height before they arrive.
    pub lanes: usize,
}

#[function_component]
pub fn TimelineStrip(&TimelineProps { ref app, axis, lanes }: &TimelineProps) -> Html {
    let scope = &app.view().scope;
    let whole = View {
        scope: Scope { range: None, baseline_range: None, ..scope.clone() },
        ..View::default()
    };
    // The lanes take a pass over every sample, which must not delay the first view.
    let answered = use_answer(app, app.state.is_painted().then_some((whole, Query::Timeline)), 0);
    let drawn =
        use_memo(answered.clone(), |answered| timeline_in(answered.answer()).map(lanes::lanes));
    let timeline = timeline_in(answered.answer());
    let (sheet, plot) = (use_node_ref(), use_node_ref());
    let (width, _) = use_size(&plot);
    let dragged = range::use_drag(app, axis, &sheet, &plot);
    // Where a phase's name lies, in pixels, unless the phase is too narrow to show it.
    let name_place = |(range, function): &(TimeRange, FunctionRef)| {
        let [from, to] = [range.from, range.to].map(|position| position / axis.length * width);
        let half = (text_pixels(&function.label.text()) + 14.0).min(to - from) / 2.0;
        (to - from >= NARROWEST_NAME)
            .then_some(((from + to) / 2.0 - half, (from + to) / 2.0 + half))
    };
    let phase = |phase @ (range, function): &(TimeRange, FunctionRef)| {
        let (name, when) = (function.label.text(), axis.range(range.from, range.to));
        html! {
            <button type="button" style={range::place(axis, *range)} aria-label={format!("Phase: {name}, {when}")}
                title={format!("{name}, {when}. Click to show only this phase.")} onclick={app.changing(Change::Range(Some(*range)))}>
                { span("text", name_place(phase).map_or("", |_| &name)) }
            </button>
        }
    };
    let phases = timeline.map_or(&[][..], |timeline| &timeline.phases);
    let shown = dragged.or(scope.range);
    html! {
        <section class={classes!("timeline", (lanes < 2).then_some("single"))} aria-label="Timeline" style={format!("--lanes:{}", lanes.clamp(1, LANES_IN_SIGHT))}>
            <div class="track" tabindex={(lanes > LANES_IN_SIGHT).then_some("0")}>
                <div ref={sheet} class="sheet-of-lanes">
                    <div class="above">
                        { ruler(axis, 0.0, axis.length, width, &phases.iter().filter_map(name_place).collect::<Vec<_>>()) }
                        <div class="phases">{ for phases.iter().map(phase) }</div>
                    </div>
                    { (*drawn).clone().unwrap_or_default() }
                    <div ref={plot} class="plot">
                        if let Some(baseline) = scope.baseline_range.filter(|_| scope.baseline.is_empty()) {
                            <div class="band baseline" style={range::place(axis, baseline)} />
                        }
                        { range::chosen(app, axis, shown) }
                    </div>
                </div>
            </div>
            <div class="timeline-foot">
                <ul class="legend" aria-label="Colours">{ timeline.map(|timeline| lanes::legend(app, timeline)).unwrap_or_default() }</ul>
                if let Some(range) = dragged {
                    <p>{ axis.range(range.from, range.to) }</p>
                } else if scope.range.is_none() {
                    <p>{ if scope.baseline_range.is_some() { "Now drag over the range to compare with it" } else { "Drag to choose a range" } }</p>
                } else if !scope.is_comparing() {
                    { button("Compare with another range", app.changing(Change::RangeAsBaseline)) }
                }
            </div>
        </section>
    }
}

fn timeline_in(answer: Option<&Answer>) -> Option<&Timeline> {
    if let Answer::Timeline(timeline) = answer? { timeline.as_ref() } else { None }
}
