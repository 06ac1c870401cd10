//! The samples of Austin, a profiler for Python. They are folded stacks that start with a process and a thread.
//!
//! ```text
//! # mode: wall
//! P7567;T0:7567;squares.py:<module>:12;squares.py:fib:5 20113
//! ```

use bstr::ByteSlice;
use callsight_profile::{Cursor, Limit, Metric, Problem, Profile, ScaledMetric};
use hashbrown::HashMap;
use nom::Parser;

use super::shared::samples::{Place, Samples, StackFrame};
use super::shared::trimmed_lines;
use crate::Error;
use crate::io::tokens::{count, file_and_line, hexadecimal, literal, split_parentheses};
use crate::io::{Lines, Unread, decimal, whole_number};
use crate::pasted::ends_in_columns;

#[inline(never)]
pub(super) fn claims(head: &[u8]) -> bool {
    trimmed_lines(head).take(50).any(|line| sample(line.trim_ascii_start()).is_some())
}

struct Sample<'a> {
    thread: &'a [u8],
    frames: &'a [u8],
    figure: f64,
}

/// Parses a line. Its figure is microseconds or bytes; of the three that `--full` writes, it is the time.
fn sample(line: &[u8]) -> Option<Sample<'_>> {
    let (stack, figures) =
        line.rsplit_once_str(" ").filter(|(stack, _)| !ends_in_columns(stack))?;
    let (rest, _) = (literal("P"), count, literal(";T"), hexadecimal).parse_complete(stack).ok()?;
    let frames = rest.split_once_str(";").map_or(&b""[..], |(_, frames)| frames);
    let thread = stack[..stack.len() - frames.len()].trim_end_with(|letter| letter == ';');
    Some(Sample { thread, frames, figure: decimal(figures.split_str(",").next()?)? })
}

#[derive(Default)]
struct Reader {
    samples: Samples,
    threads: HashMap<Vec<u8>, Cursor>,
    /// The frames by their text, since nearly all repeat.
    frames: HashMap<Vec<u8>, StackFrame>,
    mode: Vec<u8>,
    interval: Option<f64>,
}

pub(super) fn read(lines: &mut Lines) -> Result<Vec<Profile>, Error> {
    let (mut reader, mut unread, mut is_cut_off) = (Reader::default(), Unread::default(), false);
    while let Some((line, is_ended)) = lines.next_with_ending()? {
        let line = line.trim_ascii();
        match sample(line) {
            Some(sample) => reader.add(&sample)?,
            None if line.starts_with(b"P") && !reader.threads.is_empty()
                || line.contains(&b';') =>
            {
                if is_ended {
                    unread.note(lines.number())
                } else {
                    is_cut_off = true
                }
            }
            None => match line.split_once_str(": ") {
                Some((b"# mode", mode)) => reader.mode = mode.to_vec(),
                Some((b"# interval", interval)) => {
                    reader.interval = decimal(interval).filter(|&interval| interval > 0.0)
                }
                _ => {}
            },
        }
    }
    let metric = match &reader.mode[..] {
        b"memory" => ScaledMetric {
            metric: Metric {
                has_plain_weights: true,
                ..ScaledMetric::new("allocated", "bytes").metric
            },
            per_unit: 1.0,
        },
        _ => ScaledMetric { metric: Metric::time(reader.interval), per_unit: 1e6 },
    };
    let format =
        if matches!(&reader.mode[..], b"cpu" | b"memory") { "austin-cpu" } else { "austin" };
    let mut profile =
        Profile { metrics: Vec::new(), ..reader.samples.into_profile(format, Metric::samples())? };
    ScaledMetric::apply(vec![metric], &mut profile);
    profile.problems.extend(unread.into_problem());
    profile.problems.extend(
        is_cut_off.then(|| Problem::CutOff { line: lines.number(), part: "a stack".into() }),
    );
    Ok(vec![profile])
}

impl Reader {
    #[inline(never)]
    fn add(&mut self, sample: &Sample) -> Result<(), Limit> {
        let mut at = match self.threads.get(sample.thread) {
            Some(&thread) => thread,
            None => {
                let (process, thread) = sample.thread.split_once_str(";T").unwrap_or_default();
                let number = thread.rsplit_str(":").next().and_then(whole_number);
                *self
                    .threads
                    .entry(sample.thread.to_vec())
                    .or_insert(self.samples.thread(&[b"process ", &process[1..]].concat(), number)?)
            }
        };
        // Austin 2 writes each frame's line as a frame of its own, such as `L12`.
        let is_line = |text: &[u8]| matches!(text.strip_prefix(b"L").map(count), Some(Ok(([], _))));
        for text in sample.frames.split_str(";").filter(|text| !text.is_empty() && !is_line(text)) {
            if !self.frames.contains_key(text) {
                let (name, place) = frame(text);
                self.frames.insert(text.to_vec(), self.samples.frame(name, [place, None])?);
            }
            at = self.samples.child(at, &self.frames[text])?;
        }
        // Memory that is freed counts for nothing.
        self.samples.stacks.add(at, 0, sample.figure.max(0.0));
        Ok(())
    }
}

/// Splits `squares.py:fib:5`, `:GC:` or Austin 2's `fib (squares.py)`.
fn frame(text: &[u8]) -> (&[u8], Option<Place<'_>>) {
    match file_and_line(text).and_then(|(rest, line)| Some((rest.rsplit_once_str(":")?, line))) {
        Some(((file, name), line)) => {
            (name, (!file.is_empty()).then_some(Place::Source(file, line)))
        }
        None => (
            split_parentheses(text)
                .map_or(text.trim_with(|letter| letter == ':'), |(name, _)| name),
            None,
        ),
    }
}
