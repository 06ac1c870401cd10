//! Each kind of finding fires on the fault, and stays quiet on a healthy twin.

use callsight_profile::{Problem, Profile};

use crate::support::{Viewer, graph, parse, saved, stacks, threaded};

const HEALTHY: &str = "main>work 10, work 400";

fn kinds(profile: &Profile) -> Vec<String> {
    let findings = saved(profile)["findings"].take();
    findings
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["kind"].as_str().unwrap().to_owned())
        .collect()
}

/// Checks that only `kind` fires, and only on `faulty`. Gives its message.
#[track_caller]
fn check(kind: &str, faulty: &Profile, healthy: &Profile) -> String {
    assert_eq!(kinds(faulty), [kind]);
    assert_eq!(kinds(healthy), [""; 0]);
    saved(faulty)["findings"][0]["message"].as_str().unwrap().to_owned()
}

fn tree(lines: &str) -> Profile {
    parse(format!("Thread: 1 (t) - 1000 samples\n{lines}"))
}

#[test]
fn misattributed() {
    let faulty =
        graph("main>seed 1, seed>frame_dummy 3240, frame_dummy 880, main>work 1, work 120");
    let message = check("misattributed", &faulty, &graph("main>work 1, work 400, frame_dummy 0"));
    assert!(
        message.contains("88% of the time and 3,240 calls") && message.contains("gmon.out"),
        "{message}"
    );
    assert_eq!(saved(&faulty)["findings"][0]["function"], 2);
    let mut viewer = Viewer::new(faulty);
    assert_eq!(viewer.labels()[0], "unnamed code near frame_dummy");
    assert_eq!(["seed", "work"].map(|name| viewer.row(name).cells[1].doubtful), [true, false]);
}

#[test]
fn a_lone_init_is_library_call_stubs() {
    let message = check(
        "misattributed",
        &graph("main>work 1, work 300, _init 100"),
        &graph("main>work 1, work 300, _init 2"),
    );
    assert!(message.starts_with("25% is in library-call stubs"), "{message}");
}

#[test]
fn few_samples() {
    assert!(
        check("few-samples", &graph("main>work 1, work 7"), &graph(HEALTHY))
            .starts_with("Only 7 samples")
    );
}

#[test]
fn no_time() {
    assert!(check("no-time", &graph("main>work 1"), &graph(HEALTHY)).contains("libraries"));
}

#[test]
fn no_calls() {
    assert!(check("no-calls", &graph("work 400"), &stacks("main;work 400")).contains("-pg"));
}

#[test]
fn cycle_blame() {
    let cycle = "call>run 5000, run>call 4990, run 400";
    let faulty =
        graph(&format!("main>open 1, open>require 1, require>call 7, main>call 3, {cycle}"));
    let message = check("cycle-blame", &faulty, &graph(&format!("main>call 10, {cycle}")));
    assert!(message.contains("open would get 70%") && message.contains("under main"), "{message}");
}

#[test]
fn profiler_overhead() {
    let with = |samples: u32| graph(&format!("{HEALTHY}, _mcount_private {samples}"));
    assert!(
        check("profiler-overhead", &with(400), &with(4))
            .starts_with("50% is the profiler's own work")
    );
}

#[test]
fn threads() {
    assert!(check("threads", &threaded(graph(HEALTHY)), &graph(HEALTHY)).contains("one thread"));
}

#[test]
fn waiting() {
    let faulty = tree(
        "+ 100.00% run\n  + 50.00% fetch\n  | + 50.00% __io_getevents_0_4\n  + 5.00% did_read\n    + 5.00% lock\n      \
         + 5.00% pthread_mutex_lock\n        + 5.00% __lll_lock_wait\n",
    );
    // An inlined method may be named like a system call.
    let message =
        check("waiting", &faulty, &tree("+ 100.00% run\n  + 90.00% read\n    + 90.00% decode\n"));
    assert!(
        message.contains("Idle: 50% waits for events (__io_getevents_0_4) under fetch"),
        "{message}"
    );
    assert!(message.contains("5.0% waits on a lock (__lll_lock_wait) under did_read"), "{message}");
    assert_eq!(kinds(&stacks("main;epoll_wait 400")), [""; 0], "perf samples only running code");
}

#[test]
fn incomplete() {
    let problems = vec![Problem::Unread { count: 2, lines: vec![7, 9] }];
    assert!(
        check("incomplete", &Profile { problems, ..graph(HEALTHY) }, &graph(HEALTHY))
            .contains("line 7, 9")
    );
}

#[test]
fn guessed_depth() {
    let [collapsed, whole] = ["", "  "]
        .map(|indent| tree(&format!("+ 100.00% main\n{indent}+ 60.00% a\n{indent}+ 30.00% b\n")));
    assert!(check("guessed-depth", &collapsed, &whole).contains("1 line"));
}

#[test]
fn the_headline_names_the_hot_function_and_who_is_behind_it() {
    let mut viewer =
        Viewer::new(graph("main>rank 1, rank>sort 1000000, main>sort 1000, sort 332, rank 79"));
    assert_eq!(viewer.headline(), "81% of the time is in sort, called 1,001,000 times.");
    let mut viewer =
        Viewer::new(stacks("main;parse;std::string::append;memcpy 6, main;memcpy 3, main 1"));
    assert_eq!(viewer.headline(), "9 of only 10 samples are in memcpy, mostly under parse.");
}

#[test]
fn the_advice_for_a_report_without_time_or_calls_fits_the_case() {
    let advice = |kind: &str, rows: &str| {
        Viewer::new(crate::support::parse(format!("Each sample counts as 0.01 seconds.\n{rows}\n")))
            .finding(kind)
            .unwrap()
            .1
    };
    assert!(
        advice("no-time", "0.00 0.00 0.00 12 0.00 0.00 parse").contains("Run it for some seconds")
    );
    assert!(
        advice("no-time", "0.00 0.00 0.00 12 0.00 0.00 SysTick_Handler")
            .contains("timer interrupt")
    );
    assert!(
        advice("no-time", "0.00 0.00 0.00 900000000 0.00 0.00 parse").contains("timer did not run")
    );
    assert!(advice("no-calls", "100.00 2.00 2.00 main").contains("-fno-inline"));
    assert!(
        advice("no-calls", "50.00 1.00 1.00 main\n50.00 2.00 1.00 parse")
            .contains("every compile command")
    );
}
