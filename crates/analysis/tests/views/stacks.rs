//! Tables, trees, flame graphs, search and threads of stacks.

use callsight_analysis::{Direction, Fold, Found, Pattern, Tab, Transform, Window};

use crate::support::{Viewer, fixture, parse, stacks};

const RECURSIVE: &str = "main;a;b;a;c 4, main;a;b 1, main;d;c 3, main 2";

fn viewer() -> Viewer {
    Viewer::new(stacks(RECURSIVE))
}

#[test]
fn recursion_counts_once_in_a_total() {
    assert_eq!(viewer().row("a").cells[1].percent, "50.0%");
}

#[test]
fn bottom_up_starts_from_self_cost() {
    let mut viewer = viewer();
    viewer.view.direction = Direction::Up;
    assert_eq!(viewer.tree()[..3], ["c 70.0%", ".a 40.0%", "..b 40.0%"]);
}

#[test]
fn each_transform_does_what_it_says() {
    let hide = |text: &str| Transform::HideMatching(Pattern { text: text.into(), regex: true });
    for (transform, expected) in [
        (Transform::Focus("a".into()), "a;b 1, a;b;a;c 4"),
        (Transform::Drop("b".into()), "main 2, main;d;c 3"),
        (Transform::Hide("c".into()), "main 2, main;a;b 1, main;a;b;a 4, main;d 3"),
        (Transform::Hide("main".into()), "a;b 1, a;b;a;c 4, d;c 3, main 2"),
        (hide("^[ad]$"), "main 2, main;b 1, main;b;c 4, main;c 3"),
        (Transform::CollapseRecursion, "main 2, main;a;b 1, main;a;c 4, main;d;c 3"),
    ] {
        assert_eq!(viewer().with(transform).folded(), expected);
    }
}

#[test]
fn only_my_code_folds_libraries_and_keeps_callbacks() {
    let profile = stacks(
        "main;void std::sort<int*>(int*);mine::less(int) 5, main;boost::any::clone();malloc 2, main;standard 1",
    );
    assert_eq!(
        Viewer::new(profile).with(Transform::OnlyMine).folded(),
        "main 2, main;mine::less(int) 5, main;standard 1"
    );
}

#[test]
fn a_tree_opens_along_the_hottest_path_and_reveals_a_selection() {
    let mut viewer = viewer();
    viewer.view.tab = Tab::Tree;
    assert_eq!(viewer.labels(), ["main", "a", "b", "a", "c", "d"]);
    assert_eq!(viewer.workspace.fold(&viewer.view, 1, Fold::Close).unwrap(), Some(1));
    assert_eq!(viewer.labels(), ["main", "a", "d"]);
    assert_eq!(viewer.workspace.fold(&viewer.view, 2, Fold::Close).unwrap(), Some(0));
    viewer.view.selection = Some("b".into());
    assert_eq!(viewer.workspace.locate(&viewer.view).unwrap(), Some(2));
}

#[test]
fn cost_under_a_pruned_frame_is_never_self_cost() {
    let mut viewer = Viewer::new(parse(
        "Thread: 1 (t) - 10000 samples\n+ 100.00% main\n  + 99.95% work\n  + 0.05% tiny\n",
    ));
    assert_eq!(viewer.tree()[2..], [".tiny 0.1%", "..‹not in the file› 0.1%"]);
    assert_eq!(viewer.row("tiny").cells[0].value, Some(0.0));
    assert_eq!(viewer.with(Transform::Hide("tiny".into())).row("main").cells[0].value, Some(0.0));
}

#[test]
fn a_search_counts_nested_matches_once_and_steps_through_them() {
    let mut viewer = viewer();
    viewer.view.search = Pattern { text: "^[AB]".into(), regex: true };
    let found = viewer.workspace.overview(&viewer.view).unwrap().found;
    assert_eq!(found, Some(Found::Matches("2 matches · 50.0%".into())));
    assert_eq!(viewer.labels(), ["b", "a"]);
    for expected in ["b", "a", "b"] {
        viewer.view.selection = viewer.workspace.next_match(&viewer.view, true).unwrap();
        assert_eq!(viewer.view.selection.as_deref(), Some(expected));
    }
    viewer.view.search.text = "(".into();
    assert!(matches!(
        viewer.workspace.overview(&viewer.view).unwrap().found,
        Some(Found::Invalid(_))
    ));
}

#[test]
fn a_flame_graph_merges_what_is_too_narrow_until_it_is_zoomed() {
    let mut viewer = Viewer::new(stacks("main;big 990, main;x 5, main;y 5"));
    let third_row = |viewer: &mut Viewer| {
        let flame = viewer
            .workspace
            .flame(&viewer.view, Window { width: 100, first_row: 2, rows: 1 })
            .unwrap();
        let draw = |part: &callsight_analysis::FlameBox| {
            format!("{} {:.3}", flame.names[part.name as usize].function.label.name, part.start)
        };
        flame.boxes.iter().map(draw).collect::<Vec<_>>()
    };
    assert_eq!(third_row(&mut viewer), ["big 0.000", "‹small frames› 0.990"]);
    viewer.view.zoom = (0.9901, 1.0);
    assert_eq!(third_row(&mut viewer), ["x 0.990", "y 0.995"]);
}

#[test]
fn threads_are_merged_chosen_and_pooled() {
    let thread = |id, name, leaf| {
        format!("Thread: {id} ({name}) - 100 samples\n+ 100.00% run\n  + 100.00% {leaf}\n")
    };
    let text =
        [thread(1, "io", "epoll_wait"), thread(2, "pool-1", "work"), thread(3, "pool-2", "work")]
            .concat();
    let mut viewer = Viewer::new(parse(text + "Thread: 4 (late) - 0 samples\n"));
    assert_eq!(viewer.tree(), ["run 100.0%", ".work 66.7%", ".epoll_wait 33.3%"]);
    let pools = viewer.workspace.pools(&viewer.view).unwrap();
    let pools: Vec<_> = pools
        .iter()
        .map(|pool| format!("{} ×{} {}", pool.name, pool.threads.len(), pool.sits))
        .collect();
    assert_eq!(
        pools,
        ["pool ×2 100% in work under run", "io ×1 100% in epoll_wait under run", "no samples ×1 "]
    );
    viewer.view.scope.threads = Some(vec![0, 1]);
    assert_eq!(viewer.folded(), "run;epoll_wait 100, run;work 100");
    assert_eq!(viewer.with(Transform::HideWaiting).folded(), "run;work 100");
}

#[test]
fn lines_are_listed_heaviest_first() {
    let mut viewer = Viewer::new(fixture("gprof/lines.txt"));
    viewer.view.tab = Tab::Source;
    let rows = viewer.rows();
    let shares: Vec<f64> = rows.iter().map(|row| row.cells[0].share).collect();
    assert!(shares.is_sorted_by(|a, b| a >= b) && (shares.iter().sum::<f64>() - 1.0).abs() < 1e-9);
    let hottest = rows[0].location.clone().unwrap();
    let heat = viewer.workspace.heat(&viewer.view, &hottest.file).unwrap();
    assert_eq!(
        heat.iter().max_by(|a, b| a.own.share.total_cmp(&b.own.share)).unwrap().number,
        hottest.line
    );
}
