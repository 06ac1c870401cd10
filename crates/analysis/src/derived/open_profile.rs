//! An open profile, with what is worked out once for it.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use callsight_profile::{Evidence, Graph, Metric, Profile, Stacks};

use super::{GraphStructure, Timing, waiting};
use crate::names::{Names, Wait};

/// The name of the metric that counts calls.
const CALLS: &str = "calls";

/// A profile with its readable names and, for a graph, its cycles and dominators.
pub(crate) struct OpenProfile {
    pub profile: Rc<Profile>,
    pub names: Names,
    /// The profile's metrics, then calls if it has counts.
    pub metrics: Vec<Metric>,
    /// The whole cost in each of the profile's metrics.
    totals: Vec<OnceCell<f64>>,
    structure: OnceCell<GraphStructure>,
    timing: OnceCell<Option<Timing>>,
    has_frame_lines: OnceCell<bool>,
    waits: OnceCell<Vec<Option<Wait>>>,
    /// Per function, whether it is the user's own, once that has been asked.
    pub(super) can_own: Vec<Cell<Option<bool>>>,
}

impl OpenProfile {
    pub fn new(profile: Rc<Profile>) -> Self {
        let mut metrics = profile.metrics.clone();
        if profile.graph().is_some_and(has_calls)
            && metrics.iter().all(|metric| metric.name != CALLS)
        {
            metrics.push(Metric::count(CALLS));
        }
        let (structure, timing, has_frame_lines, waits) = Default::default();
        let can_own = vec![Cell::new(None); profile.functions.len()];
        let totals = vec![OnceCell::new(); metrics.len()];
        Self {
            names: Names::new(profile.clone()),
            totals,
            profile,
            metrics,
            structure,
            timing,
            has_frame_lines,
            waits,
            can_own,
        }
    }

    /// This profile with only the threads of its `graph` that `is_chosen` accepts by position.
    pub fn of_threads(&self, graph: &Graph, is_chosen: impl Fn(usize) -> bool) -> Self {
        let chosen: Vec<_> = graph
            .threads
            .iter()
            .enumerate()
            .filter(|&(at, _)| is_chosen(at))
            .map(|(_, thread)| thread)
            .collect();
        let sum = Graph::sum_of(&chosen, graph.calls.len(), graph.costs.len());
        let part = Graph {
            threads: chosen.into_iter().cloned().collect(),
            thread_kind: graph.thread_kind,
            ..sum
        };
        let opened = Self::new(Rc::new(self.profile.with_evidence(Evidence::Graph(part))));
        Self { metrics: self.metrics.clone(), waits: self.waits().to_vec().into(), ..opened }
    }

    /// How its samples lie in time, if it has their order.
    pub fn timing(&self) -> Option<&Timing> {
        self.timing.get_or_init(|| Timing::of(&self.profile)).as_ref()
    }

    /// Whether it has stacks whose frames have source lines.
    pub fn has_frame_lines(&self) -> bool {
        *self.has_frame_lines.get_or_init(|| self.profile.stacks().is_some_and(Stacks::has_lines))
    }

    pub fn structure(&self, graph: &Graph) -> &GraphStructure {
        self.structure.get_or_init(|| GraphStructure::new(&self.profile, graph))
    }

    pub fn has_plain_weights(&self) -> bool {
        self.metrics.iter().any(|metric| metric.has_plain_weights)
    }

    /// The whole cost in one of `metrics`.
    pub fn total(&self, metric: usize) -> f64 {
        match self.profile.graph().filter(|_| metric == self.profile.metrics.len()) {
            Some(graph) => graph.calls.iter().flatten().map(|&calls| calls as f64).sum(),
            None => *self.totals[metric].get_or_init(|| self.profile.total(metric)),
        }
    }

    /// The index of the metric with this name. The default is the first, or the call counts if the
    /// first has no cost.
    pub fn metric_named(&self, name: Option<&str>) -> usize {
        let named = self.metrics.iter().position(|metric| Some(&*metric.name) == name);
        let calls = self.profile.metrics.len();
        let only_calls = || calls < self.metrics.len() && self.total(0) == 0.0;
        named.unwrap_or_else(|| if only_calls() { calls } else { 0 })
    }

    /// Per function, what it waits for. It is empty if none does.
    pub fn waits(&self) -> &[Option<Wait>] {
        self.waits.get_or_init(|| waiting::of_functions(self))
    }

    pub fn wait(&self, id: callsight_profile::FunctionId) -> Option<Wait> {
        self.waits().get(id.index()).copied().flatten()
    }
}

fn has_calls(graph: &Graph) -> bool {
    graph.calls.iter().flatten().any(|&calls| calls > 0)
}
