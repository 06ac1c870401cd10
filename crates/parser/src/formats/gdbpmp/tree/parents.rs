//! Finds the parent of each line: from its indentation if that survived, by search if not.

use callsight_profile::NO_PARENT;

use super::collapsed;
use super::run::{Node, Run, Scale};

#[inline(never)]
pub(super) fn assign(run: &mut Run) {
    let mut is_intact = run.spacing.leading || run.spacing.runs;
    for thread in &run.threads {
        if is_intact {
            let nodes = &mut run.nodes[thread.nodes.clone()];
            by_column(nodes);
            is_intact = run.spacing.is_intact() || is_consistent(nodes, Scale::of(thread, nodes));
        }
    }
    if !is_intact {
        collapsed::recover(run);
    }
}

/// Makes each line a child of the nearest line above it that is indented less.
fn by_column(nodes: &mut [Node]) {
    for at in 1..nodes.len() {
        let mut parent = at as u32 - 1;
        while parent != NO_PARENT && nodes[parent as usize].column >= nodes[at].column {
            parent = nodes[parent as usize].parent;
        }
        nodes[at].parent = parent;
    }
}

/// Whether siblings fit in their parent, and a line has a bar for each ancestor that needs one.
fn is_consistent(nodes: &[Node], scale: Scale) -> bool {
    let mut room: Vec<u64> = nodes.iter().map(|node| scale.twice_most(Some(node))).collect();
    room.push(scale.twice_most(None));
    nodes.iter().all(|node| {
        let room = &mut room[(node.parent as usize).min(nodes.len())];
        let fits = room.checked_sub(scale.twice_least(node)).map(|left| *room = left).is_some();
        let parent = nodes.get(node.parent as usize);
        fits && parent.is_none_or(|parent| {
            node.bars.wrapping_sub(parent.bars) <= 1 && node.column - parent.column <= 2
        })
    })
}
