//! Divides each bin's samples among the functions that it overlaps.

use std::ops::Range;

use callsight_binary::{CallDecoder, Kind, Program, SpanId, Spans};

use super::tally::{Bin, Tally};

/// A bin up to this many bytes wide is given only to functions known to have run, if it overlaps
/// any. It is too narrow to hold both the start of another function and its work.
const NARROW: u64 = 8;

/// The part of one bin's cost that falls in one function.
pub struct Share {
    pub bin: Bin,
    pub function: SpanId,
    /// The part of the bin that the function covers. It is never empty.
    pub addresses: Range<u64>,
    pub cost: f64,
}

/// Divides every bin among its functions, in order of bin. The shares of a bin add up to its cost.
pub fn shares(program: &Program, tally: &Tally) -> Vec<Share> {
    let spans = &program.spans;
    let alignment = CallDecoder::of(&program.image).map_or(1, |decoder| decoder.alignment);
    let bins = tally.samples.iter().map(|(&(start, end, rate), &samples)| {
        (instructions(spans, start..end, alignment), samples as f64 / f64::from(rate.max(1)))
    });
    let bins: Vec<_> = bins.collect();
    // Gaps are left out while anything else remains, because padding never runs.
    let named = |bin: &Range<u64>| spans.within(bin).filter(|&span| !spans.is_gap(span));

    let mut has_run = vec![false; spans.count()];
    for &(caller, callee) in tally.calls.keys() {
        (has_run[caller], has_run[callee]) = (true, true);
    }
    for (bin, _) in &bins {
        let mut named = named(bin);
        if let (Some(only), None) = (named.next(), named.next()) {
            has_run[spans.function(only)] = true;
        }
    }
    let has_run = |span: &SpanId| has_run[spans.function(*span)];

    let mut shares = Vec::new();
    for ((bin, cost), &key) in bins.iter().zip(tally.samples.keys()) {
        let mut owners: Vec<_> = named(bin).collect();
        if owners.is_empty() {
            owners.push(spans.at(bin.start));
        } else if bin.end - bin.start <= NARROW && owners.iter().any(has_run) {
            owners.retain(has_run);
        }
        let overlap = |span| {
            let range = spans.range(span);
            range.start.max(bin.start)..range.end.min(bin.end)
        };
        let length = |span| (overlap(span).end - overlap(span).start) as f64;
        let whole: f64 = owners.iter().map(|&span| length(span)).sum();
        shares.extend(owners.into_iter().map(|span| Share {
            bin: key,
            function: spans.function(span),
            addresses: overlap(span),
            cost: cost * (length(span) / whole),
        }));
    }
    shares
}

/// Narrows `bin` to the instructions that start in it, since a sample can only have hit those.
fn instructions(spans: &Spans, bin: Range<u64>, alignment: u64) -> Range<u64> {
    let last = spans.symbol(spans.at(bin.end - 1));
    // No instruction starts in the last few bytes before a stub.
    let follows_stub = last.kind == Kind::Stub
        && (1..4).contains(&last.address.wrapping_sub(bin.start))
        && spans.symbol(spans.at(bin.start)).kind != Kind::Function;
    let start = if follows_stub { last.address } else { bin.start };
    let aligned = |address: u64| address.checked_next_multiple_of(alignment).unwrap_or(address);
    Some(aligned(start)..aligned(bin.end)).filter(|range| !range.is_empty()).unwrap_or(bin)
}
