//! Puts samples together from their headers and frames.

use callsight_profile::{
    Cursor, Evidence, Frame, FunctionId, Interner, Limit, PlaceId, Profile, Sample, ScaledMetric,
    StacksBuilder,
};
use hashbrown::{HashMap, HashSet};

use super::events::Events;
use super::frames::{FrameFunction, Frames};
use super::syntax::{self, Header};
use crate::Error;
use crate::formats::shared::UNKNOWN;

pub struct Samples {
    pub frames: Frames,
    events: Events,
    stacks: StacksBuilder,
    commands: Interner,
    threads: HashMap<(u32, Option<u64>), Cursor>,
    outermost_frames: HashSet<FrameFunction>,
    /// The sample being read, and its thread.
    open: Option<(Cursor, Sample)>,
    /// Its frames, innermost first.
    stack: Vec<FrameFunction>,
    /// The frame on its header line, which is used only if no stack follows.
    header_frame: Vec<u8>,
    /// The source lines of its frames, each with the frame's position in `stack`.
    lines: Vec<(usize, (PlaceId, u32))>,
    /// The time of the last sample. If samples have no times, this counts them.
    clock: f64,
    has_clock: bool,
}

impl Samples {
    pub fn new() -> Self {
        Self {
            frames: Frames::default(),
            events: Events::default(),
            stacks: StacksBuilder::new(1),
            commands: Interner::default(),
            threads: HashMap::new(),
            outermost_frames: HashSet::new(),
            open: None,
            stack: Vec::new(),
            header_frame: Vec::new(),
            lines: Vec::new(),
            clock: -1.0,
            has_clock: false,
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

    /// Starts a sample, unless its period is damaged or missing. Returns whether it did.
    pub fn start(&mut self, header: &Header) -> Result<bool, Error> {
        self.end()?;
        if header.has_bad_period || header.period.is_none() && self.events.has_periods(header.event)
        {
            return Ok(false);
        }
        let command = self.commands.intern(header.command)?;
        let thread = match self.threads.get(&(command, header.thread)) {
            Some(&thread) => thread,
            None => {
                let name = self.commands.strings().get(command);
                let thread = self.stacks.numbered_thread(name, header.thread)?;
                *self.threads.entry((command, header.thread)).or_insert(thread)
            }
        };
        self.has_clock |= header.time.is_some();
        self.clock = header.time.unwrap_or(self.clock + f64::from(!self.has_clock));
        self.open =
            Some((thread, self.events.count_sample(header.event, header.period, self.clock)?));
        header.frame_text().unwrap_or_default().clone_into(&mut self.header_frame);
        Ok(true)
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
        if let Some((file, number)) = syntax::source_line(line) {
            let position = self.stack.len().saturating_sub(1);
            self.lines.pop_if(|(last, _)| *last == position);
            self.lines.push((position, (self.frames.functions.table.place(file)?, number)));
        }
        Ok(())
    }

    /// Adds the open sample to the stacks, if there is one.
    pub fn end(&mut self) -> Result<(), Limit> {
        let Some((thread, sample)) = self.open.take() else { return Ok(()) };
        if let Some(&outermost) = self.stack.last() {
            self.outermost_frames.insert(outermost);
        } else if let Some(frame) = self.frames.read(&self.header_frame)? {
            self.stack.push(frame);
        }
        self.frames.end_stack();
        let mut at = thread;
        let mut caller: Option<FunctionId> = None;
        for (position, frame) in self.stack.drain(..).enumerate().rev() {
            let function = match frame {
                Some(function) => function,
                None => self.frames.functions.table.unknown(UNKNOWN, caller)?,
            };
            let frame = match self.lines.pop_if(|(last, _)| *last == position) {
                Some((_, line)) => {
                    self.stacks.frame(Frame { line: Some(line), ..function.into() })?
                }
                None => function.into(),
            };
            at = self.stacks.child(at, frame)?;
            caller = Some(function);
        }
        self.lines.clear();
        self.stacks.add_sample(thread, at, sample);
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
        let mut stacks = self.stacks.finish()?;
        if stacks.parent.is_empty() {
            return Err(Error::Unusable("this output of perf script lists events, but not where in the code they were. Record with \
        `perf record -g`, and leave `ip` and `sym` among the fields.".into()));
        }
        stacks.has_clock = self.has_clock;
        let evidence = Evidence::Stacks(stacks);
        let functions = self.frames.functions.table.finish();
        let source = self.events.source(!self.outermost_frames.is_empty());
        let mut profile = Profile::new(source, Vec::new(), functions, evidence);

        ScaledMetric::apply(metrics, &mut profile);
        if let (true, Evidence::Stacks(stacks)) =
            (self.events.has_steady_period(), &mut profile.evidence)
        {
            stacks.swap_metrics(0, 1);
            profile.metrics.swap(0, 1);
        }
        Ok(profile)
    }
}
