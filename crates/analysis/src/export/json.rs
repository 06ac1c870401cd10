//! Callsight's JSON: of profiles, and of a comparison.

use std::io::{self, Write};
use std::rc::Rc;

use callsight_profile::saved::{
    Document, SavedFinding, SavedHeadline, SavedLine, SavedPhase, SavedProfile, VERSION,
};
use callsight_profile::{Evidence, Limit, Line, LineCost, Profile};
use hashbrown::HashMap;
use serde::Serialize;

use crate::Error;
use crate::compare::{AFTER, BEFORE, Comparison, Figures, Verdict};
use crate::derived::{FilteredProfile, Grouping, LineSum, OpenProfile, Selection, line_sums};
use crate::findings::{
    self, Finding, Headline, Phrase, findings, phases, what_changed, where_it_goes,
};

/// Ranges are left out above this many functions, because finding them all takes quadratic time.
const MOST_RANGES: usize = 20_000;

/// Writes profiles in Callsight's stored format, with their totals and findings. Their machine code is
/// left out, unless `with_code`.
pub(crate) fn write_json(
    profiles: &[Rc<Profile>],
    with_code: bool,
    out: &mut dyn Write,
) -> Result<(), Error> {
    let save = |profile: &Rc<Profile>| -> Result<_, Error> {
        let opened = Rc::new(OpenProfile::new(by_function(profile)?));
        let mut saved = saved(&FilteredProfile::new(opened, &Selection::default())?);
        saved.code = profile.code.iter().filter(|_| with_code).cloned().collect();
        if profile.has_lines() {
            saved.lines = saved_lines(profile)?;
        }
        if profile.has_lines() || !saved.code.is_empty() {
            saved.keep_frames(profile)?;
        }
        Ok(saved)
    };
    let profiles = profiles.iter().map(save).collect::<Result<_, _>>()?;
    serde_json::to_writer(&mut *out, &Document { version: VERSION, profiles })
        .map_err(io::Error::from)?;
    Ok(writeln!(out)?)
}

/// Merges stack frames that differ only in line or address. The stored format has one node for each
/// function on a path, and keeps the frames separately.
fn by_function(profile: &Rc<Profile>) -> Result<Rc<Profile>, Limit> {
    let Some(stacks) = profile.stacks().filter(|stacks| stacks.has_places()) else {
        return Ok(profile.clone());
    };
    Ok(Rc::new(profile.with_evidence(Evidence::Stacks(stacks.by_function(|id| id)?))))
}

/// Each line that has cost in any metric.
fn saved_lines(profile: &Rc<Profile>) -> Result<Vec<SavedLine>, Error> {
    let (opened, metrics) = (Rc::new(OpenProfile::new(profile.clone())), profile.metrics.len());
    let text = |place| profile.functions.place(place).to_owned();
    let (mut lines, mut rows): (Vec<SavedLine>, HashMap<Line, usize>) = Default::default();
    for metric in 0..metrics {
        let filtered =
            FilteredProfile::new(opened.clone(), &Selection { metric, ..Selection::default() })?;
        for LineSum { line, cost, total, .. } in
            line_sums(&filtered, Grouping::LineInFunction, &|_| true)
        {
            let row = *rows.entry(line).or_insert_with(|| {
                lines.push(SavedLine {
                    function: line.function.0,
                    file: text(line.file),
                    line: line.number,
                    own: 0.0,
                    total: filtered.knows_call_sites().then_some(if metric == 0 {
                        total
                    } else {
                        0.0
                    }),
                    more: vec![0.0; metrics - 1],
                    inlined: line.inlined.map(text),
                    calls: Vec::new(),
                });
                lines.len() - 1
            });
            let SavedLine { own, more, .. } = &mut lines[row];
            *metric.checked_sub(1).map_or(own, |other| &mut more[other]) = cost;
        }
    }
    let mut positions = HashMap::new();
    for metric in 0..metrics {
        for LineCost { line, callee, cost } in profile.lines.of(metric, |_| true) {
            let Some((callee, &row)) = callee.and_then(|callee| Some((callee, rows.get(&line)?)))
            else {
                continue;
            };
            let calls = &mut lines[row].calls;
            let position = *positions.entry((row, callee)).or_insert_with(|| {
                calls.push((callee.0, vec![0.0; metrics]));
                calls.len() - 1
            });
            calls[position].1[metric] += cost;
        }
    }
    Ok(lines)
}

fn saved(filtered: &FilteredProfile) -> SavedProfile {
    let mut saved = SavedProfile::new(&filtered.opened.profile);
    let ids: Vec<_> = filtered.names().ids().collect();
    let ranges = if ids.len() <= MOST_RANGES { filtered.bounds(&ids) } else { Vec::new() };
    for (function, &id) in saved.functions.iter_mut().zip(&ids) {
        function.own = Some(filtered.own(id));
        function.total = filtered.total(id);
        let spread = filtered.call_graph().and_then(|_| filtered.spread(id));
        function.across_threads = spread.map(|spread| spread.figures.map(|figure| figure.value));
        function.range =
            ranges.get(id.index()).and_then(|range| range.map(|r| [r.least, r.greatest]));
        // A function that was focused on holds the whole, and is as uncertain as that.
        if let Some(whole) = filtered
            .whole
            .bounds()
            .filter(|_| filtered.weight(id) >= filtered.whole() * (1.0 - 1e-9))
        {
            function.range = Some([whole.least, whole.greatest.max(whole.least)]);
        }
        function.estimated = filtered.total_figure(id).is_estimate()
            && function.range.is_none_or(|[least, greatest]| greatest > least * (1.0 + 1e-9));
        // Sums taken in another order can differ in the last bit.
        if let Some((total, [least, greatest])) = function.total.zip(function.range) {
            function.total = Some(total.clamp(least, greatest));
        }
    }
    saved.duration = filtered
        .opened
        .timing()
        .filter(|timing| timing.axis.has_clock)
        .map(|timing| timing.axis.length);
    saved.phases = phases(filtered)
        .iter()
        .map(|phase| SavedPhase {
            from: phase.range.from,
            to: phase.range.to,
            function: phase.function.0,
        })
        .collect();
    if let Some(Headline { function, caller, sentence }) = where_it_goes(filtered) {
        saved.headline = SavedHeadline {
            function: Some(function.0),
            caller: caller.map(|id| id.0),
            message: text(&sentence),
        };
    }
    saved.findings = (findings(filtered).into_iter())
        .map(|finding| SavedFinding {
            function: finding.id.map(|id| id.0),
            message: finding.message(),
            kind: finding.kind,
        })
        .collect();
    saved
}

fn text(sentence: &[Phrase]) -> String {
    sentence.iter().map(|phrase| &*phrase.text).collect()
}

#[derive(Serialize)]
struct SideFinding<'a> {
    kind: &'a str,
    side: Option<findings::Side>,
    message: String,
}

#[derive(Serialize)]
struct Changes<'a> {
    verdict: Verdict,
    message: String,
    findings: Vec<SideFinding<'a>>,
    unit: &'a str,
    total_before: f64,
    total_after: f64,
    functions: Vec<FunctionChange<'a>>,
}

#[derive(Serialize)]
struct FunctionChange<'a> {
    name: &'a str,
    before: Option<Side>,
    after: Option<Side>,
    time_changed: bool,
    total_changed: bool,
    calls_changed: bool,
    share_change: f64,
}

/// A function's figures on one side of a comparison.
#[derive(Serialize)]
struct Side {
    #[serde(rename = "self")]
    own: f64,
    total: Option<f64>,
    calls: Option<f64>,
}

impl From<Figures> for Side {
    fn from(Figures { own, total, calls }: Figures) -> Self {
        Self { own: own.value, total: total.known(), calls: calls.known() }
    }
}

pub(crate) fn changes_json(
    comparison: &Comparison,
    findings: &[Finding],
    matches: Option<&[bool]>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let ids = comparison.functions().filter(|id| matches.is_none_or(|matches| matches[id.index()]));
    let functions = comparison.ranked(ids.collect()).into_iter().map(|id| {
        let change = &comparison.changes[id.index()];
        FunctionChange {
            name: comparison.names.full(id),
            before: change.sides[BEFORE].map(Side::from),
            after: change.sides[AFTER].map(Side::from),
            time_changed: change.time_changed,
            total_changed: change.total_changed,
            calls_changed: change.calls_changed,
            share_change: comparison.share_change(id),
        }
    });
    let changes = Changes {
        verdict: comparison.verdict,
        message: text(&what_changed(comparison)),
        findings: (findings.iter())
            .map(|one| SideFinding { kind: &one.kind, side: one.side, message: one.message() })
            .collect(),
        unit: comparison.scales[AFTER].unit.word(),
        total_before: comparison.scales[BEFORE].whole,
        total_after: comparison.scales[AFTER].whole,
        functions: functions.collect(),
    };
    serde_json::to_writer(&mut *out, &changes)?;
    writeln!(out)
}
