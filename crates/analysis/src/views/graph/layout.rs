//! Places a diagram's nodes and edges in layers, with dagre.

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::{Acyclicer, LabelPos};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};
use serde::{Deserialize, Serialize};

use super::compact::{Item, compact};
use super::{Diagram, DiagramNode};
use crate::text::text_width;

pub(super) const FIGURES_SIZE: f64 = 11.0;
pub(super) const LINE_HEIGHT: f64 = 1.25;
const PADDING: (f64, f64) = (9.0, 5.0);
/// A line of a name that has more letters than this is shortened in the middle.
const NAME_LETTERS: usize = 30;
const NODE_GAP: f64 = 16.0;
const EDGE_GAP: f64 = 10.0;
const MARGIN: f64 = 20.0;
/// The ratio of width to height that layers are narrowed to, unless they fit a screen anyway.
const ASPECT: f64 = 2.2;
const SCREEN_WIDTH: f64 = 1200.0;
/// About how far apart layers are.
const LAYER_PITCH: f64 = 90.0;
/// The budget for narrowing, as nodes times rounds. Each round lays out every node again, so large
/// diagrams get fewer.
const LOWERING_WORK: usize = 250;

/// A rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Area {
    /// Its middle.
    pub centre: (f64, f64),
    /// Its width and height.
    pub size: (f64, f64),
}

/// The points that an edge passes through, and the position of its label.
pub(super) struct Route {
    pub points: Vec<(f64, f64)>,
    pub label: (f64, f64),
}

pub(super) struct Layout {
    pub size: (f64, f64),
    pub nodes: Vec<Area>,
    pub edges: Vec<Route>,
}

impl DiagramNode {
    /// Its lines of text, each with a font size and a CSS class. Hot functions are set larger.
    pub(super) fn lines(&self) -> Vec<(String, f64, &'static str)> {
        let label = &self.function.label;
        let shorten = |text: &str| match text.chars().count().checked_sub(NAME_LETTERS + 1) {
            Some(excess) => {
                let (start, end) = (
                    text.chars().take(NAME_LETTERS / 2),
                    text.chars().skip(NAME_LETTERS / 2 + excess + 2),
                );
                start.chain(['…']).chain(end).collect()
            }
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
            (self.notes.clone(), FIGURES_SIZE, "figures"),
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

type Layered = Graph<NodeLabel, EdgeLabel>;

/// Runs dagre to put the nodes in layers and order each layer. `lowered` says how many extra layers
/// to push each node down.
fn layered(diagram: &Diagram, lowered: &[i32]) -> Layered {
    let mut graph =
        Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
    for (index, node) in diagram.nodes.iter().enumerate() {
        let (width, height) = node.size();
        graph
            .set_node(index.to_string(), Some(NodeLabel { width, height, ..NodeLabel::default() }));
    }
    for edge in &diagram.edges {
        let label = EdgeLabel {
            minlen: 1 + lowered[edge.to],
            weight: diagram.pull(edge) as i32,
            width: text_width(&edge.label) * FIGURES_SIZE,
            height: FIGURES_SIZE,
            labelpos: LabelPos::Center,
            ..EdgeLabel::default()
        };
        graph.set_edge(edge.from.to_string(), edge.to.to_string(), Some(label), None);
    }
    let options = LayoutOptions {
        ranksep: 36.0,
        acyclicer: Some(Acyclicer::Greedy),
        ..LayoutOptions::default()
    };
    if !diagram.nodes.is_empty() {
        dagre::layout(&mut graph, Some(options));
    }
    graph
}

fn areas(diagram: &Diagram, graph: &Layered) -> Vec<Area> {
    let place = |node: &NodeLabel| {
        Some(Area { centre: (node.x?, node.y?), size: (node.width, node.height) })
    };
    let area = |index: usize| graph.node(&index.to_string()).and_then(place).unwrap_or_default();
    (0..diagram.nodes.len()).map(area).collect()
}

/// Moves the lightest nodes of each layer that is too wide down by one. Returns whether any moved.
fn lower_overflow(areas: &[Area], lowered: &mut [i32]) -> bool {
    let room = |area: &Area| area.size.0 + NODE_GAP;
    let widest =
        (areas.iter().map(room).sum::<f64>() * LAYER_PITCH * ASPECT).sqrt().max(SCREEN_WIDTH);
    let mut is_changed = false;
    // Nodes are listed heaviest first.
    for (index, area) in areas.iter().enumerate() {
        let heavier = areas[..=index].iter().filter(|other| other.centre.1 == area.centre.1);
        if heavier.map(room).sum::<f64>() > widest {
            lowered[index] += 1;
            is_changed = true;
        }
    }
    is_changed
}

pub(super) fn lay_out(diagram: &Diagram) -> Layout {
    let mut lowered = vec![0; diagram.nodes.len()];
    let mut graph = layered(diagram, &lowered);
    for _ in 0..(LOWERING_WORK / diagram.nodes.len().max(1)).min(2) {
        if lower_overflow(&areas(diagram, &graph), &mut lowered) {
            graph = layered(diagram, &lowered);
        }
    }
    let mut nodes = areas(diagram, &graph);
    let item =
        |area: &Area| Item { x: area.centre.0, y: area.centre.1, width: area.size.0 + NODE_GAP };
    let mut items: Vec<Item> = nodes.iter().map(item).collect();
    let mut springs = Vec::new();
    // Per edge, the items on its way, and the one that holds its label.
    let mut ways = Vec::new();
    for edge in &diagram.edges {
        let Some(laid) = graph.edge(&edge.from.to_string(), &edge.to.to_string(), None) else {
            continue;
        };
        let (first, mut label) = (items.len(), edge.from);
        for point in laid.points.get(1..laid.points.len().saturating_sub(1)).unwrap_or_default() {
            let is_label = laid.y.is_some_and(|y| (y - point.y).abs() < 0.5);
            label = if is_label { items.len() } else { label };
            let width = if is_label { laid.width } else { edge.stroke_width() };
            items.push(Item { x: point.x, y: point.y, width: width + EDGE_GAP });
        }
        let way: Vec<usize> =
            [edge.from].into_iter().chain(first..items.len()).chain([edge.to]).collect();
        springs.extend(way.windows(2).map(|pair| (pair[0], pair[1], diagram.pull(edge))));
        ways.push((way, label));
    }
    compact(&mut items, &springs);

    let at = |item: usize| (items[item].x + MARGIN, items[item].y + MARGIN);
    nodes.iter_mut().enumerate().for_each(|(index, node)| node.centre = at(index));
    let route = |(way, label): &(Vec<usize>, usize)| {
        let mut points = vec![at(way[0])];
        for three in way.windows(3) {
            let [(from, _), (x, y), (to, _)] = [0, 1, 2].map(|step| at(three[step]));
            let (left, right) = (x.min(from).min(to) - EDGE_GAP, x.max(from).max(to) + EDGE_GAP);
            // An edge passes straight down between nodes that it would otherwise cut across.
            let beside = nodes.iter().filter(|Area { centre, size }| {
                (centre.1 - y).abs() < 0.5
                    && centre.0 + size.0 / 2.0 > left
                    && centre.0 - size.0 / 2.0 < right
            });
            match beside.map(|node| node.size.1 / 2.0).reduce(f64::max) {
                Some(half) => {
                    let half = half.copysign(y - points[points.len() - 1].1);
                    points.extend([(x, y - half), (x, y + half)]);
                }
                None => points.push((x, y)),
            }
        }
        points.push(at(way[way.len() - 1]));
        let last = points.len() - 1;
        points[0] = port(nodes[way[0]], points[1]);
        points[last] = port(nodes[way[way.len() - 1]], points[last - 1]);
        Route { points, label: at(*label) }
    };
    let right = items.iter().map(|item| item.x + item.width / 2.0 + MARGIN).fold(0.0, f64::max);
    let bottom = nodes.iter().map(|node| node.centre.1 + node.size.1 / 2.0).fold(0.0, f64::max);
    Layout {
        size: ((right + MARGIN).ceil(), (bottom + MARGIN).ceil()),
        edges: ways.iter().map(route).collect(),
        nodes,
    }
}

/// Where an edge that comes from `towards` meets a node. Edges fan out along its side.
fn port(Area { centre, size }: Area, towards: (f64, f64)) -> (f64, f64) {
    let (aside, reach) = (towards.0 - centre.0, size.0 / 2.0 - 8.0);
    (
        centre.0 + reach * aside / (aside.abs() + reach),
        centre.1 + (size.1 / 2.0).copysign(towards.1 - centre.1),
    )
}
