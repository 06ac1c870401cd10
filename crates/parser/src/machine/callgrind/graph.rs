//! Adds up self costs and calls.

use std::ops::Range;

use callsight_profile::{Arc, FunctionId, Graph, GraphCosts, Inclusive, Limit, push_row};
use hashbrown::HashMap;

use super::names::Level;

/// Figures that grow as they are added to.
#[derive(Default)]
struct Column(Vec<f64>);

impl Column {
    #[inline]
    fn add(&mut self, row: usize, cost: f64) {
        *grown(&mut self.0, row) += cost;
    }

    fn finish(mut self, rows: usize) -> Vec<f64> {
        self.0.resize(rows, 0.0);
        self.0
    }
}

#[inline]
fn grown<T: Default>(rows: &mut Vec<T>, row: usize) -> &mut T {
    while rows.len() <= row {
        push_row(rows, T::default());
    }
    &mut rows[row]
}

#[derive(Default)]
struct MetricColumns {
    own: Column,
    /// Self cost and calls of a function's outermost level, which count no cost twice.
    outermost: Column,
    arcs: Column,
}

#[derive(Default)]
pub struct GraphBuilder {
    arcs: Arcs,
    metrics: Vec<MetricColumns>,
    /// Functions whose recursion the file does not separate.
    unseparated: Vec<bool>,
}

impl GraphBuilder {
    pub fn set_metric_count(&mut self, count: usize) {
        self.metrics.resize_with(count, MetricColumns::default);
    }

    #[inline]
    pub fn add_own(&mut self, level: Level, metric: usize, cost: f64) {
        self.metrics[metric].own.add(level.function.index(), cost);
        self.add_inclusive(level, metric, cost);
    }

    /// Counts calls, and gives the arc to add their cost to.
    #[inline]
    pub fn add_calls(&mut self, caller: Level, callee: Level, calls: u64) -> Result<usize, Limit> {
        if caller.function == callee.function && !callee.nested {
            *grown(&mut self.unseparated, callee.function.index()) = true;
        }
        let arc = self.arcs.between(caller.function, callee.function)?;
        let count = &mut self.arcs.list[arc].calls;
        *count = count.saturating_add(calls);
        Ok(arc)
    }

    #[inline]
    pub fn add_call_cost(&mut self, caller: Level, arc: usize, metric: usize, cost: f64) {
        self.metrics[metric].arcs.add(arc, cost);
        self.add_inclusive(caller, metric, cost);
    }

    #[inline]
    fn add_inclusive(&mut self, level: Level, metric: usize, cost: f64) {
        if !level.nested {
            self.metrics[metric].outermost.add(level.function.index(), cost);
        }
    }

    pub fn finish(mut self, functions: usize, separates_recursion: bool) -> Graph {
        let arcs = self.arcs.list;
        let mut calls: Vec<Option<u64>> = vec![None; functions];
        for arc in arcs.iter().filter(|arc| arc.caller != arc.callee) {
            let sum = calls[arc.callee.index()].get_or_insert(0);
            *sum = sum.saturating_add(arc.calls);
        }
        self.unseparated.resize(functions, false);
        let finish_metric = |columns: MetricColumns| {
            let own = columns.own.finish(functions);
            let mut arc_costs = columns.arcs.finish(arcs.len());
            let mut inclusive = Vec::new();
            if separates_recursion {
                inclusive = stated_totals(&own, columns.outermost, &self.unseparated);
                cap_arcs(&arcs, &mut arc_costs, &inclusive);
            }
            GraphCosts { own, inclusive, arcs: Some(arc_costs) }
        };
        let costs = self.metrics.into_iter().map(finish_metric).collect();
        Graph { calls, arcs, costs }
    }
}

fn stated_totals(own: &[f64], outermost: Column, unseparated: &[bool]) -> Vec<Inclusive> {
    let outermost = outermost.finish(own.len());
    // Where collection was switched on in mid-run, the outermost level can be missing.
    let whole: f64 = own.iter().sum();
    let total = |function: usize| match unseparated[function] {
        true => Inclusive::FromArcs,
        false => Inclusive::Stated(outermost[function].min(whole).max(own[function])),
    };
    (0..own.len()).map(total).collect()
}

/// Nested calls each count the cost below them, but no arc costs more than either of its ends.
fn cap_arcs(arcs: &[Arc], costs: &mut [f64], inclusive: &[Inclusive]) {
    for (arc, cost) in arcs.iter().zip(costs) {
        for end in [arc.caller, arc.callee] {
            if let Inclusive::Stated(total) = inclusive[end.index()] {
                *cost = cost.min(total);
            }
        }
    }
}

/// One arc per pair. A caller's arcs usually come in one run, in which a repeated callee is found
/// without hashing; only callers that come back are put in a table.
#[derive(Default)]
struct Arcs {
    list: Vec<Arc>,
    caller: Option<FunctionId>,
    caller_came_back: bool,
    /// Per callee.
    latest: Vec<u32>,
    /// Per caller, its first run, less the arcs that are in `table`.
    first_run: Vec<Option<Range<u32>>>,
    table: HashMap<(FunctionId, FunctionId), u32>,
}

impl Arcs {
    #[inline]
    fn between(&mut self, caller: FunctionId, callee: FunctionId) -> Result<usize, Limit> {
        if self.caller != Some(caller) {
            self.start_run(caller);
        }
        let next = self.list.len() as u32;
        let arc = if self.caller_came_back {
            *self.table.entry((caller, callee)).or_insert(next)
        } else if let Some(run) = &mut self.first_run[caller.index()] {
            let latest = grown(&mut self.latest, callee.index());
            if !run.contains(latest) || self.list[*latest as usize].callee != callee {
                (*latest, run.end) = (next, next + 1);
            }
            *latest
        } else {
            next
        };
        if arc == next {
            if self.list.len() >= Limit::NODES {
                return Err(Limit::Nodes);
            }
            push_row(&mut self.list, Arc { caller, callee, calls: 0 });
        }
        Ok(arc as usize)
    }

    fn start_run(&mut self, caller: FunctionId) {
        let next = self.list.len() as u32;
        let earlier = grown(&mut self.first_run, caller.index()).replace(next..next);
        (self.caller, self.caller_came_back) = (Some(caller), earlier.is_some());
        for arc in earlier.into_iter().flatten() {
            self.table.insert((caller, self.list[arc as usize].callee), arc);
        }
    }
}
