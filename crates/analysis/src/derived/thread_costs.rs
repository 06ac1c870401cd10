//! What each thread of a [`FilteredProfile`] spends, by function.

use callsight_profile::{Figure, FunctionId, GraphThread, Thread, ThreadName};

use super::FilteredProfile;
use crate::names::Wait;

/// Costs by function, sorted by function.
#[derive(Clone, Default)]
pub(crate) struct Tally(Vec<(FunctionId, f64)>);

impl FromIterator<(FunctionId, f64)> for Tally {
    fn from_iter<I: IntoIterator<Item = (FunctionId, f64)>>(costs: I) -> Self {
        let mut costs: Vec<_> = costs.into_iter().filter(|&(_, cost)| cost != 0.0).collect();
        costs.sort_by_key(|&(id, _)| id);
        costs.dedup_by(|next, kept| {
            kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
            next.0 == kept.0
        });
        Self(costs)
    }
}

impl Tally {
    pub fn iter(&self) -> impl Iterator<Item = (FunctionId, f64)> {
        self.0.iter().copied()
    }

    pub fn of(&self, function: FunctionId) -> f64 {
        self.0.binary_search_by_key(&function, |&(id, _)| id).map_or(0.0, |at| self.0[at].1)
    }

    pub fn sum(&self) -> f64 {
        self.iter().fold(0.0, |sum, (_, cost)| sum + cost)
    }

    /// The first of the functions with the most cost.
    pub fn heaviest(&self) -> Option<(FunctionId, f64)> {
        self.iter().reduce(|best, next| if next.1 > best.1 { next } else { best })
    }
}

/// How a function's self cost varies among the threads.
pub(crate) struct Spread {
    /// The least, the mean and the most.
    pub figures: [Figure; 3],
    /// The position, among the chosen threads, of the one with the most.
    pub most_in: usize,
}

impl FilteredProfile {
    /// The chosen threads.
    pub fn threads(&self) -> Vec<ThreadName<'_>> {
        self.stack_tree()
            .map_or_else(|| self.opened.profile.threads(), |tree| tree.stacks().thread_names())
    }

    /// The chosen threads of a graph.
    pub fn graph_threads(&self) -> &[GraphThread] {
        self.opened.profile.graph().map_or(&[], |graph| &graph.threads)
    }

    /// Per chosen thread, its self cost by function.
    pub fn thread_costs(&self) -> &[Tally] {
        self.thread_costs.get_or_init(|| match self.stack_tree() {
            Some(tree) => {
                let stacks = tree.stacks();
                let cost = |node: u32| (stacks.function[node as usize], tree.own(node as usize));
                stacks
                    .threads
                    .iter()
                    .map(|thread| thread.nodes.clone().map(cost).collect())
                    .collect()
            }
            None => self.graph_threads().iter().map(|thread| self.part_of(thread)).collect(),
        })
    }

    /// A thread's part of a graph, with the transforms applied to it as they are to the whole.
    fn part_of(&self, thread: &GraphThread) -> Tally {
        let calls =
            thread.arcs.iter().filter(|arc| self.counts_calls() && arc.caller != arc.callee);
        let recorded = thread
            .own
            .get(self.metric)
            .into_iter()
            .flatten()
            .copied()
            .chain(calls.map(|arc| (arc.callee, arc.calls as f64)));
        match self.call_graph().filter(|_| self.has_transforms()) {
            Some(graph) => self.names().ids().zip(graph.self_costs_of(recorded)).collect(),
            None => recorded.collect(),
        }
    }

    /// The whole cost of the chosen thread at a position.
    pub fn thread_whole(&self, thread: usize) -> f64 {
        self.stack_tree()
            .map_or_else(|| self.thread_costs()[thread].sum(), |tree| tree.of_threads[thread])
    }

    /// What the chosen thread at a position spends in the waits that `counts` accepts.
    pub fn thread_waits(&self, thread: usize, counts: impl Fn(Wait) -> bool) -> f64 {
        let cost =
            |wait: Option<Wait>, cost: f64| if wait.is_some_and(&counts) { cost } else { 0.0 };
        match self.stack_tree().map(|tree| tree.stacks()) {
            Some(stacks) => {
                let nodes = stacks.threads[thread]
                    .nodes
                    .clone()
                    .map(|node| node as usize)
                    .take(self.waits().len());
                nodes.fold(0.0, |sum, node| {
                    sum + cost(self.wait(node), stacks.own[self.metric][node])
                })
            }
            None => self.thread_costs()[thread]
                .iter()
                .fold(0.0, |sum, (id, own)| sum + cost(self.opened.wait(id), own)),
        }
    }

    /// A cost within one thread. A transform shares out those of a graph by estimate.
    pub fn thread_figure(&self, cost: f64) -> Figure {
        self.scale()
            .observed(cost)
            .estimated_if(self.call_graph().is_some() && self.has_transforms() && cost > 0.0)
    }

    /// There is none unless several threads are chosen.
    pub fn spread(&self, id: FunctionId) -> Option<Spread> {
        let costs: Vec<f64> = match self.stack_tree() {
            // Only one function of stacks is ever asked about, so the others are not added up.
            Some(tree) => {
                let stacks = tree.stacks();
                let is_its = |&node: &usize| stacks.function[node] == id;
                let own = |thread: &Thread| {
                    (thread.nodes.start as usize..thread.nodes.end as usize)
                        .filter(is_its)
                        .fold(0.0, |sum, node| sum + tree.own(node))
                };
                stacks.threads.iter().map(own).collect()
            }
            None => self.thread_costs().iter().map(|tally| tally.of(id)).collect(),
        };
        let most_in = (0..costs.len())
            .rev()
            .max_by(|&a, &b| costs[a].total_cmp(&costs[b]))
            .filter(|_| costs.len() > 1)?;
        let least = costs.iter().copied().fold(f64::MAX, f64::min);
        let figures = [least, costs.iter().sum::<f64>() / costs.len() as f64, costs[most_in]];
        Some(Spread { figures: figures.map(|cost| self.thread_figure(cost)), most_in })
    }
}
