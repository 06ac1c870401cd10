//! What gdbpmp and its relatives print and save.

pub(crate) mod pickle;
mod tree;

pub(crate) use tree::Trees;
