//! `perf.data`, read together with the binaries that name its addresses.
//!
//! `header` says what was recorded, `records` and `order` deliver the records in order of time, and
//! `recorder` adds the samples up by module and offset. Then `names` turns those into functions and
//! lines, from the files that `modules` finds. `gperftools` reads another profiler's addresses, to be named
//! in the same way.
//!
//! The records are parsed by `linux-perf-event-reader`, which `linux-perf-data` is built on. That crate's
//! own reader cannot stream, open a recording that was killed, or unpack one without C.

mod files;
mod gperftools;
mod header;
mod maps;
mod modules;
mod names;
mod order;
mod processes;
mod recorder;
mod records;
mod sample;
mod stacks;
mod symbol_list;
mod unwinding;

use std::io::Read;

use callsight_binary::{Layout, Reader};
use callsight_profile::{Problem, Profile};
use typed_arena::Arena;

use crate::Error;
use crate::gmon::Options;
use crate::io::packed;
pub use files::{Age, Bytes, Candidate, Files, Given, Need, Rejection, Wanted, names_addresses};
use header::Header;
use modules::Modules;
use recorder::Recorder;

/// Whether `head` starts with perf's magic number, in either byte order, or with the header of gperftools.
pub(crate) fn claims(head: &[u8]) -> bool {
    [b"PERFILE2", b"2ELIFREP", b"PERFFILE"].iter().any(|magic| head.starts_with(*magic))
        || gperftools::layout(head).is_some()
}

/// A recording that was read.
pub struct Recording {
    /// Its profile.
    pub profile: Profile,
    /// The positions of the [given](Files::given) files that names were taken from.
    pub used: Vec<usize>,
    /// The given files that seemed to belong to it, and could not be used.
    pub rejected: Vec<Rejection>,
}

/// Reads a recording, which may be compressed. `files` finds its binaries.
pub fn read(input: &mut dyn Read, files: &dyn Files, options: Options) -> Result<Recording, Error> {
    let mut input = packed::Unpacked::new(input)?;
    let (can_seek, mut head) = (!input.is_packed(), Vec::new());
    input.by_ref().take(40).read_to_end(&mut head)?;
    let mut input = head.chain(input);
    if let Some(layout) = gperftools::layout(&head) {
        return gperftools::read(&mut input, layout, files, options);
    }
    let (header, mut data) =
        Header::read(&mut input, |offset| files.recording_from(offset).filter(|_| can_seek))?;
    let (is_unfinished, contents) = (header.is_unfinished, Arena::new());
    let mut recorder = Recorder::new(header, Modules::new(files, &contents, options));
    let is_whole = match records::for_each(&mut data, |record| recorder.take(record)) {
        // What a killed perf wrote last may be anything.
        Err(Error::Damaged(_)) if is_unfinished => false,
        outcome => outcome? && !is_unfinished && recorder.seems_whole(),
    };
    let mut recording = recorder.finish(is_whole)?;
    if !is_whole {
        recording.profile.problems.push(Problem::EndsEarly(
            "The recording has no end: perf was killed, or the file was not copied whole. The samples that it \
             holds are shown. Stop perf with Ctrl+C or SIGINT, so that it can finish the file."
                .into(),
        ));
    }
    Ok(recording)
}

/// Reads the fields of a record or a section.
fn fields(bytes: &[u8]) -> Reader<'_> {
    Layout { word: 8, big_endian: false }.reader(bytes)
}

/// A string up to the NUL that ends it.
fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]).into_owned()
}

/// Refuses a kind of recording that only perf can decode.
fn unsupported(what: &str, options: &str) -> Error {
    Error::Unusable(format!(
        "this recording {what}, which Callsight cannot read. On the machine that made it, run \
         `perf script {options}-i perf.data > perf.txt`, and open perf.txt."
    ))
}
