//! Calls that the compiler inlined, in profiles whose functions are the symbols of a binary.

use serde::{Deserialize, Serialize};

use crate::{Frame, Functions, Line, PlaceId};

/// Identifies an [`Inlining`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct InliningId(pub(crate) u32);

/// A call whose callee's code was put in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Inlining {
    /// The name of the function that was inlined.
    pub name: PlaceId,
    /// The file and the line of the call.
    pub call: (PlaceId, u32),
    /// The inlined call that this one lies in.
    pub within: Option<InliningId>,
}

impl Functions {
    /// The inlined calls that a frame lies in, innermost first.
    pub fn inlinings_of(&self, frame: Frame) -> impl Iterator<Item = Inlining> {
        let row = |id: Option<InliningId>| id.map(|id| self.inlinings[id.0 as usize]);
        std::iter::successors(row(frame.inlining), move |inner| row(inner.within))
    }

    /// The line that a frame is at, and then the line of each inlined call that leads there.
    pub fn lines_of(&self, frame: Frame) -> impl Iterator<Item = Line> {
        let calls = self.inlinings_of(frame).map(|inlining| (inlining.call, inlining.within));
        frame.line.map(|line| (line, frame.inlining)).into_iter().chain(calls).map(
            move |((file, number), within)| Line {
                function: frame.function,
                file,
                number,
                inlined: within.map(|id| self.inlinings[id.0 as usize].name),
            },
        )
    }
}
