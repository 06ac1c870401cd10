//! One reader for each format, and the detection that hands a stream to the right one.

mod austin;
mod backtraces;
pub(crate) mod callgrind;
mod cpuprofile;
mod folded;
mod gdbpmp;
pub mod gmon;
mod gprof;
mod gprof_style;
mod gprofng;
mod json_kind;
mod mac_sample;
mod perf;
pub mod perf_data;
mod perf_report;
mod pprof;
pub(crate) mod refusals;
mod saved;
mod shared;
mod sources;
mod speedscope;
mod trace;

use std::io::Read;

use callsight_profile::Profile;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Error;
use crate::io::Lines;
use crate::io::packed::Unpacked;
use crate::pasted::copying::{self, HEAD, TextReader};
use crate::pasted::{self, Reader};
pub use sources::source_of;

/// How many leading bytes are examined to recognise a binary format.
const BINARY_HEAD: u64 = 4 << 10;

/// Reads every profile in `input`, which may be compressed.
pub fn read(mut input: impl Read) -> Result<Vec<Profile>, Error> {
    Unpacked::new(&mut input as &mut dyn Read)?.read_profiles(read_unpacked)
}

fn read_unpacked(input: &mut dyn Read) -> Result<Vec<Profile>, Error> {
    let mut head = Vec::new();
    input.take(BINARY_HEAD).read_to_end(&mut head)?;
    let input: &mut dyn Read = &mut head.chain(input);
    if let Some(refusal) = refusals::of_binary(&head) {
        Err(refusal)
    } else if gdbpmp::pickle::claims(&head) {
        gdbpmp::pickle::read(input)
    } else if perf_data::claims(&head) {
        Err(Error::Unusable("this is a binary recording, which is read together with its binaries. Open it as a file of its own.".into()))
    } else if pprof::claims(&head) {
        pprof::read(input)
    } else {
        let mut decoder = DecodeReaderBytesBuilder::new();
        read_text(&mut Lines::new(decoder.utf8_passthru(true).strip_bom(true).build(input)))
    }
}

fn read_text(lines: &mut Lines) -> Result<Vec<Profile>, Error> {
    let head = lines.peek(HEAD)?;
    if head.trim_ascii().is_empty() {
        return Err(Error::Empty);
    }
    // A log can hold a stray NUL, but binary data has many and is not worth searching.
    let nuls = memchr::memchr_iter(0, head).count();
    let outcome = match json_kind::reader(head) {
        Some(read) => read(lines),
        None if nuls > head.len() / 20 => Err(Error::Unknown),
        None => copying::as_plain_text(lines, read_plain_text),
    };
    outcome.map_err(
        |error| if nuls > 0 && matches!(error, Error::Unknown) { Error::Binary } else { error },
    )
}

fn read_plain_text(lines: &mut Lines) -> Result<Vec<Profile>, Error> {
    if let Some(profiles) = copying::read_whole(lines, &[distinctive_reader, plain_reader])? {
        return Ok(profiles);
    }
    let refusal = refusals::of_text(lines.peek(HEAD)?);
    // The least distinctive kinds come last, so that they can give way to what the others found.
    let mut readers: [&mut dyn Reader; 9] = [
        &mut gprof::Reports::default(),
        &mut gprof_style::Graphs::default(),
        &mut perf_report::Reports::default(),
        &mut gdbpmp::Trees::default(),
        &mut backtraces::Backtraces::default(),
        &mut mac_sample::CallGraphs::default(),
        &mut gprofng::Listings::default(),
        &mut backtraces::CountedStacks::default(),
        &mut backtraces::Chains::default(),
    ];
    Some(pasted::read(lines, &mut readers)?)
        .filter(|profiles| !profiles.is_empty())
        .ok_or(refusal.unwrap_or(Error::Unknown))
}

/// The reader for text that starts with the lines of `head`, if that is a format that no other text looks like.
fn distinctive_reader(head: &[u8]) -> Option<TextReader> {
    let is = |claims: fn(&[u8]) -> bool, read: TextReader| claims(head).then_some(read);
    json_kind::reader(head)
        .or_else(|| is(callgrind::claims, callgrind::read))
        .or_else(|| is(perf::claims, perf::read))
        .or_else(|| is(austin::claims, austin::read))
}

/// The same for the formats that would take a margin for a part of their lines.
fn plain_reader(head: &[u8]) -> Option<TextReader> {
    if perf::has_only_bare_samples(head) {
        Some(perf::read)
    } else {
        folded::claims(head).then_some(folded::read)
    }
}
