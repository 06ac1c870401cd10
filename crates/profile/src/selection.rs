//! The part of some stacks that belongs to chosen threads and a range of time.

use std::ops::Range;

use crate::{Column, NO_PARENT, Stacks, Thread};

impl Stacks {
    /// A copy of the threads that `is_chosen` accepts by position. With a `range` of sample times,
    /// costs are summed again from the samples in it, and frames that have none are left out.
    #[must_use]
    pub fn select(&self, is_chosen: impl Fn(usize) -> bool, range: Option<&Range<f64>>) -> Self {
        let mut copy = Self {
            placed: self.placed.clone(),
            locks: self.locks.clone(),
            has_clock: self.has_clock,

            ..Self::default()
        };
        // Per node, its position in the copy.
        let mut moved = vec![NO_PARENT; self.parent.len()];
        for (_, thread) in self.threads.iter().enumerate().filter(|&(at, _)| is_chosen(at)) {
            let kept = self.copy_thread(thread, range, &mut moved, &mut copy);
            copy.threads.push(kept);
        }
        let nodes = copy.parent.len();
        for (metric, own) in self.own.iter().enumerate() {
            let is_kept = |&(node, _): &(u32, f64)| node != NO_PARENT;
            let events = copy.threads.iter().flat_map(|thread| &thread.samples);
            let events = events.filter(|samples| samples.add_to(metric));
            let column = if range.is_some() {
                let count = events.clone().map(|samples| samples.node.len()).sum();
                Column::of(
                    nodes,
                    count,
                    &mut events.flat_map(|samples| samples.costs(metric)).filter(is_kept),
                )
            } else {
                let costs = own.costs().map(|(node, cost)| (moved[node as usize], cost));
                Column::of(nodes, own.costs().count(), &mut costs.filter(is_kept))
            };
            copy.own.push(column);
        }
        copy
    }

    fn copy_thread(
        &self,
        thread: &Thread,
        range: Option<&Range<f64>>,
        moved: &mut [u32],
        copy: &mut Self,
    ) -> Thread {
        let nodes = thread.nodes.start as usize..thread.nodes.end as usize;
        let mut events = match range {
            Some(range) => thread.samples.iter().map(|samples| samples.within(range)).collect(),
            None => thread.samples.clone(),
        };
        // First flag the nodes to keep, with any value but `NO_PARENT`.
        if range.is_none() {
            moved[nodes.clone()].fill(0);
        }
        for &leaf in events.iter().flat_map(|samples| &samples.node) {
            moved.get_mut(leaf as usize).into_iter().for_each(|flag| *flag = 0);
        }
        let mut kept = Vec::with_capacity(nodes.len());
        for node in nodes.clone().rev() {
            if moved[node] != NO_PARENT {
                kept.push(node as u32);
                moved.get_mut(self.parent[node] as usize).into_iter().for_each(|flag| *flag = 0);
            }
        }
        let (start, kept) =
            (copy.parent.len() as u32, kept.iter().rev().map(|&node| node as usize));
        kept.clone().zip(start..).for_each(|(node, position)| moved[node] = position);
        copy.parent.extend(
            kept.clone().map(|node| *moved.get(self.parent[node] as usize).unwrap_or(&NO_PARENT)),
        );
        copy.function.extend(kept.clone().map(|node| self.function[node]));
        copy.marks.extend(kept.clone().map(|node| self.marks[node]));
        if !self.frames.is_empty() {
            copy.frames.extend(kept.map(|node| self.frames[node]));
        }
        for node in events.iter_mut().flat_map(|samples| &mut samples.node) {
            *node = *moved.get(*node as usize).unwrap_or(&NO_PARENT);
        }
        let mut frameless = thread.frameless.clone();
        for (metric, frameless) in frameless.iter_mut().enumerate().filter(|_| range.is_some()) {
            let costs = events.iter().flat_map(|samples| samples.costs(metric));
            *frameless =
                costs.filter(|&(node, _)| node == NO_PARENT).fold(0.0, |sum, (_, cost)| sum + cost);
        }
        let nodes = start..copy.parent.len() as u32;
        Thread { name: thread.name.clone(), id: thread.id, nodes, frameless, samples: events }
    }
}
