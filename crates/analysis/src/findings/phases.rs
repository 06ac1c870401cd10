//! The stretches of a recording in which the program does something else than in the rest.
//!
//! The recording is cut into slices, and neighbours are merged until each differs from the next. A
//! stretch is a phase if one function stands for it.

use std::ops::Range;

use callsight_profile::FunctionId;

use crate::derived::{FilteredProfile, Owners, StackTree, Timing};
use crate::names::Wait;
use crate::sorting::heaviest_first;
use crate::state::TimeRange;

const SLICES: usize = 100;
/// This many of the heaviest functions are told apart. The others share as many classes again.
const HEAVY: usize = 32;
/// Neighbours differ if this share of their samples would have to move to make them alike.
const DISTANCE: f64 = 0.35;
/// They must also differ by more than chance, which is this much of the G statistic.
const EVIDENCE: f64 = 30.0;
const FEWEST_SLICES: usize = 3;
/// A recording that changes more often than this is a loop, and has no phases.
const MOST_STRETCHES: usize = 8;
/// A function stands for a stretch if it holds this much of it, and has this much of its cost there.
const SHARE_OF_STRETCH: f64 = 0.45;
const SHARE_OF_FUNCTION: f64 = 0.6;
/// A recording with more samples is thinned out to about this many.
const ENOUGH_SAMPLES: usize = 10_000;
/// A span that lasts the whole recording counts as this many samples.
const SAMPLES_IN_SPANS: f64 = 5000.0;

pub(crate) struct Phase {
    pub range: TimeRange,
    pub function: FunctionId,
}

/// Consecutive slices, with their samples by class of function.
#[derive(Clone)]
struct Stretch {
    slices: usize,
    samples: [f64; 2 * HEAVY],
}

impl Stretch {
    /// What merging with `next` would blur, or `None` if the two differ and must stay apart.
    fn merging_cost(&self, next: &Self) -> Option<f64> {
        let [ours, theirs] = [self, next].map(|stretch| stretch.samples.iter().sum::<f64>());
        let (mut distance, mut evidence, mut classes) = (0.0, 0.0, 0.0);
        for (&one, &other) in
            self.samples.iter().zip(&next.samples).filter(|(one, other)| *one + *other > 0.0)
        {
            let share = (one + other) / (ours + theirs);
            let term = |seen: f64, all: f64| {
                if seen > 0.0 { 2.0 * seen * (seen / (all * share)).ln() } else { 0.0 }
            };
            distance += (one / ours - other / theirs).abs() / 2.0;
            (evidence, classes) = (evidence + term(one, ours) + term(other, theirs), classes + 1.0);
        }
        let differ = distance >= DISTANCE
            && evidence >= EVIDENCE + classes
            && self.slices.min(next.slices) >= FEWEST_SLICES;
        (!differ).then_some(evidence)
    }
}

/// A sample that is not idle, or the part of a span that lies in one slice.
struct Seen {
    node: usize,
    slice: usize,
    /// How many samples it counts as.
    weight: f64,
}

fn seen(filtered: &FilteredProfile, tree: &StackTree, timing: &Timing, slices: usize) -> Vec<Seen> {
    let per_position = slices as f64 / timing.axis.length;
    let events = || tree.stacks().threads.iter().filter_map(|thread| tree.samples(thread));
    // An odd step does not keep in time with a loop of two or four samples.
    let step = (events().map(|samples| samples.node.len()).sum::<usize>() / ENOUGH_SAMPLES) | 1;
    let mut seen = Vec::new();
    for samples in events() {
        for at in (0..samples.node.len()).step_by(if samples.are_spans { 1 } else { step }) {
            let node = samples.node[at] as usize;
            if node >= tree.total.len() || filtered.wait(node).is_some_and(Wait::is_idle) {
                continue;
            }
            let extent = timing.extent(samples, at);
            let (from, to) = (extent.start * per_position + 1e-6, extent.end * per_position);
            if !samples.are_spans {
                seen.push(Seen { node, slice: (from as usize).min(slices - 1), weight: 1.0 });
                continue;
            }
            for slice in from as usize..(to.ceil() as usize).min(slices) {
                let part = to.min(slice as f64 + 1.0) - from.max(slice as f64);
                seen.push(Seen {
                    node,
                    slice,
                    weight: part.max(0.0) * SAMPLES_IN_SPANS / slices as f64,
                });
            }
        }
    }
    seen
}

/// The phases in order. `filtered` must cover the whole recording.
pub(crate) fn phases(filtered: &FilteredProfile) -> Vec<Phase> {
    let Some((tree, timing)) = filtered.stack_tree().zip(filtered.opened.timing()) else {
        return Vec::new();
    };
    let (axis, owners) = (timing.axis, Owners::new(tree.stacks(), &filtered.opened));
    let slices = if axis.has_clock { SLICES } else { SLICES.min(axis.length.ceil() as usize) };
    let seen = seen(filtered, tree, timing, slices);
    let stretches = stretches(&seen, &owners, filtered.names().ids().len(), slices);
    if !(2..=MOST_STRETCHES).contains(&stretches.len()) {
        return Vec::new();
    }
    let stretch_of: Vec<usize> =
        stretches.iter().enumerate().flat_map(|(at, stretch)| vec![at; stretch.slices]).collect();
    let weigh = |stretch: usize| {
        let mut weights = vec![0.0; tree.total.len()];
        seen.iter()
            .filter(|seen| stretch_of[seen.slice] == stretch)
            .for_each(|seen| weights[seen.node] += seen.weight);
        tree.weigh(weights)
    };
    let weighed: Vec<_> = (0..stretches.len()).map(weigh).collect();
    let position = |stretch: usize| {
        axis.snap(
            stretch_of.partition_point(|&other| other < stretch) as f64 / slices as f64
                * axis.length,
        )
    };
    let holds = |id: FunctionId, at: usize| {
        weighed[at].totals[id.index()] / stretches[at].samples.iter().sum::<f64>()
    };
    // The function that stands for all of some stretches.
    let function_of = |run: Range<usize>| {
        let in_run = |id: FunctionId| {
            weighed[run.clone()].iter().map(|weighed| weighed.totals[id.index()]).sum::<f64>()
        };
        let is_its_own = |id: FunctionId| {
            let mut others = (0..stretches.len()).filter(|at| !run.contains(at));
            run.clone().all(|at| holds(id, at) >= SHARE_OF_STRETCH)
                && in_run(id)
                    >= SHARE_OF_FUNCTION
                        * weighed.iter().map(|other| other.totals[id.index()]).sum::<f64>()
                && others.any(|at| holds(id, at) < holds(id, run.start) / 2.0)
        };
        let mut fitting: Vec<_> = weighed[run.start]
            .holding(0.0)
            .filter(|&(id, _)| is_its_own(id))
            .map(|(id, _)| (id, in_run(id)))
            .collect();
        if fitting.iter().any(|&(id, _)| owners.can_own(id)) {
            fitting.retain(|&(id, _)| owners.can_own(id));
        }
        let most = fitting.iter().map(|&(_, total)| total).reduce(f64::max)?;
        weighed[run.start]
            .deepest(fitting.into_iter().filter(|&(_, total)| total >= 0.85 * most))
            .map(|(id, _)| id)
    };
    // Short stretches under one caller are the steps of one phase.
    let (mut phases, mut first) = (Vec::new(), 0);
    while first < stretches.len() {
        let ends = (first + 1..=stretches.len()).rev().filter(|&end| {
            end == first + 1 || position(end) - position(first) <= axis.length / 2.0
        });
        let found = ends.into_iter().find_map(|end| Some((end, function_of(first..end)?)));
        phases.extend(found.map(|(end, function)| Phase {
            range: TimeRange { from: position(first), to: position(end) },
            function,
        }));
        first = found.map_or(first + 1, |(end, _)| end);
    }
    phases
}

fn stretches(seen: &[Seen], owners: &Owners, functions: usize, slices: usize) -> Vec<Stretch> {
    let owner_of: Vec<usize> = seen.iter().map(|seen| owners.of(seen.node).index()).collect();
    let mut weights = vec![0.0; functions];
    seen.iter().zip(&owner_of).for_each(|(seen, &owner)| weights[owner] += seen.weight);
    let mut class_of: Vec<usize> =
        (0..functions).map(|function| HEAVY + function % HEAVY).collect();
    for (class, function) in heaviest_first(weights, |weight| [weight, 0.0]).take(HEAVY).enumerate()
    {
        class_of[function] = class;
    }
    let mut stretches = vec![Stretch { slices: 1, samples: [0.0; 2 * HEAVY] }; slices];
    seen.iter()
        .zip(owner_of)
        .for_each(|(seen, owner)| stretches[seen.slice].samples[class_of[owner]] += seen.weight);
    let mut costs: Vec<_> =
        stretches.windows(2).map(|pair| pair[0].merging_cost(&pair[1])).collect();
    while let Some((at, _)) = costs
        .iter()
        .enumerate()
        .filter_map(|(at, &cost)| Some((at, cost?)))
        .min_by(|a, b| a.1.total_cmp(&b.1))
    {
        let next = stretches.remove(at + 1);
        stretches[at].slices += next.slices;
        stretches[at].samples.iter_mut().zip(next.samples).for_each(|(sum, more)| *sum += more);
        costs.remove(at);
        for pair in at.saturating_sub(1)..costs.len().min(at + 1) {
            costs[pair] = stretches[pair].merging_cost(&stretches[pair + 1]);
        }
    }
    stretches
}
