//! Edge lists per node, and the depth-first walk that the graph algorithms share.

use callsight_profile::HotLoop;

pub(super) const NONE: u32 = u32::MAX;

/// For each node, a list: of its neighbours, its edges, or their positions.
#[derive(Clone, Default)]
pub(super) struct Adjacency<T = u32> {
    /// Per node, where its list starts and ends in `items`.
    spans: Vec<[u32; 2]>,
    /// The lists, in the order in which their first items came. Pairs that come node by node are so
    /// written in one sweep.
    pub items: Vec<T>,
}

impl<T: Copy> Adjacency<T> {
    /// Builds the lists from `(node, item)` pairs. Each node's items keep their order.
    pub fn new(nodes: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        Self::with_keys(nodes, pairs.clone().map(|(node, _)| node), pairs)
    }

    /// The same, for items that are too costly to make twice. `keys` are the nodes of `pairs`.
    pub fn with_keys(
        nodes: usize,
        keys: impl Iterator<Item = u32>,
        pairs: impl Iterator<Item = (u32, T)>,
    ) -> Self {
        // Until a node's first item comes, its span holds `NONE` and its count.
        let (mut spans, mut count) = (Vec::with_capacity(nodes + 1), 0);
        spans.resize(nodes, [NONE, 0]);
        keys.hot_for_each(|node| {
            spans[node as usize][1] += 1;
            count += 1;
        });
        // Spare capacity usually saves `push_node` from reallocating.
        let mut items = Vec::with_capacity(count + 1024);
        pairs.hot_for_each(|(node, item)| {
            let [start, end] = &mut spans[node as usize];
            if *start == NONE {
                let first = items.len() as u32;
                items.resize((first + *end) as usize, item);
                (*start, *end) = (first, first);
            }
            items[*end as usize] = item;
            *end += 1;
        });
        spans.iter_mut().for_each(|[start, end]| *start = (*start).min(*end));
        Self { spans, items }
    }

    pub fn nodes(&self) -> usize {
        self.spans.len()
    }

    /// Where a node's list lies in `items`.
    #[inline(always)]
    fn span(&self, node: u32) -> std::ops::Range<usize> {
        let [start, end] = self.spans[node as usize];
        start as usize..end as usize
    }

    #[inline(always)]
    pub fn of(&self, node: u32) -> &[T] {
        &self.items[self.span(node)]
    }

    /// Every `(node, item)` pair.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, T)> + Clone {
        (0..self.nodes() as u32)
            .flat_map(|node| self.of(node).iter().map(move |&item| (node, item)))
    }

    pub fn of_mut(&mut self, node: u32) -> &mut [T] {
        let span = self.span(node);
        &mut self.items[span]
    }
}

impl Adjacency {
    /// Adds a node after the others.
    pub fn push_node(&mut self, items: &[u32]) {
        let start = self.items.len() as u32;
        self.items.extend(items);
        self.spans.push([start, self.items.len() as u32]);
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
        let step = || {
            let (node, rest) = stack.last_mut()?;
            if let Some(&next) = rest.find(|&&next| !seen[next as usize]) {
                seen[next as usize] = true;
                enter(next, *node);
                stack.push((next, self.of(next).iter()));
            } else {
                leave(*node);
                stack.pop();
            }
            Some(())
        };
        std::iter::from_fn(step).hot_for_each(drop);
    }
}
