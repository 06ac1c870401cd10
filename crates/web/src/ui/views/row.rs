//! The heading and the rows of a table or tree.

use callsight_analysis::{Cell, Column, Page, Row, SortKey};
use yew::prelude::*;

use crate::state::Change;
use crate::ui::App;
use crate::ui::parts::{badges, cell, flag, kind_class, label, span};

/// Past this depth the rows on screen are shifted left, so that their names stay visible.
const DEEPEST_INDENT: u32 = 16;

pub fn heading(app: &App, page: &Page) -> Html {
    let can_sort_names = page.columns.iter().any(|column| column.sort.is_some())
        && page.rows.iter().all(|row| row.location.is_none());
    let column = |title: &str, hint: Option<String>, class: &'static str, key: Option<SortKey>| {
        let order = page.sort.filter(|sort| Some(sort.key) == key).map(|sort| {
            if sort.reversed == (sort.key == SortKey::Name) { "descending" } else { "ascending" }
        });
        html! {
            <div role="columnheader" class={classes!("cell", class)} aria-sort={order} title={hint}>
                if let Some(key) = key {
                    <button type="button" onclick={let sort = page.sort; app.each_click(move |app| app.act(Change::Sort(key, sort)))}>{ title }</button>
                } else {
                    { title }
                }
            </div>
        }
    };
    let figure = |Column { title, hint, kind, sort, .. }: &Column| {
        column(title, Some(hint.clone()), kind_class(*kind), *sort)
    };
    html! {
        <div role="row" class="row heading" aria-rowindex="1">
            { for page.columns.iter().map(figure) }
            { column(&page.subject, None, "function", can_sort_names.then_some(SortKey::Name)) }
        </div>
    }
}

/// Widens each column to the longest figure that it has shown, and gives the widths as a style.
pub fn widths(page: &Page, letters: &mut Vec<usize>) -> String {
    letters.resize(page.columns.len(), 0);
    let width = |(at, letters): (usize, &mut usize)| {
        let lengths = page.rows.iter().map(|row| {
            let Cell { text, trend, estimate, percent, .. } = &row.cells[at];
            let has_tilde = *estimate && percent.is_empty();
            text.chars().count() + 4 * usize::from(trend.is_some()) + usize::from(has_tilde)
        });
        *letters = lengths.fold(*letters, usize::max);
        let longest_word = page.columns[at].title.split(' ').map(str::len).max();
        format!("--letters-{}:{};", at + 1, longest_word.unwrap_or(0).max(*letters) + 1)
    };
    letters.iter_mut().enumerate().map(width).collect()
}

pub fn row_id(position: usize) -> String {
    format!("row-{position}")
}

/// Draws a page's rows. They are keyed so that a row that scrolls in reuses the elements of one
/// that scrolled out.
pub fn rows(page: &Page, cursor: Option<usize>, selection: Option<&str>) -> Html {
    let depths = || page.rows.iter().filter_map(|row| row.nesting).map(|nesting| nesting.depth);
    let outdent =
        depths().min().unwrap_or(0).min(depths().max().unwrap_or(0).saturating_sub(DEEPEST_INDENT));
    let draw = |(position, row): (usize, &Row)| {
        let is_cursor = cursor == Some(position);
        let flags = [
            (row.matched, " matched"),
            (selection == Some(&row.function.key), " same"),
            (row.function.key.is_empty() && row.nesting.is_some(), " aside"),
        ];
        let class: String = ["row"]
            .into_iter()
            .chain(flags.iter().filter(|flag| flag.0).map(|flag| flag.1))
            .collect();
        let figures = row
            .cells
            .iter()
            .zip(&page.columns)
            .map(|(value, column)| cell(value, column.kind, Some("gridcell")));
        html! {
            <div key={position % page.rows.len()} role="row" {class} id={row_id(position)} data-row={position.to_string()} data-key={row.function.key.clone()}
                aria-rowindex={(position + 2).to_string()} aria-selected={flag(is_cursor)}
                aria-level={row.nesting.map(|nesting| (nesting.depth + 1).to_string())}
                aria-expanded={row.nesting.and_then(|nesting| nesting.open).map(flag)}>
                { for figures }
                <div role="gridcell" class="cell function" title={row.function.hint.clone()}
                    style={row.nesting.map(|nesting| format!("--depth:{}", nesting.depth - outdent))}>
                    if row.nesting.is_some() {
                        <span class="twisty" />
                    }
                    if let Some(location) = &row.location {
                        { span("place", &location.short()) }{ " " }
                    }
                    { label(&row.function.label) }{ badges(&row.badges) }
                </div>
            </div>
        }
    };
    (page.first..).zip(&page.rows).map(draw).collect()
}
