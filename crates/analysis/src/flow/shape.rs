//! What the arcs alone say: cycles, entry points, dominators, and the range of each total.

use callsight_profile::{Functions, Graph};

use super::dominators::Dominators;
use super::units::Units;

/// The structure of a graph, whatever the metric. The root is numbered after the functions.
pub(crate) struct Shape {
    pub(super) units: Units,
    pub(super) dominators: Dominators,
    /// Per arc of the graph, whether it was taken and joins two different functions.
    pub(super) taken: Vec<bool>,
    /// Per function, the calls that came from no recorded caller. An entry point has at least one.
    pub(super) from_root: Vec<f64>,
    /// The taken arcs between units, as `(caller's unit, callee's unit)`, in order.
    between_units: Vec<(u32, u32)>,
}

impl Shape {
    pub fn new(graph: &Graph, functions: &Functions) -> Self {
        let has_cost = |arc: usize| {
            graph.costs.iter().any(|costs| costs.arcs.as_ref().is_some_and(|all| all[arc] > 0.0))
        };
        let taken: Vec<bool> = (graph.arcs.iter().enumerate())
            .map(|(index, arc)| arc.caller != arc.callee && (arc.calls > 0 || has_cost(index)))
            .collect();
        let taken_arcs = || graph.arcs.iter().zip(&taken).filter(|pair| *pair.1).map(|pair| pair.0);
        let mut arcs: Vec<_> = taken_arcs().map(|arc| (arc.caller.0, arc.callee.0)).collect();
        let units = Units::find(functions.len(), &arcs);

        let mut unexplained: Vec<u64> =
            graph.calls.iter().map(|calls| calls.unwrap_or(0)).collect();
        for arc in taken_arcs() {
            let calls = &mut unexplained[arc.callee.index()];
            *calls = calls.saturating_sub(arc.calls);
        }
        let mut from_root: Vec<f64> = unexplained.iter().map(|&calls| calls as f64).collect();
        let mut between_units: Vec<_> = (arcs.iter())
            .map(|&(from, to)| (units.of[from as usize], units.of[to as usize]))
            .filter(|(from, to)| from != to)
            .collect();
        between_units.sort_unstable_by_key(|&(from, _)| from);
        let mut entered = vec![false; units.count() as usize];
        between_units.iter().for_each(|&(_, to)| entered[to as usize] = true);

        let root = functions.len() as u32;
        for unit in 0..units.count() {
            let members = units.members.of(unit);
            let called = members.iter().filter(|&&member| from_root[member as usize] > 0.0);
            let arcs_before = arcs.len();
            arcs.extend(called.map(|&member| (root, member)));
            if !entered[unit as usize] && arcs.len() == arcs_before {
                // Any member may be the entry point, so none can be said to dominate another.
                arcs.extend(members.iter().map(|&member| (root, member)));
                from_root[likeliest_entry(members, graph, functions) as usize] = 1.0;
            }
        }
        let dominators = Dominators::find(functions.len() + 1, root, &arcs);
        Self { units, dominators, taken, from_root, between_units }
    }

    /// Per function, the least that its total can be: the self cost of all that it dominates.
    pub fn least_totals(&self, own: &[f64]) -> Vec<f64> {
        let mut least = own.to_vec();
        for &node in self.dominators.order[1..].iter().rev() {
            let below = least[node as usize];
            if let Some(above) = least.get_mut(self.dominators.parent[node as usize] as usize) {
                *above += below;
            }
        }
        least
    }

    /// For each of `functions`, the most that its total can be: the self cost of all it can reach.
    /// One pass over the graph serves 64 functions, each as a bit.
    pub fn greatest_totals(&self, own: &[f64], functions: &[u32]) -> Vec<f64> {
        let mut greatest = Vec::with_capacity(functions.len());
        for batch in functions.chunks(64) {
            let mut reached_by = vec![0u64; self.units.count() as usize];
            for (bit, &function) in batch.iter().enumerate() {
                reached_by[self.units.of[function as usize] as usize] |= 1 << bit;
            }
            for &(from, to) in &self.between_units {
                reached_by[to as usize] |= reached_by[from as usize];
            }
            let mut sums = [0.0; 64];
            for (&unit, &cost) in self.units.of.iter().zip(own).filter(|(_, cost)| **cost > 0.0) {
                let mut bits = reached_by[unit as usize];
                while bits != 0 {
                    sums[bits.trailing_zeros() as usize] += cost;
                    bits &= bits - 1;
                }
            }
            greatest.extend(&sums[..batch.len()]);
        }
        greatest
    }

    /// Per function, whether it is one of `targets` or can reach one.
    pub fn reaching(&self, targets: impl Iterator<Item = u32>) -> Vec<bool> {
        let mut reaches = vec![false; self.units.count() as usize];
        targets.for_each(|target| reaches[self.units.of[target as usize] as usize] = true);
        for &(from, to) in self.between_units.iter().rev() {
            reaches[from as usize] |= reaches[to as usize];
        }
        self.units.of.iter().map(|&unit| reaches[unit as usize]).collect()
    }
}

fn likeliest_entry(members: &[u32], graph: &Graph, functions: &Functions) -> u32 {
    let rank = |&&member: &&u32| {
        let name = functions.name(callsight_profile::FunctionId(member));
        (name != "main", graph.calls[member as usize])
    };
    members.iter().min_by_key(rank).copied().unwrap_or_default()
}
