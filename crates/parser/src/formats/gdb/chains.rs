//! A count and a stack on each line, innermost frame first, from the first gdbprof and pt-pmp.
//!
//! ```text
//! 27      poll->None->wait_for_reply->main
//!     187 read(libc.so.6),fetch(net.c:35),main
//! ```

use bstr::ByteSlice;
use callsight_profile::{Cursor, Limit, Metric, Problem};
use hashbrown::HashMap;
use nom::Parser;
use nom::sequence::{delimited, preceded, terminated};

use super::frame::Place;
use super::samples::{Callee, Samples, StackFrame};
use crate::Error;
use crate::io::Unread;
use crate::io::tokens::{count, file_and_line, gap, literal, skip_gap};
use crate::pasted::{Found, Reader, keep};

/// How many frames a run without a summary line needs. Fewer are more likely code or prose.
const CONVINCING: usize = 4;

/// What separates the frames: gdbprof's `->` or pt-pmp's commas.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Arrows,
    Commas,
}

/// Reads each run of one-line stacks in a text as a profile.
#[derive(Default)]
pub(crate) struct Chains {
    found: Vec<(Style, Found)>,
    run: Run,
    /// Consecutive lines with a count and a single name. They count as rows only if a definite row
    /// follows directly.
    undecided: Vec<(u64, Vec<u8>)>,
    last_undecided: u64,
    frames: Vec<Callee>,
}

#[derive(Default)]
struct Run {
    /// `None` until a line shows that this is a profile.
    style: Option<Style>,
    first_line: u64,
    last_line: u64,
    stated_samples: Option<u64>,
    /// Frames without spaces, counted up to [`CONVINCING`].
    plain_frames: usize,
    samples: Samples,
    thread_number: Option<u64>,
    threads: HashMap<Option<u64>, Cursor>,
    unread: Unread,
}

impl Reader for Chains {
    fn take(&mut self, line: &[u8], number: u64) -> Result<bool, Error> {
        let text = skip_gap(line).trim_ascii_end();
        let mut summary =
            delimited(literal("Profiling complete with "), count, literal(" samples"));
        if let Ok((_, samples)) = summary.parse_complete(text) {
            self.end_run()?;
            self.run.stated_samples = Some(samples);
            self.go_on(Style::Arrows, number)?;
        } else if let Ok((_, thread)) =
            preceded(literal("THREAD NUM: "), count).parse_complete(text)
        {
            self.go_on(Style::Arrows, number)?;
            self.run.thread_number = Some(thread);
        } else {
            let Some((samples, chain)) = row(text) else { return Ok(false) };
            let adjacent = self.run.style.filter(|_| self.run.last_line + 1 == number);
            let Some(style) = style_of(chain, adjacent) else { return Ok(false) };
            self.go_on(style, number)?;
            if self.last_undecided + 1 == number {
                for (samples, name) in std::mem::take(&mut self.undecided) {
                    self.add(samples, &name, style)?;
                }
            }
            self.add(samples, chain, style)?;
        }
        Ok(true)
    }

    fn pass(&mut self, line: &[u8], number: u64) -> Result<(), Error> {
        let Some((samples, name)) = row(skip_gap(line).trim_ascii_end()) else { return Ok(()) };
        if self.run.style.is_some() && self.run.last_line + 1 == number {
            self.run.unread.note(number);
            self.run.last_line = number;
        } else if !name.contains(&b' ') {
            if self.last_undecided + 1 != number {
                self.undecided.clear();
            }
            self.undecided.push((samples, name.to_owned()));
            self.last_undecided = number;
        }
        Ok(())
    }

    fn finish(&mut self, _last_line: u64, found: &mut Vec<Found>) -> Result<(), Error> {
        self.end_run()?;
        // If the text has another kind of report, drop comma-separated runs as probable prose.
        let is_alone = found.is_empty();
        let credible =
            self.found.drain(..).filter(|(style, _)| is_alone || *style == Style::Arrows);
        found.extend(credible.map(|(_, found)| found));
        Ok(())
    }
}

impl Chains {
    /// Extends the current run to line `number`, or starts a new run if the style has changed.
    fn go_on(&mut self, style: Style, number: u64) -> Result<(), Limit> {
        if self.run.style.is_some_and(|known| known != style) {
            self.end_run()?;
        }
        if self.run.style.replace(style).is_none() {
            self.run.first_line = number;
        }
        self.run.last_line = number;
        Ok(())
    }

    fn add(&mut self, count: u64, chain: &[u8], style: Style) -> Result<(), Limit> {
        let Run { samples, threads, thread_number, plain_frames, .. } = &mut self.run;
        self.frames.clear();
        for frame in frames(chain, style) {
            if self.frames.len() >= Limit::DEPTH {
                return Err(Limit::Depth);
            }
            *plain_frames += usize::from(*plain_frames < CONVINCING && !frame.contains(&b' '));
            let (name, place) = split_place(frame);
            let mut frame = StackFrame::from(samples.callee(name)?);
            if let Some(place) = place {
                samples.locate(&mut frame, &place)?;
            }
            self.frames.push(frame.callee);
        }
        let thread = match threads.get(thread_number) {
            Some(&thread) => thread,
            None => samples.thread(b"", *thread_number)?,
        };
        threads.insert(*thread_number, thread);
        let unknown: &[u8] = if style == Style::Arrows { b"None" } else { b"??" };
        samples.add(thread, &self.frames, unknown, count as f64).map(drop)
    }

    fn end_run(&mut self) -> Result<(), Limit> {
        let Run {
            style, first_line, last_line, stated_samples, plain_frames, samples, unread, ..
        } = std::mem::take(&mut self.run);
        // A summary line without rows is not enough: later versions print it above a tree too.
        let is_credible =
            samples.count > 0.0 && (stated_samples.is_some() || plain_frames >= CONVINCING);
        let Some(style) = style.filter(|_| is_credible) else { return Ok(()) };
        let is_short = stated_samples.is_some_and(|stated| samples.count < stated as f64);
        let format = if style == Style::Arrows { "gdbpmp" } else { "gdb" };
        let mut profile = samples.into_profile(format, Metric::samples())?;
        if is_short {
            profile
                .problems
                .push(Problem::CutOff { line: last_line, part: "the list of stacks".to_owned() });
        }
        profile.problems.extend(unread.into_problem());
        keep(&mut self.found, (style, Found { first_line, profile }))
    }
}

fn row(text: &[u8]) -> Option<(u64, &[u8])> {
    let (chain, samples) = terminated(count, gap).parse_complete(text).ok()?;
    starts_as_name(chain).then_some((samples, chain))
}

fn starts_as_name(text: &[u8]) -> bool {
    text.first().is_some_and(|&byte| byte.is_ascii_alphabetic() || b"_?~.(<".contains(&byte))
}

/// The style of a chain, given that of the row straight above it.
fn style_of(chain: &[u8], above: Option<Style>) -> Option<Style> {
    // To rule out prose, allow spaces only in names that look like C++.
    let is_name = |frame: &[u8]| {
        let is_cpp =
            || frame.starts_with(b"operator") || frame.iter().any(|byte| b"<(".contains(byte));
        starts_as_name(frame) && (!frame.contains(&b' ') || is_cpp())
    };
    let fits = |style| frames(chain, style).all(is_name);
    let opens = |style| {
        let is_plain = |frame: &[u8]| !frame.contains(&b' ');
        frames(chain, style).filter(|frame| is_plain(frame)).nth(1).is_some() && fits(style)
    };
    above
        .filter(|&style| fits(style))
        .or_else(|| [Style::Arrows, Style::Commas].into_iter().find(|&style| opens(style)))
}

/// Splits a chain into its frames, innermost first.
fn frames(mut chain: &[u8], style: Style) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let rest = std::mem::take(&mut chain);
        let (separator, mark) =
            if style == Style::Arrows { (&b"->"[..], b'-') } else { (&b","[..], b',') };
        // pt-pmp keeps the first word of a name, which can end in a comma: `pair<int,,main`.
        let is_separator = |&at: &usize| match (style, rest[at..].strip_prefix(separator)) {
            (_, None) | (Style::Commas, Some([b' ' | b',', ..])) => false,
            (Style::Arrows, _) => !rest[..at].ends_with(b"operator"),
            (Style::Commas, _) => true,
        };
        let Some(at) = memchr::memchr_iter(mark, rest).find(is_separator) else {
            return (!rest.is_empty()).then_some(rest);
        };
        chain = &rest[at + separator.len()..];
        Some(&rest[..at])
    })
}

/// Splits the place off `read(libc.so.6)` or `fetch(net.c:35)`, but leaves `refine(int)` whole.
fn split_place(frame: &[u8]) -> (&[u8], Option<Place<'_>>) {
    let Some((name, inside)) =
        frame.strip_suffix(b")").and_then(|frame| frame.rsplit_once_str("("))
    else {
        return (frame, None);
    };
    match file_and_line(inside) {
        Some((file, line)) => (name, Some(Place::Source(file, line))),
        None if inside.contains_str(".so") => (name, Some(Place::Library(inside))),
        None => (frame, None),
    }
}
