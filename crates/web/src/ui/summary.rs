//! The facts, the headline and the findings above the views.

use callsight_analysis::{
    Answer, Finding, Lack, Phrase, Query, Scope, Transform, Verdict, View, file_name, printable,
};
use yew::prelude::*;

use super::answer::use_answer;
use super::parts::{Icon, button, function_link, icon, link, span};
use super::{App, Props};
use crate::client::Intent;
use crate::state::Change;

const FINDINGS_AT_FIRST: usize = 2;
const LACKING_AT_FIRST: usize = 3;

#[function_component]
pub fn Summary(Props { app }: &Props) -> Html {
    let shows_all = use_state(|| false);
    let may_compare = app.state.profiles.len() > 1 && !app.view().scope.is_comparing();
    let alone = View {
        scope: Scope { profile: app.view().scope.profile, ..Scope::default() },
        ..View::default()
    };
    let is_due = may_compare && app.state.is_painted();
    let earlier = use_answer(
        app,
        is_due.then_some((alone, Query::EarlierRun)),
        app.state.profiles.len() as u32,
    );
    let Some(overview) = &app.overview else { return Html::default() };
    let phrase = |Phrase { text, key }: &Phrase| match key {
        Some(key) => link(app, key, None, Html::from(text)),
        None => html! { <span>{ printable(text).into_owned() }</span> },
    };
    let verdict = overview.verdict.map(|verdict| match verdict {
        Verdict::Faster => "faster",
        Verdict::Slower => "slower",
        Verdict::Same => "same",
        Verdict::Unclear => "unclear",
    });
    // The list of lacking files says the same as this finding.
    let findings: Vec<_> = overview
        .findings
        .iter()
        .filter(|one| one.kind != "no-symbols" || one.side.is_some())
        .collect();
    // A single extra finding is not folded away, since the button would take as much room.
    let is_folded = !*shows_all && findings.len() > FINDINGS_AT_FIRST + 1;
    let shown = if is_folded { FINDINGS_AT_FIRST } else { usize::MAX };
    html! {
        <section class="summary" aria-label="Summary">
            <div class="lead">
                <p class="headline" data-verdict={verdict}>{ for overview.headline.iter().map(phrase) }</p>
                <p class="facts">{ overview.facts.join(" · ") }</p>
            </div>
            if let Some(&Answer::EarlierRun(Some(id))) = earlier.answer().filter(|_| earlier.is_current) {
                <p class="offer">
                    { button("Compare with the last run", app.changing(Change::CompareWith(id))) }
                    { span("quiet", app.state.label(id)) }
                </p>
            }
            <details class="blind-spots"><summary>{ &overview.blind_spots }</summary></details>
            if !overview.lacking.is_empty() {
                { lacking(app, &overview.lacking) }
            }
            if !findings.is_empty() {
                <section class="findings" aria-label="Findings" key={app.view().scope.profile.0}>
                    { for findings.iter().take(shown).map(|one| finding(app, one)) }
                    if is_folded {
                        <button type="button" class="link more" onclick={move |_| shows_all.set(true)}>
                            { format!("{} more findings", findings.len() - shown) }
                        </button>
                    }
                </section>
            }
        </section>
    }
}

fn finding(app: &App, finding: &Finding) -> Html {
    let remedy = |remedy: &Transform| {
        let text = if *remedy == Transform::HideIdle { "Hide idle" } else { "Hide waiting" };
        html! { <>{ button(text, app.transforming(remedy.clone())) }{ " " }</> }
    };
    html! {
        <details class="finding" data-kind={finding.kind.clone()}>
            <summary>{ icon(Icon::Warning) }{ span("title", &finding.heading()) }{ " " }{ span("evidence", &finding.evidence) }</summary>
            <p>
                { printable(&finding.next_step).into_owned() }{ " " }
                if let Some(function) = &finding.function {
                    <span class="about">{ "See " }{ function_link(app, function) }</span>
                }
                { for finding.remedies.iter().filter(|remedy| !app.view().scope.transforms.contains(remedy)).map(remedy) }
            </p>
        </details>
    }
}

/// Asks for the binaries that would name more of a perf recording.
fn lacking(app: &App, all: &[Lack]) -> Html {
    let brief = |lack: &Lack| {
        let start = lack.file.split_once('/').map_or("", |(words, _)| words);
        format!("{start}{} ({})", file_name(&lack.file), lack.percent())
    };
    let mut first: Vec<_> = all.iter().take(LACKING_AT_FIRST).map(brief).collect();
    first.extend(
        all.len().checked_sub(LACKING_AT_FIRST + 1).map(|more| format!("and {} more", more + 1)),
    );
    let item =
        |lack: &Lack| html! { <li>{ span("place", &lack.file) }{ " " }{ lack.percent() }</li> };
    html! {
        <section class="lacking" aria-label="Missing binaries">
            <details class="finding">
                <summary>{ icon(Icon::Open) }{ span("title", "For names, drop") }{ " " }{ span("evidence", &first.join(", ")) }</summary>
                <ul tabindex="0" aria-label="Files, by the cost that they would name">{ for all.iter().map(item) }</ul>
                <p>
                    { "Drop them here, or a folder that holds them. perf keeps a copy of each in ~/.debug. They stay on this machine. " }
                    if all.iter().any(|lack| lack.file == "kallsyms") {
                        { "For the kernel, run " }<code>{ "sudo cat /proc/kallsyms > kallsyms" }</code>{ " where it was recorded." }
                    }
                </p>
            </details>
            { button("Add binaries…", app.click(|app| app.pick_files(Intent::Show))) }
        </section>
    }
}
