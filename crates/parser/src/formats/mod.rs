//! One reader for each format, and the detection that hands a stream to the right one.

pub(crate) mod callgrind;
mod cpuprofile;
mod folded;
mod gdb;
pub mod gmon;
mod gprof;
mod json_kind;
mod perf;
pub mod perf_data;
mod pprof;
mod saved;
mod shared;
mod sources;
mod speedscope;

use std::io::{self, Read};

use callsight_profile::Profile;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Error;
use crate::io::Lines;
use crate::io::packed::Unpacked;
use crate::pasted::{self, Reader};
pub use sources::source_of;

type TextReader = fn(&mut Lines) -> Result<Vec<Profile>, Error>;

/// How many leading bytes are examined to recognise a binary format.
const BINARY_HEAD: u64 = 4 << 10;
/// How many leading bytes are examined to recognise a text format that fills a whole file.
const HEAD: usize = 64 << 10;

/// Reads every profile in `input`, which may be compressed.
pub fn read(mut input: impl Read) -> Result<Vec<Profile>, Error> {
    Unpacked::new(&mut input as &mut dyn Read)?.read_profiles(read_unpacked)
}

fn read_unpacked(input: &mut dyn Read) -> Result<Vec<Profile>, Error> {
    let head = binary_head(input)?;
    let input: &mut dyn Read = &mut head.chain(input);
    if gdb::pickle::claims(&head) {
        gdb::pickle::read(input)
    } else if pprof::claims(&head) {
        pprof::read(input)
    } else if perf_data::claims(&head) {
        Err(Error::Unusable("this is perf's binary recording, which is read together with its binaries. Open it as a file of its own.".into()))
    } else {
        let mut decoder = DecodeReaderBytesBuilder::new();
        read_text(Lines::new(decoder.utf8_passthru(true).strip_bom(true).build(input)))
    }
}

fn binary_head(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    input.take(BINARY_HEAD).read_to_end(&mut head)?;
    Ok(head)
}

fn read_text(mut lines: Lines) -> Result<Vec<Profile>, Error> {
    let head = lines.peek(HEAD)?;
    if head.trim_ascii().is_empty() {
        return Err(Error::Empty);
    }
    if let Some(read) = text_reader(head) {
        return read(&mut lines);
    }
    // A log can hold a stray NUL, but binary data has many and is not worth searching.
    let nuls = memchr::memchr_iter(0, head).count();
    if nuls > head.len() / 20 {
        return Err(Error::Binary);
    }
    if !head.contains(&b'\n') && head.contains(&b'\r') {
        lines.end_lines_at_carriage_returns();
    }
    // The least distinctive kinds come last, so that they can give way to what the others found.
    let mut readers: [&mut dyn Reader; 4] = [
        &mut gprof::Reports::default(),
        &mut gdb::Trees::default(),
        &mut gdb::Backtraces::default(),
        &mut gdb::Chains::default(),
    ];
    match pasted::read(&mut lines, &mut readers)? {
        profiles if !profiles.is_empty() => Ok(profiles),
        _ if nuls > 0 => Err(Error::Binary),
        _ => Err(Error::Unknown),
    }
}

/// The reader for text that starts with `head`, if that is a format that fills a whole file.
fn text_reader(head: &[u8]) -> Option<TextReader> {
    if let Some(read) = json_kind::reader(head) {
        return Some(read);
    }
    let read: TextReader = if callgrind::claims(head) {
        callgrind::read
    } else if perf::claims(head) {
        perf::read
    } else if folded::claims(head) {
        folded::read
    } else {
        return None;
    };
    let seems_one_line = !head.contains(&b'\n') && head.trim_ascii_end().contains(&b'\r');
    Some(if seems_one_line { refuse_carriage_returns } else { read })
}

fn refuse_carriage_returns(_: &mut Lines) -> Result<Vec<Profile>, Error> {
    Err(Error::Unusable(
        "its lines end in carriage returns only. Convert them with `tr '\\r' '\\n'`.".into(),
    ))
}
