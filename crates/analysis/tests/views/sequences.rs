//! What a user does after the first look: searching, transforming, comparing and sharing.

use callsight_analysis::{Direction, Format, Link, Pattern, ProfileId, Tab, Transform, View};

use crate::support::*;

const STACKS: &str = "main;parse;lex 30, main;solve;step 60, main;solve 10";
const GRAPH: &str =
    "main>parse 1, parse>lex 9, main>solve 1, solve>step 5, lex 30, step 60, solve 10";

#[test]
fn a_name_is_found_as_it_is_shown() {
    let mut viewer = Viewer::new(stacks(
        "main;std::vector<int,std::allocator<int>>::emplace_back<int>(int&&) 3, main;vector 1",
    ));
    for text in
        ["vector::emplace_back", "std::vector<…>::emplace_back", " emplace_back ", "vector<int"]
    {
        viewer.view.search = Pattern { text: text.into(), regex: false };
        assert_eq!(viewer.labels(), ["std::vector<…>::emplace_back"], "{text}");
    }
}

#[test]
fn a_function_without_self_cost_is_found_bottom_up() {
    for profile in [stacks(STACKS), graph(GRAPH)] {
        let mut viewer = Viewer::new(profile);
        viewer.view = View {
            tab: Tab::Tree,
            direction: Direction::Up,
            selection: Some("parse".into()),
            ..View::default()
        };
        let row = viewer.workspace.locate(&viewer.view).unwrap().unwrap();
        assert_eq!(viewer.labels()[row - 1..=row], ["lex", "parse"]);
        assert_eq!(viewer.workspace.locate_box(&viewer.view).unwrap().unwrap().0, 2);
    }
}

#[test]
fn a_transform_that_changes_nothing_is_known() {
    for profile in [stacks(STACKS), graph(GRAPH)] {
        let Viewer { mut workspace, view } = Viewer::new(profile);
        let mut has_effect = |transform| workspace.has_effect(&view, &transform).unwrap();
        assert!(
            ![Transform::OnlyMine, Transform::CollapseRecursion, Transform::Focus("main".into())]
                .map(&mut has_effect)
                .contains(&true)
        );
        assert!(
            [Transform::Hide("parse".into()), Transform::Focus("solve".into())].map(has_effect)
                == [true; 2]
        );
    }
    for profile in [stacks("main;f;f 1, main;f 1"), graph("main>f 1, f>f 3, f 2")] {
        let Viewer { mut workspace, view } = Viewer::new(profile);
        assert!(workspace.has_effect(&view, &Transform::CollapseRecursion).unwrap());
    }
}

#[test]
fn only_a_run_of_the_same_program_is_offered_for_comparing() {
    let Viewer { mut workspace, mut view } = Viewer::new(stacks(STACKS));
    workspace.open(ProfileId(1), stacks("main;paint;malloc 5, main;blur 9"));
    workspace.open(ProfileId(2), stacks("main;parse;lex 3, main;solve;leap 4"));
    let earlier = [0, 1, 2].map(|id| {
        view.scope.profile = ProfileId(id);
        workspace.earlier_run(&view).unwrap()
    });
    assert_eq!(earlier, [None, None, Some(ProfileId(0))]);
}

#[test]
fn the_panel_says_why_it_lists_no_callers_or_callees() {
    let reasons = |mut viewer: Viewer, key: &str| {
        viewer.view.selection = Some(key.into());
        viewer.workspace.panel(&viewer.view).unwrap().unwrap().if_none
    };
    let [callers, callees] =
        reasons(Viewer::new(stacks(STACKS)).with(Transform::Focus("step".into())), "step");
    assert_eq!(
        [callers, callees],
        ["None in the chosen threads, range and transforms.", "None recorded."]
    );
    assert_eq!(reasons(Viewer::new(graph("step 5")), "step"), ["The file does not list them."; 2]);
}

#[test]
fn exports_say_what_they_show() {
    let mut viewer = Viewer::new(stacks(STACKS)).with(Transform::Focus("solve".into()));
    viewer.view.direction = Direction::Up;
    let svg = viewer.export(Format::FlameSvg);
    assert!(svg.contains(">Bottom-up flame graph · samples: 70 samples (70.0% of the whole) · focus: solve</text>"), "{svg}");
    assert!(viewer.export(Format::Dot).contains("focus: solve"));
    let error = viewer.row("step").cells[0].note.clone();
    assert!(
        viewer.export(Format::Markdown).contains(&format!("85.7% {error} 60")) && error == "±8.2"
    );
    let csv = viewer.export(Format::Csv);
    assert!(csv.contains(",Notes,Self % ±,Total % ±\n") && csv.contains(",,8.19"), "{csv}");
}

#[test]
fn a_link_keeps_spaces_and_pluses_in_addresses_and_obeys_zero() {
    let link = Link::from_fragment(
        "url=my%20run.txt&url=c++.txt&search=a+b&inverted=0&only-mine=0&full-names",
    );
    assert_eq!(link.urls, ["my run.txt", "c++.txt"]);
    assert_eq!(link.to_fragment(), "url=my%20run.txt&url=c%2B%2B.txt&search=a+b&full-names=1");
}

#[test]
fn a_hidden_hub_does_not_multiply_the_calls_of_an_export() {
    let spokes = (0..600)
        .map(|n| format!("main>in{n} 1, in{n}>std::invoke 1, std::invoke>out{n} 1, out{n} 1"));
    let mut viewer =
        Viewer::new(graph(&spokes.collect::<Vec<_>>().join(", "))).with(Transform::OnlyMine);
    let saved = parse(viewer.export(Format::Json));
    assert_eq!(saved.graph().unwrap().arcs.len(), 1800);
    assert_eq!(Viewer::new(saved).row("in7").cells[1].text, viewer.row("in7").cells[1].text);
}

#[test]
fn hundreds_of_runs_are_compared_by_their_exact_means() {
    let runs = |count: u32, step: u32| {
        (0..count)
            .map(|run| {
                graph(&format!(
                    "main>step 1, main>own{run} 1, step {}, own{run} 1, main 400",
                    step + run % 2
                ))
            })
            .collect()
    };
    let mut viewer = Viewer::comparing(runs(202, 100), runs(150, 300));
    assert_eq!(
        (viewer.diff()["verdict"].as_str(), viewer.marked("time_changed")),
        (Some("slower"), vec!["step".to_owned()])
    );
    assert!((viewer.diff()["total_before"].as_f64().unwrap() - 5.015).abs() < 1e-9);
}

#[test]
fn a_small_graph_leaves_out_wrappers() {
    let mut viewer =
        Viewer::new(stacks("main;run;start;loop;parse 40, main;run;start;loop;solve 60"));
    viewer.view.graph_nodes = Some(4);
    let (diagram, _) = viewer.workspace.diagram(&viewer.view).unwrap();
    assert_eq!(
        diagram.nodes.iter().map(|node| &*node.function.key).collect::<Vec<_>>(),
        ["solve", "parse", "main", "loop"]
    );
}
