//! Which functions and stacks are waits, and not work.

use callsight_profile::{Evidence, FunctionId, Graph, Stacks};

use super::{FilteredProfile, OpenProfile, Owners};
use crate::names::{
    Wait, file_name, is_idle_loop, is_kernel, is_lock_call, is_parallel_runtime, says_it_waits,
    spin_of, wait_of,
};

/// Per function, what it waits for. It is empty if none does.
///
/// Only wall-clock stacks see a thread that is blocked. Other profilers see just the waits that use
/// the CPU, which need a second thread.
pub(super) fn of_functions(opened: &OpenProfile) -> Vec<Option<Wait>> {
    let (profile, functions) = (&opened.profile, &opened.profile.functions);
    if !profile.source.wall_clock && profile.threads().len() < 2 {
        return Vec::new();
    }
    let mut is_leaf = vec![profile.source.wall_clock; functions.len()];
    if let Some(stacks) = profile.stacks().filter(|_| profile.source.wall_clock) {
        for (&callee, &parent) in stacks.function.iter().zip(&stacks.parent) {
            if let Some(caller) = stacks.function.get(parent as usize) {
                is_leaf[caller.index()] &= functions.is_unknown(callee) || *caller == callee;
            }
        }
    }
    let hints = ["ait", "arrier", "_lock", "pinLock", "pinlock", "ntil", "rogress", "yield"]
        .map(memchr::memmem::Finder::new);
    let wait = |id: FunctionId| {
        let full = opened.names.full(id);
        if is_kernel(functions, id) && is_idle_loop(full) {
            return Some(Wait::Sleep);
        }
        // Splitting every name of a large profile would delay its first view.
        let may_wait = profile.source.wall_clock
            || hints.iter().any(|hint| hint.find(full.as_bytes()).is_some());
        let named = (may_wait && !functions.is_unknown(id) && !is_kernel(functions, id))
            .then(|| opened.names.scope_and_name(id));
        let by_name = named.and_then(|(scope, name)| {
            let blocks = wait_of(name, is_leaf[id.index()]).filter(|_| scope.is_empty());
            blocks
                .filter(|&wait| profile.source.wall_clock || wait == Wait::Lock)
                .or_else(|| spin_of(scope, name))
                .or_else(|| {
                    (!profile.source.wall_clock && says_it_waits(name)).then_some(Wait::Runtime)
                })
        });
        let in_runtime = || {
            functions.module(id).is_some_and(|module| is_parallel_runtime(file_name(&module.path)))
        };
        by_name.or_else(|| in_runtime().then_some(Wait::Runtime))
    };
    let mut waits: Vec<_> = functions.ids().map(wait).collect();
    if waits.iter().all(Option::is_none) && !profile.source.marks_lock_waits {
        return Vec::new();
    }
    if let Evidence::Graph(graph) = &profile.evidence {
        add_helpers(graph, &mut waits);
    }
    waits
}

/// Flags the functions that only barriers call.
fn add_helpers(graph: &Graph, waits: &mut [Option<Wait>]) {
    let mut only_waits_call = vec![None; waits.len()];
    for arc in graph.arcs.iter().filter(|arc| arc.caller != arc.callee) {
        *only_waits_call[arc.callee.index()].get_or_insert(true) &=
            waits[arc.caller.index()] == Some(Wait::Barrier);
    }
    for (wait, _) in waits.iter_mut().zip(only_waits_call).filter(|(_, only)| *only == Some(true)) {
        wait.get_or_insert(Wait::Barrier);
    }
}

/// Per node, what a thread waits for if that is its innermost frame. It is empty if none waits.
pub(super) fn of_nodes(opened: &OpenProfile, stacks: &Stacks) -> Vec<Option<Wait>> {
    let waits = opened.waits();
    if waits.is_empty() {
        return Vec::new();
    }
    let owners = Owners::new(stacks, opened);
    let mut states: Vec<Option<Wait>> = Vec::with_capacity(stacks.parent.len());
    for (node, (&function, &parent)) in stacks.function.iter().zip(&stacks.parent).enumerate() {
        let above = states.get(parent as usize).copied().flatten();
        if let Some(folded) = Wait::in_marks(stacks.marks[node]) {
            states.push(Some(folded));
            continue;
        }
        states.push(match (above, waits[function.index()]) {
            (_, Some(Wait::Lock)) => Some(Wait::Lock),
            _ if opened.profile.source.marks_lock_waits && stacks.frame(node).lock.is_some() => {
                Some(Wait::Lock)
            }
            // An interrupt of an idle CPU is work.
            (Some(Wait::Sleep), None) if !opened.profile.source.wall_clock => None,
            (Some(Wait::Runtime), _) if owners.can_own(function) => None,
            (
                None | Some(Wait::System),
                Some(wait @ (Wait::Signal | Wait::System | Wait::Barrier)),
            ) => {
                // Locks are built from futexes, condition variables and spin loops.
                let mut wrappers = owners
                    .wrappers(node)
                    .map(|node| opened.names.scope_and_name(stacks.function[node]));
                Some(if wrappers.any(|(scope, name)| is_lock_call(scope, name)) {
                    Wait::Lock
                } else {
                    wait
                })
            }
            (None | Some(Wait::System), Some(wait)) => Some(wait),
            (above, _) => above,
        });
    }
    states
}

/// The lock that some nodes, innermost first, are taking. A name is preferred to an address, and the
/// outermost frame has the lock as the program knows it, not a field within it.
pub(crate) fn lock_of(stacks: &Stacks, nodes: impl Iterator<Item = usize>) -> Option<u32> {
    nodes
        .filter_map(|node| stacks.frame(node).lock)
        .max_by_key(|&lock| !stacks.locks.get(lock).starts_with("0x"))
}

impl FilteredProfile {
    /// Per function, how much of its self cost is idle and how much is blocked. It is empty if none is.
    pub fn waited(&self) -> &[Waited] {
        self.waited.get_or_init(|| {
            let Some(tree) = self.stack_tree().filter(|_| !self.waits().is_empty()) else {
                return Vec::new();
            };
            let mut waited = vec![Waited::default(); self.names().ids().len()];
            for (node, wait) in
                self.waits().iter().enumerate().filter_map(|(node, &wait)| Some((node, wait?)))
            {
                let sums = &mut waited[tree.stacks().function[node].index()];
                *if wait.is_idle() { &mut sums.idle } else { &mut sums.blocked } += tree.own(node);
            }
            waited
        })
    }
}

/// The parts of a function's self cost that are waiting.
#[derive(Clone, Copy, Default)]
pub(crate) struct Waited {
    pub idle: f64,
    pub blocked: f64,
}
