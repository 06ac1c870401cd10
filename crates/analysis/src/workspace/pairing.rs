//! Finds what corresponds in two profiles: the program, the metric and the threads.

use std::rc::Rc;

use callsight_profile::{ThreadName, Unit};
use hashbrown::{HashMap, HashSet};

use crate::Error;
use crate::derived::{FilteredProfile, OpenProfile, pool_name};
use crate::names::{bare, is_entry_point, is_from_system, is_library, without_clone};
use crate::sorting::by_weight;

/// How many of its heaviest functions stand for a program.
const TELLING_FUNCTIONS: usize = 20;

/// Whether two profiles share most of the heaviest functions of either's own code.
pub(super) fn is_same_program(one: &FilteredProfile, other: &FilteredProfile) -> bool {
    let [ours, theirs] = [one, other].map(|filtered| {
        let (names, functions) = (filtered.names(), &filtered.opened.profile.functions);
        let is_own = |&id: &_| {
            let (scope, name) = names.scope_and_name(id);
            !(functions.is_unknown(id)
                || is_entry_point(name)
                || is_library(scope, name)
                || is_from_system(functions, id))
        };
        let ids =
            by_weight(&filtered.functions().collect::<Vec<_>>(), |&id| [filtered.weight(id), 0.0]);
        let own = ids.into_iter().filter(is_own).take(10 * TELLING_FUNCTIONS);
        own.map(|id| bare(without_clone(names.full(id)))).collect::<Vec<_>>()
    });
    [(&ours, &theirs), (&theirs, &ours)].into_iter().any(|(some, all)| {
        let telling = &some[..some.len().min(TELLING_FUNCTIONS)];
        !telling.is_empty()
            && telling.iter().filter(|name| all.contains(name)).count() * 2 >= telling.len()
    })
}

/// The metric of `other` that measures the same thing as `metric` does in `opened`.
pub(super) fn like_metric(
    opened: &OpenProfile,
    metric: usize,
    other: &OpenProfile,
) -> Option<usize> {
    let wanted = &opened.metrics[metric];
    let same_unit =
        || other.metrics.iter().enumerate().filter(|(_, metric)| metric.unit == wanted.unit);
    // Times and samples match under any name. Other units do not: bytes allocated are not bytes in
    // use.
    let is_generic = matches!(wanted.unit, Unit::Seconds | Unit::Samples);
    let same_name = same_unit().find(|(_, metric)| metric.name == wanted.name);
    same_name.or_else(|| same_unit().next().filter(|_| is_generic)).map(|(position, _)| position)
}

/// The metric asked for or, if the others lack it, the first that all have.
pub(super) fn common_metric(
    shown: &OpenProfile,
    name: Option<&str>,
    others: &[Rc<OpenProfile>],
) -> Result<usize, Error> {
    let asked = shown.metric_named(name);
    let lacking =
        |metric: usize| others.iter().find(|other| like_metric(shown, metric, other).is_none());
    // Runs may differ in sampling rate, so what their samples weigh is compared, and not how many they are.
    let counts_samples =
        name.is_none() && !others.is_empty() && shown.metrics[asked].unit == Unit::Samples;
    let is_weight =
        |&metric: &usize| shown.metrics[metric].unit != Unit::Samples && lacking(metric).is_none();
    let asked = (0..shown.profile.metrics.len())
        .find(is_weight)
        .filter(|_| counts_samples)
        .unwrap_or(asked);
    let Some(other) = lacking(asked) else { return Ok(asked) };
    (0..shown.profile.metrics.len()).find(|&metric| lacking(metric).is_none()).ok_or_else(|| {
        Error::Units(
            other.metrics[0].unit.word().to_owned(),
            shown.metrics[asked].unit.word().to_owned(),
        )
    })
}

/// The threads of `other` that correspond to the chosen ones. A whole pool stands for that pool,
/// whatever its size. Any other thread stands for the one with the same name and rank.
pub(super) fn like_threads(opened: &OpenProfile, chosen: &[u32], other: &OpenProfile) -> Vec<u32> {
    let [ours, theirs] = [opened, other].map(|opened| ranked(opened.profile.threads()));
    let chosen: HashSet<u32> = chosen.iter().copied().collect();
    let (mut is_whole, mut singles) = (HashMap::new(), HashSet::new());
    for (position, &(thread, rank)) in (0..).zip(&ours) {
        *is_whole.entry(pool_name(thread)).or_insert(true) &= chosen.contains(&position);
        singles.extend(chosen.contains(&position).then_some((thread.name, rank)));
    }
    let is_like = |&(thread, rank): &(ThreadName, u32)| {
        is_whole.get(pool_name(thread)) == Some(&true) || singles.contains(&(thread.name, rank))
    };
    (0..).zip(&theirs).filter(|(_, thread)| is_like(thread)).map(|(position, _)| position).collect()
}

/// Each thread with its rank among the threads of the same name.
fn ranked(threads: Vec<ThreadName>) -> Vec<(ThreadName, u32)> {
    let mut seen: HashMap<&str, u32> = HashMap::new();
    threads
        .into_iter()
        .map(|thread| (thread, *seen.entry(thread.name).and_modify(|rank| *rank += 1).or_default()))
        .collect()
}
