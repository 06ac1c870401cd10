//! What changed between runs.

use callsight_analysis::{Error, Format, Transform, Trend, Window};
use callsight_profile::Profile;
use serde_json::{Value, json};

use crate::support::{Viewer, graph, stacks, threaded};

fn run(parse: u32, solve: u32, print: u32) -> Profile {
    graph(&format!(
        "main>parse 1, main>solve 5, main>print 2, parse {parse}, solve {solve}, print {print}"
    ))
}

fn changes(viewer: &mut Viewer) -> Vec<Value> {
    viewer.diff()["functions"].as_array().unwrap().clone()
}

fn exact(parse: u32, solve: u32) -> Profile {
    crate::support::parse(format!("events: Ir\nfn=parse\n1 {parse}\nfn=solve\n1 {solve}\n"))
}

#[test]
fn an_even_change_in_one_run_a_side_may_be_the_machine() {
    let mut viewer = Viewer::comparing(vec![run(100, 200, 20)], vec![run(150, 270, 35)]);
    assert_eq!(viewer.marked("time_changed"), [""; 0]);
    assert_eq!(
        viewer.headline(),
        "Unclear: no function changed beyond noise. In all, 3.20 s became 4.55 s (+42%). That may be the machine or chance. Record three repeats on each side to tell."
    );
    assert_eq!(viewer.workspace.slowdown(&viewer.view).unwrap(), None);
}

#[test]
fn an_even_change_that_repeats_confirm_is_real() {
    let runs =
        |by: u32| [98, 100, 102].map(|speed| run(by * speed, 2 * by * speed, by * speed)).to_vec();
    let mut viewer = Viewer::comparing(runs(10), runs(14));
    assert!(
        viewer.headline().starts_with("Slower: every function changed by about the same factor."),
        "{}",
        viewer.headline()
    );
    assert_eq!(Viewer::comparing(runs(10), runs(10)).diff()["verdict"], "same");
}

#[test]
fn a_function_made_twice_as_slow_is_found_and_no_other() {
    let mut viewer = Viewer::comparing(vec![run(200, 400, 40)], vec![run(400, 410, 36)]);
    assert_eq!(viewer.marked("time_changed"), ["parse"]);
    assert!(viewer.headline().starts_with("Slower: parse grew from 2.00 s to 4.00 s."));
    let growth = |viewer: &mut Viewer| viewer.workspace.slowdown(&viewer.view).unwrap().unwrap();
    assert!((growth(&mut viewer) - 206.0 / 640.0).abs() < 1e-9);
    assert!((growth(&mut viewer.with(Transform::Focus("parse".into()))) - 1.0).abs() < 1e-9);
}

#[test]
fn a_dominant_function_that_got_faster_leaves_the_others_unmarked() {
    let mut viewer = Viewer::comparing(vec![run(6, 474, 4)], vec![run(7, 44, 4)]);
    assert_eq!(viewer.diff()["verdict"], "faster");
    assert_eq!(viewer.marked("time_changed"), ["solve"]);
    let change = &viewer.rows()[0].cells[2];
    assert_eq!((change.trend, &*change.text), (Some(Trend::Down), "−4.30 s"));
}

#[test]
fn many_small_changes_are_laid_to_their_caller() {
    let program = |helper: u32| {
        let helpers: String =
            (0..20).map(|at| format!(", main;render;helper{at} {helper}")).collect();
        stacks(&format!("main;parse 3000, main;solve 3000{helpers}"))
    };
    let mut viewer = Viewer::comparing(vec![program(50)], vec![program(100)]);
    assert!(
        viewer
            .headline()
            .starts_with("Slower: render grew from 1,000 samples to 2,000 samples, spread"),
        "{}",
        viewer.headline()
    );
    assert_eq!(viewer.labels()[0], "render");
}

#[test]
fn exact_counts_have_no_noise() {
    let mut viewer = Viewer::comparing(vec![exact(1000, 9000)], vec![exact(1010, 9000)]);
    assert_eq!(viewer.diff()["verdict"], "slower");
    assert_eq!(viewer.marked("time_changed"), ["parse"]);
}

#[test]
fn a_side_that_is_empty_or_cut_off_cannot_pass() {
    let mut cut = run(100, 100, 10);
    cut.problems
        .push(callsight_profile::Problem::CutOff { line: 9, part: "the call graph".into() });
    for (broken, kind) in [(cut, "incomplete"), (run(0, 0, 0), "no-time")] {
        let mut viewer = Viewer::comparing(vec![broken], vec![run(100, 200, 20)]);
        assert!(matches!(viewer.workspace.slowdown(&viewer.view), Err(Error::Unjudged(_))));
        let diff = viewer.diff();
        assert_eq!(
            [&diff["verdict"], &diff["findings"][0]["kind"], &diff["findings"][0]["side"]],
            ["unclear", kind, "before"]
        );
    }
}

#[test]
fn a_clone_is_its_function_and_counts_once() {
    let [before, after] =
        ["main;f 900, main;g 90", "main;f 100, main;f;f.part.0 800, main;g.isra.0 90"].map(stacks);
    let all = changes(&mut Viewer::comparing(vec![before], vec![after]));
    assert!(
        all.len() == 3 && all.iter().all(|function| function["before"] == function["after"]),
        "{all:?}"
    );
}

#[test]
fn exports_hold_both_sides() {
    let [before, after] = ["main;a 500, main;gone 7", "main;a 900, main;new 3"].map(stacks);
    let mut viewer = Viewer::comparing(vec![before], vec![after]);
    assert_eq!(viewer.folded(), "main;a 500 900, main;gone 7 0, main;new 0 3");
    assert!(viewer.export(Format::Dot).contains("500 → 900"));
    assert!(viewer.export(Format::FlameSvg).contains("507 samples → 903 samples"));
    assert!(viewer.export(Format::Markdown).starts_with("**Unclear:** "));
    assert_eq!(callsight_parser::read(viewer.export(Format::Json).as_bytes()).unwrap().len(), 2);
}

#[test]
fn a_total_that_was_shared_out_is_an_estimate_on_both_sides() {
    let shared = |work| graph(&format!("main>a 1, main>work 1, a>work 3, work {work}, a 20"));
    let mut viewer = Viewer::comparing(vec![shared(80)], vec![shared(160)]);
    let mut estimates =
        |key| viewer.row(key).cells.iter().map(|cell| u8::from(cell.estimate)).collect::<Vec<_>>();
    assert_eq!(estimates("a"), [0, 0, 0, 1, 1, 1, 0, 0, 0]);
    assert_eq!(estimates("work"), [0; 9]);
}

#[test]
fn runs_on_a_side_are_averaged_and_sharpen_the_test() {
    let (before, after) = (run(40, 200, 20), run(70, 200, 20));
    assert_eq!(
        Viewer::comparing(vec![before.clone()], vec![after.clone()]).marked("time_changed"),
        [""; 0]
    );
    let mut viewer = Viewer::comparing(vec![before; 4], vec![after; 4]);
    assert_eq!(viewer.marked("time_changed"), ["parse"]);
    assert_eq!(changes(&mut viewer)[0]["before"], json!({"self": 0.4, "total": 0.4, "calls": 1.0}));
}

#[test]
fn calls_are_exact_unless_threads_lose_some() {
    let [before, after] =
        ["main>a 100, main>old 7, a 50", "main>a 130, main>new 900, a 50"].map(graph);
    let mut viewer = Viewer::comparing(vec![before.clone()], vec![after.clone()]);
    assert_eq!(viewer.marked("calls_changed"), ["new", "a", "old"]);
    let all = changes(&mut viewer);
    assert_eq!(
        [&all[0]["before"], &all[2]["after"], &all[3]["after"]["calls"]],
        [&Value::Null, &Value::Null, &json!(0.0)]
    );
    let mut viewer = Viewer::comparing(vec![before], vec![threaded(after)]);
    assert_eq!(viewer.marked("calls_changed"), ["new", "old"]);
}

#[test]
fn names_match_across_spellings_and_formats() {
    let before = graph("main>_Z3mixiPc 1, main>at(0ul) 1");
    let after = Profile {
        source: callsight_parser::source_of("gmon"),
        ..graph("main>mix(int,char*) 1, main>at((unsigned long)0) 1")
    };
    let all = changes(&mut Viewer::comparing(vec![before], vec![after]));
    assert!(all.len() == 3 && all.iter().all(|function| !function["before"].is_null()), "{all:?}");
}

#[test]
fn trees_and_transforms_cover_both_sides() {
    let [before, after] = ["main;a;x 500, main;gone 500", "main;a;x 500, main;a;y 500"].map(stacks);
    let mut viewer = Viewer::comparing(vec![before], vec![after]);
    let draw =
        |row: &callsight_analysis::Row| format!("{} {}", row.function.key, row.cells[2].text);
    assert_eq!(
        viewer.tree_rows().iter().map(draw).collect::<Vec<_>>(),
        ["main 0", "a +500", "x 0", "y +500", "gone −500"]
    );
    let flame =
        viewer.workspace.flame(&viewer.view, Window { width: 100, first_row: 2, rows: 1 }).unwrap();
    let tints: Vec<_> = flame.boxes.iter().map(|part| flame.tint(part).css(false)).collect();
    assert!(tints[0].starts_with("hsl(14,") && tints[1].starts_with("hsl(212,"), "{tints:?}");
    assert_eq!(
        viewer.with(Transform::Focus("a".into())).tree(),
        ["a 100.0%", ".x 100.0%", ".y 0.0%"]
    );
}

#[test]
fn unlike_units_are_refused() {
    let mut viewer = Viewer::comparing(vec![stacks("main;a 1")], vec![run(1, 1, 1)]);
    assert!(matches!(viewer.workspace.overview(&viewer.view), Err(Error::Units(..))));
}
