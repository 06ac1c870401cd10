//! How much work each thread has, which is what an imbalance is judged by.

use callsight_profile::{FunctionId, ThreadName};

use crate::derived::{FilteredProfile, Owners, StackTree, Tally};
use crate::names::Wait;

/// What one thread has to do: its cost, without idling and waiting at barriers.
#[derive(Default)]
pub(super) struct Load {
    pub by_function: Tally,
    pub sum: f64,
    pub idle: f64,
    pub at_barrier: f64,
    /// The positions of its first and last sample.
    pub lifetime: Option<(f64, f64)>,
}

/// The loads of the chosen threads.
pub(super) struct Loads<'a> {
    pub filtered: &'a FilteredProfile,
    pub names: Vec<ThreadName<'a>>,
    pub threads: Vec<Load>,
    /// Per node of stacks, its part of its thread's load.
    pub of_nodes: Vec<f64>,
}

fn is_load(wait: Option<Wait>) -> bool {
    wait.is_none_or(|wait| !wait.is_idle() && !wait.is_barrier())
}

/// The one thread that runs `main`, if only one does.
fn lone_main(
    filtered: &FilteredProfile,
    runs: impl Fn(usize, FunctionId) -> bool,
    threads: usize,
) -> Option<usize> {
    let functions = &filtered.opened.profile.functions;
    let main = functions.find("main").or_else(|| functions.find("MAIN__"))?;
    let mut running = (0..threads).filter(|&thread| runs(thread, main));
    running.next().filter(|_| running.next().is_none())
}

impl<'a> Loads<'a> {
    pub fn of(filtered: &'a FilteredProfile) -> Self {
        filtered
            .stack_tree()
            .map_or_else(|| Self::of_graph(filtered), |tree| Self::of_stacks(filtered, tree))
    }

    fn of_graph(filtered: &'a FilteredProfile) -> Self {
        let parts = filtered.graph_threads();
        let main = lone_main(
            filtered,
            |thread, main| parts[thread].arcs.iter().any(|arc| arc.caller == main),
            parts.len(),
        );
        let load = |(thread, costs): (usize, &Tally)| {
            let by_function: Tally = costs
                .iter()
                .filter(|&(id, _)| is_load(filtered.opened.wait(id)) && Some(thread) != main)
                .collect();
            Load {
                sum: by_function.sum(),
                at_barrier: if Some(thread) == main {
                    0.0
                } else {
                    costs.sum() - by_function.sum()
                },
                by_function,
                ..Load::default()
            }
        };
        let threads = filtered.thread_costs().iter().enumerate().map(load).collect();
        Self { filtered, names: filtered.threads(), threads, of_nodes: Vec::new() }
    }

    fn of_stacks(filtered: &'a FilteredProfile, tree: &StackTree) -> Self {
        let (stacks, owners) = (tree.stacks(), Owners::new(tree.stacks(), &filtered.opened));
        let own = &stacks.own[filtered.metric];
        let mut of_nodes: Vec<f64> = (0..own.len())
            .map(|node| if is_load(filtered.wait(node)) { own[node] } else { 0.0 })
            .collect();
        let nodes = |thread: usize| stacks.threads[thread].nodes.clone().map(|node| node as usize);
        // The main thread has work of its own. Only what it does as one of the pool counts.
        let main = lone_main(
            filtered,
            |thread, main| nodes(thread).any(|node| stacks.function[node] == main),
            stacks.threads.len(),
        );
        if let Some(main) = main {
            let mut is_entry = vec![false; filtered.names().ids().len()];
            let mut next = 0;
            while next < own.len() {
                let is_outermost = !stacks.threads[main].nodes.contains(&(next as u32))
                    && owners.can_own(stacks.function[next]);
                is_entry[stacks.function[next].index()] |= is_outermost;
                next = if is_outermost { tree.end[next] as usize } else { next + 1 };
            }
            let mut pooled_until = 0;
            for node in nodes(main) {
                pooled_until = pooled_until.max(if is_entry[stacks.function[node].index()] {
                    tree.end[node] as usize
                } else {
                    0
                });
                of_nodes[node] *= f64::from(node < pooled_until);
            }
        }
        let load = |thread: usize| {
            let by_function: Tally =
                nodes(thread).map(|node| (stacks.function[node], of_nodes[node])).collect();
            let waited = |is: fn(Wait) -> bool| filtered.thread_waits(thread, is);
            let times = tree.samples(&stacks.threads[thread]).map(|samples| &samples.time);
            let lifetime = times.map(|times| (times[0], times[times.len() - 1]));
            Load {
                sum: by_function.sum(),
                by_function,
                idle: waited(Wait::is_idle),
                at_barrier: waited(Wait::is_barrier),
                lifetime,
            }
        };
        let threads = (0..stacks.threads.len()).map(load).collect();
        Self { filtered, names: filtered.threads(), threads, of_nodes }
    }
}
