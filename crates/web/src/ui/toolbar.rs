//! The tabs, the switches beside them, and the chips for the active transforms and baseline.

use callsight_analysis::{Chip, Direction, Group, Overview, Tab, TimeRange, Transform};
use yew::prelude::*;

use super::App;
use super::parts::{Icon, flag, icon, icon_button, span, toggle};
use crate::host;
use crate::state::{Action, Change};

const TABS: [(Tab, &str); 6] = [
    (Tab::Functions, "Functions"),
    (Tab::Tree, "Call tree"),
    (Tab::Flame, "Flame graph"),
    (Tab::Chart, "Flame chart"),
    (Tab::Graph, "Call graph"),
    (Tab::Source, "Source"),
];

pub fn tab_id(tab: Tab) -> String {
    format!("tab-{}", tab as u8)
}

pub fn toolbar(app: &App, overview: &Overview) -> Html {
    html! {
        <>
            <div class="toolbar">{ tabs(app, overview) }<div class="switches">{ switches(app, overview) }</div></div>
            { chips(app, overview) }
        </>
    }
}

fn tabs(app: &App, overview: &Overview) -> Html {
    let (current, mover) = (app.view().tab, app.clone());
    let is_offered =
        |&(tab, _): &(Tab, &str)| tab != Tab::Chart || tab == current || overview.axis.is_some();
    let offered: Vec<_> = TABS.into_iter().filter(is_offered).collect();
    let (tabs, at) =
        (offered.clone(), offered.iter().position(|&(tab, _)| tab == current).unwrap_or(0));
    let onkeydown = Callback::from(move |event: KeyboardEvent| {
        let position = match &*event.key() {
            "ArrowRight" => at + 1,
            "ArrowLeft" => at + tabs.len() - 1,
            "Home" => 0,
            "End" => tabs.len() - 1,
            _ => return,
        };
        let (tab, _) = tabs[position % tabs.len()];
        mover.act(Change::Tab(tab));
        host::focus(host::document().get_element_by_id(&tab_id(tab)));
    });
    let tab = |&(tab, title): &(Tab, &'static str)| {
        html! {
            <button type="button" role="tab" id={tab_id(tab)} aria-selected={flag(tab == current)} aria-controls="view"
                tabindex={if tab == current { "0" } else { "-1" }} onclick={app.changing(Change::Tab(tab))}>{ title }</button>
        }
    };
    html! { <div class="tabs" role="tablist" aria-label="Views" {onkeydown}>{ for offered.iter().map(tab) }</div> }
}

fn switches(app: &App, overview: &Overview) -> Html {
    let view = app.view();
    let direction = |text, hint, wanted| {
        toggle(text, hint, view.direction == wanted, app.changing(Change::Direction(wanted)))
    };
    let inlined = |text, hint, wanted| {
        toggle(text, hint, view.by_inlined == wanted, app.changing(Change::ByInlined(wanted)))
    };
    let offered = overview
        .groups
        .iter()
        .copied()
        .filter(|&group| group != Group::Thread || overview.threads.is_some());
    let groups: Vec<_> = [None].into_iter().chain(offered.map(Some)).collect();
    let group = |group: Option<Group>| {
        let text = match group {
            None => "By function",
            Some(Group::Thread) => "Thread",
            Some(Group::Module) => "Module",
            Some(Group::File) => "File",
        };
        toggle(
            text,
            "What each row stands for",
            view.group == group,
            app.changing(Change::Group(group)),
        )
    };
    let transform = |text, hint, transform: Transform| {
        toggle(text, hint, view.scope.transforms.contains(&transform), app.transforming(transform))
    };
    html! {
        <>
            if matches!(view.tab, Tab::Tree | Tab::Flame) {
                <div class="segments" role="group" aria-label="Direction">
                    { direction("Top-down", "From entry points to what they call (i)", Direction::Down) }
                    { direction("Bottom-up", "Inverted: from self cost to its callers (i)", Direction::Up) }
                </div>
            }
            if view.tab == Tab::Functions && !view.scope.is_comparing() && (groups.len() > 1 || view.group.is_some()) {
                <div class="segments" role="group" aria-label="Rows">
                    { for groups.iter().copied().map(group) }
                </div>
            }
            if view.tab == Tab::Source && overview.has_inlining {
                <div class="segments" role="group" aria-label="Rows">
                    { inlined("Lines", "A row for each line", false) }
                    { inlined("Inlined functions", "A row for each function that was inlined", true) }
                </div>
            }
            if view.tab == Tab::Source && overview.has_code && overview.has_lines {
                { toggle("Instructions", "Show the machine code beside its source", view.assembly, app.changing(Change::Assembly(!view.assembly))) }
            }
            { transform("Only my code", "Fold std::, boost::, libc and the like into their callers (u)", Transform::OnlyMine) }
            if overview.has_waits {
                { transform("Hide waiting", "Leave out time that is idle, blocked or spinning (w)", Transform::HideWaiting) }
            }
            { transform("Collapse recursion", "Fold recursive calls into the first (r)", Transform::CollapseRecursion) }
            { toggle("Full names", "Show template and argument lists (s)", view.full_names, app.changing(Change::FullNames(!view.full_names))) }
            <span class="wide-screen">{ icon_button(Icon::Panel, "Show or hide the side panel", app.click(|app| app.act(Action::TogglePanel))) }</span>
        </>
    }
}

fn chips(app: &App, overview: &Overview) -> Html {
    let chip = |action: &str, target: &str, note: &str, change: Change| {
        let text =
            if target.is_empty() { action.to_owned() } else { format!("{action}: {target}") };
        html! {
            <li>
                <button type="button" class="chip" aria-label={format!("Remove {text}")} onclick={app.changing(change)}>
                    { span("text", &text) }{ span("badge warns", note) }{ icon(Icon::Close) }
                </button>
            </li>
        }
    };
    let transform = |(position, Chip { action, target, is_missing }): (usize, &Chip)| {
        chip(
            action,
            target,
            if *is_missing { "not in this profile" } else { "" },
            Change::RemoveTransform(position),
        )
    };
    let baseline: Vec<&str> =
        app.view().scope.baseline.iter().map(|&id| app.state.label(id)).collect();
    let around = app.view().graph_around.as_ref().filter(|_| app.view().tab == Tab::Graph);
    let worded = |range: Option<TimeRange>| {
        range.zip(overview.axis).map(|(range, axis)| axis.range(range.from, range.to))
    };
    let (range, baseline_range) =
        (worded(app.view().scope.range), worded(app.view().scope.baseline_range));
    html! {
        if !overview.chips.is_empty() || !baseline.is_empty() || around.is_some() || range.is_some() || baseline_range.is_some() {
            <ul class="chips" aria-label="In force">
                if !baseline.is_empty() {
                    { chip("baseline", &baseline.join(", "), "", Change::StopComparing) }
                }
                if let Some(range) = &baseline_range {
                    { chip("baseline", range, "", Change::ForgetBaselineRange) }
                }
                if let Some(range) = &range {
                    { chip("range", range, "", Change::Range(None)) }
                }
                { for overview.chips.iter().enumerate().map(transform) }
                if let Some(key) = around {
                    { chip("around", key, "", Change::GraphAround(None)) }
                }
            </ul>
        }
    }
}
