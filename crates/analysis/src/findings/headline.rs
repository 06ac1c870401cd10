//! One plain sentence that says where the cost goes.

use callsight_profile::{FunctionId, Unit};
use serde::{Deserialize, Serialize};

use super::broken_stacks::broken_share;
use super::contention::Convoy;
use super::idle_cost;
use super::imbalance::Imbalance;
use crate::derived::{FilteredProfile, Owners, Relative};
use crate::names::{Names, Wait};

use crate::state::Direction;
use crate::text::{Scale, count, counted, rough_percent};

/// All of something, but for rounding.
const WHOLE: f64 = 1.0 - 1e-9;

/// With fewer samples than this, the headline counts them and gives no share.
const FEW_SAMPLES: f64 = 30.0;
/// The least part of a function's cost for which a caller is named.
const NOTABLE_PART: f64 = 0.3;

/// Idle threads are left aside from this share up.
const NOTABLE_IDLE: f64 = 0.05;

/// Part of a sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Phrase {
    /// The words.
    pub text: String,
    /// The key of the function that they name.
    pub key: Option<String>,
}

pub(super) fn words(text: impl Into<String>) -> Phrase {
    Phrase { text: text.into(), key: None }
}

pub(super) fn name(names: &Names, id: FunctionId) -> Phrase {
    Phrase { text: names.short(id), key: Some(names.key(id)) }
}

/// The function that the cost goes to, and who is responsible for it.
pub(crate) struct Headline {
    pub function: FunctionId,
    /// The caller that causes most of its cost, if the profile can tell.
    pub caller: Option<FunctionId>,
    pub sentence: Vec<Phrase>,
}

/// The headline of one profile. There is none if nothing has self cost.
pub(crate) fn where_it_goes(filtered: &FilteredProfile) -> Option<Headline> {
    let busy = Busy::of(filtered);
    let hottest = filtered
        .functions()
        .reduce(|best, id| if busy.own(id) > busy.own(best) { id } else { best })
        .filter(|&id| busy.scale.share(busy.own(id)) > 0.0)?;
    let wait = wait_in(filtered, hottest);
    let queue = queue(filtered, if wait == Some(Wait::Lock) { 0.0 } else { busy.own(hottest) });
    let barrier = || wait.filter(|wait| wait.is_barrier()).and_then(|_| barrier(filtered, hottest));
    queue.or_else(barrier).or_else(|| Some(hot_spot(&busy, hottest)))
}

/// What a function's self cost mostly waits for, if it is not idle.
fn wait_in(filtered: &FilteredProfile, id: FunctionId) -> Option<Wait> {
    let Some(tree) = filtered.stack_tree() else { return filtered.opened.wait(id) };
    let nodes = (0..filtered.waits().len()).filter(|&node| {
        tree.stacks().function[node] == id && !filtered.wait(node).is_some_and(Wait::is_idle)
    });
    filtered.wait(nodes.max_by(|&a, &b| tree.own(a).total_cmp(&tree.own(b)))?)
}

/// The self costs that the headline goes by. Idle threads are left aside, unless all are idle.
struct Busy<'a> {
    filtered: &'a FilteredProfile,
    skips_idle: bool,
    scale: Scale,
}

impl<'a> Busy<'a> {
    fn of(filtered: &'a FilteredProfile) -> Self {
        let (mut scale, idle) = (filtered.scale(), idle_cost(filtered));
        let is_busy =
            |id: FunctionId| filtered.own(id) * WHOLE > filtered.waited()[id.index()].idle;
        let skips_idle = scale.share(idle) >= NOTABLE_IDLE && filtered.functions().any(is_busy);
        scale.whole -= if skips_idle { idle } else { 0.0 };
        Self { filtered, skips_idle, scale }
    }

    fn own(&self, id: FunctionId) -> f64 {
        self.filtered.own(id)
            - if self.skips_idle { self.filtered.waited()[id.index()].idle } else { 0.0 }
    }
}

/// The headline if a queue for a lock costs about `most` or more.
fn queue(filtered: &FilteredProfile, most: f64) -> Option<Headline> {
    let (convoy, names) =
        (Convoy::of(filtered).filter(|convoy| convoy.cost >= most * 0.9)?, filtered.names());
    let mut sentence = vec![words(convoy.opening(filtered)), name(names, convoy.function)];
    if let Some(holder) = convoy.holder.filter(|&holder| holder != convoy.function) {
        sentence.extend([words(", probably behind "), name(names, holder)]);
    }
    sentence.push(words("."));
    Some(Headline { function: convoy.function, caller: None, sentence })
}

/// The headline if the hottest function is a barrier at which threads wait for a slow one.
fn barrier(filtered: &FilteredProfile, hottest: FunctionId) -> Option<Headline> {
    let Imbalance { thread, function, .. } = Imbalance::of(filtered)?;
    let share = rough_percent(filtered.scale().share(filtered.own(hottest)));
    let opening =
        format!("{share} of the time is spent waiting at a barrier, while {thread} is held up in ");
    Some(Headline {
        function,
        caller: None,
        sentence: vec![words(opening), name(filtered.names(), function), words(".")],
    })
}

fn hot_spot(busy: &Busy, hottest: FunctionId) -> Headline {
    let (filtered, names) = (busy.filtered, busy.filtered.names());
    let mut opening = opening(busy, hottest);
    if busy.skips_idle {
        opening = format!("Idle threads aside, {}{}", opening[..1].to_lowercase(), &opening[1..]);
    }
    let mut sentence = vec![words(opening), name(names, hottest)];
    let calls = filtered.calls_figure(hottest);
    let about = if calls.is_estimate() { "about " } else { "" };
    sentence.extend(calls.known().filter(|&calls| calls >= 0.5).map(|calls| match calls.round() {
        1.0 => words(format!(", called {about}once")),
        2.0 => words(format!(", called {about}twice")),
        _ => words(format!(", called {about}{}", counted(calls, "time"))),
    }));

    let (responsible, from) = match filtered.call_graph() {
        Some(_) => (main_caller(filtered, hottest), "from"),
        None => (main_owner(busy, hottest), "under"),
    };
    let responsible = responsible.filter(|&(_, part)| part >= NOTABLE_PART);
    if let Some((id, part)) = responsible {
        sentence.push(words(match part {
            WHOLE.. if calls.known() == Some(1.0) => format!(", {from} "),
            WHOLE.. => format!(", all {from} "),
            _ if filtered.has_measured_arcs() => format!("; most of that cost comes {from} "),
            0.9.. => format!(", nearly all {from} "),
            0.501.. => format!(", mostly {from} "),
            _ => format!(", {} of it {from} ", rough_percent(part)),
        }));
        sentence.push(name(names, id));
    }
    sentence.push(words("."));
    Headline { function: hottest, caller: responsible.map(|(id, _)| id), sentence }
}

/// The words before the hottest function's name.
fn opening(busy: &Busy, hottest: FunctionId) -> String {
    let (filtered, scale, metric) = (busy.filtered, &busy.scale, busy.filtered.measure());
    let share = scale.share(busy.own(hottest));
    let about = if filtered.self_figure(hottest).is_estimate() { "~" } else { "" };
    let percent = format!("{about}{}", rough_percent(share));
    let what = match &metric.unit {
        Unit::Samples if metric.has_plain_weights => "the samples".to_owned(),
        Unit::Seconds | Unit::Samples | Unit::Percent => "the time".to_owned(),
        _ => format!("all {}", metric.name),
    };
    let is = if what == "the samples" { "are" } else { "is" };
    match scale.samples().filter(|&samples| samples < FEW_SAMPLES && metric.spread < 1.1) {
        _ if filtered.counts_calls() => format!("{percent} of all calls go to "),
        Some(..1.5) => "Too few samples to tell: the only one is in ".to_owned(),
        Some(samples) => {
            let part = (share * samples).round().max(1.0);
            let verb = if part == 1.0 { "is" } else { "are" };
            let part = if share >= WHOLE { "All".to_owned() } else { count(part) };
            format!("{about}{part} of only {} {verb} in ", counted(samples, "sample"))
        }
        None if share < 0.1 => {
            format!("No function stands out: the most, {percent} of {what}, {is} in ")
        }
        None => format!("{percent} of {what} {is} in "),
    }
}

/// The caller in a graph that is certain to cause most of a function's self cost, and the least
/// that its part can be. Call counts do not say what calls cost, so they name only a sole caller.
fn main_caller(filtered: &FilteredProfile, id: FunctionId) -> Option<(FunctionId, f64)> {
    let mut callers = filtered.evidence().relatives(id, Direction::Up);
    callers.retain(|link| link.function != id && link.calls.is_some_and(|calls| calls > 0.0));
    let all_calls = filtered.calls(id).filter(|&calls| calls > 0.0);
    let part = |link: &Relative| {
        let of_calls = link.calls? / all_calls?;
        if filtered.counts_calls() || of_calls >= WHOLE && callers.len() == 1 {
            return Some(of_calls);
        }
        let cost = link.cost.filter(|_| {
            filtered.has_measured_arcs() && !filtered.call_figure(link, false).is_estimate()
        });
        // The cost of these calls may include all that the function spends in its callees.
        let in_callees = filtered.total(id)? - filtered.own(id);
        Some((cost? - in_callees) / filtered.own(id)).filter(|&part| part > 0.5)
    };
    callers
        .iter()
        .filter_map(|link| Some((link.function, part(link)?)))
        .max_by(|a, b| a.1.total_cmp(&b.1))
}

/// The function on whose behalf most of the self cost is spent, and its part of that.
#[inline(never)]
fn main_owner(busy: &Busy, id: FunctionId) -> Option<(FunctionId, f64)> {
    let filtered = busy.filtered;
    let stack_tree =
        filtered.stack_tree().filter(|_| broken_share(filtered.untransformed()).is_none())?;
    let stacks = stack_tree.stacks();
    let mut costs = vec![0.0; filtered.names().ids().len()];
    let owners = Owners::new(stacks, &filtered.opened);
    let is_busy = |node: usize| !busy.skips_idle || !filtered.wait(node).is_some_and(Wait::is_idle);
    for node in
        (0..stacks.function.len()).filter(|&node| stacks.function[node] == id && is_busy(node))
    {
        if let Some(owner) = owners.above(node).filter(|&owner| owner != id) {
            costs[owner.index()] += stack_tree.own(node);
        }
    }
    let owner =
        filtered.names().ids().max_by(|a, b| costs[a.index()].total_cmp(&costs[b.index()]))?;
    Some((owner, costs[owner.index()] / busy.own(id))).filter(|&(_, part)| part > 0.0)
}
