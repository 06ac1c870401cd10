//! Finds every way to read a tree that has lost its spaces.
//!
//! Bars survive, and a line has one for each ancestor with a later sibling. So the lines with the
//! same number of bars under one such ancestor form a *level*, which can be solved on its own:
//!
//! ```text
//! + 100% main        The level without bars is main, a, c, d.
//! + 60% a            Its groups of siblings are [main], [a, c], [d].
//! | + 50% b          The bar shows that a has a later sibling, which must be c.
//! + 40% c
//! + 30% d            There is no room for d beside c, so it is c's child.
//! ```
//!
//! A *reading* cuts the level into consecutive groups of siblings. Each group holds the children of
//! the last line of the group before. A backward pass finds the cuts from which a reading can be
//! completed, and a forward pass those that can be reached. That gives every possible parent of
//! every line in O(n log n), however many readings there are.

use callsight_profile::{FunctionsBuilder, NO_PARENT};

use super::rows::WHOLE;
use super::run::{DEFAULT_THRESHOLD, Node, Run, Scale, Thread};

/// Assumptions about how the tree was printed. An option or a fork of the tool can break either.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    /// Lines below the default threshold have no children.
    prunes: bool,
    /// Siblings of equal value are in descending order of name.
    sorts_ties: bool,
}

pub(super) const STRICTEST_FIRST: [Rules; 4] = [
    Rules { prunes: true, sorts_ties: true },
    Rules { prunes: false, sorts_ties: true },
    Rules { prunes: true, sorts_ties: false },
    Rules { prunes: false, sorts_ties: false },
];

/// The lines under one ancestor that have the same number of bars.
pub(super) struct Level {
    /// The line that the first group is under.
    parent: u32,
    pub lines: Vec<u32>,
}

/// The search for the readings of one thread, under one set of rules.
pub(super) struct Search<'a> {
    nodes: &'a [Node],
    names: &'a FunctionsBuilder,
    unknown: &'a [u8],
    pub scale: Scale,
    rules: Rules,
}

/// The readings of a level, by position in it.
pub(super) struct Readings {
    /// Whether a group can start here and the rest of the level still be read. True at the end.
    pub can_start: Vec<bool>,
    /// Where that group ends at the latest, exclusive.
    pub last_end: Vec<u32>,
}

/// Divides the lines of a thread into levels.
pub(super) fn levels(nodes: &[Node]) -> Vec<Level> {
    let mut levels: Vec<Level> = Vec::new();
    // The levels that can still go on, with their numbers of bars.
    let mut open: Vec<(u32, usize)> = Vec::new();
    for (at, node) in nodes.iter().enumerate() {
        while open.pop_if(|(bars, _)| *bars > node.bars).is_some() {}
        match open.last() {
            Some(&(bars, level)) if bars == node.bars => levels[level].lines.push(at as u32),
            outer => {
                let parent = outer.and_then(|&(_, level)| levels[level].lines.last());
                let level =
                    Level { parent: parent.copied().unwrap_or(NO_PARENT), lines: vec![at as u32] };
                open.push((node.bars, levels.len()));
                levels.push(level);
            }
        }
    }
    levels
}

impl Level {
    /// The parent of a group that starts at this position.
    pub fn parent_of_group(&self, start: usize) -> u32 {
        start.checked_sub(1).map_or(self.parent, |before| self.lines[before])
    }

    /// Whether this line must be a sibling of the level's previous line. It must if deeper lines
    /// lie between them, because their bar promises a later sibling.
    pub fn is_owed(&self, position: usize) -> bool {
        position > 0 && self.lines[position - 1] + 1 != self.lines[position]
    }
}

impl<'a> Search<'a> {
    pub fn new(run: &'a Run, thread: &Thread, mut rules: Rules) -> Self {
        let nodes = &run.nodes[thread.nodes.clone()];
        // With over 10,000 samples, equal percentages can hide different counts.
        rules.sorts_ties &= thread.samples.is_none_or(|samples| samples <= WHOLE.into());
        Self {
            nodes,
            names: &run.samples.functions,
            unknown: &run.unknown,
            scale: Scale::of(thread, nodes),
            rules,
        }
    }

    pub fn readings(&self, level: &Level) -> Readings {
        let count = level.lines.len();
        let node = |position: usize| &self.nodes[level.lines[position] as usize];
        let mut sums = vec![0; count + 1];
        (0..count).for_each(|at| sums[at + 1] = sums[at] + self.scale.twice_least(node(at)));

        let mut can_start = vec![true; count + 1];
        let mut last_end = vec![0; count];
        // Per position, the first one from there on at which a group can start.
        let mut next_start = vec![count; count + 1];
        let mut ordered_until = count;
        for start in (0..count).rev() {
            let parent = self.nodes.get(level.parent_of_group(start) as usize);
            let room = sums[start] + self.scale.twice_most(parent);
            let fitting = sums[start + 1..=ordered_until].partition_point(|&sum| sum <= room);
            last_end[start] = (start + fitting) as u32;
            can_start[start] = next_start[start + 1] <= start + fitting
                && parent.is_none_or(|parent| self.may_have_children(parent))
                && (start == 0
                    || !level.is_owed(start) && !keeps_depth(node(start - 1), node(start)));
            next_start[start] = if can_start[start] { start } else { next_start[start + 1] };
            if start > 0
                && !self.may_be_siblings(node(start - 1), node(start), level.is_owed(start))
            {
                ordered_until = start;
            }
        }
        // A group can end only where the next can start.
        let mut previous_start = next_start;
        (0..=count).for_each(|at| {
            previous_start[at] = if can_start[at] || at == 0 { at } else { previous_start[at - 1] }
        });
        last_end.iter_mut().for_each(|end| *end = previous_start[*end as usize] as u32);
        Readings { can_start, last_end }
    }

    fn may_have_children(&self, node: &Node) -> bool {
        !self.rules.prunes || node.percent >= DEFAULT_THRESHOLD
    }

    fn may_be_siblings(&self, above: &Node, node: &Node, is_owed: bool) -> bool {
        let name = |node: &Node| match node.function {
            None => self.unknown,
            Some(function) => self.names.name(function).as_bytes(),
        };
        let is_sorted = match above.percent.cmp(&node.percent) {
            std::cmp::Ordering::Equal => !self.rules.sorts_ties || name(above) >= name(node),
            order => order.is_gt(),
        };
        // Siblings cannot share a name, since the tool merges them, unless the name was shortened.
        let is_distinct = above.function != node.function || name(node).ends_with(b"...");
        is_sorted && (is_owed || is_distinct && node.column <= above.column)
    }
}

/// Whether `node` cannot be a child of `above`. With one-column indents, a child has a space after
/// its last bar, or one more bar.
fn keeps_depth(above: &Node, node: &Node) -> bool {
    node.touches_bar && above.bars == node.bars
}
