//! Places a diagram's nodes and edges in layers, with dagre.

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::{Acyclicer, LabelPos};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};
use serde::{Deserialize, Serialize};

use super::{Diagram, DiagramNode};
use crate::export::text_width;

pub(super) const FIGURES_SIZE: f64 = 11.0;
pub(super) const LINE_HEIGHT: f64 = 1.25;
const PADDING: (f64, f64) = (10.0, 6.0);
/// A longer line of a name is cut.
const NAME_LETTERS: usize = 34;

/// A rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Area {
    /// Its middle.
    pub centre: (f64, f64),
    /// Its width and height.
    pub size: (f64, f64),
}

pub(super) struct Route {
    pub points: Vec<(f64, f64)>,
    pub label: (f64, f64),
}

pub(super) struct Layout {
    pub size: (f64, f64),
    pub nodes: Vec<Area>,
    pub edges: Vec<Route>,
    pub cycles: Vec<(u32, Area)>,
}

impl DiagramNode {
    /// Its lines of text, each with a font size and a CSS class. Hot functions are set larger.
    pub(super) fn lines(&self) -> Vec<(String, f64, &'static str)> {
        let label = &self.function.label;
        let shorten = |text: &str| match text.char_indices().nth(NAME_LETTERS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text.to_owned(),
        };
        let name = match label.tail.len() {
            0..8 => (shorten(&label.name) + &label.tail, String::new()),
            _ => (shorten(&label.name), shorten(&label.tail)),
        };
        let name_size = (13.0 + 12.0 * self.own_share.sqrt()).round();
        let all = [
            (shorten(&label.scope), FIGURES_SIZE, "scope"),
            (name.0, name_size, "name"),
            (name.1, FIGURES_SIZE, "scope"),
            (self.figures.clone(), FIGURES_SIZE, "figures"),
        ];
        all.into_iter().filter(|line| !line.0.is_empty()).collect()
    }

    fn size(&self) -> (f64, f64) {
        let lines = self.lines();
        let width = lines.iter().map(|(text, size, _)| text_width(text) * size).fold(0.0, f64::max);
        let height: f64 = lines.iter().map(|line| line.1 * LINE_HEIGHT).sum();
        ((width + 2.0 * PADDING.0).round(), (height + 2.0 * PADDING.1).round())
    }
}

/// The cycles with several members in the diagram.
fn grouped_cycles(diagram: &Diagram) -> Vec<u32> {
    let mut cycles = Vec::new();
    for cycle in diagram.nodes.iter().filter_map(|node| node.cycle) {
        let members = diagram.nodes.iter().filter(|node| node.cycle == Some(cycle)).count();
        if members > 1 && !cycles.contains(&cycle) {
            cycles.push(cycle);
        }
    }
    cycles
}

pub(super) fn lay_out(diagram: &Diagram) -> Layout {
    let cycles = grouped_cycles(diagram);
    let options = GraphOptions { directed: true, multigraph: true, compound: true };
    let mut graph: Graph<NodeLabel, EdgeLabel> = Graph::with_options(options);
    let group = |cycle: u32| format!("c{cycle}");
    for &cycle in &cycles {
        graph.set_node(group(cycle), Some(NodeLabel::default()));
    }
    for (index, node) in diagram.nodes.iter().enumerate() {
        let (width, height) = node.size();
        graph
            .set_node(index.to_string(), Some(NodeLabel { width, height, ..NodeLabel::default() }));
        if let Some(cycle) = node.cycle.filter(|cycle| cycles.contains(cycle)) {
            graph.set_parent(&index.to_string(), Some(&group(cycle)));
        }
    }
    for edge in &diagram.edges {
        let label = EdgeLabel {
            // Heavy edges are kept short and straight.
            weight: 1 + (edge.share * 40.0) as i32,
            width: text_width(&edge.label) * FIGURES_SIZE,
            height: FIGURES_SIZE,
            labelpos: LabelPos::Center,
            ..EdgeLabel::default()
        };
        graph.set_edge(edge.from.to_string(), edge.to.to_string(), Some(label), None);
    }
    if !diagram.nodes.is_empty() {
        let options = LayoutOptions {
            nodesep: 16.0,
            edgesep: 10.0,
            ranksep: 34.0,
            marginx: 20.0,
            marginy: 20.0,
            acyclicer: Some(Acyclicer::Greedy),
            ..LayoutOptions::default()
        };
        dagre::layout(&mut graph, Some(options));
    }

    let area = |name: &str| {
        let place = |node: &NodeLabel| {
            Some(Area { centre: (node.x?, node.y?), size: (node.width, node.height) })
        };
        graph.node(name).and_then(place).unwrap_or_default()
    };
    let nodes: Vec<Area> = (0..diagram.nodes.len()).map(|index| area(&index.to_string())).collect();
    let route = |edge: &super::DiagramEdge| {
        let laid = graph.edge(&edge.from.to_string(), &edge.to.to_string(), None);
        Route {
            points: laid
                .iter()
                .flat_map(|laid| &laid.points)
                .map(|point| (point.x, point.y))
                .collect(),
            label: laid.and_then(|laid| laid.x.zip(laid.y)).unwrap_or_default(),
        }
    };
    let edges: Vec<Route> = diagram.edges.iter().map(route).collect();
    let cycles: Vec<_> = cycles.into_iter().map(|cycle| (cycle, area(&group(cycle)))).collect();
    let corners = (nodes.iter().chain(cycles.iter().map(|cycle| &cycle.1)))
        .map(|area| (area.centre.0 + area.size.0 / 2.0, area.centre.1 + area.size.1 / 2.0))
        .chain(edges.iter().flat_map(|route| route.points.iter().map(|&(x, y)| (x + 40.0, y))));
    let (right, bottom) =
        corners.fold((0.0, 0.0), |(right, bottom), (x, y)| (x.max(right), y.max(bottom)));
    Layout { size: ((right + 20.0).ceil(), (bottom + 20.0).ceil()), nodes, edges, cycles }
}
