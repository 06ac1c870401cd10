//! Transforms of a [`CallGraph`]. Each keeps the shares into every remaining node adding up to 1.

use std::rc::Rc;

use callsight_profile::{FunctionId, HotLoop};

use super::{CallGraph, EdgeKind};
use crate::derived::{Filter, ProfileCosts};
use crate::state::Direction;

/// A part smaller than this is rounding error, and counts as zero.
const NOTHING: f64 = 1e-12;
/// A hidden function is a hub if more paths than this lead both into it and out of it.
const HUB_PATHS: usize = 32;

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
            let share: f64 = self.entering(target).map(|edge| edge.share * outside(&edge)).sum();
            let shared = self.entering(target).filter(|edge| edge.kind == EdgeKind::Shared);
            let calls = shared.map(|edge| edge.calls * outside(&edge)).sum();
            if share > NOTHING {
                let (from, kind) = (self.root, EdgeKind::Shared);
                entries.push(super::Edge { from, to: target, callee: target, kind, share, calls });
            }
        }
        parts[self.root as usize] = 0.0;
        self.keep(&parts);
        self.kept[self.root as usize] = 1.0;
        self.added
            .iter_mut()
            .filter(|edge| edge.from == self.root)
            .for_each(|edge| edge.calls = 0.0);
        self.unlisted = 0.0;
        self.extend_edges(&entries);
    }

    /// Scales each node's self cost and outgoing calls by its entry in `parts`, from 0 to 1.
    fn keep(&mut self, parts: &[f64]) {
        (0..self.links.nodes() as u32).hot_for_each(|node| {
            for link in self.links.of_mut(node) {
                link.share *=
                    if parts[link.to as usize] > 0.0 { parts[node as usize] } else { 0.0 };
            }
        });
        let own = Rc::make_mut(&mut self.own);
        for (node, part) in parts.iter().enumerate() {
            own[node] *= part;
            self.kept[node] *= part;
        }
    }

    /// Hides `targets`, and gives their self cost to their callers.
    fn hide(&mut self, targets: &[bool]) {
        let mut costs = self.own.to_vec();
        for position in (1..self.order.len()).rev() {
            let node = self.order[position];
            let index = node as usize;
            if node < self.root && !self.hidden[index] && !targets[index] {
                continue;
            }
            if node < self.root {
                // An entry point has no caller to take its cost, so it stays.
                self.hidden[index] = costs[index] == 0.0 || !self.is_entry_point(node);
                if !self.hidden[index] {
                    continue;
                }
            }
            let own = std::mem::take(&mut costs[index]);
            for edge in self.entering(node) {
                costs[edge.from as usize] += own * edge.share;
            }
        }
        self.own = costs.into();
    }

    /// A copy in which hidden hubs are shown, without their self cost. Hiding a hub joins each of its callers to
    /// each of its callees. It is `None` unless that makes far more calls than were recorded.
    pub fn with_hubs(&self) -> Option<Self> {
        let (most, mut calls) = (100_000 + 10 * self.links.items.len(), 0);
        let mut visible = (0..self.root).filter(|&node| self.is_visible_function(node));
        self.hidden[..self.root as usize].contains(&true).then_some(())?;
        visible.find(|&node| {
            calls += self.relatives(FunctionId(node), Direction::Down).len();
            calls > most
        })?;
        let mut graph = self.clone();
        let (mut above, mut below) = (vec![1; self.order.len()], vec![1; self.order.len()]);
        let hidden = || self.order.iter().copied().filter(|&node| self.hidden[node as usize]);
        for node in hidden() {
            above[node as usize] = self
                .entering(node)
                .map(|edge| above[edge.from as usize])
                .sum::<usize>()
                .min(HUB_PATHS + 1);
        }
        for node in hidden().rev() {
            let paths = self
                .leaving(node)
                .map(|edge| below[edge.to as usize])
                .sum::<usize>()
                .min(HUB_PATHS + 1);
            match node < self.root && paths.min(above[node as usize]) > HUB_PATHS {
                true => graph.hidden[node as usize] = false,
                false => below[node as usize] = paths,
            }
        }
        graph.settle();
        Some(graph)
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
