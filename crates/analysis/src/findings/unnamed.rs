//! Cost that has no names, because the binary that would give them was not at hand.

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::derived::FilteredProfile;
use crate::sorting::by_weight;
use crate::text::rough_percent;

/// With less of the self cost than this unnamed, there is no finding.
const NOTABLE_SHARE: f64 = 0.05;
const NAMED_IN_FINDING: usize = 4;

/// A file that would name the functions of some modules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lack {
    /// Its path on the machine that was recorded, or a description.
    pub file: String,
    /// The share of the self cost that lies in those modules.
    pub share: f64,
}

impl Lack {
    /// The share as text.
    pub fn percent(&self) -> String {
        if self.share > 0.0 { rough_percent(self.share) } else { "callers only".to_owned() }
    }
}

/// The files that the profile lacks, by the cost that they would name.
#[inline(never)]
pub(crate) fn lacking(filtered: &FilteredProfile) -> Vec<Lack> {
    let functions = &filtered.opened.profile.functions;
    let has_any = functions.modules().iter().any(|module| module.lacks.is_some());
    let mut all: Vec<(&str, f64)> = Vec::new();
    for id in filtered
        .functions()
        .take_while(|_| has_any)
        .filter(|&id| functions.name(id).starts_with('['))
    {
        all.extend(
            functions
                .module(id)
                .and_then(|module| Some((module.lacks.as_deref()?, filtered.own(id)))),
        );
    }
    all.sort_by_key(|&(file, _)| file);
    let summed: Vec<_> = all
        .chunk_by(|a, b| a.0 == b.0)
        .map(|same| (same[0].0, same.iter().map(|one| one.1).sum()))
        .collect();
    let lack = |(file, cost): (&str, f64)| Lack {
        file: file.to_owned(),
        share: filtered.scale().share(cost),
    };
    by_weight(&summed, |one| [one.1, 0.0]).into_iter().map(lack).collect()
}

pub(super) fn unnamed_share(lacking: &[Lack]) -> f64 {
    lacking.iter().map(|lack| lack.share).sum()
}

#[inline(never)]
pub(super) fn no_symbols(filtered: &FilteredProfile) -> Option<Finding> {
    let lacking = lacking(filtered);
    let listed = lacking.iter().take(NAMED_IN_FINDING).filter(|lack| lack.share > 0.0);
    let listed: Vec<_> = listed.map(|lack| format!("{} ({})", lack.file, lack.percent())).collect();
    (unnamed_share(&lacking) >= NOTABLE_SHARE).then(|| {
        Finding::new(
            "no-symbols",
            format!("{} of the cost is known only by its module", rough_percent(unnamed_share(&lacking))),
            format!("Naming its functions takes {}.", listed.join(", ")),
            "Open those files together with the recording. For the kernel, run sudo cat /proc/kallsyms > kallsyms where it was recorded.",
        )
    })
}
