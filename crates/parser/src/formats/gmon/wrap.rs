//! Notices a call count that wrapped around. A gmon file keeps only the low 32 bits of each.
//!
//! A function's first instructions, up to its call of `mcount`, run once for each call and take about
//! a nanosecond. If the samples there come to far more than that for each recorded call, the function
//! was called far more often than the file says. A count that wrapped and still came to hundreds of
//! millions cannot be told from a true one.

use std::collections::BTreeMap;

use callsight_binary::{Program, SpanId};
use callsight_profile::Problem;

use super::records::Records;
use super::tally::FileTally;
use crate::formats::shared::name_of;

/// No function takes this many seconds to start, on any machine that can make 2³² calls.
const SLOW_ENTRY: f64 = 20e-9;
/// 2³² calls leave at least this many seconds at the entry, which a few page faults do not.
const LEAST_ENTRY_TIME: f64 = 0.2;
/// Wider bins can hold a loop as well as the entry.
const WIDEST_BIN: u64 = 4;

/// A problem for each function in `file` whose count must have wrapped.
pub fn wrapped_counts(program: &Program, records: &Records, file: &FileTally) -> Vec<Problem> {
    let spans = &program.spans;
    // Per function, where its call of `mcount` returns to, and its recorded calls.
    let mut entries: BTreeMap<SpanId, (u64, f64)> = BTreeMap::new();
    for arc in &records.arcs {
        let (after_mcount, calls) = entries.entry(spans.at(arc.to)).or_insert((arc.to, 0.0));
        (*after_mcount, *calls) = (arc.to.min(*after_mcount), *calls + arc.calls as f64);
    }
    let mut entry_times: BTreeMap<SpanId, f64> = BTreeMap::new();
    for &((start, end, rate), samples) in &file.samples {
        let function = spans.at(end - 1);
        let is_at_entry =
            entries.get(&function).is_some_and(|&(after_mcount, _)| start <= after_mcount);
        let is_its_own = spans.at(start) == function || spans.is_gap(spans.at(start));
        if is_at_entry && is_its_own && end - start <= WIDEST_BIN && rate > 0 {
            *entry_times.entry(function).or_default() += samples as f64 / f64::from(rate);
        }
    }
    let has_wrapped = |(function, time): &(SpanId, f64)| {
        *time >= LEAST_ENTRY_TIME && *time > entries[function].1 * SLOW_ENTRY
    };
    let problem = |(function, time): (SpanId, f64)| {
        Problem::Missing(format!(
            "The call count of {} in {} has probably wrapped at 2³² (4,294,967,296): {time:.1} s went on \
             entering it, which is far too long for {} calls. Times per call and callers' totals are \
             then wrong. Profile a shorter run.",
            name_of(spans.symbol(function)),
            file.name,
            entries[&function].1,
        ))
    };
    entry_times.into_iter().filter(has_wrapped).map(problem).collect()
}
