//! A count and a stack on each line, innermost frame first, from the first gdbprof and pt-pmp.
//!
//! ```text
//! 27      poll->None->wait_for_reply->main
//!     187 read(libc.so.6),fetch(net.c:35),main
//! ```

use std::ops::RangeInclusive;

use bstr::ByteSlice;
use callsight_profile::{Cursor, Limit, Metric, Problem};
use hashbrown::{HashMap, HashSet};
use nom::Parser;
use nom::sequence::{delimited, preceded, terminated};

use crate::Error;
use crate::formats::shared::samples::{Callee, Place, Samples};
use crate::io::tokens::{count, file_and_line, gap, literal, skip_gap, words};
use crate::io::{Unread, whole_number};
use crate::pasted::{Found, Reader, bracket_step, is_whole_name, keep};

/// How many frames a run without a summary line needs. Fewer are more likely code or prose.
const CONVINCING: usize = 4;

/// Mail programs and terminals do not wrap lines that are narrower than this, and usually wrap at one of these.
const NARROWEST_WRAP: usize = 60;
const USUAL_WRAPS: [usize; 8] = [70, 72, 75, 76, 78, 79, 80, 132];
/// How far to look for the bracket that closes a name's arguments.
const LONGEST_NAME: usize = 2000;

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
    /// Consecutive lines with a count and a single name, or a damaged chain, each after its line number.
    /// They count as rows only if a definite row follows directly.
    undecided: Vec<(u64, u64, Vec<u8>)>,
    last_undecided: u64,
    last_row: Option<Row>,
    /// The width at which a line was last wrapped.
    wrap: usize,
    /// Whether the text ends without a line end.
    ends_in_line: bool,
    frames: Vec<Callee>,
}

/// A row that the next line may continue.
struct Row {
    samples: u64,
    /// Empty if the line was wrapped after the count.
    chain: Vec<u8>,
    lines: RangeInclusive<u64>,
    /// The width of its last line.
    width: usize,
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
    /// The outermost frames of its stacks, and whether that of the last stack is new among them.
    outermost: HashSet<Vec<u8>>,
    ends_strangely: bool,
    is_cut_off: bool,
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
            self.add_last_row()?;
            self.end_run()?;
            self.run.stated_samples = Some(samples);
            self.extend_run(Style::Arrows, number)?;
        } else if let Ok((_, thread)) =
            preceded(literal("THREAD NUM: "), count).parse_complete(text)
        {
            self.add_last_row()?;
            self.extend_run(Style::Arrows, number)?;
            self.run.thread_number = Some(thread);
        } else {
            let Some((samples, chain)) = row(text) else { return Ok(false) };
            self.add_last_row()?;
            if style_of(chain, self.style_above(number)).is_none() {
                return Ok(false);
            }
            self.last_row = Some(Row {
                samples,
                chain: chain.to_vec(),
                lines: number..=number,
                width: line.trim_ascii_end().len(),
            });
        }
        Ok(true)
    }

    fn lack_line_end(&mut self) {
        self.ends_in_line = true;
    }

    fn go_on(&mut self, line: &[u8], number: u64) -> bool {
        let piece = line.trim_ascii();
        let Some(row) =
            self.last_row.as_mut().filter(|row| row.lines.end() + 1 == number && !piece.is_empty())
        else {
            return false;
        };
        // A lone word is the end of a name only if the line above is as wide as wrapped lines are.
        let has_frames = frames(piece, Style::Commas).nth(1).is_some() || piece.contains_str("->");
        let is_full = row.width >= NARROWEST_WRAP && has_frames
            || row.width == self.wrap
            || self.wrap == 0 && USUAL_WRAPS.contains(&row.width);
        let is_code = piece.iter().all(|byte| byte.is_ascii_graphic() && !b"`#=\"".contains(byte))
            && !piece.starts_with(b"--");
        let is_more = is_code && (row.chain.is_empty() || is_full && row.width >= NARROWEST_WRAP);
        if is_more {
            self.wrap = if row.chain.is_empty() { self.wrap } else { row.width };
            row.chain.extend_from_slice(piece);
            (row.lines, row.width) = (*row.lines.start()..=number, line.trim_ascii_end().len());
        }
        is_more
    }

    fn pass(&mut self, line: &[u8], number: u64) -> Result<(), Error> {
        self.add_last_row()?;
        let text = skip_gap(line).trim_ascii_end();
        self.last_row = whole_number(text).map(|samples| Row {
            samples,
            chain: Vec::new(),
            lines: number..=number,
            width: 0,
        });
        let Some((samples, name)) = row(text) else { return Ok(()) };
        if self.run.style.is_some() && self.run.last_line + 1 == number {
            self.run.unread.note(number);
            self.run.last_line = number;
        } else if !name.contains(&b' ')
            || name
                .split(|byte| b" \t<".contains(byte))
                .next()
                .is_some_and(|start| style_of(start, None).is_some())
        {
            if self.last_undecided + 1 != number {
                self.undecided.clear();
            }
            self.undecided.push((number, samples, name.to_owned()));
            self.last_undecided = number;
        }
        Ok(())
    }

    fn finish(&mut self, last_line: u64, found: &mut Vec<Found>) -> Result<(), Error> {
        self.add_last_row()?;
        self.run.is_cut_off =
            self.ends_in_line && self.run.last_line == last_line && self.run.ends_strangely;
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
    /// The style of the row straight above the line `number`.
    fn style_above(&self, number: u64) -> Option<Style> {
        self.run.style.filter(|_| self.run.last_line + 1 == number)
    }

    fn add_last_row(&mut self) -> Result<(), Limit> {
        let Some(Row { samples, chain, lines, .. }) = self.last_row.take() else { return Ok(()) };
        let (first, last) = lines.into_inner();
        let above = self.style_above(first);
        let Some(style) = style_of(&chain, above).filter(|_| !chain.is_empty()) else {
            if above.is_some() {
                self.run.ends_strangely = true;
                self.run.unread.note(first);
                self.run.last_line = last;
            }
            return Ok(());
        };
        self.extend_run(style, last)?;
        if self.last_undecided + 1 == first {
            for (line, samples, name) in std::mem::take(&mut self.undecided) {
                if words(&name).nth(1).is_some() {
                    self.run.unread.note(line);
                } else {
                    self.add(samples, &name, style)?;
                }
            }
        }
        self.add(samples, &chain, style)
    }

    /// Extends the current run to line `number`, or starts a new run if the style has changed.
    fn extend_run(&mut self, style: Style, number: u64) -> Result<(), Limit> {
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
        let Run {
            samples, threads, thread_number, plain_frames, outermost, ends_strangely, ..
        } = &mut self.run;
        self.frames.clear();
        let mut last = chain;
        for frame in frames(chain, style) {
            last = frame;
            if self.frames.len() >= Limit::DEPTH {
                return Err(Limit::Depth);
            }
            *plain_frames += usize::from(*plain_frames < CONVINCING && !frame.contains(&b' '));
            let (name, place) = split_place(frame);
            self.frames.push(samples.frame(name, [place, None])?.callee);
        }
        // Threads start in a few functions, so a stack that ends in another may have lost its end.
        let is_start = || {
            ["main", "_start", "clone", "clone3", "start_thread", "??"]
                .iter()
                .any(|name| split_place(last).0 == name.as_bytes())
        };
        *ends_strangely =
            !outermost.contains(last) && outermost.insert(last.to_vec()) && !is_start()
                || chain.ends_with(b",");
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
            style,
            first_line,
            last_line,
            stated_samples,
            plain_frames,
            samples,
            unread,
            is_cut_off,
            ..
        } = std::mem::take(&mut self.run);
        // A summary line without rows is not enough: later versions print it above a tree too.
        let is_credible =
            samples.count > 0.0 && (stated_samples.is_some() || plain_frames >= CONVINCING);
        let Some(style) = style.filter(|_| is_credible) else { return Ok(()) };
        let is_short = stated_samples.is_some_and(|stated| samples.count < stated as f64);
        let format = if style == Style::Arrows { "gdbpmp" } else { "gdb" };
        let mut profile = samples.into_profile(format, Metric::samples())?;
        if is_short || is_cut_off {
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
    match text {
        // Ada and assembly have names like `3way_merge`, but `3rd` and `4x` are prose.
        [b'0'..=b'9', ..] => text
            .split(|&byte| byte == b',' || byte == b' ')
            .next()
            .is_some_and(|name| name.iter().filter(|byte| byte.is_ascii_alphabetic()).count() > 2),
        _ => {
            text.first()
                .is_some_and(|&byte| byte.is_ascii_alphabetic() || b"_?~.(<".contains(&byte))
                || text.starts_with(b"::")
        }
    }
}

/// The style of a chain, given that of the row straight above it.
fn style_of(chain: &[u8], above: Option<Style>) -> Option<Style> {
    // To rule out prose, allow spaces only in names that look like C++.
    let is_name = |frame: &[u8]| {
        let is_cpp =
            || frame.starts_with(b"operator") || frame.iter().any(|byte| b"<(".contains(byte));
        starts_as_name(frame) && (!frame.contains(&b' ') || is_cpp()) && is_whole_name(frame)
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
        let first = memchr::memchr_iter(mark, rest).find(is_separator);
        let Some(at) = first.and_then(|first| {
            if style == Style::Commas { comma_after_brackets(rest, first) } else { Some(first) }
        }) else {
            return (!rest.is_empty()).then_some(rest);
        };
        chain = &rest[at + separator.len()..];
        Some(&rest[..at])
    })
}

/// The comma that ends the first frame. That is the `first` one, unless it is between brackets that close, as in
/// `Queue<Job,Lock>::take`.
fn comma_after_brackets(chain: &[u8], first: usize) -> Option<usize> {
    let mut depth = 0;
    for at in 0..chain.len().min(first + LONGEST_NAME) {
        depth += bracket_step(chain, at);
        match chain[at..] {
            [b',', b',', ..] => return Some(first),
            [b',', ..] if depth <= 0 && at >= first => return Some(at),
            [_] if depth <= 0 => return None,
            _ => {}
        }
    }
    Some(first)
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
