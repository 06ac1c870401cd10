//! Causes planted in `tests/programs/planted.c`, as real profilers recorded them.

use callsight_profile::Profile;
use serde_json::Value;

use crate::support::{Viewer, fixture, gmon_files, saved};

const PROFILERS: [&str; 4] = ["gprof", "gmon", "perf", "callgrind"];

/// The recordings of one variant of the program. gmon files are read together, as one profile.
fn recorded(profiler: &str, variant: &str, runs: std::ops::RangeInclusive<u32>) -> Vec<Profile> {
    match profiler {
        "callgrind" => vec![fixture(&format!("planted/{variant}-1.callgrind.gz"))],
        "gmon" => vec![gmon_files("planted", runs.map(|run| format!("planted-{variant}-{run}")))],
        _ => runs.map(|run| fixture(&format!("planted/{variant}-{run}.{profiler}.gz"))).collect(),
    }
}

fn compare(profiler: &str, before: &str, after: &str, runs: u32) -> Viewer {
    Viewer::comparing(recorded(profiler, before, 1..=runs), recorded(profiler, after, 1..=runs))
}

fn name_at(profile: &Value, index: &Value) -> Option<String> {
    Some(profile["functions"][index.as_u64()? as usize]["name"].as_str()?.to_owned())
}

#[test]
fn the_one_function_that_changed_is_named_and_no_other() {
    for profiler in PROFILERS {
        for runs in [1, 3] {
            for (before, after, start) in
                [("base", "slow", "Slower: parse grew"), ("slow", "base", "Faster: parse fell")]
            {
                let mut viewer = compare(profiler, before, after, runs);
                assert!(viewer.headline().starts_with(start), "{profiler}: {}", viewer.headline());
                assert_eq!(viewer.marked("time_changed"), ["parse"], "{profiler}, {runs} runs");
            }
        }
    }
}

#[test]
fn the_caller_of_many_small_changes_is_named() {
    for profiler in PROFILERS {
        let mut viewer = compare(profiler, "base", "spread", 3);
        assert!(
            viewer.headline().starts_with("Slower: render grew"),
            "{profiler}: {}",
            viewer.headline()
        );
        assert!(
            viewer.marked("time_changed").iter().all(|name| name.starts_with("layer")),
            "{profiler}"
        );
    }
}

#[test]
fn repeats_of_one_program_show_no_change() {
    for profiler in PROFILERS {
        let mut viewer =
            Viewer::comparing(recorded(profiler, "base", 1..=1), recorded(profiler, "base", 2..=3));
        assert_eq!(
            [viewer.marked("time_changed"), viewer.marked("total_changed")],
            [[""; 0]; 2],
            "{profiler}"
        );
        assert_eq!(viewer.workspace.slowdown(&viewer.view).unwrap(), None);
    }
}

#[test]
fn gmon_files_are_averaged() {
    let total =
        |runs| compare("gmon", "base", "slow", runs).diff()["total_before"].as_f64().unwrap();
    assert!((total(3) / total(1) - 1.0).abs() < 0.5);
}

#[test]
fn the_dear_caller_is_named_where_the_file_can_tell_and_the_frequent_one_never() {
    for (profiler, caller) in
        PROFILERS.into_iter().zip([None, None, Some("poster"), Some("poster")])
    {
        let profile = saved(&recorded(profiler, "base", 1..=1)[0]);
        let named = |role: &str| name_at(&profile, &profile["headline"][role]);
        assert_eq!(
            (named("function").as_deref(), named("caller").as_deref()),
            (Some("blur"), caller),
            "{profiler}"
        );
        assert_eq!(profile["findings"], serde_json::json!([]), "{profiler}");
    }
}

#[test]
fn stacks_without_frame_pointers_are_called_broken_and_name_no_caller() {
    let profile = fixture("planted/no-frame-pointers.perf.gz");
    assert_eq!(saved(&profile)["headline"]["caller"], Value::Null);
    assert_eq!(Viewer::new(profile).finding_kinds(), ["broken-stacks"]);
}
