//! Gathers the functions and stacks of one run.

use callsight_profile::{
    Cursor, Evidence, Frame, FunctionId, FunctionsBuilder, Limit, Metric, ModuleId, PlaceId,
    Problem, Profile, StacksBuilder,
};
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use crate::formats::source_of;

/// What gdbpmp calls a frame without a name.
pub const UNKNOWN: &[u8] = b"???";

/// Whether this is how some tool prints a frame without a name.
pub fn is_unknown(name: &[u8]) -> bool {
    matches!(name, b"???" | b"??" | b"::??" | b"????????" | b"n/a" | b"None" | b"")
}

/// A frame's function. It is `None` for an unnamed frame, whose function depends on its caller.
pub type Callee = Option<FunctionId>;

/// Where a frame is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place<'a> {
    Source(&'a [u8], u32),
    Library(&'a [u8]),
}

/// A frame of a backtrace, whose caller is yet to be read.
pub struct StackFrame {
    pub callee: Callee,
    pub line: Option<(PlaceId, u32)>,
    /// The library of an unnamed frame, whose function is not yet known.
    pub module: Option<ModuleId>,
    pub lock: Option<u32>,
}

impl From<Callee> for StackFrame {
    fn from(callee: Callee) -> Self {
        Self { callee, line: None, module: None, lock: None }
    }
}

/// The functions and stacks of the run being read.
pub struct Samples {
    pub functions: FunctionsBuilder,
    pub stacks: StacksBuilder,
    /// The number of samples that were counted so far.
    pub count: f64,
    /// The further functions of a name, by the first function of that name and their file.
    namesakes: HashMap<(FunctionId, PlaceId), FunctionId>,
}

impl Default for Samples {
    fn default() -> Self {
        Self {
            functions: FunctionsBuilder::default(),
            stacks: StacksBuilder::new(1),
            count: 0.0,
            namesakes: HashMap::new(),
        }
    }
}

impl Samples {
    pub fn thread(&mut self, name: &[u8], number: Option<u64>) -> Result<Cursor, Limit> {
        self.stacks.numbered_thread(&String::from_utf8_lossy(name), number)
    }

    #[inline]
    pub fn callee(&mut self, name: &[u8]) -> Result<Callee, Limit> {
        if is_unknown(name) { Ok(None) } else { self.functions.intern(name).map(Some) }
    }

    /// The frame of this name, in these places.
    pub fn frame(&mut self, name: &[u8], places: [Option<Place>; 2]) -> Result<StackFrame, Limit> {
        let mut frame = self.callee(name)?.into();
        places.iter().flatten().try_for_each(|place| self.locate(&mut frame, place))?;
        Ok(frame)
    }

    /// The innermost node of a stack that is listed innermost first.
    pub fn leaf(&mut self, thread: Cursor, frames: &[StackFrame]) -> Result<Cursor, Limit> {
        frames.iter().rev().try_fold(thread, |at, frame| self.child(at, frame))
    }

    /// The function of `callee` under `parent`. `unknown` is the file's word for no name.
    #[inline]
    pub fn function(
        &mut self,
        callee: Callee,
        parent: Cursor,
        unknown: &[u8],
    ) -> Result<FunctionId, Limit> {
        callee.map_or_else(|| self.functions.unknown(unknown, self.stacks.function(parent)), Ok)
    }

    /// The node of a backtrace's frame under `parent`.
    pub fn child(&mut self, parent: Cursor, frame: &StackFrame) -> Result<Cursor, Limit> {
        let StackFrame { callee, line, module, lock } = *frame;
        let function = self.function(callee, parent, b"??")?;
        module.into_iter().for_each(|module| self.functions.set_module(function, module));
        let frame = self.stacks.frame(Frame { line, lock, ..function.into() })?;
        self.stacks.child(parent, frame)
    }

    /// States the source line or the library of a frame. If its name already belongs to a function of
    /// another file, the frame gets this file's own.
    pub fn locate(&mut self, frame: &mut StackFrame, place: &Place) -> Result<(), Limit> {
        match *place {
            Place::Source(path, line) => {
                let file = self.functions.place(path)?;
                frame.line = Some((file, line));
                frame.callee =
                    frame.callee.map(|first| self.function_in(first, file)).transpose()?;
            }
            Place::Library(path) => {
                let module = self.functions.module(path, None)?;
                frame
                    .callee
                    .into_iter()
                    .for_each(|function| self.functions.set_module(function, module));
                frame.module = frame.callee.is_none().then_some(module);
            }
        }
        Ok(())
    }

    /// The function in `file` that has the name of `first`, which is the first of that name.
    fn function_in(&mut self, first: FunctionId, file: PlaceId) -> Result<FunctionId, Limit> {
        let function = match self.functions.file(first) {
            Some(known) if known == file => return Ok(first),
            None => first,
            Some(_) => match self.namesakes.entry((first, file)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let name = self.functions.name(first).to_owned();
                    *new.insert(self.functions.push(name.as_bytes())?)
                }
            },
        };
        self.functions.set_file(function, file);
        Ok(function)
    }

    /// Adds samples of a stack that is listed innermost first.
    pub fn add(
        &mut self,
        thread: Cursor,
        frames: &[Callee],
        unknown: &[u8],
        count: f64,
    ) -> Result<(), Limit> {
        let mut at = thread;
        for &callee in frames.iter().rev() {
            let function = self.function(callee, at, unknown)?;
            at = self.stacks.child(at, function)?;
        }
        self.stacks.add(at, 0, count);
        self.count += count;
        Ok(())
    }

    pub fn into_profile(self, format: &str, metric: Metric) -> Result<Profile, Limit> {
        let stacks = self.stacks.finish()?;
        let evidence = Evidence::Stacks(stacks);
        let mut profile =
            Profile::new(source_of(format), vec![metric], self.functions.finish(), evidence);

        if profile.functions.is_empty() && profile.total(0) == 0.0 {
            let advice = "No thread has any samples. Check the options that choose threads, such \
                          as gdbpmp's -m and -x.";
            profile.problems.push(Problem::Missing(advice.to_owned()));
        }
        Ok(profile)
    }
}
