//! What the views draw from: one profile, or a comparison.

use std::rc::Rc;

use callsight_profile::FunctionId;

use crate::compare::Comparison;
use crate::derived::{FilteredProfile, Paths, TreeFrame};
use crate::names::{FunctionRef, Label, Names};
use crate::text::counted;

/// One filtered profile and, if it is being compared, the comparison.
pub(crate) struct ProfileOrDiff {
    /// The profile shown, which in a comparison is the first run after the change.
    pub filtered: Rc<FilteredProfile>,
    pub comparison: Option<Comparison>,
    /// Whether any of the profiles has weights whose unit the user may give.
    pub takes_unit: bool,
}

impl ProfileOrDiff {
    pub fn names(&self) -> &Names {
        self.comparison.as_ref().map_or(self.filtered.names(), |comparison| &comparison.names)
    }

    pub fn paths(&self) -> &dyn Paths {
        match &self.comparison {
            Some(comparison) => comparison,
            None => self.filtered.evidence(),
        }
    }

    pub fn functions(&self) -> Vec<FunctionId> {
        match &self.comparison {
            Some(comparison) => comparison.functions().collect(),
            None => self.filtered.functions().collect(),
        }
    }

    /// Converts flags indexed like [`Self::names`] into flags indexed by the functions of
    /// `filtered`. The two differ only in a comparison.
    pub fn for_profile(&self, flags: &[bool]) -> Vec<bool> {
        match &self.comparison {
            Some(comparison) => comparison.shown().iter().map(|id| flags[id.index()]).collect(),
            None => flags.to_vec(),
        }
    }

    /// Whether a tree's figures below its roots are worked out from a graph.
    pub fn is_unfolded(&self) -> bool {
        self.filtered.call_graph().is_some()
    }

    /// Text that tells a frame from its siblings, also once the profile has been saved and opened again.
    pub fn frame_name(&self, frame: TreeFrame) -> String {
        let FunctionRef { key, label, .. } = self.frame_ref(frame, false);
        if key.is_empty() { label.name } else { key }
    }

    /// The label, hint and key of a frame. The key is empty if the frame is not a function.
    pub fn frame_ref(&self, frame: TreeFrame, full_names: bool) -> FunctionRef {
        let (label, hint) = match frame {
            TreeFrame::Function(id) | TreeFrame::Recursion(id) | TreeFrame::Elsewhere(id) => {
                return self.names().reference(id, full_names);
            }
            TreeFrame::Cycle(cycle) => {
                let call_graph = self.filtered.call_graph().filter(|_| self.comparison.is_none());
                let size = call_graph
                    .map(|call_graph| call_graph.cycles[cycle as usize].members.len() as f64);
                let label = size.map_or("cycle".to_owned(), |size| {
                    format!("cycle of {}", counted(size, "function"))
                });
                (
                    label,
                    "Functions that call each other in a ring. Its callers share its cost as a whole.",
                )
            }
            TreeFrame::Unlisted => (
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
