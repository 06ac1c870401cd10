//! gmon.out with its executable, on the files that `tests/record/gmon` made.

mod attribution;
mod damage;
mod layouts;
mod refusals;
mod reports;
mod written;

use callsight_parser::gmon::{self, File, Options, Refusal};
use callsight_profile::{Problem, Profile};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/gmon");

/// Each program, besides `graph` itself, that was built from graph.c and has a gmon file.
const GRAPHS: [&str; 10] = [
    "graph-clang",
    "graph-lto",
    "graph-i386",
    "graph-arm",
    "graph-aarch64",
    "graph-riscv64",
    "graph-ppc",
    "graph-ppc64",
    "graph-s390x",
    "graph.exe",
];

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FIXTURES}/{name}")).unwrap()
}

/// Reads fixtures as the programs, with these gmon files.
fn read(programs: &[&str], counts: &[&[u8]]) -> Result<Profile, Refusal> {
    let contents: Vec<_> = programs.iter().map(|name| fixture(name)).collect();
    let programs: Vec<_> =
        programs.iter().zip(&contents).map(|(name, bytes)| File { name, bytes }).collect();
    let counts: Vec<_> = counts.iter().map(|bytes| File { name: "gmon.out", bytes }).collect();
    gmon::read(&programs, &counts, Options { lines: true })
}

/// A program with the gmon file that it wrote.
fn recorded(name: &str) -> Profile {
    read(&[name], &[&fixture(&format!("{name}.gmon"))]).unwrap()
}

/// Each function's name, self cost and calls, in order of name and then calls.
fn rows(profile: &Profile) -> Vec<(&str, f64, Option<u64>)> {
    let (graph, functions) = (profile.graph().unwrap(), &profile.functions);
    let mut rows: Vec<_> = functions
        .ids()
        .map(|id| (functions.name(id), graph.costs[0].own[id.index()], graph.calls[id.index()]))
        .collect();
    rows.sort_by_key(|&(name, _, calls)| (name, calls));
    rows
}

/// The self cost of every function of this name.
fn own(profile: &Profile, name: &str) -> f64 {
    rows(profile).iter().filter(|row| row.0 == name).map(|row| row.1).sum()
}

/// Each arc as `caller > callee calls`, sorted.
fn arcs(profile: &Profile) -> Vec<String> {
    let name = |function| profile.functions.name(function);
    let arcs = profile.graph().unwrap().arcs.iter();
    let mut arcs: Vec<_> = arcs
        .map(|arc| format!("{} > {} {}", name(arc.caller), name(arc.callee), arc.calls))
        .collect();
    arcs.sort();
    arcs
}

fn assert_misses(profile: &Profile, text: &str) {
    let says = |problem: &Problem| matches!(problem, Problem::Missing(all) | Problem::EndsEarly(all) if all.contains(text));
    assert!(profile.problems.iter().any(says), "{:?}", profile.problems);
}

fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-9, "{actual} is not {expected}");
}

#[test]
fn a_count_that_wrapped_is_noticed() {
    assert_misses(&recorded("wrapped"), "The call count of tick");
}
