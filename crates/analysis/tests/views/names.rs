//! Short names and keys.

use callsight_analysis::Transform;

use crate::support::{Viewer, fixture, parse};

fn viewer(names: &[&str]) -> Viewer {
    let lines =
        names.iter().zip((1..100).rev()).map(|(name, count)| format!("main;{name} {count}\n"));
    Viewer::new(parse(lines.collect::<String>()))
}

#[test]
fn names_show_only_what_tells_them_apart() {
    let names = [
        "a::Grid<int>::fill(int)",
        "f(int)",
        "f(std::vector<int> const&)",
        "V<a::X>::at(int)",
        "V<a::Y>::at(int)",
        "_ZN4heat4stepEd",
    ];
    let expected = [
        "a::Grid<…>::fill",
        "f(int)",
        "f(vector<…> const&)",
        "V<X>::at(int)",
        "V<Y>::at(int)",
        "heat::step",
        "main",
    ];
    let mut viewer = viewer(&names);
    assert_eq!(viewer.labels(), expected);
    viewer.view.full_names = true;
    assert_eq!(viewer.labels()[..5], names[..5]);
}

#[test]
fn namesakes_keep_keys_of_their_own() {
    let mut viewer = Viewer::new(fixture("gprof/full.txt"));
    assert_eq!(viewer.row("Meter::~Meter()").cells[0].text, "0.00 s");
    assert_eq!(viewer.row("Meter::~Meter() #2").cells[0].text, "0.02 s");
}

#[test]
fn a_very_long_name_has_a_short_key_that_finds_it() {
    let names = ["x", "y"].map(|end| format!("f<{}{end}>()", "int, ".repeat(4000)));
    let mut viewer = viewer(&[&names[0], &names[1]]);
    let key = viewer.rows().remove(1).function.key;
    assert!(key.len() < 200);
    assert_eq!(viewer.with(Transform::Focus(key)).folded(), format!("{} 98", names[1]));
}

#[test]
fn unknown_frames_are_named_after_their_callers() {
    let text = "Thread: 1 (t) - 10 samples\n+ 100.00% main\n  + 60.00% a\n  | + 60.00% ???\n  + 40.00% b\n    + 40.00% ???\n";
    assert_eq!(Viewer::new(parse(text)).labels()[..2], ["??? in a", "??? in b"]);
}
