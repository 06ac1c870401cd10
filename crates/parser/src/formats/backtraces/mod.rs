//! Backtraces from debuggers and stack dumpers. Each is one sample of its thread.
//!
//! `header` and `frame` know each tool's lines, and this file puts them together. `chains` and `counted` read
//! stacks that a tool has added up already.

mod chains;
mod counted;
mod frame;
mod header;
mod lock;

use callsight_profile::{Cursor, Interner, Limit, Metric, Problem, Sample};
use hashbrown::{HashMap, HashSet};

pub(crate) use self::chains::Chains;
pub(crate) use self::counted::CountedStacks;
use self::frame::Frame;
use self::header::{Dialect, Header, header};
use super::shared::samples::{Callee, Place, Samples, StackFrame};
use crate::Error;
use crate::io::Unread;
use crate::io::tokens::words;
use crate::pasted::{Found, Reader};

/// A name that is wrapped onto more lines than this is taken as it stands on the first.
const MOST_PIECES: u64 = 40;

/// Reads all the backtraces in a text as one profile.
#[derive(Default)]
pub(crate) struct Backtraces {
    first_line: Option<u64>,
    samples: Samples,
    /// The threads by their header's key. `None` is for headerless backtraces.
    threads: HashMap<Option<(Option<u64>, u64)>, Cursor>,
    dialect: Dialect,
    /// Whether lldb has said that the process stopped. It then shows the top frame of each thread.
    is_attaching: bool,
    stack: Stack,
    wrapped: Option<Wrapped>,
    /// The round of sampling in which each thread was last seen, and the current round.
    round: (HashMap<Cursor, f64>, f64),
    /// gdb's numbers for the last two threads. It counts down to 1, so they show if more are due.
    countdown: [u64; 2],
    /// The line of the last header or frame, and whether the text is cut off if it ends there.
    last: (u64, bool),
    outermost: HashSet<Callee>,
    locks: Interner,
    incomplete_stacks: u64,
    unread: Unread,
}

/// The backtrace being read.
#[derive(Default)]
struct Stack {
    /// The key and the number in its header, if it had one.
    header: Option<((Option<u64>, u64), u64)>,
    thread_name: Vec<u8>,
    /// Innermost first.
    frames: Vec<StackFrame>,
    next_number: u64,
    /// Whether the last frame's file or library may still follow on a wrapped line.
    awaits_place: bool,
    is_incomplete: bool,
}

/// A frame whose arguments are yet to come, since gdb or a mail program wrapped its line.
struct Wrapped {
    text: Vec<u8>,
    first_length: usize,
    first_line: u64,
    last_line: u64,
}

impl Wrapped {
    fn new(line: &[u8], number: u64) -> Self {
        let text = line.trim_ascii_end().to_vec();
        Self { first_length: text.len(), text, first_line: number, last_line: number }
    }

    fn has_arguments(&self) -> bool {
        frame::frame(&self.text, Dialect::Gdb).is_some_and(|frame| !frame.arguments.is_empty())
    }
}

impl Reader for Backtraces {
    fn take(&mut self, line: &[u8], number: u64) -> Result<bool, Error> {
        let (frame, header) = match frame::frame(line, self.dialect) {
            Some(frame) => (Some(frame), None),
            None => (None, header(line)),
        };
        if frame.is_some()
            || header.is_some()
            || self.wrapped.as_ref().is_some_and(Wrapped::has_arguments)
        {
            self.finish_wrapped()?;
        }
        if let Some(frame) = frame.filter(|frame| self.expects(frame, number)) {
            if frame.is_unfinished && frame.arguments.is_empty() {
                self.wrapped = Some(Wrapped::new(line, number));
            } else {
                self.add_frame(&frame, number)?;
            }
        } else if let Some(header) = header {
            self.start_thread(&header)?;
            // Many of the JVM's own threads have no frames.
            self.last = (number, header.dialect != Dialect::Java);
        } else if header::says_process_stopped(line) {
            self.finish_wrapped()?;
            self.end_stack(false)?;
            self.is_attaching = true;
            return Ok(true);
        } else if !self.take_note(line, number)? {
            return Ok(false);
        }
        self.first_line.get_or_insert(number);
        Ok(true)
    }

    fn go_on(&mut self, line: &[u8], number: u64) -> bool {
        let is_next = |wrapped: &&mut Wrapped| {
            wrapped.last_line + 1 == number && number <= wrapped.first_line + MOST_PIECES
        };
        let Some(wrapped) = self.wrapped.as_mut().filter(is_next) else { return false };
        if line.trim_ascii().is_empty() || frame::is_damaged(line) {
            return false;
        }
        wrapped.text.push(b' ');
        wrapped.text.extend_from_slice(line.trim_ascii());
        wrapped.last_line = number;
        true
    }

    fn pass(&mut self, line: &[u8], number: u64) -> Result<(), Error> {
        self.finish_wrapped()?;
        if self.dialect == Dialect::Java
            && self.follows_last(number)
            && words(line).next() == Some(b"at")
        {
            self.unread.note(number);
            self.last = (number, true);
        }
        // gdb indents the lines that it wraps.
        self.stack.awaits_place &= line.starts_with(b" ");
        let is_innermost = words(line).next() == Some(b"#0");
        if is_innermost || self.follows_last(number) && frame::is_damaged(line) {
            self.wrapped = Some(Wrapped::new(line, number));
        }
        Ok(())
    }

    fn finish(&mut self, last_line: u64, found: &mut Vec<Found>) -> Result<(), Error> {
        self.finish_wrapped()?;
        // Once every thread has been sampled, a last stack whose outermost frame is new was
        // probably cut off.
        let is_repeat = self.samples.count >= self.threads.len().max(2) as f64;
        self.last.1 |= is_repeat
            && self
                .stack
                .frames
                .last()
                .is_some_and(|frame| !self.outermost.contains(&frame.callee));
        // A single `#0` is a profile only if the text holds nothing else.
        self.end_stack(self.threads.is_empty() && found.is_empty())?;
        let format = self.dialect.format();
        let Self { first_line, mut samples, last, incomplete_stacks, unread, locks, .. } =
            std::mem::take(self);
        samples.stacks.locks = locks.finish();
        let Some(first_line) = first_line.filter(|_| samples.count > 0.0) else { return Ok(()) };
        let mut profile = samples.into_profile(format, Metric::samples())?;
        if last == (last_line, true) {
            profile
                .problems
                .push(Problem::CutOff { line: last_line, part: "the last backtrace".to_owned() });
        }
        if incomplete_stacks > 0 {
            profile.problems.push(Problem::Missing(format!(
                "Frames are left out of {incomplete_stacks} of the backtraces, so some callers are \
                 missing or wrong. Record with `thread apply all bt` and no limit on its depth."
            )));
        }
        profile.problems.extend(unread.into_problem());
        found.push(Found { first_line, profile });
        Ok(())
    }
}

impl Backtraces {
    /// Whether `frame` fits a backtrace here. This rejects list items that only look like frames,
    /// such as `#4711 Fix the cache (size=0)`.
    fn expects(&self, frame: &Frame, line: u64) -> bool {
        match frame.number {
            Some(number) => {
                number == 0
                    || frame.has_address
                    || number == self.stack.next_number
                    || self.follows_last(line)
            }
            None => frame.has_address || self.stack.header.is_some(),
        }
    }

    /// Reads a line that says more about the frame or the header above it. Returns whether it is one.
    fn take_note(&mut self, line: &[u8], number: u64) -> Result<bool, Limit> {
        let is_innermost = self.stack.frames.len() == 1;
        if self.dialect == Dialect::Java
            && line.trim_ascii_start().starts_with(b"java.lang.Thread.State: ")
        {
            self.last.0 = number;
            return Ok(true);
        }
        let Some(last) = self.stack.frames.last_mut().filter(|_| self.wrapped.is_none()) else {
            return Ok(false);
        };
        if line.trim_ascii_start().starts_with(b"(More stack frames follow") {
            self.stack.is_incomplete = true;
        } else if let Some(lock) =
            lock::in_java_note(line).filter(|_| self.dialect == Dialect::Java)
        {
            last.lock = lock
                .filter(|_| is_innermost)
                .map(|name| self.locks.intern(&name))
                .transpose()?
                .or(last.lock);
            self.last.0 = number;
        } else if let Some(place) = frame::place(line)
            .or_else(|| frame::source_line(line))
            .filter(|_| self.stack.awaits_place)
        {
            self.samples.locate(last, &place)?;
            self.stack.awaits_place = false;
            self.last = (number, self.expects_more_threads());
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Parses the wrapped frame that was being collected, if there is one.
    fn finish_wrapped(&mut self) -> Result<(), Limit> {
        let Some(wrapped) = self.wrapped.take() else { return Ok(()) };
        let (text, line) = match wrapped.has_arguments() {
            true => (&wrapped.text[..], wrapped.last_line),
            false => (&wrapped.text[..wrapped.first_length], wrapped.first_line),
        };
        if let Some(frame) = frame::frame(text, Dialect::Gdb) {
            self.first_line.get_or_insert(wrapped.first_line);
            self.add_frame(&frame, line)?;
        } else if self.follows_last(line) {
            self.unread.note(line);
            self.last = (line, true);
        }
        Ok(())
    }

    fn start_thread(&mut self, header: &Header) -> Result<(), Limit> {
        self.end_stack(false)?;
        // Only gdb's own numbers count down.
        let is_counted = header.dialect == Dialect::Gdb && header.key != (None, header.number);
        self.countdown = [self.countdown[1], if is_counted { header.number } else { 0 }];
        (self.dialect, self.stack.header) = (header.dialect, Some((header.key, header.number)));
        header.name.clone_into(&mut self.stack.thread_name);
        Ok(())
    }

    fn add_frame(&mut self, frame: &Frame, line: u64) -> Result<(), Limit> {
        let is_innermost = match frame.number {
            Some(number) => number == 0 || frame.may_be_innermost && self.stack.next_number != 1,
            // Without numbers or headers, only other text parts one backtrace from the next.
            None => self.stack.header.is_none() && !self.follows_last(line),
        };
        if is_innermost && !self.stack.frames.is_empty() {
            self.end_stack(false)?;
        }
        let stack = &mut self.stack;
        let number = frame.number.unwrap_or(stack.next_number);
        if number < stack.next_number {
            self.unread.note(line);
            return Ok(());
        } else if stack.frames.len() >= Limit::DEPTH {
            return Err(Limit::Depth);
        }
        stack.is_incomplete |= number > stack.next_number && !is_innermost;
        stack.next_number = number.saturating_add(1);
        if frame.has_unread_end() {
            self.unread.note(line);
        }
        let lock = lock::in_arguments(frame).map(|name| self.locks.intern(name)).transpose()?;
        stack.frames.push(StackFrame {
            lock,
            ..self.samples.frame(frame.name, [frame.source, frame.library])?
        });
        stack.awaits_place = !matches!(frame.source, Some(Place::Source(..)));
        self.dialect = frame.dialect;
        self.last = (line, frame.is_unfinished || self.expects_more_threads());
        Ok(())
    }

    fn follows_last(&self, line: u64) -> bool {
        self.first_line.is_some() && self.last.0 + 1 == line
    }

    fn expects_more_threads(&self) -> bool {
        let [before, thread] = self.countdown;
        before > thread && thread > 1
    }

    /// Adds the current backtrace as a sample. A lone `#0` without a header is dropped unless
    /// `keeps_lone_frame` is set, as gdb prints one when it opens a core file or changes thread.
    fn end_stack(&mut self, keeps_lone_frame: bool) -> Result<(), Limit> {
        let Stack { header, thread_name, mut frames, is_incomplete, next_number, .. } =
            std::mem::take(&mut self.stack);
        self.is_attaching &= frames.len() < 2;
        let is_marked = !self.is_attaching
            && (header.is_some() || keeps_lone_frame || is_incomplete && next_number == 1);
        if frames.len() > usize::from(!is_marked) {
            let (key, number) = header.unzip();
            let thread = match self.threads.get(&key) {
                Some(&thread) => thread,
                None => {
                    *self.threads.entry(key).or_insert(self.samples.thread(&thread_name, number)?)
                }
            };
            self.add_sample(thread, &frames)?;
            self.outermost.extend(frames.last().map(|frame| frame.callee));
            self.incomplete_stacks += u64::from(is_incomplete);
        }
        frames.clear();
        self.stack.frames = frames;
        Ok(())
    }

    fn add_sample(&mut self, thread: Cursor, frames: &[StackFrame]) -> Result<(), Limit> {
        let at = self.samples.leaf(thread, frames)?;
        // A dump lists each thread once, so a thread that comes again starts the next round.
        let (last_seen, round) = &mut self.round;
        *round += f64::from(last_seen.get(&thread) == Some(round));
        last_seen.insert(thread, *round);
        self.samples.stacks.add_sample(
            thread,
            at,
            Sample { time: *round, counted_in: Some(0), weight: None },
        );
        self.samples.count += 1.0;
        Ok(())
    }
}
