//! The edges of a [`CallGraph`]. A graph can have millions, so each refers to its recorded arc and copies little of it.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use callsight_profile::HotLoop;

use super::CallGraph;
use super::adjacency::Adjacency;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum EdgeKind {
    /// A call that carries its share of the callee's total.
    #[default]
    Shared,
    /// A function's call to itself, or back to an earlier member of its cycle. It carries no cost.
    Recursive,
    /// A call that carries no cost: it was never made, or its callee is charged to a dominator.
    Unweighted,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub from: u32,
    pub to: u32,
    /// The function called, which differs from `to` when that is a cycle's node.
    pub callee: u32,
    pub kind: EdgeKind,
    pub share: f64,
    pub calls: f64,
}

/// What is stored of an [`Edge`], which is all that adding up costs takes.
#[derive(Clone, Copy, Default)]
#[repr(Rust, packed)]
pub(super) struct Link {
    pub share: f64,
    pub to: u32,
    /// Its position among the profile's arcs, which `CallGraph::added` continues.
    pub arc: u32,
    pub kind: EdgeKind,
}

/// Finds the links that enter a node. An index takes as long to build as several scans of all links, and the
/// first view asks only about one function.
#[derive(Default)]
pub(super) struct Entering {
    scans: Cell<u32>,
    /// Per node, the positions of its links.
    index: OnceCell<Adjacency>,
}

const SCANS_BEFORE_INDEX: u32 = 4;

impl Entering {
    /// The positions in `links.items` of those that enter `node`, in order.
    pub fn of<'a>(
        &'a self,
        links: &Adjacency<Link>,
        node: u32,
    ) -> impl Iterator<Item = usize> + use<'a> {
        let ends = links.items.iter().map(|link| link.to).zip(0..);
        let (mut indexed, mut scanned) = (&[][..], Vec::new());
        if self.scans.get() < SCANS_BEFORE_INDEX {
            self.scans.update(|scans| scans + 1);
            ends.hot_for_each(|(to, position)| scanned.extend((to == node).then_some(position)));
        } else {
            indexed = self.index.get_or_init(|| Adjacency::new(links.nodes(), ends)).of(node);
        }
        indexed.iter().copied().chain(scanned).map(|position| position as usize)
    }
}

impl Edge {
    #[inline]
    pub fn link(&self, arc: usize) -> (u32, Link) {
        (self.from, Link { share: self.share, to: self.to, arc: arc as u32, kind: self.kind })
    }
}

impl CallGraph {
    fn arcs(&self) -> &[callsight_profile::Arc] {
        self.profile.graph().map_or(&[], |graph| &graph.arcs)
    }

    /// The whole edge, with the calls that the transforms left.
    #[inline]
    pub(super) fn edge(&self, Link { share, to, arc, kind }: Link) -> Edge {
        let (from, callee, calls) = match self.arcs().get(arc as usize) {
            Some(arc) => (arc.caller.0, arc.callee.0, arc.calls as f64),
            None => {
                let Edge { from, callee, calls, .. } = self.added[arc as usize - self.arcs().len()];
                (from, callee, calls)
            }
        };
        Edge { from, to, callee, kind, share, calls: calls * self.kept[from as usize] }
    }

    pub(super) fn leaving(&self, node: u32) -> impl Iterator<Item = Edge> {
        self.links.of(node).iter().map(|&link| self.edge(link))
    }

    pub(super) fn entering(&self, node: u32) -> impl Iterator<Item = Edge> {
        self.entering.of(&self.links, node).map(|link| self.edge(self.links.items[link]))
    }

    /// Takes `more` among the added edges, and returns their links, each with the node that it leaves.
    pub(super) fn note_added(&mut self, more: &[Edge]) -> Vec<(u32, Link)> {
        let first = self.arcs().len() + self.added.len();
        self.added.extend(more);
        more.iter().zip(first..).map(|(edge, arc)| edge.link(arc)).collect()
    }

    /// Adds edges that all leave nodes which the transforms have left whole.
    pub(super) fn extend_edges(&mut self, more: &[Edge]) {
        let more = self.note_added(more);
        self.links = Adjacency::new(self.links.nodes(), self.links.pairs().chain(more));
        self.entering = Rc::default();
    }
}
