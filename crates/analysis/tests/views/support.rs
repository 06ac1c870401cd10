use std::collections::BTreeMap;
use std::path::PathBuf;

use callsight_analysis::{Fold, Format, ProfileId, Row, Tab, Transform, View, Workspace};
use callsight_parser::{Pair, PartFile, gmon};
use callsight_profile::{Arc, Evidence, FunctionsBuilder, Graph, GraphCosts, Metric, Profile};
use serde_json::Value;

#[path = "../../../parser/tests/support/mod.rs"]
mod parser_support;

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures");

pub fn parse(text: impl AsRef<[u8]>) -> Profile {
    callsight_parser::read(text.as_ref()).unwrap().remove(0)
}

pub fn fixture(name: &str) -> Profile {
    parse(std::fs::read(format!("{FIXTURES}/{name}")).unwrap())
}

pub struct GmonFixture(pub String);

impl PartFile for GmonFixture {
    fn name(&self) -> String {
        format!("gmon/{}", self.0)
    }

    fn read(&self) -> std::io::Result<Box<dyn AsRef<[u8]>>> {
        Ok(Box::new(std::fs::read(format!("{FIXTURES}/{}", self.name()))?))
    }

    fn modified(&self) -> Option<f64> {
        None
    }
}

/// A program among the gmon fixtures, read together with some of its runs.
pub fn gmon_files(program: &str, runs: impl Iterator<Item = String>) -> Profile {
    let [programs, counts] = [vec![program.to_owned()], runs.map(|run| run + ".gmon").collect()]
        .map(|names| names.into_iter().map(GmonFixture).collect());
    let pair = Pair { programs, counts };
    pair.read(gmon::Options { lines: false }).unwrap().profile
}

/// perf's text for threads that all start at once, with a sample each millisecond. A thread is written
/// `name main;a 20, main;b 5`, and its stacks follow each other in time.
pub fn timed(threads: &[&str]) -> Profile {
    let mut text = String::new();
    for (id, (name, stacks)) in
        (1..).zip(threads.iter().map(|thread| thread.split_once(' ').unwrap()))
    {
        let runs = stacks.split(", ").map(|run| run.rsplit_once(' ').unwrap());
        for (time, stack) in
            runs.flat_map(|(stack, count)| vec![stack; count.parse().unwrap()]).enumerate()
        {
            text +=
                &format!("{name} {id} {:.6}: 1000000 cpu-clock:\n", 100.0 + time as f64 / 1000.0);
            for frame in stack.rsplit(';') {
                let (function, module) = frame.split_once('@').unwrap_or((frame, "app"));
                text += &format!("\t1 {function} (/opt/{module})\n");
            }
            text += "\n";
        }
    }
    parser_support::by_period(parse(text))
}

/// gdb's backtraces. Each dump has a stack for each thread, outermost frame first, with `|` between.
pub fn dumps(dumps: &[&str]) -> Profile {
    let mut text = String::new();
    for (id, stack) in dumps.iter().flat_map(|dump| (1..).zip(dump.split(" | "))) {
        text += &format!("Thread {id} (LWP {id}):\n");
        for (number, frame) in stack.rsplit(';').enumerate() {
            text += &format!(
                "#{number}  0x01 in {frame}{}\n",
                if frame.ends_with(')') { "" } else { " ()" }
            );
        }
    }
    parse(text + "\n")
}

/// The content of every file among the fixtures, of which some are no profiles.
pub fn all_fixtures() -> impl Iterator<Item = Vec<u8>> {
    let entries =
        |folder: PathBuf| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries(FIXTURES.into()).flat_map(entries).map(|file| std::fs::read(file).unwrap())
}

/// `main;a 2, main;b 1`
pub fn stacks(text: &str) -> Profile {
    parse(text.replace(", ", "\n") + "\n")
}

/// A gprof profile. `a 30` gives a 30 samples of 0.01 s, and `main>a 5` has main call it 5 times.
pub fn graph(text: &str) -> Profile {
    let mut functions = FunctionsBuilder::default();
    let (mut samples, mut arcs) = (BTreeMap::new(), BTreeMap::new());
    for (names, count) in text.split(", ").map(|item| item.rsplit_once(' ').unwrap()) {
        let ids: Vec<_> =
            names.split('>').map(|name| functions.intern(name.as_bytes()).unwrap()).collect();
        let count: u64 = count.parse().unwrap();
        match ids[..] {
            [function] => *samples.entry(function).or_insert(0) += count,
            _ => *arcs.entry((ids[0], ids[1])).or_insert(0) += count,
        }
    }
    let functions = functions.finish();
    let mut calls = vec![None; functions.len()];
    for (&(_, callee), count) in arcs.iter().filter(|((caller, callee), _)| caller != callee) {
        *calls[callee.index()].get_or_insert(0) += count;
    }
    let own = functions
        .ids()
        .map(|id| samples.get(&id).map_or(0.0, |&count| count as f64 / 100.0))
        .collect();
    let arcs =
        arcs.into_iter().map(|((caller, callee), calls)| Arc { caller, callee, calls }).collect();
    let graph = Graph {
        calls,
        arcs,
        costs: vec![GraphCosts { own, ..GraphCosts::default() }],
        ..Graph::default()
    };
    Profile::new(
        callsight_parser::source_of("gprof"),
        vec![Metric::time(Some(0.01))],
        functions,
        Evidence::Graph(graph),
    )
}

/// The profile as that of a program that started threads.
pub fn threaded(mut profile: Profile) -> Profile {
    profile.source.loses_calls = true;
    profile
}

pub fn json_of(profile: &Profile) -> Vec<u8> {
    Viewer::new(profile.clone()).export(Format::Json).into_bytes()
}

pub fn saved(profile: &Profile) -> Value {
    serde_json::from_slice::<Value>(&json_of(profile)).unwrap()["profiles"][0].take()
}

pub struct Viewer {
    pub workspace: Workspace,
    pub view: View,
}

impl Viewer {
    pub fn new(profile: Profile) -> Self {
        let mut workspace = Workspace::default();
        workspace.open(ProfileId(0), profile);
        Self { workspace, view: View::default() }
    }

    pub fn comparing(before: Vec<Profile>, mut after: Vec<Profile>) -> Self {
        let mut viewer = Self::new(after.remove(0));
        let (scope, mut ids) = (&mut viewer.view.scope, (1..).map(ProfileId));
        for (side, runs) in [(&mut scope.baseline, before), (&mut scope.repeats, after)] {
            for (profile, id) in runs.into_iter().zip(&mut ids) {
                viewer.workspace.open(id, profile);
                side.push(id);
            }
        }
        viewer
    }

    pub fn with(mut self, transform: Transform) -> Self {
        self.view.scope.transforms.push(transform);
        self
    }

    pub fn during(mut self, range: &str) -> Self {
        self.view.scope.range = Some(range.parse().unwrap());
        self
    }

    /// The function that the finding of a kind is about, and its message.
    pub fn finding(&mut self, kind: &str) -> Option<(String, String)> {
        let findings = self.overview().findings;
        findings
            .iter()
            .find(|finding| finding.kind == kind)
            .map(|finding| (finding.function.clone().unwrap_or_default().key, finding.message()))
    }

    pub fn rows(&mut self) -> Vec<Row> {
        self.workspace.rows(&self.view, 0, usize::MAX).unwrap().rows
    }

    pub fn labels(&mut self) -> Vec<String> {
        self.rows().iter().map(|row| row.function.label.text()).collect()
    }

    pub fn row(&mut self, key: &str) -> Row {
        self.rows().into_iter().find(|row| row.function.key == key).unwrap()
    }

    /// The rows of the tree with everything opened.
    pub fn tree_rows(&mut self) -> Vec<Row> {
        self.view.tab = Tab::Tree;
        for row in 0.. {
            let Some(shown) = self.workspace.rows(&self.view, row, 1).unwrap().rows.pop() else {
                break;
            };
            if shown.nesting.unwrap().open == Some(false) {
                self.workspace.fold(&self.view, row, Fold::Open).unwrap();
            }
        }
        let rows = self.rows();
        self.view.tab = Tab::Functions;
        rows
    }

    /// Each row as dots for its depth, its name, its first share and its badges.
    pub fn tree(&mut self) -> Vec<String> {
        let draw = |row: &Row| {
            let dots = ".".repeat(row.nesting.unwrap().depth as usize);
            let badges: String = row.badges.iter().map(|badge| &*badge.text).collect();
            format!("{dots}{} {}{badges}", row.function.label.text(), row.cells[0].percent)
        };
        self.tree_rows().iter().map(draw).collect()
    }

    pub fn export(&mut self, kind: Format) -> String {
        let mut bytes = Vec::new();
        self.workspace.export(&self.view, &kind.into(), &mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    /// In the form that [`stacks`] reads, sorted.
    pub fn folded(&mut self) -> String {
        let text = self.export(Format::Folded);
        let mut lines: Vec<_> = text.lines().collect();
        lines.sort_unstable();
        lines.join(", ")
    }

    /// The comparison as JSON.
    pub fn diff(&mut self) -> Value {
        let mut json = Vec::new();
        self.workspace.export_changes(&self.view, &mut json).unwrap();
        serde_json::from_slice(&json).unwrap()
    }

    /// The functions of the comparison that have this flag.
    pub fn marked(&mut self, flag: &str) -> Vec<String> {
        let diff = self.diff();
        let marked =
            diff["functions"].as_array().unwrap().iter().filter(|function| function[flag] == true);
        marked.map(|function| function["name"].as_str().unwrap().to_owned()).collect()
    }

    pub fn overview(&mut self) -> callsight_analysis::Overview {
        self.workspace.overview(&self.view).unwrap()
    }

    pub fn finding_kinds(&mut self) -> Vec<String> {
        self.overview().findings.iter().map(|finding| finding.kind.clone()).collect()
    }

    pub fn headline(&mut self) -> String {
        self.workspace
            .overview(&self.view)
            .unwrap()
            .headline
            .into_iter()
            .map(|phrase| phrase.text)
            .collect()
    }
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
