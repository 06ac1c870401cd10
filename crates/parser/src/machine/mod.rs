//! The formats that programs write for programs, and how each is recognised.
//!
//! A browser optimises a hot wasm function only for its next call, never while it runs. So the work
//! of each reader's main loop is in a function marked `#[inline(never)]`.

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
