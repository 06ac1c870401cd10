//! Strongly connected components, which gprof's manual calls cycles when they have several members.

use super::adjacency::Adjacency;

/// A partition of the functions. Every arc leads to the same unit or a later one.
pub(super) struct Units {
    pub of: Vec<u32>,
    pub members: Adjacency,
}

impl Units {
    /// Kosaraju's algorithm.
    pub fn find(functions: usize, arcs: &[(u32, u32)]) -> Self {
        let callees = Adjacency::new(functions, arcs.iter().copied());
        let callers = Adjacency::new(functions, arcs.iter().map(|&(from, to)| (to, from)));
        let mut seen = vec![false; functions];
        let mut finished = Vec::with_capacity(functions);
        for start in 0..functions as u32 {
            callees.depth_first(start, &mut seen, |_, _| {}, |node| finished.push(node));
        }
        seen.fill(false);
        let mut of = vec![0; functions];
        let mut units = 0;
        for &start in finished.iter().rev() {
            if !seen[start as usize] {
                callers.depth_first(start, &mut seen, |node, _| of[node as usize] = units, |_| {});
                units += 1;
            }
        }
        let members = Adjacency::new(units as usize, of.iter().copied().zip(0..));
        Self { of, members }
    }

    pub fn count(&self) -> u32 {
        self.members.nodes() as u32
    }

    pub fn together(&self, one: u32, other: u32) -> bool {
        self.of[one as usize] == self.of[other as usize]
    }
}
