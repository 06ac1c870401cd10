//! An open profile, with what is worked out once for it.

use std::cell::OnceCell;
use std::rc::Rc;

use callsight_profile::{Graph, Metric, Profile, Thread};

use crate::derived::GraphStructure;
use crate::names::{Names, Wait, wait_of};

/// The name of the metric that counts calls.
const CALLS: &str = "calls";

/// A profile with its readable names and, for a graph, its cycles and dominators.
pub(crate) struct OpenProfile {
    pub profile: Rc<Profile>,
    pub names: Names,
    /// The profile's metrics, then calls if it has counts.
    pub metrics: Vec<Metric>,
    structure: OnceCell<GraphStructure>,
}

impl OpenProfile {
    pub fn new(profile: Rc<Profile>) -> Self {
        let mut metrics = profile.metrics.clone();
        if profile.graph().is_some_and(has_calls)
            && metrics.iter().all(|metric| metric.name != CALLS)
        {
            metrics.push(Metric::count(CALLS));
        }
        Self { names: Names::new(profile.clone()), profile, metrics, structure: OnceCell::new() }
    }

    pub fn structure(&self, graph: &Graph) -> &GraphStructure {
        self.structure.get_or_init(|| GraphStructure::new(graph, &self.profile.functions))
    }

    /// The threads that can be chosen among.
    pub fn threads(&self) -> &[Thread] {
        self.profile.stacks().map_or(&[], |stacks| &stacks.threads)
    }

    pub fn has_plain_weights(&self) -> bool {
        self.metrics.iter().any(|metric| metric.has_plain_weights)
    }

    /// The whole cost in one of `metrics`.
    pub fn total(&self, metric: usize) -> f64 {
        match self.profile.graph().filter(|_| metric == self.profile.metrics.len()) {
            Some(graph) => graph.calls.iter().flatten().map(|&calls| calls as f64).sum(),
            None => self.profile.total(metric),
        }
    }

    /// The index of the metric with this name. The default is the first, or the call counts if the
    /// first has no cost.
    pub fn metric_named(&self, name: Option<&str>) -> usize {
        let named = self.metrics.iter().position(|metric| Some(&*metric.name) == name);
        let calls = self.profile.metrics.len();
        let only_calls = || calls < self.metrics.len() && self.profile.total(0) == 0.0;
        named.unwrap_or_else(|| if only_calls() { calls } else { 0 })
    }

    /// Per function, what it blocks on. Only wall-clock stacks see a thread that is blocked.
    pub fn waits(&self) -> Vec<Option<Wait>> {
        let functions = &self.profile.functions;
        let Some(stacks) = self.profile.stacks().filter(|_| self.profile.source.wall_clock) else {
            return vec![None; functions.len()];
        };
        let mut is_leaf = vec![true; functions.len()];
        for (&callee, &parent) in stacks.function.iter().zip(&stacks.parent) {
            if let Some(caller) = stacks.function.get(parent as usize) {
                is_leaf[caller.index()] &= functions.is_unknown(callee) || *caller == callee;
            }
        }
        let wait = |id| match self.names.scope_and_name(id) {
            ("", name) => wait_of(name, is_leaf[id.index()]),
            _ => None,
        };
        functions.ids().map(wait).collect()
    }
}

fn has_calls(graph: &Graph) -> bool {
    graph.calls.iter().flatten().any(|&calls| calls > 0)
}
