//! Stack trees: profiles that record whole call stacks.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{
    Column, Frame, FrameId, FunctionId, Limit, Samples, StacksBuilder, Strings, ThreadName,
};

/// The parent of an outermost frame.
pub const NO_PARENT: u32 = u32::MAX;

/// Flags that say what is uncertain about a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marks(u8);

impl Marks {
    /// The file allows more than one parent, and this is the likeliest.
    pub const GUESSED: Self = Self(1);
    /// The file leaves out callees of this node, so its own cost may include theirs.
    pub const PRUNED: Self = Self(2);
    /// A transform hid this pruned frame. Its cost stays under its caller, as cost without frames.
    pub const HIDDEN: Self = Self(4);

    /// The flags take the low bits. The high ones hold a tag.
    const TAG_SHIFT: u8 = 4;

    /// No flags, and a tag from 1 to 15. A transform uses it to note what frames it folded into a node. It
    /// is not stored.
    pub fn tagged(tag: u8) -> Self {
        Self(tag << Self::TAG_SHIFT)
    }

    /// The tag, or 0 if there is none.
    #[inline]
    pub fn tag(self) -> u8 {
        self.0 >> Self::TAG_SHIFT
    }

    /// The flags without the tag.
    pub(crate) fn stored(self) -> Self {
        Self(self.0 % (1 << Self::TAG_SHIFT))
    }

    /// Whether the flag `mark` is set.
    #[inline]
    pub fn has(self, mark: Self) -> bool {
        self.0 & mark.0 != 0
    }

    /// These flags with `mark` set too.
    #[inline]
    #[must_use]
    pub fn with(self, mark: Self) -> Self {
        Self(self.0 | mark.0)
    }
}

/// One thread's part of [`Stacks`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    /// The name as the file gives it, without a number; empty if it has none.
    pub name: String,
    /// The number that the profiler gave it.
    pub id: Option<u64>,
    /// Its nodes.
    pub nodes: Range<u32>,
    /// Per metric, cost that belongs to the thread but to no frame in the file.
    pub frameless: Vec<f64>,
    /// Its samples in order, for each event. Empty if the file gives only sums.
    pub samples: Vec<Samples>,
}

/// A tree of frames per thread. Nodes lie in depth-first order, so a parent precedes its
/// children and a subtree is a range.
///
/// `main;a 2`, `main;a;b 3` and `main;c 1` give:
///
/// | node | function | parent | own |
/// |---|---|---|---|
/// | 0 | main | [`NO_PARENT`] | 0 |
/// | 1 | a | 0 | 2 |
/// | 2 | b | 1 | 3 |
/// | 3 | c | 0 | 1 |
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stacks {
    /// The threads, in file order.
    pub threads: Vec<Thread>,
    /// Per node, the function of its frame. Siblings can be frames of one function.
    pub function: Vec<FunctionId>,
    /// Per node, its frame. Empty if the file gives only functions.
    pub(crate) frames: Vec<FrameId>,
    /// The frames that have more than a function, such as a line or an address.
    pub(crate) placed: Vec<Frame>,
    /// The names or addresses of the locks that frames refer to.
    pub locks: Strings,
    /// Whether sample times are in seconds. If not, they count the rounds of sampling.
    pub has_clock: bool,
    /// Per node, its parent or [`NO_PARENT`].
    pub parent: Vec<u32>,
    /// Per node, what is uncertain about it.
    pub marks: Vec<Marks>,
    /// Per metric, then per node: the cost that is in no child. Finite and not negative.
    pub own: Vec<Column>,
}

impl Stacks {
    /// Exchanges the positions of two metrics.
    pub fn swap_metrics(&mut self, one: usize, other: usize) {
        self.own.swap(one, other);
        for thread in &mut self.threads {
            thread.frameless.swap(one, other);
            for metric in thread
                .samples
                .iter_mut()
                .flat_map(|samples| [&mut samples.counted_in, &mut samples.weighed_in])
                .flatten()
            {
                *metric = if *metric == one {
                    other
                } else if *metric == other {
                    one
                } else {
                    *metric
                };
            }
        }
    }

    /// The frame of a node.
    #[inline]
    pub fn frame(&self, node: usize) -> Frame {
        self.frames
            .get(node)
            .map_or_else(|| self.function[node].into(), |id| id.resolve(&self.placed))
    }

    /// Whether any frame has more than a function, such as a line or an address.
    pub fn has_places(&self) -> bool {
        !self.placed.is_empty()
    }

    /// Whether any frame has a source line.
    pub fn has_lines(&self) -> bool {
        self.placed.iter().any(|frame| frame.line.is_some())
    }

    /// The same costs with the frames of each function merged, unless they name different locks.
    /// `renumber` gives each function's id in the result.
    pub fn by_function(&self, renumber: impl Fn(FunctionId) -> FunctionId) -> Result<Self, Limit> {
        self.with_frames(|frame| Frame { lock: frame.lock, ..renumber(frame.function).into() })
    }

    /// The same costs with each frame changed. Siblings that become equal are merged.
    pub fn with_frames(&self, change: impl Fn(Frame) -> Frame) -> Result<Self, Limit> {
        let mut merged = StacksBuilder::like(self);
        let mut cursors = Vec::with_capacity(self.parent.len());
        for thread in &self.threads {
            let top = merged.numbered_thread(&thread.name, thread.id)?;
            thread
                .frameless
                .iter()
                .enumerate()
                .for_each(|(metric, &cost)| merged.add(top, metric, cost));
            for node in thread.nodes.clone().map(|node| node as usize) {
                let parent = cursors.get(self.parent[node] as usize).copied().unwrap_or(top);
                let frame = merged.frame(change(self.frame(node)))?;
                // If frames are only functions, the file itself kept any equal siblings apart, so
                // they are not merged.
                let at = if self.has_places() {
                    merged.child(parent, frame)
                } else {
                    merged.push(parent, frame)
                }?;
                merged.mark(at, self.marks[node].stored());

                cursors.push(at);
            }
            merged.copy_samples(top, thread, |node| {
                Some(cursors.get(node as usize).copied().unwrap_or(top))
            });
        }
        merged.copy_costs(self, |node| Some(cursors[node as usize]));
        merged.finish()
    }

    /// What each thread is called.
    pub fn thread_names(&self) -> Vec<ThreadName<'_>> {
        self.threads.iter().map(|thread| ThreadName { name: &thread.name, id: thread.id }).collect()
    }

    /// A node, then its callers up to the outermost frame.
    pub fn upwards(&self, node: usize) -> impl Iterator<Item = usize> {
        let parent =
            |&node: &usize| (self.parent[node] != NO_PARENT).then(|| self.parent[node] as usize);
        std::iter::successors(Some(node), parent)
    }

    /// Per node, the cost in and under it.
    pub fn node_totals(&self, metric: usize) -> Vec<f64> {
        let mut totals = self.own[metric].to_vec();
        for (node, &parent) in self.parent.iter().enumerate().rev() {
            if parent != NO_PARENT {
                totals[parent as usize] += totals[node];
            }
        }
        totals
    }

    /// The whole cost of one thread.
    pub fn thread_total(&self, thread: usize, metric: usize) -> f64 {
        let Thread { nodes, frameless, .. } = &self.threads[thread];
        let own = &self.own[metric][nodes.start as usize..nodes.end as usize];
        own.iter().fold(frameless[metric], |sum, cost| sum + cost)
    }
}
