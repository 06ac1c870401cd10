//! Transforms of a [`CallGraph`]. Each keeps the shares into every remaining node adding up to 1.

use callsight_profile::FunctionId;

use super::{CallGraph, EdgeKind};
use crate::derived::Filter;

/// A part smaller than this is rounding error, and counts as zero.
const NOTHING: f64 = 1e-12;

impl CallGraph {
    pub fn apply(&mut self, filter: &Filter) {
        match filter {
            Filter::Focus(targets) => self.focus(&self.visible_among(targets)),
            Filter::Drop(targets) | Filter::DropWaits(targets, _) => {
                let mut parts = self.parts_under(&self.visible_among(targets));
                parts.iter_mut().for_each(|p| *p = if *p > 1.0 - NOTHING { 0.0 } else { 1.0 - *p });
                self.keep(&parts);
            }
            Filter::Hide(targets) => self.hide(targets),
            Filter::CollapseRecursion => self.shows_recursion = false,
        }
        self.share_out();
    }

    fn focus(&mut self, targets: &[bool]) {
        let mut parts = self.parts_under(targets);
        // What a target did not get from another target now comes from the root.
        let mut entries = Vec::new();
        for target in (0..self.root).filter(|&node| targets[node as usize]) {
            let outside = |edge: &super::Edge| 1.0 - parts[edge.from as usize];
            let share: f64 = self.entering(target).map(|edge| edge.share * outside(edge)).sum();
            let shared = self.entering(target).filter(|edge| edge.kind == EdgeKind::Shared);
            let calls = shared.map(|edge| edge.calls * outside(edge)).sum();
            if share > NOTHING {
                let (from, kind) = (self.root, EdgeKind::Shared);
                entries.push(super::Edge { from, to: target, callee: target, kind, share, calls });
            }
        }
        parts[self.root as usize] = 0.0;
        self.keep(&parts);
        self.kept[self.root as usize] = 1.0;
        self.unlisted = 0.0;
        self.edges.extend(entries);
        self.index_edges();
    }

    /// Scales each node's self cost and outgoing calls by its entry in `parts`, from 0 to 1.
    fn keep(&mut self, parts: &[f64]) {
        for edge in &mut self.edges {
            edge.share *=
                if parts[edge.to as usize] > 0.0 { parts[edge.from as usize] } else { 0.0 };
            edge.calls *= parts[edge.from as usize];
        }
        for (node, part) in parts.iter().enumerate() {
            self.own[node] *= part;
            self.kept[node] *= part;
        }
    }

    /// Hides `targets`, and gives their self cost to their callers.
    fn hide(&mut self, targets: &[bool]) {
        for position in (1..self.order.len()).rev() {
            let node = self.order[position];
            let index = node as usize;
            if node < self.root && !self.hidden[index] && !targets[index] {
                continue;
            }
            if node < self.root {
                // An entry point has no caller to take its cost, so it stays.
                self.hidden[index] = self.own[index] == 0.0 || !self.is_entry_point(node);
                if !self.hidden[index] {
                    continue;
                }
            }
            let own = std::mem::take(&mut self.own[index]);
            for &edge in self.edges_in.of(node) {
                let edge = &self.edges[edge as usize];
                self.own[edge.from as usize] += own * edge.share;
            }
        }
    }

    /// Per function, what the transforms make of some recorded self costs.
    pub fn self_costs_of(&self, recorded: impl Iterator<Item = (FunctionId, f64)>) -> Vec<f64> {
        let mut own = vec![0.0; self.order.len()];
        recorded.for_each(|(id, cost)| own[id.index()] += cost * self.kept(id));
        for &node in self.order[1..]
            .iter()
            .rev()
            .filter(|&&node| node > self.root || self.hidden[node as usize])
        {
            let cost = std::mem::take(&mut own[node as usize]);
            self.entering(node).for_each(|edge| own[edge.from as usize] += cost * edge.share);
        }
        own
    }

    fn is_entry_point(&self, function: u32) -> bool {
        let callers = |node: u32| self.entering(node).filter(|e| e.share > 0.0).map(|e| e.from);
        callers(function).any(|caller| {
            caller == self.root || (caller > self.root && callers(caller).any(|c| c == self.root))
        })
    }
}
