//! Turns the lines of a run into stacks.

use callsight_profile::{Cursor, Limit, Marks, Metric, NO_PARENT, Problem, Profile, Unit};
use hashbrown::HashSet;

use super::inverted::{HIGHEST_THRESHOLD, Righting, is_inverted, is_leaf};
use super::parents;
use super::run::{DEFAULT_THRESHOLD, Node, Run, Scale, Thread};
use crate::formats::shared::samples::{Samples, UNKNOWN};

pub(super) fn profile(mut run: Run) -> Result<Profile, Limit> {
    parents::assign(&mut run);
    let mut righting = is_inverted(&run).then(Righting::default);
    let Run { mut samples, threads, nodes: all_nodes, unknown, unread, .. } = run;
    let unknown = if unknown.is_empty() { UNKNOWN } else { &unknown };
    let (mut cut_off, mut overfull) = (None, None);
    for thread in &threads {
        let nodes = &all_nodes[thread.nodes.clone()];
        let costs = Costs::of(thread, nodes);
        let is_cut =
            thread.breaks_off || costs.is_short || nodes.last().is_some_and(|last| last.bars > 0);
        cut_off = cut_off.or(is_cut.then_some(thread));
        overfull = overfull.or(costs.is_overfull.then_some(thread));
        let root = samples.stacks.numbered_thread(&thread.name, thread.number)?;
        samples.stacks.add(root, 0, costs.frameless);
        match &mut righting {
            Some(righting) => righting.add(&mut samples, root, nodes, &costs.own, unknown)?,
            None => add_upright(&mut samples, root, nodes, &costs.own, unknown, is_cut)?,
        }
    }

    let metric = match threads[0].samples {
        Some(_) => Metric::samples(),
        None => Metric::new("time", Unit::Percent),
    };
    let mut profile = samples.into_profile("gdbpmp", metric)?;
    let problems = &mut profile.problems;
    problems.extend(
        cut_off.map(|thread| Problem::CutOff { line: thread.last_line, part: tree_of(thread) }),
    );
    if let Some(thread) = overfull {
        problems.push(Problem::Missing(format!(
            "In {}, which ends at line {}, some callees add up to more than their caller and were \
             scaled down to fit. Lines may be missing: open the profiler's unedited output.",
            tree_of(thread),
            thread.last_line
        )));
    }
    if righting.is_some_and(|righting| righting.lost_callers) {
        problems.push(Problem::Missing(
            "This inverted tree leaves out the callers of its smallest branches, so some stacks \
             lack their outer frames. Print it without -v, or open gdbpmp's saved file."
                .to_owned(),
        ));
    }
    problems.extend(unread.into_problem());
    Ok(profile)
}

fn tree_of(thread: &Thread) -> String {
    thread.number.map_or("the tree".to_owned(), |number| format!("the tree of thread {number}"))
}

/// One thread's figures, in samples or, without a count, in percent.
struct Costs {
    own: Vec<f64>,
    frameless: f64,
    /// The roots fall short of the thread by more than rounding explains.
    is_short: bool,
    /// Some children exceed their parent by more than rounding explains.
    is_overfull: bool,
}

impl Costs {
    /// Works out self costs from the inclusive percentages that the tree prints.
    #[inline(never)]
    fn of(thread: &Thread, nodes: &[Node]) -> Self {
        let scale = Scale::of(thread, nodes);
        let total = thread.samples.map_or(100.0, |samples| samples as f64);
        let unit = total / f64::from(scale.whole);
        // The vectors below have a cell per node, and a last cell for the thread.
        let cell = |node: &Node| (node.parent as usize).min(nodes.len());
        let mut below = vec![(0u64, 0u64); nodes.len() + 1];
        for node in nodes {
            let (sum, children) = &mut below[cell(node)];
            (*sum, *children) = (*sum + u64::from(scale.value(node)), *children + 1);
        }
        let rounding = |children: u64| if scale.is_exact { 0 } else { children / 2 + 1 };
        let mut is_overfull = false;
        // Rounded children can add up to a little more than their parent, and then shrink to fit.
        let mut divide = |value: u32, unit: f64, (sum, children): (u64, u64)| {
            let value = u64::from(value);
            is_overfull |= sum > value + rounding(children);
            let unit_below = if sum > value { unit * value as f64 / sum as f64 } else { unit };
            (value.saturating_sub(sum) as f64 * unit, unit_below)
        };
        let mut units = vec![0.0; nodes.len() + 1];
        let frameless;
        (frameless, units[nodes.len()]) = divide(scale.whole, unit, below[nodes.len()]);
        let mut own = vec![0.0; nodes.len()];
        for (at, node) in nodes.iter().enumerate() {
            (own[at], units[at]) = divide(scale.value(node), units[cell(node)], below[at]);
        }
        // A thread with no rows and no sample count may never have been sampled, so it has no cost.
        if nodes.is_empty() && thread.samples.is_none_or(|samples| samples == 0) {
            return Self { own, frameless: 0.0, is_short: false, is_overfull };
        }
        let (sum, roots) = below[nodes.len()];
        Self { own, frameless, is_short: sum + rounding(roots) < scale.whole.into(), is_overfull }
    }
}

/// Adds a tree that is not inverted, and marks the nodes that are guessed or pruned.
#[inline(never)]
fn add_upright(
    samples: &mut Samples,
    thread: Cursor,
    nodes: &[Node],
    own: &[f64],
    unknown: &[u8],
    is_cut: bool,
) -> Result<(), Limit> {
    let threshold = threshold(nodes);
    let mut cursors = Vec::with_capacity(nodes.len());
    for (at, node) in nodes.iter().enumerate() {
        let parent = cursors.get(node.parent as usize).copied().unwrap_or(thread);
        let function = samples.function(node.function, parent, unknown)?;
        let cursor = samples.stacks.push(parent, function)?;
        if node.guessed {
            samples.stacks.mark(cursor, Marks::GUESSED);
        }
        if node.percent < threshold && is_leaf(nodes, at) {
            samples.stacks.mark(cursor, Marks::PRUNED);
        }
        cursors.push(cursor);
    }
    for (&cursor, &cost) in cursors.iter().zip(own) {
        samples.stacks.add(cursor, 0, cost);
    }
    // If the tree is cut off, the self cost of the last line and its ancestors may belong to
    // callees that are missing.
    let mut open = if is_cut { nodes.len().wrapping_sub(1) } else { NO_PARENT as usize };
    while let Some(node) = nodes.get(open) {
        if own[open] > 0.0 {
            samples.stacks.mark(cursors[open], Marks::PRUNED);
        }
        open = node.parent as usize;
    }
    Ok(())
}

/// Infers the percent below which lines were printed without their children. No tool states it.
fn threshold(nodes: &[Node]) -> u32 {
    /// How many distinct small functions must be childless, under at least half as many callers, to
    /// show that the tree was pruned.
    const CONVINCING: usize = 8;
    let expanded = nodes.iter().filter_map(|node| nodes.get(node.parent as usize));
    let least_expanded = expanded.map(|parent| parent.percent).fold(HIGHEST_THRESHOLD, u32::min);
    let mut small = nodes.iter().filter(|node| node.percent < least_expanded);
    let (mut functions, mut parents) = (HashSet::new(), HashSet::new());
    let is_convincing = small.any(|node| {
        functions.insert(node.function);
        parents.insert(node.parent);
        functions.len() >= CONVINCING && parents.len() >= CONVINCING / 2
    });
    match least_expanded {
        _ if is_convincing => least_expanded,
        DEFAULT_THRESHOLD.. => DEFAULT_THRESHOLD,
        _ => 0,
    }
}
