//! A profile in one metric, with its threads chosen and its transforms applied.

use std::cell::OnceCell;
use std::rc::Rc;

use callsight_profile::{Basis, Bounds, Figure, FunctionId, GraphCosts, Inclusive, Metric, Unit};

use super::figures::LeastTotals;
use super::{Tally, stack_tree, waiting};
use crate::Error;
use crate::derived::{CallGraph, Filter, HeldStacks, OpenProfile, ProfileCosts, StackTree, Sums};
use crate::names::{Names, Wait};
use crate::state::{TimeRange, Transform};
use crate::text::Scale;

/// The share of the whole by which a stated total may differ from that of the arcs through rounding.
const ROUNDING: f64 = 0.005;

/// The costs after filtering: a call graph if the profile has arcs, or a tree if it has stacks.
pub(super) enum Costs {
    CallGraph(Box<CallGraph>),
    StackTree(StackTree),
}

/// A profile in one metric, with its threads and range chosen and its transforms applied.
pub(crate) struct FilteredProfile {
    /// The profile with all its threads.
    pub recorded: Rc<OpenProfile>,
    /// The same, unless threads of a graph were chosen. They then make a profile of their own.
    pub opened: Rc<OpenProfile>,
    pub range: Option<TimeRange>,
    /// An index into [`OpenProfile::metrics`].
    pub metric: usize,
    /// Whether threads or a range were chosen, or a transform was applied.
    pub transformed: bool,
    /// Whether Focus or Drop took part of a graph away.
    pub(super) is_cut: bool,
    /// Whether a graph was cut through functions that run on both sides of the cut. All that is left
    /// is then an estimate.
    pub is_shared_out: bool,
    /// The cost that counts as 100%.
    pub whole: Figure,
    /// The same threads with no transform applied, unless that is this profile.
    untransformed: Option<Rc<Self>>,
    costs: Costs,
    sums: OnceCell<Sums>,
    waits: OnceCell<Vec<Option<Wait>>>,
    pub(super) waited: OnceCell<Vec<waiting::Waited>>,
    /// What the finding about broken stacks worked out, which the headline needs too.
    pub broken_share: OnceCell<Option<(f64, FunctionId)>>,
    pub(super) thread_costs: OnceCell<Vec<Tally>>,
    pub(super) least_totals: OnceCell<Option<LeastTotals>>,
    /// Per function, the part of its total that was charged to the wrong symbol.
    pub(super) misattributed: OnceCell<Vec<f64>>,
}

impl FilteredProfile {
    pub(super) fn of(opened: Rc<OpenProfile>, metric: usize, costs: Costs) -> Self {
        let mut filtered = Self {
            recorded: opened.clone(),
            opened,
            range: None,
            waits: OnceCell::new(),
            waited: OnceCell::new(),
            broken_share: OnceCell::new(),
            thread_costs: OnceCell::new(),
            metric,
            transformed: true,
            is_cut: false,
            is_shared_out: false,
            whole: Figure::default(),
            untransformed: None,
            costs,
            sums: OnceCell::new(),
            least_totals: OnceCell::new(),
            misattributed: OnceCell::new(),
        };
        filtered.whole.value = filtered.evidence().whole();
        filtered
    }

    /// Returns a copy with one more transform applied.
    pub fn then(self: &Rc<Self>, transform: &Transform) -> Result<Self, Error> {
        let filter = transform.resolve(&self.opened)?;
        let functions = self.opened.profile.functions.len();
        let costs = match &self.costs {
            Costs::CallGraph(call_graph) => {
                let mut call_graph = call_graph.clone();
                call_graph.apply(&filter);
                Costs::CallGraph(call_graph)
            }
            Costs::StackTree(stack_tree) => {
                let held = HeldStacks::Derived(
                    stack_tree::apply(stack_tree.stacks(), &filter, functions, self.waits())?
                        .into(),
                );
                Costs::StackTree(StackTree::new(held, self.metric, functions))
            }
        };
        let mut next = self.with_costs(costs);
        if self.call_graph().is_some()
            && let Filter::Focus(targets) | Filter::Drop(targets) | Filter::DropWaits(targets, _) =
                &filter
        {
            self.cut(&mut next, targets, matches!(filter, Filter::Focus(_)))?;
        }
        Ok(next)
    }

    /// A copy with the costs that a further transform left.
    fn with_costs(self: &Rc<Self>, costs: Costs) -> Self {
        let mut next = Self {
            recorded: self.recorded.clone(),
            range: self.range,
            ..Self::of(self.opened.clone(), self.metric, costs)
        };
        next.untransformed = Some(self.untransformed.as_ref().unwrap_or(self).clone());
        if self.call_graph().is_some() {
            (next.is_cut, next.is_shared_out, next.whole) =
                (self.is_cut, self.is_shared_out, self.whole);
        }
        next
    }

    /// This profile with its hidden hubs shown again, if its calls would otherwise be too many to list.
    pub fn with_hubs(self: &Rc<Self>) -> Rc<Self> {
        let graph = self.call_graph().and_then(CallGraph::with_hubs);
        graph.map_or_else(
            || self.clone(),
            |graph| Rc::new(self.with_costs(Costs::CallGraph(graph.into()))),
        )
    }

    /// Whether every view shows the same of this and of `other`, which is one profile filtered in another way.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_near = |one: f64, other: f64| (one - other).abs() <= self.whole() * 1e-9;
        let shape = |filtered: &Self| match &filtered.costs {
            Costs::CallGraph(graph) => graph.rows_aside(),
            Costs::StackTree(tree) => tree.total.iter().filter(|&&total| total > 0.0).count(),
        };
        is_near(self.whole(), other.whole())
            && shape(self) == shape(other)
            && self.sums().present == other.sums().present
            && self.functions().all(|id| {
                is_near(self.own(id), other.own(id))
                    && self.calls(id).map(f64::round) == other.calls(id).map(f64::round)
            })
    }

    /// Works out how much `next` holds, and how well that is known. It is this graph with only what
    /// runs under `targets` if `keeps_them`, and otherwise with only the rest.
    fn cut(&self, next: &mut Self, targets: &[bool], keeps_them: bool) -> Result<(), Error> {
        if let Some(id) = self.functions().find(|&id| targets[id.index()] && self.lacks_callees(id))
        {
            return Err(Error::NoCallees(self.names().short(id)));
        }
        let under = self.figure_under(targets);
        let rest = |cost: f64| (self.whole() - cost).max(0.0);
        let left = next.evidence().whole();
        next.whole = match under.bounds() {
            _ if keeps_them => Figure { value: left.min(self.whole()), ..under },
            Some(bounds) => {
                let bounds =
                    Bounds { least: rest(bounds.greatest), greatest: rest(bounds.least), ..bounds };
                Figure { value: left.min(self.whole()), basis: Basis::Estimated(Some(bounds)) }
            }
            None => Figure { value: left.min(self.whole()), ..under },
        };
        next.is_cut = true;
        next.is_shared_out |= !self.is_clean_cut(targets);
        Ok(())
    }

    /// Whether the file lacks calls without which a function's total cannot be worked out.
    pub fn lacks_callees(&self, id: FunctionId) -> bool {
        let Some(graph) = self.opened.profile.graph().filter(|_| !self.has_measured_arcs()) else {
            return false;
        };
        match graph.costs[0].inclusive.get(id.index()).copied().unwrap_or_default() {
            Inclusive::FromArcs => false,
            Inclusive::Stated(total) if self.metric == 0 => {
                let recorded = self.untransformed();
                total - recorded.sums().total[id.index()] > ROUNDING * recorded.whole()
            }
            Inclusive::Stated(_) | Inclusive::Unknown => true,
        }
    }

    pub fn untransformed(&self) -> &Self {
        self.untransformed.as_deref().unwrap_or(self)
    }

    pub fn has_transforms(&self) -> bool {
        self.untransformed.is_some()
    }

    /// For a wall-clock profiler, the cost of a thread that was there all along.
    pub fn busiest_thread(&self) -> Option<f64> {
        let tree =
            self.untransformed().stack_tree().filter(|_| self.opened.profile.source.wall_clock)?;
        tree.of_threads.iter().copied().reduce(f64::max).filter(|&most| most > 0.0)
    }

    /// How often a wall-clock profiler that counts bare samples looked at the threads.
    pub fn rounds(&self) -> Option<f64> {
        self.busiest_thread().filter(|_| self.measure().unit == Unit::Samples)
    }

    /// Per node of stacks, what its self cost waits for. It is empty if no node waits.
    pub fn waits(&self) -> &[Option<Wait>] {
        self.waits.get_or_init(|| {
            self.stack_tree()
                .map(|tree| waiting::of_nodes(&self.opened, tree.stacks()))
                .unwrap_or_default()
        })
    }

    pub fn wait(&self, node: usize) -> Option<Wait> {
        self.waits().get(node).copied().flatten()
    }

    pub fn evidence(&self) -> &dyn ProfileCosts {
        match &self.costs {
            Costs::CallGraph(call_graph) => &**call_graph,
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
        self.whole.value
    }

    pub fn scale(&self) -> Scale {
        Scale::new(self.measure(), self.whole())
    }

    pub(super) fn sums(&self) -> &Sums {
        self.sums.get_or_init(|| {
            let mut sums = self.evidence().sums();
            self.use_measured_cycles(&mut sums.total);
            sums
        })
    }

    /// Raises the totals of cycle members to what their measured calls show. The tree gives no cost to
    /// calls that lead back, so its totals are too low.
    fn use_measured_cycles(&self, totals: &mut Rc<Vec<f64>>) -> Option<()> {
        let call_graph =
            self.call_graph().filter(|graph| !self.is_cut && !graph.cycles.is_empty())?;
        let costs = self.graph_costs()?;
        let totals = Rc::make_mut(totals);
        let (mut spent, mut received) = (costs.own.clone(), vec![0.0; totals.len()]);
        for (arc, cost) in self.opened.profile.graph()?.arcs.iter().zip(costs.arcs.as_ref()?) {
            if arc.caller != arc.callee {
                spent[arc.caller.index()] += cost;
                received[arc.callee.index()] += cost;
            }
        }
        for (at, cycle) in call_graph.cycles.iter().enumerate() {
            for member in cycle.members.iter().map(|member| member.index()) {
                // Nested calls are measured again at each level, so these are upper bounds.
                let measured = spent[member].min(received[member]).min(call_graph.cycle_total(at));
                totals[member] = totals[member].max(measured);
            }
        }
        Some(())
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

    pub(super) fn graph_costs(&self) -> Option<&GraphCosts> {
        self.opened.profile.graph()?.costs.get(self.metric)
    }

    /// Where a function's total comes from: the arcs, the file, or nowhere.
    pub fn inclusive(&self, id: FunctionId) -> Inclusive {
        let Some(graph) = self.opened.profile.graph() else { return Inclusive::FromArcs };
        let of = |costs: &GraphCosts| costs.inclusive.get(id.index()).copied().unwrap_or_default();
        match graph.costs.get(self.metric) {
            Some(costs) if !self.is_cut => of(costs),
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
            Inclusive::FromArcs => Some(self.sums().total[id.index()].min(self.whole())),
            Inclusive::Stated(total) => Some(total.max(self.own(id)).min(self.whole())),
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
