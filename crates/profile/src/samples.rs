//! Samples in the order in which they were taken.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The samples of one event on one thread, in order. The stack tree holds the same costs added up,
/// so a view of the whole recording never needs these.
///
/// A sample adds 1 to the metric `counted_in`, and its weight to the metric `weighed_in`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Samples {
    /// The metric that counts these samples, if there is one.
    pub counted_in: Option<usize>,
    /// The metric that adds up their weights, if there is one.
    pub weighed_in: Option<usize>,
    /// Whether each weight is the seconds for which its stack lasted. A range of time then cuts
    /// such a span, whereas a sample lies either inside or outside.
    pub are_spans: bool,
    /// Per sample, the node of its innermost frame, or [`crate::NO_PARENT`] if it has no frames.
    pub node: Vec<u32>,
    /// Per sample, when it was taken, in rising order; see [`crate::Stacks::has_clock`].
    pub time: Vec<f64>,
    /// Per sample, its weight. Empty without `weighed_in`.
    pub weight: Vec<f64>,
}

impl Samples {
    /// What the sample at `position` adds to a metric.
    #[inline]
    pub fn cost(&self, position: usize, metric: usize) -> f64 {
        if self.weighed_in == Some(metric) {
            self.weight[position]
        } else {
            f64::from(self.counted_in == Some(metric))
        }
    }

    /// The node of each sample that adds to a metric, and what it adds.
    pub(crate) fn costs(&self, metric: usize) -> impl Iterator<Item = (u32, f64)> {
        let nodes = if self.add_to(metric) { &self.node[..] } else { &[] };
        nodes.iter().enumerate().map(move |(at, &node)| (node, self.cost(at, metric)))
    }

    /// Whether these samples add to a metric.
    pub fn add_to(&self, metric: usize) -> bool {
        [self.counted_in, self.weighed_in].contains(&Some(metric))
    }

    /// A copy of the samples in a range of time.
    pub fn within(&self, range: &Range<f64>) -> Self {
        let before = |time: f64| self.time.partition_point(|&other| other < time);
        let (mut first, end) = (before(range.start), before(range.end));
        // A span may start before the range and reach into it, by more than a rounding error.
        let reaches_in = |at: usize| self.time[at] + self.weight[at] > range.start + 1e-9;
        first -= usize::from(self.are_spans && first > 0 && reaches_in(first - 1));
        let positions = first..end.max(first);
        let mut kept = Self {
            node: self.node[positions.clone()].to_vec(),
            time: self.time[positions.clone()].to_vec(),
            weight: self.weight.get(positions).unwrap_or_default().to_vec(),
            ..*self
        };
        let spans = if self.are_spans { kept.time.len() } else { 0 };
        for (time, weight) in kept.time.iter_mut().zip(&mut kept.weight).take(spans) {
            if *time < range.start || *time + *weight > range.end {
                let end = range.end.min(*time + *weight);
                *time = time.max(range.start);
                *weight = (end - *time).max(0.0);
            }
        }
        kept
    }

    /// A copy of the samples at these positions.
    pub(crate) fn picked(&self, positions: impl Iterator<Item = usize> + Clone) -> Self {
        Self {
            node: positions.clone().map(|at| self.node[at]).collect(),
            time: positions.clone().map(|at| self.time[at]).collect(),
            weight: positions.filter_map(|at| self.weight.get(at).copied()).collect(),
            ..*self
        }
    }

    /// Puts the samples in time order, which files that were joined together lack.
    pub(crate) fn sort(&mut self) {
        if !self.time.is_sorted() {
            let mut order: Vec<usize> = (0..self.time.len()).collect();
            order.sort_by(|&a, &b| self.time[a].total_cmp(&self.time[b]));
            *self = self.picked(order.iter().copied());
        }
    }
}
