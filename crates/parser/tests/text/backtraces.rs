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

#[test]
fn recorded_dumps_of_each_tool_give_the_threads_of_the_program() {
    for (tool, format) in [("eu-stack", "gdb"), ("lldb", "lldb")] {
        let profile = one(fixture(&format!("backtraces/{tool}.txt")));
        let waiting = paths(&profile)
            .into_iter()
            .filter(|path| path.ends_with(";main;__libc_pause 3"))
            .count();
        let totals: Vec<_> = threads(&profile).into_iter().map(|thread| thread.2).collect();
        assert_eq!(
            (&*profile.source.format, waiting, totals, &profile.problems[..]),
            (format, 1, vec![3.0, 3.0], &[][..])
        );
        assert!(
            profile
                .functions
                .file(profile.functions.find("sorter").unwrap())
                .unwrap()
                .ends_with("workers.c")
        );
    }
}

#[test]
fn every_header_keeps_two_threads_apart_and_each_together() {
    for (header, first) in [
        ("Thread N (process 70):", "#0"),
        ("Thread N (process 70 thread 0x1N03):", "#0"),
        ("Thread N (Thread 70.0x1bN4):", "#0"),
        ("Thread N (LWP 7N), io:", "#01"),
        ("   Stack trace of thread 7N:", "#0"),
    ] {
        let second = if first == "#0" { "#1" } else { "#02" };
        let dump: String = ["2", "1"]
            .map(|thread| {
                format!(
                    "{}\n{first}  0x01 in read ()\n{second}  0x02 in main ()\n",
                    header.replace('N', thread)
                )
            })
            .concat();
        let profile = one(dump.repeat(3));
        assert_eq!(
            (
                threads(&profile).iter().map(|thread| thread.2).collect::<Vec<_>>(),
                &profile.problems[..]
            ),
            (vec![3.0, 3.0], &[][..]),
            "{header}"
        );
    }
}

#[test]
fn solaris_needs_no_header_for_one_thread() {
    let dump = "4127:\t/opt/abacus\n 0806c8b8 pollsys  (8047e10, 2, 0)\n 0805f364 ???????? () + 138\n 08067984 main   (1, 0) + 1a8\n";
    assert_eq!(paths(&one(dump.repeat(2))), ["main 0", "main;?? 0", "main;??;pollsys 2"]);
}

#[test]
fn counted_stacks_keep_their_keys_and_maps_apart() {
    let dtrace = "\n  libc.so.1`write+0x7\n  0x401c52\n  app`main+0x1c\n    3\n";
    assert_eq!(paths(&one(dtrace)), ["main 0", "main;?? 0", "main;??;write 3"]);
    let profiles = crate::all(
        "@cpu[\n  ksys_read+9\n, \n  main+20\n, app]: 4\n@cpu[, idle]: 2\n@calls[app]: 7\n@off[\n\t7f3a92e2 poll+1 (/lib/libc.so.6)\n]: 5\n@off[\n  po",
    );
    assert_eq!(
        (paths(&profiles[0]), threads(&profiles[0])),
        (
            vec!["main 0".to_owned(), "main;ksys_read 4".to_owned()],
            vec![(None, "app", 4.0), (None, "idle", 2.0)]
        )
    );
    assert!(
        profiles.len() == 2
            && paths(&profiles[1]) == ["poll 5"]
            && profiles[1].problems[0].is_cut_off()
    );
}

#[test]
fn pt_pmp_lines_may_be_wrapped_and_names_may_hold_commas() {
    let text = fixture("gdb/pt-pmp.txt");
    let hard = crate::each_line(&text, |line| {
        line.as_bytes()
            .chunks(76)
            .map(|piece| str::from_utf8(piece).unwrap())
            .collect::<Vec<_>>()
            .join("\n")
    });
    let soft = crate::each_line(&text, |line| {
        line.rsplit_once(' ').map_or(line.to_owned(), |(count, chain)| format!("{count}\n{chain}"))
    });
    assert!(one(hard) == one(&text) && one(soft) == one(&text));
    let names =
        one("  9 3way_merge,Queue<Job,Lock>::take,compact(Level*,bool),::??,main\nThanks\n");
    assert_eq!(
        paths(&names).last().unwrap(),
        "main;??;compact(Level*,bool);Queue<Job,Lock>::take;3way_merge 9"
    );
}
