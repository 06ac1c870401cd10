//! Time in which threads were blocked or idle, and on whose behalf.

use callsight_profile::FunctionId;
use hashbrown::HashMap;

use super::Finding;
use crate::derived::{FilteredProfile, Owners};
use crate::names::Wait;
use crate::sorting::heaviest_first;
use crate::state::Transform;
use crate::text::rough_percent;

const NOTABLE_SHARE: f64 = 0.05;
/// The same for a profiler that sees only spinning, of which even balanced threads do some.
const NOTABLE_SPINNING: f64 = 0.25;
/// A kind of wait is named from this share up. A blocked one's share leaves idle threads aside.
const NAMED_SHARE: f64 = 0.01;

/// A kind of wait in one function, for one owner.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    wait: Wait,
    function: FunctionId,
    owner: Option<FunctionId>,
}

/// Every place with its cost, heaviest first.
fn places(filtered: &FilteredProfile) -> Option<Vec<(Place, f64)>> {
    let tree = filtered.stack_tree().filter(|_| !filtered.waits().is_empty())?;
    let (stacks, mut places, mut positions) = (tree.stacks(), Vec::new(), HashMap::new());
    let owners = Owners::new(stacks, &filtered.opened);
    for (node, &cost) in
        stacks.own[filtered.metric].iter().enumerate().filter(|(_, cost)| **cost > 0.0)
    {
        let Some(wait) = filtered.wait(node) else { continue };
        let outermost = stacks
            .upwards(node)
            .take(32)
            .take_while(|&above| filtered.wait(above) == Some(wait))
            .last()?;
        let function = stacks.function[outermost];
        let place = Place {
            wait,
            function,
            owner: Some(owners.of(outermost)).filter(|&owner| owner != function),
        };
        let at = *positions.entry(place).or_insert_with(|| {
            places.push((place, 0.0));
            places.len() - 1
        });
        places[at].1 += cost;
    }
    Some(heaviest_first(&places, |place| [place.1, 0.0]).map(|at| places[at]).collect())
}

#[inline(never)]
pub(super) fn waiting(filtered: &FilteredProfile) -> Option<Finding> {
    let (names, scale, is_wall_clock) =
        (filtered.names(), filtered.scale(), filtered.opened.profile.source.wall_clock);
    let (idle, blocked): (Vec<_>, Vec<_>) =
        places(filtered)?.into_iter().partition(|(place, _)| place.wait.is_idle());
    let [idle_share, blocked_share] = [&idle, &blocked]
        .map(|places| scale.share(places.iter().fold(0.0, |sum, place| sum + place.1)));
    if idle_share + blocked_share < if is_wall_clock { NOTABLE_SHARE } else { NOTABLE_SPINNING } {
        return None;
    }
    // The heaviest place of each kind, the blocked ones first.
    let mut named: Vec<(Place, f64)> = Vec::new();
    for (places, least) in [(&blocked, NAMED_SHARE * (1.0 - idle_share)), (&idle, NAMED_SHARE)] {
        for &(place, cost) in places.iter().filter(|(_, cost)| scale.share(*cost) >= least) {
            if named.iter().all(|(other, _)| other.wait.words() != place.wait.words()) {
                named.push((place, cost));
            }
        }
    }
    named.extend(blocked.iter().chain(&idle).take(usize::from(named.is_empty())));
    let list = |title: &str, is_idle: bool| {
        let clause = |(place, cost): &(Place, f64)| {
            let under = place
                .owner
                .map_or_else(String::new, |owner| format!(" under {}", names.short(owner)));
            format!(
                "{} waits {} ({}){under}",
                rough_percent(scale.share(*cost)),
                place.wait.words(),
                names.short(place.function)
            )
        };
        let clauses: Vec<_> =
            named.iter().filter(|(place, _)| place.wait.is_idle() == is_idle).map(clause).collect();
        (!clauses.is_empty()).then(|| format!("{title}: {}.", clauses.join("; ")))
    };
    let [blocked_part, idle_part] = [blocked_share, idle_share].map(rough_percent);
    let title = match (blocked.is_empty(), idle.is_empty()) {
        _ if !is_wall_clock => format!("{blocked_part} of the time is spent waiting"),
        (true, _) => format!("Threads are idle {idle_part} of the time"),
        (_, true) => format!("Threads are blocked {blocked_part} of the time"),
        _ => format!("Threads are blocked {blocked_part} of the time, and idle {idle_part}"),
    };
    let lists =
        [list(if is_wall_clock { "Blocked" } else { "Spinning" }, false), list("Idle", true)];
    let evidence = lists.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let (next_step, remedies) = match blocked.is_empty() || idle.is_empty() {
        true => ("Hide waiting to see only the work.", vec![Transform::HideWaiting]),
        false => (
            "Hide idle time to see what blocks, or all waiting to see only the work.",
            vec![Transform::HideIdle, Transform::HideWaiting],
        ),
    };
    let finding = Finding::new("waiting", title, evidence, next_step);
    let first = named[0].0;
    Some(Finding { remedies, ..finding.about(filtered, first.owner.unwrap_or(first.function)) })
}
