//! The first step of filtering a profile: its metric, threads and range.

use std::rc::Rc;

use callsight_profile::{Basis, Bounds, Evidence, Figure, Graph};
use hashbrown::HashSet;

use super::filtered::Costs;
use super::{CallGraph, Filter, FilteredProfile, HeldStacks, OpenProfile, StackTree};
use crate::Error;
use crate::state::TimeRange;

/// Which samples of a profile count, and in which metric.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Selection {
    pub metric: usize,
    pub threads: Option<Vec<u32>>,
    pub range: Option<TimeRange>,
}

impl FilteredProfile {
    /// A profile with a selection made, and no transform applied.
    pub fn new(recorded: Rc<OpenProfile>, selection: &Selection) -> Result<Self, Error> {
        let Selection { metric, ref threads, range } = *selection;
        let times =
            range.map(|range| recorded.timing().ok_or(Error::NoOrder)?.times(range)).transpose()?;
        let chosen: Option<HashSet<u32>> =
            threads.as_ref().map(|threads| threads.iter().copied().collect());
        let is_chosen =
            |thread: usize| chosen.as_ref().is_none_or(|chosen| chosen.contains(&(thread as u32)));
        let is_part =
            threads.is_some() && !recorded.profile.threads().is_empty() || range.is_some();
        let opened = match recorded.profile.graph().filter(|_| is_part) {
            Some(graph) => Rc::new(recorded.of_threads(graph, is_chosen)),
            None => recorded.clone(),
        };
        let profile = &opened.profile;
        let costs = match &profile.evidence {
            Evidence::Graph(graph) => {
                let mut call_graph = call_graph(&opened, graph, metric);
                if is_part {
                    call_graph.apply(&Filter::Drop(never_ran(graph)));
                }
                Costs::CallGraph(call_graph.into())
            }
            Evidence::Stacks(stacks) => {
                let held = match is_part {
                    true => HeldStacks::Derived(stacks.select(is_chosen, times.as_ref()).into()),
                    false => HeldStacks::Recorded(profile.clone()),
                };
                Costs::StackTree(StackTree::new(held, metric, profile.functions.len()))
            }
        };
        let mut filtered = Self::of(opened.clone(), metric, costs);
        (filtered.recorded, filtered.range, filtered.transformed) = (recorded, range, is_part);
        if let Some(graph) = profile.graph() {
            let range = graph.estimate.and_then(|estimate| estimate.range);
            let bounds =
                range.map(|[least, greatest]| Bounds { least, greatest, replace_estimate: true });
            let basis = graph.estimate.map_or(Basis::Measured, |_| Basis::Estimated(bounds));
            filtered.whole = Figure { value: opened.total(metric), basis };
            filtered.is_shared_out = graph.estimate.is_some();
        }
        Ok(filtered)
    }
}

#[inline(never)]
fn call_graph(opened: &OpenProfile, graph: &Graph, metric: usize) -> CallGraph {
    let structure = opened.structure(graph);
    let Some(costs) = graph.costs.get(metric) else {
        let calls: Vec<f64> = graph.calls.iter().map(|calls| calls.unwrap_or(0) as f64).collect();
        return CallGraph::new(&opened.profile, graph, structure, &calls, None);
    };
    let mut call_graph =
        CallGraph::new(&opened.profile, graph, structure, &costs.own, costs.arcs.as_deref());
    call_graph.unlisted = (costs.total() - costs.own.iter().sum::<f64>()).max(0.0);
    call_graph
}

/// Per function, whether it has neither cost nor calls.
fn never_ran(graph: &Graph) -> Vec<bool> {
    let mut flags: Vec<bool> = (0..graph.calls.len())
        .map(|at| graph.costs.iter().all(|costs| costs.own[at] == 0.0))
        .collect();
    graph
        .arcs
        .iter()
        .flat_map(|arc| [arc.caller, arc.callee])
        .for_each(|id| flags[id.index()] = false);
    flags
}
