use std::collections::BTreeMap;

use callsight_profile::Profile;

use crate::support::*;
use crate::{assert_close, line_costs, metrics, self_costs, sums};

fn recorded(name: &str) -> Profile {
    let profile = one(fixture(&format!("perf/{name}.txt")));
    assert_eq!((&*profile.source.format, &profile.problems[..]), ("perf", &[][..]), "{name}");
    by_period(profile)
}

fn lines_with(name: &str, text: &str) -> f64 {
    fixture(&format!("perf/{name}.txt")).matches(text).count() as f64
}

/// Nanoseconds by `thread;outer;inner`.
fn folded(profile: &Profile) -> BTreeMap<String, f64> {
    let (stacks, paths) = (profile.stacks().unwrap(), &paths(profile));
    sums(stacks.threads.iter().flat_map(|thread| {
        thread.nodes.clone().map(move |node| {
            let path = paths[node as usize].rsplit_once(' ').unwrap().0;
            (format!("{};{path}", thread.name), (stacks.own[0][node as usize] * 1e9).round())
        })
    }))
}

#[test]
fn stacks_and_periods_equal_infernos() {
    for name in ["default", "inlined"] {
        let answer = fixture(&format!("perf/{name}.inferno"));
        let rows = answer.lines().map(|line| line.rsplit_once(' ').unwrap());
        let expected =
            sums(rows.map(|(stack, period)| (stack.to_owned(), period.parse().unwrap())));
        let profile = recorded(name);
        assert_eq!(folded(&profile), expected);
        assert_eq!(metrics(&profile), ["cpu-clock in seconds", "samples in samples"]);
        assert_eq!(profile.total(1), lines_with(name, "cpu-clock"));
        assert_close(profile.metrics[0].sample_size.unwrap() * profile.total(1), profile.total(0));
    }
}

#[test]
fn one_recording_reads_the_same_with_any_fields() {
    let full = recorded("side-band");
    let names: Vec<_> = threads(&full).into_iter().map(|thread| thread.1).collect();
    assert!(names.contains(&"pool 7 [io]: 1"), "{names:?}");
    for name in ["few-fields", "source-lines", "no-stacks", "bare", "frames-only"] {
        let profile = recorded(name);
        assert_eq!(self_costs(&profile, profile.metrics.len() - 1), self_costs(&full, 1), "{name}");
        if name != "frames-only" {
            assert_eq!(threads(&in_samples(profile)), threads(&in_samples(full.clone())), "{name}");
        }
    }
    assert_eq!(paths(&in_samples(recorded("few-fields"))), paths(&in_samples(full.clone())));
    assert_eq!(paths(&recorded("source-lines")), paths(&full));
}

/// Makes the count of samples the first metric.
fn in_samples(mut profile: Profile) -> Profile {
    let callsight_profile::Evidence::Stacks(stacks) = &mut profile.evidence else { unreachable!() };
    stacks.own.reverse();
    stacks.threads.iter_mut().for_each(|thread| thread.frameless.reverse());
    profile
}

#[test]
fn indentation_and_line_ends_may_change() {
    let text = fixture("perf/default.txt");
    for changed in [
        text.replace('\t', "    "),
        text.replace('\n', "\r\n"),
        text.trim().into(),
        collapse(&text),
    ] {
        assert_eq!(one(changed), one(&text));
    }
}

#[test]
fn source_lines_give_costs_by_line() {
    let text = fixture("perf/source-lines.txt");
    let innermost = text.split("\n\n").filter_map(|sample| sample.lines().nth(2));
    let expected = innermost.filter(|&line| line == "  sorter.h:3").count() as f64;
    let profile = recorded("source-lines");
    assert_close(
        line_costs(&profile)["sorter.h:3"],
        expected * profile.metrics[0].sample_size.unwrap(),
    );
}

#[test]
fn each_event_has_its_own_metrics() {
    let profile = recorded("two-events");
    let faults = lines_with("two-events", "page-faults");
    assert_eq!(profile.metrics[0].name, "page-faults/period=8/");
    assert_eq!([profile.total(0), profile.total(1)], [8.0 * faults, faults]);
    assert_eq!(profile.total(3), lines_with("two-events", "cpu-clock"));

    let profile = recorded("tracepoints");
    assert_eq!(profile.metrics[1].name, "sched:sched_process_exit samples");
    assert_eq!([profile.total(0), profile.total(1)], [lines_with("tracepoints", "_mmap:"), 2.0]);
}

#[test]
fn modules_tell_functions_apart_and_name_unknown_frames() {
    let profile = one("app 1 1.000000: cycles:\n\
        \t1 step+0x1 (inlined)\n\t2 step+0x1 (/a.so)\n\t3 step+0x1 (/b.so)\n\
        \t4 [unknown] (/lib/c.so)\n\t5 [unknown] ([unknown])\n\n");
    let functions = &profile.functions;
    let frames = profile.stacks().unwrap().function.iter();
    let frames: Vec<_> = frames
        .map(|&id| (functions.name(id), functions.module(id).map(|module| &*module.path)))
        .collect();
    let step = |module| ("step", Some(module));
    let unknown = [("[unknown]", None), ("[c.so]", Some("/lib/c.so"))];
    assert_eq!(frames, [unknown[0], unknown[1], step("/b.so"), step("/a.so"), step("/a.so")]);
    assert_eq!(functions.len(), 4);
}

#[test]
fn bad_and_cut_lines_are_reported() {
    let sample = "app 1 1.000000: cycles:\n\t1 f+0x1 (/a)\n\t2 main+0x1 (/a)\n\n";
    let profile = one(format!("Warning: lost chunks\n{sample}what is this\n{sample}"));
    assert_eq!((profile.total(0), profile.problems), (2.0, vec![unread(&[6])]));
    for (cut, line) in [(8, 7), (18, 6)] {
        let profile = one(&sample.repeat(2)[..2 * sample.len() - cut]);
        assert_eq!(self_costs(&profile, 0), [("f", 2.0)].into());
        assert_eq!(profile.problems, [cut_off(line, "a sample")]);
    }
}

#[test]
fn a_cut_line_without_a_stack_is_not_a_new_function() {
    let line = "             app 1 1.000000: cycles:             4011 main+0x1 (/a)\n";
    let profile = one(&line.repeat(3)[..3 * line.len() - 12]);
    assert_eq!(
        (paths(&profile), profile.problems),
        (vec!["main 2".into()], vec![cut_off(3, "a sample")])
    );
}

#[test]
fn fields_after_a_frame_are_no_part_of_it() {
    let (bare, stacks) = (fixture("perf/no-stacks.txt"), fixture("perf/default.txt"));
    for field in [
        " insn: 48 8b 45 f8",
        " ABI:2    AX:0x7 BX:0x0 ",
        "  0x55ac27/0x55acfa/M/-/-/2  0x55ac27/0x55acfa/P/-/-/3 ",
    ] {
        assert_eq!(one(each_line(&bare, |line| format!("{line}{field}"))), one(&bare), "{field}");
        assert_eq!(one(stacks.replace("\n\n", &format!("\n{field}\n"))), one(&stacks), "{field}");
    }
}

#[test]
fn samples_come_first_only_if_they_all_weigh_the_same() {
    let first = |periods: [u32; 2]| {
        one(periods
            .map(|period| format!("app 7 1.0: {period} cycles:\n\t1 main (/app)\n\n"))
            .concat())
        .metrics
        .remove(0)
        .name
    };
    assert_eq!([first([500, 500]), first([500, 900])], ["samples", "cycles"]);
}
