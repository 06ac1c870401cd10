//! The views, through the public interface, on profiles drawn as text.

mod awkward;
mod compare;
mod conclusions;
mod exports;
mod findings;
mod graphs;
mod lines;
mod locks;
mod names;
mod planted;
mod properties;
#[path = "../../../parser/tests/perf_data/recordings.rs"]
mod recordings;
mod sequences;
mod simulation;
mod stacks;
mod support;
mod threads;
mod time;
mod tour;
