//! The formats that programs write for programs, and how each is recognised.

mod callgrind;
mod cpuprofile;
mod folded;
mod json;
mod json_kind;
mod perf;
pub(crate) mod pprof;
mod shared;
mod speedscope;

use callsight_profile::Profile;

use crate::Error;
use crate::lines::Lines;

type TextReader = fn(&mut Lines) -> Result<Vec<Profile>, Error>;

/// The reader for text that starts with `head`.
pub(crate) fn text_reader(head: &[u8]) -> Option<TextReader> {
    if let Some(read) = json_kind::reader(head) {
        Some(read)
    } else if callgrind::claims(head) {
        Some(callgrind::read)
    } else if perf::claims(head) {
        Some(perf::read)
    } else if folded::claims(head) {
        Some(folded::read)
    } else {
        None
    }
}
