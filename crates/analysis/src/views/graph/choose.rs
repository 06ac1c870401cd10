//! Picks the functions and calls that the call graph shows.

use callsight_profile::{Figure, FunctionId};
use hashbrown::HashSet;

use super::{Diagram, DiagramEdge, DiagramNode, MOST_GRAPH_NODES};
use crate::compare::{AFTER, BEFORE, Comparison};
use crate::derived::{Connection, FilteredProfile};
use crate::sorting::{by_weight, heaviest_first};
use crate::state::{DEFAULT_GRAPH_NODES, Direction, View};
use crate::text::{count, counted, percent, rough_percent};
use crate::views::{Badge, Cell, Column, ProfileOrDiff, figure_cells};

/// Self cost counts this many times over, so that hot leaves win over chains of wrappers.
const OWN_WEIGHT: f64 = 3.0;
/// A function that hands this part of its total to one callee is a wrapper, and its total counts for this much.
const WRAPPED_PART: f64 = 0.85;
const WRAPPER_WEIGHT: f64 = 0.04;
/// Functions below this share are left out, unless the graph is small or more are asked for.
const NOTABLE_SHARE: f64 = 0.002;
/// How many edges per node are drawn in addition to the heaviest call into each node.
const EXTRA_EDGES_PER_NODE: f64 = 0.5;
/// The share that such an extra edge must carry, unless the diagram is small.
const NOTABLE_EDGE_SHARE: f64 = 0.005;
const SMALL_DIAGRAM_EDGES: usize = 60;

/// Builds the view's diagram, and returns it with the function of each node.
pub(crate) fn diagram(of: &ProfileOrDiff, view: &View) -> (Diagram, Vec<FunctionId>) {
    let filtered = &*of.filtered;
    let budget =
        view.graph_nodes.unwrap_or(DEFAULT_GRAPH_NODES).clamp(1, MOST_GRAPH_NODES) as usize;
    let centre = view.graph_around.as_deref().and_then(|key| filtered.names().find(key));
    let centre = centre.filter(|&id| filtered.is_present(id));
    let mut ids = centre
        .map_or_else(|| heaviest(filtered, budget), |centre| around(filtered, centre, budget));
    let selected = view.selection.as_deref().and_then(|key| filtered.names().find(key));
    // The selected function is always there, with enough callers to join it to the others.
    let heaviest_caller =
        |&id: &FunctionId| Some(filtered.evidence().relatives(id, Direction::Up).first()?.function);
    for id in std::iter::successors(selected.filter(|&id| filtered.is_present(id)), heaviest_caller)
        .take(3)
    {
        if ids.contains(&id) {
            break;
        }
        ids.push(id);
    }
    let mut shown = vec![false; filtered.names().ids().len()];
    ids.iter().for_each(|id| shown[id.index()] = true);
    let connections = filtered.evidence().connections(&shown);
    let edges = edges(filtered, &ids, &connections, centre);

    let (functions, scale) = (filtered.functions().count(), filtered.scale());
    let mut note =
        format!("{} of {}", count(ids.len() as f64), counted(functions as f64, "function"));
    if ids.len() < functions {
        let rest: f64 =
            filtered.functions().filter(|id| !shown[id.index()]).map(|id| filtered.own(id)).sum();
        note += &format!(
            "; the rest have {} of self {}",
            percent(scale.share(rest)),
            filtered.measure().name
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
    if filtered.call_graph().is_none() && !edges.is_empty() {
        note += &format!("; edges show {}", filtered.measure().name);
    }
    let is_full = centre.is_none() || ids.len() >= budget;
    let mut diagram = Diagram {
        has_more: is_full && ids.len() < functions && budget < MOST_GRAPH_NODES as usize,
        nodes: (ids.iter().zip(figure_cells(filtered, &ids)))
            .map(|(&id, cells)| node(filtered, id, cells, view.full_names))
            .collect(),
        edges,
        note,
    };
    if let Some(comparison) = &of.comparison {
        diagram.note += "; figures are before → after, and calls are those after";
        for (node, id) in diagram.nodes.iter_mut().zip(&ids) {
            node.figures = both_sides(comparison, comparison.shown()[id.index()]);
        }
    }
    (diagram, ids)
}

/// A function's total and self cost before and after, as one line.
fn both_sides(comparison: &Comparison, id: FunctionId) -> String {
    let change = &comparison.changes[id.index()];
    let [own, total] = [change.both(|f| f.own), change.both(|f| f.total)];
    let text = |costs: [Figure; 2], is_marked: bool| {
        let [before, after] = costs.map(|cost| comparison.scales[AFTER].brief(cost.value));
        let about = if costs.iter().any(|cost| cost.is_estimate()) { "~" } else { "" };
        let arrow = if costs[AFTER].value > costs[BEFORE].value { "▲ " } else { "▼ " };
        format!("{}{about}{before} → {about}{after}", if is_marked { arrow } else { "" })
    };
    let adds_nothing = total
        .iter()
        .zip(own)
        .all(|(total, own)| total.known().is_none_or(|cost| cost == own.value));
    match (own.iter().any(|own| own.value > 0.0), adds_nothing) {
        (_, true) => format!("{} self", text(own, change.time_changed)),
        (true, false) => format!(
            "{} · {} self",
            text(total, change.total_changed),
            text(own, change.time_changed)
        ),
        (false, false) => text(total, change.total_changed),
    }
}

fn heaviest(filtered: &FilteredProfile, budget: usize) -> Vec<FunctionId> {
    let mut ids: Vec<_> = filtered.functions().collect();
    if budget <= DEFAULT_GRAPH_NODES as usize && filtered.whole() > 0.0 && ids.len() > 20 {
        ids.retain(|&id| filtered.scale().share(filtered.weight(id)) >= NOTABLE_SHARE);
    }
    let weight = |&id: &FunctionId| {
        [filtered.weight(id) + OWN_WEIGHT * filtered.own(id), filtered.calls(id).unwrap_or(0.0)]
    };
    let candidates: Vec<_> = heaviest_first(&ids, weight)
        .take(budget + DEFAULT_GRAPH_NODES as usize)
        .map(|at| ids[at])
        .collect();
    // A chain of wrappers says no more than one dotted edge does, and can fill a screen.
    let mut is_candidate = vec![false; filtered.names().ids().len()];
    candidates.iter().for_each(|id| is_candidate[id.index()] = true);
    let (mut is_wrapper, mut is_called) = (HashSet::new(), HashSet::new());
    for Connection { caller, link } in filtered
        .evidence()
        .connections(&is_candidate)
        .into_iter()
        .filter(|call| call.caller != call.link.function)
    {
        is_called.insert(link.function);
        is_wrapper
            .extend((link.cost > Some(WRAPPED_PART * filtered.weight(caller))).then_some(caller));
    }
    by_weight(&candidates, |id| {
        let discount = if is_wrapper.contains(id) && is_called.contains(id) {
            1.0 - WRAPPER_WEIGHT
        } else {
            0.0
        };
        let [weight, calls] = weight(id);
        [weight - discount * filtered.weight(*id), calls]
    })
    .into_iter()
    .take(budget)
    .collect()
}

/// Picks up to `budget` functions around `centre`, following its heaviest callers and callees
/// first.
fn around(filtered: &FilteredProfile, centre: FunctionId, budget: usize) -> Vec<FunctionId> {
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
        let links = filtered.evidence().relatives(id, direction);
        let onward = links.iter().take(budget).map(|link| {
            let share =
                link.cost.map_or(0.0, |cost| cost / filtered.weight(id).max(f64::MIN_POSITIVE));
            (link.function, direction, part * 0.4 * share.clamp(0.02, 1.0))
        });
        frontier.extend(onward.filter(|next| !ids.contains(&next.0)));
    }
    ids
}

fn node(
    filtered: &FilteredProfile,
    id: FunctionId,
    (cells, badges): (Vec<(Column, Cell)>, Vec<Badge>),
    full_names: bool,
) -> DiagramNode {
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
        function: filtered.names().reference(id, full_names),
        figures,
        notes: badges.iter().map(|badge| &*badge.text).collect::<Vec<_>>().join(" · "),
        total_share: filtered.scale().share(filtered.weight(id)),
        own_share: own.share,
        cycle: filtered.call_graph().and_then(|call_graph| call_graph.cycle_number(id)),
    }
}

/// Picks the edges to draw, heaviest first, and labels them.
fn edges(
    filtered: &FilteredProfile,
    ids: &[FunctionId],
    all: &[Connection],
    centre: Option<FunctionId>,
) -> Vec<DiagramEdge> {
    let position = |id: FunctionId| ids.iter().position(|&shown| shown == id);
    let share = |connection: &Connection| {
        filtered.scale().share(connection.link.cost.unwrap_or(0.0)).min(1.0)
    };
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
        let calls = link.calls.filter(|_| link.direct && filtered.has_calls());
        let label = match calls {
            Some(calls) => format!("{}×", count(calls)),
            None if filtered.call_graph().is_some() => {
                let about = if filtered.call_figure(link, false).is_estimate() { "~" } else { "" };
                format!("{about}{}", rough_percent(share(connection)))
            }
            None => filtered.scale().brief(link.cost.unwrap_or(0.0)),
        };
        edges.push(DiagramEdge { from, to, label, share: share(connection), direct: link.direct });
    }
    edges
}
