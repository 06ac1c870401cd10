//! Ranges, phases, the timeline and the flame chart.

use callsight_analysis::{Activity, Error, FULL_HEIGHT, Format, Tab, Transform, Window};
use callsight_profile::Profile;
use proptest::prelude::*;

use crate::support::{Viewer, dumps, fixture, json_of, parse, saved, seeded, stacks, timed};

fn three_phases() -> Profile {
    timed(&["app main;parse 100, main;solve;step 300, main;save;deflate@libz.so 100"])
}

fn phases(profile: Profile) -> Vec<String> {
    let mut viewer = Viewer::new(profile);
    let timeline = viewer.workspace.timeline(&viewer.view).unwrap().unwrap();
    timeline
        .phases
        .into_iter()
        .map(|(range, function)| format!("{} {range}", function.key))
        .collect()
}

/// The boxes as `row name from-to`, in percent.
fn chart(viewer: &mut Viewer, width: u32) -> Vec<String> {
    viewer.view.tab = Tab::Chart;
    let flame =
        viewer.workspace.flame(&viewer.view, Window { width, first_row: 0, rows: 40 }).unwrap();
    let draw = |part: &callsight_analysis::FlameBox| {
        let name = flame.names[part.name as usize].function.label.text();
        format!(
            "{} {name} {:.0}-{:.0}",
            part.row,
            part.start * 100.0,
            (part.start + part.width) * 100.0
        )
    };
    flame.boxes.iter().map(draw).collect()
}

#[test]
fn a_range_includes_its_start_and_excludes_its_end() {
    let folded = |range| Viewer::new(three_phases()).during(range).folded();
    assert_eq!(folded("..0.1"), "main;parse 100000");
    assert_eq!(folded("0.099..0.101"), "main;parse 1000, main;solve;step 1000");
    assert_eq!(folded("0.4.."), folded("0.4..99"));
    assert_eq!(
        Viewer::new(three_phases()).during("0.4..").headline(),
        "100% of the time is in deflate, all under save."
    );
    let counted = dumps(&["main;a | run;x", "main;b | run;y", "main;c | run;z"]);
    assert_eq!(Viewer::new(counted).during("1..2").folded(), "main;b 1, run;y 1");
}

#[test]
fn a_range_that_cannot_apply_is_refused() {
    let refusal = |profile, range| {
        let mut viewer = Viewer::new(profile).during(range);
        viewer.workspace.overview(&viewer.view).unwrap_err()
    };
    assert!(refusal(three_phases(), "0.5..").to_string().contains("0.5 s long"));
    assert!(refusal(dumps(&["main;a", "main;b"]), "2..").to_string().contains("2 samples long"));
    assert!(matches!(refusal(stacks("main;a 1"), "0..1"), Error::NoOrder));
}

#[test]
fn a_range_cuts_the_spans_of_events() {
    let profile = parse(
        r#"{"shared":{"frames":[{"name":"a"},{"name":"b"}]},"profiles":[{"type":"evented","unit":"seconds","events":[
        {"type":"O","at":10,"frame":0},{"type":"C","at":14,"frame":0},{"type":"O","at":14,"frame":1},{"type":"C","at":20,"frame":1}]}]}"#,
    );
    assert_eq!(saved(&profile)["duration"], 10.0);
    let mut viewer = Viewer::new(parse(json_of(&profile))).during("3..6");
    assert_eq!(viewer.folded(), "a 1000000, b 2000000");
    assert_eq!(chart(&mut viewer, 1000)[1..], ["1 a 0-33", "1 b 33-100"]);
}

#[test]
fn lines_follow_the_range_exactly() {
    let sample =
        |time, line| format!("app 1 {time}.000000: cycles:\n\t1 step (/a)\n  a.c:{line}\n\n");
    let mut viewer =
        Viewer::new(parse([sample(1, 7), sample(2, 7), sample(3, 9)].concat())).during("2..");
    viewer.view.tab = Tab::Source;
    let rows = viewer.rows();
    assert_eq!(
        rows.iter()
            .map(|row| (row.location.clone().unwrap().line, row.cells[0].estimate))
            .collect::<Vec<_>>(),
        [(9, false)]
    );
}

#[test]
fn one_range_is_compared_with_another() {
    let mut viewer =
        Viewer::new(timed(&["app main;a 500, main;b 500, main;a 500, main;b 2000"])).during("1..");
    viewer.view.scope.baseline_range = Some("..1".parse().unwrap());
    assert!(
        viewer.headline().starts_with("Slower: b grew from 0.500 s to 2.000 s"),
        "{}",
        viewer.headline()
    );
    assert_eq!(viewer.marked("time_changed"), ["b"]);
    let both: serde_json::Value = serde_json::from_str(&viewer.export(Format::Json)).unwrap();
    assert_eq!([0, 1].map(|side| both["profiles"][side]["duration"].clone()), [1.0, 2.5]);
}

#[test]
fn a_longer_range_of_the_same_work_is_not_slower() {
    let mut viewer =
        Viewer::new(timed(&[&format!("app {}", ["main;a 3, main;b 2, main;c 5"; 600].join(", "))]))
            .during("1..");
    viewer.view.scope.baseline_range = Some("..1".parse().unwrap());
    assert!(
        viewer.headline().starts_with("Unclear") && viewer.headline().contains("differ in length"),
        "{}",
        viewer.headline()
    );
}

#[test]
fn phases_are_named_and_a_loop_has_none() {
    assert_eq!(phases(three_phases()), ["parse 0..0.1", "step 0.1..0.4", "deflate 0.4..0.5"]);
    for period in [4, 40, 160] {
        let turns = vec![format!("main;a {period}, main;b {period}"); 800 / period].join(", ");
        assert_eq!(phases(timed(&[&format!("app {turns}")])), [""; 0], "{period}");
    }
}

#[test]
fn a_planted_late_phase_is_named() {
    let planted = phases(fixture("parallel/phase-planted.perf.gz"));
    assert!(planted.len() == 2 && planted[1].starts_with("reindex "), "{planted:?}");
    let balanced = fixture("parallel/phase-balanced.perf.gz");
    assert_eq!(Viewer::new(balanced.clone()).finding_kinds(), [""; 0]);
    assert_eq!(phases(balanced), [""; 0]);
}

#[test]
fn lanes_show_work_blocking_and_idling_whatever_the_range() {
    let profile = dumps(&["run;work | run;pthread_cond_wait", "run;__lll_lock_wait | run;work"]);
    let mut viewer = Viewer::new(profile).during("1..");
    let timeline = viewer.workspace.timeline(&viewer.view).unwrap().unwrap();
    let work = (Activity::Function(0), FULL_HEIGHT);
    assert_eq!(timeline.legend[0].key, "work");
    assert_eq!(timeline.lanes[0].bins, [work, (Activity::Blocked, FULL_HEIGHT)]);
    assert_eq!(timeline.lanes[1].bins, [(Activity::Idle, 1), work]);
}

#[test]
fn the_chart_keeps_the_order_and_follows_transforms() {
    let profile = timed(&["one main;a 2, main;b 6, main;a 2", "two run 5"]);
    let mut viewer = Viewer::new(profile.clone());
    let expected = [
        "0 one (1) 0-100",
        "1 main 0-100",
        "2 a 0-20",
        "2 b 20-80",
        "2 a 80-100",
        "3 two (2) 0-100",
        "4 run 0-50",
    ];
    assert_eq!(chart(&mut viewer, 1000), expected);
    viewer.view.selection = Some("b".to_owned());
    let (row, start, _) = viewer.workspace.locate_box(&viewer.view).unwrap().unwrap();
    assert_eq!((row, (start * 100.0).round()), (2, 20.0));
    let mut dropped = Viewer::new(profile).with(Transform::Drop("b".to_owned()));
    assert_eq!(chart(&mut dropped, 1000)[1..3], ["1 main 0-20", "1 main 80-100"]);
}

#[test]
fn the_chart_has_no_more_boxes_than_pixels() {
    let mut viewer =
        Viewer::new(timed(&[&format!("app {}", ["main;a 1, main;b 2"; 2000].join(", "))]));
    let boxes = chart(&mut viewer, 100);
    assert!(boxes.len() <= 102 && boxes[1] == "1 main 0-100", "{boxes:?}");
}

#[test]
fn samples_that_do_not_fit_their_profile_are_refused() {
    let json = String::from_utf8(json_of(&timed(&["app main;a 1"]))).unwrap();
    for (good, bad) in [
        (r#""node":[1]"#, r#""node":[7]"#),
        (r#""time":[100.0]"#, r#""time":[]"#),
        (r#""counted_in":1"#, r#""counted_in":2"#),
    ] {
        assert!(json.contains(good));
        let error = callsight_parser::read(json.replace(good, bad).as_bytes()).unwrap_err();
        assert!(error.to_string().contains("samples of a thread"), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_range_is_the_same_before_or_after_a_transform_and_saving(
        runs in prop::collection::vec(("m(;[abc]){0,4}", 1..4_usize), 2..12),
        transform in 0..4_usize,
    ) {
        let text = |runs: &[(String, usize)]| runs.iter().map(|(stack, count)| format!("{stack} {count}")).collect::<Vec<_>>().join(", ");
        let a = || "a".to_owned();
        let transform = [Transform::Focus(a()), Transform::Drop(a()), Transform::Hide(a()), Transform::CollapseRecursion][transform].clone();
        let whole = parse(json_of(&timed(&[&format!("app {}", text(&runs))])));
        let mut part = Viewer::new(whole).during(&format!("{}..", runs[0].1 as f64 / 1000.0)).with(transform.clone());
        let expected = Viewer::new(timed(&[&format!("app {}", text(&runs[1..]))])).with(transform).folded();
        prop_assert_eq!(&part.folded(), &expected);
        // The samples that the export keeps add up to its sums.
        if !expected.is_empty() {
            prop_assert_eq!(Viewer::new(parse(part.export(Format::Json))).during("..").folded(), expected);
        }
    }
}
