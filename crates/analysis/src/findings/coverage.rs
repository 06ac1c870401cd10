//! Findings about what the profile lacks.

use callsight_profile::{Advice, Marks, Problem, Profile};

use super::Finding;
use crate::derived::FilteredProfile;
use crate::text::{count, counted, rough_percent};

/// With fewer samples, a share of a half is uncertain by more than 10 points.
const ENOUGH_SAMPLES: f64 = 100.0;

/// Says why there is no cost to show, if there is none.
#[inline(never)]
pub(super) fn no_time(filtered: &FilteredProfile) -> Option<Finding> {
    let (opened, name) = (&filtered.opened, &filtered.measure().name);
    if filtered.whole() > 0.0 {
        return None;
    }
    if filtered.recorded.total(filtered.metric) > 0.0 {
        let evidence = format!("The chosen threads, range and transforms leave no {name}.");
        return Some(Finding::new(
            "no-time",
            "Nothing is left",
            evidence,
            "Choose other threads or another range, or remove a transform.",
        ));
    }
    if let Some(other) = (0..opened.profile.metrics.len()).find(|&other| opened.total(other) > 0.0)
    {
        let next_step = format!("Choose another metric, such as {}.", opened.metrics[other].name);
        return Some(Finding::new(
            "no-time",
            format!("Nothing was recorded for {name}"),
            "Every function has 0 in this metric.",
            &next_step,
        ));
    }
    let Advice { why_no_samples: causes, for_no_samples: next_step, .. } =
        &opened.profile.source.advice;
    let (causes, next_step) = without_timer(filtered).unwrap_or((causes, next_step));
    let calls = if filtered.has_calls() { " Call counts are still exact." } else { "" };
    Some(Finding::new("no-time", "No time was recorded", [causes, calls].concat(), next_step))
}

/// The cause and the next step, if the lack of samples cannot be put down to a short run.
fn without_timer(filtered: &FilteredProfile) -> Option<(&'static str, &'static str)> {
    const FIRMWARE: &[&str] = &[
        "Reset_Handler",
        "SysTick_",
        "SystemInit",
        "HAL_",
        "vTask",
        "xTask",
        "xQueue",
        "app_main",
        "NVIC_",
        "Xil_",
        "alt_main",
        "__vector_",
    ];
    /// Counting this many calls takes the time of several samples by itself.
    const MANY_CALLS: f64 = 2e7;
    let is_firmware = |id| {
        let name = filtered.names().full(id);
        name.ends_with("_IRQHandler") || FIRMWARE.iter().any(|start| name.starts_with(start))
    };
    let calls: f64 = filtered.functions().filter_map(|id| filtered.calls(id)).sum();
    match filtered.opened.profile.source.counts_calls {
        true if filtered.functions().any(is_firmware) => Some((
            "This looks like firmware, where no operating system takes samples. The calls were counted, but no timer filled the histogram.",
            "Have a timer interrupt record the program counter, as profil() does, and start it before the work. A longer run will not help.",
        )),
        true if calls >= MANY_CALLS => Some((
            "The run was long enough for samples, so the profiling timer did not run or missed the program's code.",
            "Check that the program leaves SIGPROF and ITIMER_PROF alone. On MinGW link with -Wl,--disable-dynamicbase, and on WSL use version 2.",
        )),
        _ => None,
    }
}

#[inline(never)]
pub(super) fn no_calls(filtered: &FilteredProfile) -> Option<Finding> {
    let has_arcs = filtered.opened.profile.graph()?.arcs.iter().any(|arc| arc.calls > 0);
    let is_lacking = filtered.opened.profile.source.counts_calls
        && !filtered.has_calls()
        && !has_arcs
        && filtered.functions().next().is_some();
    let is_main = |id| matches!(filtered.names().full(id), "main" | "MAIN__");
    let is_minor = |id| filtered.scale().share(filtered.own(id)) < 0.02;
    is_lacking.then(|| {
        if filtered.whole() > 0.0 && filtered.functions().all(|id| is_main(id) || is_minor(id)) {
            return Finding::new(
                "no-calls",
                "Everything was inlined into main",
                "All the time is in main, and it made no call that was counted. Likely, the compiler put the other functions into it.",
                "Build with -g and open gmon.out with the executable to see its lines, or add -fno-inline to keep the functions apart.",
            );
        }
        Finding::new(
            "no-calls",
            "No calls were recorded",
            "No function has a call count, so callers and totals are unknown. Likely, -pg was given when linking but not when compiling.",
            "Pass -pg to every compile command as well as to the link.",
        )
    })
}

pub(super) fn few_samples(filtered: &FilteredProfile) -> Option<Finding> {
    let (profile, scale) = (&filtered.opened.profile, filtered.scale());
    let mut samples = scale.effective_samples()?;
    // One look at a hundred threads is still one look.
    if let Some(tree) = filtered.stack_tree().filter(|_| profile.source.wall_clock) {
        samples *= scale.share(tree.of_threads.iter().copied().fold(0.0, f64::max));
    }
    (0.5..ENOUGH_SAMPLES - 0.5).contains(&samples).then(|| {
        Finding::new(
            "few-samples",
            match filtered.measure().spread > 1.1 {
true => format!("Worth only {} of equal weight: shares are rough", counted(samples, "sample")),
false => format!("Only {}: shares are rough", counted(samples * filtered.measure().spread, "sample")),
},
            format!(
                "One sample more or less moves a share by {}, and a function without samples may still take {}.",
                rough_percent(1.0 / samples.round()),
                rough_percent(1.0 - 0.05f64.powf(1.0 / samples)),
            ),
            &profile.source.advice.for_few_samples,
)
    })
}

pub(super) fn threads(filtered: &FilteredProfile) -> Option<Finding> {
    (filtered.opened.profile.source.loses_calls && filtered.has_calls()).then(|| {
        Finding::new(
            "threads",
            "Threads make call counts run low",
            "The program starts threads, and a -pg build skips a call while another thread is being counted. Counts can be little more than half the truth, and totals are shared out by them.",
            "Profile with one thread for exact counts, or sample with perf record -g.",
        )
    })
}

pub(crate) fn incomplete(profile: &Profile) -> impl Iterator<Item = Finding> {
    profile.problems.iter().map(|problem| match problem {
        Problem::CutOff { line, part } => Finding::new(
            "incomplete",
            "The file is cut off",
            format!("It ends at line {}, in {part}. What it holds is shown, and the rest is missing from the figures.", count(*line as f64)),
            "Save the profiler's whole output to a file and open that.",
        ),
        Problem::Unread { count, lines } => {
            let numbers = lines.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
            let more = if *count > lines.len() as u64 { " and others" } else { "" };
            Finding::new(
                "incomplete",
                format!("{} could not be read", counted(*count as f64, "line")),
                format!("What looks like data is missing from the figures: line {numbers}{more}."),
                "Check the file there for damage, or save the profiler's output again.",
            )
        }
        &Problem::Lost { lost, kept } => Finding::new(
            "lost-samples",
            format!("The profiler lost {} of its samples", rough_percent(lost as f64 / (lost as f64 + kept as f64))),
            format!("It could not keep up, and dropped {}. They came in bursts, so what ran then is undercounted.", count(lost as f64)),
            "Sample less often (perf record -F), or give it a larger buffer (-m).",
        ),
        Problem::EndsEarly(sentence) => Finding::new("incomplete", "The file is cut off", sentence, ""),
        Problem::Outdated(sentence) => Finding::new("outdated", "The executable is newer than the run", sentence, ""),
        Problem::Missing(sentence) => Finding::new("incomplete", "Something is missing", sentence, ""),
    })
}

#[inline(never)]
pub(super) fn guessed_depth(filtered: &FilteredProfile) -> Option<Finding> {
    let stack_tree = filtered.stack_tree()?;
    let marks = &stack_tree.stacks().marks;
    let guessed = || (0..marks.len()).filter(|&node| marks[node].has(Marks::GUESSED));
    let heaviest =
        guessed().max_by(|&a, &b| stack_tree.total[a].total_cmp(&stack_tree.total[b]))?;
    let finding = Finding::new(
        "guessed-depth",
        format!("The caller of {} is guessed", counted(guessed().count() as f64, "line")),
        format!(
            "The text lost its indentation. Bars and sums settle the other {}; the heaviest guess holds {}.",
            counted((marks.len() - guessed().count()) as f64, "line"),
            rough_percent(filtered.scale().share(stack_tree.total[heaviest])),
        ),
        "For certainty, open the original file, or copy from the page's raw view.",
    );
    Some(finding.about(filtered, stack_tree.stacks().function[heaviest]))
}
