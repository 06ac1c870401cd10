//! Wall-clock time in which threads were blocked, and on whose behalf.

use callsight_profile::FunctionId;
use hashbrown::HashMap;

use super::Finding;
use crate::derived::{FilteredProfile, Owners};
use crate::names::Wait;
use crate::sorting::heaviest_first;
use crate::state::Transform;
use crate::text::rough_percent;

const NOTABLE_SHARE: f64 = 0.05;
/// A kind of wait is named from this share up.
const NAMED_SHARE: f64 = 0.01;

/// The wait, the function that blocks, and whose wait it is.
type Place = (Wait, FunctionId, Option<FunctionId>);

pub(super) fn waiting(filtered: &FilteredProfile) -> Option<Finding> {
    let (stack_tree, names, scale) = (filtered.stack_tree()?, filtered.names(), filtered.scale());
    let (stacks, waits) = (stack_tree.stacks(), filtered.opened.waits());
    let mut owners = Owners::new(stacks, names);
    let blocks: Vec<bool> = waits.iter().map(Option::is_some).collect();
    let mut places: Vec<(Place, f64)> = Vec::new();
    let mut positions: HashMap<Place, usize> = HashMap::new();
    for node in stack_tree.outermost(&blocks) {
        let id = stacks.function[node];
        let place = (waits[id.index()]?, id, owners.above(node));
        let at = *positions.entry(place).or_insert_with(|| {
            places.push((place, 0.0));
            places.len() - 1
        });
        places[at].1 += stack_tree.total[node];
    }
    let share = scale.share(places.iter().map(|place| place.1).sum());
    if share < NOTABLE_SHARE {
        return None;
    }
    // The heaviest place of each kind: a contended lock matters even beside a large idle wait.
    let mut named: Vec<(Place, f64)> = Vec::new();
    for (place, cost) in heaviest_first(&places, |place| [place.1, 0.0]).map(|at| places[at]) {
        let is_new_kind = named.iter().all(|(other, _)| other.0 != place.0);
        if named.is_empty() || (is_new_kind && scale.share(cost) >= NAMED_SHARE) {
            named.push((place, cost));
        }
    }
    let clause = |&((wait, id, owner), cost): &(Place, f64)| {
        let under =
            owner.map_or_else(String::new, |owner| format!(" under {}", names.short(owner)));
        format!(
            "{} waits {} ({}){under}",
            rough_percent(scale.share(cost)),
            wait.words(),
            names.short(id)
        )
    };
    let finding = Finding::new(
        "waiting",
        format!("{} of the time is spent waiting", rough_percent(share)),
        format!(
            "Threads are sampled whether they run or not: {}.",
            named.iter().map(clause).collect::<Vec<_>>().join("; ")
        ),
        "Hide waiting to see only the work.",
    );
    Some(Finding { remedy: Some(Transform::HideWaiting), ..finding.about(filtered, named[0].0.1) })
}
