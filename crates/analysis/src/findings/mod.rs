//! How far a profile can be trusted. A healthy profile has no findings.

mod attribution;
mod coverage;
mod headline;
mod waiting;

use callsight_profile::FunctionId;
use serde::{Deserialize, Serialize};

use crate::derived::FilteredProfile;
use crate::names::FunctionRef;
use crate::state::Transform;
pub(crate) use coverage::incomplete;
pub use headline::Phrase;
pub(crate) use headline::{what_changed, where_it_goes};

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
    /// A transform that helps.
    pub remedy: Option<Transform>,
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
            remedy: None,
            id: None,
        }
    }

    fn about(self, filtered: &FilteredProfile, id: FunctionId) -> Self {
        Self { function: Some(filtered.names().reference(id, false)), id: Some(id), ..self }
    }

    /// The whole finding as a paragraph.
    pub fn message(&self) -> String {
        format!("{}. {} {}", self.title, self.evidence, self.next_step).trim_end().to_owned()
    }
}

/// Worst first. `filtered` shows the whole profile in its first metric.
pub(crate) fn findings(filtered: &FilteredProfile) -> Vec<Finding> {
    let misattributed = attribution::misattributed(filtered);
    let grave = misattributed.iter().take_while(|(is_grave, _)| *is_grave).count();
    let mut misattributed = misattributed.into_iter().map(|(_, finding)| finding);
    let mut findings: Vec<_> = misattributed.by_ref().take(grave).collect();
    findings.extend(coverage::no_time(filtered));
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
