//! The least and the most that a total can be, as far as the arcs tell.

use callsight_profile::HotLoop;

use super::GraphStructure;
use super::adjacency::Adjacency;
use super::components::Components;

/// About how many functions and arcs are visited to find the most that totals can be.
const MOST_STEPS: usize = 50_000_000;

impl GraphStructure {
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
