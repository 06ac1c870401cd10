//! When a recording starts, how long it is, and how long each sample stands for.

use std::ops::Range;

use callsight_profile::{Profile, Samples, Unit};

use crate::Error;
use crate::state::TimeRange;
use crate::text::Axis;

/// How many gaps of each thread are looked at to find the usual one.
const GAPS: usize = 200;
/// A gap of more than this many usual ones means that the thread did not run meanwhile.
const LONGEST_GAP: f64 = 1.5;

/// Relates the times of a profile's samples to positions, which count from the first sample.
pub(crate) struct Timing {
    pub axis: Axis,
    start: f64,
    /// The usual time from one sample of a thread to the next.
    pub interval: f64,
    /// Per metric, whether it is in seconds.
    is_time: Vec<bool>,
}

impl Timing {
    /// There is none for a profile that has only sums.
    pub fn of(profile: &Profile) -> Option<Self> {
        let stacks = profile.stacks()?;
        let events = || {
            stacks
                .threads
                .iter()
                .flat_map(|thread| &thread.samples)
                .filter(|samples| !samples.time.is_empty())
        };
        let start = events().map(|samples| samples.time[0]).reduce(f64::min)?;
        let gaps = events()
            .flat_map(|samples| samples.time.windows(2).step_by(samples.time.len().div_ceil(GAPS)));
        let mut gaps: Vec<f64> =
            gaps.map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0).collect();
        gaps.sort_by(f64::total_cmp);
        let mut timing = Self {
            axis: Axis { length: 0.0, has_clock: stacks.has_clock },
            start,
            interval: if stacks.has_clock {
                gaps.get(gaps.len() / 2).copied().unwrap_or(1e-6)
            } else {
                1.0
            },
            is_time: profile
                .metrics
                .iter()
                .map(|metric| stacks.has_clock && metric.unit == Unit::Seconds)
                .collect(),
        };
        let end = events()
            .map(|samples| timing.extent(samples, samples.time.len() - 1).end)
            .fold(0.0, f64::max);
        timing.axis.length = ((end * 1e9).round() / 1e9).max(1e-9);
        timing.axis.length.is_finite().then_some(timing)
    }

    /// The positions that a sample stands for.
    #[inline]
    pub fn extent(&self, samples: &Samples, at: usize) -> Range<f64> {
        let weighs_time = samples.weighed_in.is_some_and(|metric| self.is_time[metric]);
        let usual = if weighs_time { samples.weight[at] } else { self.interval };
        let gap = samples.time.get(at + 1).map(|next| next - samples.time[at]);
        let from = samples.time[at] - self.start;
        from..from
            + gap.filter(|&gap| !samples.are_spans && gap <= LONGEST_GAP * usual).unwrap_or(usual)
    }

    /// The time of the samples at a position. It errs early, so that a sample exactly there counts as
    /// after it whatever the rounding.
    pub fn time_at(&self, position: f64) -> f64 {
        let time = self.start + position;
        time - (time.abs() * 4.0 * f64::EPSILON).max(1e-12)
    }

    /// The times of the samples in a range.
    pub fn times(&self, range: TimeRange) -> Result<Range<f64>, Error> {
        if range.from >= self.axis.length {
            return Err(Error::OutsideRecording(self.axis.whole()));
        }
        Ok(self.time_at(range.from)..if range.to < self.axis.length {
            self.time_at(range.to)
        } else {
            f64::INFINITY
        })
    }
}
