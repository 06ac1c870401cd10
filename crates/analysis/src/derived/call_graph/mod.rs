//! A call graph made acyclic, so that cost can be shared out along it.
//!
//! Each edge takes a *share* of its callee's total, and the shares into a node add up to 1.
//! Outside cycles this is gprof's rule. A cycle gets a node of its own, which its callers share;
//! below it, the members lie in an order in which calls that lead back carry no cost. Every path
//! here is a path in the recorded graph, so each total lies in the range that the arcs allow.

mod adjacency;
mod bounds;
mod build;
mod components;
mod dominators;
mod edges;
mod structure;
mod transform;
mod walk;

use std::rc::Rc;

use callsight_profile::{FunctionId, HotLoop, Profile};

use adjacency::Adjacency;
use edges::{Edge, EdgeKind, Entering, Link};
pub(crate) use structure::GraphStructure;

/// Functions that call each other in a ring.
#[derive(Clone, Debug)]
pub(crate) struct Cycle {
    /// The number that the report gives it, or else the next that is free.
    pub number: u32,
    /// The members, in the order that `order_cycle` gave them.
    pub members: Vec<FunctionId>,
    /// Set if call counts are no guide to who caused the cycle's cost.
    pub blame: Option<Blame>,
}

/// How call counts would have misattributed a cycle, and which function is charged instead.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blame {
    /// The outermost function below the dominator that would have been charged most.
    pub accused: FunctionId,
    /// What it would have been charged.
    pub charge: f64,
    /// The function that is charged instead, or `None` if only the root dominates the cycle.
    pub dominator: Option<FunctionId>,
}

/// An acyclic call graph in one metric. Its nodes are numbered with the functions first, then the
/// root, then one for each cycle.
#[derive(Clone)]
pub(crate) struct CallGraph {
    root: u32,
    /// It has the arcs.
    profile: Rc<Profile>,
    /// The edges that stand for no arc, such as those from the root, as they were when they were added.
    added: Vec<Edge>,
    /// Per node, the edges that leave it.
    links: Adjacency<Link>,
    entering: Rc<Entering>,
    /// The nodes in topological order, callers first.
    order: Vec<u32>,
    /// Per node, its position in `order`.
    rank: Vec<u32>,
    own: Rc<Vec<f64>>,
    total: Rc<Vec<f64>>,
    /// Per node, how much of it the transforms left, from 0 to 1.
    kept: Vec<f64>,
    /// Per node, whether views skip it and show what it calls in its place.
    hidden: Vec<bool>,
    /// Per hidden node, whether anything visible lies below it.
    hides_more: Vec<bool>,
    shows_recursion: bool,
    /// Whether the profiler measured the cost of each arc, with or without counting calls.
    is_measured: bool,
    /// The part of the file's stated total that no function holds.
    pub unlisted: f64,
    pub cycles: Vec<Cycle>,
    /// Per function, its position in `cycles`.
    pub cycle_of: Vec<Option<u32>>,
}

impl CallGraph {
    fn cycle_node(&self, cycle: u32) -> u32 {
        self.root + 1 + cycle
    }

    /// Computes each node's total from the given self cost of each function.
    pub fn totals_of(&self, own: &[f64]) -> Vec<f64> {
        let mut total = vec![0.0; self.order.len()];
        total[..own.len()].copy_from_slice(own);
        self.order.iter().rev().hot_for_each(|&node| {
            let below: f64 =
                self.links.of(node).iter().map(|link| link.share * total[link.to as usize]).sum();
            total[node as usize] += below;
        });
        total
    }

    /// Whether a node has children in a call tree. Hidden leaves do not count.
    fn leads_on(&self, node: u32) -> bool {
        self.leaving(node).any(|edge| match edge.kind {
            _ if !self.is_live(&edge) => false,
            EdgeKind::Shared => !self.hidden[edge.to as usize] || self.hides_more[edge.to as usize],
            _ => self.is_shown_aside(&edge),
        })
    }

    /// Recomputes `total` and `hides_more` after self costs, shares or visibility have changed.
    fn settle(&mut self) {
        self.total = self.totals_of(&self.own).into();
        (0..self.order.len()).rev().hot_for_each(|position| {
            let node = self.order[position];
            self.hides_more[node as usize] = self.hidden[node as usize] && self.leads_on(node);
        });
    }

    /// Whether an edge is still there after the transforms.
    fn is_live(&self, edge: &Edge) -> bool {
        let kept = |node: u32| self.kept[node as usize] > 0.0;
        kept(edge.from) && kept(edge.callee) && (edge.kind != EdgeKind::Shared || edge.share > 0.0)
    }

    /// Whether a tree shows this edge as a row that carries no cost.
    fn is_shown_aside(&self, edge: &Edge) -> bool {
        self.shows_recursion
            && edge.kind != EdgeKind::Shared
            && edge.calls > 0.0
            && edge.from < self.root
            && !self.hidden[edge.from as usize]
            && !self.hidden[edge.callee as usize]
    }

    /// How many calls a tree shows as rows that carry no cost.
    pub fn rows_aside(&self) -> usize {
        let aside = self.links.items.iter().filter(|link| link.kind != EdgeKind::Shared);
        aside
            .map(|&link| self.edge(link))
            .filter(|edge| self.is_live(edge) && self.is_shown_aside(edge))
            .count()
    }

    fn visible_among(&self, functions: &[bool]) -> Vec<bool> {
        functions.iter().zip(&self.hidden).map(|(among, hidden)| *among && !hidden).collect()
    }

    /// Per node, the part of it that runs under one of `targets`, from 0 to 1.
    fn parts_under(&self, targets: &[bool]) -> Vec<f64> {
        let mut part = vec![0.0; self.order.len()];
        self.order.iter().hot_for_each(|&node| {
            if targets.get(node as usize) == Some(&true) {
                part[node as usize] = 1.0;
            }
            let above = part[node as usize];
            for link in if above > 0.0 { self.links.of(node) } else { &[] } {
                part[link.to as usize] += link.share * above;
            }
        });
        part
    }

    /// The number of the cycle that a function is in.
    pub fn cycle_number(&self, function: FunctionId) -> Option<u32> {
        Some(self.cycles[self.cycle_of[function.index()]? as usize].number)
    }

    /// The total of a whole cycle.
    pub fn cycle_total(&self, cycle: usize) -> f64 {
        self.total[self.cycle_node(cycle as u32) as usize]
    }

    /// How much of a function the transforms left, from 0 to 1.
    pub fn kept(&self, function: FunctionId) -> f64 {
        self.kept[function.index()]
    }

    /// How often a function calls itself.
    pub fn self_calls(&self, function: FunctionId) -> f64 {
        self.leaving(function.0)
            .filter(|edge| edge.to == function.0)
            .fold(0.0, |sum, e| sum + e.calls)
    }
}
