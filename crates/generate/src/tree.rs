//! Stacks merged into a tree.

use std::collections::HashMap;

#[derive(Default)]
pub struct Node {
    pub function: usize,
    pub children: Vec<usize>,
    pub own: u64,
    pub total: u64,
}

/// A call tree. Node 0 is a root above the outermost frames.
pub struct Tree {
    pub nodes: Vec<Node>,
    children: HashMap<(usize, usize), usize>,
}

impl Tree {
    pub fn new() -> Self {
        Self { nodes: vec![Node::default()], children: HashMap::new() }
    }

    /// Adds the samples of a stack, and returns the node of its innermost frame.
    pub fn add(&mut self, stack: &[usize], samples: u64) -> usize {
        let mut at = 0;
        for &function in stack {
            let new = self.nodes.len();
            let child = *self.children.entry((at, function)).or_insert(new);
            if child == new {
                self.nodes.push(Node { function, ..Node::default() });
                self.nodes[at].children.push(child);
            }
            self.nodes[child].total += samples;
            at = child;
        }
        self.nodes[at].own += samples;
        at
    }
}
