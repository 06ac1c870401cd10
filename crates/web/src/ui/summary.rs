//! The facts, the headline and the findings above the views.

use callsight_analysis::{Finding, Phrase, Transform, Verdict};
use yew::prelude::*;

use super::parts::{Icon, button, function_link, icon, link, span};
use super::{App, Props};
use crate::state::Change;

const FINDINGS_AT_FIRST: usize = 2;

#[function_component]
pub fn Summary(Props { app }: &Props) -> Html {
    let shows_all = use_state(|| false);
    let Some(overview) = &app.overview else { return Html::default() };
    let phrase = |Phrase { text, key }: &Phrase| match key {
        Some(key) => link(app, key, None, Html::from(text)),
        None => html! { <span>{ text }</span> },
    };
    let verdict = overview.verdict.map(|verdict| match verdict {
        Verdict::Faster => "faster",
        Verdict::Slower => "slower",
        Verdict::Same => "same",
        Verdict::Unclear => "unclear",
    });
    // A single extra finding is not folded away, since the button would take as much room.
    let is_folded = !*shows_all && overview.findings.len() > FINDINGS_AT_FIRST + 1;
    let shown = if is_folded { FINDINGS_AT_FIRST } else { usize::MAX };
    html! {
        <section class="summary" aria-label="Summary">
            <div class="lead">
                <p class="headline" data-verdict={verdict}>{ for overview.headline.iter().map(phrase) }</p>
                <p class="facts">{ overview.facts.join(" · ") }</p>
            </div>
            <details class="blind-spots"><summary>{ &overview.blind_spots }</summary></details>
            if !overview.findings.is_empty() {
                <section class="findings" aria-label="Findings" key={app.view().scope.profile.0}>
                    { for overview.findings.iter().take(shown).map(|one| finding(app, one)) }
                    if is_folded {
                        <button type="button" class="link more" onclick={move |_| shows_all.set(true)}>
                            { format!("{} more findings", overview.findings.len() - shown) }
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
        html! { <>{ button(text, app.changing(Change::Transform(remedy.clone()))) }{ " " }</> }
    };
    html! {
        <details class="finding" data-kind={finding.kind.clone()}>
            <summary>{ icon(Icon::Warning) }{ span("title", &finding.heading()) }{ " " }{ span("evidence", &finding.evidence) }</summary>
            <p>
                { &finding.next_step }{ " " }
                if let Some(function) = &finding.function {
                    <span class="about">{ "See " }{ function_link(app, function) }</span>
                }
                { for finding.remedies.iter().filter(|remedy| !app.view().scope.transforms.contains(remedy)).map(remedy) }
            </p>
        </details>
    }
}
