//! Self cost by source line, after threads are chosen and transforms applied.

use callsight_profile::{FunctionId, Line, PlaceId};
use hashbrown::HashMap;

use crate::derived::FilteredProfile;
use crate::sorting::by_weight;

/// What counts as one row when lines are added up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grouping {
    /// One row for each line and each function that it was compiled into.
    LineInFunction,
    /// One row for each line.
    Line,
    /// One row for each inlined function and each function that it was compiled into.
    Inlined,
}

/// The cost of one group of lines.
#[derive(Clone, Copy)]
pub(crate) struct LineSum {
    /// The heaviest of the lines that were added up.
    pub line: Line,
    pub cost: f64,
    heaviest: f64,
}

/// Per function, the fraction of its lines' cost that is left after filtering. It is empty if
/// nothing was filtered.
fn kept_parts(filtered: &FilteredProfile, costs: &[f64]) -> Vec<f64> {
    if !filtered.transformed {
        return Vec::new();
    }
    let mut recorded = vec![0.0; filtered.names().ids().len()];
    for (line, positions) in filtered.opened.profile.lines.lines.runs() {
        recorded[line.function.index()] += costs[positions].iter().sum::<f64>();
    }
    let part = |(id, recorded): (FunctionId, f64)| match filtered.call_graph() {
        Some(call_graph) => call_graph.kept(id),
        None => (filtered.own(id) / recorded.max(f64::MIN_POSITIVE)).min(1.0),
    };
    filtered.names().ids().zip(recorded).map(part).collect()
}

/// Sums the cost of the `wanted` lines by group, heaviest first. `wanted` sees only the first line
/// of each run of lines, so it must not depend on the line number.
pub(crate) fn line_sums(
    filtered: &FilteredProfile,
    grouping: Grouping,
    wanted: &dyn Fn(&Line) -> bool,
) -> Vec<LineSum> {
    let profile = &filtered.opened.profile;
    let Some(costs) = profile.lines.costs.get(filtered.metric) else { return Vec::new() };
    let mut sums: Vec<LineSum> = Vec::new();
    let mut positions: HashMap<Line, usize> = HashMap::new();
    let (list, kept) = (&profile.lines.lines, kept_parts(filtered, costs));
    let runs =
        list.runs().filter(|(first, _)| wanted(first) && filtered.is_present(first.function));
    for (first, position) in
        runs.flat_map(|(first, positions)| positions.map(move |at| (first, at)))
    {
        let line = Line { number: list.number(position), ..first };
        let cost = costs[position] * kept.get(line.function.index()).unwrap_or(&1.0);
        if cost == 0.0 {
            continue;
        }
        let key = match grouping {
            Grouping::LineInFunction => line,
            Grouping::Line => Line { function: FunctionId(0), inlined: None, ..line },
            Grouping::Inlined => Line { file: PlaceId(0), number: 0, ..line },
        };
        let position = *positions.entry(key).or_insert_with(|| {
            sums.push(LineSum { line, cost: 0.0, heaviest: 0.0 });
            sums.len() - 1
        });
        let sum = &mut sums[position];
        sum.cost += cost;
        if cost > sum.heaviest {
            (sum.line, sum.heaviest) = (line, cost);
        }
    }
    by_weight(&sums, |sum| [sum.cost, 0.0])
}
