//! The readers of text that people read too: gprof's reports and gdb's stacks.

mod backtraces;
mod collapsed;
mod gprof;
mod gprof_damaged;
mod mail;
mod pickle;
mod saved;
#[path = "../support/mod.rs"]
mod support;
mod trees;

use support::*;
