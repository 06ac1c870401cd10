//! Each layout of `perf report`, against the recording that it was made from.

use callsight_profile::Inclusive;

use crate::support::*;
use crate::{metrics, self_costs};

fn report(name: &str) -> callsight_profile::Profile {
    one(fixture(&format!("perf-report/{name}.txt")))
}

#[test]
fn without_children_every_layout_gives_the_recorded_stacks() {
    for name in ["callee", "fractal", "flat", "folded"] {
        let profile = report(name);
        let samples = |path: &String| {
            let (path, seconds) = path.rsplit_once(' ').unwrap();
            let count =
                (seconds.parse::<f64>().unwrap() / profile.metrics[0].sample_size.unwrap()).round();
            (count > 0.0)
                .then(|| format!("{} {count}", path.trim_start_matches("__libc_start_call_main;")))
        };
        assert_eq!(
            sorted(paths(&profile).iter().filter_map(samples)),
            ["main;poster;blur 80", "main;thumbnail;blur 13", "sharpen 15"],
            "{name}"
        );
        assert_eq!(
            (metrics(&profile), &profile.problems[..]),
            (vec!["cpu-clock:u in seconds".to_owned()], &[][..]),
            "{name}"
        );
    }
}

#[test]
fn with_children_the_totals_are_those_stated_and_the_calls_come_from_the_trees() {
    let profile = report("children");
    assert_eq!(
        arcs(&profile),
        [
            "__libc_start_call_main > main 0",
            "__libc_start_call_main > sharpen 0",
            "main > poster 0",
            "main > thumbnail 0",
            "poster > blur 0",
            "thumbnail > blur 0"
        ]
    );
    let total = profile.graph().unwrap().costs[0].inclusive
        [profile.functions.find("poster").unwrap().index()];
    assert!(
        matches!(total, Inclusive::Stated(total) if (total / profile.total(0) - 80.0 / 108.0).abs() < 1e-4)
    );
}

#[test]
fn each_event_is_a_profile() {
    let profiles = all(fixture("perf-report/two-events.txt"));
    assert_eq!(
        profiles.iter().map(|profile| profile.total(0)).collect::<Vec<_>>(),
        [0.09018036, 44.0]
    );
}

#[test]
fn top_rows_keep_their_shares_and_pruned_chains_their_symbol() {
    let rows = "  40.00%  app  app  [.] mix\n            |\n            ---mix\n               |\n                --30.00%--main\n\n  10.00%  app  app  [.] pour\n";
    let profile = one(rows);
    assert_eq!(
        (profile.total(0), self_costs(&profile, 0).into_iter().collect::<Vec<_>>()),
        (100.0, vec![("mix", 40.0), ("pour", 10.0)])
    );
    assert_eq!(one(collapse(rows)).problems.len(), 1);
}
