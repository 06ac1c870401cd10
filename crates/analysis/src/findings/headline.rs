//! One plain sentence that says where the cost goes.

use callsight_profile::{FunctionId, Unit};
use serde::{Deserialize, Serialize};

use crate::compare::{AFTER, BEFORE, Comparison};
use crate::derived::{FilteredProfile, Owners};
use crate::names::Names;
use crate::sorting::heaviest_first;
use crate::state::Direction;
use crate::text::{counted, rough_percent, signed};

/// All of something, but for rounding.
const WHOLE: f64 = 1.0 - 1e-9;

/// Part of a sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Phrase {
    /// The words.
    pub text: String,
    /// The key of the function that they name.
    pub key: Option<String>,
}

fn words(text: impl Into<String>) -> Phrase {
    Phrase { text: text.into(), key: None }
}

fn name(names: &Names, id: FunctionId) -> Phrase {
    Phrase { text: names.short(id), key: Some(names.key(id)) }
}

/// The headline of one profile. There is none if nothing has self cost.
pub(crate) fn where_it_goes(filtered: &FilteredProfile) -> Option<Vec<Phrase>> {
    let hottest = filtered
        .functions()
        .reduce(|best, id| if filtered.own(id) > filtered.own(best) { id } else { best })?;
    let share = Some(filtered.scale().share(filtered.own(hottest))).filter(|&share| share > 0.0)?;
    let (names, percent) = (filtered.names(), rough_percent(share));
    let what = match &filtered.measure().unit {
        Unit::Seconds | Unit::Samples | Unit::Percent => "the time".to_owned(),
        _ => format!("all {}", filtered.measure().name),
    };
    let start = match filtered.counts_calls() {
        true => format!("{percent} of all calls go to "),
        false if share < 0.1 => {
            format!("No function stands out: the most, {percent} of {what}, is in ")
        }
        false => format!("{percent} of {what} is in "),
    };
    let mut sentence = vec![words(start), name(names, hottest)];
    let calls = filtered.calls(hottest).filter(|&calls| calls > 0.0);
    sentence.extend(calls.map(|calls| match calls.round() {
        1.0 => words(", called once"),
        2.0 => words(", called twice"),
        _ => words(format!(", called {}", counted(calls, "time"))),
    }));

    let responsible = match calls {
        Some(calls) => main_caller(filtered, hottest, calls).map(|(id, part)| (id, part, "from")),
        None => main_owner(filtered, hottest).map(|(id, part)| (id, part, "under")),
    };
    if let Some((id, part, from)) = responsible {
        sentence.push(words(match part {
            WHOLE.. if calls == Some(1.0) => format!(", {from} "),
            WHOLE.. => format!(", all {from} "),
            0.9.. => format!(", nearly all {from} "),
            0.501.. => format!(", mostly {from} "),
            _ => format!(", {} of it {from} ", rough_percent(part)),
        }));
        sentence.push(name(names, id));
    }
    sentence.push(words("."));
    Some(sentence)
}

/// The function that makes most of the calls, and its part of them.
fn main_caller(
    filtered: &FilteredProfile,
    id: FunctionId,
    calls: f64,
) -> Option<(FunctionId, f64)> {
    let mut callers = filtered.evidence().relatives(id, Direction::Up);
    callers.retain(|link| link.function != id);
    let caller =
        callers[heaviest_first(&callers, |link| [link.calls.unwrap_or(0.0), 0.0]).next()?];
    Some((caller.function, caller.calls? / calls))
}

/// The function on whose behalf most of the self cost is spent, and its part of that.
fn main_owner(filtered: &FilteredProfile, id: FunctionId) -> Option<(FunctionId, f64)> {
    let stack_tree = filtered.stack_tree()?;
    let stacks = stack_tree.stacks();
    let mut costs = vec![0.0; filtered.names().ids().len()];
    let mut owners = Owners::new(stacks, filtered.names());
    for node in (0..stacks.function.len()).filter(|&node| stacks.function[node] == id) {
        if let Some(owner) = owners.above(node).filter(|&owner| owner != id) {
            costs[owner.index()] += stack_tree.own(node);
        }
    }
    let owner =
        filtered.names().ids().max_by(|a, b| costs[a.index()].total_cmp(&costs[b.index()]))?;
    Some((owner, costs[owner.index()] / filtered.own(id))).filter(|&(_, part)| part > 0.0)
}

/// The headline of a comparison.
pub(crate) fn what_changed(comparison: &Comparison) -> Vec<Phrase> {
    let [before, after] = [BEFORE, AFTER].map(|side| {
        let scale = &comparison.scales[side];
        match comparison.runs(side) {
            1 => scale.amount(scale.whole),
            runs => format!("{} (mean of {runs} runs)", scale.amount(scale.whole)),
        }
    });
    let growth = comparison.scales[BEFORE].share(comparison.scales[AFTER].whole) - 1.0;
    let growth = match comparison.scales[BEFORE].whole > 0.0 {
        true => format!(" ({})", signed(growth, rough_percent)),
        false => String::new(),
    };
    let changes = || comparison.functions().map(|id| (id, &comparison.changes[id.index()]));
    let changed: Vec<_> =
        changes().filter(|(_, change)| change.time_changed).map(|(id, _)| id).collect();
    let mut sentence = vec![words(format!("In all, {before} became {after}{growth}. "))];
    match comparison.ranked(changed.clone()).first() {
        None => sentence.push(words("No function's share moved beyond noise")),
        Some(&most) => sentence.extend([
            words(format!(
                "The share of {} moved beyond noise, most of all ",
                counted(changed.len() as f64, "function")
            )),
            name(&comparison.names, most),
        ]),
    }
    let recounted: Vec<_> =
        changes().filter(|(_, change)| change.calls_changed).map(|(id, _)| id).collect();
    if !recounted.is_empty() {
        sentence.push(words(format!(
            "; call counts differ in {}",
            counted(recounted.len() as f64, "function")
        )));
    }
    if let Some(&most) = comparison.ranked(recounted).first().filter(|_| changed.is_empty()) {
        sentence.extend([words(", most of all "), name(&comparison.names, most)]);
    }
    sentence.push(words("."));
    sentence
}
