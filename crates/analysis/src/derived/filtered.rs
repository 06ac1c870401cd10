//! A profile in one metric, with its threads chosen and its transforms applied.

use std::cell::OnceCell;
use std::rc::Rc;

use callsight_profile::{Evidence, FunctionId, Graph, GraphCosts, Inclusive, Metric};

use super::figures::LeastTotals;
use super::stack_tree;
use crate::Error;
use crate::derived::{CallGraph, HeldStacks, OpenProfile, ProfileCosts, StackTree, Sums};
use crate::names::Names;
use crate::state::Transform;
use crate::text::Scale;

/// The costs after filtering: a call graph if the profile has arcs, or a tree if it has stacks.
enum Costs {
    CallGraph(CallGraph),
    StackTree(StackTree),
}

/// A profile in one metric, with its threads chosen and its transforms applied.
pub(crate) struct FilteredProfile {
    pub opened: Rc<OpenProfile>,
    /// An index into [`OpenProfile::metrics`].
    pub metric: usize,
    /// Whether threads were chosen or a transform was applied.
    pub transformed: bool,
    costs: Costs,
    sums: OnceCell<Sums>,
    pub(super) least_totals: OnceCell<Option<LeastTotals>>,
    /// Per function, the part of its total that was charged to the wrong symbol.
    pub(super) misattributed: OnceCell<Vec<f64>>,
}

impl FilteredProfile {
    pub fn new(
        opened: Rc<OpenProfile>,
        metric: usize,
        threads: Option<&[u32]>,
    ) -> Result<Self, Error> {
        let profile = &opened.profile;
        let costs = match &profile.evidence {
            Evidence::Graph(graph) => {
                let structure = opened.structure(graph);
                Costs::CallGraph(match graph.costs.get(metric) {
                    Some(costs) => {
                        CallGraph::new(graph, structure, &costs.own, costs.arcs.as_deref())
                    }
                    None => CallGraph::new(graph, structure, &call_counts(graph), None),
                })
            }
            Evidence::Stacks(stacks) => {
                let held = match threads {
                    Some(threads) => {
                        HeldStacks::Derived(stack_tree::choose_threads(stacks, threads)?)
                    }
                    None => HeldStacks::Recorded(profile.clone()),
                };
                Costs::StackTree(StackTree::new(held, metric, profile.functions.len()))
            }
        };
        let transformed = threads.is_some() && matches!(costs, Costs::StackTree(_));
        Ok(Self::of(opened, metric, costs, transformed))
    }

    fn of(opened: Rc<OpenProfile>, metric: usize, costs: Costs, transformed: bool) -> Self {
        let (sums, least_totals, misattributed) = Default::default();
        Self { opened, metric, transformed, costs, sums, least_totals, misattributed }
    }

    /// Returns a copy with one more transform applied.
    pub fn then(&self, transform: &Transform) -> Result<Self, Error> {
        let filter = transform.resolve(&self.opened)?;
        let functions = self.opened.profile.functions.len();
        let costs = match &self.costs {
            Costs::CallGraph(call_graph) => {
                let mut call_graph = call_graph.clone();
                call_graph.apply(&filter);
                Costs::CallGraph(call_graph)
            }
            Costs::StackTree(stack_tree) => {
                let held = HeldStacks::Derived(stack_tree::apply(
                    stack_tree.stacks(),
                    &filter,
                    functions,
                )?);
                Costs::StackTree(StackTree::new(held, self.metric, functions))
            }
        };
        Ok(Self::of(self.opened.clone(), self.metric, costs, true))
    }

    pub fn evidence(&self) -> &dyn ProfileCosts {
        match &self.costs {
            Costs::CallGraph(call_graph) => call_graph,
            Costs::StackTree(stack_tree) => stack_tree,
        }
    }

    pub fn call_graph(&self) -> Option<&CallGraph> {
        if let Costs::CallGraph(call_graph) = &self.costs { Some(call_graph) } else { None }
    }

    pub fn stack_tree(&self) -> Option<&StackTree> {
        if let Costs::StackTree(stack_tree) = &self.costs { Some(stack_tree) } else { None }
    }

    pub fn names(&self) -> &Names {
        &self.opened.names
    }

    /// The metric that the costs are in.
    pub fn measure(&self) -> &Metric {
        &self.opened.metrics[self.metric]
    }

    /// Whether the metric is the count of calls, which follows the profile's own metrics.
    pub fn counts_calls(&self) -> bool {
        self.metric == self.opened.profile.metrics.len()
    }

    pub fn whole(&self) -> f64 {
        self.evidence().whole()
    }

    pub fn scale(&self) -> Scale {
        Scale::new(self.measure(), self.whole())
    }

    pub(super) fn sums(&self) -> &Sums {
        self.sums.get_or_init(|| self.evidence().sums())
    }

    /// The functions that views show.
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> {
        self.names().ids().filter(|&id| self.is_present(id))
    }

    pub fn is_present(&self, id: FunctionId) -> bool {
        self.sums().present[id.index()]
    }

    pub fn own(&self, id: FunctionId) -> f64 {
        self.sums().own[id.index()]
    }

    fn graph_costs(&self) -> Option<&GraphCosts> {
        self.opened.profile.graph()?.costs.get(self.metric)
    }

    /// Where a function's total comes from: the arcs, the file, or nowhere.
    pub(super) fn inclusive(&self, id: FunctionId) -> Inclusive {
        let Some(graph) = self.opened.profile.graph() else { return Inclusive::FromArcs };
        let of = |costs: &GraphCosts| costs.inclusive.get(id.index()).copied().unwrap_or_default();
        match graph.costs.get(self.metric) {
            Some(costs) if !self.transformed => of(costs),
            // A total that the file states holds only for that metric and for the whole profile.
            _ if graph.arcs.is_empty() && of(&graph.costs[0]) != Inclusive::FromArcs => {
                Inclusive::Unknown
            }
            _ => Inclusive::FromArcs,
        }
    }

    /// Cost in and under a function; `None` if the file does not give it.
    pub fn total(&self, id: FunctionId) -> Option<f64> {
        match self.inclusive(id) {
            Inclusive::FromArcs => Some(self.sums().total[id.index()]),
            Inclusive::Stated(total) => Some(total.max(self.own(id))),
            Inclusive::Unknown => None,
        }
    }

    /// A function's total for ranking. If the total is unknown, this is the least it can be.
    pub fn weight(&self, id: FunctionId) -> f64 {
        self.total(id).unwrap_or_else(|| self.sums().total[id.index()])
    }

    /// Calls from other functions.
    pub fn calls(&self, id: FunctionId) -> Option<f64> {
        let calls = self.opened.profile.graph()?.calls[id.index()]?;
        Some(calls as f64 * self.call_graph()?.kept(id))
    }

    pub fn has_calls(&self) -> bool {
        self.opened.metrics.len() > self.opened.profile.metrics.len()
    }

    /// Whether the profiler measured the cost of each arc.
    pub fn has_measured_arcs(&self) -> bool {
        self.graph_costs().is_some_and(|costs| costs.arcs.is_some())
    }
}

fn call_counts(graph: &Graph) -> Vec<f64> {
    graph.calls.iter().map(|calls| calls.unwrap_or(0) as f64).collect()
}
