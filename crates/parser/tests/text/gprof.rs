//! Whole reports, in each layout.

use callsight_profile::{Inclusive, Metric, Problem, Profile, Unit, demangle};

use crate::{all, arcs, fixture, functions, one, sorted};

pub const REPORT: &str = "\
Each sample counts as 0.01 seconds.
  %   cumulative   self              self     total
 time   seconds   seconds    calls  ms/call  ms/call  name
 60.00      0.60     0.60       12    50.00    50.00  mix(int, char*)
 30.00      0.90     0.30        2   150.00   400.00  walk
 10.00      1.00     0.10                             main

granularity: each sample hit covers 2 byte(s) for 1.00% of 1.00 seconds

index % time    self  children    called     name
                                                 <spontaneous>
[1]    100.0    0.10    0.90                 main [1]
                0.30    0.50       2/2           walk [2]
                0.10    0.00       2/12          mix(int, char*) [3]
-----------------------------------------------
                                   9             walk [2]
                0.30    0.50       2/2           main [1]
[2]     80.0    0.30    0.50       2+9       walk [2]
                0.50    0.00      10/12          mix(int, char*) [3]
                                   9             walk [2]
-----------------------------------------------
                0.10    0.00       2/12          main [1]
                0.50    0.00      10/12          walk [2]
[3]     60.0    0.60    0.00      12         mix(int, char*) [3]
-----------------------------------------------
";
pub const FUNCTIONS: [&str; 3] = ["main 0.1 -", "mix(int, char*) 0.6 12", "walk 0.3 2"];
pub const ARCS: [&str; 4] =
    ["main > mix(int, char*) 2", "main > walk 2", "walk > mix(int, char*) 10", "walk > walk 9"];

pub fn total(profile: &Profile, name: &str) -> Inclusive {
    let function = profile.functions.find(name).unwrap();
    let totals = &profile.graph().unwrap().costs[0].inclusive;
    match totals.get(function.index()).copied().unwrap_or_default() {
        Inclusive::Stated(total) => Inclusive::Stated((total * 1e6).round() / 1e6),
        other => other,
    }
}

fn recorded(layout: &str) -> Profile {
    one(fixture(&format!("gprof/{layout}.txt")))
}

#[test]
fn the_two_tables_are_joined() {
    let profile = one(REPORT);
    assert_eq!(functions(&profile), FUNCTIONS);
    assert_eq!(arcs(&profile), ARCS);
    assert_eq!(profile.metrics, [Metric::time(Some(0.01))]);
    assert_eq!((total(&profile, "main"), &profile.problems[..]), (Inclusive::FromArcs, &[][..]));
}

#[test]
fn a_cycle_is_no_function_and_two_destructors_stay_apart() {
    let profile = recorded("full");
    let expected = [
        "Meter::~Meter() > Meter::~Meter() 5000",
        "factor(char const*&) > power(double, int) 5000",
        "factor(char const*&) > settle(double, int) 20000",
        "factor(char const*&) > sum(char const*&) 5000",
        "main > Meter::Meter() 5000",
        "main > Meter::~Meter() 5000",
        "main > sum(char const*&) 5000",
        "power(double, int) > power(double, int) 15000",
        "power(double, int) > settle(double, int) 15000",
        "product(char const*&) > factor(char const*&) 25000",
        "sum(char const*&) > product(char const*&) 20000",
    ];
    assert_eq!(arcs(&profile), expected);
    assert_eq!(profile.functions.len(), 9);
    let graph = profile.graph().unwrap();
    let is_destructor = |id| profile.functions.name(id) == "Meter::~Meter()";
    let arc = graph.arcs.iter().find(|arc| is_destructor(arc.caller)).unwrap();
    assert!(graph.costs[0].own[arc.callee.index()] > graph.costs[0].own[arc.caller.index()]);
}

#[test]
fn every_layout_of_a_run_gives_the_same_figures() {
    let full = recorded("full");
    for layout in ["graph-only", "file-names", "unused-functions", "bsd"] {
        let profile = recorded(layout);
        let readable = |row: String| row.split(' ').map(demangle).collect::<Vec<_>>().join(" ");
        let used = |profile| {
            sorted(
                functions(profile).into_iter().filter(|row| !row.ends_with(" 0 -")).map(readable),
            )
        };
        assert_eq!(used(&profile), used(&full), "{layout}");
        assert_eq!(sorted(arcs(&profile).into_iter().map(readable)), arcs(&full), "{layout}");
        assert_eq!((&profile.metrics, &profile.problems), (&full.metrics, &vec![]), "{layout}");
    }
    let named = recorded("file-names").functions;
    assert_eq!(named.file(named.find("main").unwrap()), Some("calculator.cpp"));
}

#[test]
fn lines_are_grouped_into_their_functions() {
    let profile = recorded("lines");
    assert_eq!(arcs(&profile), arcs(&recorded("full")));
    let power = profile.functions.find("power(double, int)").unwrap();
    assert_eq!(profile.graph().unwrap().calls[power.index()], Some(5000));
    let hottest = crate::own_lines(&profile).into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
    let line = hottest.unwrap().0;
    assert_eq!(profile.functions.name(line.function), "settle(double, int)");
    assert_eq!((profile.functions.place(line.file), line.number), ("calculator.cpp", 7));
    assert!(
        (crate::own_lines(&profile).iter().map(|line| line.1).sum::<f64>() - profile.total(0))
            .abs()
            < 1e-9
    );
}

#[test]
fn lines_without_addresses_are_lines_too() {
    let profile = one("60.00 0.06 0.06 scan (a.c:9)\n40.00 0.10 0.04 3 1.00 1.00 scan (a.c:7)\n");
    assert_eq!(functions(&profile), ["scan 0.1 3"]);
    assert_eq!(
        crate::own_lines(&profile).iter().map(|line| line.1).collect::<Vec<_>>(),
        [0.06, 0.04]
    );
}

#[test]
fn a_flat_profile_gives_totals_only_where_its_digits_do() {
    let flat = &REPORT[..REPORT.find("granularity").unwrap()];
    let profile = one(flat);
    assert_eq!(total(&profile, "walk"), Inclusive::Stated(0.8));
    assert_eq!(total(&profile, "main"), Inclusive::Unknown);
    assert_eq!(profile.problems, []);
    let coarse = flat.replace("ms/call", " s/call").replace("50.00    50.00", "0.05 0.05");
    assert_eq!(total(&one(coarse), "mix(int, char*)"), Inclusive::Unknown);
}

#[test]
fn a_filtered_graph_says_what_it_leaves_out() {
    let profile = recorded("filtered");
    assert_eq!(total(&profile, "power(double, int)"), Inclusive::FromArcs);
    assert_eq!(total(&profile, "factor(char const*&)"), Inclusive::Unknown);
    assert!(matches!(&profile.problems[..], [Problem::Missing(why)] if why.contains("no entry")));
}

#[test]
fn a_translation_reads_the_same() {
    let mut text = fixture("gprof/full.txt");
    for (english, other) in [
        ("Each sample counts as", "Minden minta"),
        ("s/call", "s/h\u{ed}v"),
        ("granularity: each sample hit covers", "felbontás:"),
        ("index % time", "sor % idő"),
        ("spontaneous", "spontán"),
        ("cycle 1 as a whole", "1. ciklus teljes egészében"),
        ("cycle 1", "1. ciklus"),
    ] {
        text = text.replace(english, other);
    }
    // The column heads are cut by bytes, in the middle of a character.
    let bytes: Vec<u8> = text.bytes().filter(|&byte| byte != 0xad).collect();
    assert_eq!(one(bytes), recorded("full"));
}

#[test]
fn extreme_fields_are_read() {
    let name = "n".repeat(20_000);
    let text = REPORT.replace("[3]   ", "[12001").replace("[3]", "[12001]").replace("walk", &name);
    let profile = one(text.replace(" 12 ", " 98765432101 "));
    assert_eq!(
        functions(&profile)[1..],
        ["mix(int, char*) 0.6 98765432101", &format!("{name} 0.3 2")]
    );
    assert_eq!(arcs(&profile).len(), 4);
}

#[test]
fn the_period_can_be_of_any_size_or_unit() {
    let metric = |period| one(REPORT.replace("0.01 seconds", period)).metrics.remove(0);
    assert_eq!(metric("1e-06 seconds"), Metric::time(Some(1e-6)));
    let cycles = metric("1 cycles");
    assert_eq!((cycles.unit, cycles.sample_size), (Unit::Count("cycles".to_owned()), Some(1.0)));
}

#[test]
fn nan_keeps_the_counts_and_is_explained() {
    let profile = one("\
                -nan    -nan       3/3           main [2]
[1]     -nan    -nan     inf       3         work [1]
-----
");
    assert_eq!(functions(&profile), ["main 0 -", "work 0 3"]);
    assert!(matches!(&profile.problems[..], [Problem::Missing(why)] if why.contains("nan")));
}

#[test]
fn empty_tables_give_no_functions_and_say_why() {
    let profile = one(&REPORT[..REPORT.find(" 60.00").unwrap()]);
    assert!(profile.functions.is_empty());
    assert!(matches!(&profile.problems[..], [Problem::Missing(why)] if why.contains("-pg")));
}

#[test]
fn appended_reports_are_separate_profiles() {
    let layouts =
        ["full", "bsd", "bsd", "graph-only", "graph-only", "flat-only", "flat-only", "lines"];
    let text: String = layouts.map(|layout| fixture(&format!("gprof/{layout}.txt"))).concat();
    assert_eq!(all(text), layouts.map(recorded));
}

#[test]
fn xtensas_gprof_counts_cycles_in_multiples() {
    let heads = "  %   cycles   cycles  calls  /call  /call  name\n  (M)  (M)  (K)  (K)\n";
    let rows = &REPORT[REPORT.find(" 60.00").unwrap()..REPORT.find("granularity").unwrap()];
    let graph = format!(
        "index % self children called name\n (M) (M)\n{}",
        &REPORT[REPORT.find("<spont").unwrap()..]
    );
    for (text, unit) in [
        ([heads, rows].concat(), "cycles"),
        ([heads, rows, &graph].concat(), "cycles"),
        (graph.clone(), "events"),
    ] {
        let profile = one(text);
        assert_eq!(profile.metrics[0].unit.word(), format!("M {unit}"));
        assert_eq!(
            (functions(&profile), profile.problems),
            (FUNCTIONS.map(String::from).into(), vec![])
        );
    }
    assert_eq!(total(&one([heads, rows].concat()), "walk"), Inclusive::Stated(0.8));
}

#[test]
fn mcount_has_no_entry_and_is_not_missed() {
    let profile = one(REPORT
        .replace("     main\n", "     main\n  9.00 1.10 0.10 __mcount_internal\n")
        + "[1] main\n");
    assert_eq!((functions(&profile).len(), profile.problems), (4, vec![]));
}

#[test]
fn objective_c_methods_start_with_a_sign() {
    let profile = one(REPORT.replace("walk", "-[View draw:]").replace("main", "+[App run]"));
    assert_eq!(functions(&profile)[..2], ["+[App run] 0.1 -", "-[View draw:] 0.3 2"]);
    assert_eq!((arcs(&profile).len(), profile.problems), (ARCS.len(), vec![]));
}

#[test]
fn cells_that_people_edit_change_nothing() {
    let rows = |called: &str, main: &str| {
        functions(&one(format!(
            "Each sample counts as 0.01 seconds.\n 75.00  0.30  0.30  {called}  mix\n 25.00  0.40  0.10  {main}  main\n"
        )))
    };
    for (called, main) in
        [("2,400,000  0.00  0.00", "n/a  n/a  n/a"), ("2400000  0.00", "-"), ("2'400'000", "")]
    {
        assert_eq!(rows(called, main), ["main 0.1 -", "mix 0.3 2400000"]);
    }
}
