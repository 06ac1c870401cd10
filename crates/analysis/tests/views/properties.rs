//! What must hold for any profile.

use callsight_analysis::{Direction, Pattern, Row, Transform};
use callsight_profile::Profile;
use proptest::prelude::*;

use crate::support::{Viewer, graph, saved, seeded, stacks};

const FUNCTIONS: u8 = 7;

/// Stacks under `f0`, each with its samples and how often its calls were made.
type Samples = Vec<(Vec<u8>, u32, u32)>;

fn samples() -> impl Strategy<Value = Samples> {
    let calls = prop_oneof![1..4u32, 1000..9000u32];
    let stack =
        prop::collection::vec(0..FUNCTIONS, 1..6).prop_map(|frames| [vec![0], frames].concat());
    prop::collection::vec((stack, 1..60u32, calls), 1..7)
}

fn as_stacks(samples: &Samples) -> Profile {
    let line = |(frames, count, _): &(Vec<u8>, u32, u32)| {
        format!(
            "{} {count}",
            frames.iter().map(|frame| format!("f{frame}")).collect::<Vec<_>>().join(";")
        )
    };
    stacks(&samples.iter().map(line).collect::<Vec<_>>().join(", "))
}

/// What gprof would have recorded. The first call of a stack is made once, as into a cycle.
fn as_graph(samples: &Samples) -> Profile {
    let items = samples.iter().flat_map(|(frames, count, calls)| {
        let arcs = frames.windows(2).enumerate().map(move |(depth, pair)| {
            format!("f{}>f{} {}", pair[0], pair[1], if depth < 2 { 1 } else { *calls })
        });
        arcs.chain([format!("f{} {count}", frames[frames.len() - 1])])
    });
    graph(&items.collect::<Vec<_>>().join(", "))
}

fn transform() -> impl Strategy<Value = Transform> {
    (0..5, 0..FUNCTIONS).prop_map(|(kind, function)| match (kind, format!("f{function}")) {
        (0, name) => Transform::Focus(name),
        (1, name) => Transform::Drop(name),
        (2, name) => Transform::Hide(name),
        (3, _) => Transform::HideMatching(Pattern { text: format!("[{function}-9]"), regex: true }),
        _ => Transform::CollapseRecursion,
    })
}

/// Only a row that says that its cost is counted elsewhere may lack a figure.
fn cell(row: &Row, column: usize) -> f64 {
    let value = row.cells[column].value;
    assert!(value.is_some() || row.nesting.is_some() && !row.badges.is_empty(), "{row:?}");
    value.unwrap_or(0.0)
}

#[track_caller]
fn assert_close(one: f64, other: f64) {
    assert!((one - other).abs() < 1e-7, "{one} is not {other}");
}

/// Checks that every view adds up, and gives the whole.
fn checked_whole(viewer: &mut Viewer) -> f64 {
    let whole = viewer.rows().iter().map(|row| cell(row, 0)).sum();
    let tree = viewer.tree_rows();
    let depth = |row: &Row| row.nesting.unwrap().depth;
    assert!(tree.iter().all(|row| !row.function.label.name.contains("not in the file")));
    assert_close(tree.iter().filter(|row| depth(row) == 0).map(|row| cell(row, 0)).sum(), whole);
    for (position, row) in tree.iter().enumerate() {
        let below = tree[position + 1..].iter().take_while(|below| depth(below) > depth(row));
        let children: f64 =
            below.filter(|below| depth(below) == depth(row) + 1).map(|child| cell(child, 0)).sum();
        assert_close(cell(row, 1) + children, cell(row, 0));
    }
    for function in viewer.rows() {
        let own = tree
            .iter()
            .filter(|row| row.function.key == function.function.key)
            .map(|row| cell(row, 1));
        assert_close(own.sum(), cell(&function, 0));
    }
    viewer.view.direction = Direction::Up;
    assert_close(
        viewer.tree_rows().iter().filter(|row| depth(row) == 0).map(|row| cell(row, 0)).sum(),
        whole,
    );
    viewer.view.direction = Direction::Down;
    whole
}

/// The sum of the outermost rows of a function in a top-down tree.
fn cost_under(tree: &[Row], function: Option<&str>) -> f64 {
    let mut outer = u32::MAX;
    let outermost = tree.iter().filter(|row| {
        let depth = row.nesting.unwrap().depth;
        outer = if depth <= outer { u32::MAX } else { outer };
        let is_outermost = outer == u32::MAX && Some(&*row.function.key) == function;
        outer = if is_outermost { depth } else { outer };
        is_outermost
    });
    outermost.map(|row| cell(row, 0)).sum()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_true_total_and_the_estimate_lie_in_the_range(samples in samples()) {
        for function in saved(&as_graph(&samples))["functions"].as_array().unwrap() {
            let id: u8 = function["name"].as_str().unwrap()[1..].parse().unwrap();
            let truth: u32 = samples.iter().filter(|stack| stack.0.contains(&id)).map(|stack| stack.1).sum();
            let [least, most] = [0, 1].map(|end| function["range"][end].as_f64().unwrap());
            let mut viewer = Viewer::new(as_graph(&samples));
            // The estimates of the tree and the table, unlike the file's, are not clamped.
            let name = function["name"].as_str().unwrap();
            let estimate = cost_under(&viewer.tree_rows(), Some(name));
            let shown = &viewer.row(name).cells[1];
            match shown.value {
                Some(total) => assert_close(total, estimate),
                None => prop_assert!(shown.range.is_some() && shown.percent.contains('–'), "{shown:?}"),
            }
            for total in [f64::from(truth) / 100.0, estimate] {
                prop_assert!(least - 1e-9 <= total && total <= most + 1e-9, "{function}: {total}");
            }
        }
    }

    #[test]
    fn totals_add_up_after_each_transform(samples in samples(), transforms in prop::collection::vec(transform(), 0..4)) {
        for profile in [as_stacks(&samples), as_graph(&samples)] {
            let recorded = profile.total(0);
            let mut viewer = Viewer::new(profile);
            let mut whole = checked_whole(&mut viewer);
            assert_close(whole, recorded);
            for transform in &transforms {
                let under = cost_under(&viewer.tree_rows(), transform.function());
                let expected = match transform {
                    Transform::Focus(_) => under,
                    Transform::Drop(_) => whole - under,
                    _ => whole,
                };
                viewer = viewer.with(transform.clone());
                whole = checked_whole(&mut viewer);
                assert_close(whole, expected);
            }
        }
    }

    #[test]
    fn collapsing_leaves_no_function_twice_on_a_stack(samples in samples()) {
        let mut expected = std::collections::BTreeMap::new();
        for (frames, count, _) in &samples {
            let mut path: Vec<String> = Vec::new();
            for name in frames.iter().map(|frame| format!("f{frame}")) {
                path.truncate(path.iter().position(|other| *other == name).unwrap_or(path.len()));
                path.push(name);
            }
            *expected.entry(path.join(";")).or_insert(0) += count;
        }
        let expected: Vec<_> = expected.iter().map(|(path, count)| format!("{path} {count}")).collect();
        prop_assert_eq!(Viewer::new(as_stacks(&samples)).with(Transform::CollapseRecursion).folded(), expected.join(", "));
    }
}
