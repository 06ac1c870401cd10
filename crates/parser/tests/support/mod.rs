//! Reads fixtures, and spells profiles as text that a test can state.

// Each test program uses its own part of these.
#![allow(dead_code)]

use callsight_profile::{Evidence, FunctionId, Line, Marks, Problem, Profile, Unit};

pub fn fixture_bytes(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../tests/fixtures/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn fixture(path: &str) -> String {
    String::from_utf8(fixture_bytes(path)).unwrap()
}

pub fn all(text: impl AsRef<[u8]>) -> Vec<Profile> {
    callsight_parser::read(text.as_ref()).unwrap()
}

#[track_caller]
pub fn one(text: impl AsRef<[u8]>) -> Profile {
    let mut profiles = all(text);
    assert_eq!(profiles.len(), 1);
    profiles.remove(0)
}

pub fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

/// As a browser shows text outside `<pre>`, but for the line ends.
pub fn collapse(text: &str) -> String {
    each_line(text, |line| line.split_whitespace().collect::<Vec<_>>().join(" "))
}

pub fn cut_off(line: u64, part: &str) -> Problem {
    Problem::CutOff { line, part: part.to_owned() }
}

pub fn unread(lines: &[u64]) -> Problem {
    Problem::Unread { count: lines.len() as u64, lines: lines.to_vec() }
}

pub fn sorted(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<_> = lines.collect();
    lines.sort();
    lines
}

/// `name self calls` for each function of a graph, sorted.
pub fn functions(profile: &Profile) -> Vec<String> {
    let graph = profile.graph().unwrap();
    sorted(profile.functions.ids().map(|id| {
        let calls = graph.calls[id.index()].map_or("-".to_owned(), |calls| calls.to_string());
        format!("{} {} {calls}", profile.functions.name(id), graph.costs[0].own[id.index()])
    }))
}

/// `caller > callee calls` for each arc, sorted.
pub fn arcs(profile: &Profile) -> Vec<String> {
    let name = |id: FunctionId| profile.functions.name(id);
    let arcs = profile.graph().unwrap().arcs.iter();
    sorted(arcs.map(|arc| format!("{} > {} {}", name(arc.caller), name(arc.callee), arc.calls)))
}

/// `outer;inner self` for each node, in order, with `?` if guessed and `…` if pruned. The frames of
/// one function are merged.
pub fn paths(profile: &Profile) -> Vec<String> {
    let stacks = profile.stacks().unwrap().by_function(|id| id).unwrap();
    let mut paths: Vec<String> = Vec::new();
    for (&function, &parent) in stacks.function.iter().zip(&stacks.parent) {
        let above = paths.get(parent as usize).map_or(String::new(), |path| format!("{path};"));
        paths.push(above + profile.functions.name(function));
    }
    for ((path, own), marks) in paths.iter_mut().zip(&*stacks.own[0]).zip(&stacks.marks) {
        let sign = |mark, sign| if marks.has(mark) { sign } else { "" };
        let own = (own * 1e4).round() / 1e4;
        *path += &format!(" {own}{}{}", sign(Marks::GUESSED, "?"), sign(Marks::PRUNED, "…"));
    }
    paths
}

pub fn threads(profile: &Profile) -> Vec<(Option<u64>, &str, f64)> {
    let stacks = profile.stacks().unwrap();
    let threads = stacks.threads.iter().enumerate();
    threads.map(|(at, thread)| (thread.id, &*thread.name, stacks.thread_total(at, 0))).collect()
}

/// perf's text with the sum of its periods for a first metric, also where all periods are equal.
pub fn by_period(mut profile: Profile) -> Profile {
    if let (true, Evidence::Stacks(stacks)) = (
        profile.metrics.len() > 1
            && profile.metrics[0].unit == Unit::Samples
            && profile.metrics[1].unit != Unit::Samples,
        &mut profile.evidence,
    ) {
        stacks.swap_metrics(0, 1);
        profile.metrics.swap(0, 1);
    }
    profile
}

/// Each line that a profile lists with self cost, and that cost in the first metric.
pub fn own_lines(profile: &Profile) -> Vec<(Line, f64)> {
    let own = profile.lines.of(0, |_| true).filter(|listed| listed.callee.is_none());
    own.map(|listed| (listed.line, listed.cost)).collect()
}
