//! Strongly connected components, which gprof's manual calls cycles when they have several members.

use callsight_profile::HotLoop;

use super::adjacency::Adjacency;

/// A partition of the functions. Every arc leads to the same component or a later one.
pub(super) struct Components {
    /// Per function, its component.
    pub of: Vec<u32>,
    pub members: Adjacency,
    /// Per function, whether its component has others.
    is_in_cycle: Vec<bool>,
}

impl Components {
    /// Kosaraju's algorithm. Its second walk is skipped if the first shows that no arc leads back.
    /// `arcs` are the pairs of `callees`, in an order that is quick to go through.
    ///
    /// petgraph's `kosaraju_scc` needs its own copy of the graph, and a vector for each component.
    /// With it, `callsight top` takes 11% longer on 100 MB of callgrind.
    #[inline(never)]
    pub fn find(callees: &Adjacency, arcs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let functions = callees.nodes();
        let mut seen = vec![false; functions];
        let mut finished = Vec::with_capacity(functions);
        for start in 0..functions as u32 {
            callees.depth_first(start, &mut seen, |_, _| {}, |node| finished.push(node));
        }
        let mut of = vec![0; functions];
        let mut components = functions as u32;
        (0..)
            .zip(finished.iter().rev())
            .for_each(|(component, &node)| of[node as usize] = component);
        let mut leads_back = false;
        arcs.clone().hot_for_each(|(from, to)| leads_back |= of[from as usize] > of[to as usize]);
        if leads_back {
            let callers = Adjacency::new(functions, arcs.map(|(from, to)| (to, from)));
            seen.fill(false);
            components = 0;
            for &start in finished.iter().rev() {
                if !seen[start as usize] {
                    callers.depth_first(
                        start,
                        &mut seen,
                        |node, _| of[node as usize] = components,
                        |_| {},
                    );
                    components += 1;
                }
            }
        }
        let members = Adjacency::new(components as usize, of.iter().copied().zip(0..));
        let is_in_cycle =
            of.iter().map(|&component| leads_back && members.of(component).len() > 1).collect();
        Self { of, members, is_in_cycle }
    }

    pub fn count(&self) -> u32 {
        self.members.nodes() as u32
    }

    /// Whether two functions are one, or in one cycle.
    #[inline]
    pub fn together(&self, one: u32, other: u32) -> bool {
        one == other
            || self.is_in_cycle[one as usize] && self.of[one as usize] == self.of[other as usize]
    }
}
