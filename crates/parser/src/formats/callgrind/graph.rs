//! Adds up self costs and calls.

use callsight_profile::{Arc, FunctionId, Graph, GraphCosts, HotLoop, Inclusive, Limit, push_row};

use super::arcs::{Arcs, Run};
use super::names::Level;

/// The item at `row`, after growing `rows` to include it.
#[inline(always)]
fn grown<T: Default>(rows: &mut Vec<T>, row: usize) -> &mut T {
    if rows.len() <= row {
        grow_to(rows, row);
    }
    &mut rows[row]
}

#[inline(never)]
fn grow_to<T: Default>(rows: &mut Vec<T>, row: usize) {
    while rows.len() <= row {
        push_row(rows, T::default());
    }
}

/// A function that has cost lines. These are listed in the order of the file, and not by id, so that
/// reading does not jump about in memory.
struct Caller {
    function: FunctionId,
    run: Run,
    /// Whether it calls itself without the file marking a recursion level.
    is_unseparated: bool,
}

#[derive(Clone, Copy, Default)]
struct CallerCosts {
    own: f64,
    /// The inclusive cost of its outermost recursion level, which counts nothing twice.
    outermost: f64,
}

/// The costs in one metric. Rows at the end may be missing.
#[derive(Default)]
struct MetricColumns {
    callers: Vec<CallerCosts>,
    arcs: Vec<f64>,
}

#[derive(Default)]
pub struct GraphBuilder {
    arcs: Arcs,
    metrics: Vec<MetricColumns>,
    callers: Vec<Caller>,
    /// Per function, its position in `callers` plus one, or 0 if it has none.
    caller_numbers: Vec<u32>,
    /// The position of the caller that costs are added to.
    current: usize,
    /// Whether they are those of a recursive call.
    is_nested: bool,
}

impl GraphBuilder {
    pub fn is_empty(&self) -> bool {
        self.callers.is_empty()
    }

    pub fn set_metric_count(&mut self, count: usize) {
        self.metrics.resize_with(count, MetricColumns::default);
    }

    /// Makes this the function that costs and calls are added to.
    pub fn enter(&mut self, Level { function, nested }: Level) {
        let number = grown(&mut self.caller_numbers, function.index());
        if *number == 0 {
            push_row(
                &mut self.callers,
                Caller { function, run: Run::Empty, is_unseparated: false },
            );
            *number = self.callers.len() as u32;
        }
        (self.current, self.is_nested) = (*number as usize - 1, nested);
    }

    /// Adds to the function's inclusive cost, and returns its costs.
    #[inline(always)]
    fn add_inclusive(&mut self, metric: usize, cost: f64) -> &mut CallerCosts {
        let costs = grown(&mut self.metrics[metric].callers, self.current);
        if !self.is_nested {
            costs.outermost += cost;
        }
        costs
    }

    #[inline(always)]
    pub fn add_own(&mut self, metric: usize, cost: f64) {
        self.add_inclusive(metric, cost).own += cost;
    }

    /// Counts calls, and returns the index of the arc to add their cost to.
    #[inline(always)]
    pub fn add_calls(&mut self, callee: Level, calls: u64) -> Result<usize, Limit> {
        let caller = &mut self.callers[self.current];
        if caller.function == callee.function {
            caller.is_unseparated |= !callee.nested;
        }
        self.arcs.add(&mut caller.run, caller.function, callee.function, calls)
    }

    #[inline(always)]
    pub fn add_call_cost(&mut self, arc: usize, metric: usize, cost: f64) {
        let costs = &mut self.metrics[metric].arcs;
        if costs.len() == arc {
            push_row(costs, cost)
        } else {
            *grown(costs, arc) += cost
        }
        self.add_inclusive(metric, cost);
    }

    pub fn finish(self, functions: usize, separates_recursion: bool) -> Graph {
        let arcs = self.arcs.list;
        let mut calls: Vec<Option<u64>> = vec![None; functions];
        arcs.iter().filter(|arc| arc.caller != arc.callee).hot_for_each(|arc| {
            let sum = &mut calls[arc.callee.index()];
            *sum = Some(sum.unwrap_or(0).saturating_add(arc.calls));
        });
        let finish_metric = |mut columns: MetricColumns| {
            let mut own = vec![0.0; functions];
            for (caller, costs) in self.callers.iter().zip(&columns.callers) {
                own[caller.function.index()] = costs.own;
            }
            columns.arcs.resize(arcs.len(), 0.0);
            let mut inclusive = Vec::new();
            if separates_recursion {
                inclusive = stated_totals(&own, &self.callers, &columns.callers);
                cap_arcs(&arcs, &mut columns.arcs, &inclusive);
            }
            GraphCosts { own, inclusive, arcs: Some(columns.arcs), stated_total: None }
        };
        let costs = self.metrics.into_iter().map(finish_metric).collect();
        Graph { calls, arcs, costs, ..Graph::default() }
    }
}

/// Each function's total, taken from its outermost recursion level where the file separates levels.
fn stated_totals(own: &[f64], callers: &[Caller], costs: &[CallerCosts]) -> Vec<Inclusive> {
    // Clamp each total, because the outermost level can be missing if collection began in mid-run.
    let whole: f64 = own.iter().sum();
    let mut totals = vec![Inclusive::Stated(0.0); own.len()];
    for (position, caller) in callers.iter().enumerate() {
        let CallerCosts { own, outermost } = costs.get(position).copied().unwrap_or_default();
        totals[caller.function.index()] = match caller.is_unseparated {
            true => Inclusive::FromArcs,
            false => Inclusive::Stated(outermost.min(whole).max(own)),
        };
    }
    totals
}

/// Caps each arc at the totals of its caller and callee, since recursive calls count cost
/// repeatedly.
fn cap_arcs(arcs: &[Arc], costs: &mut [f64], inclusive: &[Inclusive]) {
    for (arc, cost) in arcs.iter().zip(costs) {
        for end in [arc.caller, arc.callee] {
            if let Inclusive::Stated(total) = inclusive[end.index()] {
                *cost = cost.min(total);
            }
        }
    }
}
