//! The callgrind format, which cachegrind, Xdebug and others write too.

mod arcs;
mod batch;
mod body;
mod graph;
mod header;
mod names;
mod parts;
mod syntax;

use callsight_profile::{Problem, Profile};

use self::batch::Batch;
use self::body::Body;
use self::header::Header;
pub(crate) use self::parts::PartId;
use super::shared::trimmed_lines;
use crate::Error;
use crate::io::Lines;
use crate::io::Unread;

const MARKER: &[u8] = b"# callgrind format";
/// How far to look ahead for the header lines that name the process and thread.
pub(crate) const HEADER_BYTES: usize = 4 << 10;
/// The most text of one batch. It is small enough for the parsed lines to stay in the cache.
const BATCH_BYTES: usize = 8 << 10;

#[inline(never)]
pub(super) fn claims(head: &[u8]) -> bool {
    let names_a_place =
        |line: &[u8]| matches!(syntax::keyed(line), Some((b"fn" | b"fl" | b"ob", b'=', _)));
    let lines = || trimmed_lines(head).map(<[u8]>::trim_ascii_start);
    lines().any(|line| line == MARKER)
        || lines().skip_while(|line| !line.starts_with(b"events:")).any(names_a_place)
}

pub(super) fn read(lines: &mut Lines) -> Result<Vec<Profile>, Error> {
    let mut profiles = Vec::new();
    while !lines.peek(1)?.is_empty() {
        profiles.extend(Run::read(lines)?);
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

/// One run of a program. Concatenated files give one run each, unless they are parts of the same.
struct Run {
    header: Header,
    body: Body,
    batch: Batch,
    unread: Unread,
    cut_off: bool,
}

impl Run {
    fn read(lines: &mut Lines) -> Result<Option<Profile>, Error> {
        let mut run = Self {
            header: Header::new(),
            body: Body::default(),
            batch: Batch::default(),
            unread: Unread::default(),
            cut_off: false,
        };
        while run.read_some(lines)? {}
        let Self { header, body, batch, unread, cut_off } = run;
        if body.is_empty() || header.events.is_empty() {
            return Ok(None);
        }
        let cut_off = cut_off || header.awaits_totals() || body.awaits_call_cost();
        let mut profile = body.finish(&header, cut_off)?;
        if batch.any_negative {
            profile.problems.push(Problem::Missing(
                "Negative costs, such as memory that was freed, are counted as zero.".into(),
            ));
        }
        profile.problems.extend(unread.into_problem());
        if cut_off {
            let part = "the cost lines".into();
            profile.problems.push(Problem::CutOff { line: lines.number(), part });
        }
        Ok(Some(profile))
    }

    /// Reads a batch of the body's lines, and one more line of any kind. Returns whether the run continues after them.
    #[inline(never)]
    fn read_some(&mut self, lines: &mut Lines) -> Result<bool, Error> {
        let (text, before) = (lines.buffered_lines(BATCH_BYTES), lines.number());
        let length = self.batch.parse(text, &self.header);
        let has_events = !self.header.events.is_empty();
        let count = self.body.read(&self.batch, text, &self.header, &mut |position| {
            if has_events {
                self.unread.note(before + u64::from(position) + 1);
            }
        })?;
        lines.advance(length, count.into());

        let Some((line, ended)) = lines.next_with_ending()? else { return Ok(false) };
        let line = line.trim_ascii_start();
        if !ended
            && self.header.awaits_totals()
            && !line.starts_with(b"totals:")
            && !line.starts_with(b"summary:")
        {
            return Ok(false);
        }
        if starts_file(line) && !self.body.is_empty() {
            lines.put_back();
            let next = PartId::of(lines.peek(HEADER_BYTES)?);
            if !next.continues(self.body.parts.ids().chain([&self.header.part])) {
                return Ok(false);
            }
            lines.next()?;
        } else if !self.read_line(line)? && has_events {
            if ended { self.unread.note(lines.number()) } else { self.cut_off = true }
        }
        Ok(true)
    }

    /// Reads one line, and returns whether it was understood.
    fn read_line(&mut self, line: &[u8]) -> Result<bool, Error> {
        if self.batch.parse(line, &self.header) > 0 {
            let mut understood = true;
            self.body.read(&self.batch, line, &self.header, &mut |_| understood = false)?;
            return Ok(understood);
        }
        let Some((key, b':', value)) = syntax::keyed(line) else {
            // Valgrind's own messages start with `==4242==`.
            return Ok(matches!(line, [] | [b'#' | b'=', ..]));
        };
        if matches!(key, b"part" | b"thread") {
            self.body.end_part(&self.header)?;
        }
        self.header.read(key, value)?;
        self.body.set_metric_count(self.header.events.len());
        Ok(true)
    }
}

fn starts_file(line: &[u8]) -> bool {
    line.starts_with(MARKER) || line.starts_with(b"version:")
}
