//! What changed between two sets of runs.

mod matcher;
mod paths;
mod significance;

use std::rc::Rc;

use callsight_profile::{Evidence, FunctionId, Metric, Profile, Stacks, Unit};
use serde::Serialize;

use crate::Error;
use crate::lens::Lens;
use crate::names::Names;
use crate::order::by_weight;
use crate::paths::add_known;
use crate::scale::Scale;
use matcher::Matcher;
use significance::{Tally, Test};

pub(crate) const BEFORE: usize = 0;
pub(crate) const AFTER: usize = 1;

/// Threads lose calls at random, at worst about half, so only a greater change counts.
const THREADED_CALLS_FACTOR: f64 = 2.0;

/// A function's figures on one side, averaged over its runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Figures {
    #[serde(rename = "self")]
    pub own: f64,
    pub total: Option<f64>,
    pub calls: Option<f64>,
    #[serde(skip)]
    pub is_own_estimated: bool,
    #[serde(skip)]
    pub is_total_estimated: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Change {
    /// Before and after; `None` where the function does not appear.
    pub sides: [Option<Figures>; 2],
    /// Its share of self cost moved by more than noise explains.
    pub share_changed: bool,
    /// So did, and not merely because other functions changed.
    pub time_changed: bool,
    pub calls_changed: bool,
}

impl Change {
    /// A figure on each side, 0 where the function does not appear.
    pub fn both(&self, figure: impl Fn(Figures) -> Option<f64>) -> [Option<f64>; 2] {
        self.sides.map(|side| side.map_or(Some(0.0), &figure))
    }

    /// After minus before.
    pub fn of(&self, figure: impl Fn(Figures) -> Option<f64>) -> Option<f64> {
        let [before, after] = self.both(figure);
        Some(after? - before?)
    }
}

struct Run {
    lens: Rc<Lens>,
    side: usize,
    /// Per function of the run, the function of the comparison.
    common: Vec<FunctionId>,
}

pub(crate) struct Comparison {
    pub names: Names,
    pub changes: Vec<Change>,
    /// Per side; the whole is the mean of its runs.
    pub scales: [Scale; 2],
    /// Whether both sides count calls.
    pub has_calls: bool,
    runs: Vec<Run>,
    test: Test,
}

impl Comparison {
    /// Each side has at least one run, and all are in one unit.
    pub fn new(sides: [Vec<Rc<Lens>>; 2]) -> Result<Self, Error> {
        let scales = sides.each_ref().map(|runs| {
            let whole = runs.iter().map(|lens| lens.whole()).sum::<f64>() / runs.len() as f64;
            Scale::new(runs[0].measure(), whole)
        });
        let mut matcher = Matcher::default();
        let mut runs = Vec::new();
        for side in [AFTER, BEFORE] {
            for lens in &sides[side] {
                runs.push(Run { lens: lens.clone(), side, common: matcher.add(&lens.subject)? });
            }
        }
        let no_evidence = Evidence::Stacks(Stacks::default());
        let union = Profile::new("", vec![Metric::samples()], matcher.finish(), no_evidence);
        let mut comparison = Self {
            names: Names::new(Rc::new(union)),
            changes: Vec::new(),
            scales,
            has_calls: runs.iter().all(|run| run.lens.has_calls()),
            runs,
            test: Test::new(false, 0),
        };
        comparison.find_changes();
        Ok(comparison)
    }

    fn find_changes(&mut self) {
        let functions = self.names.ids().len();
        let per_run: Vec<_> = self.runs.iter().map(|run| run.figures(functions)).collect();
        let has_cost = |id: usize| per_run.iter().any(|run| run[id].is_some_and(|f| f.own > 0.0));
        let sampled = self.runs.iter().all(|run| run.lens.scale().samples().is_some());
        self.test = Test::new(sampled, (0..functions).filter(|&id| has_cost(id)).count());
        self.changes = (0..functions)
            .map(|id| self.change(&per_run.iter().map(|run| run[id]).collect::<Vec<_>>()))
            .collect();
    }

    /// `figures` is per run.
    fn change(&self, figures: &[Option<Figures>]) -> Change {
        let of_side =
            |side: usize| self.runs.iter().zip(figures).filter(move |(run, _)| run.side == side);
        let sides = [BEFORE, AFTER].map(|side| {
            let runs = of_side(side).count() as f64;
            let sum = of_side(side).filter_map(|(_, figures)| *figures).reduce(Figures::plus)?;
            let mean = |sum: Option<f64>| sum.map(|sum| sum / runs);
            Some(Figures {
                own: sum.own / runs,
                total: mean(sum.total),
                calls: mean(sum.calls),
                ..sum
            })
        });
        let [before, after] = [BEFORE, AFTER].map(|side| {
            of_side(side)
                .map(|(run, figures)| run.tally(figures.map_or(0.0, |f| f.own)))
                .collect::<Vec<_>>()
        });
        let share_changed = self.test.share_changed(&before, &after);
        // A number of samples says how long the profiler ran, not how long the program took.
        let is_absolute = !matches!(self.scales[AFTER].unit, Unit::Samples | Unit::Percent);
        let [old, new] = sides.map(|side| self.runs[0].tally(side.map_or(0.0, |f| f.own)).part);
        let time_changed = share_changed && (!is_absolute || self.test.cost_changed(old, new));

        let [old, new] = [BEFORE, AFTER].map(|side| {
            let calls =
                of_side(side).map(|(_, figures)| figures.and_then(|f| f.calls).unwrap_or(0.0));
            calls.fold((f64::MAX, 0.0), |(least, most), calls| (calls.min(least), calls.max(most)))
        });
        let threaded = self.runs.iter().any(|run| run.lens.subject.profile.threaded);
        let factor = if threaded { THREADED_CALLS_FACTOR } else { 1.0 };
        let exceeds = |least: f64, most: f64| least.round() > most.round() * factor;
        let calls_changed = self.has_calls && (exceeds(new.0, old.1) || exceeds(old.0, new.1));
        Change { sides, share_changed, time_changed, calls_changed }
    }

    /// Whether the shares of one frame of a tree differ by more than noise explains.
    pub fn shares_differ(&self, shares: [f64; 2]) -> bool {
        let [before, after] = [BEFORE, AFTER].map(|side| {
            let runs = self.runs.iter().filter(|run| run.side == side);
            let whole = runs.map(|run| run.tally(0.0).whole).sum();
            [Tally { part: shares[side] * whole, whole }]
        });
        self.test.share_changed(&before, &after)
    }

    /// How far a function's share of self cost moved, from -1 to 1.
    pub fn share_change(&self, id: FunctionId) -> f64 {
        let own =
            |side: usize| self.changes[id.index()].sides[side].map_or(0.0, |figures| figures.own);
        self.scales[AFTER].share(own(AFTER)) - self.scales[BEFORE].share(own(BEFORE))
    }

    /// The functions that appear on either side.
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> {
        self.names.ids().filter(|id| self.changes[id.index()].sides != [None, None])
    }

    /// Significant changes in cost first, then changes in calls, then the rest by cost.
    pub fn ranked(&self, mut ids: Vec<FunctionId>) -> Vec<FunctionId> {
        let change = |id: &FunctionId| &self.changes[id.index()];
        let size = |id: &FunctionId| change(id).both(|f| Some(f.own)).map(|own| own.unwrap_or(0.0));
        ids = by_weight(&ids, |id| [size(id)[0] + size(id)[1], 0.0]);
        let weight = |id: &FunctionId| {
            let change = change(id);
            let time = change.of(|f| Some(f.own)).filter(|_| change.time_changed);
            let calls = change.of(|f| f.calls).filter(|_| change.calls_changed);
            [time.map_or(-1.0, f64::abs), calls.map_or(0.0, f64::abs)]
        };
        by_weight(&ids, weight)
    }

    /// Per function of the first run after the change, the function of the comparison.
    pub fn shown(&self) -> &[FunctionId] {
        &self.runs[0].common
    }

    /// How many runs a side has.
    pub fn runs(&self, side: usize) -> usize {
        self.runs.iter().filter(|run| run.side == side).count()
    }
}

impl Figures {
    fn plus(self, other: Self) -> Self {
        let (total, calls) =
            (add_known(self.total, other.total), add_known(self.calls, other.calls));
        let is_own_estimated = self.is_own_estimated || other.is_own_estimated;
        let is_total_estimated = self.is_total_estimated || other.is_total_estimated;
        Self { own: self.own + other.own, total, calls, is_own_estimated, is_total_estimated }
    }
}

impl Run {
    /// Per function of the comparison. Namesakes are added up.
    fn figures(&self, functions: usize) -> Vec<Option<Figures>> {
        let lens = &self.lens;
        let mut all: Vec<Option<Figures>> = vec![None; functions];
        for id in lens.functions() {
            // A blank count is 0 in a report that has counts.
            let calls = lens.calls(id).or(lens.has_calls().then_some(0.0));
            let figures = Figures {
                own: lens.own(id),
                total: lens.total(id),
                calls,
                is_own_estimated: lens.is_rescaled(),
                is_total_estimated: lens.is_estimate(id),
            };
            let sum = &mut all[self.common[id.index()].index()];
            let added = sum.map_or(figures, |sum| sum.plus(figures));
            *sum =
                Some(Figures { total: added.total.map(|total| total.min(lens.whole())), ..added });
        }
        all
    }

    fn tally(&self, cost: f64) -> Tally {
        let size = self.lens.measure().sample_size.unwrap_or(1.0);
        Tally { part: cost / size, whole: self.lens.whole() / size }
    }
}
