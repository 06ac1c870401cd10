//! Time and calls go to the right function and line, where gprof's do not.

use callsight_parser::gmon::{self, File, Options};
use callsight_profile::Profile;
use object::{Object, ObjectSection};

use crate::written::{Written, symbol};
use crate::{arcs, assert_close, assert_misses, fixture, own, read, recorded, rows};

fn with_sample_at(program: &str, address: u64) -> Profile {
    read(&[program], &[&Written::by(program).sampled_at(address, 100).gnu()]).unwrap()
}

#[test]
fn clones_have_rows_and_cold_fragments_count_toward_their_own_parent() {
    let profile = recorded("clones");
    let expected = [
        "check > complain 2",
        "check > complain 3",
        "main > check 1",
        "main > flush.part.0 12",
        "main > other_file 1",
        "main > run.isra.0 6",
        "main > scale.constprop.0 4",
        "other_file > check 3",
    ];
    assert_eq!(arcs(&profile), expected);
    // The source gives these four equal work.
    for name in ["check", "flush.part.0", "run.isra.0", "scale.constprop.0"] {
        assert!((0.15..0.35).contains(&(own(&profile, name) / profile.total(0))), "{name}");
    }
    let rows = rows(&profile);
    assert_eq!(rows[1], ("check", 0.0, Some(3)));
}

#[test]
fn a_parallel_region_has_its_own_time() {
    let profile = recorded("parallel");
    assert_close(own(&profile, "smooth._omp_fn.0"), profile.total(0));
    assert!(profile.total(0) > 0.1);
}

#[test]
fn bins_and_call_sites_at_a_functions_edge_go_to_the_function_that_ran() {
    let report = callsight_parser::read(&fixture("edges.txt")[..]).unwrap().remove(0);
    assert!(own(&report, "idle") > 0.0 && arcs(&report).contains(&"early > target 9".to_owned()));

    let profile = recorded("edges");
    assert_close(own(&profile, "spin"), report.total(0));
    assert_eq!(arcs(&profile), ["main > relay 9", "relay > target 9"]);
}

#[test]
fn a_function_that_never_ran_gets_no_part_of_its_neighbours_bin() {
    for address in [symbol("graph", "walk").end - 1, symbol("graph", "main").start] {
        let profile = with_sample_at("graph", address);
        assert_close(own(&profile, "walk") + own(&profile, "main"), 1.0);
    }
}

#[test]
fn a_stub_is_named_after_its_library_function() {
    let profile = recorded("stubs");
    assert_eq!(rows(&profile).iter().map(|row| row.0).collect::<Vec<_>>(), ["abs@plt", "main"]);
    assert_eq!(profile.problems, []);
}

#[test]
fn stubs_are_named_on_each_machine() {
    for (program, word) in [
        ("graph", 8),
        ("graph-i386", 4),
        ("graph-arm", 4),
        ("graph-aarch64", 8),
        ("graph-riscv64", 8),
    ] {
        let bytes = fixture(program);
        let object = object::File::parse(&*bytes).unwrap();
        let stubs = object.section_by_name(".plt").unwrap();
        let range = 0..symbol(program, "etext").start.next_multiple_of(4);
        let sampled =
            |address| (stubs.address()..stubs.address() + stubs.size()).contains(&address);
        let bins = range.clone().step_by(4).map(|address| sampled(address).into()).collect();
        let file = Written { word, range, bins, arcs: vec![], ..Written::by("graph") };
        let profile = read(&[program], &[&file.gnu()]).unwrap();
        let stub_bytes = if program == "graph-arm" { 12.0 } else { 16.0 };
        assert!((own(&profile, "exit@plt") * 400.0 - stub_bytes).abs() <= 4.0, "{program}");
        assert!(own(&profile, "[stubs in .plt]") > 0.0, "{program}");
    }
}

#[test]
fn code_whose_symbol_was_stripped_is_not_charged_to_a_neighbour() {
    let (whole, counts) = (recorded("graph"), fixture("graph.gmon"));
    let profile = read(&["graph-globals"], &[&counts]).unwrap();
    let (name, time, calls) = rows(&profile)[0];
    assert!(name.starts_with("[outside any symbol"), "{name}");
    assert_close(time, own(&whole, "scan"));
    assert_eq!(calls, Some(31));
    assert_misses(&profile, "no symbol in graph-globals");
}

#[test]
fn threads_are_reported_only_for_a_run_that_started_one() {
    assert!(!recorded("workers").source.loses_calls);
    assert!(read(&["workers"], &[&fixture("workers-threaded.gmon")]).unwrap().source.loses_calls);
    assert!(recorded("parallel").source.loses_calls);
}

#[test]
fn lines_and_inlined_functions_come_from_compressed_dwarf_that_also_describes_dropped_code() {
    let profile = recorded("inlined");
    let functions = &profile.functions;
    let mut lines: Vec<_> =
        profile.lines.of(0, |_| true).map(|listed| (listed.line, listed.cost)).collect();
    lines.sort_by(|one, other| other.1.total_cmp(&one.1));
    let places = lines.iter().map(|(line, _)| {
        let inlined = line.inlined.map(|name| functions.place(name));
        (functions.name(line.function), functions.place(line.file), line.number, inlined)
    });
    let expected =
        [("main", "/src/inlined.c", 5, Some("stir")), ("main", "/src/inlined.c", 10, None)];
    assert_eq!(places.collect::<Vec<_>>(), expected);
    assert_close(lines.iter().map(|line| line.1).sum(), profile.total(0));
    assert_eq!(functions.file(functions.find("main").unwrap()), Some("/src/inlined.c"));
}

#[test]
fn without_lines_only_static_functions_have_a_file() {
    let (program, counts) = (fixture("graph"), fixture("graph.gmon"));
    let (program, counts) =
        (File { name: "a/b", bytes: &program }, File { name: "c", bytes: &counts });
    let profile = gmon::read(&[program], &[counts], Options { lines: false }).unwrap();
    let file = |name| profile.functions.file(profile.functions.find(name).unwrap());
    assert_eq!([file("scan"), file("walk")], [Some("graph.c"), None]);
    assert_eq!((profile.lines.places().count(), profile.title.as_deref()), (0, Some("b")));
}

#[test]
fn a_separate_debug_file_stands_in_for_what_was_stripped() {
    let (whole, counts) = (recorded("graph"), fixture("graph.gmon"));
    let (stripped, debug) = ("graph-stripped", "graph.debug");
    for programs in [&[stripped, debug][..], &[debug, stripped], &[debug]] {
        let profile = read(programs, &[&counts]).unwrap();
        assert_eq!((&profile.evidence, &profile.lines), (&whole.evidence, &whole.lines));
    }
}
