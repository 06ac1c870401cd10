//! Draws a laid-out diagram. Colours are attributes, so the image stands alone and a page's
//! style sheet can still override them.

use super::layout::{Area, FIGURES_SIZE, LINE_HEIGHT, Layout, Route};
use super::{Diagram, DiagramEdge, DiagramNode};
use crate::text::{svg_start, xml};

pub(super) fn draw(diagram: &Diagram, layout: &Layout) -> String {
    let mut svg = svg_start(layout.size, "Call graph", &diagram.note);
    svg += &draw_cycles(diagram, layout);
    // Edges are listed heaviest first, and those go on top.
    for (edge, route) in diagram.edges.iter().zip(&layout.edges).rev() {
        svg += &draw_edge(edge, route);
    }
    for (index, (node, &area)) in diagram.nodes.iter().zip(&layout.nodes).enumerate() {
        svg += &draw_node(index, node, area);
    }
    svg + "</svg>\n"
}

fn rectangle(Area { centre: (x, y), size: (width, height) }: Area) -> String {
    let (left, top) = (x - width / 2.0, y - height / 2.0);
    format!(r#"x="{left:.1}" y="{top:.1}" width="{width:.1}" height="{height:.1}""#)
}

fn draw_node(index: usize, node: &DiagramNode, area: Area) -> String {
    let mut svg = format!(
        r##"<g class="node heat-{}" data-node="{index}"><title>{}&#10;{}</title><rect {} rx="6" fill="{}" stroke="#8b93a1" stroke-width="{:.1}"/>"##,
        node.heat(),
        xml(&node.function.hint),
        xml(&node.figures),
        rectangle(area),
        node.fill(),
        0.8 + 1.4 * node.total_share,
    );
    let lines = node.lines();
    let mut y = area.centre.1 - lines.iter().map(|line| line.1 * LINE_HEIGHT).sum::<f64>() / 2.0;
    for (text, size, class) in lines {
        let (weight, fill) = if class == "name" { (600, "#14181f") } else { (400, "#39414e") };
        svg += &format!(
            r#"<text class="{class}" x="{:.1}" y="{:.1}" font-size="{size}" font-weight="{weight}" fill="{fill}" text-anchor="middle">{}</text>"#,
            area.centre.0,
            y + size * 0.95,
            xml(&text),
        );
        y += size * LINE_HEIGHT;
    }
    svg + "</g>\n"
}

/// Draws a band behind the members of each cycle and the calls between them.
fn draw_cycles(diagram: &Diagram, layout: &Layout) -> String {
    let members = diagram.nodes.iter().zip(&layout.nodes).filter(|(node, _)| node.cycle.is_some());
    let calls =
        diagram.edges.iter().zip(&layout.edges).filter(|(edge, _)| diagram.is_in_cycle(edge));
    let shapes: String =
        (members.map(|(_, &area)| format!(r#"<rect {} rx="6"/>"#, rectangle(area))))
            .chain(calls.map(|(_, route)| {
                format!(r#"<path d="{}" stroke-width="26"/>"#, curve(&route.points))
            }))
            .collect();
    format!(r##"<g class="cycle" fill="none" stroke="#dbe4f8" stroke-width="14">{shapes}</g>"##)
}

/// Makes a smooth SVG path. Each waypoint is the control point of a curve that joins the midpoints
/// of the segments on either side.
fn curve(points: &[(f64, f64)]) -> String {
    let [first, ref waypoints @ .., last] = *points else { return String::new() };
    let mut path = format!("M{:.1} {:.1}", first.0, first.1);
    for (index, &(x, y)) in waypoints.iter().enumerate() {
        let end =
            waypoints.get(index + 1).map_or(last, |next| ((x + next.0) / 2.0, (y + next.1) / 2.0));
        path += &format!("Q{x:.1} {y:.1} {:.1} {:.1}", end.0, end.1);
    }
    path
}

fn draw_edge(edge: &DiagramEdge, route: &Route) -> String {
    let [ref start @ .., before, tip] = route.points[..] else { return String::new() };
    let width = edge.stroke_width();
    let length = (tip.0 - before.0).hypot(tip.1 - before.1).max(1.0);
    let along = ((tip.0 - before.0) / length, (tip.1 - before.1) / length);
    let (head, half) = ((6.0 + width).min(length), 3.0 + width * 0.6);
    let base = (tip.0 - along.0 * head, tip.1 - along.1 * head);
    let path = curve(&[start, &[before, base]].concat());
    let corner = |side: f64| {
        format!("{:.1} {:.1}", base.0 - along.1 * half * side, base.1 + along.0 * half * side)
    };
    let (class, colour) =
        if edge.share >= 0.05 { ("heavy", "#566173") } else { ("light", "#a3abb8") };
    let dots = match edge.direct {
        true => String::new(),
        false => {
            format!(r#" stroke-dasharray="0.1 {:.1}" stroke-linecap="round""#, width * 1.5 + 2.5)
        }
    };
    format!(
        r##"<g class="edge {class}" data-from="{}" data-to="{}"><path class="line" d="{path}" fill="none" stroke="{colour}" stroke-width="{width:.1}"{dots}/><path class="head" d="M{:.1} {:.1}L{}L{}z" fill="{colour}"/><text x="{:.1}" y="{:.1}" font-size="{FIGURES_SIZE}" text-anchor="middle" fill="#39414e" stroke="#fff" stroke-width="5" stroke-linejoin="round" paint-order="stroke">{}</text></g>
"##,
        edge.from,
        edge.to,
        tip.0,
        tip.1,
        corner(1.0),
        corner(-1.0),
        route.label.0,
        route.label.1 + 4.0,
        xml(&edge.label),
    )
}
