//! The command takes a program and its gmon files in any order, among other profiles.

use std::fs::File;
use std::process::{Command, Output};

use serde_json::Value;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/gmon");

/// Runs `callsight export` with graph.gmon on standard input.
fn export(files: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_callsight"));
    command.current_dir(FIXTURES).stdin(File::open(format!("{FIXTURES}/graph.gmon")).unwrap());
    command.arg("export").args(files).args(["--to", "json"]).output().unwrap()
}

/// The format of each profile, and its calls of `scan`.
fn scans(files: &[&str]) -> Vec<String> {
    let json: Value = serde_json::from_slice(&export(files).stdout).unwrap();
    let describe = |profile: &Value| {
        let mut functions = profile["functions"].as_array().unwrap().iter();
        let scan = functions.find(|function| function["name"] == "scan").unwrap();
        format!("{} {}", profile["format"].as_str().unwrap(), scan["calls"])
    };
    json["profiles"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn the_parts_make_one_profile_where_the_first_was_named() {
    assert_eq!(scans(&["graph", "graph.gmon"]), ["gmon 31"]);
    assert_eq!(scans(&["graph.txt", "-", "graph"]), ["gprof 31", "gmon 31"]);
    let mixed = ["graph.gmon", "graph.debug", "graph.txt", "graph-stripped", "-"];
    assert_eq!(scans(&mixed), ["gmon 62", "gprof 31"]);
    assert_eq!(scans(&["graph", "graph.gmon", "../gmon/graph.gmon"]), ["gmon 31"]);
}

#[test]
fn a_missing_or_wrong_part_is_input_that_cannot_be_used() {
    for (files, text) in [
        (&["graph.gmon"][..], "together with the executable"),
        (&["graph"], "together with the gmon.out"),
        (&["graph-lto", "graph.gmon"], "graph.gmon: it does not match graph-lto"),
    ] {
        let output = export(files);
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(text), "{output:?}");
    }
}
