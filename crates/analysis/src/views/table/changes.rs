//! The table of functions in a comparison.

use std::ops::Range;

use callsight_profile::{Figure, FunctionId};

use super::{Badge, Cell, Column, ColumnKind, Row, Table, Trend, position_of, sorted};
use crate::compare::{AFTER, Comparison, Figures};
use crate::state::{Sort, SortKey, View};
use crate::text::{count, rough_percent, signed};
use crate::views::ProfileOrDiff;

pub(super) struct ChangeTable {
    ids: Vec<FunctionId>,
    sort: Option<Sort>,
}

fn figure(key: SortKey) -> fn(Figures) -> Figure {
    match key {
        SortKey::Total | SortKey::TotalPerCall => |figures| figures.total,
        SortKey::Calls => |figures| figures.calls,
        _ => |figures| figures.own,
    }
}

impl ChangeTable {
    pub fn new(comparison: &Comparison, ids: Vec<FunctionId>, sort: Option<Sort>) -> Self {
        let ids = match sort {
            None => comparison.ranked(ids),
            Some(sort) => sorted(ids, &comparison.names, sort, |id| {
                Some([comparison.changes[id.index()].of(figure(sort.key)).known()?, 0.0])
            }),
        };
        Self { ids, sort }
    }
}

fn groups(comparison: &Comparison) -> impl Iterator<Item = (&'static str, SortKey)> {
    let all = [("Self", SortKey::Own), ("Total", SortKey::Total), ("Calls", SortKey::Calls)];
    all.into_iter().take(if comparison.has_calls { 3 } else { 2 })
}

fn columns(comparison: &Comparison) -> Vec<Column> {
    let group = |(title, key): (&str, SortKey)| {
        let unit = if key == SortKey::Calls { "" } else { comparison.scales[AFTER].unit.word() };
        let kind = if key == SortKey::Calls { ColumnKind::Detail } else { ColumnKind::Number };
        let hint = "After minus before. An arrow marks a change that noise does not explain";
        [
            Column::new(
                &format!("{title} before"),
                "In the baseline",
                ColumnKind::Detail,
                None,
                unit,
            ),
            Column::new(
                &format!("{title} after"),
                "In this profile",
                ColumnKind::Detail,
                None,
                unit,
            ),
            Column::new(&format!("Δ {}", title.to_ascii_lowercase()), hint, kind, Some(key), unit),
        ]
    };
    groups(comparison).flat_map(group).collect()
}

fn cells(comparison: &Comparison, id: FunctionId) -> Vec<Cell> {
    let change = &comparison.changes[id.index()];
    let group = |(_, key): (&str, SortKey)| {
        let write = |x: f64| {
            if key == SortKey::Calls { count(x) } else { comparison.scales[AFTER].brief(x) }
        };
        let [before, after] =
            change.sides.map(|side| Cell::number(side.map_or(Figure::UNKNOWN, figure(key)), write));
        let difference = change.of(figure(key));
        let trend = match key {
            SortKey::Own => Trend::of(difference.value, change.time_changed),
            SortKey::Calls => Trend::of(difference.value, change.calls_changed),
            _ => Trend::of(difference.value, change.total_changed),
        };
        [before, after, Cell { trend, ..Cell::number(difference, |x| signed(x, write)) }]
    };
    groups(comparison).flat_map(group).collect()
}

/// One function's figures before and after, as the table shows them.
pub(crate) fn change_cells(comparison: &Comparison, id: FunctionId) -> Vec<(Column, Cell)> {
    columns(comparison).into_iter().zip(cells(comparison, id)).collect()
}

fn badges(comparison: &Comparison, id: FunctionId) -> Vec<Badge> {
    let change = &comparison.changes[id.index()];
    let presence = match change.sides {
        [None, _] => Some(Badge::plain("new", "It is not in the baseline.")),
        [_, None] => Some(Badge::plain("gone", "It is only in the baseline.")),
        _ => None,
    };
    let [before, after] = change.both(|figures| figures.own).map(|own| own.value);
    let growth = (change.time_changed && before > 0.0 && after > 0.0).then(|| {
        Badge::plain(signed(after / before - 1.0, rough_percent), "How much its self cost changed.")
    });
    presence.into_iter().chain(growth).collect()
}

impl Table for ChangeTable {
    fn length(&self) -> usize {
        self.ids.len()
    }

    fn columns(&self, shown: &ProfileOrDiff) -> Vec<Column> {
        shown.comparison.as_ref().map(columns).unwrap_or_default()
    }

    fn sort(&self) -> Option<Sort> {
        self.sort
    }

    fn rows(&self, shown: &ProfileOrDiff, view: &View, rows: Range<usize>) -> Vec<Row> {
        let Some(comparison) = &shown.comparison else { return Vec::new() };
        let row = |&id: &FunctionId| Row {
            function: comparison.names.reference(id, view.full_names),
            cells: cells(comparison, id),
            badges: badges(comparison, id),
            ..Row::default()
        };
        self.ids[rows].iter().map(row).collect()
    }

    fn locate(&mut self, shown: &ProfileOrDiff, key: &str) -> Option<usize> {
        position_of(key, &self.ids, shown)
    }
}
