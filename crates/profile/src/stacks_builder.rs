//! Collects frames in any order and lays them out depth first.

use hashbrown::HashMap;

use crate::{FunctionId, Limit, Marks, NO_PARENT, Stacks, Thread, push_row};

/// A thread or a frame in a [`StacksBuilder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cursor(u32);

const NO_COSTS: u32 = u32::MAX;

/// A frame; or a thread, with no parent and its position in place of a function. A new stack's
/// frames lie side by side, so walking down it again seldom leaves the cache line.
#[derive(Clone, Copy)]
struct Entry {
    function: FunctionId,
    parent: u32,
    /// Most frames have one child, so only later children are hashed. 0, a thread, means none.
    first_child: u32,
    /// Its row of `own`. Most frames have no self cost, and no row.
    costs: u32,
}

/// Builds [`Stacks`]. Siblings keep the order in which they were first seen.
pub struct StacksBuilder {
    entries: Vec<Entry>,
    later_children: HashMap<(Cursor, FunctionId), Cursor>,
    /// Per entry, up to the last that is marked.
    marks: Vec<Marks>,
    /// Per metric; a column may have fewer rows than `cost_rows`.
    own: Vec<Vec<f64>>,
    cost_rows: u32,
    threads: Vec<Thread>,
}

impl StacksBuilder {
    /// A builder with this many metrics. [`StacksBuilder::add`] can introduce more.
    pub fn new(metrics: usize) -> Self {
        Self {
            entries: Vec::new(),
            later_children: HashMap::new(),
            marks: Vec::new(),
            own: vec![Vec::new(); metrics],
            cost_rows: 0,
            threads: Vec::new(),
        }
    }

    /// Starts a thread. Its outermost frames are children of the cursor returned.
    pub fn thread(&mut self, name: &str) -> Result<Cursor, Limit> {
        self.numbered_thread(name, None)
    }

    /// Starts a thread that the profiler gave a number.
    pub fn numbered_thread(&mut self, name: &str, id: Option<u64>) -> Result<Cursor, Limit> {
        let cursor = self.push(Cursor(NO_PARENT), FunctionId(self.threads.len() as u32))?;
        self.threads.push(Thread { name: name.to_owned(), id, nodes: 0..0, frameless: Vec::new() });
        Ok(cursor)
    }

    /// The frame of `function` under `parent`, which is added if it is new.
    #[inline]
    pub fn child(&mut self, parent: Cursor, function: FunctionId) -> Result<Cursor, Limit> {
        let first = self.entries[parent.0 as usize].first_child;
        if first == 0 {
            let child = self.push(parent, function)?;
            self.entries[parent.0 as usize].first_child = child.0;
            Ok(child)
        } else if self.entries[first as usize].function == function {
            Ok(Cursor(first))
        } else {
            self.later_child(parent, function)
        }
    }

    fn later_child(&mut self, parent: Cursor, function: FunctionId) -> Result<Cursor, Limit> {
        if let Some(&child) = self.later_children.get(&(parent, function)) {
            return Ok(child);
        }
        let child = self.push(parent, function)?;
        self.later_children.insert((parent, function), child);
        Ok(child)
    }

    /// A new frame that `child` never returns, for input that is already a tree.
    #[inline]
    pub fn push(&mut self, parent: Cursor, function: FunctionId) -> Result<Cursor, Limit> {
        if self.entries.len() >= Limit::NODES {
            return Err(Limit::Nodes);
        }
        let entry = Entry { function, parent: parent.0, first_child: 0, costs: NO_COSTS };
        push_row(&mut self.entries, entry);
        Ok(Cursor(self.entries.len() as u32 - 1))
    }

    /// The function of a frame; `None` for a thread.
    #[inline]
    pub fn function(&self, at: Cursor) -> Option<FunctionId> {
        let entry = self.entries[at.0 as usize];
        (entry.parent != NO_PARENT).then_some(entry.function)
    }

    /// Adds self cost to a frame, or frameless cost to a thread.
    #[inline]
    pub fn add(&mut self, at: Cursor, metric: usize, cost: f64) {
        if self.own.len() <= metric {
            self.own.resize(metric + 1, Vec::new());
        }
        if cost == 0.0 {
            return;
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

    /// Marks a frame as doubtful.
    pub fn mark(&mut self, at: Cursor, mark: Marks) {
        self.marks.resize(self.marks.len().max(at.0 as usize + 1), Marks::default());
        let marks = &mut self.marks[at.0 as usize];
        *marks = marks.with(mark);
    }

    /// The finished trees.
    pub fn finish(mut self) -> Result<Stacks, Limit> {
        self.later_children = HashMap::new();
        if self.entries.len() > Limit::DEPTH {
            self.check_depth()?;
        }
        let nodes = self.entries.len() - self.threads.len();
        let mut stacks = Stacks {
            function: vec![FunctionId(0); nodes],
            parent: vec![NO_PARENT; nodes],
            marks: vec![Marks::default(); nodes],
            own: self.own.iter().map(|_| vec![0.0; nodes]).collect(),
            threads: std::mem::take(&mut self.threads),
        };
        // Once an entry is placed, its cell holds the next free position among its descendants,
        // and its `first_child`, which is no longer needed, holds its own position.
        let mut next_free = self.count_descendants();
        let mut placed = 0;
        for index in 0..self.entries.len() {
            let (Entry { function, parent, costs, .. }, below) =
                (self.entries[index], next_free[index]);
            let own =
                self.own.iter().map(|column| column.get(costs as usize).copied().unwrap_or(0.0));
            if parent == NO_PARENT {
                let thread = &mut stacks.threads[function.index()];
                (thread.nodes, thread.frameless) = (placed..placed + below, own.collect());
                (next_free[index], self.entries[index].first_child) = (placed, NO_PARENT);
                placed += below;
                continue;
            }
            let position = next_free[parent as usize];
            next_free[parent as usize] += below + 1;
            (next_free[index], self.entries[index].first_child) = (position + 1, position);
            let to = position as usize;
            stacks.function[to] = function;
            stacks.parent[to] = self.entries[parent as usize].first_child;
            if let Some(&marks) = self.marks.get(index) {
                stacks.marks[to] = marks;
            }
            if costs != NO_COSTS {
                stacks.own.iter_mut().zip(own).for_each(|(column, cost)| column[to] = cost);
            }
        }
        Ok(stacks)
    }

    fn count_descendants(&self) -> Vec<u32> {
        let mut below = vec![0; self.entries.len()];
        for (index, entry) in self.entries.iter().enumerate().rev() {
            if entry.parent != NO_PARENT {
                below[entry.parent as usize] += below[index] + 1;
            }
        }
        below
    }

    fn check_depth(&self) -> Result<(), Limit> {
        let mut depths: Vec<u32> = Vec::with_capacity(self.entries.len());
        for entry in &self.entries {
            let depth = depths.get(entry.parent as usize).map_or(0, |depth| depth + 1);
            if depth as usize > Limit::DEPTH {
                return Err(Limit::Depth);
            }
            depths.push(depth);
        }
        Ok(())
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
    fn a_node_past_the_limit_is_refused() {
        let entry = Entry { function: FunctionId(0), parent: 0, first_child: 0, costs: 0 };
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
