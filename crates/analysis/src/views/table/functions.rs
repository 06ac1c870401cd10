//! The table of functions.

use std::ops::Range;

use callsight_profile::{Figure, FunctionId};

use super::{Badge, Cell, Column, ColumnKind, Row, Table, position_of, sorted};
use crate::derived::{FilteredProfile, Spread};
use crate::state::{Sort, SortKey, View};
use crate::text::count;
use crate::views::ProfileOrDiff;

pub(super) struct FunctionTable {
    ids: Vec<FunctionId>,
    sort: Sort,
}

impl FunctionTable {
    pub fn new(filtered: &FilteredProfile, ids: Vec<FunctionId>, sort: Option<Sort>) -> Self {
        let sort = sort.unwrap_or(Sort { key: SortKey::Own, reversed: false });
        let figures = |id| {
            let calls = filtered.calls(id);
            Some(match sort.key {
                SortKey::Own | SortKey::Name => [
                    filtered.own(id),
                    calls.unwrap_or_else(|| {
                        if filtered.has_calls() { 0.0 } else { filtered.weight(id) }
                    }),
                ],
                SortKey::Total => [filtered.total(id)?, -filtered.own(id)],
                SortKey::Calls => [calls?, filtered.own(id)],
                SortKey::OwnPerCall => [per_call(Some(filtered.own(id)), calls)?, 0.0],
                SortKey::TotalPerCall => [per_call(filtered.total(id), calls)?, 0.0],
            })
        };
        Self { ids: sorted(ids, filtered.names(), sort, figures), sort }
    }
}

fn per_call(cost: Option<f64>, calls: Option<f64>) -> Option<f64> {
    Some(cost? / calls.filter(|&calls| calls > 0.0)?)
}

fn columns(filtered: &FilteredProfile) -> Vec<Column> {
    use ColumnKind::{Cost, Detail, Number};
    use SortKey::{Calls, Own, OwnPerCall, Total, TotalPerCall};
    let unit = filtered.measure().unit.word();
    if filtered.counts_calls() {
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
    let total_hint = match filtered.call_graph() {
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
    if filtered.has_calls() {
        columns.extend([
            Column::new("Calls", "Calls from other functions", Number, Some(Calls), ""),
            Column::new("Self/call", "Self, divided by calls", Detail, Some(OwnPerCall), unit),
            Column::new("Total/call", "Total, divided by calls", Detail, Some(TotalPerCall), unit),
        ]);
    }
    columns
}

fn cells(filtered: &FilteredProfile, id: FunctionId, total: Figure) -> Vec<Cell> {
    let (scale, own, calls) =
        (filtered.scale(), filtered.self_figure(id), filtered.calls_figure(id));
    let mut cells = vec![
        Cell::cost(own, &scale),
        Cell { doubtful: filtered.is_doubtful(id), ..Cell::cost(total, &scale) },
    ];
    if filtered.has_calls() && !filtered.counts_calls() {
        let each = |cell: &Cell| {
            let figure = Cell::number(per_call(cell.value, calls.known()).into(), |cost| {
                scale.per_call(cost)
            });
            Cell { estimate: cell.estimate, doubtful: cell.doubtful, ..figure }
        };
        cells.extend([Cell::number(calls, count), each(&cells[0]), each(&cells[1])]);
    }
    cells
}

fn waiting_badge(filtered: &FilteredProfile, id: FunctionId) -> Option<Badge> {
    let waited = filtered
        .waited()
        .get(id.index())
        .filter(|waited| waited.idle + waited.blocked > filtered.own(id) / 2.0)?;
    Some(match waited.idle > waited.blocked {
        true => Badge::plain("idle", "Threads wait here mostly because they have nothing to do."),
        false => Badge::warning(
            "blocked",
            "Threads wait here mostly for a lock, for I/O or at a barrier.",
        ),
    })
}

fn badges(filtered: &FilteredProfile, id: FunctionId) -> Vec<Badge> {
    let Some(call_graph) = filtered.call_graph() else {
        return Vec::from_iter(waiting_badge(filtered, id));
    };
    let mut badges = Vec::new();
    if filtered.is_doubtful(id) && filtered.names().misattribution(id).is_none() {
        badges.push(Badge::warning(
            "doubtful",
            "Its total rests on time that gprof charged to the wrong symbol.",
        ));
    }
    if let Some(cycle) = call_graph.cycle_number(id) {
        badges.push(Badge::plain(
            format!("cycle {cycle}"),
            "It is one of several functions that call each other in a ring.",
        ));
    }
    if call_graph.self_calls(id) > 0.0 {
        badges.push(Badge::plain(
            format!("↻ {}", count(call_graph.self_calls(id))),
            "Calls to itself, on top of those from other functions.",
        ));
    }
    badges
}

/// The columns for how a function's self cost varies among the threads.
fn spread_columns(filtered: &FilteredProfile) -> [Column; 3] {
    [
        ("Least", "The least self cost in any one thread"),
        ("Mean", "The mean self cost of the threads"),
        ("Most", "The most self cost in any one thread"),
    ]
    .map(|(title, hint)| {
        Column::new(title, hint, ColumnKind::Detail, None, filtered.measure().unit.word())
    })
}

/// A function's least, mean and most self cost among the threads, and the thread that has the most.
pub(crate) fn spread_cells(
    filtered: &FilteredProfile,
    id: FunctionId,
) -> Option<(Vec<(Column, Cell)>, usize)> {
    let (Spread { figures, most_in }, scale) = (filtered.spread(id)?, filtered.scale());
    let cells = figures.map(|figure| Cell::number(figure, |cost| scale.brief(cost)));
    Some((spread_columns(filtered).into_iter().zip(cells).collect(), most_in))
}

/// Whether the table has the spread. The threads of stacks seldom all do one job, so only the side
/// panel has theirs.
fn lists_spread(filtered: &FilteredProfile) -> bool {
    filtered.graph_threads().len() > 1
}

/// The figures and badges of some functions, as the table shows them. Bounds are quicker to find for all at once.
pub(crate) fn figure_cells(
    filtered: &FilteredProfile,
    ids: &[FunctionId],
) -> impl Iterator<Item = (Vec<(Column, Cell)>, Vec<Badge>)> {
    ids.iter().zip(filtered.bounded_totals(ids)).map(|(&id, total)| {
        (
            columns(filtered).into_iter().zip(cells(filtered, id, total)).collect(),
            badges(filtered, id),
        )
    })
}

impl Table for FunctionTable {
    fn length(&self) -> usize {
        self.ids.len()
    }

    fn columns(&self, shown: &ProfileOrDiff) -> Vec<Column> {
        let spread =
            spread_columns(&shown.filtered).into_iter().filter(|_| lists_spread(&shown.filtered));
        columns(&shown.filtered).into_iter().chain(spread).collect()
    }

    fn sort(&self) -> Option<Sort> {
        Some(self.sort)
    }

    fn rows(&self, shown: &ProfileOrDiff, view: &View, rows: Range<usize>) -> Vec<Row> {
        let (filtered, ids) = (&shown.filtered, &self.ids[rows]);
        let spread = |id| {
            lists_spread(filtered)
                .then(|| spread_cells(filtered, id))
                .flatten()
                .unwrap_or_default()
                .0
        };
        let row = |(&id, total)| Row {
            function: filtered.names().reference(id, view.full_names),
            cells: cells(filtered, id, total)
                .into_iter()
                .chain(spread(id).into_iter().map(|(_, cell)| cell))
                .collect(),
            badges: badges(filtered, id),
            ..Row::default()
        };
        ids.iter().zip(filtered.bounded_totals(ids)).map(row).collect()
    }

    fn locate(&mut self, shown: &ProfileOrDiff, key: &str) -> Option<usize> {
        position_of(key, &self.ids, shown)
    }
}
