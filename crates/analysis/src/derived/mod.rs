//! What is worked out from one profile, before any view is drawn.
//!
//! An [`OpenProfile`] is a profile with readable names. A [`FilteredProfile`] is that in one
//! metric, with threads chosen and transforms applied. It holds a [`StackTree`] or a [`CallGraph`],
//! and a [`CallTree`] unfolds from either through [`Paths`].

mod call_graph;
mod call_tree;
mod figures;
mod filter;
mod filtered;
mod lines;
mod open_profile;
mod owners;
mod paths;
mod selection;
mod stack_tree;
mod thread_costs;
mod thread_names;
mod timing;
mod waiting;

pub(crate) use call_graph::{CallGraph, GraphStructure};
pub(crate) use call_tree::{CallTree, Node, ROOT};
pub(crate) use filter::Filter;
pub(crate) use filtered::FilteredProfile;
pub(crate) use lines::{Callee, Grouping, LineCall, LineSum, line_calls, line_sums};
pub(crate) use open_profile::OpenProfile;
pub(crate) use owners::Owners;
pub(crate) use paths::{
    Connection, Paths, Position, ProfileCosts, Relative, Step, Sums, TreeFrame, add_known,
};
pub(crate) use selection::Selection;
pub(crate) use stack_tree::{HeldStacks, StackTree};
pub(crate) use thread_costs::{Spread, Tally};
pub use thread_names::threads_named;
pub(crate) use thread_names::{pool_name, thread_label};
pub(crate) use timing::Timing;
pub(crate) use waiting::lock_of;
