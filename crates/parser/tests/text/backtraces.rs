//! Backtraces, and the summaries that list one stack per line.

use callsight_profile::Problem;

use crate::{cut_off, fixture, one, paths, sorted, threads, unread};

const DUMP: &str = r#"[New LWP 72]
#0  0x00007f01 in poll () from /lib/libc.so.6

Thread 2 (Thread 0x7f27 (LWP 72) "io"):
#0  0x00007f01 in poll () from /lib/libc.so.6
#1  <signal handler called>
#2  0x00005502 in ?? ()
#3  0x00007f03 in clone ()
   from /lib/libc.so.6

Thread 1 (process 71):
#0  step (grid=0x5581,
    n=<optimized out>) at solver.c:57
        local = 3
#1  0x00005504 in main () at solver.c:90
"#;

#[test]
fn each_backtrace_is_a_sample_of_its_thread() {
    let profile = one(DUMP.repeat(2));
    let sampled: Vec<_> =
        paths(&profile).into_iter().filter(|path| !path.ends_with(" 0")).collect();
    assert_eq!(sampled, ["clone;??;<signal handler called>;poll 2", "main;step 2"]);
    assert_eq!(threads(&profile), [(Some(2), "io", 2.0), (Some(1), "", 2.0)]);
    assert_eq!(
        (&*profile.source.format, profile.source.wall_clock, &profile.problems),
        ("gdb", true, &vec![])
    );
    let functions = &profile.functions;
    assert_eq!(
        functions.module(functions.find("clone").unwrap()).map(|module| &*module.path),
        Some("/lib/libc.so.6")
    );
    assert_eq!(functions.file(functions.find("step").unwrap()), Some("solver.c"));
    let stacks = profile.stacks().unwrap();
    let on_line = (0..stacks.parent.len())
        .filter(|&node| stacks.frame(node).line.is_some_and(|line| line.1 == 57));
    assert_eq!(on_line.map(|node| stacks.own[0][node]).sum::<f64>(), 2.0);
}

#[test]
fn gdb_may_wrap_a_frame_before_its_arguments() {
    let wrapped = DUMP.replace("step (", "step\n    (").replace("main ()", "main\n    ()");
    assert_eq!(one(wrapped), one(DUMP));
}

#[test]
fn pstack_and_eu_stack_need_no_gdb_header() {
    let pstack = "#0  0x01 in read ()\n#1  0x02 in main ()\n";
    assert_eq!(paths(&one(pstack.repeat(3))), ["main 0", "main;read 3"]);
    assert_eq!(
        paths(&one("PID 7 - process\nTID 7:\n#0  0x01 read\n#1  0x02\n")),
        ["?? 0", "??;read 1"]
    );
}

#[test]
fn a_cut_or_shortened_backtrace_is_reported() {
    let until = |end| &DUMP[..DUMP.find(end).unwrap()];
    assert_eq!(
        one(format!("Thread 3 (LWP 73):\n{}", until("#2"))).problems,
        [cut_off(7, "the last backtrace")]
    );
    assert_eq!(one(until("in () at")).problems, [cut_off(15, "the last backtrace")]);
    let text = DUMP.to_owned() + until("#1  0x00005504").trim_end_matches("local = 3\n");
    assert_eq!(one(text).problems, [cut_off(28, "the last backtrace")]);
    let shortened = one(format!("{DUMP}(More stack frames follow...)\n"));
    assert!(matches!(&shortened.problems[..], [Problem::Missing(why)] if why.contains("1 of the")));
}

#[test]
fn summaries_of_a_run_give_the_stacks_that_gdb_saw() {
    let seen = sorted(paths(&one(fixture("gdb/backtraces.txt"))).into_iter());
    for (summary, format) in [("chains", "gdbpmp"), ("pt-pmp", "gdb")] {
        let profile = one(fixture(&format!("gdb/{summary}.txt")));
        assert_eq!(sorted(paths(&profile).into_iter()), seen);
        assert_eq!(
            (&*profile.source.format, profile.total(0), profile.problems.len()),
            (format, 80.0, 0)
        );
    }
}

#[test]
fn pt_pmp_places_are_not_part_of_a_name() {
    let profile = one(
        "  9 main\n  5 read(libc.so.6),get<int,,main(a.c:3)\n  2 f(int),main(a.c:8)\n  1 some words\n",
    );
    assert_eq!(
        paths(&profile),
        ["main 9", "main;get<int, 0", "main;get<int,;read 5", "main;f(int) 2"]
    );
    assert_eq!(profile.problems, [unread(&[4])]);
}

#[test]
fn chains_are_split_at_arrows_that_are_not_operators() {
    let profile =
        one("Profiling complete with 9 samples.\nTHREAD NUM: 3\n4\toperator->->None->main\n");
    assert_eq!(paths(&profile), ["main 0", "main;None 0", "main;None;operator-> 4"]);
    assert_eq!(threads(&profile), [(Some(3), "", 4.0)]);
    assert_eq!(profile.problems, [cut_off(3, "the list of stacks")]);
}
