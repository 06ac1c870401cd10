//! Totals, trees and diagrams of call graphs.

use callsight_analysis::{Direction, Neighbour, Sort, SortKey, Transform};

use crate::support::{Viewer, fixture, graph};

const SHARED: &str = "main>a 1, main>b 1, a>work 3, b>work 1, work 80, a 20";

#[test]
fn time_is_shared_out_by_calls_within_a_range() {
    let mut viewer = Viewer::new(graph(SHARED));
    let total = viewer.row("a").cells.remove(1);
    assert_eq!(
        (&*total.percent, &*total.text, total.range),
        ("~80.0%", "0.80 s", Some((0.2, 1.0)))
    );
    let total = viewer.row("main").cells.remove(1);
    assert_eq!((&*total.percent, total.range), ("100.0%", None));
}

#[test]
fn time_per_call_is_worked_out() {
    let cells = Viewer::new(graph("main>sort 1001000, sort 332")).row("sort").cells;
    assert_eq!([&cells[2].text, &cells[3].text, &cells[4].text], ["1,001,000", "3.3 µs", "3.3 µs"]);
}

#[test]
fn rows_sort_by_each_column_with_unknown_figures_last() {
    let mut viewer = Viewer::new(graph(SHARED));
    assert_eq!(viewer.labels(), ["work", "a", "b", "main"]);
    for (key, reversed, expected) in [
        (SortKey::Total, false, ["main", "a", "work", "b"]),
        (SortKey::Calls, true, ["b", "a", "work", "main"]),
        (SortKey::TotalPerCall, false, ["a", "b", "work", "main"]),
        (SortKey::Name, false, ["a", "b", "main", "work"]),
    ] {
        viewer.view.sort = Some(Sort { key, reversed });
        assert_eq!(viewer.labels(), expected, "{key:?}");
    }
}

#[test]
fn trees_unfold_in_both_directions() {
    let mut viewer = Viewer::new(graph(SHARED));
    assert_eq!(
        viewer.tree(),
        ["main ~100.0%", ".a ~80.0%", "..work ~60.0%", ".b ~20.0%", "..work ~20.0%"]
    );
    viewer.view.direction = Direction::Up;
    assert_eq!(
        viewer.tree()[..5],
        ["work 80.0%", ".a ~60.0%", "..main ~60.0%", ".b ~20.0%", "..main ~20.0%"]
    );
}

#[test]
fn a_member_of_a_cycle_gets_what_only_it_can_reach() {
    let mut viewer = Viewer::new(graph(
        "main>exec 1, exec>step 900, step>run 900, run>exec 3, run>run 5, run 90, exec 10",
    ));
    assert_eq!(viewer.row("step").cells[1].percent, "~90.0%");
    let expected = [
        "main ~100.0%",
        ".exec ~100.0%",
        "..step ~90.0%",
        "...run ~90.0%",
        "....run ↻ recursive",
        "....exec ↻ recursive",
    ];
    assert_eq!(viewer.tree(), expected);
    assert_eq!(viewer.with(Transform::CollapseRecursion).tree(), expected[..4]);
}

#[test]
fn callers_share_a_cycle_as_a_whole() {
    let mut viewer = Viewer::new(graph(
        "main>ping 2, main>relay 1, relay>pong 1, ping>pong 9, pong>ping 8, ping 30, pong 60",
    ));
    assert_eq!(viewer.row("relay").cells[1].text, "0.30 s");
    assert_eq!(viewer.tree()[1], ".‹cycle of 2 functions› ~66.7%");
}

#[test]
fn a_misattributed_cycle_hangs_under_its_dominator() {
    let mut viewer = Viewer::new(graph(
        "main>setup 1, setup>call 9, main>call 1, call>run 5000, run>call 4990, run 99, main 1",
    ));
    assert_eq!(viewer.row("setup").cells[1].percent, "0–99%");
    assert_eq!(viewer.row("run").cells[1].percent, "99.0%");
    let tree = viewer.tree();
    assert_eq!(
        tree[..4],
        ["main ~100.0%", ".‹cycle of 2 functions› ~99.0%", "..call ~99.0%", "...run ~99.0%"]
    );
    assert!(
        tree.ends_with(&[".setup 0.0%".to_owned(), "..call counted elsewhere".to_owned()]),
        "{tree:?}"
    );
}

#[test]
fn arcs_that_were_never_taken_carry_nothing() {
    assert_eq!(
        Viewer::new(graph("main>idle 0, idle 10, main 30")).tree(),
        ["main ~75.0%", "idle ~25.0%"]
    );
}

#[test]
fn transforms_apply_to_shares() {
    let viewer = || Viewer::new(graph(SHARED));
    assert_eq!(viewer().with(Transform::Focus("a".into())).folded(), "a 200000, a;work 600000");
    assert_eq!(viewer().with(Transform::Drop("a".into())).folded(), "main;b;work 200000");
    assert_eq!(
        viewer().with(Transform::Hide("work".into())).folded(),
        "main;a 800000, main;b 200000"
    );
    assert_eq!(
        viewer().with(Transform::Hide("a".into())).folded(),
        "main 200000, main;b;work 200000, main;work 600000"
    );
    assert_eq!(viewer().with(Transform::Focus("b".into())).row("work").cells[2].text, "1");
}

#[test]
fn calls_are_a_metric_and_the_default_without_time() {
    let mut viewer = Viewer::new(graph("main>a 1, a>b 9"));
    assert_eq!(viewer.headline(), "90% of all calls go to b, called 9 times, all from a.");
    assert_eq!(viewer.folded(), "main;a 1, main;a;b 9");
}

#[test]
fn the_panel_lists_callers_with_shares_and_counts() {
    let mut viewer = Viewer::new(graph(SHARED));
    viewer.view.selection = Some("work".into());
    let panel = viewer.workspace.panel(&viewer.view).unwrap().unwrap();
    let draw = |Neighbour { function, cost, calls }: &Neighbour| {
        format!("{} {} {}", function.key, cost.percent, calls.as_ref().unwrap().text)
    };
    assert_eq!(
        panel.callers.items.iter().map(draw).collect::<Vec<_>>(),
        ["a ~75.0% 3", "b ~25.0% 1"]
    );
}

#[test]
fn a_flat_profile_leaves_unknown_totals_unknown() {
    let mut viewer = Viewer::new(crate::support::parse(
        "Each sample counts as 0.01 seconds.\n  %   cumulative   self              self     total\n \
         time   seconds   seconds    calls  ms/call  ms/call  name\n 75.00 0.30 0.30 2 150.00 200.00 mix\n 25.00 0.40 0.10 main\n",
    ));
    assert_eq!(
        [viewer.row("mix").cells[1].value, viewer.row("main").cells[1].value],
        [Some(0.4), None]
    );
}

#[test]
fn measured_arcs_give_exact_totals() {
    let text = "events: Ir\nfn=main\ncfn=a\ncalls=1 1\n1 90\ncfn=b\ncalls=1 1\n1 10\nfn=a\ncfn=work\ncalls=1 1\n1 90\n\
                fn=b\ncfn=work\ncalls=99 1\n1 10\nfn=work\n1 100\n";
    let total = Viewer::new(crate::support::parse(text)).row("a").cells.remove(1);
    assert_eq!((&*total.percent, total.estimate, total.range), ("90.0%", false, None));
}

#[test]
fn a_diagram_dots_paths_through_what_it_leaves_out() {
    let mut viewer = Viewer::new(graph("main>wrap 1, wrap>work 4, main 30, work 70"));
    viewer.view.graph_nodes = Some(2);
    let (diagram, _) = viewer.workspace.diagram(&viewer.view).unwrap();
    assert_eq!(diagram.note, "2 of 3 functions; the rest have 0.0% of self time");
    assert!(diagram.draw().svg.contains("stroke-dasharray"));
}

#[test]
fn the_nodes_of_a_diagram_never_overlap() {
    for name in ["gprof/full.txt", "callgrind/default.out", "perf/default.txt"] {
        let mut viewer = Viewer::new(fixture(name));
        let drawing = viewer.workspace.diagram(&viewer.view).unwrap().0.draw();
        assert!(drawing.nodes.len() > 5);
        for (position, one) in drawing.nodes.iter().enumerate() {
            assert!(
                one.centre.0 + one.size.0 / 2.0 < drawing.size.0 && one.centre.0 > one.size.0 / 2.0
            );
            for other in &drawing.nodes[..position] {
                let apart = |axis: fn((f64, f64)) -> f64| {
                    (axis(one.centre) - axis(other.centre)).abs()
                        >= (axis(one.size) + axis(other.size)) / 2.0
                };
                assert!(apart(|pair| pair.0) || apart(|pair| pair.1), "{name}: {one:?} {other:?}");
            }
        }
    }
}

#[test]
fn every_row_of_a_long_table_has_its_own_range() {
    let link = |n: usize| format!("main>f{n} 1, f{n}>f{} 1, f{n} 1", n + 1);
    let mut viewer = Viewer::new(graph(&(0..200).map(link).collect::<Vec<_>>().join(", ")));
    let rows = viewer.rows();
    for n in 0..199 {
        let row = rows.iter().find(|row| row.function.key == format!("f{n}")).unwrap();
        let (least, most) = row.cells[1].range.unwrap();
        assert_eq!([least, most].map(|share| (share * 200.0).round()), [1.0, f64::from(200 - n)]);
    }
}
