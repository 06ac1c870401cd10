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
fn lines_that_end_in_carriage_returns_are_not_read_as_one() {
    assert!(crate::refusal("main;a 1\rmain;b 2\r").contains("carriage returns"));
}
