//! Findings about cost that is charged to the wrong function.

use callsight_profile::{FunctionId, is_profiler};

use super::Finding;
use crate::derived::FilteredProfile;
use crate::names::Misattribution;
use crate::sorting::heaviest_first;
use crate::text::{counted, rough_percent};

/// Less than this much of the time, or of the calls, is not worth a warning.
const NOTABLE_SHARE: f64 = 0.02;
const NOTABLE_STUBS_SHARE: f64 = 0.05;
const NOTABLE_OVERHEAD: f64 = 0.05;
const NOTABLE_CYCLE: f64 = 0.1;
const MOST_MISATTRIBUTED: usize = 2;

/// Findings about symbols that were charged for other code. Each comes with a flag that is set if
/// the code is a function of the program, which matters more than library-call stubs do.
#[inline(never)]
pub(super) fn misattributed(filtered: &FilteredProfile) -> Vec<(bool, Finding)> {
    let (names, scale) = (filtered.names(), filtered.scale());
    let calls = |id| filtered.calls(id).unwrap_or(0.0);
    let all_calls: f64 = filtered.functions().map(calls).sum();
    let suspects: Vec<(FunctionId, Misattribution)> = (filtered.functions())
        .filter_map(|id| Some((id, names.misattribution(id)?)))
        .filter(|&(id, misattribution)| match misattribution {
            Misattribution::Stubs => scale.share(filtered.own(id)) >= NOTABLE_STUBS_SHARE,
            Misattribution::StartUp => {
                scale.share(filtered.own(id)) >= NOTABLE_SHARE
                    || calls(id) > NOTABLE_SHARE * all_calls
            }
        })
        .collect();
    let finding = |(id, misattribution): (FunctionId, Misattribution)| {
        let (name, share) =
            (names.scope_and_name(id).1, rough_percent(scale.share(filtered.own(id))));
        let finding = match misattribution {
            Misattribution::Stubs => Finding::new(
                "misattributed",
                format!("{share} is in library-call stubs, not in {name}"),
                format!(
                    "The stubs through which shared libraries are called lie after {name}, and gprof charges it for them. So the program makes many library calls, whose own time gprof never sees."
                ),
                "Open gmon.out with the executable to name the stubs, or link with -static to see the libraries.",
            ),
            Misattribution::StartUp => {
                let charged = match calls(id) {
                    0.0 => format!("{share} of the time"),
                    calls if filtered.own(id) == 0.0 => counted(calls, "call"),
                    calls => format!("{share} of the time and {}", counted(calls, "call")),
                };
                Finding::new(
                    "misattributed",
                    format!("{name} is blamed for other code"),
                    format!(
                        "It is start-up code, yet gprof gives it {charged}. That belongs to a compiler clone, an OpenMP body or a static function that lies after it, or the report was made with another build. Totals that rest on it are doubtful."
                    ),
                    "Open gmon.out with the executable to get the real names, or rebuild with -fno-partial-inlining -fno-ipa-sra -fno-ipa-cp -fno-reorder-blocks-and-partition.",
                )
            }
        };
        (misattribution == Misattribution::StartUp, finding.about(filtered, id))
    };
    let weight = |&(id, misattribution): &(FunctionId, Misattribution)| {
        [f64::from(u8::from(misattribution == Misattribution::StartUp)), filtered.own(id)]
    };
    heaviest_first(&suspects, weight)
        .take(MOST_MISATTRIBUTED)
        .map(|at| finding(suspects[at]))
        .collect()
}

#[inline(never)]
pub(super) fn cycle_blame(filtered: &FilteredProfile) -> Option<Finding> {
    let (call_graph, names, scale) = (filtered.call_graph()?, filtered.names(), filtered.scale());
    let blamed = call_graph
        .cycles
        .iter()
        .enumerate()
        .filter(|&(at, _)| scale.share(call_graph.cycle_total(at)) >= NOTABLE_CYCLE)
        .filter_map(|(at, cycle)| Some((at, cycle, cycle.blame?)));
    let (at, cycle, blame) = blamed.max_by(|a, b| a.2.charge.total_cmp(&b.2.charge))?;
    let hangs = blame.dominator.map_or_else(|| "the root".to_owned(), |id| names.short(id));
    let finding = Finding::new(
        "cycle-blame",
        format!(
            "A cycle hides who is responsible for {}",
            rough_percent(scale.share(call_graph.cycle_total(at)))
        ),
        format!(
            "{} call each other in a ring, and gprof shares its time out by who entered it most often: {} would get {}. The totals concerned show the range that the calls allow, and trees hang the cycle under {hangs}.",
            counted(cycle.members.len() as f64, "function"),
            names.short(blame.accused),
            rough_percent(filtered.untransformed().scale().share(blame.charge)),
        ),
        "For true totals, record whole stacks with perf record -g.",
    );
    Some(finding.about(filtered, blame.accused))
}

#[inline(never)]
pub(super) fn profiler_overhead(filtered: &FilteredProfile) -> Option<Finding> {
    let own: Vec<FunctionId> =
        filtered.functions().filter(|&id| is_profiler(filtered.names().full(id))).collect();
    let share = filtered.scale().share(own.iter().map(|&id| filtered.own(id)).sum());
    let worst = own[heaviest_first(&own, |&id| [filtered.own(id), 0.0]).next()?];
    let finding = Finding::new(
        "profiler-overhead",
        format!("{} is the profiler's own work", rough_percent(share)),
        format!(
            "{} counts the calls of a -pg build. The real program does not spend this time, and its small functions are cheaper than they look.",
            filtered.names().short(worst)
        ),
        "Build with -O2 so that small functions are inlined, or sample with perf.",
    );
    (share >= NOTABLE_OVERHEAD).then(|| finding.about(filtered, worst))
}
