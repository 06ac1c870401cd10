//! The limit on the number of metrics.

use crate::Error;

/// The most metrics in one profile. Each takes a column of memory as long as the profile.
const MOST_METRICS: usize = 256;

pub fn check_metric_count(count: usize) -> Result<(), Error> {
    if count <= MOST_METRICS {
        return Ok(());
    }
    Err(Error::Unusable(format!(
        "it has more than the limit of {MOST_METRICS} metrics. Record fewer events."
    )))
}
