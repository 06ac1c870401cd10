use callsight_profile::{Inclusive, Problem, Profile, ThreadKind};

use crate::support::*;
use crate::{line_costs, metrics, refusal, self_costs, sums};

fn recorded(name: &str) -> Profile {
    let profile = one(fixture(&format!("callgrind/{name}.out")));
    assert_eq!((&*profile.source.format, &profile.problems[..]), ("callgrind", &[][..]), "{name}");
    profile
}

/// `79,744  /tmp/demo/sorter.h:fib'2 [/tmp/demo/sorter]`, as the plain name and one of the costs.
fn annotated(line: &str, metric: usize) -> Option<(&str, f64)> {
    let name = line.split_once(':')?.1.split(" [").next()?.trim_end_matches("'2");
    Some((name, line.split_whitespace().nth(metric)?.replace(',', "").parse().unwrap_or(0.0)))
}

#[test]
fn self_costs_equal_callgrind_annotates() {
    for (name, events) in [("default", 1), ("uncompressed", 1), ("instructions", 9)] {
        let (profile, answer) = (recorded(name), fixture(&format!("callgrind/{name}.annotate")));
        assert_eq!(profile.metrics.len(), events);
        for metric in 0..events {
            let expected = sums(answer.lines().filter_map(|line| annotated(line, metric)));
            assert_eq!(self_costs(&profile, metric), expected, "{name} {metric}");
        }
    }
}

#[test]
fn compression_positions_and_parts_change_nothing() {
    let default = recorded("default");
    assert_eq!(default.title.as_deref(), Some("./sorter 2 pool"));
    for name in ["uncompressed", "instructions", "parts"] {
        let profile = recorded(name);
        assert_eq!(line_costs(&profile), line_costs(&default), "{name}");
        assert_eq!(self_costs(&profile, 0), self_costs(&default, 0), "{name}");
        // Callgrind leaves out of a part the calls that cost nothing in it.
        if name != "parts" {
            assert_eq!(arcs(&profile), arcs(&default), "{name}");
        }
    }
}

#[test]
fn recursion_levels_are_one_function_with_the_outermost_total() {
    let profile = recorded("default");
    let (graph, arcs) = (profile.graph().unwrap(), arcs(&profile));
    // Twice, fib(10) makes 176 more calls, and is_even(6) calls is_odd three times.
    for arc in ["main > fib 2", "fib > fib 352", "is_even > is_odd 6", "is_odd > is_even 6"] {
        assert!(arcs.iter().any(|found| found == arc), "{arc}");
    }
    let total = |name| graph.costs[0].inclusive[profile.functions.find(name).unwrap().index()];
    let own = self_costs(&profile, 0);
    assert_eq!(total("fib"), Inclusive::Stated(own["fib"]));
    assert_eq!(total("is_even"), Inclusive::Stated(own["is_even"] + own["is_odd"]));
    assert!(graph.costs[0].arcs.as_ref().unwrap().iter().all(|&cost| cost <= profile.total(0)));
    assert_eq!(recorded("uncompressed").graph().unwrap().costs[0].inclusive, []);
}

const TWO_FILES: &str = "events: Ir Dr\nfl=(1) a.c\nfn=(1) main\n10 1 2\nfi=(2) a.h\n+5 3\nfe=(1)\n\
    cfi=(3) b.c\ncfn=(2) step\ncalls=2 +80\n-4 40\ncfn=(2)\ncalls=1 7\n* 5\n* 6\n\
    fn=(2)\n7 5\nfl=(3)\nfn=(2)\n0x5f 40\n";

#[test]
fn files_tell_functions_apart_and_hold_lines() {
    let profile = one(TWO_FILES);
    assert_eq!(functions(&profile), ["main 10 -", "step 40 2", "step 5 1"]);
    assert_eq!(profile.graph().unwrap().costs[0].arcs, Some(vec![40.0, 5.0]));
    let expected =
        [("a.c:10", 1.0), ("a.h:15", 3.0), ("a.c:11", 6.0), ("a.c:7", 5.0), ("b.c:95", 40.0)];
    assert_eq!(line_costs(&profile), expected.map(|(line, cost)| (line.to_owned(), cost)).into());
    assert_eq!(
        (metrics(&profile), profile.total(1)),
        (vec!["Ir in Ir".into(), "Dr in Dr".into()], 2.0)
    );
}

#[test]
fn a_file_given_with_fi_or_an_unnamed_object_splits_no_function() {
    let calls = "cfn=step\ncfi=b.py\ncob=(8)\ncalls=3 0\n1 6\n";
    let profile = one(format!(
        "events: Ticks\nfi=a.py\nfn=main\n1 1\n{calls}ob=(8)\nfi=b.py\nfn=step\n1 6\n"
    ));
    assert_eq!(
        (functions(&profile), profile.problems),
        (vec!["main 1 -".into(), "step 6 3".into()], vec![])
    );
}

#[test]
fn times_become_seconds_and_a_caller_may_come_back() {
    let call = "fn=f\n1 50000000 8\nfn=main\ncfn=f\ncalls=1 0 0\n2 50000000 8\n";
    let profile = one(format!("events: Time_(10ns) Memory_(bytes)\nfl=a.php\n{}", call.repeat(3)));
    assert_eq!(metrics(&profile), ["Time_(10ns) in seconds", "Memory_(bytes) in bytes"]);
    assert_eq!((profile.total(0), arcs(&profile)), (1.5, vec!["main > f 3".into()]));
}

#[test]
fn a_pair_has_one_arc_however_its_calls_are_spread() {
    let calls: String = (0..50).map(|callee| format!("cfn=f{callee}\ncalls=1 0\n0 1\n")).collect();
    let few = "cfn=f0\ncalls=1 0\n0 1\n";
    let profile = one(format!("events: Ir\nfn=a\n{few}fn=b\n{calls}{calls}fn=a\n{few}"));
    let counts: Vec<_> = profile.graph().unwrap().arcs.iter().map(|arc| arc.calls).collect();
    assert_eq!(counts, [2; 51]);
}

#[test]
fn a_long_file_keeps_its_line_numbers_and_its_calls() {
    // Lines are parsed in batches, and these blocks lie across their ends in every way.
    let block = |at: usize| {
        let (figure, callee) = (if at % 1000 == 999 { "x" } else { "2" }, at % 70);
        format!("fn=f\n+1 {figure}\n+1 1\ncfn=g{callee}\ncalls=1 0\n* {at}\n* 4\n")
    };
    let profile = one(format!("events: Ir\nfl=a.c\n{}", (0..3500).map(block).collect::<String>()));
    assert_eq!(profile.problems, [unread(&[999, 1999, 2999].map(|at| 2 + 7 * at + 2))]);
    let graph = profile.graph().unwrap();
    assert_eq!(graph.arcs.iter().map(|arc| arc.calls).collect::<Vec<_>>(), [50; 70]);
    assert_eq!(graph.costs[0].own[0], 3500.0 * 7.0 - 3.0 * 2.0);
    assert_eq!(graph.costs[0].arcs.iter().flatten().sum::<f64>(), 3499.0 * 3500.0 / 2.0);
    assert_eq!(profile.lines.of(0, |_| true).last().unwrap().line.number, 7000);
}

#[test]
fn joined_files_are_separate_profiles() {
    assert_eq!(all(fixture("callgrind/default.out").repeat(2)), vec![recorded("default"); 2]);
}

#[test]
fn damage_is_reported() {
    let text = fixture("callgrind/default.out");
    let profile = one(&text[..text.len() / 2]);
    assert!(matches!(profile.problems[..], [Problem::CutOff { .. }]));
    assert_eq!(one(TWO_FILES.replace("+5 3", "+5 x")).problems, [unread(&[6])]);
    assert_eq!(one(TWO_FILES.replace("cfn=(2)\n", "cfn=(9)\n")).problems, [unread(&[12, 13, 14])]);
    let problems = one(format!("{TWO_FILES}totals: 56\n")).problems;
    assert!(matches!(&problems[..], [Problem::Missing(why)] if why.contains("add up to 55 Ir")));
    assert!(refusal("# callgrind format\nevents: Ir\ntotals: 0\n").contains("no costs"));
}

#[test]
fn the_dumps_of_a_run_are_its_threads_unless_it_has_real_ones() {
    let part = |dump, thread: &str| {
        format!(
            "part: {dump}\n{thread}events: Ir\nfn=main\n1 1\ncfn=work\ncalls=2 1\n1 10\nfn=work\n1 10\n"
        )
    };
    let parts = |profile: &Profile| {
        let graph = profile.graph().unwrap();
        assert_eq!(
            (profile.total(0), &graph.costs[0].arcs, graph.arcs[0].calls),
            (33.0, &Some(vec![30.0]), 6)
        );
        (
            graph.thread_kind,
            graph
                .threads
                .iter()
                .map(|thread| (thread.name.clone(), thread.id, thread.arcs[0].calls))
                .collect::<Vec<_>>(),
        )
    };
    let dumps = one([1, 2, 3].map(|dump| part(dump, "")).concat());
    assert_eq!(
        parts(&dumps),
        (ThreadKind::Periods, [1, 2, 3].map(|dump| (format!("part {dump}"), None, 2)).into())
    );
    let threads =
        one([part(1, "thread: 1\n"), part(1, "thread: 2\n"), part(2, "thread: 1\n")].concat());
    assert_eq!(
        parts(&threads),
        (ThreadKind::Threads, vec![(String::new(), Some(1), 4), (String::new(), Some(2), 2)])
    );
}
