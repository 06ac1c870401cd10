//! Files that cannot be used are refused with the cause and the next step.

use callsight_parser::gmon::{self, Fault, File, Options, Part, Refusal};

use crate::written::{Written, symbol};
use crate::{GRAPHS, arcs, assert_misses, fixture, read, recorded};

fn assert_refusal(refusal: &Refusal, fault: Fault, text: &str) {
    assert!(refusal.to_string().contains(text), "{refusal}");
    assert_eq!(refusal.fault(), fault, "{refusal}");
}

fn graph_with(programs: &[&str]) -> Refusal {
    read(programs, &[&fixture("graph.gmon")]).unwrap_err()
}

#[test]
fn one_file_asks_for_the_other() {
    assert_refusal(&graph_with(&[]), Fault::Program, "gmon.out: a gmon file holds addresses");
    assert_refusal(
        &read(&["graph"], &[]).unwrap_err(),
        Fault::Counts,
        "graph: this is a program, not",
    );
    assert_refusal(&read(&["graph-plain"], &[]).unwrap_err(), Fault::Program, "built without -pg");
}

#[test]
fn no_program_accepts_another_ones_file() {
    let others = ["graph", "figures", "rod", "clones", "parallel", "stubs", "inlined", "workers"];
    for writer in GRAPHS.iter().chain(&others) {
        let counts = fixture(&format!("{writer}.gmon"));
        for program in
            GRAPHS.iter().chain(&others).chain(&["firmware"]).filter(|&name| name != writer)
        {
            let Err(refusal) = read(&[program], &[&counts]) else { panic!("{program} {writer}") };
            assert_refusal(&refusal, Fault::Mismatch, "does not match");
        }
    }
}

#[test]
fn a_mismatch_comes_with_its_evidence() {
    let end = symbol("graph", "etext").start.next_multiple_of(4);
    for (program, evidence) in [
        ("graph-lto", format!("the code that was profiled ends at {end:#x}").as_str()),
        ("graph-clang", "but the program's code lies at 0x401000.."),
        ("graph-plain", "not linked with -pg"),
        ("graph-ppc", "a 64-bit little-endian program, and the executable is 32-bit big-endian"),
        // Two statements were swapped, so every function has the same address and size.
        ("graph-reordered", "call records come from a place that makes no call"),
    ] {
        assert_refusal(&graph_with(&[program]), Fault::Mismatch, evidence);
    }
}

#[test]
fn a_stripped_program_asks_for_its_debug_file_and_takes_no_other() {
    let refusal = graph_with(&["graph-stripped"]);
    assert_refusal(&refusal, Fault::Stripped, "Add its separate debug file (graph.debug)");
    let refusal = graph_with(&["graph.debug", "graph-lto"]);
    assert_refusal(&refusal, Fault::Program, "graph.debug: it is not the same build as graph-lto");
}

#[test]
fn a_file_cut_in_its_samples_is_refused_and_one_cut_in_its_arcs_says_so() {
    let whole = recorded("graph");
    for bytes in [Written::by("graph").gnu(), Written::by("graph").bsd(false)] {
        for length in [0, 40, 1000] {
            let refusal = read(&["graph"], &[&bytes[..length]]).unwrap_err();
            assert_refusal(&refusal, Fault::Counts, "gmon.out: the file is cut off");
        }
        let profile = read(&["graph"], &[&bytes[..bytes.len() - 5]]).unwrap();
        assert_eq!((profile.total(0), arcs(&profile).len()), (whole.total(0), 6));
        assert_misses(&profile, "gmon.out is cut off");
    }
}

#[test]
fn unusable_programs_are_told_apart() {
    let (graph, counts) = (fixture("graph"), fixture("graph.gmon"));
    let mut object_file = graph.clone();
    object_file[16] = 1;
    for (bytes, text) in [
        (&b"\xcf\xfa\xed\xfe\x07\0\0\x01"[..], "Mach-O"),
        (&graph[..9000], "this executable is cut off"),
        (&object_file, "not a linked program"),
    ] {
        assert_eq!(Part::of(bytes, bytes.len() as u64), Some(Part::Program));
        let (program, counts) = (File { name: "a", bytes }, File { name: "b", bytes: &counts });
        let refusal = gmon::read(&[program], &[counts], Options { lines: false }).unwrap_err();
        assert_refusal(&refusal, Fault::Program, text);
    }
}
