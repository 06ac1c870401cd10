//! What each profiler is like: what it measures, what it gets wrong, and how to record better.
//!
//! This is the only place that knows such things by a format's name. A saved profile stores the
//! name, so it gets the newest description when it is opened.

use callsight_profile::Source;

/// The description of the profiler that writes `format`, which is a key such as `gprof`.
pub fn source_of(format: &str) -> Source {
    let titled = |title: &str| Source { title: title.to_owned(), ..Source::new(format) };
    match format {
        "gprof" => Source { drops_symbols: true, ..instrumented(titled("gprof report")) },
        "gmon" => instrumented(titled("gmon.out")),
        "gdbpmp" => Source { wall_clock: true, ..titled("gdbpmp tree") },
        "gdb" => Source { wall_clock: true, ..titled("gdb backtraces") },
        "folded" => titled("folded stacks"),
        "cpuprofile" => titled("V8 profile"),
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
