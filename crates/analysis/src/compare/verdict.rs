//! The conclusion of a comparison, and its cause.

use callsight_profile::{Figure, FunctionId};
use serde::{Deserialize, Serialize};

use super::noise::MATERIAL_WHEN_EXACT;
use super::{AFTER, BEFORE, Change, Comparison, Figures};

/// Wholes that differ by less than this are the same, unless a function changed.
const SAME_WITHIN: f64 = 0.05;
/// The same for a difference that sampling alone would often give.
const SAME_WITHIN_SAMPLING: f64 = 0.10;
/// With a larger sampling error than this, equal wholes prove nothing.
const COARSEST_ERROR: f64 = 0.15;
/// The part of the change in the whole that marked functions must hold to vouch for it.
const VOUCHING_PART: f64 = 0.2;
/// The part of the change that a function, or else a caller, must hold to be named as its cause.
const FUNCTION_PART: f64 = 0.5;
const CALLER_PART: f64 = 0.7;
/// A caller with more than this share of the whole, such as `main`, explains nothing.
const WIDEST_CALLER: f64 = 0.9;

/// How the whole cost changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It fell, beyond noise.
    Faster,
    /// It grew, beyond noise.
    Slower,
    /// It stayed within a few percent.
    Same,
    /// The recordings cannot tell.
    #[default]
    Unclear,
}

/// Where a change lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    /// In a function's own code.
    Function(FunctionId),
    /// In many functions under one caller.
    Caller(FunctionId),
    /// In all functions alike.
    Everything,
}

/// Why no verdict can be given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Obstacle {
    /// A run on this side has no cost.
    Empty(usize),
    /// A run on this side is cut off.
    CutOff(usize),
    /// Threads were sampled whether they ran or not, so the whole says nothing of the work.
    WallClock,
}

impl Comparison {
    /// By how much the whole grew: 0.5 is half as much again.
    pub fn growth(&self) -> f64 {
        let [before, after] = self.wholes();
        if (after - before).abs() <= before * 1e-12 { 0.0 } else { after / before - 1.0 }
    }

    pub fn wholes(&self) -> [f64; 2] {
        [self.scales[BEFORE].whole, self.scales[AFTER].whole]
    }

    pub fn obstacle(&self) -> Option<Obstacle> {
        let broken = self.runs.iter().find_map(|run| {
            let problems = &run.unfiltered.opened.profile.problems;
            match problems.iter().any(|problem| problem.is_cut_off()) {
                true => Some(Obstacle::CutOff(run.side)),
                false => (run.unfiltered.whole() == 0.0).then_some(Obstacle::Empty(run.side)),
            }
        });
        let empty = [BEFORE, AFTER].into_iter().find(|&side| self.scales[side].whole == 0.0);
        let first = &self.runs[0];
        let is_all = first.filtered.whole() == first.unfiltered.whole();
        let is_wall_clock = first.unfiltered.rounds().is_some() && is_all;
        broken.or(empty.map(Obstacle::Empty)).or(is_wall_clock.then_some(Obstacle::WallClock))
    }

    /// The functions whose self cost changed, each with the change.
    pub fn changed_functions(&self) -> impl Iterator<Item = (FunctionId, f64)> {
        self.marked(|change| change.time_changed, |figures| figures.own)
    }

    fn marked(
        &self,
        is_marked: fn(&Change) -> bool,
        figure: fn(Figures) -> Figure,
    ) -> impl Iterator<Item = (FunctionId, f64)> {
        let marked = self.names.ids().zip(&self.changes).filter(move |pair| is_marked(pair.1));
        marked.map(move |(id, change)| (id, change.of(figure).value))
    }

    /// The callers whose total changed, other than those that hold nearly everything.
    fn changed_callers(&self) -> impl Iterator<Item = (FunctionId, f64)> {
        self.marked(|change| change.total_changed, |figures| figures.total).filter(|(id, _)| {
            let totals = self.changes[id.index()].both(|figures| figures.total);
            (self.scales.iter().zip(totals))
                .any(|(scale, total)| scale.share(total.value) < WIDEST_CALLER)
        })
    }

    pub(super) fn judge(&self) -> Verdict {
        let ([before, after], growth) = (self.wholes(), self.growth());
        let direction = if after > before { Verdict::Slower } else { Verdict::Faster };
        if self.obstacle().is_some() {
            return Verdict::Unclear;
        }
        if self.noise.is_exact() {
            return if growth.abs() < MATERIAL_WHEN_EXACT { Verdict::Same } else { direction };
        }
        let wholes: Vec<f64> = self.batches.iter().map(|batch| batch.whole(&self.runs)).collect();
        let is_part = self.runs.iter().all(|run| run.filtered.whole() < run.unfiltered.whole());
        let part_changed =
            || self.noise.changed(&wholes, None) || self.noise.outran_the_rest(&wholes);
        if self.noise.whole_changed(&wholes) || is_part && part_changed() {
            return direction;
        }
        let (net, gross) = match self.changed_functions().next() {
            Some(_) => self
                .changed_functions()
                .fold((0.0, 0.0), |sums, (_, by)| (sums.0 + by, sums.1 + by.abs())),
            None => largest(self.changed_callers()).map_or((0.0, 0.0), |(_, by)| (by, by.abs())),
        };
        // Changes that cancel out, as when work moves to another function, vouch for nothing.
        let has_net = net.abs() > VOUCHING_PART * gross;
        if has_net && net / (after - before) >= VOUCHING_PART && after != before {
            return direction;
        }
        let error = self.noise.sampling_variance([before, after]).sqrt();
        let within = (2.0 * error).clamp(SAME_WITHIN, SAME_WITHIN_SAMPLING);
        let is_masked = has_net && net.abs() > SAME_WITHIN * before;
        match growth.abs() <= within && error <= COARSEST_ERROR && !is_masked {
            true => Verdict::Same,
            false => Verdict::Unclear,
        }
    }

    /// What holds the change. With no verdict either way, it is the largest change that there is.
    pub fn cause(&self) -> Option<Cause> {
        let sign = match self.verdict {
            Verdict::Slower => 1.0,
            Verdict::Faster => -1.0,
            Verdict::Same | Verdict::Unclear => {
                let function = largest(self.changed_functions()).map(|(id, _)| Cause::Function(id));
                return function
                    .or_else(|| Some(Cause::Caller(largest(self.changed_callers())?.0)));
            }
        };
        let [before, after] = self.wholes();
        let along = || self.changed_functions().filter(|(_, by)| by * sign > 0.0);
        let in_functions: f64 = along().map(|(_, by)| by * sign).sum();
        let beyond_drift = (after - before * self.noise.drift()) * sign;
        let change = match in_functions > 0.0 {
            true => in_functions.max(beyond_drift),
            false => (after - before) * sign,
        };
        let function = largest(along());
        if function.is_some_and(|(_, by)| by * sign < 0.9 * in_functions) && self.is_even() {
            return Some(Cause::Everything);
        }
        // Of the callers that hold the change, the one with the least cost lies deepest.
        let size = |id: FunctionId| self.changes[id.index()].both(|f| f.total)[AFTER].value;
        let callers = self.changed_callers().filter(|(_, by)| by * sign >= CALLER_PART * change);
        let caller = callers.map(|(id, _)| id).min_by(|&a, &b| size(a).total_cmp(&size(b)));
        match (function, caller) {
            (Some((id, by)), _) if by * sign >= FUNCTION_PART * change => Some(Cause::Function(id)),
            (_, Some(caller)) => Some(Cause::Caller(caller)),
            (Some((id, _)), None) => Some(Cause::Function(id)),
            (None, None) => self.is_even().then_some(Cause::Everything),
        }
    }

    /// Whether every function changed by about the same factor as the whole.
    fn is_even(&self) -> bool {
        let [before, after] = self.wholes();
        let off = |change: &Change| {
            let own = change.both(|figures| figures.own);
            (own[AFTER].value - own[BEFORE].value * after / before).abs()
        };
        self.changes.iter().map(off).sum::<f64>() < 0.25 * (after - before).abs()
    }
}

fn largest(changes: impl Iterator<Item = (FunctionId, f64)>) -> Option<(FunctionId, f64)> {
    changes.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))
}
