//! Collects frames in any order and lays them out depth first.

use hashbrown::HashMap;

use crate::{FunctionId, Limit, Marks, NO_PARENT, Stacks, Thread};

/// A thread or a frame in a [`StacksBuilder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cursor(u32);

/// Builds [`Stacks`]. Siblings keep the order in which they were first seen.
pub struct StacksBuilder {
    /// Each thread is an entry too, with no parent and its position in place of a function.
    function: Vec<FunctionId>,
    parent: Vec<u32>,
    marks: Vec<Marks>,
    /// Per metric; a column may be shorter than `parent`.
    own: Vec<Vec<f64>>,
    /// Most frames have one child, so only later children are hashed. Entry 0, a thread, means none.
    first_child: Vec<u32>,
    later_children: HashMap<(Cursor, FunctionId), Cursor>,
    threads: Vec<Thread>,
}

impl StacksBuilder {
    /// A builder with this many metrics. [`StacksBuilder::add`] can introduce more.
    pub fn new(metrics: usize) -> Self {
        Self {
            function: Vec::new(),
            parent: Vec::new(),
            marks: Vec::new(),
            own: vec![Vec::new(); metrics],
            first_child: Vec::new(),
            later_children: HashMap::new(),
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
        let first = self.first_child[parent.0 as usize];
        if first == 0 {
            let child = self.push(parent, function)?;
            self.first_child[parent.0 as usize] = child.0;
            Ok(child)
        } else if self.function[first as usize] == function {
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
        if self.parent.len() >= Limit::NODES {
            return Err(Limit::Nodes);
        }
        self.function.push(function);
        self.parent.push(parent.0);
        self.marks.push(Marks::default());
        self.first_child.push(0);
        Ok(Cursor(self.parent.len() as u32 - 1))
    }

    /// The function of a frame; `None` for a thread.
    #[inline]
    pub fn function(&self, at: Cursor) -> Option<FunctionId> {
        (self.parent[at.0 as usize] != NO_PARENT).then(|| self.function[at.0 as usize])
    }

    /// Adds self cost to a frame, or frameless cost to a thread.
    #[inline]
    pub fn add(&mut self, at: Cursor, metric: usize, cost: f64) {
        if self.own.len() <= metric {
            self.own.resize(metric + 1, Vec::new());
        }
        let column = &mut self.own[metric];
        if column.len() <= at.0 as usize {
            column.resize(self.parent.len(), 0.0);
        }
        column[at.0 as usize] += cost;
    }

    /// Marks a frame as doubtful.
    pub fn mark(&mut self, at: Cursor, mark: Marks) {
        let marks = &mut self.marks[at.0 as usize];
        *marks = marks.with(mark);
    }

    /// The finished trees.
    pub fn finish(mut self) -> Result<Stacks, Limit> {
        (self.first_child, self.later_children) = Default::default();
        let position = self.lay_out()?;
        let nodes = self.parent.len() - self.threads.len();
        let mut stacks = Stacks {
            function: vec![FunctionId(0); nodes],
            parent: vec![NO_PARENT; nodes],
            marks: vec![Marks::default(); nodes],
            own: vec![vec![0.0; nodes]; self.own.len()],
            threads: self.threads,
        };
        for (entry, &to) in position.iter().enumerate() {
            let costs = self.own.iter().map(|column| column.get(entry).copied().unwrap_or(0.0));
            if to == NO_PARENT {
                stacks.threads[self.function[entry].index()].frameless = costs.collect();
                continue;
            }
            let to = to as usize;
            stacks.function[to] = self.function[entry];
            stacks.parent[to] = position[self.parent[entry] as usize];
            stacks.marks[to] = self.marks[entry];
            stacks.own.iter_mut().zip(costs).for_each(|(column, cost)| column[to] = cost);
        }
        Ok(stacks)
    }

    /// Each entry's depth-first position (`NO_PARENT` for a thread). Sets the threads' ranges.
    fn lay_out(&mut self) -> Result<Vec<u32>, Limit> {
        let mut below = vec![0u32; self.parent.len()];
        for (entry, &parent) in self.parent.iter().enumerate().rev() {
            if parent != NO_PARENT {
                below[parent as usize] += below[entry] + 1;
            }
        }
        if self.parent.len() > Limit::DEPTH {
            self.check_depth()?;
        }
        // Once an entry is placed, its cell holds the next free position among its descendants.
        let mut next_free = below;
        let mut position = vec![NO_PARENT; self.parent.len()];
        let mut placed = 0;
        for (entry, &parent) in self.parent.iter().enumerate() {
            let below = next_free[entry];
            if parent == NO_PARENT {
                self.threads[self.function[entry].index()].nodes = placed..placed + below;
                next_free[entry] = placed;
                placed += below;
            } else {
                position[entry] = next_free[parent as usize];
                next_free[parent as usize] += below + 1;
                next_free[entry] = position[entry] + 1;
            }
        }
        Ok(position)
    }

    fn check_depth(&self) -> Result<(), Limit> {
        let mut depths: Vec<u32> = Vec::with_capacity(self.parent.len());
        for &parent in &self.parent {
            let depth = depths.get(parent as usize).map_or(0, |depth| depth + 1);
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
        let mut full = StacksBuilder { parent: vec![0; Limit::NODES], ..StacksBuilder::new(1) };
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
