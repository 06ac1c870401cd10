//! Self cost by source line, after threads are chosen and transforms applied.

use std::rc::Rc;

use callsight_profile::{FunctionId, Line, PlaceId, Stacks};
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
    let of_all_threads = filtered
        .recorded
        .profile
        .graph()
        .map_or(&[][..], |graph| &graph.costs[filtered.metric].own);
    let part = |(id, recorded): (FunctionId, f64)| match filtered.call_graph() {
        Some(call_graph) if Rc::ptr_eq(&filtered.opened, &filtered.recorded) => call_graph.kept(id),
        Some(call_graph) => {
            call_graph.kept(id) * filtered.untransformed().own(id)
                / of_all_threads[id.index()].max(f64::MIN_POSITIVE)
        }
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
    let mut sums: Vec<LineSum> = Vec::new();
    let mut positions: HashMap<Line, usize> = HashMap::new();
    each_line(filtered, wanted, |line, cost| {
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
    });
    by_weight(&sums, |sum| [sum.cost, 0.0])
}

impl FilteredProfile {
    /// The filtered stacks, if their frames say which lines the cost is on.
    pub(super) fn stacks_with_lines(&self) -> Option<&Stacks> {
        self.stack_tree()
            .map(|tree| tree.stacks())
            .filter(|stacks| self.transformed && stacks.has_lines())
    }
}

/// Visits each wanted line that has cost after filtering. A line may come more than once.
fn each_line(
    filtered: &FilteredProfile,
    wanted: &dyn Fn(&Line) -> bool,
    mut visit: impl FnMut(Line, f64),
) {
    let recorded = &filtered.opened.profile.lines;
    let Some(costs) = recorded.costs.get(filtered.metric) else { return };
    if let Some(stacks) = filtered.stacks_with_lines() {
        for (node, &cost) in
            stacks.own[filtered.metric].iter().enumerate().filter(|(_, cost)| **cost > 0.0)
        {
            let line = stacks.frame(node).line.map(|(file, number)| Line {
                function: stacks.function[node],
                file,
                number,
                inlined: None,
            });
            line.filter(wanted).into_iter().for_each(|line| visit(line, cost));
        }
        return;
    }
    let kept = kept_parts(filtered, costs);
    for (first, positions) in recorded
        .lines
        .runs()
        .filter(|(first, _)| wanted(first) && filtered.is_present(first.function))
    {
        let part = kept.get(first.function.index()).unwrap_or(&1.0);
        for position in positions.filter(|&position| costs[position] * part > 0.0) {
            visit(
                Line { number: recorded.lines.number(position), ..first },
                costs[position] * part,
            );
        }
    }
}
