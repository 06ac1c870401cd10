//! The summary above the views.

use std::rc::Rc;

use callsight_profile::{Figure, FunctionId, Profile, Unit};
use serde::{Deserialize, Serialize};

use crate::compare::Verdict;
use crate::derived::thread_label;
use crate::findings::{Finding, Lack, Phrase, lacking, what_changed, where_it_goes};
use crate::sorting::by_weight;
use crate::state::{Group, Scope, Transform, View};
use crate::text::{Axis, Scale, count, counted, percent, percent_range};
use crate::views::ProfileOrDiff;

/// A smaller part of a stated total than this is missing from the rows only through rounding.
const NOTABLE_UNLISTED: f64 = 0.02;

/// A transform that is in force.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chip {
    /// The action, such as `focus`.
    pub action: String,
    /// The function or pattern that it acts on. It may be empty.
    pub target: String,
    /// Whether it names a function that this profile does not have.
    pub is_missing: bool,
}

impl Chip {
    /// Its action and its target, as in `focus: solve`.
    pub fn text(&self) -> String {
        if self.target.is_empty() {
            self.action.clone()
        } else {
            format!("{}: {}", self.action, self.target)
        }
    }
}

/// The result of a search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Found {
    /// How many functions match, and the cost in or under them.
    Matches(String),
    /// Why the pattern is invalid.
    Invalid(String),
}

/// The summary above the views: facts, headline, findings, and what the controls can offer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    /// The total, the samples, the functions and the format.
    pub facts: Vec<String>,
    /// Where the cost goes, or what changed.
    pub headline: Vec<Phrase>,
    /// The verdict, in a comparison.
    pub verdict: Option<Verdict>,
    /// One sentence on what the profiler cannot see.
    pub blind_spots: String,
    /// The unit of the weights, if the file gives none and the user may choose it.
    pub unit: Option<String>,
    /// The findings, worst first.
    pub findings: Rc<Vec<Finding>>,
    /// The names of the metrics.
    pub metrics: Vec<String>,
    /// The position in `metrics` of the metric shown.
    pub metric: usize,
    /// Which threads are shown, if there are several to choose from.
    pub threads: Option<String>,
    /// One chip for each transform.
    pub chips: Vec<Chip>,
    /// The result of the search, if there is one.
    pub found: Option<Found>,
    /// Whether trees are unfolded from a graph, which makes their figures estimates.
    pub is_unfolded: bool,
    /// Whether the profile says who calls whom.
    pub has_callers: bool,
    /// Whether the profile has costs by line.
    pub has_lines: bool,
    /// Whether it has machine code.
    pub has_code: bool,
    /// The files that would name more of its functions, those that matter most first.
    pub lacking: Vec<Lack>,
    /// Whether any line was inlined.
    pub has_inlining: bool,
    /// Whether the samples include waiting.
    pub has_waits: bool,
    /// The length of the recording, if it has the order of its samples.
    pub axis: Option<Axis>,
    /// How many threads are chosen.
    pub lanes: usize,
    /// What the table can be grouped by.
    pub groups: Vec<Group>,
}

/// A figure's share as text: a range if an estimate would mislead.
fn share_text(figure: Figure, scale: &Scale) -> String {
    match figure.bounds().filter(|bounds| bounds.replace_estimate) {
        Some(bounds) => percent_range(scale.share(bounds.least), scale.share(bounds.greatest)),
        None if figure.is_estimate() => format!("~{}", percent(scale.share(figure.value))),
        None => percent(scale.share(figure.value)),
    }
}

#[inline(never)]
fn facts(shown: &ProfileOrDiff) -> Vec<String> {
    let (filtered, scale) = (&shown.filtered, shown.filtered.scale());
    let about = if filtered.whole.is_estimate() { "~" } else { "" };
    let mut total = format!("{about}{}", scale.amount(scale.whole));
    let unfiltered = Scale::new(filtered.measure(), filtered.recorded.total(filtered.metric));
    if scale.whole < unfiltered.whole * (1.0 - 1e-9)
        || filtered.transformed && filtered.whole.is_estimate()
    {
        total += &format!(" ({} of the whole)", share_text(filtered.whole, &unfiltered));
    } else if let Some(bounds) = filtered.whole.bounds() {
        total += &format!(" ({} to {})", scale.amount(bounds.least), scale.amount(bounds.greatest));
    }
    let unlisted = scale.share(filtered.call_graph().map_or(0.0, |graph| graph.unlisted));
    if unlisted >= NOTABLE_UNLISTED {
        total += &format!(" ({} in no listed function)", percent(unlisted));
    }
    let samples = scale.samples().filter(|_| scale.unit != Unit::Samples);
    let functions = counted(filtered.functions().count() as f64, "function");
    let samples = samples.map(|samples| counted(samples, "sample"));
    [Some(total), samples, Some(functions), Some(filtered.opened.profile.source.title.clone())]
        .into_iter()
        .flatten()
        .collect()
}

pub(crate) fn found(shown: &ProfileOrDiff, matches: &[bool]) -> Found {
    let functions = shown.functions().iter().filter(|id| matches[id.index()]).count();
    let count = if functions == 1 {
        "1 match".to_owned()
    } else {
        format!("{} matches", count(functions as f64))
    };
    let (filtered, scale) = (&shown.filtered, shown.filtered.scale());
    let cost = filtered.figure_under(&shown.for_profile(matches));
    let part = if cost.known().is_some() { "" } else { " self" };
    Found::Matches(match functions {
        0 => "No matches".to_owned(),
        _ => format!("{count} · {}{part}", share_text(cost, &scale)),
    })
}

#[inline(never)]
fn groups(profile: &Profile) -> Vec<Group> {
    let functions = &profile.functions;
    let has = [
        (Group::Thread, !profile.threads().is_empty()),
        (Group::Module, functions.ids().any(|id| functions.module(id).is_some())),
        (Group::File, functions.ids().any(|id| functions.file(id).is_some())),
    ];
    has.into_iter().filter(|&(_, has)| has).map(|(group, _)| group).collect()
}

/// The overview of a scope, without the result of a search.
pub(crate) fn overview(
    shown: &ProfileOrDiff,
    scope: &Scope,
    findings: Rc<Vec<Finding>>,
) -> Overview {
    let (opened, profile) = (&shown.filtered.recorded, &shown.filtered.recorded.profile);
    let chip = |transform: &Transform| {
        let (action, target) = transform.describe(shown.names());
        let is_missing =
            transform.function().is_some_and(|key| !shown.names().meant_by(key).contains(&true));
        Chip { action: action.to_owned(), target, is_missing }
    };
    let threads = Some(profile.threads()).filter(|all| all.len() > 1);
    Overview {
        facts: facts(shown),
        headline: match &shown.comparison {
            Some(comparison) => what_changed(comparison),
            None => {
                where_it_goes(&shown.filtered).map(|headline| headline.sentence).unwrap_or_default()
            }
        },
        verdict: shown.comparison.as_ref().map(|comparison| comparison.verdict),
        blind_spots: profile.source.blind_spots.clone(),
        unit: shown.takes_unit.then(|| {
            scope.unit.clone().unwrap_or_else(|| shown.filtered.measure().unit.word().to_owned())
        }),
        findings,
        metrics: opened.metrics.iter().map(|metric| metric.name.clone()).collect(),
        metric: shown.filtered.metric,
        threads: threads.map(|all| match scope.threads.as_deref() {
            None => format!("All {} threads", all.len()),
            Some(&[one]) if let Some(&thread) = all.get(one as usize) => thread_label(thread),
            Some(some) => format!("{} of {} threads", some.len(), all.len()),
        }),
        chips: scope.transforms.iter().map(chip).collect(),
        found: None,
        is_unfolded: shown.is_unfolded(),
        has_callers: profile.graph().is_none_or(|graph| !graph.arcs.is_empty()),
        has_lines: profile.has_lines(),
        has_code: !profile.code.is_empty(),
        lacking: lacking(&shown.filtered),
        has_inlining: profile.has_inlining(),
        has_waits: profile.source.wall_clock || !opened.waits().is_empty(),
        axis: opened.timing().map(|timing| timing.axis),
        lanes: shown.filtered.threads().len(),
        groups: groups(profile),
    }
}

/// The key of the search match after or before the selection. Matches are ordered heaviest first,
/// and wrap around.
pub(crate) fn next_match(
    shown: &ProfileOrDiff,
    view: &View,
    matches: &[bool],
    forward: bool,
) -> Option<String> {
    let mut ids = shown.functions();
    ids.retain(|id| matches[id.index()]);
    ids = match &shown.comparison {
        Some(comparison) => comparison.ranked(ids),
        None => {
            let weight = |&id: &FunctionId| [shown.filtered.weight(id), shown.filtered.own(id)];
            by_weight(&ids, weight)
        }
    };
    let selected = view.selection.as_deref().and_then(|key| shown.names().find(key));
    let last = ids.len().checked_sub(1)?;
    let next = match (ids.iter().position(|&id| Some(id) == selected), forward) {
        (Some(at), true) if at < last => at + 1,
        (Some(at), false) if at > 0 => at - 1,
        (_, true) => 0,
        (_, false) => last,
    };
    Some(shown.names().key(ids[next]))
}
