//! Call graphs: profiles that record caller-callee pairs, but not whole stacks.

use serde::{Deserialize, Serialize};

use crate::{FunctionId, GraphThread, ThreadKind};

/// Calls from one function to another. A graph has at most one arc per pair; an arc from a
/// function to itself counts direct recursion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arc {
    /// The calling function.
    pub caller: FunctionId,
    /// The called function.
    pub callee: FunctionId,
    /// The number of calls.
    pub calls: u64,
}

/// Where a function's total, its own cost plus that of its callees, comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Inclusive {
    /// The arcs give it.
    #[default]
    FromArcs,
    /// The arcs cannot give it (they are missing, say), but the file states it.
    Stated(f64),
    /// Neither the arcs nor the file give it.
    Unknown,
}

/// A graph's figures in one metric. All are finite and not negative.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GraphCosts {
    /// Self cost, per function.
    pub own: Vec<f64>,
    /// Per function, where its total comes from. Empty if every total comes from the arcs.
    pub inclusive: Vec<Inclusive>,
    /// Inclusive cost per arc where it was measured (callgrind). Without it, cost is shared
    /// out by call counts.
    pub arcs: Option<Vec<f64>>,
    /// The total that the report states, if any. The report's rows need not add up to it, because
    /// they are rounded and some may be left out.
    pub stated_total: Option<f64>,
}

impl GraphCosts {
    /// The whole cost: the stated total, or else the sum of the self costs.
    pub fn total(&self) -> f64 {
        self.stated_total.unwrap_or_else(|| self.own.iter().fold(0.0, |sum, own| sum + own))
    }
}

/// What is known of a graph whose costs are estimates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The least and the most that its total can be.
    pub range: Option<[f64; 2]>,
}

/// A call graph as recorded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    /// Per function, the calls from other functions; `None` where the file states none. It can
    /// exceed the sum of the arcs, when some callers are missing from the file.
    pub calls: Vec<Option<u64>>,
    /// Caller-callee pairs.
    pub arcs: Vec<Arc>,
    /// The costs in each metric.
    pub costs: Vec<GraphCosts>,
    /// The parts that the graph is the sum of. Empty if it was recorded as one.
    pub threads: Vec<GraphThread>,
    /// What those parts are.
    pub thread_kind: ThreadKind,
    /// The number that the report gives the cycle of each function that is in one.
    pub cycle_numbers: Vec<(FunctionId, u32)>,
    /// Set if the graph is what a transform left of another, with its costs shared out by estimate.
    pub estimate: Option<Estimate>,
}
