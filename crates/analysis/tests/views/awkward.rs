//! Shapes that would overflow a stack, or unfold for ever, pass through every view.

use callsight_analysis::{Direction, Format, Query, Tab, Transform, Window};
use callsight_profile::Profile;

use crate::support::{Viewer, all_fixtures, graph, parse};
use crate::tour::tour;

/// Gives the sum of the folded export.
fn visit_everything(profile: Profile, function: &str) -> f64 {
    let mut viewer = Viewer::new(profile).with(Transform::CollapseRecursion);
    viewer.view.selection = Some(function.to_owned());
    viewer.view.graph_nodes = Some(10);
    let flame = Query::Flame(Window { width: 1000, first_row: 0, rows: 50 });
    let rows = Query::Rows { first: 0, count: 50 };
    for (tab, direction) in [
        (Tab::Functions, Direction::Down),
        (Tab::Tree, Direction::Down),
        (Tab::Tree, Direction::Up),
    ] {
        (viewer.view.tab, viewer.view.direction) = (tab, direction);
        for query in [
            &Query::Overview,
            &rows,
            &Query::Locate,
            &Query::Panel,
            &flame,
            &Query::LocateBox,
            &Query::Diagram,
        ] {
            viewer.workspace.answer(&viewer.view, query).unwrap();
        }
    }
    let folded = viewer.with(Transform::Hide(function.to_owned())).export(Format::Folded);
    folded.lines().map(|line| line.rsplit_once(' ').unwrap().1.parse::<f64>().unwrap()).sum()
}

#[test]
fn a_deep_stack() {
    let frames: Vec<_> = (0..30_000).map(|depth| format!("f{depth}")).collect();
    assert_eq!(visit_everything(parse(frames.join(";") + " 7\n"), "f29999"), 7.0);
}

#[test]
fn a_long_cycle() {
    let ring = (0..20_000).map(|member| format!("f{member}>f{} 1", (member + 1) % 20_000));
    let items: Vec<_> = ["main>f0 1, f19999 7".to_owned()].into_iter().chain(ring).collect();
    assert_eq!(visit_everything(graph(&items.join(", ")), "f10000"), 70_000.0);
}

#[test]
fn two_to_the_sixty_paths() {
    let layer = |depth: u32| {
        ["a", "b"]
            .map(|from| format!("{from}{depth}>a{0} 1, {from}{depth}>b{0} 1", depth + 1))
            .join(", ")
    };
    let items: Vec<_> = (0..60).map(layer).chain(["a60 7".to_owned()]).collect();
    assert_eq!(visit_everything(graph(&items.join(", ")), "a59"), 70_000.0);
}

#[test]
fn every_fixture_passes_through_every_view_whole_and_cut() {
    let mut toured = 0;
    for bytes in all_fixtures() {
        for length in [bytes.len(), bytes.len() * 2 / 3] {
            let profiles = callsight_parser::read(&bytes[..length]).unwrap_or_default();
            profiles.iter().for_each(tour);
            toured += profiles.len();
        }
    }
    assert!(toured > 80);
}
