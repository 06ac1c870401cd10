//! The views, through the public interface, on profiles drawn as text.

mod awkward;
mod compare;
mod conclusions;
mod exports;
mod findings;
mod graphs;
mod locks;
mod names;
mod planted;
mod properties;
mod simulation;
mod stacks;
mod support;
mod threads;
mod time;
mod tour;
