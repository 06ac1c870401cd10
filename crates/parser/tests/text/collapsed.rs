//! Trees whose runs of spaces were collapsed.

use std::collections::{BTreeMap, BTreeSet};

use callsight_profile::{Marks, NO_PARENT};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{collapse, each_line, fixture, one, paths};

#[test]
fn sums_and_order_settle_what_they_can() {
    let under_main =
        |lines| paths(&one(format!("Thread: 1 (t) - 100 samples\n+ 100.00% main\n{lines}")));
    assert_eq!(under_main("+ 60.00% a\n+ 50.00% b"), ["main 40", "main;a 10", "main;a;b 50"]);
    assert_eq!(under_main("+ 40.00% a\n+ 40.00% b"), ["main 60", "main;a 0", "main;a;b 40"]);
    assert_eq!(under_main("+ 60.00% a\n+ 30.00% b"), ["main 10", "main;a 60", "main;b 30?"]);
}

#[test]
fn a_call_seen_elsewhere_decides_a_guess() {
    let text =
        "Thread: 1\n+ 100.00% main\n+ 60.00% a\n+ 30.00% b\nThread: 2\n+ 100.00% a\n+ 100.00% b\n";
    assert_eq!(paths(&one(text))[2], "main;a;b 30?");
}

#[test]
fn trimmed_and_squeezed_lines_are_not_taken_at_face_value() {
    let text = fixture("gdb/tree.txt");
    let truth = one(&text).stacks().unwrap().parent.clone();
    let squeeze = |line: &str| {
        if line.starts_with(' ') { " " } else { "" }.to_owned() + collapse(line).trim_end()
    };
    for changed in [
        each_line(&text, |line| line.trim().to_owned()),
        each_line(&text, squeeze),
        collapse(&fixture("gdb/tree-wrapped.txt")),
    ] {
        let profile = one(changed);
        let stacks = profile.stacks().unwrap();
        assert_eq!(stacks.parent.len(), truth.len());
        assert!(
            (0..truth.len())
                .all(|at| stacks.parent[at] == truth[at] || stacks.marks[at].has(Marks::GUESSED))
        );
    }
}

#[test]
fn a_huge_tree_that_is_ambiguous_throughout_is_read() {
    let lines: String = (0..100_000).rev().map(|name| format!("+ 0.00% f{name:06}\n")).collect();
    let profile = one(format!("+ 100.00% main\n+ 0.00% z\n| + 0.00% y\n{lines}"));
    let marks = &profile.stacks().unwrap().marks;
    assert_eq!(marks.iter().filter(|marks| marks.has(Marks::GUESSED)).count(), 100_001);
}

#[derive(Default)]
struct Tree {
    samples: u32,
    callees: BTreeMap<String, Tree>,
}

#[derive(Clone, Debug)]
struct Line {
    prefix: String,
    samples: u32,
    name: String,
    parent: u32,
}

/// The lines that gdbpmp prints for these stacks under `main`. A step picks one of its caller's
/// callees, so functions recur in the tree as they do in a program.
fn lines_of(stacks: &[(Vec<u32>, u32)], functions: u32) -> Vec<Line> {
    fn draw(tree: &Tree, prefix: &str, parent: u32, lines: &mut Vec<Line>) {
        let mut callees: Vec<_> = tree.callees.iter().collect();
        callees.sort_by_key(|(name, callee)| std::cmp::Reverse((callee.samples, *name)));
        for (position, (name, callee)) in callees.iter().enumerate() {
            lines.push(Line {
                prefix: prefix.to_owned(),
                samples: callee.samples,
                name: (*name).clone(),
                parent,
            });
            let cell = if position + 1 < callees.len() { "| " } else { "  " };
            draw(callee, &format!("{prefix}{cell}"), lines.len() as u32 - 1, lines);
        }
    }
    let mut root = Tree::default();
    for (steps, samples) in stacks {
        let (mut tree, mut function) = (&mut root, 0);
        for step in [0].iter().chain(steps) {
            function = (function * 31 + step * 17 + 1) % functions;
            tree = tree.callees.entry(format!("f{function}")).or_default();
            tree.samples += samples;
        }
    }
    let mut lines = Vec::new();
    draw(&root, "", NO_PARENT, &mut lines);
    lines
}

/// Each line's parent and whether it is marked as guessed, after collapsing.
fn recover(lines: &[Line]) -> Vec<(u32, bool)> {
    let total = lines[0].samples;
    let row = |line: &Line| {
        format!(
            "{}+ {:.2}% {}\n",
            line.prefix,
            100.0 * f64::from(line.samples) / f64::from(total),
            line.name
        )
    };
    let profile = one(collapse(&format!(
        "Thread: 1 (t) - {total} samples\n{}",
        lines.iter().map(row).collect::<String>()
    )));
    let stacks = profile.stacks().unwrap();
    assert_eq!(stacks.parent.len(), lines.len());
    stacks
        .parent
        .iter()
        .zip(&stacks.marks)
        .map(|(&parent, marks)| (parent, marks.has(Marks::GUESSED)))
        .collect()
}

/// Each line's possible parents, from trying every tree and keeping those that print alike.
fn possible_parents(lines: &[Line]) -> Vec<BTreeSet<u32>> {
    let ancestors = |parents: &[u32], of: u32| {
        let mut path = vec![of];
        while let Some(&parent) = parents.get(path[path.len() - 1] as usize) {
            path.push(parent);
        }
        path
    };
    let mut trees = vec![vec![NO_PARENT]];
    for at in 1..lines.len() as u32 {
        let grow = |tree: &Vec<u32>| {
            ancestors(tree, at - 1)
                .into_iter()
                .map(|parent| [&tree[..], &[parent]].concat())
                .collect::<Vec<_>>()
        };
        trees = trees.iter().flat_map(grow).collect();
    }
    trees.retain(|parents| {
        let next_sibling =
            |at: usize| (at + 1..lines.len()).find(|&later| parents[later] == parents[at]);
        lines.iter().enumerate().all(|(at, line)| {
            let owed = ancestors(parents, parents[at])
                .into_iter()
                .filter(|&above| above != NO_PARENT && next_sibling(above as usize).is_some());
            let family: u32 = (0..lines.len())
                .filter(|&other| parents[other] == parents[at])
                .map(|other| lines[other].samples)
                .sum();
            let is_before = |next: &Line| {
                (line.samples, &line.name) > (next.samples, &next.name) && line.name != next.name
            };
            owed.count() == line.prefix.matches('|').count()
                && family <= lines.get(parents[at] as usize).unwrap_or(&lines[0]).samples
                && next_sibling(at).is_none_or(|next| is_before(&lines[next]))
        })
    });
    (0..lines.len()).map(|at| trees.iter().map(|parents| parents[at]).collect()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn exactly_the_lines_with_several_possible_parents_are_marked(
        stacks in prop::collection::vec((prop::collection::vec(0..3u32, 0..3), 1..6u32), 1..5),
    ) {
        let lines = lines_of(&stacks, 7);
        for ((parent, is_guessed), possible) in recover(&lines).into_iter().zip(possible_parents(&lines)) {
            prop_assert!(possible.contains(&parent));
            prop_assert_eq!(is_guessed, possible.len() > 1);
        }
    }

    #[test]
    fn nearly_every_line_gets_its_parent_and_the_rest_are_marked(
        stacks in prop::collection::vec((prop::collection::vec(prop_oneof![3 => Just(0), 1 => 1..4u32], 2..16), 1..8u32), 80..120),
    ) {
        let lines = lines_of(&stacks, 1009);
        let recovered = recover(&lines);
        let wrong: Vec<_> = recovered.iter().zip(&lines).filter(|((parent, _), line)| *parent != line.parent).collect();
        prop_assert!(wrong.iter().all(|((_, is_guessed), _)| *is_guessed));
        prop_assert!(wrong.len() * 100 <= lines.len() * 3, "{} of {}", wrong.len(), lines.len());
    }
}
