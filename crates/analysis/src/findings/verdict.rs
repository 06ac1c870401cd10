//! The sentences that open a comparison.

use callsight_profile::{FunctionId, Unit};

use super::headline::{Phrase, name, words};
use crate::compare::{AFTER, BEFORE, Cause, Comparison, Obstacle, Verdict};
use crate::text::{counted, rough_percent, signed};

/// The verdict with its cause, the change in the whole, and what to do if the verdict is unclear.
pub(crate) fn what_changed(comparison: &Comparison) -> Vec<Phrase> {
    let is_memory = comparison.scales[AFTER].unit == Unit::Bytes;
    let mut sentence = vec![words(match comparison.verdict {
        Verdict::Faster if is_memory => "Smaller: ",
        Verdict::Slower if is_memory => "Larger: ",
        Verdict::Faster => "Faster: ",
        Verdict::Slower => "Slower: ",
        Verdict::Same => "Same: ",
        Verdict::Unclear => "Unclear: ",
    })];
    let side = |side: usize| if side == BEFORE { "the baseline" } else { "the new profile" };
    match comparison.obstacle() {
        Some(Obstacle::CutOff(at)) => sentence.push(words(format!("{} is cut off", side(at)))),
        Some(Obstacle::Empty(at)) => {
            sentence.push(words(format!("{} has no cost to compare", side(at))))
        }
        Some(Obstacle::WallClock) | None => sentence.extend(cause(comparison)),
    }
    sentence.push(words(format!(". {}", in_all(comparison))));
    let recounted =
        comparison.functions().filter(|id| comparison.changes[id.index()].calls_changed);
    let recounted = comparison.ranked(recounted.collect());
    if let Some(&most) = recounted.first().filter(|_| comparison.cause().is_none()) {
        let functions = counted(recounted.len() as f64, "function");
        sentence.push(words(format!(" Call counts differ in {functions}, most of all ")));
        sentence.extend([name(&comparison.names, most), words(".")]);
    }
    sentence.extend(next_step(comparison).map(words));
    sentence
}

fn cause(comparison: &Comparison) -> Vec<Phrase> {
    let is_decided = matches!(comparison.verdict, Verdict::Faster | Verdict::Slower);
    let moved = |id: FunctionId, is_total: bool| {
        let costs = comparison.changes[id.index()].both(|f| if is_total { f.total } else { f.own });
        let verb = if costs[AFTER].value > costs[BEFORE].value { "grew" } else { "fell" };
        let [before, after] = costs.map(|cost| {
            let about = if cost.is_estimate() { "~" } else { "" };
            format!("{about}{}", comparison.scales[AFTER].amount(cost.value))
        });
        let place = if is_total { ", spread over what it calls" } else { "" };
        vec![name(&comparison.names, id), words(format!(" {verb} from {before} to {after}{place}"))]
    };
    match comparison.cause() {
        Some(Cause::Function(id)) => {
            let others = comparison.changed_functions().count() - 1;
            let others = (others > 0).then(|| {
                words(format!(", and {} changed", counted(others as f64, "other function")))
            });
            moved(id, false).into_iter().chain(others).collect()
        }
        Some(Cause::Caller(id)) => moved(id, true),
        Some(Cause::Everything) => vec![words("every function changed by about the same factor")],
        None if is_decided => vec![words("the whole changed, but no one function stands out")],
        None => vec![words("no function changed beyond noise")],
    }
}

fn in_all(comparison: &Comparison) -> String {
    let [before, after] = [BEFORE, AFTER].map(|side| {
        let scale = &comparison.scales[side];
        match comparison.runs(side) {
            1 => scale.amount(scale.whole),
            runs => format!("{} (mean of {runs} runs)", scale.amount(scale.whole)),
        }
    });
    let growth = match comparison.growth() {
        growth if growth.is_finite() => format!(" ({})", signed(growth, rough_percent)),
        _ => String::new(),
    };
    let scaled =
        if comparison.is_rescaled { ", for the same number of looks at the threads" } else { "" };
    format!("In all, {before} became {after}{growth}{scaled}.")
}

fn next_step(comparison: &Comparison) -> Option<&'static str> {
    Some(match comparison.obstacle() {
        _ if comparison.verdict != Verdict::Unclear => return None,
        Some(Obstacle::WallClock) => " Waiting counts too: hide it to compare the work.",
        Some(_) => return None,
        None if comparison.has_unequal_ranges() => {
            " The ranges differ in length. Choose equal ones, or ones that hold the same work."
        }
        None if comparison.is_of_ranges() => {
            " That may be the machine or chance. Longer ranges tell more."
        }
        None if comparison.runs(BEFORE).min(comparison.runs(AFTER)) > 1 => {
            " The repeats vary too much to tell. Record more of them, on a quieter machine."
        }
        None => " That may be the machine or chance. Record three repeats on each side to tell.",
    })
}
