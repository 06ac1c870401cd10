//! The views, through the public interface, on profiles drawn as text.

mod awkward;
mod compare;
mod exports;
mod findings;
mod graphs;
mod names;
mod properties;
mod stacks;
mod support;
mod tour;
