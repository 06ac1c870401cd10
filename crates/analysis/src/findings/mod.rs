//! How far a profile can be trusted.

mod attribution;
mod broken_stacks;
mod contention;
mod coverage;
mod headline;
mod imbalance;
mod loads;
mod phases;
mod unnamed;
mod verdict;
mod waiting;

use callsight_profile::FunctionId;
use serde::{Deserialize, Serialize};

use crate::derived::FilteredProfile;
use crate::names::{FunctionRef, Wait};
use crate::state::Transform;
pub(crate) use coverage::incomplete;
pub use headline::Phrase;
pub(crate) use headline::{Headline, where_it_goes};
pub(crate) use phases::{Phase, phases};
pub use unnamed::Lack;
pub(crate) use unnamed::lacking;
pub(crate) use verdict::what_changed;

/// One side of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The baseline.
    Before,
    /// The runs that are compared with it.
    After,
}

/// Something that a user should know before believing the figures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// Such as `few-samples`.
    pub kind: String,
    /// A few words.
    pub title: String,
    /// What this profile shows.
    pub evidence: String,
    /// What to do about it.
    pub next_step: String,
    /// The function that it is about.
    pub function: Option<FunctionRef>,
    /// Transforms that help.
    pub remedies: Vec<Transform>,
    /// In a comparison, the side that it is about.
    pub side: Option<Side>,
    pub(crate) id: Option<FunctionId>,
}

impl Finding {
    fn new(
        kind: &str,
        title: impl Into<String>,
        evidence: impl Into<String>,
        next_step: &str,
    ) -> Self {
        let (kind, title, evidence) = (kind.to_owned(), title.into(), evidence.into());
        Self {
            kind,
            title,
            evidence,
            next_step: next_step.to_owned(),
            function: None,
            remedies: Vec::new(),
            side: None,
            id: None,
        }
    }

    fn about(self, filtered: &FilteredProfile, id: FunctionId) -> Self {
        Self { function: Some(filtered.names().reference(id, false)), id: Some(id), ..self }
    }

    /// The title, after the side that it is about.
    pub fn heading(&self) -> String {
        match self.side {
            Some(Side::Before) => format!("Before: {}", self.title),
            Some(Side::After) => format!("After: {}", self.title),
            None => self.title.clone(),
        }
    }

    /// The whole finding as a paragraph.
    pub fn message(&self) -> String {
        format!("{}. {} {}", self.heading(), self.evidence, self.next_step).trim_end().to_owned()
    }
}

/// The findings about what is left of a profile after filtering, worst first.
pub(crate) fn findings(filtered: &FilteredProfile) -> Vec<Finding> {
    let misattributed = attribution::misattributed(filtered);
    let grave = misattributed.iter().take_while(|(is_grave, _)| *is_grave).count();
    let mut misattributed = misattributed.into_iter().map(|(_, finding)| finding);
    let mut findings: Vec<_> = misattributed.by_ref().take(grave).collect();
    findings.extend(coverage::no_time(filtered));
    findings.extend(contention::Convoy::of(filtered).map(|convoy| convoy.finding(filtered)));
    findings
        .extend(imbalance::Imbalance::of(filtered).map(|imbalance| imbalance.finding(filtered)));
    findings.extend(unnamed::no_symbols(filtered));
    findings.extend(broken_stacks::broken_stacks(filtered));
    findings.extend(attribution::cycle_blame(filtered));
    findings.extend(coverage::few_samples(filtered));
    findings.extend(incomplete(&filtered.opened.profile));
    findings.extend(attribution::profiler_overhead(filtered));
    findings.extend(misattributed);
    findings.extend(coverage::no_calls(filtered));
    findings.extend(coverage::threads(filtered));
    findings.extend(waiting::waiting(filtered));
    findings.extend(coverage::guessed_depth(filtered));
    findings
}

/// The cost of the threads that had nothing to do.
#[inline(never)]
fn idle_cost(filtered: &FilteredProfile) -> f64 {
    let own = filtered.stack_tree().map_or(&[][..], |tree| &tree.stacks().own[filtered.metric]);
    let idle = own.iter().zip(filtered.waits()).filter(|(_, wait)| wait.is_some_and(Wait::is_idle));
    idle.fold(0.0, |sum, (cost, _)| sum + cost)
}
