//! The parts that a call graph is the sum of. Ranks, processes and runs all count as threads.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::{Arc, FunctionId, Graph, GraphCosts, Inclusive};

/// What the threads of a [`Graph`] are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ThreadKind {
    /// Whole runs of the program. They may be ranks of one job, or repeats.
    #[default]
    Runs,
    /// Threads of one process.
    Threads,
    /// Stretches of one run, which followed each other.
    Periods,
}

/// One thread's part of a [`Graph`]. It lists only what the thread ran.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GraphThread {
    /// What to call it, such as the name of its file.
    pub name: String,
    /// The number that the profiler gave it.
    pub id: Option<u64>,
    /// Per metric, the functions in which it has self cost.
    pub own: Vec<Vec<(FunctionId, f64)>>,
    /// The calls that it made.
    pub arcs: Vec<Arc>,
    /// Per metric, the cost of each of `arcs`. Empty if that was not measured.
    pub arc_costs: Vec<Vec<f64>>,
    /// Per metric, the totals that are not 0. Empty if every total comes from the arcs.
    pub inclusive: Vec<Vec<(FunctionId, Inclusive)>>,
}

impl GraphThread {
    /// All of a graph, as one thread without a name.
    pub fn of(graph: Graph) -> Self {
        let ids = || (0..).map(FunctionId);
        let mut thread = Self { arcs: graph.arcs, ..Self::default() };
        for costs in graph.costs {
            thread.own.push(ids().zip(costs.own).filter(|&(_, cost)| cost > 0.0).collect());
            thread.arc_costs.extend(costs.arcs);
            if !costs.inclusive.is_empty() {
                let totals = ids().zip(costs.inclusive);
                thread
                    .inclusive
                    .push(totals.filter(|&(_, total)| total != Inclusive::Stated(0.0)).collect());
            }
        }
        thread
    }
}

impl Graph {
    /// The sum of some threads, over this many functions and metrics. It does not list the threads.
    pub fn sum_of(threads: &[&GraphThread], functions: usize, metrics: usize) -> Self {
        let mut graph = Self { calls: vec![None; functions], ..Self::default() };
        let mut rows = HashMap::new();
        // For each arc of each thread in turn, its row in the sum.
        let mut arc_rows = Vec::new();
        for &Arc { caller, callee, calls } in threads.iter().flat_map(|thread| &thread.arcs) {
            let row = *rows.entry((caller, callee)).or_insert_with(|| {
                graph.arcs.push(Arc { caller, callee, calls: 0 });
                graph.arcs.len() - 1
            });
            arc_rows.push(row);
            graph.arcs[row].calls = graph.arcs[row].calls.saturating_add(calls);
            if caller != callee {
                let sum: &mut u64 = graph.calls[callee.index()].get_or_insert(0);
                *sum = sum.saturating_add(calls);
            }
        }
        for metric in 0..metrics {
            let mut costs = GraphCosts { own: vec![0.0; functions], ..GraphCosts::default() };
            let mut rows = &arc_rows[..];
            for thread in threads {
                costs.add(thread, metric, rows, graph.arcs.len());
                rows = &rows[thread.arcs.len()..];
            }
            graph.costs.push(costs);
        }
        graph
    }
}

impl GraphCosts {
    /// Adds a thread's costs. `rows` starts with the row of each of its arcs among all `arcs`.
    fn add(&mut self, thread: &GraphThread, metric: usize, rows: &[usize], arcs: usize) {
        for (function, cost) in thread.own.get(metric).into_iter().flatten() {
            self.own[function.index()] += cost;
        }
        if let Some(costs) = thread.arc_costs.get(metric) {
            let sums = self.arcs.get_or_insert_with(|| vec![0.0; arcs]);
            costs.iter().zip(rows).for_each(|(cost, &row)| sums[row] += cost);
        }
        for &(function, total) in thread.inclusive.get(metric).into_iter().flatten() {
            self.inclusive.resize(self.own.len(), Inclusive::Stated(0.0));
            let sum = &mut self.inclusive[function.index()];
            *sum = match (*sum, total) {
                (Inclusive::Stated(sum), Inclusive::Stated(total)) => {
                    Inclusive::Stated(sum + total)
                }
                _ => Inclusive::FromArcs,
            };
        }
    }
}
