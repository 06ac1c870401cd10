//! The table of functions.

use std::ops::Range;

use callsight_profile::FunctionId;

use super::{Badge, Cell, Column, ColumnKind, Row, Table, position_of, sorted};
use crate::lens::{self, Lens};
use crate::scale::count;
use crate::scene::Scene;
use crate::{Sort, SortKey, View};

pub(super) struct FunctionTable {
    ids: Vec<FunctionId>,
    sort: Sort,
}

impl FunctionTable {
    pub fn new(lens: &Lens, ids: Vec<FunctionId>, sort: Option<Sort>) -> Self {
        let sort = sort.unwrap_or(Sort { key: SortKey::Own, reversed: false });
        let figures = |id| {
            let calls = lens.calls(id);
            Some(match sort.key {
                SortKey::Own | SortKey::Name => [
                    lens.own(id),
                    calls.unwrap_or_else(|| if lens.has_calls() { 0.0 } else { lens.weight(id) }),
                ],
                SortKey::Total => [lens.total(id)?, -lens.own(id)],
                SortKey::Calls => [calls?, lens.own(id)],
                SortKey::OwnPerCall => [per_call(Some(lens.own(id)), calls)?, 0.0],
                SortKey::TotalPerCall => [per_call(lens.total(id), calls)?, 0.0],
            })
        };
        Self { ids: sorted(ids, lens.names(), sort, figures), sort }
    }
}

fn per_call(cost: Option<f64>, calls: Option<f64>) -> Option<f64> {
    Some(cost? / calls.filter(|&calls| calls > 0.0)?)
}

fn columns(lens: &Lens) -> Vec<Column> {
    use ColumnKind::{Cost, Detail, Number};
    use SortKey::{Calls, Own, OwnPerCall, Total, TotalPerCall};
    let unit = lens.measure().unit.word();
    if lens.counts_calls() {
        return vec![
            Column::new("Calls", "Calls from other functions", Cost, Some(Own), ""),
            Column::new(
                "With callees",
                "Its calls, and those made on its behalf",
                Cost,
                Some(Total),
                unit,
            ),
        ];
    }
    let total_hint = match lens.flow() {
        Some(_) => {
            "In the function and all that it calls. ~ marks an estimate; the whisker is the range that the recorded calls allow"
        }
        None => "In the function and all that it calls",
    };
    let mut columns = vec![
        Column::new(
            "Self",
            "In the function's own code. ± is the 95% sampling error, in points",
            Cost,
            Some(Own),
            unit,
        ),
        Column::new("Total", total_hint, Cost, Some(Total), unit),
    ];
    if lens.has_calls() {
        columns.extend([
            Column::new("Calls", "Calls from other functions", Number, Some(Calls), ""),
            Column::new("Self/call", "Self, divided by calls", Detail, Some(OwnPerCall), unit),
            Column::new("Total/call", "Total, divided by calls", Detail, Some(TotalPerCall), unit),
        ]);
    }
    columns
}

fn total_cell(lens: &Lens, id: FunctionId, range: Option<lens::Range>) -> Cell {
    let scale = lens.scale();
    let shares = range.map(|range| (scale.share(range.least), scale.share(range.greatest)));
    let open_range = shares.filter(|(least, greatest)| greatest - least > 1e-9);
    let estimate = if range.is_some() { open_range.is_some() } else { lens.is_estimate(id) };
    let cell = Cell {
        range: open_range,
        doubtful: lens.is_doubtful(id),
        ..Cell::cost(lens.total(id), &scale, estimate)
    };
    match shares.filter(|_| range.is_some_and(|range| range.replaces_estimate)) {
        Some((least, greatest)) => Cell {
            percent: format!("{:.0}–{:.0}%", least * 100.0, greatest * 100.0),
            value: None,
            text: String::new(),
            share: least,
            estimate: true,
            ..cell
        },
        None => cell,
    }
}

fn cells(lens: &Lens, id: FunctionId, range: Option<lens::Range>) -> Vec<Cell> {
    let (scale, own, calls) = (lens.scale(), lens.own(id), lens.calls(id));
    let mut cells =
        vec![Cell::cost(Some(own), &scale, lens.is_rescaled()), total_cell(lens, id, range)];
    if lens.has_calls() && !lens.counts_calls() {
        let each = |cell: &Cell| {
            let figure = Cell::number(per_call(cell.value, calls), |cost| scale.per_call(cost));
            Cell { estimate: cell.estimate, doubtful: cell.doubtful, ..figure }
        };
        let is_part = lens.flow().is_some_and(|flow| flow.kept(id) < 1.0 - 1e-9);
        cells.extend([
            Cell { estimate: is_part, ..Cell::calls(calls) },
            each(&cells[0]),
            each(&cells[1]),
        ]);
    }
    cells
}

fn badges(lens: &Lens, id: FunctionId) -> Vec<Badge> {
    let Some(flow) = lens.flow() else { return Vec::new() };
    let mut badges = Vec::new();
    if lens.is_doubtful(id) && lens.names().impostor(id).is_none() {
        badges.push(Badge::warning(
            "doubtful",
            "Its total rests on time that gprof charged to the wrong symbol.",
        ));
    }
    if let Some(cycle) = flow.cycle_of[id.index()] {
        badges.push(Badge::plain(
            format!("cycle {}", cycle + 1),
            "It is one of several functions that call each other in a ring.",
        ));
    }
    if flow.self_calls(id) > 0.0 {
        badges.push(Badge::plain(
            format!("↻ {}", count(flow.self_calls(id))),
            "Calls to itself, on top of those from other functions.",
        ));
    }
    badges
}

/// One function's figures and badges, as the table shows them.
pub(crate) fn figure_cells(lens: &Lens, id: FunctionId) -> (Vec<(Column, Cell)>, Vec<Badge>) {
    let cells = cells(lens, id, lens.ranges(&[id])[0]);
    (columns(lens).into_iter().zip(cells).collect(), badges(lens, id))
}

impl Table for FunctionTable {
    fn length(&self) -> usize {
        self.ids.len()
    }

    fn columns(&self, scene: &Scene) -> Vec<Column> {
        columns(&scene.lens)
    }

    fn sort(&self) -> Option<Sort> {
        Some(self.sort)
    }

    fn rows(&self, scene: &Scene, view: &View, rows: Range<usize>) -> Vec<Row> {
        let (lens, ids) = (&scene.lens, &self.ids[rows]);
        let row = |(&id, range)| Row {
            function: lens.names().reference(id, view.full_names),
            cells: cells(lens, id, range),
            badges: badges(lens, id),
            ..Row::default()
        };
        ids.iter().zip(lens.ranges(ids)).map(row).collect()
    }

    fn locate(&mut self, scene: &Scene, key: &str) -> Option<usize> {
        position_of(key, &self.ids, scene)
    }
}
