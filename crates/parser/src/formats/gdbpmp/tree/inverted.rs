//! Trees printed with `-v`, whose roots are the innermost frames.
//!
//! No header says that a tree is inverted, but each of its paths ends in a spurious `???`.

use callsight_profile::{Cursor, Limit, Marks, NO_PARENT};

use super::rows::WHOLE;
use super::run::{Node, Run};
use crate::formats::shared::samples::Samples;

/// The highest pruning threshold that is considered plausible, in hundredths of a percent.
pub(super) const HIGHEST_THRESHOLD: u32 = WHOLE / 10;

/// Functions in which threads begin. They help to tell an inverted tree from the upright tree of a
/// stripped program, whose paths can also all end in `???`.
const OUTERMOST: [&str; 7] =
    ["main", "_start", "clone", "clone3", "__clone", "__clone3", "thread_start"];

pub(super) fn is_leaf(nodes: &[Node], at: usize) -> bool {
    nodes.get(at + 1).is_none_or(|next| next.parent != at as u32)
}

/// Guesses whether the run was printed with `-v`.
#[inline(never)]
pub(super) fn is_inverted(run: &Run) -> bool {
    let is_outermost = |node: &Node| {
        node.function
            .is_some_and(|function| OUTERMOST.contains(&run.samples.functions.name(function)))
    };
    let (mut roots, mut outermost_roots) = (0, 0);
    let (mut has_false_frame, mut has_named_root, mut ends_outermost) = (false, false, false);
    for thread in &run.threads {
        let nodes = &run.nodes[thread.nodes.clone()];
        let expanded =
            (0..nodes.len()).filter(|&at| !is_leaf(nodes, at)).map(|at| nodes[at].percent);
        let threshold = expanded.fold(HIGHEST_THRESHOLD, u32::min);
        for (at, node) in nodes.iter().enumerate() {
            let parent = nodes.get(node.parent as usize);
            if parent.is_none() {
                roots += u64::from(node.percent);
                outermost_roots += if is_outermost(node) { node.percent.into() } else { 0 };
                has_named_root |= node.function.is_some();
            }
            // A line may only seem to be a leaf if it is the last, or the next one's parent is a
            // guess.
            let is_surely_leaf =
                is_leaf(nodes, at) && nodes.get(at + 1).is_some_and(|next| !next.guessed);
            if node.function.is_some() && is_surely_leaf && node.percent >= threshold {
                return false;
            } else if node.function.is_none()
                && is_leaf(nodes, at)
                && let Some(parent) = parent
            {
                has_false_frame = true;
                ends_outermost |= is_outermost(parent);
            }
        }
        if has_own_samples(nodes) {
            return false;
        }
    }
    let ends_well = run
        .nodes
        .last()
        .is_some_and(|last| last.function.is_none() || last.percent < HIGHEST_THRESHOLD);
    has_false_frame
        && outermost_roots * 10 < roots * 9
        && (ends_outermost || has_named_root && ends_well)
}

/// Whether a named frame has more samples than its children. That never happens in an inverted
/// tree.
fn has_own_samples(nodes: &[Node]) -> bool {
    if nodes.iter().any(|node| node.guessed) {
        return false;
    }
    // Add 1 to each child's figure, because it may have been rounded down.
    let mut below = vec![0u32; nodes.len()];
    for node in nodes.iter().filter(|node| node.parent != NO_PARENT) {
        below[node.parent as usize] = WHOLE.min(below[node.parent as usize] + node.percent + 1);
    }
    // Exempt the last line and its ancestors, whose children may have been cut off.
    let mut open = nodes.len().wrapping_sub(1);
    while let Some(node) = nodes.get(open) {
        below[open] = WHOLE;
        open = node.parent as usize;
    }
    nodes
        .iter()
        .zip(below)
        .any(|(node, below)| node.function.is_some() && below > 0 && below < node.percent)
}

/// Turns inverted paths back into stacks.
#[derive(Default)]
pub(super) struct Righting {
    frames_added: usize,
    /// Some stack lacks its outer frames, which were below the threshold.
    pub lost_callers: bool,
}

impl Righting {
    /// Adds the stack of each node that has samples of its own.
    #[inline(never)]
    pub fn add(
        &mut self,
        samples: &mut Samples,
        thread: Cursor,
        nodes: &[Node],
        own: &[f64],
        unknown: &[u8],
    ) -> Result<(), Limit> {
        for (end, &cost) in nodes.iter().zip(own).filter(|(_, own)| **own > 0.0) {
            let is_false_frame = end.function.is_none() && end.parent != NO_PARENT;
            self.lost_callers |= !is_false_frame;
            let mut next = if is_false_frame { nodes.get(end.parent as usize) } else { Some(end) };
            let (mut at, mut is_guessed) = (thread, is_false_frame && end.guessed);
            while let Some(node) = next {
                self.frames_added += 1;
                if self.frames_added > Limit::NODES {
                    return Err(Limit::Nodes);
                }
                let function = samples.function(node.function, at, unknown)?;
                at = samples.stacks.child(at, function)?;
                // The path is reversed, so a guessed parent makes the next frame uncertain.
                if std::mem::replace(&mut is_guessed, node.guessed) {
                    samples.stacks.mark(at, Marks::GUESSED);
                }
                next = nodes.get(node.parent as usize);
            }
            if is_guessed {
                samples.stacks.mark(at, Marks::GUESSED);
            }
            samples.stacks.add(at, 0, cost);
        }
        Ok(())
    }
}
