//! A function at a place in its code.

use std::hash::{Hash, Hasher};

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::{FunctionId, InliningId, Limit, PlaceId};

/// One level of a stack: a function, and where in it the thread was. For a caller, that is the
/// place of its call. Views merge the frames of one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// The function.
    pub function: FunctionId,
    /// The source file and the line, which is counted from 1 and is 0 if not known.
    pub line: Option<(PlaceId, u32)>,
    /// The address of the instruction.
    pub address: Option<u64>,
    /// Whether the compiler inlined this function into the frame above it.
    pub is_inlined: bool,
    /// The inlined call that `line` lies in, if the function at this address has one.
    pub inlining: Option<InliningId>,
    /// The lock that its arguments name, as a position in [`crate::Stacks::locks`].
    pub lock: Option<u32>,
}

/// Hashes two words, and not each field and tag, since readers hash a frame for most lines that they read.
impl Hash for Frame {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let line = self.line.map_or(0, |(file, line)| line ^ file.0.rotate_left(20));
        state.write_u64(u64::from(self.function.0) << 32 | u64::from(line));
        state.write_u64(self.address.unwrap_or(0) ^ u64::from(self.lock.unwrap_or(0)));
    }
}

impl From<FunctionId> for Frame {
    /// A frame of which only the function is known.
    fn from(function: FunctionId) -> Self {
        Self { function, line: None, address: None, is_inlined: false, inlining: None, lock: None }
    }
}

/// Identifies a [`Frame`]. A frame that has only a function uses that function's id, and needs no
/// row in a table. The ids of other frames start at [`FrameId::FIRST_PLACED`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FrameId(pub(crate) u32);

impl FrameId {
    const FIRST_PLACED: u32 = 1 << 31;

    /// Looks up the frame. `placed` is the table of frames that have more than a function.
    #[inline]
    pub(crate) fn resolve(self, placed: &[Frame]) -> Frame {
        match self.0.checked_sub(Self::FIRST_PLACED) {
            Some(row) => placed[row as usize],
            None => FunctionId(self.0).into(),
        }
    }
}

impl From<FunctionId> for FrameId {
    #[inline]
    fn from(function: FunctionId) -> Self {
        Self(function.0)
    }
}

/// Interns the frames that have more than a function, such as a line or an address.
#[derive(Default)]
pub(crate) struct FramesBuilder {
    pub placed: Vec<Frame>,
    ids: HashMap<Frame, FrameId>,
    /// Per function, the frame that was last interned. It usually comes again, which saves hashing.
    last: Vec<Option<FrameId>>,
}

impl FramesBuilder {
    pub fn intern(&mut self, frame: Frame) -> Result<FrameId, Limit> {
        if frame == frame.function.into() {
            return Ok(frame.function.into());
        }
        self.last.resize(self.last.len().max(frame.function.index() + 1), None);
        let last = &mut self.last[frame.function.index()];
        if let Some(id) = last.filter(|id| id.resolve(&self.placed) == frame) {
            return Ok(id);
        }
        if self.placed.len() >= Limit::NODES {
            return Err(Limit::Nodes);
        }
        let id = *self.ids.entry(frame).or_insert_with(|| {
            self.placed.push(frame);
            FrameId(FrameId::FIRST_PLACED + self.placed.len() as u32 - 1)
        });
        Ok(*last.insert(id))
    }
}
