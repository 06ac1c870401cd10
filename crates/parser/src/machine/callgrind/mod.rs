//! The callgrind format, which cachegrind, Xdebug and others write too.

mod body;
mod graph;
mod header;
mod names;
mod syntax;

use callsight_profile::{Problem, Profile};

use self::body::Body;
use self::header::Header;
use super::shared::trimmed_lines;
use crate::Error;
use crate::lines::Lines;
use crate::unread::Unread;

const MARKER: &[u8] = b"# callgrind format";
/// Enough for the lines of a header that say which process and thread it is about.
const HEADER_BYTES: usize = 4 << 10;

pub(super) fn claims(head: &[u8]) -> bool {
    let names_a_place =
        |line: &[u8]| matches!(syntax::keyed(line), Some((b"fn" | b"fl" | b"ob", b'=', _)));
    trimmed_lines(head).any(|line| line == MARKER)
        || trimmed_lines(head).skip_while(|line| !line.starts_with(b"events:")).any(names_a_place)
}

pub(super) fn read(lines: &mut Lines) -> Result<Vec<Profile>, Error> {
    let mut profiles = Vec::new();
    while !lines.peek(1)?.is_empty() {
        profiles.extend(read_run(lines)?);
    }
    if profiles.is_empty() {
        return Err(Error::Unusable(
            "this callgrind file holds no costs. Check that the program ran to its end with \
             collection switched on, and that the file is whole."
                .into(),
        ));
    }
    Ok(profiles)
}

/// Reads up to the start of the next file, if several were joined. A run's parts are added up.
fn read_run(lines: &mut Lines) -> Result<Option<Profile>, Error> {
    let (mut header, mut body) = (Header::new(), Body::default());
    let (mut unread, mut cut_off) = (Unread::default(), false);
    while let Some((line, ended)) = lines.next_with_ending()? {
        let line = line.trim_ascii_start();
        if !ended && header.awaits_totals() && !line.starts_with(b"totals:") {
            break;
        }
        let understood = match line.first() {
            Some(b'0'..=b'9' | b'+' | b'-' | b'*') => body.read_costs(line, &header)?,
            Some(b'#' | b'v') if starts_file(line) && !body.is_empty() => {
                lines.put_back();
                if !header.is_continued_by(lines.peek(HEADER_BYTES)?) {
                    break;
                }
                lines.next()?.is_some()
            }
            // Valgrind's own messages start with `==4242==`.
            None | Some(b'#' | b'=') => true,
            Some(_) => match syntax::keyed(line) {
                Some((key, b'=', value)) => body.read_context(key, value)?,
                Some((key, _, value)) => {
                    header.read(key, value)?;
                    body.set_metric_count(header.events.len());
                    true
                }
                None => false,
            },
        };
        // Before the list of events, a line that is not understood is chatter.
        if !understood && !header.events.is_empty() {
            if ended { unread.note(lines.number()) } else { cut_off = true }
        }
    }
    if body.is_empty() || header.events.is_empty() {
        return Ok(None);
    }
    cut_off |= header.awaits_totals() || body.awaits_call_cost();
    let mut profile = body.finish(&header, cut_off);
    profile.problems.extend(unread.into_problem());
    if cut_off {
        profile
            .problems
            .push(Problem::CutOff { line: lines.number(), part: "the cost lines".into() });
    }
    Ok(Some(profile))
}

fn starts_file(line: &[u8]) -> bool {
    line.starts_with(MARKER) || line.starts_with(b"version:")
}
