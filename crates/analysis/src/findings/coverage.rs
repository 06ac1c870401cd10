//! Findings about what the profile lacks.

use callsight_profile::{Marks, Problem, Profile};

use super::Finding;
use crate::lens::Lens;
use crate::scale::{count, counted, rough_percent};

/// With fewer samples, a share of a half is uncertain by more than 10 points.
const ENOUGH_SAMPLES: f64 = 100.0;

fn is_from_gprof(lens: &Lens) -> bool {
    ["gprof", "gmon"].contains(&&*lens.subject.profile.format)
}

pub(super) fn no_time(lens: &Lens) -> Option<Finding> {
    let (causes, next_step) = match is_from_gprof(lens) {
        true => (
            "No sample fell in the program's own code. The run may have been shorter than one sample, or spent in libraries, system calls or sleep, which gprof cannot see. On Windows, address randomisation also does this.",
            "Run it for some seconds, link with -static to see libraries, or on MinGW link with -Wl,--disable-dynamicbase.",
        ),
        false => ("The profile holds no samples.", "Record for longer, while the program is busy."),
    };
    let calls = if lens.has_calls() { " Call counts are still exact." } else { "" };
    (lens.whole() == 0.0).then(|| {
        Finding::new("no-time", "No time was recorded", [causes, calls].concat(), next_step)
    })
}

pub(super) fn no_calls(lens: &Lens) -> Option<Finding> {
    let has_arcs = lens.subject.profile.graph()?.arcs.iter().any(|arc| arc.calls > 0);
    let is_lacking =
        is_from_gprof(lens) && !lens.has_calls() && !has_arcs && lens.functions().next().is_some();
    is_lacking.then(|| {
        Finding::new(
            "no-calls",
            "No calls were recorded",
            "No function has a call count, so callers and totals are unknown. Likely, -pg was given when linking but not when compiling, or everything was inlined.",
            "Pass -pg to every compile command as well as to the link.",
        )
    })
}

pub(super) fn few_samples(lens: &Lens) -> Option<Finding> {
    let (profile, scale) = (&lens.subject.profile, lens.scale());
    let mut samples = scale.samples()?;
    // One look at a hundred threads is still one look.
    if let Some(stacks) = profile.stacks().filter(|_| profile.wall_clock) {
        let busiest = (0..stacks.threads.len())
            .map(|thread| stacks.thread_total(thread, 0))
            .fold(0.0, f64::max);
        samples *= scale.share(busiest);
    }
    (0.5..ENOUGH_SAMPLES - 0.5).contains(&samples).then(|| {
        Finding::new(
            "few-samples",
            format!("Only {}: shares are rough", counted(samples, "sample")),
            format!(
                "One sample more or less moves a share by {}, and a function without samples may still take {}.",
                rough_percent(1.0 / samples.round()),
                rough_percent(1.0 - 0.05f64.powf(1.0 / samples)),
            ),
            match is_from_gprof(lens) {
                true => "Run for ten seconds or more, or open the gmon.out files of several runs together.",
                false => "Record for longer: 1,000 samples give shares to about 3 points.",
            },
        )
    })
}

pub(super) fn threads(lens: &Lens) -> Option<Finding> {
    (lens.subject.profile.threaded && lens.has_calls()).then(|| {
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
        Problem::Missing(sentence) => Finding::new("incomplete", "Something is missing", sentence, ""),
    })
}

pub(super) fn guessed_depth(lens: &Lens) -> Option<Finding> {
    let forest = lens.forest()?;
    let marks = &forest.stacks().marks;
    let guessed = || (0..marks.len()).filter(|&node| marks[node].has(Marks::GUESSED));
    let heaviest = guessed().max_by(|&a, &b| forest.total[a].total_cmp(&forest.total[b]))?;
    let finding = Finding::new(
        "guessed-depth",
        format!("The caller of {} is guessed", counted(guessed().count() as f64, "line")),
        format!(
            "The text lost its indentation. Bars and sums settle the other {}; the heaviest guess holds {}.",
            counted((marks.len() - guessed().count()) as f64, "line"),
            rough_percent(lens.scale().share(forest.total[heaviest])),
        ),
        "For certainty, open the original file, or copy from the page's raw view.",
    );
    Some(finding.about(lens, forest.stacks().function[heaviest]))
}
