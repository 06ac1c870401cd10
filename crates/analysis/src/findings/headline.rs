//! One plain sentence that says where the cost goes.

use callsight_profile::{FunctionId, Unit};
use serde::{Deserialize, Serialize};

use crate::compare::{AFTER, BEFORE, Comparison};
use crate::lens::Lens;
use crate::order::heaviest_first;
use crate::owners::Owners;
use crate::paths::Direction;
use crate::scale::{counted, rough_percent, signed};
use crate::scene::Scene;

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

fn name(names: &crate::names::Names, id: FunctionId) -> Phrase {
    Phrase { text: names.short(id), key: Some(names.key(id)) }
}

pub(crate) fn headline(scene: &Scene) -> Vec<Phrase> {
    match &scene.comparison {
        Some(comparison) => what_changed(comparison),
        None => where_it_goes(&scene.lens).unwrap_or_default(),
    }
}

fn where_it_goes(lens: &Lens) -> Option<Vec<Phrase>> {
    let hottest = lens
        .functions()
        .reduce(|best, id| if lens.own(id) > lens.own(best) { id } else { best })?;
    let share = Some(lens.scale().share(lens.own(hottest))).filter(|&share| share > 0.0)?;
    let (names, percent) = (lens.names(), rough_percent(share));
    let what = match &lens.measure().unit {
        Unit::Seconds | Unit::Samples | Unit::Percent => "the time".to_owned(),
        _ => format!("all {}", lens.measure().name),
    };
    let start = match lens.counts_calls() {
        true => format!("{percent} of all calls go to "),
        false if share < 0.1 => {
            format!("No function stands out: the most, {percent} of {what}, is in ")
        }
        false => format!("{percent} of {what} is in "),
    };
    let mut sentence = vec![words(start), name(names, hottest)];
    let calls = lens.calls(hottest).filter(|&calls| calls > 0.0);
    sentence.extend(calls.map(|calls| match calls.round() {
        1.0 => words(", called once"),
        2.0 => words(", called twice"),
        _ => words(format!(", called {}", counted(calls, "time"))),
    }));

    let responsible = match calls {
        Some(calls) => main_caller(lens, hottest, calls).map(|(id, part)| (id, part, "from")),
        None => main_owner(lens, hottest).map(|(id, part)| (id, part, "under")),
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
fn main_caller(lens: &Lens, id: FunctionId, calls: f64) -> Option<(FunctionId, f64)> {
    let mut callers = lens.evidence().links(id, Direction::Up);
    callers.retain(|link| link.function != id);
    let caller =
        callers[heaviest_first(&callers, |link| [link.calls.unwrap_or(0.0), 0.0]).next()?];
    Some((caller.function, caller.calls? / calls))
}

/// The function on whose behalf most of the self cost is spent, and its part of that.
fn main_owner(lens: &Lens, id: FunctionId) -> Option<(FunctionId, f64)> {
    let forest = lens.forest()?;
    let stacks = forest.stacks();
    let mut costs = vec![0.0; lens.names().ids().len()];
    let mut owners = Owners::new(stacks, lens.names());
    for node in (0..stacks.function.len()).filter(|&node| stacks.function[node] == id) {
        if let Some(owner) = owners.above(node).filter(|&owner| owner != id) {
            costs[owner.index()] += forest.own(node);
        }
    }
    let owner = lens.names().ids().max_by(|a, b| costs[a.index()].total_cmp(&costs[b.index()]))?;
    Some((owner, costs[owner.index()] / lens.own(id))).filter(|&(_, part)| part > 0.0)
}

fn what_changed(comparison: &Comparison) -> Vec<Phrase> {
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
