//! Recognises the profiling code that a `-pg` build adds to a program.

/// Whether a function counts calls for gprof. gprof gives these no entry in its call graph.
pub fn is_profiler(name: &str) -> bool {
    let name = name.trim_start_matches(['_', '.']);
    let name = name.strip_suffix("@plt").unwrap_or(name);
    let others = ["fentry__", "gnu_mcount_nc", "gprof_mcount", "mcleanup", "moncount"];
    name.starts_with("mcount") || others.contains(&name)
}
