//! Maps frame lines to functions. Lines are cached, because nearly all of them repeat.

use callsight_profile::{FunctionId, Interner, Limit, ModuleId};
use hashbrown::HashMap;

use super::syntax::{self, Frame};
use crate::formats::shared::{Followers, Place, PlacedFunctions};
use crate::io::Lines;

/// The cache is emptied at this size, because JIT-compiled code keeps producing new addresses.
const CACHED_BYTES: usize = 32 << 20;

/// The function of a frame, or `None` if the frame has neither name nor module.
pub type FrameFunction = Option<FunctionId>;

#[derive(Default)]
pub struct Frames {
    pub functions: PlacedFunctions,
    /// The module of the first function of each name, once a frame has stated it.
    first_module: HashMap<FunctionId, ModuleId>,
    /// Whether a frame has named its module.
    pub any_module: bool,
    lines: Interner,
    /// The function of each of `lines`.
    seen: Vec<FrameFunction>,
    callers: Followers,
    cached_bytes: usize,
    previous: Option<u32>,
}

impl Frames {
    /// Ends a stack, so that the next frame is not remembered as the caller of the last one.
    pub fn end_stack(&mut self) {
        self.previous = None;
    }

    /// Consumes the next line if it is a caller that the last frame had before. That is the usual case.
    #[inline]
    pub fn take_expected(&mut self, lines: &mut Lines) -> Option<FrameFunction> {
        let text_of = |line| self.lines.strings().bytes(line);
        let (caller, length) =
            self.callers.guess(self.previous?, lines.buffered(), b'\n', text_of)?;
        lines.advance(length + 1, 1);
        self.previous = Some(caller);
        Some(self.seen[caller as usize])
    }

    /// The function of `line`, if that is a frame.
    #[inline]
    pub fn read(&mut self, line: &[u8]) -> Result<Option<FrameFunction>, Limit> {
        let index = match self.lines.find(line) {
            Some(index) => index,
            None => match syntax::frame(line) {
                Some(frame) => self.remember(line, &frame)?,
                None => return Ok(None),
            },
        };
        if let Some(previous) = self.previous.replace(index) {
            self.callers.note(previous, index, line.len());
        }
        Ok(Some(self.seen[index as usize]))
    }

    fn remember(&mut self, line: &[u8], frame: &Frame) -> Result<u32, Limit> {
        if self.cached_bytes > CACHED_BYTES {
            (self.lines, self.seen, self.callers, self.cached_bytes, self.previous) =
                Default::default();
        }
        self.any_module |= !frame.module.is_empty();
        let function = self.function(frame)?;
        let index = self.lines.intern(line)?;
        if index as usize == self.seen.len() {
            self.seen.push(function);
            self.cached_bytes += line.len();
        }
        Ok(index)
    }

    fn function(&mut self, frame: &Frame) -> Result<FrameFunction, Limit> {
        match (frame.symbol, frame.module) {
            (b"", b"" | b"inlined") => Ok(None),
            (b"", module) => self.functions.unnamed_in(module).map(Some),
            (symbol, b"inlined") => self.named(symbol, b"").map(Some),
            (symbol, module) => self.named(symbol, module).map(Some),
        }
    }

    /// The function for a symbol in a module. perf gives no module for an inlined frame, which then
    /// counts as the first function of that name.
    fn named(&mut self, symbol: &[u8], module: &[u8]) -> Result<FunctionId, Limit> {
        let first = self.functions.table.intern(symbol)?;
        let Some(module) = self.functions.module(module)? else { return Ok(first) };
        if *self.first_module.entry(first).or_insert(module) != module {
            return self
                .functions
                .intern(symbol, Place { module: Some(module), ..Place::default() });
        }
        self.functions.table.set_module(first, module);
        Ok(first)
    }
}
