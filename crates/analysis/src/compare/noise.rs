//! Tells a change in cost from noise. `docs/trust.md` explains the method.
//!
//! Noise has three parts: sampling error, each function's jitter from run to run, and the drift of
//! the whole machine. Variances are relative: they are those of a cost divided by its mean.

use statrs::distribution::{ContinuousCDF, FisherSnedecor, StudentsT};

use super::drift::{Drift, Factor, Witness};
use super::{AFTER, BEFORE};
use crate::sorting::heaviest_first;

/// The chance that anything at all is marked as changed when nothing changed.
const FALSE_MARKS: f64 = 0.007;
/// The chance that repeats of the same work pass for a change in the whole.
const FALSE_WHOLE: f64 = 0.004;
/// The chance that a steady function is taken to be less steady than the others.
const FALSE_UNSTEADY: f64 = 0.01;
/// The jitter that is assumed when there are no repeats to measure it.
const ASSUMED_JITTER: f64 = 0.06;
/// The least jitter that repeats can show. A few runs often agree by luck.
const LEAST_JITTER: f64 = 0.03;
/// The least that the wholes of repeats are taken to differ.
const LEAST_SCATTER: f64 = 0.005;
/// A change below this share of the whole is never marked.
const MATERIAL_SHARE: f64 = 0.001;
/// The same for exact counts, which move a little with paths and addresses.
pub(super) const MATERIAL_WHEN_EXACT: f64 = 1e-5;
/// How many of the heaviest functions are asked about drift and jitter.
const WITNESSES: usize = 200;
/// Degrees of freedom for a variance that is taken as known.
const KNOWN: f64 = 1e4;

/// What is known of a run apart from its functions.
#[derive(Clone, Copy)]
pub(super) struct Recording {
    pub side: usize,
    /// The whole cost, before threads are chosen and transforms applied.
    pub whole: f64,
    /// What one sample is worth. It is 0 for exact counts.
    pub sample: f64,
}

/// A variance that was estimated with some degrees of freedom.
#[derive(Clone, Copy)]
struct Variance {
    value: f64,
    freedom: f64,
}

pub(super) struct Noise {
    runs: Vec<Recording>,
    /// Per side, the number of runs.
    repeats: [f64; 2],
    /// Per side, the mean of the runs' wholes.
    wholes: [f64; 2],
    /// Per side, what one sample is worth in the mean of its runs.
    samples: [f64; 2],
    jitter: Variance,
    drift: Drift,
    /// The chance of a false mark that each single test is allowed.
    level: f64,
}

impl Noise {
    /// `own` holds each function's self cost in each run, unfiltered. `tests` is how many figures
    /// will be tested, and `drift_limit` the largest factor by which the machine may have drifted.
    pub fn new(runs: Vec<Recording>, own: &[Vec<f64>], tests: usize, drift_limit: f64) -> Self {
        let of_side = |side| runs.iter().filter(move |run| run.side == side);
        let repeats = [BEFORE, AFTER].map(|side| of_side(side).count() as f64);
        let mean = |side: usize, figure: fn(&Recording) -> f64| {
            of_side(side).map(figure).sum::<f64>() / repeats[side]
        };
        let mut noise = Self {
            wholes: [BEFORE, AFTER].map(|side| mean(side, |run| run.whole)),
            samples: [BEFORE, AFTER].map(|side| mean(side, |run| run.sample) / repeats[side]),
            repeats,
            runs,
            jitter: Variance { value: ASSUMED_JITTER.powi(2), freedom: KNOWN },
            drift: Drift::Absent(0.0),
            level: FALSE_MARKS / tests.max(1) as f64,
        };
        if noise.is_exact() {
            return noise;
        }
        let heavy: Vec<usize> =
            heaviest_first(own, |costs| [costs.iter().sum(), 0.0]).take(WITNESSES).collect();
        if noise.has_repeats() {
            noise.jitter = noise.measure_jitter(heavy.iter().map(|&function| &own[function][..]));
        }
        if drift_limit > 1.0 {
            noise.drift = noise.find_drift(own, &heavy, drift_limit);
        }
        noise
    }

    pub fn is_exact(&self) -> bool {
        self.samples == [0.0; 2]
    }

    pub fn has_repeats(&self) -> bool {
        self.freedom() > 0.0
    }

    /// The factor by which the machine's drift alone would have changed a cost.
    pub fn drift(&self) -> f64 {
        self.drift.without(None).value.exp()
    }

    /// The degrees of freedom that repeats give to one function's variance.
    fn freedom(&self) -> f64 {
        self.runs.len() as f64 - 2.0
    }

    /// Turns a variance between single runs into one between the means of the two sides.
    fn between_means(&self, variance: f64) -> f64 {
        variance * (1.0 / self.repeats[BEFORE] + 1.0 / self.repeats[AFTER])
    }

    /// The mean on each side of a cost that is given per run.
    pub fn means(&self, costs: &[f64]) -> [f64; 2] {
        let mut means = [0.0; 2];
        for (run, cost) in self.runs.iter().zip(costs) {
            means[run.side] += cost / self.repeats[run.side];
        }
        means
    }

    /// The variance that sampling gives to the ratio of two mean costs.
    pub fn sampling_variance(&self, means: [f64; 2]) -> f64 {
        (means.iter().zip(self.samples)).map(|(mean, sample)| sample / (mean + sample / 2.0)).sum()
    }

    fn ratio(&self, means: [f64; 2]) -> Factor {
        // Half a sample on each side keeps a cost of nothing from giving an endless ratio.
        let [before, after] = [BEFORE, AFTER].map(|side| means[side] + self.samples[side] / 2.0);
        let variance = self.sampling_variance(means) + self.between_means(self.jitter.value);
        Factor { value: (after / before).ln(), variance }
    }

    /// How much a cost varies among repeats once each run's speed is divided out, and how much
    /// sampling alone would make it vary.
    fn scatter(&self, costs: &[f64]) -> Option<(f64, f64)> {
        let means = self.means(costs);
        let (mut squares, mut sampling, mut size) = (0.0, 0.0, 0.0);
        for (run, cost) in self.runs.iter().zip(costs).filter(|(run, _)| run.whole > 0.0) {
            let (mean, part) = (means[run.side], 1.0 - 1.0 / self.repeats[run.side]);
            squares += (cost * self.wholes[run.side] / run.whole - mean).powi(2);
            sampling += part * mean * run.sample;
            size += part * mean * mean;
        }
        (size > 0.0).then(|| (squares / size, sampling / size))
    }

    /// Whether a function varies more among repeats than sampling and `jitter` explain (an F test).
    fn is_unsteady(&self, (seen, sampling): (f64, f64), jitter: f64) -> bool {
        let ratio = seen / (sampling + jitter);
        ratio > 2.0
            && FisherSnedecor::new(self.freedom(), KNOWN)
                .is_ok_and(|f| f.sf(ratio) < FALSE_UNSTEADY)
    }

    /// Pools the jitter of the steady functions. Those that sampling blurs least count most.
    fn measure_jitter<'a>(&self, functions: impl Iterator<Item = &'a [f64]>) -> Variance {
        let scatters: Vec<_> = functions.filter_map(|costs| self.scatter(costs)).collect();
        let pool = |guess: f64, trims: bool| {
            let (mut excess, mut weights) = (0.0, 0.0);
            for &(seen, sampling) in &scatters {
                if !trims || !self.is_unsteady((seen, sampling), guess) {
                    let weight = (guess / (sampling + guess)).powi(2);
                    (excess, weights) = (excess + weight * (seen - sampling), weights + weight);
                }
            }
            // The assumed jitter counts as one more function, for profiles that have too few samples.
            let value = (excess + ASSUMED_JITTER.powi(2)) / (weights + 1.0);
            let freedom = (weights + 1.0) * self.freedom();
            Variance { value: value.max(LEAST_JITTER.powi(2)), freedom }
        };
        let untrimmed = pool(ASSUMED_JITTER.powi(2), false);
        pool(pool(untrimmed.value, true).value, true)
    }

    fn find_drift(&self, own: &[Vec<f64>], heavy: &[usize], limit: f64) -> Drift {
        let mut rest = self.wholes;
        let mut all: Vec<_> = heavy.iter().map(|&at| (Some(at), self.means(&own[at]))).collect();
        for (_, means) in &all {
            rest = [BEFORE, AFTER].map(|side| rest[side] - means[side]);
        }
        all.push((None, rest));
        all.retain(|(_, means)| {
            [BEFORE, AFTER].iter().all(|&at| means[at] > self.samples[at] / 2.0)
        });
        let witnesses = all.into_iter().map(|(function, means)| {
            let Factor { value, variance } = self.ratio(means);
            Witness { function, factor: value, variance }
        });
        let drift = Drift::find(witnesses.collect(), limit.ln());
        // Repeats show how far the machine drifts. A common factor beyond that is a real change.
        let wholes: Vec<f64> = self.runs.iter().map(|run| run.whole).collect();
        match self.variance_of_wholes(&wholes) {
            Some(variance)
                if self.whole_changed(&wholes)
                    && is_rare(drift.without(None).value, variance, FALSE_WHOLE) =>
            {
                Drift::Absent(variance.value)
            }
            _ => drift,
        }
    }

    /// The variance of the ratio of the sides' wholes, as their repeats show it.
    fn variance_of_wholes(&self, wholes: &[f64]) -> Option<Variance> {
        let means = self.means(wholes);
        if !self.has_repeats() || means.contains(&0.0) {
            return None;
        }
        let square = |(run, whole): (&Recording, &f64)| (whole / means[run.side] - 1.0).powi(2);
        let seen = self.runs.iter().zip(wholes).map(square).sum::<f64>() / self.freedom();
        Some(Variance {
            value: self.between_means(seen.max(LEAST_SCATTER.powi(2))),
            freedom: self.freedom(),
        })
    }

    /// Whether the sides' wholes differ by more than their repeats do (a t test).
    pub fn whole_changed(&self, wholes: &[f64]) -> bool {
        let means = self.means(wholes);
        let factor = (means[AFTER] / means[BEFORE]).ln();
        // A timer cannot tell apart runs that differ by a sample or two, however well they agree.
        let is_resolved = (means[AFTER] - means[BEFORE]).abs()
            > 3.0 * self.runs.iter().map(|run| run.sample).fold(0.0, f64::max);
        is_resolved
            && (self.variance_of_wholes(wholes))
                .is_some_and(|variance| is_rare(factor, variance, FALSE_WHOLE))
    }

    /// Whether a cost that is given per run changed. `function` is set if it is that one's self cost.
    pub fn changed(&self, costs: &[f64], function: Option<usize>) -> bool {
        let means = self.means(costs);
        self.is_material(means)
            && (self.is_exact()
                || self.differs(means, self.drift.without(function), self.jitter_of(costs)))
    }

    /// The same for a cost of which only the means are known.
    pub fn means_changed(&self, means: [f64; 2]) -> bool {
        self.is_material(means)
            && (self.is_exact() || self.differs(means, self.drift.without(None), self.jitter))
    }

    /// Whether a cost moved further than everything else did. This finds a caller whose many
    /// callees all changed alike, and so passed for drift.
    pub fn outran_the_rest(&self, costs: &[f64]) -> bool {
        let means = self.means(costs);
        let rest =
            self.ratio([BEFORE, AFTER].map(|side| (self.wholes[side] - means[side]).max(0.0)));
        !self.is_exact()
            && self.is_material(means)
            && self.ratio(means).value.abs() > 2.0 * rest.value.abs()
            && self.differs(means, rest, self.jitter_of(costs))
    }

    fn is_material(&self, [before, after]: [f64; 2]) -> bool {
        let least = if self.is_exact() { MATERIAL_WHEN_EXACT } else { MATERIAL_SHARE };
        (after - before).abs()
            > least * self.wholes[BEFORE].min(self.wholes[AFTER]).max(before.max(after))
    }

    fn jitter_of(&self, costs: &[f64]) -> Variance {
        match self.scatter(costs).filter(|&scatter| self.is_unsteady(scatter, self.jitter.value)) {
            Some((seen, sampling)) => Variance { value: seen - sampling, freedom: self.freedom() },
            None => self.jitter,
        }
    }

    fn differs(&self, means: [f64; 2], drift: Factor, jitter: Variance) -> bool {
        let between = self.between_means(jitter.value);
        let (score, sampling) = self.score(means, drift.value.exp());
        let all = sampling + between + drift.variance;
        // Satterthwaite's rule: only the jitter's part of the variance was estimated from repeats.
        let freedom = (jitter.freedom * (all / between).powi(2)).min(KNOWN);
        // What stayed put while all else moved is not marked, so a mark always has the figure's sign.
        let (raw, raw_sampling) = self.score(means, 1.0);
        raw * score.signum() >= (raw_sampling + between).sqrt()
            && is_rare(score, Variance { value: all, freedom }, self.level)
    }

    /// How far a cost is from having grown by `factor`, as a relative change, and the variance that
    /// sampling gives to that. It comes from the likelihood ratio, which holds for few samples too.
    fn score(&self, means: [f64; 2], factor: f64) -> (f64, f64) {
        // An exact side counts as one with very many samples.
        let samples = self.samples.map(|sample| sample.max(1e-9 * (means[BEFORE] + means[AFTER])));
        let counts = [BEFORE, AFTER].map(|side| means[side] / samples[side]);
        let exposures = [1.0 / samples[BEFORE], factor / samples[AFTER]];
        let rate = (counts[BEFORE] + counts[AFTER]) / (exposures[BEFORE] + exposures[AFTER]);
        let expected = exposures.map(|exposure| exposure * rate);
        let term = |side: usize| match counts[side] > 0.0 {
            true => 2.0 * counts[side] * (counts[side] / expected[side]).ln(),
            false => 0.0,
        };
        let sampling = 1.0 / expected[BEFORE] + 1.0 / expected[AFTER];
        let size = ((term(BEFORE) + term(AFTER)).max(0.0) * sampling).sqrt();
        (size.copysign(counts[AFTER] - expected[AFTER]), sampling)
    }
}

/// Whether noise of this variance gives a change of this size less often than `level`.
fn is_rare(change: f64, variance: Variance, level: f64) -> bool {
    let t = change.abs() / variance.value.sqrt();
    t > 2.0 && StudentsT::new(0.0, 1.0, variance.freedom).is_ok_and(|of| 2.0 * of.sf(t) < level)
}
