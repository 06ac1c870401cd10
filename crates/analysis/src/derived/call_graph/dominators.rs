//! Dominators. A function dominates another if every path from the root to that one goes through
//! it.

use callsight_profile::HotLoop;

use super::adjacency::{Adjacency, NONE};

/// The dominator tree of a graph in which the root reaches every node.
pub(super) struct Dominators {
    /// Per node, its nearest dominator; `NONE` for the root.
    pub parent: Vec<u32>,
    /// The nodes, each after its dominators.
    pub order: Vec<u32>,
    /// Per node, the range that its subtree takes in a depth-first order of the tree.
    span: Vec<(u32, u32)>,
}

impl Dominators {
    pub fn find(callees: &Adjacency, root: u32) -> Self {
        let nodes = callees.nodes();
        let (mut order, mut walk_parent) = (Vec::new(), Vec::new());
        let mut number = vec![NONE; nodes];
        let enter = |node: u32, parent: u32| {
            number[node as usize] = order.len() as u32;
            order.push(node);
            walk_parent.push(number.get(parent as usize).copied().unwrap_or(0));
        };

        callees.depth_first(root, &mut vec![false; nodes], enter, |_| {});
        let numbered =
            callees.pairs().map(|(from, to)| (number[to as usize], number[from as usize]));
        let nearest = lengauer_tarjan(&walk_parent, &Adjacency::new(nodes, numbered));

        let mut parent = vec![NONE; nodes];
        for (&node, &nearest) in order.iter().zip(&nearest).skip(1) {
            parent[node as usize] = order[nearest as usize];
        }
        let span = spans(&order, &parent);
        Self { parent, order, span }
    }

    /// Whether `one` is `other` or one of its dominators.
    pub fn dominates(&self, one: u32, other: u32) -> bool {
        let (start, end) = self.span[one as usize];
        (start..end).contains(&self.span[other as usize].0)
    }
}

fn spans(order: &[u32], parent: &[u32]) -> Vec<(u32, u32)> {
    let mut size = vec![1; parent.len()];
    for &node in order[1..].iter().rev() {
        size[parent[node as usize] as usize] += size[node as usize];
    }
    let mut span = vec![(0, parent.len() as u32); parent.len()];
    let mut free = vec![1; parent.len()];
    for &node in &order[1..] {
        let (node, above) = (node as usize, parent[node as usize] as usize);
        span[node] = (free[above], free[above] + size[node]);
        free[node] = free[above] + 1;
        free[above] += size[node];
    }
    span
}

/// Finds each node's immediate dominator. Nodes must be numbered in depth-first order from node 0.
fn lengauer_tarjan(walk_parent: &[u32], callers: &Adjacency) -> Vec<u32> {
    let nodes = walk_parent.len();
    let mut forest = LinkForest {
        semi: (0..nodes as u32).collect(),
        best: (0..nodes as u32).collect(),
        ancestor: vec![NONE; nodes],
        path: Vec::new(),
    };
    let mut nearest = vec![0; nodes];
    let (mut bucket, mut next_in_bucket) = (vec![NONE; nodes], vec![NONE; nodes]);
    (1..nodes).rev().hot_for_each(|node| {
        for &caller in callers.of(node as u32) {
            let best = forest.lowest_on_path(caller);
            forest.semi[node] = forest.semi[node].min(forest.semi[best as usize]);
        }
        next_in_bucket[node] =
            std::mem::replace(&mut bucket[forest.semi[node] as usize], node as u32);
        let parent = walk_parent[node];
        forest.ancestor[node] = parent;
        let mut waiting = std::mem::replace(&mut bucket[parent as usize], NONE);
        while waiting != NONE {
            let best = forest.lowest_on_path(waiting);
            let lower = forest.semi[best as usize] < forest.semi[waiting as usize];
            nearest[waiting as usize] = if lower { best } else { parent };
            waiting = next_in_bucket[waiting as usize];
        }
    });
    for node in 1..nodes {
        if nearest[node] != forest.semi[node] {
            nearest[node] = nearest[nearest[node] as usize];
        }
    }
    nearest
}

/// The forest of nodes already processed, for the link and eval steps of Lengauer-Tarjan.
struct LinkForest {
    semi: Vec<u32>,
    best: Vec<u32>,
    ancestor: Vec<u32>,
    path: Vec<usize>,
}

impl LinkForest {
    /// The node with the lowest semidominator between `node` and its root, compressing the path.
    fn lowest_on_path(&mut self, node: u32) -> u32 {
        let mut at = node as usize;
        while self.ancestor.get(self.ancestor[at] as usize).is_some_and(|&above| above != NONE) {
            self.path.push(at);
            at = self.ancestor[at] as usize;
        }
        while let Some(at) = self.path.pop() {
            let above = self.ancestor[at] as usize;
            if self.semi[self.best[above] as usize] < self.semi[self.best[at] as usize] {
                self.best[at] = self.best[above];
            }
            self.ancestor[at] = self.ancestor[above];
        }
        self.best[node as usize]
    }
}
