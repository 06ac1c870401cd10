//! The self cost of each node of some stacks, in one metric.

use std::ops::Deref;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::HotLoop;

/// While stacks are built, this many metrics have a figure for every node with cost. A recording can have hundreds
/// of events, each of which touches few nodes, so the later ones list only those.
pub const DENSE_METRICS: usize = 8;
/// A column lists only the nodes with cost if they are at most one in this many.
const SPARSE_PART: usize = 8;

/// The self cost of each node in one metric. It reads as a slice, which is made when it is first needed if few nodes have cost.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Column(Storage);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Storage {
    Dense(Vec<f64>),
    Sparse {
        nodes: usize,
        /// The nodes that have cost, in order.
        costs: Vec<(u32, f64)>,
        /// The slice, once that has been asked for.
        #[serde(skip)]
        dense: OnceLock<Vec<f64>>,
    },
}

impl From<Vec<f64>> for Column {
    fn from(costs: Vec<f64>) -> Self {
        Self(Storage::Dense(costs))
    }
}

impl Column {
    /// The column of about `count` costs that come in any order. Those of one node add up.
    pub(crate) fn of(
        nodes: usize,
        count: usize,
        costs: &mut dyn Iterator<Item = (u32, f64)>,
    ) -> Self {
        if count > nodes / SPARSE_PART {
            return dense(nodes, costs).into();
        }
        let mut costs: Vec<_> = costs.collect();
        costs.sort_by_key(|&(node, _)| node);
        let sum = |same: &[(u32, f64)]| (same[0].0, same.iter().map(|&(_, cost)| cost).sum());
        let costs = costs.chunk_by(|one, other| one.0 == other.0).map(sum).collect();
        Self(Storage::Sparse { nodes, costs, dense: OnceLock::new() })
    }

    /// The nodes that have cost, in order. Code that visits every metric uses this, and not the slice.
    pub fn costs(&self) -> impl Iterator<Item = (u32, f64)> {
        let (dense, sparse) = match &self.0 {
            Storage::Dense(costs) => (&costs[..], &[][..]),
            Storage::Sparse { costs, .. } => (&[][..], &costs[..]),
        };
        (0..)
            .zip(dense.iter().copied())
            .chain(sparse.iter().copied())
            .filter(|&(_, cost)| cost != 0.0)
    }

    pub(crate) fn change(&mut self, change: impl Fn(&mut f64)) {
        match &mut self.0 {
            Storage::Dense(costs) => costs.iter_mut().for_each(change),
            Storage::Sparse { costs, dense, .. } => {
                costs.iter_mut().for_each(|(_, cost)| change(cost));
                dense.take();
            }
        }
    }
}

fn dense(nodes: usize, costs: impl Iterator<Item = (u32, f64)>) -> Vec<f64> {
    let mut all = vec![0.0; nodes];
    costs.hot_for_each(|(node, cost)| all[node as usize] += cost);
    all
}

impl Deref for Column {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        match &self.0 {
            Storage::Dense(costs) => costs,
            Storage::Sparse { nodes, costs, dense: all } => {
                all.get_or_init(|| dense(*nodes, costs.iter().copied()))
            }
        }
    }
}

impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sparse_column_reads_like_a_dense_one() {
        let mut sparse = Column::of(40, 3, &mut [(2, 1.0), (0, 5.0), (2, 3.0)].into_iter());
        let dense = Column::from([&[5.0, 0.0, 4.0][..], &[0.0; 37]].concat());
        assert!(matches!(sparse.0, Storage::Sparse { .. }));
        assert!(dense == sparse && dense.costs().eq(sparse.costs()));
        sparse.change(|cost| *cost *= 2.0);
        assert_eq!(*sparse, [&[10.0, 0.0, 8.0][..], &[0.0; 37]].concat());
    }
}
