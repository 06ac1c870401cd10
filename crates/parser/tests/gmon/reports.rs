//! At -O0, where gprof is right, the results are gprof's.

use crate::{GRAPHS, arcs, assert_close, fixture, own, recorded, rows};

#[test]
fn calls_arcs_and_times_are_those_of_gprofs_report() {
    let cross = ["graph-i386", "graph-arm", "graph-aarch64", "graph-riscv64", "graph-ppc"];
    for name in ["graph", "graph-clang", "graph-s390x", "figures", "rod"].iter().chain(&cross) {
        let ours = recorded(name);
        let report =
            callsight_parser::read(&fixture(&format!("{name}.txt"))[..]).unwrap().remove(0);
        assert_eq!(arcs(&ours), arcs(&report), "{name}");
        let calls = |profile| {
            let rows = rows(profile).into_iter();
            rows.filter_map(|(name, _, calls)| Some((name, calls?))).collect::<Vec<_>>()
        };
        assert_eq!(calls(&ours), calls(&report), "{name}");
        // gprof rounds to half a sample and inflates a little. The tiny function in `rod` also has
        // samples in the bins at its edges.
        let tolerance = if *name == "rod" { 0.02 } else { 0.0075 };
        for (function, ..) in rows(&ours) {
            let (ours, theirs) = (own(&ours, function), own(&report, function));
            assert!((ours - theirs).abs() < tolerance, "{name}: {function} {ours} {theirs}");
        }
    }
}

#[test]
fn every_machine_gives_the_calls_that_the_source_makes() {
    for name in GRAPHS.into_iter().chain(["graph"]) {
        let profile = recorded(name);
        let expected = [
            "main > parse_list 3",
            "main > scan 1",
            "main > walk 1",
            "parse_item > parse_list 12",
            "parse_item > scan 30",
            "parse_list > parse_item 30",
            "walk > walk 6",
        ];
        assert_eq!(arcs(&profile), expected, "{name}");
        let calls: Vec<_> = rows(&profile).iter().map(|row| row.2).collect();
        assert_eq!(calls, [None, Some(30), Some(15), Some(31), Some(1)], "{name}");
        assert!(own(&profile, "scan") > own(&profile, "walk"), "{name}");
        assert_eq!((&*profile.source.format, profile.title.as_deref()), ("gmon", Some(name)));
        if name != "graph.exe" {
            assert_close(
                profile.lines.of(0, |_| true).map(|line| line.cost).sum(),
                profile.total(0),
            );
        }
        assert_eq!(profile.metrics[0].sample_size, Some(0.01));
        assert_eq!((profile.problems, profile.source.loses_calls), (vec![], false), "{name}");
    }
}

#[test]
fn each_of_several_files_is_a_thread() {
    let files = ["workers.gmon", "workers-threaded.gmon"].map(crate::fixture);
    let both = crate::read(&["workers"], &[&files[0], &files[1]]).unwrap();
    for (thread, file) in both.graph().unwrap().threads.iter().zip(&files) {
        let alone = crate::read(&["workers"], &[file]).unwrap();
        crate::assert_close(thread.own[0].iter().map(|(_, cost)| cost).sum(), alone.total(0));
        let calls = |arcs: &[callsight_profile::Arc]| arcs.iter().map(|arc| arc.calls).sum::<u64>();
        assert_eq!(calls(&thread.arcs), calls(&alone.graph().unwrap().arcs));
    }
    assert_eq!(both.graph().unwrap().threads.len(), 2);
}
