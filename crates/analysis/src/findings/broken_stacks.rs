//! Stacks that lost their callers, as they do in code built without frame pointers.

use callsight_profile::{FunctionId, NO_PARENT};

use super::Finding;
use super::unnamed::{lacking, unnamed_share};
use crate::derived::{FilteredProfile, StackTree};
use crate::names::{Names, file_name, is_entry_point, is_kernel, is_parallel_runtime};
use crate::text::rough_percent;

/// A few broken stacks are usual, since system libraries have no frame pointers.
const NOTABLE_SHARE: f64 = 0.3;

/// The share of the cost whose stacks are broken, and the heaviest function on them, if that share
/// is notable. Transforms cut stacks on purpose, so `recorded` must have none.
pub(super) fn broken_share(recorded: &FilteredProfile) -> Option<(f64, FunctionId)> {
    *recorded.broken_share.get_or_init(|| find_broken(recorded))
}

#[inline(never)]
fn find_broken(recorded: &FilteredProfile) -> Option<(f64, FunctionId)> {
    let (tree, names) = (recorded.stack_tree()?, recorded.names());
    let (stacks, profile) = (tree.stacks(), &recorded.opened.profile);
    if !profile.source.records_callers {
        return None;
    }
    let is_unknown = |node: usize| profile.functions.is_unknown(stacks.function[node]);
    let is_user = |node: usize| !is_kernel(&profile.functions, stacks.function[node]);
    let mut entries = vec![None; names.ids().len()];
    let mut costs = vec![0.0; names.ids().len()];
    let mut add_subtree = |top: usize| {
        for node in top..tree.end[top] as usize {
            costs[stacks.function[node].index()] += tree.own(node);
        }
    };
    for root in (0..stacks.parent.len()).filter(|&node| stacks.parent[node] == NO_PARENT) {
        let subtree = || root..tree.end[root] as usize;
        let is_entry = |node: usize| {
            let id = stacks.function[node];
            *entries[id.index()].get_or_insert_with(|| {
                // This spares splitting the long names of C++, none of which is an entry point.
                names.full(id).len() < 48 && is_entry_point(names.scope_and_name(id).1)
            })
        };
        let calls_user_code = || subtree().skip(1).any(|node| is_user(node) && !is_unknown(node));
        // These libraries start threads and have no frame pointers, so only their own callers are lost.
        let is_starter = |node: usize| {
            let module = profile
                .functions
                .module(stacks.function[node])
                .map_or("", |module| file_name(&module.path));
            is_parallel_runtime(module)
                || module.starts_with("libstdc++")
                || module.starts_with("libc++")
        };
        let starts_thread = || {
            subtree().find(|&node| !is_unknown(node)).is_some_and(is_starter)
                && subtree().any(|node| is_user(node) && !is_unknown(node) && !is_starter(node))
        };
        if subtree().any(is_entry) {
            skipped_main(tree, names, root).into_iter().for_each(&mut add_subtree);
        } else if is_user(root) && !starts_thread() && (is_unknown(root) || !calls_user_code()) {
            add_subtree(root);
        }
    }
    let share = recorded.scale().share(costs.iter().sum());
    let heaviest = names.ids().max_by(|a, b| costs[a.index()].total_cmp(&costs[b.index()]))?;
    (share >= NOTABLE_SHARE).then_some((share, heaviest))
}

/// The functions under `root` that seem to be called by the code that really calls only `main`.
fn skipped_main(tree: &StackTree, names: &Names, root: usize) -> Vec<usize> {
    let stacks = tree.stacks();
    let name = |node: usize| names.scope_and_name(stacks.function[node]).1;
    // libc's start-up code lies within a few frames of the root.
    let mut level = vec![root];
    let mut skipping = Vec::new();
    for _ in 0..4 {
        let calls_main =
            |node: &usize| names.full(stacks.function[*node]).starts_with("__libc_start_call_main");
        let is_skipping = |&node: &usize| {
            !is_entry_point(name(node))
                && !name(node).contains("exit")
                && !name(node).starts_with('?')
        };
        let (callers, others): (Vec<usize>, _) = level.iter().partition(|node| calls_main(node));
        skipping
            .extend(callers.into_iter().flat_map(|node| tree.children(node)).filter(is_skipping));
        level = others.into_iter().flat_map(|node| tree.children(node)).collect();
    }
    skipping
}

pub(super) fn broken_stacks(filtered: &FilteredProfile) -> Option<Finding> {
    let (share, heaviest) = broken_share(filtered.untransformed())?;
    // Without names and unwind tables, there is no telling whether the recording is at fault.
    if unnamed_share(&lacking(filtered.untransformed())) >= NOTABLE_SHARE {
        return None;
    }
    let finding = Finding::new(
        "broken-stacks",
        format!("{} of the stacks are broken", rough_percent(share)),
        "They do not lead back to where the program or thread started, as happens in code built without frame pointers. Totals and callers are wrong.",
        "Build with -fno-omit-frame-pointer. If you did, record with perf record --call-graph dwarf, since optimised functions that call nothing may still make no frame.",
    );
    Some(finding.about(filtered, heaviest))
}
