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
    read_with::<true>(&mut input)
}

/// Like [`read`], in half the code, for a page that must download it. Packed input, input with a
/// byte-order mark and the rarer formats give [`Error::Uncommon`].
pub fn read_common(mut input: impl Read) -> Result<Vec<Profile>, Error> {
    read_with::<false>(&mut input)
}

/// Without `ALL`, the compiler leaves out the readers that only [`read`] has.
fn read_with<const ALL: bool>(input: &mut dyn Read) -> Result<Vec<Profile>, Error> {
    let head = binary_head(input)?;
    let input: &mut dyn Read = &mut head.chain(input);
    if gzip::claims(&head) {
        if ALL { gzip::read(input, read_unpacked::<ALL>) } else { Err(Error::Uncommon) }
    } else {
        read_unpacked::<ALL>(input)
    }
}

fn read_unpacked<const ALL: bool>(input: &mut dyn Read) -> Result<Vec<Profile>, Error> {
    let head = binary_head(input)?;
    let input: &mut dyn Read = &mut head.chain(input);
    if gdb::pickle::claims(&head) {
        return if ALL { gdb::pickle::read(input) } else { Err(Error::Uncommon) };
    }
    if machine::pprof::claims(&head) {
        return if ALL { machine::pprof::read(input) } else { Err(Error::Uncommon) };
    }
    if perf_data::claims(&head) {
        Err(perf_data::refusal())
    } else if ALL {
        let mut decoder = DecodeReaderBytesBuilder::new();
        read_text::<ALL>(Lines::new(decoder.utf8_passthru(true).strip_bom(true).build(input)))
    } else if encoding_rs::Encoding::for_bom(&head).is_some() {
        Err(Error::Uncommon)
    } else {
        read_text::<ALL>(Lines::new(input))
    }
}

fn binary_head(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    input.take(BINARY_HEAD).read_to_end(&mut head)?;
    Ok(head)
}

fn read_text<const ALL: bool>(mut lines: Lines) -> Result<Vec<Profile>, Error> {
    let head = lines.peek(HEAD)?;
    if head.trim_ascii().is_empty() {
        return Err(Error::Empty);
    }
    if let Some(read) = machine::text_reader::<ALL>(head) {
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
