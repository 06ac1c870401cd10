//! The text of `perf script`: per sample a header, its frames innermost first, and a blank line.

pub(super) mod events;
mod frames;
mod samples;
mod syntax;

use bstr::ByteSlice;
use callsight_profile::{Problem, Profile};

use self::samples::Samples;
use super::shared::trimmed_lines;
use crate::Error;
use crate::io::Lines;
use crate::io::Unread;

#[inline(never)]
pub(super) fn claims(head: &[u8]) -> bool {
    // `--header` prints a line per CPU, which can fill the head.
    if head.starts_with(b"# ========") && head.contains_str("# perf version") {
        return !head.contains_str("# Event count");
    }
    // A header has a word that ends in a colon, and frames without one start with a tab.
    let ends_word = |at: usize| head.get(at + 1).is_none_or(u8::is_ascii_whitespace);
    if !head.contains(&b'\t') && !memchr::memchr_iter(b':', head).any(ends_word) {
        return false;
    }
    let (mut evidence, mut others, mut after_header) = (0, 0, false);
    for line in trimmed_lines(head).filter(|line| !line.is_empty() && !line.starts_with(b"#")) {
        let header = syntax::header(line);
        // The numbers of `cat -n` look like addresses, but a tab follows them.
        let is_frame = !line.trim_ascii_start().contains(&b'\t')
            && (line[0].is_ascii_whitespace() || line.ends_with(b")"))
            && syntax::frame(line).is_some();
        let is_padded = line[0] == b'\t' && syntax::has_padded_address(line);
        let is_tracepoint =
            header.thread.is_some() && header.time.is_some() && header.event.contains(&b':');
        if header.certain && (is_side_band(line) || is_tracepoint || header.frame_text().is_some())
            || is_frame && (after_header || is_padded)
        {
            evidence += 1;
        } else if !header.certain && !(after_header && line.starts_with(b"  ")) {
            others += 1;
        }
        let is_source = line.starts_with(b"  ") && line.trim_ascii().split_str(" ").count() < 3;
        after_header = header.certain || after_header && (is_frame || is_source);
    }
    evidence > 0 && others <= 2 * evidence + 8
}

#[inline(never)]
pub(super) fn has_only_bare_samples(head: &[u8]) -> bool {
    let lines = || trimmed_lines(head).filter(|line| !line.is_empty() && !line.starts_with(b"#"));
    let count = lines().count();
    let mut others = lines().filter(|line| syntax::bare_sample(line).is_none());
    let few = others.by_ref().take(count / 10).count();
    others.next().is_none() && count - few > 2
}

/// Whether a line is a `PERF_RECORD_…` event and not a sample, as `--show-task-events` prints.
fn is_side_band(line: &[u8]) -> bool {
    memchr::memchr_iter(b'P', line).any(|at| line[at..].starts_with(b"PERF_RECORD_"))
}

pub(super) fn read(lines: &mut Lines) -> Result<Vec<Profile>, Error> {
    let mut reader = Reader {
        samples: Samples::new(),
        possible_header: Vec::new(),
        begun: false,
        unread: Unread::default(),
        cut_off: false,
    };
    while reader.read_some(lines)? {}
    let cut_off = reader.cut_off || reader.samples.seems_unfinished();
    let mut profile = reader.samples.finish()?;
    profile.problems.extend(reader.unread.into_problem());
    if cut_off {
        profile.problems.push(Problem::CutOff { line: lines.number(), part: "a sample".into() });
    }
    Ok(vec![profile])
}

/// Whether a line that has no line end seems whole, in a file whose frames end in a module.
fn can_end_file(line: &[u8]) -> bool {
    let text = syntax::without_fields(line);
    text.is_empty()
        || text.ends_with(b")")
        || line.starts_with(b"  ") && syntax::source_line(line).is_some()
}

struct Reader {
    samples: Samples,
    /// The previous line, if it counts as a header only when frames follow it.
    possible_header: Vec<u8>,
    /// Whether a header with a time or an event has been read. Other text before it is ignored.
    begun: bool,
    unread: Unread,
    cut_off: bool,
}

impl Reader {
    /// Reads the frames that the cache predicts, and one more line. Returns whether more may
    /// follow.
    #[inline(never)]
    fn read_some(&mut self, lines: &mut Lines) -> Result<bool, Error> {
        while let Some(frame) = self.samples.frames.take_expected(lines) {
            self.samples.push_frame(frame)?;
        }
        let Some((line, ended)) = lines.next_with_ending()? else { return Ok(false) };
        if !ended && self.samples.frames.any_module && !can_end_file(line) {
            self.cut_off = true;
        } else if !self.read_line(line)? {
            self.unread.note(lines.number());
        }
        Ok(ended)
    }

    /// Reads one line, and returns whether it was understood.
    #[inline]
    fn read_line(&mut self, line: &[u8]) -> Result<bool, Error> {
        if line.starts_with(b"\t") && self.read_frame(line)? {
            return Ok(true);
        }
        // Further fields take the place of the blank line after a stack.
        if line.trim_ascii_start().is_empty()
            || self.samples.has_frames() && syntax::are_fields(line)
        {
            self.possible_header.clear();
            self.samples.end()?;
            return Ok(true);
        }
        let header = syntax::header(line);
        // `-F +srccode` prints source after a bar.
        if line.starts_with(b"#") && !header.certain
            || matches!(line, [b'#', b' ', ..] | [b'|', b'0'..=b'9', ..])
        {
            return Ok(true);
        }
        if is_side_band(line) {
            self.samples.end()?;
        } else if header.certain {
            self.begun = true;
            self.possible_header.clear();
            // A sample of unknown weight is left out, and its frames are then reported too.
            return self.samples.start(&header);
        } else if !self.begun
            && !self.samples.has_frames()
            && (self.possible_header.is_empty() || syntax::frame(line).is_none())
            && let Some(sample) = syntax::bare_sample(line)
        {
            self.samples.start(&sample)?;
        } else if line[0].is_ascii_whitespace() {
            return self.read_indented(line);
        } else if self.begun {
            // A frame that lost its indentation in a web page.
            return Ok(line.trim_ascii_end().ends_with(b")") && self.read_frame(line)?);
        } else {
            self.samples.end()?;
            line.clone_into(&mut self.possible_header);
        }
        Ok(true)
    }

    /// Reads a frame whose tab became spaces, or a source line such as `  sorter.c:14` or
    /// `  libc.so.6[3f96f]`.
    fn read_indented(&mut self, line: &[u8]) -> Result<bool, Error> {
        let is_source = line.starts_with(b"  ") && line.get(2).is_some_and(|&byte| byte != b' ');
        if (self.samples.is_open() || !is_source) && self.read_frame(line)? {
            return Ok(true);
        }
        if is_source && self.samples.is_open() {
            self.samples.note_source(line)?;
            return Ok(true);
        }
        Ok(!self.begun && !self.samples.has_frames())
    }

    #[inline]
    fn read_frame(&mut self, line: &[u8]) -> Result<bool, Error> {
        if !self.samples.is_open() {
            // In a file that has headers, frames without one belong to no known event.
            if self.begun || syntax::frame(line).is_none() {
                return Ok(false);
            }
            self.samples.start(&syntax::header(&self.possible_header))?;
        }
        let Some(frame) = self.samples.frames.read(line)? else { return Ok(false) };
        self.samples.push_frame(frame)?;
        Ok(true)
    }
}
