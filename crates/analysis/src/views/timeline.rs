//! The timeline: what each thread does over the whole recording.

use callsight_profile::{FunctionId, Samples, Stacks};
use serde::{Deserialize, Serialize};

use crate::derived::{FilteredProfile, Owners, Tally, Timing, thread_label};
use crate::findings::phases;
use crate::names::{FunctionRef, Wait};
use crate::sorting::heaviest_first;
use crate::state::TimeRange;
use crate::text::Axis;

const MOST_BINS: usize = 300;
/// Further threads get no lane until they are chosen.
const MOST_LANES: usize = 100;
/// With more threads than fit on screen, the busiest come first.
pub const LANES_IN_SIGHT: usize = 8;
/// How many functions get a colour of their own.
const COLOURS: usize = 6;
/// The height of a bin in which the thread was sampled all the time.
pub const FULL_HEIGHT: u8 = 10;

/// What a thread mostly did in one bin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Activity {
    /// It ran the function at this position of [`Timeline::legend`].
    Function(u8),
    /// It ran other code.
    Other,
    /// It queued, spun or waited for I/O.
    Blocked,
    /// It had nothing to do.
    Idle,
}

/// One thread over time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    /// Its name and number.
    pub label: String,
    /// Equal parts of the recording, each with a height of up to [`FULL_HEIGHT`].
    pub bins: Vec<(Activity, u8)>,
}

/// The strip above the views. It shows the whole recording, whatever range is chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// The chosen threads.
    pub lanes: Vec<Lane>,
    /// How many more there are.
    pub left_out: usize,
    /// The functions that have a colour.
    pub legend: Vec<FunctionRef>,
    /// The stretches that one function stands for.
    pub phases: Vec<(TimeRange, FunctionRef)>,
    /// The length of the recording.
    pub axis: Axis,
}

/// The activities in the order in which a bin adds them up.
fn activities() -> impl Iterator<Item = Activity> {
    (0..COLOURS as u8).map(Activity::Function).chain([
        Activity::Other,
        Activity::Blocked,
        Activity::Idle,
    ])
}

/// The positions of the threads by their numbers or, if there are many, the busiest first.
pub(super) fn thread_order(
    filtered: &FilteredProfile,
    stacks: &Stacks,
) -> std::vec::IntoIter<usize> {
    let busy = |at: usize| filtered.thread_whole(at) - filtered.thread_waits(at, Wait::is_idle);
    let is_crowded = stacks.threads.len() > LANES_IN_SIGHT;
    heaviest_first(stacks.threads.iter().enumerate(), |(at, thread)| {
        [if is_crowded { busy(at) } else { 0.0 }, -(thread.id.unwrap_or(0) as f64)]
    })
}

/// `filtered` must cover the whole recording.
pub(crate) fn timeline(filtered: &FilteredProfile) -> Option<Timeline> {
    let (tree, timing) = filtered.stack_tree().zip(filtered.opened.timing())?;
    let (stacks, axis, owners) =
        (tree.stacks(), timing.axis, Owners::new(tree.stacks(), &filtered.opened));
    let working = stacks.own[filtered.metric]
        .costs()
        .filter(|&(node, _)| filtered.wait(node as usize).is_none());
    let owned: Vec<_> =
        working.map(|(node, cost)| (node as usize, owners.of(node as usize), cost)).collect();
    let work: Tally = owned.iter().map(|&(_, owner, cost)| (owner, cost)).collect();
    let least = work.sum() * 0.02;
    let work: Vec<_> = work.iter().filter(|&(_, cost)| cost >= least).collect();
    let legend: Vec<FunctionId> = heaviest_first(&work, |&(_, cost)| [cost, 0.0])
        .take(COLOURS)
        .map(|at| work[at].0)
        .collect();
    let of_wait = |wait: &Option<Wait>| {
        wait.map_or(COLOURS, |wait| COLOURS + 1 + usize::from(wait.is_idle())) as u8
    };
    let mut activity_of: Vec<u8> = filtered.waits().iter().map(of_wait).collect();
    activity_of.resize(stacks.parent.len(), COLOURS as u8);
    for (node, owner, _) in owned {
        activity_of[node] = legend.iter().position(|&id| id == owner).unwrap_or(COLOURS) as u8;
    }

    let bins = if axis.has_clock { MOST_BINS } else { MOST_BINS.min(axis.length.ceil() as usize) };
    let names = stacks.thread_names();
    let lane = |at: usize| Lane {
        label: thread_label(names[at]),
        bins: tree
            .samples(&stacks.threads[at])
            .map(|samples| fill_bins(samples, timing, bins, &activity_of))
            .unwrap_or_default(),
    };
    let reference = |id| filtered.names().reference(id, false);
    Some(Timeline {
        lanes: thread_order(filtered, tree.stacks()).take(MOST_LANES).map(lane).collect(),
        left_out: stacks.threads.len().saturating_sub(MOST_LANES),
        legend: legend.into_iter().map(reference).collect(),
        phases: phases(filtered)
            .into_iter()
            .map(|phase| (phase.range, reference(phase.function)))
            .collect(),
        axis,
    })
}

/// `activity_of` has each node's position among the [`activities`].
fn fill_bins(
    samples: &Samples,
    timing: &Timing,
    bins: usize,
    activity_of: &[u8],
) -> Vec<(Activity, u8)> {
    let mut covered = vec![[0.0; COLOURS + 3]; bins];
    let per_position = bins as f64 / timing.axis.length;
    for (at, &node) in samples.node.iter().enumerate() {
        let (extent, activity) = (
            timing.extent(samples, at),
            activity_of.get(node as usize).map_or(COLOURS, |&known| known.into()),
        );
        let (from, to) = (extent.start * per_position, extent.end * per_position);
        for (bin, covered) in
            covered.iter_mut().enumerate().take(to.ceil() as usize).skip(from as usize)
        {
            covered[activity] += to.min(bin as f64 + 1.0) - from.max(bin as f64);
        }
    }
    let bin = |covered: [f64; COLOURS + 3]| {
        let (busy, idle) = covered.split_at(COLOURS + 2);
        let most = activities()
            .zip(busy)
            .max_by(|a, b| a.1.total_cmp(b.1))
            .map_or(Activity::Other, |(activity, _)| activity);
        match busy.iter().sum::<f64>() {
            part if part > 1e-6 => {
                (most, ((part * f64::from(FULL_HEIGHT)).round() as u8).clamp(1, FULL_HEIGHT))
            }
            _ => (Activity::Idle, u8::from(idle[0] > 1e-6)),
        }
    };
    covered.into_iter().map(bin).collect()
}
