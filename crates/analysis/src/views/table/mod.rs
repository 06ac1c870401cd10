//! Rows of figures. The page, the terminal, CSV and Markdown all draw the same ones.

mod changes;
mod functions;
mod groups;
mod lines;
mod tree;

use std::ops::Range;

use callsight_profile::{Figure, FunctionId};
use serde::{Deserialize, Serialize};

use crate::names::{FunctionRef, Names};
use crate::sorting::by_weight;
use crate::state::{Sort, SortKey, Tab, View};
use crate::text::{Scale, count, percent, percent_range};
use crate::views::{ExpandedTree, ProfileOrDiff};
pub(crate) use changes::change_cells;
pub(crate) use functions::{figure_cells, spread_cells};

/// How a column's cells are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ColumnKind {
    /// A bar, a share and a figure.
    Cost,
    /// A figure.
    Number,
    /// A figure that a narrow screen can do without.
    Detail,
}

/// A column of figures. The name follows the last one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// The heading.
    pub title: String,
    /// What the figures mean.
    pub hint: String,
    /// How its cells are drawn.
    pub kind: ColumnKind,
    /// What a click on the heading sorts by.
    pub sort: Option<SortKey>,
    /// The unit of [`Cell::value`]; empty if the title says it.
    pub unit: String,
}

impl Column {
    fn new(title: &str, hint: &str, kind: ColumnKind, sort: Option<SortKey>, unit: &str) -> Self {
        Self { title: title.to_owned(), hint: hint.to_owned(), kind, sort, unit: unit.to_owned() }
    }
}

/// A change that noise does not explain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trend {
    /// It grew.
    Up,
    /// It shrank.
    Down,
}

impl Trend {
    pub(crate) fn of(change: f64, is_significant: bool) -> Option<Self> {
        is_significant.then_some(if change > 0.0 { Self::Up } else { Self::Down })
    }
}

/// One figure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// The figure itself; `None` if unknown.
    pub value: Option<f64>,
    /// The figure as text.
    pub text: String,
    /// The share as text: `22.0%`, `~63.4%` for an estimate, or a range.
    pub percent: String,
    /// The sampling error, such as `±1.2`. It may be empty.
    pub note: String,
    /// The same as a share of the whole.
    pub error: Option<f64>,
    /// The length of the bar, from 0 to 1.
    pub share: f64,
    /// The least and the most that `share` can be.
    pub range: Option<(f64, f64)>,
    /// The figure was worked out, not measured.
    pub estimate: bool,
    /// The figure rests on cost that was charged to the wrong symbol.
    pub doubtful: bool,
    /// Set if the figure is a significant change.
    pub trend: Option<Trend>,
}

impl Cell {
    /// Makes a cell of a plain number, formatted by `write`.
    pub(crate) fn number(figure: Figure, write: impl Fn(f64) -> String) -> Self {
        let value = figure.known();
        let text = value.map_or_else(|| "–".to_owned(), write);
        Self { value, text, estimate: figure.is_estimate(), ..Self::default() }
    }

    /// A cost with its share of the whole, and its error or bounds.
    pub(crate) fn cost(figure: Figure, scale: &Scale) -> Self {
        let Some(cost) = figure.known() else { return Self::number(figure, count) };
        // Rounded rows can add up to more than the total that a report states.
        let figure = Figure { value: cost.min(scale.whole), ..figure };
        let (share, estimate) = (scale.share(cost), figure.is_estimate() && cost > 0.0);
        let range =
            figure.bounds().map(|bounds| (scale.share(bounds.least), scale.share(bounds.greatest)));
        if let Some((least, greatest)) =
            range.filter(|_| figure.bounds().is_some_and(|bounds| bounds.replace_estimate))
        {
            let percent = percent_range(least, greatest);
            return Self { percent, share: least, range, estimate: true, ..Self::default() };
        }
        let error = scale.error(figure).filter(|&error| error >= 0.0005);
        Self {
            share,
            range,
            estimate,
            error,
            percent: [if estimate && share >= 0.0005 { "~" } else { "" }, &percent(share)].concat(),
            note: error.map_or_else(String::new, |error| format!("±{:.1}", error * 100.0)),
            ..Self::number(figure, |cost| scale.brief(cost))
        }
    }
}

/// A word beside a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Badge {
    /// The word.
    pub text: String,
    /// What it means.
    pub hint: String,
    /// Whether it warns.
    pub warns: bool,
}

impl Badge {
    pub(crate) fn plain(text: impl Into<String>, hint: &str) -> Self {
        Self { text: text.into(), hint: hint.to_owned(), warns: false }
    }

    pub(crate) fn warning(text: &str, hint: &str) -> Self {
        Self { warns: true, ..Self::plain(text, hint) }
    }
}

/// A row's place in a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Nesting {
    /// 0 for a root.
    pub depth: u32,
    /// Whether the row is open, or `None` for a leaf.
    pub open: Option<bool>,
}

/// A line of source code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// The path as the profile states it.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
}

/// One row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The name. Its key is empty if the row is not a function.
    pub function: FunctionRef,
    /// One per column.
    pub cells: Vec<Cell>,
    /// Words beside the name.
    pub badges: Vec<Badge>,
    /// The row's place, in a tree.
    pub nesting: Option<Nesting>,
    /// The row's source line, in the Source view.
    pub location: Option<Location>,
    /// Whether it matches the search, in a list that the search does not filter.
    pub matched: bool,
}

/// Some rows of a table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    /// What the rows stand for, such as `Function`.
    pub subject: String,
    /// The columns before the name.
    pub columns: Vec<Column>,
    /// The order of the rows, if a column gives it.
    pub sort: Option<Sort>,
    /// How many rows the whole table has.
    pub length: usize,
    /// The position of the first of `rows`.
    pub first: usize,
    /// The rows asked for.
    pub rows: Vec<Row>,
}

/// A list of rows in some order, which are made only when asked for.
pub(crate) trait Table {
    fn length(&self) -> usize;

    fn subject(&self) -> &'static str {
        "Function"
    }

    fn columns(&self, shown: &ProfileOrDiff) -> Vec<Column>;

    fn sort(&self) -> Option<Sort> {
        None
    }

    fn rows(&self, shown: &ProfileOrDiff, view: &View, rows: Range<usize>) -> Vec<Row>;

    /// The function on a row. Only tables that mark search matches, and do not filter, need it.
    fn function_on(&self, _row: usize) -> Option<FunctionId> {
        None
    }

    /// The row that shows the function with this key.
    fn locate(&mut self, shown: &ProfileOrDiff, key: &str) -> Option<usize>;

    /// Its rows as a tree, if they are one.
    fn tree(&mut self) -> Option<&mut ExpandedTree> {
        None
    }
}

impl dyn Table {
    /// Makes up to `count` rows from `first` on, and marks those that match the search.
    pub fn page(
        &self,
        shown: &ProfileOrDiff,
        view: &View,
        matches: Option<&[bool]>,
        first: usize,
        count: usize,
    ) -> Page {
        let length = self.length();
        let first = first.min(length);
        let mut rows = self.rows(shown, view, first..first.saturating_add(count).min(length));
        for (position, row) in (first..).zip(&mut rows) {
            row.matched =
                self.function_on(position).zip(matches).is_some_and(|(id, all)| all[id.index()]);
        }
        Page {
            subject: self.subject().to_owned(),
            columns: self.columns(shown),
            sort: self.sort(),
            length,
            first,
            rows,
        }
    }
}

/// The table of a view. `matches` is the result of its search, where that filters the table.
pub(crate) fn table(
    shown: &ProfileOrDiff,
    view: &View,
    matches: Option<&[bool]>,
) -> Box<dyn Table> {
    let matching = |mut ids: Vec<FunctionId>| {
        ids.retain(|id| matches.is_none_or(|matches| matches[id.index()]));
        ids
    };
    match (view.tab, &shown.comparison) {
        (Tab::Tree, _) => Box::new(tree::TreeTable::new(shown, view.direction)),
        // Without lines, the Source view lists the functions whose instructions it can show.
        (Tab::Source, None) if !shown.filtered.opened.profile.has_lines() => Box::new(
            functions::FunctionTable::new(&shown.filtered, matching(shown.functions()), view.sort),
        ),
        (Tab::Source, _) => Box::new(lines::LineTable::new(
            &shown.filtered,
            view,
            matches.map(|all| shown.for_profile(all)).as_deref(),
        )),
        (_, Some(comparison)) => {
            Box::new(changes::ChangeTable::new(comparison, matching(shown.functions()), view.sort))
        }
        (_, None) if let Some(group) = view.group => {
            Box::new(groups::GroupTable::new(&shown.filtered, group, matches))
        }
        (_, None) => Box::new(functions::FunctionTable::new(
            &shown.filtered,
            matching(shown.functions()),
            view.sort,
        )),
    }
}

/// The position among `ids` of the function with this key.
fn position_of(key: &str, ids: &[FunctionId], shown: &ProfileOrDiff) -> Option<usize> {
    let function = shown.names().find(key)?;
    ids.iter().position(|&id| id == function)
}

/// `ids` in the order of `sort`. A function without the figure comes last either way.
fn sorted(
    mut ids: Vec<FunctionId>,
    names: &Names,
    sort: Sort,
    figures: impl Fn(FunctionId) -> Option<[f64; 2]>,
) -> Vec<FunctionId> {
    if sort.key == SortKey::Name {
        ids.sort_by_cached_key(|&id| {
            let (scope, name) = names.scope_and_name(id);
            [scope, name].concat().to_ascii_lowercase()
        });
        if sort.reversed {
            ids.reverse();
        }
        return ids;
    }
    let sign = if sort.reversed { -1.0 } else { 1.0 };
    let weight =
        |&id: &FunctionId| figures(id).map_or([f64::MIN; 2], |both| both.map(|x| x * sign));
    by_weight(&ids, weight)
}
