//! The model of a profile. It does no I/O and knows no view.
//!
//! A [`Profile`] keeps its evidence as it was measured: a [`Graph`] of caller-callee pairs, or
//! whole [`Stacks`].
//!
//! ```
//! use callsight_profile::{FunctionsBuilder, StacksBuilder};
//!
//! let mut functions = FunctionsBuilder::default();
//! let mut stacks = StacksBuilder::new(1);
//! let mut at = stacks.thread("worker")?;
//! for name in ["main", "solve"] {
//!     at = stacks.child(at, functions.intern(name.as_bytes())?)?;
//! }
//! stacks.add(at, 0, 7.0);
//! assert_eq!(stacks.finish()?.thread_total(0, 0), 7.0);
//! # Ok::<(), callsight_profile::Limit>(())
//! ```

mod bytes;
mod code;
mod column;
mod demangle;
mod figure;
mod frames;
mod functions;
mod graph;
mod graph_threads;
mod growth;
mod hot_loop;
mod inlining;
mod limits;
mod lines;
mod metric;
mod profile;
mod profiler;
mod samples;
pub mod saved;
mod selection;
mod source;
mod stacks;
mod stacks_builder;
mod strings;
mod units;

pub use bytes::{common_prefix, hash_text, same_bytes, widen_hash};
pub use code::Code;
pub use column::Column;
pub use demangle::demangle;
pub use figure::{Basis, Bounds, Figure};
pub use frames::{Frame, FrameId};
pub use functions::{FunctionId, Functions, FunctionsBuilder, Module, ModuleId, PlaceId};
pub use graph::{Arc, Estimate, Graph, GraphCosts, Inclusive};
pub use graph_threads::{GraphThread, ThreadKind};
pub use growth::push_row;
pub use hot_loop::HotLoop;
pub use inlining::{Inlining, InliningId};
pub use limits::Limit;
pub use lines::{Line, LineCost, LineCosts};
pub use metric::{Metric, Unit};
pub use profile::{Evidence, Problem, Profile, ThreadName};
pub use profiler::is_profiler;
pub use samples::Samples;
pub use source::{Advice, Source};
pub use stacks::{Marks, NO_PARENT, Stacks, Thread};
pub use stacks_builder::{Cursor, Sample, StacksBuilder};
pub use strings::{Interner, Strings};
pub use units::ScaledMetric;
