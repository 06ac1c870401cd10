//! Checks that a gmon file was written by this very build. The file has no build ID, so the
//! evidence is the range that was sampled and the instructions at each arc's ends.

use std::ops::Range;

use callsight_binary::{CallDecoder, Linked, Program};

use super::call_sites::CallSites;
use super::records::{RawArc, Records};
use crate::formats::shared::name_of;

/// Symbols at which start-up code may begin the sampled range, besides the entry point.
const STARTS: [&str; 4] = ["__executable_start", "__eprol", "_eprol", "eprol"];
const END: &str = "etext";
/// glibc's start-up code defines this only under `-pg`.
const GLIBC_PROFILER: &str = "__gmon_start__";
const GLIBC: &str = "__libc_start_main";
/// The functions that a program calls to choose its own sampled range.
const OWN_RANGE: [&str; 2] = ["monstartup", "__monstartup"];
/// What a function compiled with `-pg` calls first.
const MCOUNT: [&str; 5] =
    ["mcount", "_mcount", "__fentry__", "__gnu_mcount_nc", "__mcount_internal"];

const PAGE: u64 = 4096;
/// How far into a function its call of `mcount` can be expected.
const PROLOGUE: u64 = 256;

/// Whether the checks need to know of this symbol.
pub fn is_landmark(name: &[u8]) -> bool {
    let names = STARTS.iter().chain(&OWN_RANGE).chain(&MCOUNT).chain(&[END, GLIBC_PROFILER, GLIBC]);
    names.into_iter().any(|landmark| landmark.as_bytes() == name)
}

/// Whether some of the program was certainly compiled with `-pg`, and not only linked with it.
pub fn counts_calls(program: &Program) -> bool {
    MCOUNT.iter().any(|name| program.landmark(name) == Some(Linked::Imported))
}

/// Whether the C library's own start-up code and `mcount` do the recording.
pub fn is_standard(program: &Program) -> bool {
    Startup::of(program).is_some()
}

/// The address range that the start-up code of a `-pg` program samples: its possible starts and
/// end.
struct Startup {
    starts: Vec<u64>,
    end: u64,
}

impl Startup {
    fn of(program: &Program) -> Option<Self> {
        let address = |name: &&str| match program.landmark(name)? {
            Linked::At(address) => Some(address),
            Linked::Imported => None,
        };
        // Require a symbol of profiling start-up code. Firmware has an `etext` too, but samples
        // whatever range its author chose.
        STARTS[1..].iter().chain(&[GLIBC_PROFILER]).find_map(address)?;
        let starts = STARTS.iter().filter_map(address).chain([program.image.entry()]);
        let end = address(&END)?.checked_next_multiple_of(4)?;
        Some(Self { starts: starts.map(|start| start & !3).collect(), end })
    }
}

/// The load offset that is still included in the file's addresses, if one fits. MinGW never
/// subtracts it, nor did glibc before 2.27.
pub fn slide(program: &Program, range: &Range<u64>) -> Option<u64> {
    let startup = Startup::of(program)?;
    let slide = range.end.wrapping_sub(startup.end);
    let start = range.start.wrapping_sub(slide);
    let fits = startup.starts.contains(&start) && start < startup.end;
    (fits && !program.image.is_fixed() && slide.is_multiple_of(PAGE)).then_some(slide)
}

/// The evidence that another program wrote `records`, if there is any. `sites` and the arcs cover
/// only calls within the program.
pub fn mismatch(program: &Program, records: &Records, sites: &CallSites) -> Option<String> {
    let range = records.range().and_then(|range| wrong_range(program, &range, records));
    let arcs = wrong_arcs(program, &records.arcs, sites);
    match (range, arcs) {
        (Some(range), Some(arcs)) => Some(format!("{range}, and {arcs}")),
        (None, None) => wrong_samples(program, records).filter(|_| !is_standard(program)),
        (range, arcs) => range.or(arcs),
    }
}

/// The evidence of a mismatch in the sampled range, if there is any.
fn wrong_range(program: &Program, range: &Range<u64>, records: &Records) -> Option<String> {
    let code = program.image.code_range();
    if range.end <= code.start || code.end <= range.start {
        return Some(format!("it covers {range:#x?}, but the program's code lies at {code:#x?}"));
    }
    let Some(startup) = Startup::of(program) else {
        let can_profile = OWN_RANGE.iter().any(|name| program.landmark(name).is_some());
        return (program.landmark(GLIBC).is_some() && !can_profile)
            .then(|| "that program was not linked with -pg, so it writes no gmon file".to_owned());
    };
    // If the program chose its own range, only the arcs can show a mismatch.
    let is_chosen = program.landmark(OWN_RANGE[0]) == Some(Linked::Imported)
        || !startup.starts.contains(&range.start) && !records.arcs.is_empty();
    (range.end.checked_next_multiple_of(4) != Some(startup.end) && !is_chosen).then(|| {
        format!(
            "the code that was profiled ends at {:#x}, but this program's ends at {:#x}",
            range.end, startup.end
        )
    })
}

/// The evidence of a mismatch in the arcs. With the C library's own `mcount`, every arc must fit
/// the instructions. Other writers adjust addresses, so only most arcs must lead to a function's
/// start.
fn wrong_arcs(program: &Program, arcs: &[RawArc], sites: &CallSites) -> Option<String> {
    let spans = &program.spans;
    if sites.are_lost {
        return None;
    }
    let decoder = CallDecoder::of(&program.image);
    let is_standard = is_standard(program);
    let is_exact = is_standard && decoder.is_some();
    let enters_function = |address| {
        let span = spans.at(address);
        // A gap can hold functions whose symbols were stripped.
        let is_early = if spans.is_gap(span) {
            is_standard
        } else {
            address - spans.range(span).start < PROLOGUE
        };
        let follows_call = decoder.as_ref().is_some_and(|code| code.call_before(address).is_some());
        follows_call || is_early && !is_exact
    };
    let describe = |strays: Vec<u64>, tolerated: usize, fault: &str| {
        let example = *strays.first().filter(|_| strays.len() > tolerated)?;
        Some(format!(
            "{} of its {} call records {fault} (such as {example:#x}, in {})",
            strays.len(),
            arcs.len(),
            name_of(spans.symbol(spans.at(example)))
        ))
    };
    let callees = arcs.iter().map(|arc| arc.to).filter(|&to| !enters_function(to)).collect();
    let tolerated = if is_exact { 0 } else { arcs.len() / 4 };
    describe(callees, tolerated, "lead to a place where no profiled function starts").or_else(
        || {
            let callers = arcs.iter().filter(|arc| is_exact && sites.lacks_call(arc));
            let callers = callers.map(|arc| arc.from).collect();
            describe(callers, arcs.len() / 100, "come from a place that makes no call")
        },
    )
}

/// Reports a mismatch if there are no arcs and no sample lies in a function. This is the only check
/// for a debug probe's file, which has no arcs and can cover any range.
fn wrong_samples(program: &Program, records: &Records) -> Option<String> {
    let spans = &program.spans;
    let mut bins = records.histograms.iter().flat_map(|histogram| histogram.samples()).peekable();
    let is_all_there_is = records.arcs.is_empty() && bins.peek().is_some();
    (is_all_there_is && bins.all(|(bin, _)| spans.within(&bin).all(|span| spans.is_gap(span))))
        .then(|| "none of its samples lies in a function of that program".to_owned())
}
