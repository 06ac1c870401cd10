//! What the arcs alone say: cycles, entry points, dominators, and the range of each total.

use std::cell::OnceCell;
use std::rc::Rc;

use callsight_profile::{Arc, Functions, Graph, HotLoop, Profile};

use super::adjacency::Adjacency;
use super::components::Components;
use super::dominators::Dominators;

/// About how many functions and arcs are visited to find the most that totals can be.
const MOST_STEPS: usize = 50_000_000;

/// The structure of a graph, whatever the metric. The root is numbered after the functions.
pub(crate) struct GraphStructure {
    pub(super) components: Components,
    /// Per arc of the graph, whether it was taken and joins two different functions.
    pub(super) taken: Vec<bool>,
    /// Per function, the calls that came from no recorded caller. An entry point has at least one.
    pub(super) from_root: Vec<f64>,
    profile: Rc<Profile>,
    /// The possible entry points.
    entries: Vec<u32>,
    callees: OnceCell<Adjacency>,
    called_components: OnceCell<Adjacency>,
    dominators: OnceCell<Dominators>,
}

impl GraphStructure {
    #[inline(never)]
    pub fn new(profile: &Rc<Profile>, graph: &Graph) -> Self {
        let functions = &profile.functions;
        let has_cost = |arc: usize| {
            graph.costs.iter().any(|costs| costs.arcs.as_ref().is_some_and(|all| all[arc] > 0.0))
        };
        let mut taken = Vec::with_capacity(graph.arcs.len());
        graph.arcs.iter().enumerate().hot_for_each(|(index, arc)| {
            taken.push(arc.caller != arc.callee && (arc.calls > 0 || has_cost(index)));
        });
        let ends = ends_of(&graph.arcs, &taken);
        let mut callees = Adjacency::new(functions.len(), ends.clone());
        let components = Components::find(&callees, ends);

        let mut unexplained: Vec<u64> =
            graph.calls.iter().map(|calls| calls.unwrap_or(0)).collect();
        let mut entered = vec![false; functions.len()];
        taken_arcs(&graph.arcs, &taken).hot_for_each(|arc| {
            let calls = &mut unexplained[arc.callee.index()];
            *calls = calls.saturating_sub(arc.calls);
            entered[arc.callee.index()] |= !components.together(arc.caller.0, arc.callee.0);
        });
        let mut from_root: Vec<f64> = unexplained.into_iter().map(|calls| calls as f64).collect();
        let mut entries = Vec::new();
        (0..components.count()).hot_for_each(|component| {
            let (members, found) = (components.members.of(component), entries.len());
            entries.extend(members.iter().filter(|&&member| from_root[member as usize] > 0.0));
            if entries.len() == found && !members.iter().any(|&member| entered[member as usize]) {
                // Any member may be the entry point, so none can be said to dominate another.
                entries.extend(members);
                from_root[likeliest_entry(members, graph, functions) as usize] = 1.0;
            }
        });
        callees.push_node(&entries);
        // Totals that were measured need no bounds, so their callees may never be looked at again.
        let is_measured = graph.costs.iter().any(|costs| costs.arcs.is_some());
        let callees = if is_measured { OnceCell::new() } else { callees.into() };
        Self {
            components,
            taken,
            from_root,
            profile: profile.clone(),
            entries,
            callees,
            called_components: OnceCell::new(),
            dominators: OnceCell::new(),
        }
    }

    /// Each function's callees along the taken arcs. The root's are the entries.
    fn callees(&self) -> &Adjacency {
        self.callees.get_or_init(|| {
            let arcs = self.profile.graph().map_or(&[][..], |graph| &graph.arcs);
            let mut callees = Adjacency::new(self.from_root.len(), ends_of(arcs, &self.taken));
            callees.push_node(&self.entries);
            callees
        })
    }

    pub(super) fn dominators(&self) -> &Dominators {
        self.dominators
            .get_or_init(|| Dominators::find(self.callees(), self.from_root.len() as u32))
    }

    /// The components that a component's members call, itself included if it is a cycle.
    fn components_called_by(&self, component: u32) -> impl Iterator<Item = usize> {
        self.called_components().of(component).iter().map(|&called| called as usize)
    }

    /// The same for all components, laid out in their order, since each upper bound takes a pass over them.
    fn called_components(&self) -> &Adjacency {
        self.called_components.get_or_init(|| {
            let (Components { of, members, .. }, callees) = (&self.components, self.callees());
            let (mut all, mut called) = (Adjacency::default(), Vec::new());
            (0..self.components.count()).hot_for_each(|component| {
                called.clear();
                for &member in members.of(component) {
                    called.extend(callees.of(member).iter().map(|&callee| of[callee as usize]));
                }
                all.push_node(&called);
            });
            all
        })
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
    /// Working that out for all takes quadratic time, so in a large graph those late in the list get a wider bound.
    pub fn greatest_totals(&self, own: &[f64], functions: &[u32]) -> Vec<f64> {
        let size = own.len() + self.taken.len();
        let (first, rest) =
            functions.split_at(functions.len().min(64 * (MOST_STEPS / size.max(1)).max(4)));
        let mut costs = vec![0.0; self.components.count() as usize];
        self.components
            .of
            .iter()
            .zip(own)
            .for_each(|(&component, own)| costs[component as usize] += own);
        let mut greatest = self.reachable_costs(&costs, first);
        if !rest.is_empty() {
            let bounds = self.bounds_of_reachable_costs(&costs);
            greatest.extend(
                rest.iter().map(|&function| bounds[self.components.of[function as usize] as usize]),
            );
        }
        greatest
    }

    /// Per component, at least the sum of the `costs` of all it can reach. What it reaches twice may count twice.
    fn bounds_of_reachable_costs(&self, costs: &[f64]) -> Vec<f64> {
        let (mut bounds, mut later) = (vec![0.0; self.components.count() as usize], 0.0);
        for component in (0..self.components.count()).rev() {
            let cost = costs[component as usize];
            let below: f64 =
                self.components_called_by(component).map(|called| bounds[called]).sum();
            bounds[component as usize] = cost + below.min(later);
            later += cost;
        }
        bounds
    }

    /// The `costs` of all the components that each of `functions` can reach. One pass over the graph serves 64, each as a bit.
    fn reachable_costs(&self, costs: &[f64], functions: &[u32]) -> Vec<f64> {
        let component_at = |position: usize| self.components.of[functions[position] as usize];
        // Neighbouring components reach much the same functions, so they are batched together. A
        // batch's pass can also skip all components before its first.
        let mut by_component: Vec<usize> = (0..functions.len()).collect();
        by_component.sort_by_key(|&position| component_at(position));
        let mut greatest = vec![0.0; functions.len()];
        let mut reached_by = vec![0u64; self.components.count() as usize];
        for batch in by_component.chunks(64) {
            for (bit, &position) in batch.iter().enumerate() {
                reached_by[component_at(position) as usize] |= 1 << bit;
            }
            let sums = self.spread(component_at(batch[0]), &mut reached_by, costs);
            batch.iter().enumerate().for_each(|(bit, &position)| greatest[position] = sums.of(bit));
        }
        greatest
    }

    /// Passes each component's bits on to its callees, starting at `first`, and sums the self cost
    /// that each bit reaches. It leaves `reached_by` cleared. It is not inlined, because a browser
    /// switches to optimised code only between calls.
    #[inline(never)]
    fn spread(&self, first: u32, reached_by: &mut [u64], costs: &[f64]) -> BitSums {
        let (mut sums, called) = (BitSums::default(), self.called_components());
        for component in first..self.components.count() {
            let bits = reached_by[component as usize];
            if bits != 0 {
                called.of(component).iter().for_each(|&called| reached_by[called as usize] |= bits);
                sums.add(bits, costs[component as usize]);
                reached_by[component as usize] = 0;
            }
        }
        sums
    }

    /// The least and the most cost that can lie in or under any of `targets`. The least is that of
    /// the functions which cannot be reached without them, and the most that of all they can reach.
    pub fn bounds_under(&self, own: &[f64], targets: &[bool]) -> (f64, f64) {
        let root = targets.len() as u32;
        let mut seen: Vec<bool> = targets.iter().copied().chain([false]).collect();
        self.callees().depth_first(root, &mut seen, |_, _| {}, |_| {});
        let mut reached = vec![false; seen.len()];
        for target in (0..root).filter(|&node| targets[node as usize]) {
            if !reached[target as usize] {
                self.callees().depth_first(target, &mut reached, |_, _| {}, |_| {});
            }
        }
        let sum = |counts: &dyn Fn(usize) -> bool| {
            (0..own.len()).filter(|&at| counts(at)).fold(0.0, |sum, at| sum + own[at])
        };
        (sum(&|at| targets[at] || !seen[at]), sum(&|at| reached[at]))
    }

    /// Per function, whether it is one of `targets` or can reach one.
    pub fn reaching(&self, targets: impl Iterator<Item = u32>) -> Vec<bool> {
        let mut reaches = vec![false; self.components.count() as usize];
        targets.for_each(|target| reaches[self.components.of[target as usize] as usize] = true);
        let last = reaches.iter().rposition(|&is_target| is_target).unwrap_or(0);
        for component in (0..last).rev() {
            reaches[component] |=
                self.components_called_by(component as u32).any(|called| reaches[called]);
        }
        self.components.of.iter().map(|&component| reaches[component as usize]).collect()
    }
}

fn taken_arcs<'a>(arcs: &'a [Arc], taken: &'a [bool]) -> impl Iterator<Item = &'a Arc> + Clone {
    arcs.iter().zip(taken).filter(|pair| *pair.1).map(|pair| pair.0)
}

/// The caller and the callee of each arc that was taken.
fn ends_of<'a>(arcs: &'a [Arc], taken: &'a [bool]) -> impl Iterator<Item = (u32, u32)> + Clone {
    taken_arcs(arcs, taken).map(|arc| (arc.caller.0, arc.callee.0))
}

/// A sum for each of 64 bits. It is kept per byte, so that adding takes eight steps and not 64.
struct BitSums([[f64; 256]; 8]);

impl Default for BitSums {
    fn default() -> Self {
        Self([[0.0; 256]; 8])
    }
}

impl BitSums {
    fn add(&mut self, bits: u64, cost: f64) {
        if cost > 0.0 {
            for (sums, byte) in self.0.iter_mut().zip(bits.to_le_bytes()) {
                sums[usize::from(byte)] += cost;
            }
        }
    }

    fn of(&self, bit: usize) -> f64 {
        let with_bit =
            self.0[bit / 8].iter().enumerate().filter(|(byte, _)| byte >> (bit % 8) & 1 == 1);
        with_bit.fold(0.0, |sum, (_, cost)| sum + cost)
    }
}

/// Guesses the entry point of a component that nothing calls: `main`, or else the least called.
fn likeliest_entry(members: &[u32], graph: &Graph, functions: &Functions) -> u32 {
    let rank = |&&member: &&u32| {
        let name = functions.name(callsight_profile::FunctionId(member));
        (name != "main", graph.calls[member as usize])
    };
    members.iter().min_by_key(rank).copied().unwrap_or_default()
}
