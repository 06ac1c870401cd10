//! Tells the JSON formats apart by their keys, which may come in any order.

use bstr::ByteSlice;
use callsight_profile::Profile;

use super::{TextReader, cpuprofile, refusals, speedscope, trace};
use crate::Error;
use crate::io::Lines;
use crate::io::json::{Json, Step, Stop};
use crate::pasted::notebook;

/// How many lines of a tool's chatter may come before the JSON.
const CHATTER_LINES: usize = 30;

/// The reader for the JSON format that `head` starts with, if it is a known one.
pub(super) fn reader(head: &[u8]) -> Option<TextReader> {
    let mut lines = Lines::new(head);
    skip_chatter(&mut lines).ok()?;
    let mut found = None;
    // The head is seldom the whole document, so ignore how the parse ends.
    let mut json = Json::new(&mut lines);
    if matches!(json.peek(), Ok(b'[')) {
        let mut has_phase = false;
        _ = json.list(|json| {
            json.object(|json, key| {
                has_phase |= key == b"ph";
                json.skip()
            })
        });
        return has_phase.then_some(read_trace);
    }
    _ = json.object(|json, key| match key {
        b"profile" if json.peek()? == b'{' => {
            json.object(|json, key| inspect(json, key, &mut found))
        }
        _ => inspect(json, key, &mut found),
    });
    found
}

/// Looks at one key, and sets `found` if that reveals the format.
fn inspect(json: &mut Json, key: &[u8], found: &mut Option<TextReader>) -> Step {
    // Once the format is known, return `CutOff` to stop the parse early.
    let mut decide = |reader: TextReader| {
        *found = Some(reader);
        Err(Stop::CutOff)
    };
    match key {
        b"shared" => decide(read_speedscope),
        b"timeDeltas" | b"startTime" => decide(read_cpuprofile),
        b"traceEvents" => decide(read_trace),
        b"cells" | b"nbformat" => decide(read_notebook),
        b"head" => {
            json.object(
                |json, key| {
                    if key == b"functionName" { decide(read_cpuprofile) } else { json.skip() }
                },
            )
        }
        b"meta" => json.object(|json, key| match key {
            b"interval" | b"stackwalk" | b"markerSchema" | b"categories" => {
                decide(|_| Err(refusals::firefox()))
            }
            _ => json.skip(),
        }),
        b"$schema" if json.string()?.contains_str("speedscope") => decide(read_speedscope),
        b"$schema" => Ok(()),
        b"samples" => json.list(|json| json.index().and_then(|_| decide(read_cpuprofile))),
        b"nodes" | b"profiles" => json.list(|json| {
            json.object(|json, inner| match (key, inner) {
                (b"nodes", b"callFrame") => decide(read_cpuprofile),
                (b"profiles", b"type" | b"events" | b"samples" | b"weights" | b"startValue") => {
                    decide(read_speedscope)
                }
                (b"profiles", b"format" | b"functions" | b"arcs" | b"threads" | b"findings") => {
                    decide(read_saved)
                }
                _ => json.skip(),
            })
        }),
        _ => json.skip(),
    }
}

/// Skips to the first line that starts an object, or a list of them. It only peeks at that line, which can be huge.
fn skip_chatter(lines: &mut Lines) -> Result<(), Error> {
    for _ in 0..CHATTER_LINES {
        let start = lines.peek(256)?;
        let text = start.trim_start_with(|letter| letter == ' ' || letter == '\t');
        if text.strip_prefix(b"[").map_or(text, <[u8]>::trim_ascii_start).starts_with(b"{") {
            return Ok(());
        }
        lines.next()?;
    }
    Err(Error::Unknown)
}

fn read_cpuprofile(lines: &mut Lines) -> Result<Vec<Profile>, Error> {
    skip_chatter(lines)?;
    cpuprofile::read(&mut Json::new(lines))
}

fn read_speedscope(lines: &mut Lines) -> Result<Vec<Profile>, Error> {
    skip_chatter(lines)?;
    speedscope::read(&mut Json::new(lines))
}

fn read_saved(lines: &mut Lines) -> Result<Vec<Profile>, Error> {
    skip_chatter(lines)?;
    super::saved::read(lines)
}

fn read_trace(lines: &mut Lines) -> Result<Vec<Profile>, Error> {
    skip_chatter(lines)?;
    trace::read(&mut Json::new(lines))
}

fn read_notebook(lines: &mut Lines) -> Result<Vec<Profile>, Error> {
    skip_chatter(lines)?;
    super::read_plain_text(&mut Lines::new(&notebook::text(&mut Json::new(lines))?[..]))
}
