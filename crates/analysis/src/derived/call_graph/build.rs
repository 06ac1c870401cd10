//! Makes a [`CallGraph`] from a recorded graph.

use std::collections::{BTreeMap, BinaryHeap};
use std::rc::Rc;

use callsight_profile::{Arc, FunctionId, Graph, HotLoop, Profile};

use super::adjacency::Adjacency;
use super::{Blame, CallGraph, Cycle, Edge, EdgeKind, GraphStructure};

/// A cycle is charged to its dominator, not shared by call counts, if it passes three thresholds.
/// The first is the cycle's share of the profile.
const BLAME_CYCLE_SHARE: f64 = 0.25;
/// The share of the profile that call counts would charge to callers other than the dominator.
const BLAME_CHARGE_SHARE: f64 = 0.10;
/// The calls inside the cycle for each call into it. With this many, entries vary widely in cost.
const BLAME_CALLS_PER_ENTRY: f64 = 20.0;

impl CallGraph {
    /// Builds it from the `graph` of `profile`, and the self costs `own`. `measured` holds the cost of each arc, if the
    /// profiler recorded that.
    pub fn new(
        profile: &Rc<Profile>,
        graph: &Graph,
        structure: &GraphStructure,
        own: &[f64],
        measured: Option<&[f64]>,
    ) -> Self {
        let mut call_graph = Self::without_edges(profile, structure, own);
        call_graph.is_measured = measured.is_some();
        call_graph.number_cycles(graph);
        call_graph.add_edges(graph, structure, measured);
        call_graph.order_nodes(structure);
        call_graph.share_out();
        if measured.is_none() && call_graph.move_blame(structure) {
            call_graph.share_out();
        }
        call_graph
    }

    #[inline(never)]
    fn without_edges(profile: &Rc<Profile>, structure: &GraphStructure, own: &[f64]) -> Self {
        let mut cycles = Vec::new();
        let mut cycle_of = vec![None; own.len()];
        for members in (0..structure.components.count())
            .map(|component| structure.components.members.of(component))
        {
            if members.len() > 1 {
                members.iter().for_each(|&m| cycle_of[m as usize] = Some(cycles.len() as u32));
                cycles.push(Cycle { number: 0, members: Vec::new(), blame: None });
            }
        }
        let nodes = own.len() + 1 + cycles.len();
        Self {
            root: own.len() as u32,
            profile: profile.clone(),
            added: Vec::new(),
            links: Adjacency::default(),
            entering: Rc::default(),
            order: Vec::with_capacity(nodes),
            rank: vec![u32::MAX; nodes],
            own: [own, &vec![0.0; nodes - own.len()]].concat().into(),
            total: Rc::default(),
            kept: vec![1.0; nodes],
            hidden: vec![false; nodes],
            hides_more: vec![false; nodes],
            shows_recursion: true,
            is_measured: false,
            unlisted: 0.0,
            cycles,
            cycle_of,
        }
    }

    fn number_cycles(&mut self, graph: &Graph) {
        let mut last = 0;
        for &(member, number) in &graph.cycle_numbers {
            last = last.max(number);
            if let Some(cycle) = self.cycle_of[member.index()] {
                self.cycles[cycle as usize].number = number;
            }
        }
        for cycle in self.cycles.iter_mut().filter(|cycle| cycle.number == 0) {
            last = last.saturating_add(1);
            cycle.number = last;
        }
    }

    /// Adds the edges for the arcs, the entry points and the cycles. Each `share` is a raw weight
    /// until `share_out` normalises it.
    #[inline(never)]
    fn add_edges(&mut self, graph: &Graph, structure: &GraphStructure, measured: Option<&[f64]>) {
        let of_arc = |call_graph: &Self, index: usize, arc: &Arc| {
            let (from, to, calls) = (arc.caller.0, arc.callee.0, arc.calls as f64);
            match structure.taken[index] {
                true => call_graph.call(from, to, measured.map(|costs| costs[index]), calls, calls),
                false => {
                    let kind = if from == to { EdgeKind::Recursive } else { EdgeKind::Unweighted };
                    Edge { from, to, callee: to, kind, share: 0.0, calls }
                }
            }
        };
        let mut others = self.edges_from_root(graph, structure, measured);
        // A cycle's node passes on to each member what the calls from outside bring it.
        let mut entries = BTreeMap::new();
        let mut enter = |edge: Edge| {
            if edge.to != edge.callee {
                let none = Edge { from: edge.to, to: edge.callee, share: 0.0, calls: 0.0, ..edge };
                let entry = entries.entry(edge.callee).or_insert(none);
                entry.share += edge.share;
                entry.calls += edge.calls;
            }
        };
        if !self.cycles.is_empty() {
            let into_cycle = |(_, arc): &(usize, &Arc)| self.cycle_of[arc.callee.index()].is_some();
            let arcs = graph.arcs.iter().enumerate().filter(into_cycle);
            arcs.hot_for_each(|(index, arc)| enter(of_arc(self, index, arc)));
        }
        others.iter().copied().for_each(enter);
        others.extend(entries.into_values());

        let others = self.note_added(&others);
        let callers =
            graph.arcs.iter().map(|arc| arc.caller.0).chain(others.iter().map(|&(from, _)| from));
        let links =
            graph.arcs.iter().enumerate().map(|(index, arc)| of_arc(self, index, arc).link(index));
        self.links =
            Adjacency::with_keys(self.rank.len(), callers, links.chain(others.iter().copied()));
    }

    /// The edge for a call that was taken. Its weight comes from its measured `cost` or else from `weight`.
    #[inline]
    fn call(&self, from: u32, callee: u32, cost: Option<f64>, weight: f64, calls: f64) -> Edge {
        // The tiny term splits a callee that cost nothing by its call counts.
        let share = cost.map_or(weight.max(1.0), |cost| cost + (weight + 1.0) * 1e-30);
        let cycle = if self.cycles.is_empty() { None } else { self.cycle_of[callee as usize] };
        let entered = cycle.filter(|&cycle| !self.is_member(from, cycle));
        let to = entered.map_or(callee, |cycle| self.cycle_node(cycle));
        Edge { from, to, callee, kind: EdgeKind::Shared, share, calls }
    }

    fn edges_from_root(
        &self,
        graph: &Graph,
        structure: &GraphStructure,
        measured: Option<&[f64]>,
    ) -> Vec<Edge> {
        let unexplained =
            measured.map(|costs| unexplained_costs(graph, structure, &self.own, costs));
        let edge = |(function, &calls): (u32, &f64)| {
            let cost = unexplained.as_ref().map(|costs| costs[function as usize]);
            let known = if graph.calls[function as usize].is_some() { calls } else { 0.0 };
            (calls > 0.0 || cost.is_some_and(|cost| cost > 0.0))
                .then(|| self.call(self.root, function, cost, calls, known))
        };
        let mut edges = Vec::new();
        (0..).zip(&structure.from_root).hot_for_each(|function| edges.extend(edge(function)));
        edges
    }

    fn place(&mut self, node: u32) {
        self.rank[node as usize] = self.order.len() as u32;
        self.order.push(node);
    }

    /// Puts callers before callees, and marks the edges that lead back as recursive.
    #[inline(never)]
    fn order_nodes(&mut self, structure: &GraphStructure) {
        self.place(self.root);
        let mut weights =
            vec![(0.0, 0.0); if self.cycles.is_empty() { 0 } else { self.rank.len() }];
        for members in (0..structure.components.count())
            .map(|component| structure.components.members.of(component))
        {
            match self.cycle_of[members[0] as usize] {
                Some(cycle) => self.order_cycle(cycle, members, structure, &mut weights),
                None => self.place(members[0]),
            }
        }
    }

    /// Orders a cycle's members so that little weight lies on calls that lead back. The next member
    /// is the one with the largest part of its incoming weight already placed. `weights` holds, per
    /// member, the weight placed so far and the most that can precede it.
    fn order_cycle(
        &mut self,
        cycle: u32,
        members: &[u32],
        structure: &GraphStructure,
        weights: &mut [(f64, f64)],
    ) {
        let root = self.root;
        for &from in members.iter().chain([&self.cycle_node(cycle)]) {
            for link in self.links.of(from).iter().filter(|link| self.is_member(link.to, cycle)) {
                if from > root || !structure.dominators().dominates(link.to, from) {
                    weights[link.to as usize].1 += link.share;
                }
            }
        }
        let mut ready = BinaryHeap::from([(0, 0, self.cycle_node(cycle))]);
        while let Some((_, _, node)) = ready.pop() {
            if self.rank[node as usize] != u32::MAX {
                continue;
            }
            self.place(node);
            if node < root {
                self.cycles[cycle as usize].members.push(FunctionId(node));
            }
            let inside = |edge: &Edge| self.is_member(edge.to, cycle);
            for edge in self.leaving(node).filter(inside).filter(|edge| edge.share > 0.0) {
                let (arrived, all) = &mut weights[edge.to as usize];
                *arrived += edge.share;
                // Positive floats sort in the same order as their bits.
                ready.push(((*arrived / *all).to_bits(), arrived.to_bits(), edge.to));
            }
        }
        for &member in members {
            for link in self.links.of_mut(member) {
                if link.kind == EdgeKind::Shared
                    && self.rank[member as usize] > self.rank[link.to as usize]
                {
                    (link.kind, link.share) = (EdgeKind::Recursive, 0.0);
                }
            }
        }
        let node = self.cycle_node(cycle);
        self.hidden[node as usize] = self.links.of(node).len() == 1;
    }

    /// Scales the shares into each node so that they add up to 1, and recomputes the totals.
    pub(super) fn share_out(&mut self) {
        let mut sums = vec![0.0; self.order.len()];
        self.links.items.iter().hot_for_each(|link| sums[link.to as usize] += link.share);
        let shared = self.links.items.iter_mut().filter(|link| link.share > 0.0);
        shared.hot_for_each(|link| link.share /= sums[link.to as usize]);
        drop(sums);
        self.settle();
    }

    /// Moves each cycle that call counts would misattribute, and each of its members, under its
    /// dominator. Returns whether any cycle moved.
    fn move_blame(&mut self, structure: &GraphStructure) -> bool {
        let mut hung = Vec::new();
        for cycle in 0..self.cycles.len() as u32 {
            let Some(blame) = self.blame(cycle, structure) else { continue };
            self.cycles[cycle as usize].blame = Some(blame);
            let node = self.cycle_node(cycle);
            self.hidden[node as usize] = false;
            hung.push((blame.dominator.map_or(self.root, |dominator| dominator.0), node));
            hung.extend(self.cycles[cycle as usize].members.iter().map(|member| {
                let dominator = structure.dominators().parent[member.index()];
                (if self.is_member(dominator, cycle) { dominator } else { node }, member.0)
            }));
        }
        let mut added = Vec::new();
        for &(from, to) in &hung {
            let mut is_called_directly = false;
            for position in self.entering.of(&self.links, to) {
                let edge = self.edge(self.links.items[position]);
                let link = &mut self.links.items[position];
                if edge.kind == EdgeKind::Shared && edge.from == from && edge.callee == to {
                    is_called_directly = true;
                } else if edge.kind == EdgeKind::Shared {
                    (link.kind, link.share) = (EdgeKind::Unweighted, 0.0);
                }
            }
            if !is_called_directly {
                let kind = EdgeKind::Shared;
                added.push(Edge { from, to, callee: to, kind, share: 1.0, calls: 0.0 });
            }
        }
        if !added.is_empty() {
            self.extend_edges(&added);
        }
        !hung.is_empty()
    }

    fn is_member(&self, node: u32, cycle: u32) -> bool {
        self.cycle_of.get(node as usize) == Some(&Some(cycle))
    }

    /// Describes how call counts would misattribute a cycle, if it passes the `BLAME_` thresholds.
    fn blame(&self, cycle: u32, structure: &GraphStructure) -> Option<Blame> {
        let node = self.cycle_node(cycle);
        let (whole, total) = (self.total[self.root as usize], self.total[node as usize]);
        if total <= whole * BLAME_CYCLE_SHARE {
            return None;
        }
        let members = &self.cycles[cycle as usize].members;
        let inside = |node: u32| self.is_member(node, cycle);
        let dominator =
            (members.iter().map(|member| structure.dominators().parent[member.index()]))
                .find(|&dominator| !inside(dominator))?;
        let others = || self.entering(node).filter(|e| e.from != dominator && e.from != self.root);
        let inner_calls: f64 = (members.iter().flat_map(|member| self.entering(member.0)))
            .filter(|edge| inside(edge.from) && edge.from != edge.to)
            .map(|edge| edge.calls)
            .sum();
        let entries: f64 = self.entering(node).map(|edge| edge.calls).sum();
        let charged = total * others().map(|edge| edge.share).sum::<f64>();
        if charged < whole * BLAME_CHARGE_SHARE || inner_calls < entries * BLAME_CALLS_PER_ENTRY {
            return None;
        }
        let mut charges = vec![0.0; self.root as usize];
        others().for_each(|edge| charges[edge.from as usize] += total * edge.share);
        let (caller, &charge) = (0..).zip(&charges).max_by(|a, b| a.1.total_cmp(b.1))?;
        let above = |&node: &u32| {
            Some(structure.dominators().parent[node as usize]).filter(|&above| above != dominator)
        };
        let accused = std::iter::successors(Some(caller), above).last()?;
        let charge = charge.max(self.total[accused as usize]);
        let dominator = (dominator != self.root).then_some(FunctionId(dominator));
        Some(Blame { accused: FunctionId(accused), charge, dominator })
    }
}

/// Per function, the measured cost that no recorded caller accounts for. A cycle's unexplained cost
/// all goes to one of its members.
fn unexplained_costs(
    graph: &Graph,
    structure: &GraphStructure,
    own: &[f64],
    arc_costs: &[f64],
) -> Vec<f64> {
    let components = &structure.components;
    let (mut spent, mut received) =
        (own[..components.of.len()].to_vec(), vec![0.0; components.of.len()]);
    graph.arcs.iter().zip(arc_costs).hot_for_each(|(arc, cost)| {
        if !components.together(arc.caller.0, arc.callee.0) {
            spent[arc.caller.index()] += cost;
            received[arc.callee.index()] += cost;
        }
    });
    // Each component's result takes the place of what its members spent.
    (0..components.count()).hot_for_each(|component| {
        let members = components.members.of(component);
        let all: f64 =
            members.iter().map(|&member| std::mem::take(&mut spent[member as usize])).sum();
        let rest = all - members.iter().map(|&member| received[member as usize]).sum::<f64>();
        if rest > all * 1e-9 {
            let entry = members.iter().find(|&&member| structure.from_root[member as usize] > 0.0);
            spent[*entry.unwrap_or(&members[0]) as usize] = rest;
        }
    });
    spent
}
