//! Picks the functions and calls that tell the most.

use callsight_profile::FunctionId;

use super::{Diagram, DiagramEdge, DiagramNode, MOST_GRAPH_NODES};
use crate::lens::Lens;
use crate::order::heaviest_first;
use crate::paths::{Connection, Direction};
use crate::scale::{count, counted, percent, rough_percent};
use crate::table::figure_cells;
use crate::{DEFAULT_GRAPH_NODES, View};

/// Self cost counts this many times over, so that hot leaves win over chains of wrappers.
const OWN_WEIGHT: f64 = 3.0;
/// Lighter functions are left out, unless more are asked for.
const NOTABLE_SHARE: f64 = 0.002;
/// Beyond the heaviest call into each node, this many more per node are drawn...
const EXTRA_EDGES_PER_NODE: f64 = 0.5;
/// ...if they carry this much, or if the diagram is small.
const NOTABLE_EDGE_SHARE: f64 = 0.005;
const SMALL_DIAGRAM_EDGES: usize = 60;

/// Also gives the function of each node.
pub(crate) fn diagram(lens: &Lens, view: &View) -> (Diagram, Vec<FunctionId>) {
    let budget = view.graph_nodes.clamp(1, MOST_GRAPH_NODES) as usize;
    let centre = view.graph_around.as_deref().and_then(|key| lens.names().find(key));
    let centre = centre.filter(|&id| lens.is_present(id));
    let ids = centre.map_or_else(|| heaviest(lens, budget), |centre| around(lens, centre, budget));
    let mut shown = vec![false; lens.names().ids().len()];
    ids.iter().for_each(|id| shown[id.index()] = true);
    let connections = lens.evidence().connections(&shown);
    let edges = edges(lens, &ids, &connections, centre);

    let (functions, scale) = (lens.functions().count(), lens.scale());
    let mut note =
        format!("{} of {}", count(ids.len() as f64), counted(functions as f64, "function"));
    if ids.len() < functions {
        let rest: f64 =
            lens.functions().filter(|id| !shown[id.index()]).map(|id| lens.own(id)).sum();
        note += &format!(
            "; the rest have {} of self {}",
            percent(scale.share(rest)),
            lens.measure().name
        );
    }
    let minor = connections
        .iter()
        .filter(|edge| edge.link.direct && edge.caller != edge.link.function)
        .count()
        - edges.iter().filter(|edge| edge.direct).count();
    if minor > 0 {
        note += &format!("; {} left out", counted(minor as f64, "minor edge"));
    }
    if lens.flow().is_none() && !edges.is_empty() {
        note += &format!("; edges show {}", lens.measure().name);
    }
    let is_full = centre.is_none() || ids.len() == budget;
    let diagram = Diagram {
        has_more: is_full && ids.len() < functions && budget < MOST_GRAPH_NODES as usize,
        nodes: ids.iter().map(|&id| node(lens, id, view.full_names)).collect(),
        edges,
        note,
    };
    (diagram, ids)
}

fn heaviest(lens: &Lens, budget: usize) -> Vec<FunctionId> {
    let mut ids: Vec<_> = lens.functions().collect();
    if budget <= DEFAULT_GRAPH_NODES as usize && lens.whole() > 0.0 && ids.len() > 20 {
        ids.retain(|&id| lens.scale().share(lens.weight(id)) >= NOTABLE_SHARE);
    }
    let weight = |&id: &FunctionId| {
        [lens.weight(id) + OWN_WEIGHT * lens.own(id), lens.calls(id).unwrap_or(0.0)]
    };
    heaviest_first(&ids, weight).take(budget).map(|at| ids[at]).collect()
}

/// Grows upwards and downwards from `centre`, along whatever carries most of it.
fn around(lens: &Lens, centre: FunctionId, budget: usize) -> Vec<FunctionId> {
    let mut ids = Vec::new();
    let mut frontier = vec![(centre, Direction::Up, 2.0), (centre, Direction::Down, 2.0)];
    while let Some(at) = heaviest_first(&frontier, |next| [next.2, 0.0]).next() {
        let (id, direction, part) = frontier.remove(at);
        if !ids.contains(&id) {
            if ids.len() == budget {
                break;
            }
            ids.push(id);
        } else if part < 2.0 {
            continue;
        }
        let links = lens.evidence().links(id, direction);
        let onward = links.iter().take(budget).map(|link| {
            let share = link.cost.map_or(0.0, |cost| cost / lens.weight(id).max(f64::MIN_POSITIVE));
            (link.function, direction, part * 0.4 * share.clamp(0.02, 1.0))
        });
        frontier.extend(onward.filter(|next| !ids.contains(&next.0)));
    }
    ids
}

fn node(lens: &Lens, id: FunctionId, full_names: bool) -> DiagramNode {
    let (cells, badges) = figure_cells(lens, id);
    let (own, total) = (&cells[0].1, &cells[1].1);
    let figures = match (
        own.share > 0.0,
        total.percent.is_empty() || total.percent.trim_start_matches('~') == own.percent,
    ) {
        (_, true) => format!("{} self", own.percent),
        (true, false) => format!("{} · {} self", total.percent, own.percent),
        (false, false) => total.percent.clone(),
    };
    DiagramNode {
        function: lens.names().reference(id, full_names),
        figures,
        notes: badges.iter().map(|badge| &*badge.text).collect::<Vec<_>>().join(" · "),
        total_share: lens.scale().share(lens.weight(id)),
        own_share: own.share,
        cycle: lens.flow().and_then(|flow| flow.cycle_of[id.index()]),
    }
}

fn edges(
    lens: &Lens,
    ids: &[FunctionId],
    all: &[Connection],
    centre: Option<FunctionId>,
) -> Vec<DiagramEdge> {
    let position = |id: FunctionId| ids.iter().position(|&shown| shown == id);
    let share =
        |connection: &Connection| lens.scale().share(connection.link.cost.unwrap_or(0.0)).min(1.0);
    let mut has_caller = vec![false; ids.len()];
    let mut extra =
        ((ids.len() as f64 * EXTRA_EDGES_PER_NODE) as usize).max(SMALL_DIAGRAM_EDGES / 2);
    let mut edges = Vec::new();
    let order =
        heaviest_first(all, |connection| [share(connection), connection.link.calls.unwrap_or(0.0)]);
    for connection @ Connection { caller, link } in order.map(|at| &all[at]) {
        let Some((from, to)) = position(*caller).zip(position(link.function)) else { continue };
        if from == to {
            continue;
        }
        let is_first = !std::mem::replace(&mut has_caller[to], true);
        let at_centre =
            link.direct && [*caller, link.function].iter().any(|&end| Some(end) == centre);
        let is_notable = share(connection) >= NOTABLE_EDGE_SHARE
            || (link.direct && all.len() <= SMALL_DIAGRAM_EDGES);
        if !is_first && !at_centre {
            if !is_notable || extra == 0 {
                continue;
            }
            extra -= 1;
        }
        let calls = link.calls.filter(|_| link.direct && lens.has_calls());
        let label = match calls {
            Some(calls) => format!("{}×", count(calls)),
            None if lens.flow().is_some() => format!("~{}", rough_percent(share(connection))),
            None => lens.scale().figure(link.cost.unwrap_or(0.0)),
        };
        edges.push(DiagramEdge { from, to, label, share: share(connection), direct: link.direct });
    }
    edges
}
