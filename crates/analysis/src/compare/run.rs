//! One run in a comparison.

use std::rc::Rc;

use callsight_profile::{Figure, FunctionId, Unit};
use hashbrown::HashMap;

use super::Figures;
use super::noise::Recording;
use crate::derived::FilteredProfile;
use crate::state::Direction;

/// How many samples a profile is taken to rest on if it does not say.
const ASSUMED_SAMPLES: f64 = 2000.0;
/// The largest factor by which a machine's speed is believed to drift.
const DRIFT_LIMIT: f64 = 3.0;

pub(crate) struct Run {
    pub(super) filtered: Rc<FilteredProfile>,
    /// The same with all threads and no transforms, which shows more of how the machine ran.
    pub(super) unfiltered: Rc<FilteredProfile>,
    pub(super) side: usize,
    /// How many runs it is the sum of.
    pub(super) summed: usize,
    /// What its costs are multiplied by to make them those of one run of the usual length.
    pub(super) weight: f64,
    /// Per function of the run, the function of the comparison.
    pub(super) common: Vec<FunctionId>,
}

impl Run {
    /// `summed` is how many runs the profile is the sum of.
    pub fn new(
        [filtered, unfiltered]: [Rc<FilteredProfile>; 2],
        side: usize,
        summed: usize,
    ) -> Self {
        Self { filtered, unfiltered, side, summed, weight: 1.0 / summed as f64, common: Vec::new() }
    }

    pub(super) fn whole(&self) -> f64 {
        self.filtered.whole() * self.weight
    }

    pub(super) fn recording(&self) -> Recording {
        let (metric, whole) = (self.unfiltered.measure(), self.unfiltered.whole());
        let sample = match metric.sample_size {
            Some(size) => size * metric.spread,
            None if metric.is_exact() => 0.0,
            None => whole / ASSUMED_SAMPLES,
        };
        Recording { side: self.side, whole: whole * self.weight, sample: sample * self.weight }
    }

    /// The largest factor by which all costs may move together without any change in the code.
    pub(super) fn drift_limit(&self) -> f64 {
        let profile = &self.unfiltered.opened.profile;
        let metric = self.unfiltered.measure();
        match metric.unit {
            // A slow machine allocates no more.
            Unit::Bytes | Unit::Percent => 1.0,
            Unit::Count(_) if profile.metrics.iter().any(|other| other.unit == Unit::Bytes) => 1.0,
            Unit::Samples if self.unfiltered.rounds().is_some() => 1.0,
            // Bare samples also move with the sampling rate, which the file does not state.
            Unit::Samples => f64::MAX,
            _ => DRIFT_LIMIT,
        }
    }

    /// The functions of the comparison that it has, with their figures. A function and its clones are added up.
    pub(super) fn figures(&self) -> impl Iterator<Item = (FunctionId, Figures)> {
        let (filtered, functions) = (&self.filtered, self.common.len());
        let mut firsts = HashMap::new();
        // Per function of the run, the first that stands for the same function of the comparison.
        let first: Vec<usize> = self
            .common
            .iter()
            .enumerate()
            .map(|(at, id)| *firsts.entry(id).or_insert(at))
            .collect();
        let mut all: Vec<Option<Figures>> = vec![None; functions];
        let mut is_merged = vec![false; functions];
        for id in filtered.functions() {
            // A blank count is 0 in a report that has counts.
            let is_blank = filtered.has_calls() && filtered.calls(id).is_none();
            let calls = if is_blank { Figure::default() } else { filtered.calls_figure(id) };
            let figures =
                Figures { own: filtered.self_figure(id), total: filtered.total_figure(id), calls };
            let common = first[id.index()];
            is_merged[common] = all[common].is_some();
            all[common] = Some(all[common].map_or(figures, |sum| sum.plus(figures)));
        }
        if is_merged.contains(&true) {
            self.count_once(&first, &is_merged, &mut all);
        }
        self.common
            .iter()
            .zip(all)
            .filter_map(|(&id, figures)| Some((id, figures?.times(self.weight))))
    }

    /// Takes out what was counted twice where a function calls its own clone.
    fn count_once(&self, first: &[usize], is_merged: &[bool], all: &mut [Option<Figures>]) {
        let (filtered, common) = (&self.filtered, |id: FunctionId| first[id.index()]);
        if let Some(stack_tree) = filtered.stack_tree() {
            for (figures, total) in
                all.iter_mut().zip(stack_tree.totals_by(common, is_merged.len()))
            {
                figures.iter_mut().for_each(|figures| figures.total.value = total);
            }
            return;
        }
        for id in filtered.functions().filter(|&id| is_merged[common(id)]) {
            let Some(Figures { own, total, calls }) = &mut all[common(id)] else { continue };
            for link in filtered.evidence().relatives(id, Direction::Down) {
                if link.function != id && common(link.function) == common(id) {
                    total.value = (total.value - link.cost.unwrap_or(0.0)).max(own.value);
                    calls.value = (calls.value - link.calls.unwrap_or(0.0)).max(0.0);
                }
            }
        }
        for figures in all.iter_mut().flatten() {
            figures.total.value = figures.total.value.min(filtered.whole());
        }
    }
}
