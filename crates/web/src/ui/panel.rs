//! The side panel: the selected function or, until there is one, the hottest.

use callsight_analysis::{
    Answer, Cell, Column, ColumnKind, Listed, Neighbour, Panel, PanelLine, Query, View, count,
};
use yew::prelude::*;

use super::answer::use_answer;
use super::commands::FOR_FUNCTION;

use super::parts::{Icon, badges, cell, function_link, icon_button, label, span};
use super::{App, Props};
use crate::state::Change;

#[function_component]
pub fn SidePanel(Props { app }: &Props) -> Html {
    let hottest = app
        .overview
        .iter()
        .flat_map(|overview| &overview.headline)
        .find_map(|phrase| phrase.key.clone());
    let is_selected = app.view().selection.is_some();
    let view = View { selection: app.view().selection.clone().or(hottest), ..app.scoped() };
    // The panel takes several passes over the profile, which must not delay the first view.
    let answered = use_answer(app, app.state.is_painted().then_some((view, Query::Panel)), 0);
    html! {
        <aside class={classes!("panel", is_selected.then_some("selected"))} aria-label="Selected function">
            if let Some(Answer::Panel(Some(panel))) = answered.answer() {
                { details(app, panel, is_selected) }
            } else if answered.answer().is_some() {
                <p class="quiet">{ "Select a function to see its callers and callees." }</p>
            }
        </aside>
    }
}

fn details(app: &App, panel: &Panel, is_selected: bool) -> Html {
    let action = |command: &'static super::commands::FunctionCommand| {
        let key = panel.function.key.clone();
        let onclick = app.click(move |app| (command.run)(app, key.clone()));
        html! { <button type="button" title={format!("{} ({})", command.title, command.key)} {onclick}>{ command.short }</button> }
    };
    let term =
        |title: &str, content: Html| html! { <div><dt>{ title }</dt><dd>{ content }</dd></div> };
    let figure =
        |(column, value): &(Column, Cell)| term(&column.title, cell(value, column.kind, None));
    html! {
        <>
            <div class="panel-head">
                <h2>{ span("eyebrow", if is_selected { "" } else { "Start here" }) }{ label(&panel.function.label) }</h2>
                if is_selected {
                    { icon_button(Icon::Close, "Clear the selection", app.changing(Change::Select(None))) }
                }
            </div>
            if panel.full_name != panel.function.label.text() {
                <p class="full-name" tabindex="0">{ &panel.full_name }</p>
            }
            <p class="badges">{ badges(&panel.badges) }</p>
            <div class="panel-actions">{ for FOR_FUNCTION.iter().map(action) }</div>
            if panel.figures.is_empty() {
                <p class="quiet">{ "The chosen threads, range and transforms leave nothing of it." }</p>
            } else {
                <dl class="figures">{ for panel.figures.iter().map(figure) }</dl>
                if let Some((spread, most_in)) = &panel.spread {
                    <section aria-label="Across threads">
                        <h3>{ "Self, across threads" }</h3>
                        <dl class="figures">{ for spread.iter().map(figure) }</dl>
                        <p class="quiet">{ format!("The most is in {most_in}.") }</p>
                    </section>
                }
                { listing("Callers", &panel.callers, &panel.if_none[0], &|caller| neighbour(app, caller)) }
                { listing("Callees", &panel.callees, &panel.if_none[1], &|callee| neighbour(app, callee)) }
            }
            if panel.lines.length > 0 {
                { listing(if panel.lines.items[0].total.is_some() { "Lines, with their calls" } else { "Lines" }, &panel.lines, "", &line) }
            }
            if !panel.origins.is_empty() {
                <dl class="origins">{ for panel.origins.iter().map(|(title, text)| term(title, html! { <span title={text.clone()}>{ text }</span> })) }</dl>
            }
        </>
    }
}

fn listing<T>(
    title: &'static str,
    list: &Listed<T>,
    if_empty: &str,
    item: &dyn Fn(&T) -> Html,
) -> Html {
    let left_out = list.length - list.items.len();
    html! {
        <section aria-label={title}>
            <h3>{ title }</h3>
            if list.items.is_empty() {
                <p class="quiet">{ if_empty }</p>
            } else {
                <ul>{ for list.items.iter().map(item) }</ul>
            }
            if left_out > 0 {
                <p class="quiet">{ format!("and {} lighter ones", count(left_out as f64)) }</p>
            }
        </section>
    }
}

fn neighbour(app: &App, Neighbour { function, cost, calls }: &Neighbour) -> Html {
    html! {
        <li>
            { cell(cost, ColumnKind::Cost, None) }{ " " }{ function_link(app, function) }{ " " }
            if let Some(calls) = calls {
                <span class="calls" title={format!("{} calls", calls.text)}>{ brief(calls) }{ "×" }</span>
            }
        </li>
    }
}

/// A count of calls that leaves room for the name beside it.
fn brief(calls: &Cell) -> String {
    match calls.value {
        Some(count @ 1e9..) => format!("{:.1}G", count / 1e9),
        Some(count @ 1e6..) => format!("{:.1}M", count / 1e6),
        _ => calls.text.clone(),
    }
}

fn line(PanelLine { location, own, total, .. }: &PanelLine) -> Html {
    let cost = total.as_ref().unwrap_or(own);
    html! {
        <li>
            { cell(cost, ColumnKind::Cost, None) }{ " " }
            <span class="place" title={location.file.clone()}>{ location.short() }</span>{ " " }
            <span class="calls">{ &cost.text }</span>
        </li>
    }
}
