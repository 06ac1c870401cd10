//! What changed between two sets of runs.

mod batches;
mod drift;
mod matcher;
mod noise;
mod paths;
mod run;
mod verdict;

use std::rc::Rc;

use callsight_profile::{Evidence, Figure, FunctionId, HotLoop, Metric, Profile, Source, Stacks};

use crate::Error;
use crate::names::Names;
use crate::sorting::by_weight;
use crate::text::Scale;
use batches::{Batch, batches};
use matcher::Matcher;
use noise::Noise;
pub(crate) use run::Run;
pub use verdict::Verdict;
pub(crate) use verdict::{Cause, Obstacle};

pub(crate) const BEFORE: usize = 0;
pub(crate) const AFTER: usize = 1;

/// Threads lose calls at random, at worst about half, so only a greater change counts.
const THREADED_CALLS_FACTOR: f64 = 2.0;

/// A function's figures on one side, averaged over its runs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Figures {
    pub own: Figure,
    pub total: Figure,
    pub calls: Figure,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Change {
    /// Before and after; `None` where the function does not appear.
    pub sides: [Option<Figures>; 2],
    /// Its self cost changed by more than noise explains.
    pub time_changed: bool,
    /// So did its total.
    pub total_changed: bool,
    pub calls_changed: bool,
}

impl Change {
    /// A figure on each side, 0 where the function does not appear.
    pub fn both(&self, figure: impl Fn(Figures) -> Figure) -> [Figure; 2] {
        self.sides.map(|side| figure(side.unwrap_or_default()))
    }

    /// After minus before.
    pub fn of(&self, figure: impl Fn(Figures) -> Figure) -> Figure {
        let [before, after] = self.both(figure);
        after.minus(before)
    }
}

pub(crate) struct Comparison {
    pub names: Names,
    pub changes: Vec<Change>,
    /// Per side. The whole is the mean of its runs.
    pub scales: [Scale; 2],
    /// Whether both sides count calls.
    pub has_calls: bool,
    /// Whether wall-clock runs of unlike length were scaled to the length of the first.
    pub is_rescaled: bool,
    pub verdict: Verdict,
    runs: Vec<Run>,
    batches: Vec<Batch>,
    /// Per side, how many of `runs` it has.
    sizes: [usize; 2],
    noise: Noise,
}

impl Comparison {
    /// Each side has at least one run, the first run is one after the change, and all are in one
    /// unit.
    pub fn new(mut runs: Vec<Run>) -> Result<Self, Error> {
        let mut matcher = Matcher::new(runs.iter().map(|run| &*run.filtered.opened))?;
        let (rounds, mut is_rescaled) = (runs[0].unfiltered.rounds(), false);
        for (position, run) in runs.iter_mut().enumerate() {
            run.common = matcher.add(position, &run.filtered.opened)?;
            if let Some((first, own)) = rounds.zip(run.unfiltered.rounds()) {
                run.weight *= first / own;
                is_rescaled |= first != own;
            }
        }
        let no_evidence = Evidence::Stacks(Stacks::default());
        let union =
            Profile::new(Source::new(""), vec![Metric::samples()], matcher.finish(), no_evidence);
        let functions = union.functions.len();
        let batches = batches(&runs);
        let per_batch: Vec<_> =
            batches.iter().map(|batch| batch.figures(&runs, functions)).collect();
        let noise = noise_of(&runs, &batches, &per_batch);
        let wholes =
            noise.means(&batches.iter().map(|batch| batch.whole(&runs)).collect::<Vec<_>>());
        let scales = [BEFORE, AFTER].map(|side| {
            let run = runs.iter().find(|run| run.side == side).unwrap_or(&runs[0]);
            Scale::new(run.filtered.measure(), wholes[side])
        });
        let mut comparison = Self {
            names: Names::new(Rc::new(union)),
            changes: Vec::new(),
            scales,
            has_calls: runs.iter().all(|run| run.filtered.has_calls()),
            is_rescaled,
            verdict: Verdict::Unclear,
            sizes: [BEFORE, AFTER].map(|side| runs.iter().filter(|run| run.side == side).count()),
            runs,
            batches,
            noise,
        };
        comparison.find_changes(&per_batch);
        comparison.verdict = comparison.judge();
        Ok(comparison)
    }

    fn find_changes(&mut self, per_batch: &[Vec<Option<Figures>>]) {
        let figures = |id: usize| per_batch.iter().map(|run| run[id]).collect::<Vec<_>>();
        let functions = self.names.ids().len();
        let threaded = self.runs.iter().any(|run| run.filtered.opened.profile.source.loses_calls);
        let factor = if threaded { THREADED_CALLS_FACTOR } else { 1.0 };
        let mut changes = Vec::with_capacity(functions);
        (0..functions).hot_for_each(|id| changes.push(self.change(id, &figures(id), factor)));
        self.changes = changes;

        // A total that was shared out by call counts moves when the counts do, so it is not tested.
        let mut is_testable = vec![true; functions];
        for run in &self.runs {
            for id in run.filtered.functions().filter(|&id| !run.filtered.is_total_firm(id)) {
                is_testable[run.common[id.index()].index()] = false;
            }
        }
        let has_marks = self.changes.iter().any(|change| change.time_changed);
        for (id, change) in self.changes.iter_mut().enumerate().filter(|&(id, _)| is_testable[id]) {
            let figures = figures(id);
            let totals = costs(&figures, |f| f.total);
            change.total_changed = match totals == costs(&figures, |f| f.own) {
                true => change.time_changed,
                false => {
                    self.noise.changed(&totals, None)
                        || !has_marks && self.noise.outran_the_rest(&totals)
                }
            };
        }
    }

    /// Averages a function's figures, which are given per batch, and tests its self cost and calls. Calls must differ
    /// by `factor`.
    fn change(&self, id: usize, figures: &[Option<Figures>], factor: f64) -> Change {
        let of_side = |side: usize| {
            self.batches.iter().zip(figures).filter(move |(batch, _)| batch.side == side)
        };
        let sides = [BEFORE, AFTER].map(|side| {
            let sum = of_side(side).filter_map(|(_, figures)| *figures).reduce(Figures::plus)?;
            Some(sum.times(1.0 / of_side(side).count() as f64))
        });
        let [old, new] = [BEFORE, AFTER].map(|side| {
            let calls = of_side(side)
                .map(|(_, figures)| figures.and_then(|f| f.calls.known()).unwrap_or(0.0));
            calls.fold((f64::MAX, 0.0), |(least, most), calls| (calls.min(least), calls.max(most)))
        });
        let exceeds = |least: f64, most: f64| least.round() > most.round() * factor;
        Change {
            sides,
            time_changed: self.noise.changed(&costs(figures, |f| f.own), Some(id)),
            total_changed: false,
            calls_changed: self.has_calls && (exceeds(new.0, old.1) || exceeds(old.0, new.1)),
        }
    }

    /// Whether the mean costs of one node of a tree differ by more than noise explains.
    pub fn costs_differ(&self, costs: [f64; 2]) -> bool {
        self.noise.means_changed(costs)
    }

    /// How far a function's share of self cost moved, from -1 to 1.
    pub fn share_change(&self, id: FunctionId) -> f64 {
        let own = |side: usize| {
            self.changes[id.index()].sides[side].map_or(0.0, |figures| figures.own.value)
        };
        self.scales[AFTER].share(own(AFTER)) - self.scales[BEFORE].share(own(BEFORE))
    }

    /// The functions that appear on either side.
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> {
        self.names.ids().filter(|id| self.changes[id.index()].sides != [None, None])
    }

    /// A caller that the verdict names comes first, then changes in self cost, then changes in
    /// calls, then the rest by cost.
    pub fn ranked(&self, mut ids: Vec<FunctionId>) -> Vec<FunctionId> {
        let change = |id: &FunctionId| &self.changes[id.index()];
        let size = |id: &FunctionId| change(id).both(|f| f.own).map(|own| own.value);
        ids = by_weight(&ids, |id| [size(id)[0] + size(id)[1], 0.0]);
        let weight = |id: &FunctionId| {
            let change = change(id);
            let time = change.of(|f| f.own).known().filter(|_| change.time_changed);
            let calls = change.of(|f| f.calls).known().filter(|_| change.calls_changed);
            [time.map_or(-1.0, f64::abs), calls.map_or(0.0, f64::abs)]
        };
        ids = by_weight(&ids, weight);
        if let Some(Cause::Caller(caller)) = self.cause() {
            ids.sort_by_key(|&id| id != caller);
        }
        ids
    }

    /// Per function of the first run after the change, the function of the comparison.
    pub fn shown(&self) -> &[FunctionId] {
        &self.runs[0].common
    }

    /// Whether it compares two ranges of one recording.
    pub fn is_of_ranges(&self) -> bool {
        matches!(&self.runs[..], [one, other] if Rc::ptr_eq(&one.filtered.recorded, &other.filtered.recorded))
    }

    pub fn has_unequal_ranges(&self) -> bool {
        has_unequal_ranges(&self.runs)
    }

    /// How many runs a side has.
    pub fn runs(&self, side: usize) -> usize {
        self.runs.iter().filter(|run| run.side == side).map(|run| run.summed).sum()
    }
}

impl Figures {
    fn plus(self, other: Self) -> Self {
        Self {
            own: self.own.plus(other.own),
            total: self.total.plus(other.total),
            calls: self.calls.plus(other.calls),
        }
    }

    fn times(self, factor: f64) -> Self {
        let [own, total, calls] = [self.own, self.total, self.calls].map(|f| f.times(factor));
        Self { own, total, calls }
    }
}

/// One figure of a function in each batch, with 0 where the function does not appear.
fn costs(figures: &[Option<Figures>], figure: fn(Figures) -> Figure) -> Vec<f64> {
    figures.iter().map(|figures| figures.map_or(0.0, |f| figure(f).value)).collect()
}

/// Measures the noise of these runs. `per_batch` holds the figures of their batches.
fn noise_of(runs: &[Run], batches: &[Batch], per_batch: &[Vec<Option<Figures>>]) -> Noise {
    let functions = per_batch[0].len();
    let mut own = vec![vec![0.0; batches.len()]; functions];
    for (position, batch) in batches.iter().enumerate() {
        batch.unfiltered_costs(runs, |function, cost| own[function][position] += cost);
    }
    let count = |is_tested: fn(Figures) -> bool| {
        (0..functions)
            .filter(|&id| per_batch.iter().any(|run| run[id].is_some_and(is_tested)))
            .count()
    };
    let tests = count(|f| f.own.value > 0.0) + count(|f| f.total.value > f.own.value);
    Noise::new(
        batches.iter().map(|batch| batch.recording(runs)).collect(),
        &own,
        tests,
        if has_unequal_ranges(runs) { f64::MAX } else { runs[0].drift_limit() },
    )
}

/// Whether the runs were cut to ranges of unlike length, which scales all their costs.
fn has_unequal_ranges(runs: &[Run]) -> bool {
    let length = |run: &Run| {
        let (range, timing) = run.filtered.range.zip(run.filtered.opened.timing())?;
        Some(range.to.min(timing.axis.length) - range.from)
    };
    let is_unlike = |(one, other): (f64, f64)| (one / other - 1.0).abs() > 0.05;
    runs.iter().any(|run| {
        run.filtered.range != runs[0].filtered.range
            && length(run).zip(length(&runs[0])).is_some_and(is_unlike)
    })
}
