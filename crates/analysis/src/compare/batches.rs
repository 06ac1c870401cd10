//! Runs in batches. The statistics take each batch as one run, so that thousands of runs cost no more than a few.

use super::noise::Recording;
use super::{AFTER, BEFORE, Figures, Run};

/// A side with no more runs than this has a batch for each.
const MOST_APART: usize = 32;

pub(super) struct Batch {
    pub side: usize,
    /// The positions of its runs.
    runs: Vec<usize>,
    /// What their sum is multiplied by, so that the mean of a side's batches is that of its runs.
    weight: f64,
}

/// The batches after the change, then those before it.
pub(super) fn batches(runs: &[Run]) -> Vec<Batch> {
    let mut batches = Vec::new();
    for side in [AFTER, BEFORE] {
        let all: Vec<usize> = (0..runs.len()).filter(|&run| runs[run].side == side).collect();
        // Batches of unequal size look a little noisier than they are, so equal ones are preferred.
        let even = (4..=MOST_APART / 2).rev().find(|&count| all.len().is_multiple_of(count));
        let count = if all.len() <= MOST_APART { all.len() } else { even.unwrap_or(4) };
        let weight = count as f64 / all.len() as f64;
        batches.extend((0..count).map(|first| Batch {
            side,
            runs: all[first..].iter().copied().step_by(count).collect(),
            weight,
        }));
    }
    batches
}

impl Batch {
    fn among<'a>(&self, runs: &'a [Run]) -> impl Iterator<Item = &'a Run> {
        self.runs.iter().map(|&run| &runs[run])
    }

    pub fn whole(&self, runs: &[Run]) -> f64 {
        self.among(runs).map(Run::whole).sum::<f64>() * self.weight
    }

    pub fn recording(&self, runs: &[Run]) -> Recording {
        let mean = |figure: fn(Recording) -> f64| {
            self.among(runs).map(|run| figure(run.recording())).sum::<f64>() * self.weight
        };
        Recording {
            side: self.side,
            whole: mean(|run| run.whole),
            sample: mean(|run| run.sample) * self.weight,
        }
    }

    /// Per function of the comparison.
    pub fn figures(&self, runs: &[Run], functions: usize) -> Vec<Option<Figures>> {
        let mut all: Vec<Option<Figures>> = vec![None; functions];
        for (id, figures) in self.among(runs).flat_map(Run::figures) {
            let figures = figures.times(self.weight);
            all[id.index()] = Some(all[id.index()].map_or(figures, |sum| sum.plus(figures)));
        }
        all
    }

    /// Calls `add` with each part of a function's self cost, with all threads and no transforms.
    pub fn unfiltered_costs(&self, runs: &[Run], mut add: impl FnMut(usize, f64)) {
        for run in self.among(runs) {
            for id in run.unfiltered.functions() {
                add(
                    run.common[id.index()].index(),
                    run.unfiltered.own(id) * run.weight * self.weight,
                );
            }
        }
    }
}
