//! The call graph as a picture: which functions and calls to show, their layout, and drawing.

mod choose;
mod compact;
mod layout;
mod svg;

use serde::{Deserialize, Serialize};

use crate::names::FunctionRef;
pub(crate) use choose::diagram;
pub use layout::Area;

/// The most functions that a diagram shows. Layout time grows faster than their number.
pub const MOST_GRAPH_NODES: u32 = 240;

/// A function in a diagram.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiagramNode {
    /// The function's name and key.
    pub function: FunctionRef,
    /// Its figures, as one line.
    pub figures: String,
    /// Its badges, such as its cycle, as one line.
    pub(crate) notes: String,
    pub(crate) total_share: f64,
    /// Its share of the self cost.
    pub own_share: f64,
    pub(crate) cycle: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct DiagramEdge {
    pub from: usize,
    pub to: usize,
    pub label: String,
    pub share: f64,
    pub direct: bool,
}

/// A call graph that is not yet laid out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagram {
    /// The functions shown.
    pub nodes: Vec<DiagramNode>,
    pub(crate) edges: Vec<DiagramEdge>,
    /// A caption that says how much is left out.
    pub note: String,
    /// Whether asking for more nodes would show more.
    pub has_more: bool,
}

/// A diagram, laid out and drawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drawing {
    /// A standalone image. Node `i` is the element with `data-node="i"`.
    pub svg: String,
    /// Its width and height.
    pub size: (f64, f64),
    /// Where each node lies.
    pub nodes: Vec<Area>,
    /// What is left out.
    pub(crate) note: String,
}

impl Diagram {
    fn is_in_cycle(&self, edge: &DiagramEdge) -> bool {
        let cycle = self.nodes[edge.from].cycle;
        cycle.is_some() && cycle == self.nodes[edge.to].cycle
    }

    /// How hard the layout tries to keep an edge short and straight.
    fn pull(&self, edge: &DiagramEdge) -> f64 {
        1.0 + edge.share * 40.0 + if self.is_in_cycle(edge) { 3.0 } else { 0.0 }
    }

    /// Lays it out and draws it. This is slow, so the page does it in a worker that it can stop.
    pub fn draw(&self) -> Drawing {
        let layout = layout::lay_out(self);
        Drawing {
            svg: svg::draw(self, &layout),
            size: layout.size,
            nodes: layout.nodes,
            note: self.note.clone(),
        }
    }
}

impl DiagramNode {
    /// How hot the function is, from 0 to 4, by its share of self cost.
    pub(crate) fn heat(&self) -> usize {
        [0.005, 0.02, 0.05, 0.15].iter().filter(|&&step| self.own_share >= step).count()
    }

    pub(crate) fn fill(&self) -> &'static str {
        ["#f6f7f9", "#fff3d6", "#ffdfa3", "#ffbc7d", "#ff9570"][self.heat()]
    }
}

impl DiagramEdge {
    pub fn stroke_width(&self) -> f64 {
        // Indirect edges are dotted, and thin dots can hardly be seen.
        let least = if self.direct { 1.0 } else { 1.8 };
        least + 7.0 * self.share.powf(0.7)
    }
}
