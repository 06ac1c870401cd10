//! What changed between two sets of runs.

mod matcher;
mod paths;
mod significance;

use std::rc::Rc;

use callsight_profile::{Evidence, Figure, FunctionId, Metric, Profile, Source, Stacks, Unit};

use crate::Error;
use crate::derived::FilteredProfile;
use crate::names::Names;
use crate::sorting::by_weight;
use crate::text::Scale;
use matcher::Matcher;
use significance::{Tally, Test};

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
    /// Its share of self cost moved by more than noise explains.
    pub share_changed: bool,
    /// So did, and not merely because other functions changed.
    pub time_changed: bool,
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

struct Run {
    filtered: Rc<FilteredProfile>,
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
    pub fn new(sides: [Vec<Rc<FilteredProfile>>; 2]) -> Result<Self, Error> {
        let scales = sides.each_ref().map(|runs| {
            let whole =
                runs.iter().map(|filtered| filtered.whole()).sum::<f64>() / runs.len() as f64;
            Scale::new(runs[0].measure(), whole)
        });
        let mut matcher = Matcher::default();
        let mut runs = Vec::new();
        for side in [AFTER, BEFORE] {
            for filtered in &sides[side] {
                runs.push(Run {
                    filtered: filtered.clone(),
                    side,
                    common: matcher.add(&filtered.opened)?,
                });
            }
        }
        let no_evidence = Evidence::Stacks(Stacks::default());
        let union =
            Profile::new(Source::new(""), vec![Metric::samples()], matcher.finish(), no_evidence);
        let mut comparison = Self {
            names: Names::new(Rc::new(union)),
            changes: Vec::new(),
            scales,
            has_calls: runs.iter().all(|run| run.filtered.has_calls()),
            runs,
            test: Test::new(false, 0),
        };
        comparison.find_changes();
        Ok(comparison)
    }

    fn find_changes(&mut self) {
        let functions = self.names.ids().len();
        let per_run: Vec<_> = self.runs.iter().map(|run| run.figures(functions)).collect();
        let has_cost =
            |id: usize| per_run.iter().any(|run| run[id].is_some_and(|f| f.own.value > 0.0));
        let sampled = self.runs.iter().all(|run| run.filtered.scale().samples().is_some());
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
            let mean = |sum: Figure| sum.times(1.0 / runs);
            Some(Figures { own: mean(sum.own), total: mean(sum.total), calls: mean(sum.calls) })
        });
        let [before, after] = [BEFORE, AFTER].map(|side| {
            of_side(side)
                .map(|(run, figures)| run.tally(figures.map_or(0.0, |f| f.own.value)))
                .collect::<Vec<_>>()
        });
        let share_changed = self.test.share_changed(&before, &after);
        // A number of samples says how long the profiler ran, not how long the program took.
        let is_absolute = !matches!(self.scales[AFTER].unit, Unit::Samples | Unit::Percent);
        let [old, new] =
            sides.map(|side| self.runs[0].tally(side.map_or(0.0, |f| f.own.value)).part);
        let time_changed = share_changed && (!is_absolute || self.test.cost_changed(old, new));

        let [old, new] = [BEFORE, AFTER].map(|side| {
            let calls = of_side(side)
                .map(|(_, figures)| figures.and_then(|f| f.calls.known()).unwrap_or(0.0));
            calls.fold((f64::MAX, 0.0), |(least, most), calls| (calls.min(least), calls.max(most)))
        });
        let threaded = self.runs.iter().any(|run| run.filtered.opened.profile.source.loses_calls);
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
        let own = |side: usize| {
            self.changes[id.index()].sides[side].map_or(0.0, |figures| figures.own.value)
        };
        self.scales[AFTER].share(own(AFTER)) - self.scales[BEFORE].share(own(BEFORE))
    }

    /// The functions that appear on either side.
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> {
        self.names.ids().filter(|id| self.changes[id.index()].sides != [None, None])
    }

    /// Significant changes in cost first, then changes in calls, then the rest by cost.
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
        Self {
            own: self.own.plus(other.own),
            total: self.total.plus(other.total),
            calls: self.calls.plus(other.calls),
        }
    }
}

impl Run {
    /// Per function of the comparison. Namesakes are added up.
    fn figures(&self, functions: usize) -> Vec<Option<Figures>> {
        let filtered = &self.filtered;
        let mut all: Vec<Option<Figures>> = vec![None; functions];
        for id in filtered.functions() {
            // A blank count is 0 in a report that has counts.
            let is_blank = filtered.has_calls() && filtered.calls(id).is_none();
            let calls = if is_blank { Figure::default() } else { filtered.calls_figure(id) };
            let figures =
                Figures { own: filtered.self_figure(id), total: filtered.total_figure(id), calls };
            let sum = &mut all[self.common[id.index()].index()];
            let added = sum.map_or(figures, |sum| sum.plus(figures));
            let total = Figure { value: added.total.value.min(filtered.whole()), ..added.total };
            *sum = Some(Figures { total, ..added });
        }
        all
    }

    fn tally(&self, cost: f64) -> Tally {
        let size = self.filtered.measure().sample_size.unwrap_or(1.0);
        Tally { part: cost / size, whole: self.filtered.whole() / size }
    }
}
