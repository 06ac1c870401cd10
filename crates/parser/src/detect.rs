//! Finds out what a stream holds, and hands it to that format's reader.

use std::io::{self, Read};

use callsight_profile::Profile;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::lines::Lines;
use crate::{Error, gdb, gzip, machine, perf_data, text};

/// How much of the start of the bytes a binary format is recognised by.
const BINARY_HEAD: u64 = 4 << 10;
/// How much of the start of the text a machine-written format is recognised by.
pub(crate) const HEAD: usize = 64 << 10;

/// Reads every profile in `input`.
pub fn read(mut input: impl Read) -> Result<Vec<Profile>, Error> {
    read_packed(&mut input)
}

fn read_packed(input: &mut dyn Read) -> Result<Vec<Profile>, Error> {
    let head = binary_head(input)?;
    let input: &mut dyn Read = &mut head.chain(input);
    if gzip::claims(&head) { gzip::read(input, read_unpacked) } else { read_unpacked(input) }
}

fn read_unpacked(input: &mut dyn Read) -> Result<Vec<Profile>, Error> {
    let head = binary_head(input)?;
    let input: &mut dyn Read = &mut head.chain(input);
    if gdb::pickle::claims(&head) {
        gdb::pickle::read(input)
    } else if machine::pprof::claims(&head) {
        machine::pprof::read(input)
    } else if perf_data::claims(&head) {
        Err(perf_data::refusal())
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
    if let Some(read) = machine::text_reader(head) {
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
    match text::read(&mut lines)? {
        profiles if !profiles.is_empty() => Ok(profiles),
        _ if nuls > 0 => Err(Error::Binary),
        _ => Err(Error::Unknown),
    }
}
