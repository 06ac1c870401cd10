//! Puts samples together from their headers and frames.

use callsight_profile::{
    Cursor, Evidence, FunctionId, Interner, Limit, Line, PlaceId, Profile, StacksBuilder,
};
use hashbrown::{HashMap, HashSet};

use super::events::{Events, Weight};
use super::frames::{FrameFunction, Frames};
use super::syntax::{self, Header};
use crate::Error;
use crate::machine::shared::{LineCostsBuilder, ScaledMetric, UNKNOWN};

pub struct Samples {
    pub frames: Frames,
    events: Events,
    stacks: StacksBuilder,
    lines: LineCostsBuilder,
    commands: Interner,
    threads: HashMap<(u32, Option<u64>), Cursor>,
    outermost_frames: HashSet<FrameFunction>,
    /// The thread and weight of the sample being read.
    open: Option<(Cursor, Weight)>,
    /// Its frames, innermost first.
    stack: Vec<FrameFunction>,
    /// The frame on its header line, which counts if no others come.
    header_frame: Vec<u8>,
    innermost_line: Option<(PlaceId, u32)>,
}

impl Samples {
    pub fn new() -> Self {
        Self {
            frames: Frames::default(),
            events: Events::default(),
            stacks: StacksBuilder::new(1),
            lines: LineCostsBuilder::default(),
            commands: Interner::default(),
            threads: HashMap::new(),
            outermost_frames: HashSet::new(),
            open: None,
            stack: Vec::new(),
            header_frame: Vec::new(),
            innermost_line: None,
        }
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn has_frames(&self) -> bool {
        !self.stack.is_empty()
    }

    /// Whether the open sample ends where no earlier one did, so that callers seem to be missing.
    pub fn seems_unfinished(&self) -> bool {
        let is_new = |frame| !self.outermost_frames.contains(frame);
        self.is_open() && !self.outermost_frames.is_empty() && self.stack.last().is_none_or(is_new)
    }

    pub fn start(&mut self, header: &Header) -> Result<(), Error> {
        self.end()?;
        let command = self.commands.intern(header.command)?;
        let thread = match self.threads.get(&(command, header.thread)) {
            Some(&thread) => thread,
            None => {
                let name = self.commands.strings().get(command);
                let thread = self.stacks.numbered_thread(name, header.thread)?;
                *self.threads.entry((command, header.thread)).or_insert(thread)
            }
        };
        self.open = Some((thread, self.events.count_sample(header.event, header.period)?));
        header.frame_text().unwrap_or_default().clone_into(&mut self.header_frame);
        Ok(())
    }

    #[inline]
    pub fn push_frame(&mut self, frame: FrameFunction) -> Result<(), Limit> {
        if self.stack.len() >= Limit::DEPTH {
            return Err(Limit::Depth);
        }
        self.stack.push(frame);
        Ok(())
    }

    /// Notes the source line printed under the last frame.
    pub fn note_source(&mut self, line: &[u8]) -> Result<(), Limit> {
        if self.stack.len() <= 1
            && let Some((file, number)) = syntax::source_line(line)
        {
            self.innermost_line = Some((self.frames.functions.table.place(file)?, number));
        }
        Ok(())
    }

    pub fn end(&mut self) -> Result<(), Limit> {
        let Some((thread, weight)) = self.open.take() else { return Ok(()) };
        if let Some(&outermost) = self.stack.last() {
            self.outermost_frames.insert(outermost);
        } else if let Some(frame) = self.frames.read(&self.header_frame)? {
            self.stack.push(frame);
        }
        self.frames.end_stack();
        let mut at = thread;
        let mut innermost: Option<FunctionId> = None;
        for frame in self.stack.drain(..).rev() {
            let function = match frame {
                Some(function) => function,
                None => self.frames.functions.table.unknown(UNKNOWN, innermost)?,
            };
            at = self.stacks.child(at, function)?;
            innermost = Some(function);
        }
        let source = innermost.zip(self.innermost_line.take());
        for (metric, cost) in weight.costs() {
            self.stacks.add(at, metric, cost);
            if let Some((function, (file, number))) = source {
                self.lines.add(Line { function, file, number, inlined: None }, metric, cost)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Profile, Error> {
        self.end()?;
        let metrics = self.events.metrics();
        if metrics.is_empty() {
            return Err(Error::Unusable(
                "this output of perf script holds no samples. Record a longer run.".into(),
            ));
        }
        let evidence = Evidence::Stacks(self.stacks.finish()?);
        let functions = self.frames.functions.table.finish();
        let mut profile = Profile::new("perf", Vec::new(), functions, evidence);
        profile.lines = self.lines.finish(metrics.len());
        ScaledMetric::apply(metrics, &mut profile);
        Ok(profile)
    }
}
