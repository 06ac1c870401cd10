//! Draws the timeline's lanes and their legend.

use std::collections::BTreeMap;

use callsight_analysis::{Activity, FULL_HEIGHT, FunctionRef, Lane, Timeline, counted};
use yew::prelude::*;

use crate::ui::App;
use crate::ui::parts::function_link;

/// The CSS class that gives an activity its colour.
fn ink(activity: Activity) -> String {
    match activity {
        Activity::Function(position) => format!("ink-{position}"),
        Activity::Other => "ink-other".to_owned(),
        Activity::Blocked => "ink-blocked".to_owned(),
        Activity::Idle => "ink-idle".to_owned(),
    }
}

fn name_of(activity: Activity, legend: &[FunctionRef]) -> String {
    match activity {
        Activity::Function(position) => legend[usize::from(position)].label.text(),
        Activity::Other => "other code".to_owned(),
        Activity::Blocked => "blocked".to_owned(),
        Activity::Idle => "idle".to_owned(),
    }
}

pub fn lanes(timeline: &Timeline) -> Html {
    let lane = |Lane { label, bins }: &Lane| {
        // One path for each colour, with a bar for each run of equal bins.
        let (mut paths, mut left) = (BTreeMap::<Activity, String>::new(), 0);
        for run in bins.chunk_by(|a, b| a == b) {
            let ((activity, height), width) = (run[0], run.len());
            if height > 0 {
                *paths.entry(activity).or_default() +=
                    &format!("M{left} {FULL_HEIGHT}v-{height}h{width}v{height}z");
            }
            left += width;
        }
        let path = |(activity, d): (Activity, String)| {
            html! { <path class={ink(activity)} {d}><title>{ format!("{label}: {}", name_of(activity, &timeline.legend)) }</title></path> }
        };
        html! {
            <li>
                <span class="name" title={label.clone()}>{ label }</span>
                <svg viewBox={format!("0 0 {} {FULL_HEIGHT}", bins.len().max(1))} preserveAspectRatio="none" aria-hidden="true">{ for paths.into_iter().map(path) }</svg>
            </li>
        }
    };
    html! {
        <ul class="lanes" aria-label="Threads">
            { for timeline.lanes.iter().map(lane) }
            if timeline.left_out > 0 {
                <li>{ format!("and {}; choose them to see their lanes", counted(timeline.left_out as f64, "more thread")) }</li>
            }
        </ul>
    }
}

/// An entry for each colour that some lane has.
pub fn legend(app: &App, timeline: &Timeline) -> Html {
    let mut seen: Vec<Activity> = Vec::new();
    for &(activity, _) in
        timeline.lanes.iter().flat_map(|lane| &lane.bins).filter(|&&(_, height)| height > 0)
    {
        seen.extend((!seen.contains(&activity)).then_some(activity));
    }
    seen.sort_unstable();
    let entry = |activity: Activity| {
        let name = match activity {
            Activity::Function(position) => {
                function_link(app, &timeline.legend[usize::from(position)])
            }
            _ => name_of(activity, &[]).into(),
        };
        html! { <li class={ink(activity)}>{ name }</li> }
    };
    seen.into_iter().map(entry).collect()
}
