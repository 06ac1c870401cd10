//! The lines of one run, before their parents are known.

use bstr::ByteSlice;

use std::ops::Range;

use super::rows::WHOLE;
use crate::formats::shared::samples::{Callee, Samples};
use crate::io::Unread;

/// By default, the callees of a node below this percent, in hundredths, are not printed.
pub(super) const DEFAULT_THRESHOLD: u32 = 10;

/// The trees of all threads in one run of the profiler.
#[derive(Default)]
pub(super) struct Run {
    pub first_line: u64,
    pub samples: Samples,
    pub threads: Vec<Thread>,
    pub nodes: Vec<Node>,
    pub spacing: Spacing,
    /// `???` or `None`, as this run spells it.
    pub unknown: Vec<u8>,
    pub unread: Unread,
}

pub(super) struct Thread {
    pub name: String,
    pub number: Option<u64>,
    pub samples: Option<u64>,
    pub nodes: Range<usize>,
    pub last_line: u64,
    /// An ellipsis or a damaged line follows its last node.
    pub breaks_off: bool,
}

/// One row of a printed tree.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub function: Callee,
    /// In hundredths of a percent of the thread.
    pub percent: u32,
    pub column: u32,
    pub bars: u32,
    /// Its prefix ends in a bar, which happens only with one-column indents.
    pub touches_bar: bool,
    /// The parent's index among the thread's nodes, or `NO_PARENT` for a root.
    pub parent: u32,
    pub guessed: bool,
}

/// Signs that the white space of the prefixes has survived.
#[derive(Clone, Copy, Default)]
pub(super) struct Spacing {
    /// Some line is indented further than its root.
    pub leading: bool,
    /// Some prefix has two spaces in a row, beyond the indentation of its root.
    pub runs: bool,
}

impl Spacing {
    /// Whether both signs were seen. One alone can survive squeezing spaces or trimming each line.
    pub fn is_intact(self) -> bool {
        self.leading && self.runs
    }

    /// Looks for the signs in a row's prefix. `margin` is the indentation of the thread's first
    /// line.
    #[inline]
    pub fn note(&mut self, prefix: &[u8], margin: usize) {
        if !self.is_intact() {
            let indent = prefix.len() - prefix.trim_ascii_start().len();
            self.leading |= indent != margin;
            let own = &prefix[indent.min(margin)..];
            self.runs |= own.contains(&b'\t') || own.contains_str("  ");
        }
    }
}

/// The finest whole unit in which a thread's figures can be added and compared.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// The thread's total.
    pub whole: u32,
    /// The unit is one sample. Otherwise it is a hundredth of a percent, and figures are rounded.
    pub is_exact: bool,
}

impl Scale {
    /// Uses samples as the unit if every percentage maps back to an exact number of them.
    pub fn of(thread: &Thread, nodes: &[Node]) -> Self {
        let rounded = Self { whole: WHOLE, is_exact: false };
        let Some(samples) = thread.samples.filter(|samples| (1..=WHOLE.into()).contains(samples))
        else {
            return rounded;
        };
        let exact = Self { whole: samples as u32, is_exact: true };
        let prints_so = |node: &Node| {
            2 * (exact.value(node) * WHOLE).abs_diff(node.percent * exact.whole) <= exact.whole
        };
        if nodes.iter().all(prints_so) { exact } else { rounded }
    }

    #[inline]
    pub fn value(self, node: &Node) -> u32 {
        (node.percent * self.whole + WHOLE / 2) / WHOLE
    }

    /// The node's lower bound, allowing for rounding. It is doubled to keep it a whole number.
    #[inline]
    pub fn twice_least(self, node: &Node) -> u64 {
        u64::from(2 * self.value(node)).saturating_sub((!self.is_exact).into())
    }

    /// The upper bound of the node, or of the thread for `None`. It is doubled in the same way.
    #[inline]
    pub fn twice_most(self, node: Option<&Node>) -> u64 {
        node.map_or(2 * self.whole, |node| 2 * self.value(node) + u32::from(!self.is_exact)).into()
    }
}
