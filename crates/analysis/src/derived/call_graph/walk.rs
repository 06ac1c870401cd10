//! Answers the views' questions about a [`CallGraph`].

use std::collections::BinaryHeap;

use callsight_profile::{FunctionId, HotLoop};
use hashbrown::HashMap;

use super::{CallGraph, Edge, EdgeKind};
use crate::derived::{Connection, Paths, Position, ProfileCosts, Relative, Step, Sums, TreeFrame};
use crate::state::Direction;

/// The cost and calls that reach a node from the start of a walk, summed over all paths.
#[derive(Clone, Copy, Default)]
struct Arrival {
    /// Walking down, the fraction of this node's total that is reached. Walking up, the part of the
    /// starting weight that came through this node.
    part: f64,
    calls: f64,
}

/// A walk that passes through some nodes and stops at the rest. It visits each node once,
/// however many paths lead there.
struct Walk<'a> {
    call_graph: &'a CallGraph,
    direction: Direction,
    arrivals: HashMap<u32, Arrival>,
    /// The nodes still to visit, as `(rank, node)`. This is a max-heap, so ranks are inverted when
    /// walking down.
    waiting: BinaryHeap<(u32, u32)>,
}

impl<'a> Walk<'a> {
    fn new(call_graph: &'a CallGraph, direction: Direction) -> Self {
        Self { call_graph, direction, arrivals: HashMap::new(), waiting: BinaryHeap::new() }
    }

    fn arrive(&mut self, node: u32, part: f64, calls: f64) {
        let arrival = self.arrivals.entry(node).or_insert_with(|| {
            let rank = self.call_graph.rank[node as usize];
            self.waiting.push((if self.direction == Direction::Down { !rank } else { rank }, node));
            Arrival::default()
        });
        arrival.part += part;
        arrival.calls += calls;
    }

    /// Follows the edges from `node`. Walking up, `calls` is split among its callers by share; if
    /// it is `None`, each edge's own count is used.
    fn leave(&mut self, node: u32, part: f64, calls: Option<f64>) {
        let call_graph = self.call_graph;
        let shared = |edge: &Edge| edge.share > 0.0;
        match self.direction {
            Direction::Down => (call_graph.leaving(node).filter(shared))
                .for_each(|edge| self.arrive(edge.to, part * edge.share, part * edge.calls)),
            Direction::Up => call_graph.entering(node).filter(shared).for_each(|edge| {
                let calls = calls.map_or(edge.calls, |calls| calls * edge.share);
                self.arrive(edge.from, part * edge.share, calls);
            }),
        }
    }

    /// Walks on through the nodes that `passes` accepts, and returns those where it stops. Paths
    /// that cost less than `floor` are abandoned.
    fn finish(mut self, passes: impl Fn(u32) -> bool, floor: f64) -> Vec<(u32, Arrival)> {
        let mut stops = Vec::new();
        while let Some((_, node)) = self.waiting.pop() {
            let arrival = self.arrivals[&node];
            if !passes(node) {
                stops.push((node, arrival));
            } else if arrival.part * self.call_graph.total[node as usize] >= floor {
                self.leave(node, arrival.part, Some(arrival.calls));
            }
        }
        stops
    }
}

impl CallGraph {
    fn frame(&self, node: u32) -> TreeFrame {
        match node.checked_sub(self.root + 1) {
            Some(cycle) => TreeFrame::Cycle(cycle),
            None => TreeFrame::Function(FunctionId(node)),
        }
    }

    pub(super) fn is_visible_function(&self, node: u32) -> bool {
        node < self.root && !self.hidden[node as usize] && self.kept[node as usize] > 0.0
    }

    fn has_callers(&self, node: u32) -> bool {
        self.entering(node).any(|edge| edge.share > 0.0 && edge.from != self.root)
    }

    fn step_up(&self, node: u32, cost: f64, calls: f64, leads_on: bool) -> Step {
        let step = Step::new(self.frame(node), Position::new(node, cost), cost);
        Step { calls: (calls > 0.0).then_some(calls), leads_on, ..step }
    }

    fn steps_down(&self, from: &[Position], steps: &mut Vec<Step>) {
        let mut walk = Walk::new(self, Direction::Down);
        for position in from {
            walk.leave(position.node, position.weight, None);
            for edge in self.leaving(position.node) {
                if self.is_live(&edge) && self.is_shown_aside(&edge) {
                    let callee = FunctionId(edge.callee);
                    let frame = match edge.kind {
                        EdgeKind::Recursive => TreeFrame::Recursion(callee),
                        _ => TreeFrame::Elsewhere(callee),
                    };
                    let calls = Some(edge.calls * position.weight);
                    steps.push(Step {
                        calls,
                        ..Step::new(frame, Position::new(edge.callee, 0.0), 0.0)
                    });
                }
            }
        }
        for (node, Arrival { part, calls }) in walk.finish(|n| self.hidden[n as usize], 0.0) {
            let total = part * self.total[node as usize];
            steps.push(Step {
                own: part * self.own[node as usize],
                calls: (calls > 0.0).then_some(calls),
                leads_on: self.leads_on(node),
                ..Step::new(self.frame(node), Position::new(node, part), total)
            });
        }
    }

    /// Lists the nearest functions below `function` that `stops` accepts, whether it calls them
    /// directly or through other functions.
    fn callees(&self, function: u32, stops: &dyn Fn(u32) -> bool, floor: f64) -> Vec<Relative> {
        let mut links = Vec::new();
        let mut walk = Walk::new(self, Direction::Down);
        for edge in self.leaving(function).filter(|edge| self.is_live(edge)) {
            if stops(edge.callee) {
                let cost = edge.share * self.total[edge.to as usize];
                links.push(self.direct_link(&edge, edge.callee, cost));
            } else if edge.share > 0.0 {
                walk.arrive(edge.to, edge.share, edge.calls);
            }
        }
        for (node, arrival) in walk.finish(|node| !stops(node), floor) {
            links.push(indirect_link(node, arrival.part * self.total[node as usize], arrival));
        }
        Relative::merged(links)
    }

    fn callers(&self, function: u32) -> Vec<Relative> {
        let total = self.total[function as usize];
        let mut links = Vec::new();
        let mut walk = Walk::new(self, Direction::Up);
        let mut follow = |edge: &Edge, part: f64| {
            if self.is_visible_function(edge.from) {
                links.push(self.direct_link(edge, edge.from, part * total));
            } else if part > 0.0 {
                walk.arrive(edge.from, part, edge.calls);
            }
        };
        for edge in self.entering(function).filter(|edge| self.is_live(edge)) {
            if edge.from <= self.root {
                follow(&edge, edge.share);
                continue;
            }
            let entries =
                || self.entering(edge.from).filter(|e| e.callee == function && self.is_live(e));
            let all: f64 = entries().map(|entry| entry.share).sum();
            for entry in entries() {
                follow(&entry, if all > 0.0 { edge.share * entry.share / all } else { 0.0 });
            }
        }
        let stops = walk.finish(|node| !self.is_visible_function(node), 0.0);
        links.extend(stops.iter().map(|&(node, at)| indirect_link(node, at.part * total, at)));
        Relative::merged(links)
    }

    fn direct_link(&self, edge: &Edge, other: u32, cost: f64) -> Relative {
        Relative {
            function: FunctionId(other),
            cost: (edge.kind == EdgeKind::Shared).then_some(cost),
            calls: Some(edge.calls),
            // An edge that has a share and no calls stands for the paths from a dominator.
            direct: edge.calls > 0.0 || edge.share == 0.0 || self.is_measured,
        }
    }
}

fn indirect_link(node: u32, cost: f64, arrival: Arrival) -> Relative {
    Relative {
        function: FunctionId(node),
        cost: Some(cost),
        calls: Some(arrival.calls),
        direct: false,
    }
}

impl Paths for CallGraph {
    fn steps(&self, from: Option<&[Position]>, direction: Direction, steps: &mut Vec<Step>) {
        match (direction, from) {
            (Direction::Down, _) => {
                self.steps_down(from.unwrap_or(&[Position::new(self.root, 1.0)]), steps);
            }
            (Direction::Up, None) => {
                // Per node, its calls from others, and whether a function passes cost to it.
                let mut callers = vec![(0.0, false); self.order.len()];
                self.links.items.iter().hot_for_each(|&link| {
                    let Edge { from, to, share, calls, .. } = self.edge(link);
                    callers[to as usize].0 += if from == to { 0.0 } else { calls };
                    callers[to as usize].1 |= share > 0.0 && from != self.root;
                });
                (0..self.root).filter(|&node| self.is_visible_function(node)).hot_for_each(
                    |node| {
                        let (calls, leads_on) = callers[node as usize];
                        steps.push(self.step_up(node, self.own[node as usize], calls, leads_on));
                    },
                );
            }
            (Direction::Up, Some(from)) => {
                let mut walk = Walk::new(self, Direction::Up);
                from.iter().for_each(|position| walk.leave(position.node, position.weight, None));
                let stops = walk.finish(|n| n == self.root || self.hidden[n as usize], 0.0);
                let step = |(node, at): (u32, Arrival)| {
                    self.step_up(node, at.part, at.calls, self.has_callers(node))
                };
                steps.extend(stops.into_iter().map(step));
            }
        }
    }

    fn path_to(&self, function: FunctionId) -> Vec<TreeFrame> {
        let mut path = Vec::new();
        let mut node = function.0;
        while node != self.root {
            if !self.hidden[node as usize] {
                path.push(self.frame(node));
            }
            let shared = self.entering(node).filter(|edge| edge.share > 0.0);
            match shared.max_by(|a, b| a.share.total_cmp(&b.share)) {
                Some(edge) => node = edge.from,
                None => return Vec::new(),
            }
        }
        path.reverse();
        path
    }

    fn whole(&self) -> f64 {
        self.total[self.root as usize] + self.unlisted
    }
}

impl ProfileCosts for CallGraph {
    fn sums(&self) -> Sums {
        Sums {
            own: self.own.clone(),
            total: self.total.clone(),
            present: (0..self.root).map(|node| self.is_visible_function(node)).collect(),
        }
    }

    fn cost_under(&self, targets: &[bool]) -> f64 {
        let parts = self.parts_under(&self.visible_among(targets));
        parts.iter().zip(&*self.own).map(|(part, own)| part * own).sum()
    }

    fn relatives(&self, function: FunctionId, direction: Direction) -> Vec<Relative> {
        let mut links = match direction {
            Direction::Down => {
                self.callees(function.0, &|node| self.is_visible_function(node), 0.0)
            }
            Direction::Up => self.callers(function.0),
        };
        links.retain(|link| self.shows_recursion || link.function != function);
        links
    }

    fn connections(&self, shown: &[bool]) -> Vec<Connection> {
        let stops = |node: u32| shown.get(node as usize) == Some(&true);
        let floor = self.whole() * 1e-4;
        let from = |caller: u32| {
            let links = self.callees(caller, &stops, floor).into_iter();
            links.map(move |link| Connection { caller: FunctionId(caller), link })
        };
        (0..self.root).filter(|&node| stops(node)).flat_map(from).collect()
    }
}
