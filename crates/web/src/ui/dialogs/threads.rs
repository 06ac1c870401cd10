//! Chooses threads, by pool or by name.

use std::collections::BTreeSet;
use std::rc::Rc;

use callsight_analysis::{Answer, Pool, Query, Scope, ThreadInfo, ThreadState, View};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::state::{Action, Change};
use crate::ui::answer::use_answer;
use crate::ui::parts::{button, flag, span};
use crate::ui::{App, Props};

/// The most entries that a list shows. The filter finds the rest.
const MOST_LISTED: usize = 150;

struct Chooser<'a> {
    app: &'a App,
    chosen: Rc<BTreeSet<u32>>,
    all: usize,
}

impl Chooser<'_> {
    fn count_chosen(&self, threads: &[&ThreadInfo]) -> usize {
        threads.iter().filter(|thread| self.chosen.contains(&thread.position)).count()
    }

    fn only(&self, threads: Vec<u32>) -> Callback<MouseEvent> {
        self.app.click(move |app| {
            app.act(Change::Threads(Some(threads.clone())));
            app.act(Action::Dialog(None));
        })
    }

    fn line(
        &self,
        name: &str,
        amount: &str,
        (sits, state): (&str, Option<ThreadState>),
        threads: &[&ThreadInfo],
        extra: Html,
    ) -> Html {
        let positions: Vec<u32> = threads.iter().map(|thread| thread.position).collect();
        let checked = self.count_chosen(threads) == threads.len();
        let is_mixed = !checked && self.count_chosen(threads) > 0;
        let (chosen, toggled, all) = (self.chosen.clone(), positions.clone(), self.all);
        let onclick = self.app.each_click(move |app| {
            let mut chosen = (*chosen).clone();
            for &position in &toggled {
                _ = if checked { chosen.remove(&position) } else { chosen.insert(position) };
            }
            app.act(Change::Threads((chosen.len() < all).then(|| chosen.into_iter().collect())));
        });
        html! {
            <div class="thread">
                <label><Checkbox {checked} {is_mixed} {onclick} />{ span("name", name) }</label>
                { extra }
                { span("badge warns", if state == Some(ThreadState::Blocked) { "blocked" } else { "" }) }
                { span("badge", if state == Some(ThreadState::Idle) { "idle" } else { "" }) }
                { span("amount", amount) }
                <span class="sits">{ callsight_analysis::printable(sits).into_owned() }</span>
                <button type="button" aria-label={format!("Only {name}")} onclick={self.only(positions)}>{ "Only" }</button>
            </div>
        }
    }

    fn thread(&self, thread: &ThreadInfo) -> Html {
        html! { <li>{ self.line(&thread.label, &thread.amount, (&thread.sits, thread.state), &[thread], Html::default()) }</li> }
    }
}

#[function_component]
pub fn Threads(Props { app }: &Props) -> Html {
    let Scope { profile, metric, unit, range, threads, .. } = app.view().scope.clone();
    let view = View {
        scope: Scope { profile, metric, unit, range, ..Scope::default() },
        ..View::default()
    };
    let answered = use_answer(app, Some((view, Query::Pools)), 0);
    let filter = use_state(String::new);
    let open_pool = use_state(|| None);
    let pools: &[Pool] =
        if let Some(Answer::Pools(pools)) = answered.answer() { pools } else { &[] };
    let all = pools.iter().map(|pool| pool.threads.len()).sum();
    let chosen = threads.map_or_else(|| (0..all as u32).collect(), BTreeSet::from_iter);
    let chooser = Chooser { app, chosen: Rc::new(chosen), all };

    let wanted = filter.to_ascii_lowercase();
    let is_wanted = |thread: &&ThreadInfo| {
        let state = thread
            .state
            .map_or("", |state| if state == ThreadState::Idle { "idle" } else { "blocked" });
        [&thread.label, &thread.sits, state]
            .iter()
            .any(|text| text.to_ascii_lowercase().contains(&wanted))
    };
    let matching: Vec<(&Pool, Vec<&ThreadInfo>)> = (pools.iter())
        .map(|pool| (pool, pool.threads.iter().filter(is_wanted).collect::<Vec<_>>()))
        .filter(|(_, threads)| !threads.is_empty())
        .collect();
    let pool = |(pool, threads): &(&Pool, Vec<&ThreadInfo>)| {
        if let (false, [only]) = (pool.is_empty, &threads[..]) {
            return chooser.thread(only);
        }
        let (id, open_pool) = (Some(pool.threads[0].position), open_pool.clone());
        let is_open = *open_pool == id;
        let expander = html! {
            <button type="button" class="expander" aria-expanded={flag(is_open)} onclick={move |_| open_pool.set(id.filter(|_| !is_open))}>
                if (1..threads.len()).contains(&chooser.count_chosen(threads)) {
                    { format!("{} of ", chooser.count_chosen(threads)) }
                }
                { callsight_analysis::counted(threads.len() as f64, "thread") }
            </button>
        };
        let is_whole = threads.len() == pool.threads.len();
        html! {
            <li class={classes!(pool.is_empty.then_some("idle"))}>
                { chooser.line(&pool.name, if is_whole { &pool.amount } else { "" }, (&pool.sits, pool.state), threads, expander) }
                if is_open {
                    <ul>{ for threads.iter().take(MOST_LISTED).map(|thread| chooser.thread(thread)) }{ more(threads.len()) }</ul>
                }
            </li>
        }
    };
    let matches: Vec<u32> =
        matching.iter().flat_map(|(_, threads)| threads).map(|thread| thread.position).collect();
    let typed = filter.clone();
    let oninput = move |event: InputEvent| {
        typed.set(event.target_unchecked_into::<HtmlInputElement>().value())
    };
    html! {
        <div class="thread-list">
            <div class="thread-tools">
                <input type="search" aria-label="Filter threads" placeholder="Filter by name or function" value={(*filter).clone()} {oninput} />
                if !filter.is_empty() && !matches.is_empty() {
                    { button("Only these", chooser.only(matches)) }
                }
                { button("All", app.changing(Change::Threads(None))) }
                { button("None", app.changing(Change::Threads(Some(Vec::new())))) }
            </div>
            <ul>{ for matching.iter().take(MOST_LISTED).map(pool) }{ more(matching.len()) }</ul>
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct CheckboxProps {
    checked: bool,
    is_mixed: bool,
    onclick: Callback<MouseEvent>,
}

/// A checkbox that can be partly checked, which HTML has no attribute for.
#[function_component]
fn Checkbox(&CheckboxProps { checked, is_mixed, ref onclick }: &CheckboxProps) -> Html {
    let node = use_node_ref();
    let input = node.clone();
    use_effect(move || {
        input.cast::<HtmlInputElement>().iter().for_each(|input| input.set_indeterminate(is_mixed))
    });
    html! { <input ref={node} type="checkbox" {checked} {onclick} /> }
}

fn more(length: usize) -> Html {
    html! { if length > MOST_LISTED { <li class="quiet">{ format!("and {} more; filter to find them", length - MOST_LISTED) }</li> } }
}
