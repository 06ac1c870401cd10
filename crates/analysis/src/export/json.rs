//! Callsight's JSON: of profiles, and of a comparison.

use std::io::{self, Write};
use std::rc::Rc;

use callsight_profile::Profile;
use callsight_profile::saved::{Document, SavedFinding, SavedProfile, VERSION};
use serde::Serialize;

use crate::Error;
use crate::compare::{AFTER, BEFORE, Comparison, Figures};
use crate::findings::findings;
use crate::lens::Lens;
use crate::subject::Subject;

/// Finding every range takes time quadratic in the size of the graph.
const MOST_RANGES: usize = 20_000;

/// Writes profiles in Callsight's stored format, with their totals and findings.
pub(crate) fn write_json(profiles: &[Rc<Profile>], out: &mut dyn Write) -> Result<(), Error> {
    let save = |profile: &Rc<Profile>| {
        Lens::new(Rc::new(Subject::new(profile.clone())), 0, None).map(|lens| saved(&lens))
    };
    let profiles = profiles.iter().map(save).collect::<Result<_, _>>()?;
    serde_json::to_writer(&mut *out, &Document { version: VERSION, profiles })
        .map_err(io::Error::from)?;
    Ok(writeln!(out)?)
}

fn saved(lens: &Lens) -> SavedProfile {
    let mut saved = SavedProfile::new(&lens.subject.profile);
    let ids: Vec<_> = lens.names().ids().collect();
    let ranges = if ids.len() <= MOST_RANGES { lens.ranges(&ids) } else { Vec::new() };
    for (function, &id) in saved.functions.iter_mut().zip(&ids) {
        function.own = Some(lens.own(id));
        function.total = lens.total(id);
        function.range =
            ranges.get(id.index()).and_then(|range| range.map(|r| [r.least, r.greatest]));
        // Sums taken in another order can differ in the last bit.
        if let Some((total, [least, greatest])) = function.total.zip(function.range) {
            function.total = Some(total.clamp(least, greatest));
        }
    }
    saved.findings = (findings(lens).into_iter())
        .map(|finding| SavedFinding {
            function: finding.id.map(|id| id.0),
            message: finding.message(),
            kind: finding.kind,
        })
        .collect();
    saved
}

#[derive(Serialize)]
struct Changes<'a> {
    unit: &'a str,
    total_before: f64,
    total_after: f64,
    functions: Vec<FunctionChange<'a>>,
}

#[derive(Serialize)]
struct FunctionChange<'a> {
    name: &'a str,
    before: Option<Figures>,
    after: Option<Figures>,
    time_changed: bool,
    calls_changed: bool,
    share_change: f64,
}

pub(crate) fn changes_json(
    comparison: &Comparison,
    matches: Option<&[bool]>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let ids = comparison.functions().filter(|id| matches.is_none_or(|matches| matches[id.index()]));
    let functions = comparison.ranked(ids.collect()).into_iter().map(|id| {
        let change = &comparison.changes[id.index()];
        FunctionChange {
            name: comparison.names.full(id),
            before: change.sides[BEFORE],
            after: change.sides[AFTER],
            time_changed: change.time_changed,
            calls_changed: change.calls_changed,
            share_change: comparison.share_change(id),
        }
    });
    let changes = Changes {
        unit: comparison.scales[AFTER].unit.word(),
        total_before: comparison.scales[BEFORE].whole,
        total_after: comparison.scales[AFTER].whole,
        functions: functions.collect(),
    };
    serde_json::to_writer(&mut *out, &changes)?;
    writeln!(out)
}
