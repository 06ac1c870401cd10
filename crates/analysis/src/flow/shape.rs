//! What the arcs alone say: cycles, entry points, dominators, and the range of each total.

use std::cell::OnceCell;

use callsight_profile::{Functions, Graph};

use super::adjacency::Adjacency;
use super::dominators::Dominators;
use super::units::Units;

/// The structure of a graph, whatever the metric. The root is numbered after the functions.
pub(crate) struct Shape {
    pub(super) units: Units,
    /// Per arc of the graph, whether it was taken and joins two different functions.
    pub(super) taken: Vec<bool>,
    /// Per function, the calls that came from no recorded caller. An entry point has at least one.
    pub(super) from_root: Vec<f64>,
    /// Along the taken arcs, and from the root to whatever may be an entry point.
    callees: Adjacency,
    dominators: OnceCell<Dominators>,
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
        let mut callees =
            Adjacency::new(functions.len(), taken_arcs().map(|arc| (arc.caller.0, arc.callee.0)));
        let units = Units::find(&callees);

        let mut unexplained: Vec<u64> =
            graph.calls.iter().map(|calls| calls.unwrap_or(0)).collect();
        let mut entered = vec![false; units.count() as usize];
        for arc in taken_arcs() {
            let calls = &mut unexplained[arc.callee.index()];
            *calls = calls.saturating_sub(arc.calls);
            entered[units.of[arc.callee.index()] as usize] |=
                !units.together(arc.caller.0, arc.callee.0);
        }
        let mut from_root: Vec<f64> = unexplained.iter().map(|&calls| calls as f64).collect();
        let mut entries = Vec::new();
        for unit in 0..units.count() {
            let (members, found) = (units.members.of(unit), entries.len());
            entries.extend(members.iter().filter(|&&member| from_root[member as usize] > 0.0));
            if !entered[unit as usize] && entries.len() == found {
                // Any member may be the entry point, so none can be said to dominate another.
                entries.extend(members);
                from_root[likeliest_entry(members, graph, functions) as usize] = 1.0;
            }
        }
        callees.push_node(&entries);
        Self { units, taken, from_root, callees, dominators: OnceCell::new() }
    }

    pub(super) fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::find(&self.callees, self.from_root.len() as u32))
    }

    /// The units that a unit's members call, itself included if it is a cycle.
    fn units_called_by(&self, unit: u32) -> impl Iterator<Item = usize> {
        let callees =
            self.units.members.of(unit).iter().flat_map(|&member| self.callees.of(member));
        callees.map(|&callee| self.units.of[callee as usize] as usize)
    }

    /// Per function, the least that its total can be: the self cost of all that it dominates.
    pub fn least_totals(&self, own: &[f64]) -> Vec<f64> {
        let mut least = own.to_vec();
        for &node in self.dominators().order[1..].iter().rev() {
            let below = least[node as usize];
            if let Some(above) = least.get_mut(self.dominators().parent[node as usize] as usize) {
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
            for unit in 0..self.units.count() {
                let bits = reached_by[unit as usize];
                if bits != 0 {
                    self.units_called_by(unit).for_each(|called| reached_by[called] |= bits);
                }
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
        let last = reaches.iter().rposition(|&is_target| is_target).unwrap_or(0);
        for unit in (0..last).rev() {
            reaches[unit] |= self.units_called_by(unit as u32).any(|called| reaches[called]);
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
