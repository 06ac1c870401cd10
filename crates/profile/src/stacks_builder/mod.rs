//! Collects frames in any order.

mod lay_out;

use hashbrown::HashMap;

use crate::column::DENSE_METRICS;
use crate::frames::FramesBuilder;
use crate::{
    Frame, FrameId, FunctionId, Limit, Marks, NO_PARENT, Samples, Stacks, Strings, Thread, push_row,
};

/// A thread or a frame in a [`StacksBuilder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cursor(u32);

/// One sample, as a reader gives it. [`Samples`] describes the fields.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// When it was taken.
    pub time: f64,
    /// The metric that it adds 1 to.
    pub counted_in: Option<usize>,
    /// The metric that it adds a weight to, and that weight.
    pub weight: Option<(usize, f64)>,
}

const NO_COSTS: u32 = u32::MAX;

/// A node of the tree, or a thread. A thread has no parent, and keeps its index in `frame`. The
/// entries of a new stack are adjacent in memory, which makes it quick to walk again.
#[derive(Clone, Copy)]
struct Entry {
    frame: FrameId,
    parent: u32,
    /// The first child, or 0 for none. Most frames have one child, so only later ones are hashed.
    first_child: u32,
    /// Its row of `own`. Most frames have no self cost, and no row.
    costs: u32,
}

/// Builds [`Stacks`]. Siblings keep the order in which they were first seen.
pub struct StacksBuilder {
    entries: Vec<Entry>,
    later_children: HashMap<(Cursor, FrameId), Cursor>,
    frames: FramesBuilder,
    /// The marks of each entry. The vector ends at the last entry that has any.
    marks: Vec<Marks>,
    /// Self costs, one column per metric. A column may have fewer rows than `cost_rows`.
    own: Vec<Vec<f64>>,
    cost_rows: u32,
    /// Per metric from [`DENSE_METRICS`] on, each cost that was added. Its column in `own` stays empty.
    rare_costs: Vec<Vec<(Cursor, f64)>>,
    threads: Vec<Thread>,
    /// Becomes [`Stacks::locks`].
    pub locks: Strings,
    /// Becomes [`Stacks::has_clock`].
    pub has_clock: bool,
}

impl StacksBuilder {
    /// A builder with this many metrics. [`StacksBuilder::add`] can introduce more.
    pub fn new(metrics: usize) -> Self {
        Self {
            entries: Vec::new(),
            later_children: HashMap::new(),
            frames: FramesBuilder::default(),
            marks: Vec::new(),
            own: vec![Vec::new(); metrics],
            cost_rows: 0,
            rare_costs: Vec::new(),
            threads: Vec::new(),
            locks: Strings::default(),
            has_clock: false,
        }
    }

    /// An empty builder for a changed copy of `stacks`.
    pub fn like(stacks: &Stacks) -> Self {
        Self {
            locks: stacks.locks.clone(),
            has_clock: stacks.has_clock,
            ..Self::new(stacks.own.len())
        }
    }

    /// The same, for a copy whose nodes come from [`StacksBuilder::push_copy`].
    pub fn with_frames_of(stacks: &Stacks) -> Self {
        let mut builder = Self::like(stacks);
        builder.frames.placed.clone_from(&stacks.placed);
        builder.entries.reserve(stacks.parent.len() + stacks.threads.len());
        builder
    }

    /// Starts a thread. Its outermost frames are children of the cursor returned.
    pub fn thread(&mut self, name: &str) -> Result<Cursor, Limit> {
        self.numbered_thread(name, None)
    }

    /// Starts a thread that the profiler gave a number.
    pub fn numbered_thread(&mut self, name: &str, id: Option<u64>) -> Result<Cursor, Limit> {
        let cursor = self.push(Cursor(NO_PARENT), FunctionId(self.threads.len() as u32))?;
        self.threads.push(Thread {
            name: name.to_owned(),
            id,
            nodes: 0..0,
            frameless: Vec::new(),
            samples: Vec::new(),
        });
        Ok(cursor)
    }

    /// Interns a frame for [`StacksBuilder::child`]. For a frame that has only a function, the
    /// function's id can be passed there directly.
    pub fn frame(&mut self, frame: Frame) -> Result<FrameId, Limit> {
        self.frames.intern(frame)
    }

    /// The node of `frame` under `parent`, which is added if it is new.
    #[inline(always)]
    pub fn child(&mut self, parent: Cursor, frame: impl Into<FrameId>) -> Result<Cursor, Limit> {
        let (frame, first) = (frame.into(), self.entries[parent.0 as usize].first_child);
        if first == 0 {
            let child = self.push(parent, frame)?;
            self.entries[parent.0 as usize].first_child = child.0;
            Ok(child)
        } else if self.entries[first as usize].frame == frame {
            Ok(Cursor(first))
        } else {
            self.later_child(parent, frame)
        }
    }

    fn later_child(&mut self, parent: Cursor, frame: FrameId) -> Result<Cursor, Limit> {
        if let Some(&child) = self.later_children.get(&(parent, frame)) {
            return Ok(child);
        }
        let child = self.push(parent, frame)?;
        self.later_children.insert((parent, frame), child);
        Ok(child)
    }

    /// Adds a node without looking for an equal sibling, for input that is already a tree. `child`
    /// never returns this node.
    #[inline(always)]
    pub fn push(&mut self, parent: Cursor, frame: impl Into<FrameId>) -> Result<Cursor, Limit> {
        if self.entries.len() >= Limit::NODES {
            return Err(Limit::Nodes);
        }
        let entry =
            Entry { frame: frame.into(), parent: parent.0, first_child: 0, costs: NO_COSTS };
        push_row(&mut self.entries, entry);
        Ok(Cursor(self.entries.len() as u32 - 1))
    }

    /// Adds the frame and the marks of a node of the stacks that [`StacksBuilder::with_frames_of`] was given.
    #[inline(always)]
    pub fn push_copy(
        &mut self,
        parent: Cursor,
        from: &Stacks,
        node: usize,
    ) -> Result<Cursor, Limit> {
        let frame = from.frames.get(node).copied().unwrap_or_else(|| from.function[node].into());
        let copy = self.push(parent, frame)?;
        if from.marks[node] != Marks::default() {
            self.mark(copy, from.marks[node]);
        }
        Ok(copy)
    }

    /// Adds a second node of the frame `at` beside it, with this lock.
    pub fn push_twin(&mut self, at: Cursor, lock: Option<u32>) -> Result<Cursor, Limit> {
        let Entry { frame, parent, .. } = self.entries[at.0 as usize];
        let frame = self.frame(Frame { lock, ..frame.resolve(&self.frames.placed) })?;
        self.push(Cursor(parent), frame)
    }

    /// The function of a frame; `None` for a thread.
    #[inline]
    pub fn function(&self, at: Cursor) -> Option<FunctionId> {
        let entry = self.entries[at.0 as usize];
        (entry.parent != NO_PARENT).then(|| entry.frame.resolve(&self.frames.placed).function)
    }

    /// Adds self cost to a frame, or frameless cost to a thread.
    #[inline(always)]
    pub fn add(&mut self, at: Cursor, metric: usize, cost: f64) {
        if self.own.len() <= metric {
            self.own.resize(metric + 1, Vec::new());
        }
        if cost == 0.0 {
            return;
        }
        if metric >= DENSE_METRICS {
            return self.add_rare(at, metric - DENSE_METRICS, cost);
        }
        let row = &mut self.entries[at.0 as usize].costs;
        if *row == NO_COSTS {
            *row = self.cost_rows;
            self.cost_rows += 1;
        }
        let column = &mut self.own[metric];
        if column.len() <= *row as usize {
            column.resize(self.cost_rows as usize, 0.0);
        }
        column[*row as usize] += cost;
    }

    #[cold]
    fn add_rare(&mut self, at: Cursor, position: usize, cost: f64) {
        self.rare_costs.resize(self.rare_costs.len().max(position + 1), Vec::new());
        self.rare_costs[position].push((at, cost));
    }

    /// Adds the self costs of other stacks, in every metric. `place` says where those of each node go, if anywhere.
    pub fn copy_costs(&mut self, from: &Stacks, place: impl Fn(u32) -> Option<Cursor>) {
        for (metric, own) in from.own.iter().enumerate() {
            own.costs().for_each(|(node, cost)| {
                place(node).into_iter().for_each(|at| self.add(at, metric, cost))
            });
        }
    }

    /// Adds the costs of a sample of `thread` whose innermost frame is `at`, and keeps its place in
    /// the thread's order.
    #[inline]
    pub fn add_sample(&mut self, thread: Cursor, at: Cursor, sample: Sample) {
        let Sample { time, counted_in, weight } = sample;
        counted_in.into_iter().for_each(|metric| self.add(at, metric, 1.0));
        weight.into_iter().for_each(|(metric, weight)| self.add(at, metric, weight));

        let events = self.events(thread);
        let weighed_in = weight.map(|(metric, _)| metric);
        let is_its_event =
            |event: &Samples| (event.counted_in, event.weighed_in) == (counted_in, weighed_in);
        let samples = match events.iter().position(is_its_event) {
            Some(position) => &mut events[position],
            None => events.push_mut(Samples { counted_in, weighed_in, ..Samples::default() }),
        };
        // Until `finish`, a sample's node is its cursor.
        push_row(&mut samples.node, at.0);
        push_row(&mut samples.time, time);
        weight.into_iter().for_each(|(_, weight)| push_row(&mut samples.weight, weight));
    }

    /// Records the order of many samples at once, without adding their costs. `at` holds each
    /// sample's innermost frame, and replaces `samples.node`.
    pub fn keep_samples(&mut self, thread: Cursor, at: Vec<Cursor>, samples: Samples) {
        let node = at.into_iter().map(|cursor| cursor.0).collect();
        self.events(thread).push(Samples { node, ..samples });
    }

    /// Records the order of another thread's samples, without adding their costs. `place` says where
    /// a sample of each node now lies, or `None` to leave it out.
    pub fn copy_samples(
        &mut self,
        thread: Cursor,
        from: &Thread,
        place: impl Fn(u32) -> Option<Cursor>,
    ) {
        for samples in &from.samples {
            let kept = samples
                .picked((0..samples.node.len()).filter(|&at| place(samples.node[at]).is_some()));
            self.keep_samples(
                thread,
                kept.node.iter().filter_map(|&node| place(node)).collect(),
                kept,
            );
        }
    }

    fn events(&mut self, thread: Cursor) -> &mut Vec<Samples> {
        &mut self.threads[self.entries[thread.0 as usize].frame.0 as usize].samples
    }

    /// Marks a frame as doubtful.
    pub fn mark(&mut self, at: Cursor, mark: Marks) {
        self.marks.resize(self.marks.len().max(at.0 as usize + 1), Marks::default());
        let marks = &mut self.marks[at.0 as usize];
        *marks = marks.with(mark);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interleaved_samples_come_out_depth_first() {
        let mut builder = StacksBuilder::new(1);
        let threads = [builder.thread("one").unwrap(), builder.thread("two").unwrap()];
        for (thread, path) in [(0, &[0, 1][..]), (1, &[0]), (0, &[0, 3]), (0, &[0, 1, 2])] {
            let leaf = path
                .iter()
                .fold(threads[thread], |at, &id| builder.child(at, FunctionId(id)).unwrap());
            builder.add(leaf, 0, 1.0);
        }
        builder.add(threads[1], 0, 5.0);
        let stacks = builder.finish().unwrap();
        assert_eq!(stacks.function, [0, 1, 2, 3, 0].map(FunctionId));
        assert_eq!(stacks.parent, [NO_PARENT, 0, 1, 0, NO_PARENT]);
        assert_eq!([stacks.thread_total(0, 0), stacks.thread_total(1, 0)], [3.0, 6.0]);
    }

    #[test]
    fn frames_of_one_function_stay_apart_and_samples_keep_their_order() {
        let mut builder = StacksBuilder::new(2);
        let thread = builder.thread("").unwrap();
        let at_line =
            |line| Frame { line: Some((crate::PlaceId(0), line)), ..FunctionId(7).into() };
        for (time, line) in [(0.0, Some(12)), (1.0, Some(3)), (2.0, None), (3.0, Some(12))] {
            let frame = line.map(|line| builder.frame(at_line(line)).unwrap());
            let at = frame.map_or(thread, |frame| builder.child(thread, frame).unwrap());
            builder.add_sample(
                thread,
                at,
                Sample { time, counted_in: Some(0), weight: Some((1, 5.0)) },
            );
        }
        let stacks = builder.finish().unwrap();
        assert_eq!([stacks.frame(0), stacks.frame(1)], [at_line(12), at_line(3)]);
        assert_eq!(stacks.own, [vec![2.0, 1.0].into(), vec![10.0, 5.0].into()]);
        assert_eq!(stacks.threads[0].samples[0].node, [0, 1, NO_PARENT, 0]);
        assert_eq!(stacks.by_function(|id| id).unwrap().own, [vec![3.0].into(), vec![15.0].into()]);
    }

    #[test]
    fn a_node_past_the_limit_is_refused() {
        let entry = Entry { frame: FrameId(0), parent: 0, first_child: 0, costs: 0 };
        let mut full =
            StacksBuilder { entries: vec![entry; Limit::NODES], ..StacksBuilder::new(1) };
        assert_eq!(full.push(Cursor(0), FunctionId(0)), Err(Limit::Nodes));
    }

    #[test]
    fn a_stack_past_the_depth_limit_is_refused() {
        let mut builder = StacksBuilder::new(1);
        let thread = builder.thread("").unwrap();
        (0..=Limit::DEPTH).fold(thread, |at, _| builder.push(at, FunctionId(0)).unwrap());
        assert_eq!(builder.finish(), Err(Limit::Depth));
    }
}
