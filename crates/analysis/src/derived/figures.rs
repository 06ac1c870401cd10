//! How each figure of a [`FilteredProfile`] is known. This is the one place that decides it.
//!
//! Stacks record whole paths, so their figures are measured or sampled. A graph records only who
//! calls whom, so whatever is shared out along its arcs is an estimate.

use std::cell::RefCell;

use callsight_profile::{Basis, Bounds, Figure, FunctionId, Graph, Inclusive};
use hashbrown::HashMap;

use super::{FilteredProfile, Node, Relative};
use crate::names::Misattribution;
use crate::state::Direction;

/// A total is doubtful if this much of it is misattributed code.
const DOUBTFUL_PART: f64 = 0.1;
/// An estimated total is firm if its lower bound is this much of it.
const FIRM_PART: f64 = 0.9;
/// Bounds that lie this close together, as a share of the whole, leave no doubt.
const NO_DOUBT: f64 = 1e-9;
/// Bounds wider than this share of the whole are shown in place of the estimate, for functions that
/// reach a cycle which call counts would misattribute.
const WIDE_BOUNDS: f64 = 0.05;

/// The lower bound that the arcs put on each function's total.
pub(super) struct LeastTotals {
    least: Vec<f64>,
    /// Per function, whether it reaches a cycle that call counts would misattribute.
    blamed: Vec<bool>,
    /// The upper bounds that views have asked for. Each question takes a pass over the whole graph.
    greatest: RefCell<HashMap<FunctionId, f64>>,
}

/// Upper bounds are kept if they are asked for at most this many at a time. Those of a long list can be wider.
const MOST_BOUNDS_KEPT: usize = 256;

impl FilteredProfile {
    pub fn observed(&self, cost: f64) -> Figure {
        self.scale().observed(cost)
    }

    /// The cost in a function's own code. It is an estimate if a transform shared it out, or gave it
    /// a share of a hidden callee's.
    pub fn self_figure(&self, id: FunctionId) -> Figure {
        let is_moved = self.call_graph().is_some() && self.own(id) != self.untransformed().own(id);
        self.observed(self.own(id))
            .estimated_if((self.is_shared_out || is_moved) && self.own(id) > 0.0)
    }

    /// Whether a function's total is measured, or nearly all of it is certain from the arcs.
    pub fn is_total_firm(&self, id: FunctionId) -> bool {
        let least = || self.least_totals().map_or(0.0, |totals| totals.least[id.index()]);
        self.total(id)
            .is_some_and(|total| !self.has_shared_total(id) || least() >= FIRM_PART * total)
    }

    /// Per function of a graph, its recorded self cost less what Focus and Drop took away. Bounds
    /// come from these, since hiding a function changes no other's total.
    fn kept_costs(&self) -> Vec<f64> {
        let kept = |id| self.call_graph().map_or(1.0, |graph| graph.kept(id));
        self.names().ids().map(|id| self.untransformed().own(id) * kept(id)).collect()
    }

    /// The bounds of the cost in or under any of some functions of a graph.
    fn bounds_under(&self, functions: &[bool]) -> Option<Bounds> {
        let graph = self.opened.profile.graph().filter(|_| !self.is_shared_out)?;
        let targets: Vec<bool> =
            self.names().ids().map(|id| functions[id.index()] && self.is_present(id)).collect();
        let (least, greatest) =
            self.opened.structure(graph).bounds_under(&self.kept_costs(), &targets);
        let (least, greatest) = (least.min(self.whole()), greatest.min(self.whole()));
        Some(Bounds {
            least,
            greatest,
            replace_estimate: self.scale().share(greatest - least) > WIDE_BOUNDS,
        })
    }

    /// Whether every function with cost runs either only under some functions, or never.
    pub(super) fn is_clean_cut(&self, functions: &[bool]) -> bool {
        self.bounds_under(functions).is_some_and(|bounds| self.leave_no_doubt(bounds))
    }

    fn leave_no_doubt(&self, bounds: Bounds) -> bool {
        self.scale().share(bounds.greatest - bounds.least) <= NO_DOUBT
    }

    /// A function's total, without the bounds that take long to find.
    pub fn total_figure(&self, id: FunctionId) -> Figure {
        match self.total(id) {
            Some(total) => self.observed(total).estimated_if(self.has_shared_total(id)),
            None => Figure { value: self.weight(id), basis: Basis::Unknown },
        }
    }

    /// The totals of several functions, with their bounds. If the bounds meet, the total is not an
    /// estimate.
    pub fn bounded_totals(&self, ids: &[FunctionId]) -> Vec<Figure> {
        let figure = |(&id, bounds): (&FunctionId, Option<Bounds>)| match (self.total(id), bounds) {
            (Some(value), Some(bounds)) if !self.leave_no_doubt(bounds) => {
                Figure { value, basis: Basis::Estimated(Some(bounds)) }
            }
            (Some(total), Some(_)) => self.observed(total),
            _ => self.total_figure(id),
        };
        ids.iter().zip(self.bounds(ids)).map(figure).collect()
    }

    /// The calls to a function from others. It is an estimate if a transform removed some of them.
    pub fn calls_figure(&self, id: FunctionId) -> Figure {
        let is_part = self.call_graph().is_some_and(|graph| graph.kept(id) < 1.0 - NO_DOUBT);
        Figure::from(self.calls(id)).estimated_if(is_part)
    }

    /// Marks a call tree node's cost as an estimate if the tree comes from a graph. The roots of an
    /// untransformed bottom-up tree are exempt, because they are self costs.
    pub fn path_figure(&self, cost: Figure, node: &Node, direction: Direction) -> Figure {
        let is_self_cost = direction == Direction::Up && node.depth == 1 && !self.has_transforms();
        cost.estimated_if(self.call_graph().is_some() && !is_self_cost)
    }

    /// The calls along one path of a call tree, which are a fraction where they were shared out.
    pub fn path_calls(node: &Node) -> Figure {
        Figure::from(node.calls)
            .estimated_if(node.calls.is_some_and(|calls| (calls - calls.round()).abs() > 1e-6))
    }

    /// What the profiler measured for the calls from one function to another, also within a cycle.
    pub fn measured_call(&self, caller: FunctionId, callee: FunctionId) -> Option<f64> {
        let costs =
            self.graph_costs().filter(|_| !self.is_cut && caller != callee)?.arcs.as_ref()?;
        let arcs = &self.opened.profile.graph()?.arcs;
        Some(costs[arcs.iter().position(|arc| (arc.caller, arc.callee) == (caller, callee))?])
    }

    /// The cost of the calls between a function and one of its callers or callees.
    pub fn call_figure(&self, relative: &Relative, is_sole_caller: bool) -> Figure {
        let is_measured =
            is_sole_caller || self.has_measured_arcs() && !self.is_shared_out && relative.direct;
        Figure::from(relative.cost).estimated_if(self.call_graph().is_some() && !is_measured)
    }

    /// The cost of some source lines. Unless frames have lines, filtering scales those of a function all
    /// alike.
    pub fn line_figure(&self, cost: f64) -> Figure {
        self.observed(cost).estimated_if(self.transformed && self.tree_with_lines().is_none())
    }

    /// The cost of a line of `function`, of which `in_calls` lies in the calls that it makes.
    pub fn call_site_figure(&self, function: FunctionId, cost: f64, in_calls: f64) -> Figure {
        self.line_figure(cost).estimated_if(in_calls > 0.0 && self.is_recursive(function))
    }

    /// The cost in or under any of some functions, counted once. If the file lacks their callees it
    /// is unknown, and its value is their self cost.
    pub fn figure_under(&self, functions: &[bool]) -> Figure {
        let cost = self.observed(self.evidence().cost_under(functions).min(self.whole()));
        if self.call_graph().is_none() {
            return cost;
        }
        let targets: Vec<_> = self.functions().filter(|id| functions[id.index()]).collect();
        match targets[..] {
            [only]
                if self.total(only).is_some()
                    && (self.lacks_callees(only) || self.has_measured_arcs()) =>
            {
                self.total_figure(only)
            }
            _ if targets.iter().any(|&id| self.lacks_callees(id)) => Figure {
                value: targets.iter().map(|&id| self.own(id)).sum(),
                basis: Basis::Unknown,
            },
            _ => match self.bounds_under(functions) {
                Some(bounds) if self.leave_no_doubt(bounds) => cost,
                bounds => Figure { basis: Basis::Estimated(bounds), ..cost },
            },
        }
    }

    /// Whether a function's total depends on how cost was shared out along the arcs.
    fn has_shared_total(&self, id: FunctionId) -> bool {
        let Some(graph) = self.call_graph() else { return false };
        if self.is_shared_out {
            return self.weight(id) > 0.0;
        }
        match self.has_measured_arcs() {
            true => {
                graph.cycle_of[id.index()].is_some() && self.inclusive(id) == Inclusive::FromArcs
            }
            false => self.weight(id) > self.untransformed().own(id),
        }
    }

    /// The lower bounds of the totals. There are none for stacks, if all costs are shared out,
    /// or if arcs are missing.
    fn least_totals(&self) -> Option<&LeastTotals> {
        let totals = self.least_totals.get_or_init(|| {
            let (call_graph, graph) = self.call_graph().zip(self.opened.profile.graph())?;
            let from_arcs =
                graph.costs[0].inclusive.iter().all(|&total| total == Inclusive::FromArcs);
            if self.is_shared_out || !(from_arcs || self.has_measured_arcs()) {
                return None;
            }
            let structure = self.opened.structure(graph);
            let blamed = call_graph.cycles.iter().filter(|cycle| cycle.blame.is_some());
            Some(LeastTotals {
                least: structure.least_totals(&self.kept_costs()),
                blamed: structure.reaching(blamed.map(|cycle| cycle.members[0].0)),
                greatest: RefCell::default(),
            })
        });
        totals.as_ref()
    }

    /// For each of `ids`, the bounds of its total, unless that is measured or cannot be bounded.
    pub fn bounds(&self, ids: &[FunctionId]) -> Vec<Option<Bounds>> {
        let has_bounds = |&id: &FunctionId| !self.has_measured_arcs() || self.has_shared_total(id);
        let totals = ids.iter().any(has_bounds).then(|| self.least_totals()).flatten();
        let Some((totals, graph)) = totals.zip(self.opened.profile.graph()) else {
            return vec![None; ids.len()];
        };
        let greatest = self.greatest_totals(graph, totals, ids);
        let bounds = |(&id, greatest): (&FunctionId, f64)| {
            let greatest = greatest.min(self.whole());
            let least = totals.least[id.index()].min(greatest);
            let replace_estimate =
                totals.blamed[id.index()] && greatest - least > WIDE_BOUNDS * self.whole();
            has_bounds(&id).then_some(Bounds { least, greatest, replace_estimate })
        };
        ids.iter().zip(greatest).map(bounds).collect()
    }

    fn greatest_totals(&self, graph: &Graph, totals: &LeastTotals, ids: &[FunctionId]) -> Vec<f64> {
        let find = |ids: &[FunctionId]| {
            let nodes: Vec<u32> = ids.iter().map(|id| id.0).collect();
            self.opened.structure(graph).greatest_totals(&self.kept_costs(), &nodes)
        };
        if ids.len() > MOST_BOUNDS_KEPT {
            return find(ids);
        }
        let known = &mut *totals.greatest.borrow_mut();
        let new: Vec<_> = ids.iter().copied().filter(|id| !known.contains_key(id)).collect();
        if !new.is_empty() {
            known.extend(new.iter().copied().zip(find(&new)));
        }
        ids.iter().map(|id| known[id]).collect()
    }

    /// Whether a function's total rests on cost that the profiler charged to the wrong symbol.
    pub fn is_doubtful(&self, id: FunctionId) -> bool {
        let Some(graph) = self.call_graph() else { return false };
        let misattributed = self.misattributed.get_or_init(|| {
            let is_wrong = |id| {
                self.own(id) > 0.0
                    && self.names().misattribution(id) == Some(Misattribution::StartUp)
            };
            let wrong = self.names().ids().map(|id| if is_wrong(id) { self.own(id) } else { 0.0 });
            let wrong: Vec<f64> = wrong.collect();
            if wrong.iter().any(|&cost| cost > 0.0) { graph.totals_of(&wrong) } else { Vec::new() }
        });
        misattributed.get(id.index()).is_some_and(|&cost| cost > DOUBTFUL_PART * self.weight(id))
    }
}
