//! What the views draw from: one profile, or a comparison.

use std::rc::Rc;

use callsight_profile::FunctionId;

use crate::compare::Comparison;
use crate::lens::Lens;
use crate::names::{FunctionRef, Label, Names};
use crate::paths::{Frame, Paths};
use crate::scale::counted;

pub(crate) struct Scene {
    /// The profile shown, which in a comparison is the first run after the change.
    pub lens: Rc<Lens>,
    pub comparison: Option<Comparison>,
}

impl Scene {
    pub fn names(&self) -> &Names {
        self.comparison.as_ref().map_or(self.lens.names(), |comparison| &comparison.names)
    }

    pub fn paths(&self) -> &dyn Paths {
        match &self.comparison {
            Some(comparison) => comparison,
            None => self.lens.evidence(),
        }
    }

    pub fn functions(&self) -> Vec<FunctionId> {
        match &self.comparison {
            Some(comparison) => comparison.functions().collect(),
            None => self.lens.functions().collect(),
        }
    }

    /// A flag per function of the profile shown, from one per function of the scene.
    pub fn in_shown(&self, flags: &[bool]) -> Vec<bool> {
        match &self.comparison {
            Some(comparison) => comparison.shown().iter().map(|id| flags[id.index()]).collect(),
            None => flags.to_vec(),
        }
    }

    /// Whether a tree's figures below its roots are worked out from a graph.
    pub fn is_unfolded(&self) -> bool {
        self.lens.flow().is_some()
    }

    /// How a frame reads. One that is no function has no key.
    pub fn frame_ref(&self, frame: Frame, full_names: bool) -> FunctionRef {
        let (label, hint) = match frame {
            Frame::Function(id) | Frame::Recursion(id) | Frame::Elsewhere(id) => {
                return self.names().reference(id, full_names);
            }
            Frame::Cycle(cycle) => {
                let flow = self.lens.flow().filter(|_| self.comparison.is_none());
                let size = flow.map(|flow| flow.cycles[cycle as usize].members.len() as f64);
                let label = size.map_or("cycle".to_owned(), |size| {
                    format!("cycle of {}", counted(size, "function"))
                });
                (
                    label,
                    "Functions that call each other in a ring. Its callers share its cost as a whole.",
                )
            }
            Frame::Cut => (
                "not in the file".to_owned(),
                "The file gives this cost but leaves out its frames.",
            ),
        };
        FunctionRef {
            key: String::new(),
            label: Label::plain(format!("‹{label}›")),
            hint: hint.to_owned(),
        }
    }
}
