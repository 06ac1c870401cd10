//! What each profiler is like: what it measures, what it gets wrong, and how to record better.
//!
//! This is the only place that knows such things by a format's name. A saved profile stores the
//! name, so it gets the newest description when it is opened.

use callsight_profile::Source;

/// The description of the profiler that writes `format`, which is a key such as `gprof`.
pub fn source_of(format: &str) -> Source {
    let described = |title: &str, blind_spots: &str| Source {
        title: title.to_owned(),
        blind_spots: blind_spots.to_owned(),
        ..Source::new(format)
    };
    let wall_clock = |title: &str, tool: &str| {
        let blind_spots = format!(
            "{tool} cannot see inside the kernel, or whether a thread that is not blocked had a CPU."
        );
        Source { wall_clock: true, ..described(title, &blind_spots) }
    };
    let on_cpu = |title: &str, tool: &str| {
        described(title, &format!("{tool} samples only running threads, so it cannot see waiting."))
    };
    match format {
        "gprof" => {
            let blind_spots = "gprof cannot see shared libraries, the kernel or waiting, and its report \
                charges compiler clones to a neighbour: open gmon.out with the executable to name them.";
            Source { drops_symbols: true, ..instrumented(described("gprof report", blind_spots)) }
        }
        "gmon" => instrumented(described(
            "gmon.out",
            "gprof cannot see shared libraries, the kernel or waiting.",
        )),
        "gdbpmp" => wall_clock("gdbpmp tree", "gdb"),
        "gdb" => wall_clock("gdb backtraces", "gdb"),
        "lldb" => wall_clock("lldb backtraces", "lldb"),
        "pstack" => wall_clock("pstack backtraces", "pstack"),
        "jstack" => Source { marks_lock_waits: true, ..wall_clock("Java thread dumps", "jstack") },
        "sample" => wall_clock("macOS sample", "sample"),
        "austin" => wall_clock("Austin samples", "Austin"),
        "austin-cpu" => on_cpu("Austin samples", "In this mode Austin"),
        "perf" => on_cpu("perf", "perf"),
        "perf-report" => on_cpu("perf report", "perf"),
        "gperftools" => on_cpu("gperftools profile", "gperftools"),
        "gprofng" => on_cpu("gprofng listing", "gprofng"),
        "vtune" => on_cpu("VTune report", "VTune"),
        "xsltproc" => described(
            "xsltproc profile",
            "xsltproc times templates, and cannot see parsing or output.",
        ),
        "trace" => described(
            "trace events",
            "A trace holds only what the program marks, and its spans include any waiting.",
        ),
        "dtrace" => Source { title: "DTrace stacks".to_owned(), ..Source::new(format) },
        "bpftrace" => Source { title: "bpftrace stacks".to_owned(), ..Source::new(format) },
        "callgrind" => described(
            "callgrind",
            "Valgrind counts a simulated run, and cannot see the kernel or waiting.",
        ),
        "pprof" => described(
            "pprof",
            "pprof cannot see inside the kernel, and a CPU profile cannot see waiting.",
        ),
        "cpuprofile" => described(
            "V8 profile",
            "V8 sees one JavaScript thread, and cannot see inside native code or the kernel.",
        ),
        "folded" => Source { title: "folded stacks".to_owned(), ..Source::new(format) },
        _ => Source::new(format),
    }
}

/// Adds the traits and advice that apply to any program built with `-pg`.
fn instrumented(mut source: Source) -> Source {
    source.counts_calls = true;
    let advice = &mut source.advice;
    advice.why_no_samples =
        "No sample fell in the program's own code. The run may have been shorter \
        than one sample, or spent in libraries, system calls or sleep, which gprof cannot see. On \
        Windows, address randomisation also does this."
            .into();
    advice.for_no_samples =
        "Run it for some seconds, link with -static to see libraries, or on MinGW \
        link with -Wl,--disable-dynamicbase."
            .into();
    advice.for_few_samples =
        "Run for ten seconds or more, or open the gmon.out files of several runs together.".into();
    source
}
