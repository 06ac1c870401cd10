//! Works out which function made a recorded call.
//!
//! The C library rounds a return address down, to 16 bytes on 64-bit Linux. Those bytes can hold
//! the end of one function and the start of the next.

use std::ops::Range;

use callsight_binary::{Call, CallDecoder, Program, SpanId, Spans};
use hashbrown::HashSet;

use super::records::{RawArc, Records};

/// The places that one gmon file's arcs can come from.
pub struct CallSites<'a> {
    spans: &'a Spans<'a>,
    decoder: Option<CallDecoder<'a>>,
    /// Return addresses were rounded down to a multiple of this.
    rounding: u64,
    /// The return addresses of calls to `mcount`. No arc starts at one of these.
    entries: HashSet<u64>,
    called: HashSet<SpanId>,
    /// Whether the exact call sites are lost. `gprof -s` replaces them with the starts of functions
    /// and lines.
    pub are_lost: bool,
}

impl<'a> CallSites<'a> {
    pub fn new(program: &'a Program, records: &Records) -> Self {
        let Program { spans, image, .. } = program;
        let arcs = &records.arcs;
        // C libraries round differently, so take the coarsest rounding that fits every address.
        let low = records.range().map_or(0, |range| range.start);
        let coarsest = if image.is_windows() { 4 } else { 2 * image.layout().word as u64 };
        let bits = arcs.iter().fold(coarsest, |bits, arc| bits | arc.from.wrapping_sub(low));
        Self {
            spans,
            decoder: CallDecoder::of(image),
            rounding: 1 << bits.trailing_zeros(),
            entries: arcs.iter().map(|arc| arc.to).collect(),
            called: arcs.iter().map(|arc| spans.function(spans.at(arc.to))).collect(),
            are_lost: !arcs.is_empty() && arcs.iter().all(|arc| spans.starts_at(arc.to)),
        }
    }

    /// The function that the calls of `arc` come from.
    pub fn caller(&self, arc: &RawArc) -> SpanId {
        let spans = self.spans;
        if self.are_lost {
            return spans.function(spans.at(arc.from));
        }
        let callee = spans.function(spans.at(arc.to));
        let likelihood = |&address: &u64| {
            let span = self.span_before(address);
            let fit = match self.call_before(address) {
                Some(Call::To(target)) if spans.function(spans.at(target)) == callee => 2,
                // A call to another function can still reach the callee through a tail call.
                Some(_) => 1,
                None => 0,
            };
            let has_run = self.called.contains(&spans.function(span));
            // With nothing else to go by, take the function that holds the recorded address.
            (fit, !spans.is_gap(span), has_run, span == spans.at(arc.from))
        };
        let returns = self.returns(arc);
        let is_certain = self.span_before(returns.start) == self.span_before(returns.end - 1);
        let best = if is_certain { None } else { returns.max_by_key(likelihood) };
        spans.function(self.span_before(best.unwrap_or(arc.from)))
    }

    /// Whether `arc` starts inside a profiled function, at a place with no call instruction. Other
    /// code is exempt because a signal handler can return there, and so is the start of a function,
    /// where a coroutine can return.
    pub fn lacks_call(&self, arc: &RawArc) -> bool {
        let is_profiled = |address| {
            let function = self.spans.function(self.spans.at(address));
            self.called.contains(&function) || self.spans.symbol(function).name == b"main"
        };
        let is_inside = |address| is_profiled(address) && !self.spans.starts_at(address);
        self.returns(arc).all(|address| is_inside(address) && self.call_before(address).is_none())
    }

    /// The return addresses that round to the recorded one. Never empty.
    fn returns(&self, arc: &RawArc) -> Range<u64> {
        let start = arc.from.min(u64::MAX - self.rounding);
        start..start + self.rounding
    }

    /// The span of the byte before a return address. The address itself can lie in the next
    /// function, after a call that never returns.
    fn span_before(&self, return_address: u64) -> SpanId {
        self.spans.at(return_address.saturating_sub(1))
    }

    fn call_before(&self, address: u64) -> Option<Call> {
        self.decoder.as_ref()?.call_before(address).filter(|_| !self.entries.contains(&address))
    }
}
