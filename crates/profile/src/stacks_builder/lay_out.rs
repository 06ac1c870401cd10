//! Lays the collected frames out depth first.

use hashbrown::HashMap;

use super::{Entry, StacksBuilder};
use crate::column::DENSE_METRICS;
use crate::{Column, FrameId, FunctionId, HotLoop, Limit, Marks, NO_PARENT, Stacks};

impl StacksBuilder {
    /// The finished trees.
    pub fn finish(mut self) -> Result<Stacks, Limit> {
        self.later_children = HashMap::new();
        if self.entries.len() > Limit::DEPTH {
            self.check_depth()?;
        }
        let nodes = self.entries.len() - self.threads.len();
        let mut stacks = Stacks {
            function: vec![FunctionId(0); nodes],
            frames: vec![FrameId(0); if self.frames.placed.is_empty() { 0 } else { nodes }],
            placed: std::mem::take(&mut self.frames).placed,
            locks: std::mem::take(&mut self.locks),
            has_clock: self.has_clock,
            parent: vec![NO_PARENT; nodes],
            marks: vec![Marks::default(); nodes],
            own: Vec::new(),
            threads: std::mem::take(&mut self.threads),
        };
        let cost_nodes = self.lay_out(&mut stacks);
        for column in self.own.iter().take(DENSE_METRICS) {
            let costs = cost_nodes.iter().copied().zip(column.iter().copied());
            stacks.own.push(Column::of(
                nodes,
                column.len(),
                &mut costs.filter(|&(node, _)| node != NO_PARENT),
            ));
        }
        self.rare_costs.resize(self.own.len().saturating_sub(DENSE_METRICS), Vec::new());
        for (metric, costs) in (DENSE_METRICS..).zip(&self.rare_costs) {
            let mut placed =
                costs.iter().filter_map(|&(at, cost)| match self.entries[at.0 as usize] {
                    Entry { parent: NO_PARENT, frame, .. } => {
                        stacks.threads[frame.0 as usize].frameless[metric] += cost;
                        None
                    }
                    entry => Some((entry.first_child, cost)),
                });
            stacks.own.push(Column::of(nodes, costs.len(), &mut placed));
        }
        for samples in stacks.threads.iter_mut().flat_map(|thread| &mut thread.samples) {
            for node in &mut samples.node {
                *node = self.entries[*node as usize].first_child;
            }
            samples.sort();
        }
        Ok(stacks)
    }

    /// Fills in the nodes and threads of `stacks`, and leaves each entry's node in its `first_child`. Returns the
    /// node of each row of costs. That of a thread is [`NO_PARENT`].
    fn lay_out(&mut self, stacks: &mut Stacks) -> Vec<u32> {
        // Once an entry has been laid out, this holds the position for its next child.
        let mut next_free = self.count_descendants();
        let (mut cost_nodes, mut placed) = (vec![NO_PARENT; self.cost_rows as usize], 0);
        (0..self.entries.len()).hot_for_each(|index| {
            let (Entry { frame, parent, costs, .. }, below) =
                (self.entries[index], next_free[index]);
            if parent == NO_PARENT {
                let own = self
                    .own
                    .iter()
                    .map(|column| column.get(costs as usize).copied().unwrap_or(0.0));
                let thread = &mut stacks.threads[frame.0 as usize];
                (thread.nodes, thread.frameless) = (placed..placed + below, own.collect());
                (next_free[index], self.entries[index].first_child) = (placed, NO_PARENT);
                placed += below;
                return;
            }
            let position = next_free[parent as usize];
            next_free[parent as usize] += below + 1;
            (next_free[index], self.entries[index].first_child) = (position + 1, position);
            let to = position as usize;
            stacks.function[to] = frame.resolve(&stacks.placed).function;
            if let Some(cell) = stacks.frames.get_mut(to) {
                *cell = frame;
            }
            stacks.parent[to] = self.entries[parent as usize].first_child;
            if let Some(&marks) = self.marks.get(index) {
                stacks.marks[to] = marks;
            }
            if let Some(node) = cost_nodes.get_mut(costs as usize) {
                *node = position;
            }
        });
        cost_nodes
    }

    fn count_descendants(&self) -> Vec<u32> {
        let mut below = vec![0; self.entries.len()];
        self.entries.iter().enumerate().rev().hot_for_each(|(index, entry)| {
            if entry.parent != NO_PARENT {
                below[entry.parent as usize] += below[index] + 1;
            }
        });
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
