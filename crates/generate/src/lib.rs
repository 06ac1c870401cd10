//! Writes large profiles of a made-up program. The same kind, size and seed give the same bytes.
//!
//! ```
//! let mut text = Vec::new();
//! callsight_generate::kind("folded").unwrap().write(10_000, 7, &mut text)?;
//! assert!(text.starts_with(b"main"));
//! # Ok::<(), std::io::Error>(())
//! ```

mod awkward;
mod callgrind;
mod gdb;
mod gprof;
mod json;
mod names;
mod output;
mod pprof;
mod program;
mod reports;
mod sampled;
mod sampler;
mod stacks;
mod tree;

use std::io::{self, Write};

use fastrand::Rng;

use crate::output::Output;

/// A format, or an awkward shape in one.
pub struct Kind {
    /// The word that selects it.
    pub name: &'static str,
    /// What it is.
    pub about: &'static str,
    writer: fn(&mut Output, &mut Rng) -> io::Result<()>,
}

impl Kind {
    const fn new(
        name: &'static str,
        about: &'static str,
        writer: fn(&mut Output, &mut Rng) -> io::Result<()>,
    ) -> Self {
        Self { name, about, writer }
    }

    /// Writes a whole file of about `bytes`. A shape that states its own size ignores `bytes`.
    pub fn write(&self, bytes: usize, seed: u64, to: &mut dyn Write) -> io::Result<()> {
        let mut output = Output::new(to, bytes);
        (self.writer)(&mut output, &mut Rng::with_seed(seed))?;
        output.flush()
    }
}

/// Everything that can be written.
pub const KINDS: &[Kind] = &[
    Kind::new("gprof", "a gprof report, with cycles", gprof::write),
    Kind::new("gdbpmp", "gdbpmp's trees", gdb::write_trees),
    Kind::new("gdb", "gdb backtraces", gdb::write_backtraces),
    Kind::new("folded", "folded stacks", sampled::write_folded),
    Kind::new("perf", "the text of perf script", sampled::write_perf),
    Kind::new("callgrind", "a callgrind file", callgrind::write),
    Kind::new("cpuprofile", "a V8 profile", json::write_cpuprofile),
    Kind::new("speedscope", "speedscope's sampled JSON", json::write_speedscope),
    Kind::new("pprof", "a pprof file, not packed", pprof::write),
    Kind::new("lldb", "lldb backtraces", stacks::write_lldb),
    Kind::new("jstack", "Java thread dumps", stacks::write_jstack),
    Kind::new("bpftrace", "the stacks that bpftrace counts", stacks::write_bpftrace),
    Kind::new("austin", "Austin's samples", stacks::write_austin),
    Kind::new("trace", "Trace Event JSON", stacks::write_trace),
    Kind::new("gperftools", "a CPU profile of gperftools", stacks::write_gperftools),
    Kind::new("sample", "the call graph of macOS's sample", reports::write_sample),
    Kind::new("gprofng", "gprofng's call tree", reports::write_gprofng),
    Kind::new("perf-report", "the text of perf report", reports::write_perf_report),
    Kind::new("vtune", "VTune's call graph", reports::write_vtune),
    Kind::new("deep", "folded: a stack 100,000 deep", awkward::write_deep),
    Kind::new("wide", "folded: a million siblings", awkward::write_wide),
    Kind::new("cycle", "gprof: a cycle of 50,000 functions", awkward::write_cycle),
    Kind::new("paths", "gprof: a graph with 2^60 paths", awkward::write_paths),
    Kind::new("ambiguous", "gdbpmp: a tree that lost its indentation", awkward::write_ambiguous),
];

/// The kind of this name.
pub fn kind(name: &str) -> Option<&'static Kind> {
    KINDS.iter().find(|kind| kind.name == name)
}
