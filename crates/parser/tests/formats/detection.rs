use crate::support::*;

#[test]
fn chatter_before_a_profile_changes_nothing() {
    let chatter =
        "$ make profile\n# run 3 of 5\n\n[ perf record: Woken up 1 times to write data ]\n";
    for path in [
        "folded/inferno.folded",
        "perf/default.txt",
        "perf/no-stacks.txt",
        "perf/few-fields.txt",
        "callgrind/default.out",
        "cpuprofile/node.cpuprofile",
        "speedscope/py-spy.json",
    ] {
        assert_eq!(one(format!("{chatter}{}", fixture(path))), one(fixture(path)), "{path}");
    }
}

#[test]
fn what_is_not_read_is_named_with_the_way_forward() {
    let mut tar = vec![0; 512];
    tar[257..263].copy_from_slice(b"ustar\0");
    let elf = |kind: u8| [&b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0"[..], &[kind, 0]].concat();
    for (file, words) in [
        (&b"FLR\0\0\x02\0\x01"[..], "jfrconv"),
        (b"\xfb)\x03\xfa\x01~", "pyprof2calltree"),
        (b"\xfd7zXZ\0\0", "xz -dk"),
        (&tar, "tar xf"),
        (&elf(4), "thread apply all bt"),
        (&elf(1), "object file"),
        (&[&[0; 72][..], &[2, 0, 2, 0xc0]].concat(), "PerfView"),
        (br#"{"meta":{"interval":1},"shared":{},"threads":[]}"#, "profiler.firefox.com"),
        (b"<?xml version=\"1.0\"?>\n<trace-query-result>", "xctrace"),
        (
            b"Profile data file 'callgrind.out.7'\n65,000,079 (100.0%)  PROGRAM TOTALS\n",
            "callgrind_annotate",
        ),
        (b"relay 7 [001] 420.316582: sched:sched_switch: prev_comm=relay\n", "perf record -g"),
        (br#"[{"name":"tick","ph":"i","ts":1}]"#, "no events that begin and end"),
    ] {
        assert!(crate::refusal(file).contains(words), "{}", crate::refusal(file));
    }
}

#[test]
fn a_first_line_may_be_longer_than_the_head() {
    let name = "a<".repeat(50_000);
    assert_eq!(one(format!("main;{name} 2\nmain;b 3\n")).total(0), 5.0);
}
