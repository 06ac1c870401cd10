//! What changed between runs.

use callsight_analysis::{Error, Transform, Trend, Window};
use callsight_profile::Profile;
use serde_json::{Value, json};

use crate::support::{Viewer, graph, stacks, threaded};

fn run(parse: u32, solve: u32, print: u32) -> Profile {
    graph(&format!(
        "main>parse 1, main>solve 5, main>print 2, parse {parse}, solve {solve}, print {print}"
    ))
}

fn changes(viewer: &mut Viewer) -> Vec<Value> {
    let mut json = Vec::new();
    viewer.workspace.export_changes(&viewer.view, &mut json).unwrap();
    serde_json::from_slice::<Value>(&json).unwrap()["functions"].as_array().unwrap().clone()
}

fn marked(viewer: &mut Viewer, flag: &str) -> Vec<String> {
    let marked = changes(viewer).into_iter().filter(|function| function[flag] == true);
    marked.map(|function| function["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_slower_machine_changes_only_the_whole() {
    let mut viewer = Viewer::comparing(vec![run(100, 200, 20)], vec![run(150, 270, 35)]);
    assert_eq!(marked(&mut viewer, "time_changed"), [""; 0]);
    assert_eq!(
        viewer.headline(),
        "In all, 3.20 s became 4.55 s (+42%). No function's share moved beyond noise."
    );
    assert_eq!(viewer.workspace.regressions(&viewer.view, 0.0).unwrap(), []);
}

#[test]
fn a_function_made_twice_as_slow_is_found_and_no_other() {
    let mut viewer = Viewer::comparing(vec![run(100, 200, 20)], vec![run(200, 205, 18)]);
    assert_eq!(marked(&mut viewer, "time_changed"), ["parse"]);
    assert_eq!(viewer.rows()[0].cells[2].trend, Some(Trend::Up));
    let grown = |viewer: &mut Viewer, share| {
        viewer.workspace.regressions(&viewer.view, share).unwrap().len()
    };
    assert_eq!([grown(&mut viewer, 0.10), grown(&mut viewer, 0.20)], [1, 0]);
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
        marked(&mut Viewer::comparing(vec![before.clone()], vec![after.clone()]), "time_changed"),
        [""; 0]
    );
    let mut viewer = Viewer::comparing(vec![before; 4], vec![after; 4]);
    assert_eq!(marked(&mut viewer, "time_changed"), ["parse"]);
    assert_eq!(changes(&mut viewer)[0]["before"], json!({"self": 0.4, "total": 0.4, "calls": 1.0}));
}

#[test]
fn calls_are_exact_unless_threads_lose_some() {
    let [before, after] =
        ["main>a 100, main>old 7, a 50", "main>a 130, main>new 900, a 50"].map(graph);
    let mut viewer = Viewer::comparing(vec![before.clone()], vec![after.clone()]);
    assert_eq!(marked(&mut viewer, "calls_changed"), ["new", "a", "old"]);
    let all = changes(&mut viewer);
    assert_eq!(
        [&all[0]["before"], &all[2]["after"], &all[3]["after"]["calls"]],
        [&Value::Null, &Value::Null, &json!(0.0)]
    );
    let mut viewer = Viewer::comparing(vec![before], vec![threaded(after)]);
    assert_eq!(marked(&mut viewer, "calls_changed"), ["new", "old"]);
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
        ["main 0.0", "a +50.0", "x 0.0", "y +50.0", "gone −50.0"]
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
