//! Wall-clock stacks that were sampled with gdb.

mod backtraces;
mod chains;
mod frame;
pub(crate) mod pickle;
mod samples;
mod tree;

pub(crate) use backtraces::Backtraces;
pub(crate) use chains::Chains;
pub(crate) use tree::Trees;
