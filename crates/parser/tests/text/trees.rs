//! Trees whose indentation is intact.

use callsight_profile::{Problem, Unit};

use crate::{all, cut_off, fixture, one, paths, sorted, threads, unread};

const TREE: &str = "\
Thread: 3 (pool (a)) - 2000 samples

+ 100.00% main
  + 60.00% solve
  | + 50.00% ???
  | | + 50.00% ???
  | + 0.05% log
  + 30.00% ???
";

#[test]
fn percents_become_samples_and_small_lines_are_pruned() {
    let profile = one(TREE);
    let expected = [
        "main 200",
        "main;solve 199",
        "main;solve;??? 0",
        "main;solve;???;??? 1000",
        "main;solve;log 1…",
        "main;??? 600",
    ];
    assert_eq!(paths(&profile), expected);
    assert_eq!(threads(&profile), [(Some(3), "pool (a)", 2000.0)]);
    assert_eq!(profile.functions.ids().filter(|&id| profile.functions.is_unknown(id)).count(), 3);
    assert!(profile.source.wall_clock && profile.problems.is_empty());
}

#[test]
fn every_header_is_read() {
    for (header, thread, unit) in [
        ("Thread 991782 (None) - 100 samples", (Some(991_782), "", 100.0), Unit::Samples),
        ("Thread: 2===21792===io", (Some(2), "io", 100.0), Unit::Percent),
        ("Thread: 3", (Some(3), "", 100.0), Unit::Percent),
        ("", (None, "", 100.0), Unit::Percent),
    ] {
        let profile = one(format!("{header}\n+ 100.00% main\n + 60.00% a\n + 30.00% None\n"));
        assert_eq!(paths(&profile), ["main 10", "main;a 60", "main;None 30"]);
        assert_eq!((threads(&profile), &profile.metrics[0].unit), (vec![thread], &unit));
    }
}

#[test]
fn every_printing_of_a_run_gives_the_stacks_that_gdb_saw() {
    let seen = one(fixture("gdb/backtraces.txt"));
    for printing in ["tree", "tree-wrapped", "tree-inverted"] {
        let profile = one(fixture(&format!("gdb/{printing}.txt")));
        assert_eq!(
            sorted(paths(&profile).into_iter()),
            sorted(paths(&seen).into_iter()),
            "{printing}"
        );
        assert_eq!(threads(&profile), [(Some(1), "workers", 40.0), (Some(2), "sorter (1)", 40.0)]);
        assert_eq!(profile.problems, []);
    }
}

#[test]
fn a_stripped_program_is_not_taken_for_an_inverted_tree() {
    assert_eq!(paths(&one("+ 100.00% _start\n  + 100.00% ???\n")), ["_start 0", "_start;??? 100"]);
}

#[test]
fn a_pruned_inverted_tree_says_that_callers_are_lost() {
    let profile = one("+ 99.95% read\n| + 99.95% main\n|   + 99.95% ???\n+ 0.05% log\n");
    assert_eq!(paths(&profile), ["main 0", "main;read 99.95", "log 0.05"]);
    assert!(matches!(&profile.problems[..], [Problem::Missing(why)] if why.contains("inverted")));
}

#[test]
fn a_raised_threshold_is_noticed() {
    let branch = |n| format!("  + 20.00% big{n}\n  | + 0.90% small{n}\n  | + 0.50% tiny{n}\n");
    let text = format!("+ 100.00% main\n{}  + 10.00% rest\n", [1, 2, 3, 4].map(branch).concat());
    assert_eq!(paths(&one(text)).iter().filter(|path| path.ends_with('…')).count(), 8);
}

#[test]
fn a_repeated_thread_starts_another_run() {
    let idle = "Thread: 4 (idle) - 0 samples\n";
    let profiles = all(format!("{TREE}{idle}{TREE}"));
    assert_eq!(threads(&profiles[0])[1], (Some(4), "idle", 0.0));
    assert_eq!(profiles[1], one(TREE));
    assert!(
        matches!(&one(idle).problems[..], [Problem::Missing(why)] if why.contains("No thread has any"))
    );
    assert_eq!(all("+ 100.00% a\n  + 40.00% b\n\nafter:\n+ 100.00% a\n").len(), 2);
}

#[test]
fn a_cut_tree_marks_what_may_have_had_more_callees() {
    let profile = one(&TREE[..TREE.find("00% ???\n  | + 0.05").unwrap()]);
    assert_eq!(paths(&profile), ["main 800…", "main;solve 200…", "main;solve;??? 1000…"]);
    assert_eq!(profile.problems, [cut_off(6, "the tree of thread 3"), unread(&[6])]);
}

#[test]
fn rounding_never_adds_to_a_thread() {
    let profile = one("+ 100.00% main\n  + 33.34% a\n  + 33.34% b\n  + 33.33% c\n");
    assert!((profile.total(0) - 100.0).abs() < 1e-9 && profile.problems.is_empty());
    let edited = one("+ 100.00% main\n  + 80.00% a\n  + 80.00% b\n");
    assert!(matches!(&edited.problems[..], [Problem::Missing(why)] if why.contains("add up")));
}

#[test]
fn a_name_that_wraps_at_a_space_keeps_it_whatever_an_editor_did() {
    let text = "+ 100.00% map<long\n          , short \n          int>::at\n          ()\n";
    for text in [text.to_owned(), text.replace(" \n", "\n"), text.replace('\n', "   \n")] {
        assert_eq!(paths(&one(text)), ["map<long, short int>::at() 100"]);
    }
}
