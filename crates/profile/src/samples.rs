//! Samples in the order in which they were taken.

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
    /// Per sample, the node of its innermost frame, or [`crate::NO_PARENT`] if it has no frames.
    pub node: Vec<u32>,
    /// Per sample, when it was taken; see [`crate::Stacks::has_clock`].
    pub time: Vec<f64>,
    /// Per sample, its weight. Empty without `weighed_in`.
    pub weight: Vec<f64>,
}

impl Samples {
    /// What the sample at `position` adds to a metric.
    pub fn cost(&self, position: usize, metric: usize) -> f64 {
        if self.weighed_in == Some(metric) {
            self.weight[position]
        } else {
            f64::from(self.counted_in == Some(metric))
        }
    }
}
