//! Edge lists per node, and the depth-first walk that the graph algorithms share.

pub(super) const NONE: u32 = u32::MAX;

/// For each node, a list of numbers: its neighbours, or its edges.
#[derive(Clone, Default)]
pub(super) struct Adjacency {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Adjacency {
    /// Builds the lists from `(node, item)` pairs. Each node's items keep their order.
    pub fn new(nodes: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; nodes + 2];
        pairs.clone().for_each(|(node, _)| starts[node as usize + 2] += 1);
        for node in 2..starts.len() {
            starts[node] += starts[node - 1];
        }
        // Spare capacity usually saves `push_node` from reallocating.
        let mut items = Vec::with_capacity(starts[nodes + 1] as usize + 1024);
        items.resize(starts[nodes + 1] as usize, 0);
        pairs.for_each(|(node, item)| {
            let free = &mut starts[node as usize + 1];
            items[*free as usize] = item;
            *free += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    /// Adds a node after the others.
    pub fn push_node(&mut self, items: &[u32]) {
        self.items.extend(items);
        self.starts.push(self.items.len() as u32);
    }

    /// Every `(node, item)` pair.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        (0..self.nodes() as u32)
            .flat_map(|node| self.of(node).iter().map(move |&item| (node, item)))
    }

    pub fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn of(&self, node: u32) -> &[u32] {
        &self.items[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    /// Walks depth first from `start`, skipping nodes already `seen`. `enter` gets each node and
    /// its parent, and `leave` gets the node once all below it is done.
    pub fn depth_first(
        &self,
        start: u32,
        seen: &mut [bool],
        mut enter: impl FnMut(u32, u32),
        mut leave: impl FnMut(u32),
    ) {
        if std::mem::replace(&mut seen[start as usize], true) {
            return;
        }
        enter(start, NONE);
        let mut stack = vec![(start, self.of(start).iter())];
        while let Some((node, rest)) = stack.last_mut() {
            if let Some(&next) = rest.find(|&&next| !seen[next as usize]) {
                seen[next as usize] = true;
                enter(next, *node);
                stack.push((next, self.of(next).iter()));
            } else {
                leave(*node);
                stack.pop();
            }
        }
    }
}
