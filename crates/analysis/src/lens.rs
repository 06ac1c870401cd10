//! A profile in one metric, with its threads chosen and its transforms applied.

use std::cell::OnceCell;
use std::rc::Rc;

use callsight_profile::{Evidence, FunctionId, Graph, GraphCosts, Inclusive, Metric};

use crate::Error;
use crate::flow::Flow;
use crate::forest::{self, Forest, HeldStacks};
use crate::names::{Impostor, Names};
use crate::paths::{Measured, Sums};
use crate::scale::Scale;
use crate::subject::Subject;
use crate::transform::Transform;

/// A total is doubtful if this much of it is misattributed code.
const DOUBTFUL_PART: f64 = 0.1;

enum Body {
    Flow(Flow),
    Forest(Forest),
}

pub(crate) struct Lens {
    pub subject: Rc<Subject>,
    /// A position in the subject's metrics.
    pub metric: usize,
    /// Whether it shows less than, or other than, what was recorded.
    pub transformed: bool,
    body: Body,
    sums: OnceCell<Sums>,
    bounds: OnceCell<Option<Bounds>>,
    doubtful: OnceCell<Vec<f64>>,
}

struct Bounds {
    least: Vec<f64>,
    /// Whether a total depends on who is charged for a cycle that counts cannot share out.
    blamed: Vec<bool>,
}

/// What the recorded arcs allow a total to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Range {
    pub least: f64,
    pub greatest: f64,
    /// The estimate says nothing, so views show the range in its place.
    pub replaces_estimate: bool,
}

impl Lens {
    pub fn new(
        subject: Rc<Subject>,
        metric: usize,
        threads: Option<&[u32]>,
    ) -> Result<Self, Error> {
        let profile = &subject.profile;
        let body = match &profile.evidence {
            Evidence::Graph(graph) => {
                let shape = subject.shape(graph);
                Body::Flow(match graph.costs.get(metric) {
                    Some(costs) => Flow::new(graph, shape, &costs.own, costs.arcs.as_deref()),
                    None => Flow::new(graph, shape, &call_counts(graph), None),
                })
            }
            Evidence::Stacks(stacks) => {
                let held = match threads {
                    Some(threads) => HeldStacks::Derived(forest::choose_threads(stacks, threads)?),
                    None => HeldStacks::Recorded(profile.clone()),
                };
                Body::Forest(Forest::new(held, metric, profile.functions.len()))
            }
        };
        let transformed = threads.is_some() && matches!(body, Body::Forest(_));
        Ok(Self::of(subject, metric, body, transformed))
    }

    fn of(subject: Rc<Subject>, metric: usize, body: Body, transformed: bool) -> Self {
        let (sums, bounds, doubtful) = Default::default();
        Self { subject, metric, transformed, body, sums, bounds, doubtful }
    }

    pub fn then(&self, transform: &Transform) -> Result<Self, Error> {
        let cut = transform.resolve(&self.subject)?;
        let functions = self.subject.profile.functions.len();
        let body = match &self.body {
            Body::Flow(flow) => {
                let mut flow = flow.clone();
                flow.apply(&cut);
                Body::Flow(flow)
            }
            Body::Forest(forest) => {
                let held = HeldStacks::Derived(forest::apply(forest.stacks(), &cut, functions)?);
                Body::Forest(Forest::new(held, self.metric, functions))
            }
        };
        Ok(Self::of(self.subject.clone(), self.metric, body, true))
    }

    pub fn evidence(&self) -> &dyn Measured {
        match &self.body {
            Body::Flow(flow) => flow,
            Body::Forest(forest) => forest,
        }
    }

    pub fn flow(&self) -> Option<&Flow> {
        if let Body::Flow(flow) = &self.body { Some(flow) } else { None }
    }

    pub fn forest(&self) -> Option<&Forest> {
        if let Body::Forest(forest) = &self.body { Some(forest) } else { None }
    }

    pub fn names(&self) -> &Names {
        &self.subject.names
    }

    pub fn measure(&self) -> &Metric {
        &self.subject.metrics[self.metric]
    }

    pub fn counts_calls(&self) -> bool {
        self.metric == self.subject.profile.metrics.len()
    }

    pub fn whole(&self) -> f64 {
        self.evidence().whole()
    }

    pub fn scale(&self) -> Scale {
        Scale::new(self.measure(), self.whole())
    }

    fn sums(&self) -> &Sums {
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
        self.subject.profile.graph()?.costs.get(self.metric)
    }

    fn inclusive(&self, id: FunctionId) -> Inclusive {
        let Some(graph) = self.subject.profile.graph() else { return Inclusive::FromArcs };
        let of = |costs: &GraphCosts| costs.inclusive.get(id.index()).copied().unwrap_or_default();
        match graph.costs.get(self.metric) {
            Some(costs) if !self.transformed => of(costs),
            // What a file states holds for neither another metric nor a part of the profile.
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

    /// The total, or the least it can be where that is unknown. For ranking.
    pub fn weight(&self, id: FunctionId) -> f64 {
        self.total(id).unwrap_or_else(|| self.sums().total[id.index()])
    }

    /// Calls from other functions.
    pub fn calls(&self, id: FunctionId) -> Option<f64> {
        let calls = self.subject.profile.graph()?.calls[id.index()]?;
        Some(calls as f64 * self.flow()?.kept(id))
    }

    pub fn has_calls(&self) -> bool {
        self.subject.metrics.len() > self.subject.profile.metrics.len()
    }

    /// Whether the profiler measured the cost of each arc.
    pub fn has_measured_arcs(&self) -> bool {
        self.graph_costs().is_some_and(|costs| costs.arcs.is_some())
    }

    /// Whether a transform has shared out a graph's self costs, which makes them estimates.
    pub fn is_rescaled(&self) -> bool {
        self.transformed && self.flow().is_some()
    }

    /// Whether a total was worked out, and could be otherwise.
    pub fn is_estimate(&self, id: FunctionId) -> bool {
        let Some(flow) = self.flow() else { return false };
        if self.transformed {
            return self.weight(id) > 0.0;
        }
        match self.has_measured_arcs() {
            true => {
                flow.cycle_of[id.index()].is_some() && self.inclusive(id) == Inclusive::FromArcs
            }
            false => self.weight(id) > self.own(id),
        }
    }

    /// There are none for stacks, after a transform, or if arcs are missing.
    fn bounds(&self) -> Option<&Bounds> {
        let bounds = self.bounds.get_or_init(|| {
            let (flow, graph) = self.flow().zip(self.subject.profile.graph())?;
            let from_arcs =
                graph.costs[0].inclusive.iter().all(|&total| total == Inclusive::FromArcs);
            if self.transformed || !(from_arcs || self.has_measured_arcs()) {
                return None;
            }
            let shape = self.subject.shape(graph);
            let blamed = flow.cycles.iter().filter(|cycle| cycle.blame.is_some());
            Some(Bounds {
                least: shape.least_totals(&self.sums().own),
                blamed: shape.reaching(blamed.map(|cycle| cycle.members[0].0)),
            })
        });
        bounds.as_ref()
    }

    /// For each of `ids`, the range of its total, unless that is measured or cannot be bounded.
    pub fn ranges(&self, ids: &[FunctionId]) -> Vec<Option<Range>> {
        let has_range = |&id: &FunctionId| !self.has_measured_arcs() || self.is_estimate(id);
        let bounds = ids.iter().any(has_range).then(|| self.bounds()).flatten();
        let Some((bounds, graph)) = bounds.zip(self.subject.profile.graph()) else {
            return vec![None; ids.len()];
        };
        let nodes: Vec<u32> = ids.iter().map(|id| id.0).collect();
        let greatest = self.subject.shape(graph).greatest_totals(&self.sums().own, &nodes);
        let range = |(&id, greatest): (&FunctionId, f64)| {
            let least = bounds.least[id.index()].min(greatest);
            let replaces_estimate =
                bounds.blamed[id.index()] && greatest - least > 0.05 * self.whole();
            has_range(&id).then_some(Range { least, greatest, replaces_estimate })
        };
        ids.iter().zip(greatest).map(range).collect()
    }

    /// Whether a function's total rests on cost that gprof charged to the wrong symbol.
    pub fn is_doubtful(&self, id: FunctionId) -> bool {
        let Some(flow) = self.flow() else { return false };
        let doubtful = self.doubtful.get_or_init(|| {
            let is_wrong =
                |id| self.own(id) > 0.0 && self.names().impostor(id) == Some(Impostor::StartUp);
            let wrong = self.names().ids().map(|id| if is_wrong(id) { self.own(id) } else { 0.0 });
            let wrong: Vec<f64> = wrong.collect();
            if wrong.iter().any(|&cost| cost > 0.0) { flow.totals_of(&wrong) } else { Vec::new() }
        });
        doubtful.get(id.index()).is_some_and(|&cost| cost > DOUBTFUL_PART * self.weight(id))
    }
}

fn call_counts(graph: &Graph) -> Vec<f64> {
    graph.calls.iter().map(|calls| calls.unwrap_or(0) as f64).collect()
}
