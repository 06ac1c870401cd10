use crate::support::*;
use crate::{metrics, refusal};

#[test]
fn infernos_output_keeps_every_stack() {
    let text = fixture("folded/inferno.folded");
    let profile = one(&text);
    let leaves = paths(&profile).into_iter().filter(|path| !path.ends_with(" 0"));
    assert_eq!(sorted(leaves), sorted(text.lines().map(str::to_owned)));
    assert_eq!((&*profile.source.format, &profile.problems[..]), ("folded", &[][..]));
}

#[test]
fn a_name_that_starts_like_the_last_is_another_function() {
    let profile = one("a;bc;d 1\na;b 2\na;bcd 3\na;b;d 4\na;b 5\na 6\n");
    assert_eq!(paths(&profile), ["a 6", "a;bc 0", "a;bc;d 1", "a;b 7", "a;b;d 4", "a;bcd 3"]);
}

#[test]
fn names_hold_spaces_and_counts_may_be_fractions() {
    let profile =
        one("# by a tool\nWriting stacks...\nrun (a.py:3);f(int, int)\t1.5\r\n\n 2\n#<Foo>;b; 1");
    assert_eq!(
        paths(&profile),
        ["run (a.py:3) 0", "run (a.py:3);f(int, int) 1.5", "#<Foo> 0", "#<Foo>;b 1"]
    );
    assert_eq!((profile.total(0), profile.metrics[0].sample_size), (4.5, None));
    assert_eq!(profile.problems, []);
}

#[test]
fn unknown_frames_of_different_callers_stay_apart() {
    let profile = one("a;[unknown] 1\nb;[unknown] 1\nb;a;[unknown] 1\n");
    let functions = &profile.functions;
    assert_eq!(functions.ids().filter(|&id| functions.is_unknown(id)).count(), 2);
}

#[test]
fn two_counts_are_after_and_before() {
    let profile = one("a;b 1 20\na;c 3 0\n");
    assert_eq!(metrics(&profile), ["samples after in samples", "samples before in samples"]);
    assert_eq!((paths(&profile)[1].as_str(), profile.total(1)), ("a;b 20", 4.0));
}

#[test]
fn bad_and_cut_lines_are_reported() {
    let profile = one("a;b 1\na;c -2\na;d 3\na;e 4\na;f");
    assert_eq!(profile.total(0), 8.0);
    assert_eq!(profile.problems, [unread(&[2]), cut_off(5, "a stack")]);
}

#[test]
fn a_first_stack_longer_than_the_head_is_recognised() {
    let profile = one("frame;".repeat(100_000) + "leaf 3\n");
    assert_eq!((profile.stacks().unwrap().parent.len(), profile.total(0)), (100_001, 3.0));
}

#[test]
fn stacks_of_one_frame_are_recognised() {
    assert_eq!(paths(&one("main 4")), ["main 4"]);
    assert_eq!(one("f(int, int) 1\n".repeat(10_001)).total(0), 10_001.0);
}

#[test]
fn prose_is_not_a_profile() {
    assert!(
        refusal("Dear all,\nit is slow; see page 2\nof the\nreport\nbelow\n")
            .contains("no profile")
    );
}
