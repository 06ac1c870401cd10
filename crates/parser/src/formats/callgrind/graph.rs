//! Adds up self costs and calls.

use std::ops::Range;

use callsight_profile::{Arc, FunctionId, Graph, GraphCosts, Inclusive, Limit, push_row};
use hashbrown::HashMap;

use super::names::Level;

/// A column of costs that grows to fit any row that is added to.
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

/// The item at `row`, after growing `rows` to include it.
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
    /// Per function, the inclusive cost of its outermost recursion level, which counts nothing
    /// twice.
    outermost: Column,
    arcs: Column,
}

#[derive(Default)]
pub struct GraphBuilder {
    arcs: Arcs,
    metrics: Vec<MetricColumns>,
    /// Per function, whether it calls itself without the file marking a recursion level.
    unseparated: Vec<bool>,
}

impl GraphBuilder {
    pub fn is_empty(&self) -> bool {
        self.arcs.list.is_empty() && self.metrics.iter().all(|columns| columns.own.0.is_empty())
    }

    pub fn set_metric_count(&mut self, count: usize) {
        self.metrics.resize_with(count, MetricColumns::default);
    }

    #[inline]
    pub fn add_own(&mut self, level: Level, metric: usize, cost: f64) {
        self.metrics[metric].own.add(level.function.index(), cost);
        self.add_inclusive(level, metric, cost);
    }

    /// Counts calls, and returns the index of the arc to add their cost to.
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
            GraphCosts { own, inclusive, arcs: Some(arc_costs), stated_total: None }
        };
        let costs = self.metrics.into_iter().map(finish_metric).collect();
        Graph { calls, arcs, costs, ..Graph::default() }
    }
}

/// Each function's total, taken from its outermost recursion level where the file separates levels.
fn stated_totals(own: &[f64], outermost: Column, unseparated: &[bool]) -> Vec<Inclusive> {
    let outermost = outermost.finish(own.len());
    // Clamp each total, because the outermost level can be missing if collection began in mid-run.
    let whole: f64 = own.iter().sum();
    let total = |function: usize| match unseparated[function] {
        true => Inclusive::FromArcs,
        false => Inclusive::Stated(outermost[function].min(whole).max(own[function])),
    };
    (0..own.len()).map(total).collect()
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

/// The arcs, one per caller-callee pair. A caller's arcs usually come in one short run, which is
/// quicker to scan than to hash. Only callers with many arcs, or with several runs, use the table.
#[derive(Default)]
struct Arcs {
    list: Vec<Arc>,
    /// Per caller, where to look for its arcs.
    runs: Vec<Run>,
    table: HashMap<(FunctionId, FunctionId), u32>,
}

#[derive(Default)]
enum Run {
    #[default]
    Empty,
    Short(Range<u32>),
    InTable,
}

const LONGEST_RUN: usize = 32;

impl Arcs {
    /// The index of the arc from `caller` to `callee`, which is added if it is new.
    #[inline]
    fn between(&mut self, caller: FunctionId, callee: FunctionId) -> Result<usize, Limit> {
        let next = self.list.len() as u32;
        let run = grown(&mut self.runs, caller.index());
        let arc = match run {
            Run::Empty => {
                *run = Run::Short(next..next + 1);
                next
            }
            Run::Short(arcs) if arcs.end == next && arcs.len() < LONGEST_RUN => {
                let known = arcs.clone().find(|&arc| self.list[arc as usize].callee == callee);
                arcs.end += u32::from(known.is_none());
                known.unwrap_or(next)
            }
            _ => {
                if let Run::Short(arcs) = std::mem::replace(run, Run::InTable) {
                    self.table
                        .extend(arcs.map(|arc| ((caller, self.list[arc as usize].callee), arc)));
                }
                *self.table.entry((caller, callee)).or_insert(next)
            }
        };
        if arc == next {
            if self.list.len() >= Limit::NODES {
                return Err(Limit::Nodes);
            }
            push_row(&mut self.list, Arc { caller, callee, calls: 0 });
        }
        Ok(arc as usize)
    }
}
