//! A line is understood whole, or it is reported as unread.

use std::collections::HashSet;

use callsight_profile::Profile;
use fastrand::Rng;

use crate::copies::TEXTS;
use crate::support::*;

/// What people and tools put at the end of a line.
const TAILS: [&str; 9] = [
    "  <-- here",
    " # why so slow",
    " // hot",
    " 12.5% 40",
    " | 3",
    "\tsee above",
    " - my code",
    " (slow!) ",
    "</span> too",
];

fn names(profile: &Profile) -> HashSet<&str> {
    profile.functions.ids().map(|id| profile.functions.name(id)).collect()
}

#[test]
fn text_after_a_line_is_never_a_name_and_never_changes_a_figure_in_silence() {
    let (mut random, mut faults) = (Rng::with_seed(1), Vec::new());
    // A callgrind name runs to the end of its line, whatever it holds.
    for path in TEXTS.iter().filter(|path| !path.starts_with("callgrind")) {
        let (text, mut reported) = (fixture(path), 0);
        let (clean, lines) = (one(&text), text.lines().map(str::trim_end).collect::<Vec<_>>());
        for _ in 0..150 {
            let (at, tail) = (random.usize(..lines.len()), random.choice(TAILS).unwrap());
            let copy: String = lines
                .iter()
                .enumerate()
                .map(|(number, line)| {
                    format!("{line}{}\n", if number == at && !line.is_empty() { tail } else { "" })
                })
                .collect();
            let read = all(copy);
            let place = format!("{path}:{} with {tail:?}", at + 1);
            for name in read.iter().flat_map(names) {
                faults.extend(
                    (!names(&clean).contains(name)
                        && tail.split_whitespace().any(|word| name.contains(word)))
                    .then(|| format!("{place} gave {name}")),
                );
            }
            let is_reported = read.iter().any(|profile| !profile.problems.is_empty());
            let cost = |profile: &Profile| {
                profile.total(0) / profile.metrics[0].sample_size.unwrap_or(1.0)
            };
            let is_same = read.len() == 1
                && (read[0].metrics != clean.metrics || cost(&read[0]) == cost(&clean));
            faults.extend((!is_reported && !is_same).then_some(place));
            reported += usize::from(is_reported);
        }
        assert!(reported > 0, "{path}");
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
