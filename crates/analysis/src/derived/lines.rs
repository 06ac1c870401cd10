//! Cost by source line, after threads and a range are chosen and transforms applied.

use std::hash::Hash;
use std::rc::Rc;

use callsight_profile::{FunctionId, Line, LineCost, PlaceId};
use hashbrown::HashMap;

use crate::derived::{FilteredProfile, StackTree};
use crate::sorting::by_weight;

/// Says which lines count. It may see only the first of a run of lines, so it must not go by the number.
pub(crate) type Wanted<'a> = &'a dyn Fn(&Line) -> bool;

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

impl Grouping {
    fn key(self, line: Line) -> Line {
        match self {
            Self::LineInFunction => line,
            Self::Line => Line { function: FunctionId(0), inlined: None, ..line },
            Self::Inlined => Line { file: PlaceId(0), number: 0, ..line },
        }
    }
}

/// The cost of one group of lines.
#[derive(Clone, Copy)]
pub(crate) struct LineSum {
    /// The heaviest of the lines that were added up.
    pub line: Line,
    /// Self cost.
    pub cost: f64,
    /// That with the cost of the calls that the lines make, if the profile knows call sites.
    pub total: f64,
    heaviest: [f64; 2],
}

/// What a line calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    Function(FunctionId),
    /// The function of this name, whose code is now part of the caller.
    Inlined(PlaceId),
}

/// The calls from one line to one callee.
#[derive(Clone, Copy)]
pub(crate) struct LineCall {
    pub line: Line,
    pub callee: Callee,
    pub cost: f64,
}

/// Rows in the order in which they were first asked for.
struct Rows<K, T> {
    rows: Vec<T>,
    /// Each row's position, and the node at which the subtree that it last counted ends.
    positions: HashMap<K, (usize, u32)>,
}

impl<K: Eq + Hash, T> Rows<K, T> {
    fn new() -> Self {
        Self { rows: Vec::new(), positions: HashMap::new() }
    }

    /// The row of `key`, and whether a cost in `subtree` is still to be counted in it. A stack counts
    /// once, however often recursion takes it through a line.
    fn row(&mut self, key: K, empty: T, subtree: Option<(u32, u32)>) -> (&mut T, bool) {
        let (position, counted_until) = self.positions.entry(key).or_insert_with(|| {
            self.rows.push(empty);
            (self.rows.len() - 1, 0)
        });
        let is_new = subtree.is_none_or(|(start, _)| start >= *counted_until);
        *counted_until = subtree.filter(|_| is_new).map_or(*counted_until, |(_, end)| end);
        (&mut self.rows[*position], is_new)
    }
}

impl FilteredProfile {
    /// The filtered stacks, if their frames say which lines the cost is on.
    pub fn tree_with_lines(&self) -> Option<&StackTree> {
        self.stack_tree().filter(|_| self.opened.has_frame_lines())
    }

    /// Whether the profile knows from which lines calls are made.
    pub fn knows_call_sites(&self) -> bool {
        self.tree_with_lines().is_some() || self.opened.profile.lines.has_calls()
    }
}

/// Sums the cost of the `wanted` lines by group, heaviest first.
pub(crate) fn line_sums(
    filtered: &FilteredProfile,
    grouping: Grouping,
    wanted: Wanted,
) -> Vec<LineSum> {
    let mut sums = Rows::new();
    let mut add = |line: Line, own: f64, total: f64, subtree| {
        let (sum, is_new) = sums.row(
            grouping.key(line),
            LineSum { line, cost: 0.0, total: 0.0, heaviest: [0.0; 2] },
            subtree,
        );
        sum.cost += own;
        sum.total += if is_new { total } else { 0.0 };
        if [own, total] > sum.heaviest {
            (sum.line, sum.heaviest) = (line, [own, total]);
        }
    };
    if let Some(tree) = filtered.tree_with_lines() {
        let (functions, stacks) = (&filtered.opened.profile.functions, tree.stacks());
        for node in (0..tree.total.len()).filter(|&node| tree.total[node] > 0.0) {
            for (depth, line) in
                functions.lines_of(stacks.frame(node)).enumerate().filter(|(_, line)| wanted(line))
            {
                add(
                    line,
                    if depth == 0 { tree.own(node) } else { 0.0 },
                    tree.total[node],
                    Some((node as u32, tree.end[node])),
                );
            }
        }
    } else {
        each_listed_line(filtered, wanted, |line, cost| add(line, cost, cost, None));
        each_listed_call(filtered, wanted, |call| add(call.line, 0.0, call.cost, None));
        for sum in sums.rows.iter_mut().filter(|sum| filtered.is_recursive(sum.line.function)) {
            sum.total = sum.total.min(filtered.weight(sum.line.function)).max(sum.cost);
        }
    }
    by_weight(&sums.rows, |sum| [sum.cost, sum.total])
}

/// The calls that the `wanted` lines make, heaviest first.
pub(crate) fn line_calls(
    filtered: &FilteredProfile,
    grouping: Grouping,
    wanted: Wanted,
) -> Vec<LineCall> {
    let mut calls = Rows::new();
    let mut add = |call: LineCall, subtree| {
        let (sum, is_new) = calls.row(
            (grouping.key(call.line), call.callee),
            LineCall { cost: 0.0, ..call },
            subtree,
        );
        sum.cost += if is_new { call.cost } else { 0.0 };
    };
    if let Some(tree) = filtered.tree_with_lines() {
        let (functions, stacks) = (&filtered.opened.profile.functions, tree.stacks());
        for node in (0..tree.total.len()).filter(|&node| tree.total[node] > 0.0) {
            let (cost, subtree) = (tree.total[node], Some((node as u32, tree.end[node])));
            let calling = stacks
                .upwards(node)
                .nth(1)
                .and_then(|parent| functions.lines_of(stacks.frame(parent)).next());
            let called = calling.map(|line| (line, Callee::Function(stacks.function[node])));
            let frame = stacks.frame(node);
            let inlined = functions
                .lines_of(frame)
                .skip(1)
                .zip(functions.inlinings_of(frame).map(|call| Callee::Inlined(call.name)));
            for (line, callee) in called.into_iter().chain(inlined).filter(|(line, _)| wanted(line))
            {
                add(LineCall { line, callee, cost }, subtree);
            }
        }
    } else {
        each_listed_call(filtered, wanted, |call| add(call, None));
    }
    by_weight(&calls.rows, |call| [call.cost, 0.0])
}

impl FilteredProfile {
    /// In a graph, the fraction of a function's recorded self cost that is left after filtering.
    pub fn kept_part(&self, id: FunctionId) -> Option<f64> {
        let kept = self.call_graph()?.kept(id);
        if Rc::ptr_eq(&self.opened, &self.recorded) {
            return Some(kept);
        }
        let of_all_threads = self.recorded.profile.graph()?.costs.get(self.metric)?.own[id.index()];
        Some(kept * self.untransformed().own(id) / of_all_threads.max(f64::MIN_POSITIVE))
    }

    /// Whether a function of a graph can be running twice at once. The costs of its calls then overlap.
    pub fn is_recursive(&self, id: FunctionId) -> bool {
        self.call_graph()
            .is_some_and(|graph| graph.cycle_number(id).is_some() || graph.self_calls(id) > 0.0)
    }
}

/// Visits the costs that `counts` accepts, on the wanted lines that the profile lists. A line may come more than
/// once. After filtering, `part` says how much is left of them, given their function and their sum in it.
fn each_listed(
    filtered: &FilteredProfile,
    wanted: Wanted,
    counts: impl Fn(&LineCost) -> bool,
    part: impl Fn(FunctionId, f64) -> f64,
    mut visit: impl FnMut(LineCost),
) {
    let (recorded, metric) = (&filtered.opened.profile.lines, filtered.metric);
    let is_shown = |line: &Line| wanted(line) && filtered.is_present(line.function);
    let mut sums = Vec::new();
    if filtered.transformed && !recorded.is_empty() {
        let mut is_needed = vec![false; filtered.names().ids().len()];
        recorded.places().filter(is_shown).for_each(|line| is_needed[line.function.index()] = true);
        sums.resize(is_needed.len(), 0.0);
        for listed in recorded.of(metric, |line| is_needed[line.function.index()]).filter(&counts) {
            sums[listed.line.function.index()] += listed.cost;
        }
    }
    for listed in recorded.of(metric, is_shown).filter(|listed| listed.cost > 0.0 && counts(listed))
    {
        let function = listed.line.function;
        let part = sums.get(function.index()).map_or(1.0, |&sum| part(function, sum));
        visit(LineCost { cost: listed.cost * part, ..listed });
    }
}

/// Visits each wanted line that the profile lists, with its self cost after filtering.
fn each_listed_line(filtered: &FilteredProfile, wanted: Wanted, mut visit: impl FnMut(Line, f64)) {
    let part =
        |id, sum: f64| filtered.kept_part(id).unwrap_or_else(|| (filtered.own(id) / sum).min(1.0));
    each_listed(
        filtered,
        wanted,
        |listed| listed.callee.is_none(),
        part,
        |LineCost { line, cost, .. }| {
            if cost > 0.0 {
                visit(line, cost);
            }
        },
    );
}

/// The same for call sites. After filtering, a function's calls share what is left of their cost.
fn each_listed_call(filtered: &FilteredProfile, wanted: Wanted, mut visit: impl FnMut(LineCall)) {
    let Some(graph) = filtered.call_graph().filter(|_| filtered.knows_call_sites()) else { return };
    let is_left = |listed: &LineCost| listed.callee.is_some_and(|callee| graph.kept(callee) > 0.0);
    let part = |caller, sum: f64| {
        let in_callees =
            filtered.weight(caller) - graph.kept(caller) * filtered.untransformed().own(caller);
        (in_callees / sum).clamp(0.0, 1.0)
    };
    each_listed(filtered, wanted, is_left, part, |LineCost { line, callee, cost }| {
        callee
            .into_iter()
            .for_each(|callee| visit(LineCall { line, callee: Callee::Function(callee), cost }));
    });
}
