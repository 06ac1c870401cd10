//! Costs by line, by call and by instruction.

use callsight_analysis::{Format, HotLine, Instruction, Origin, Transform, Window};
use callsight_parser::{Pair, disassemble, gmon};
use callsight_profile::Profile;

use crate::recordings::{Dropped, bytes};
use crate::support::{Viewer, json_of, parse, saved, timed};

/// perf's text with source lines, a sample each second. A stack is written `main:6;f:2`.
fn with_lines(stacks: &[&str]) -> Profile {
    let frame = |frame: &str| {
        frame
            .split_once(':')
            .map(|(name, line)| format!("\t1 {name} (/app)\n  a.c:{line}\n"))
            .unwrap()
    };
    let sample = |(time, stack): (usize, &&str)| {
        format!("app 1 {time}.0: cycles:\n{}\n", stack.rsplit(';').map(frame).collect::<String>())
    };
    parse(stacks.iter().enumerate().map(sample).collect::<String>())
}

/// Each line as `number self/total`, and then its calls.
fn heat(viewer: &mut Viewer, file: &str) -> Vec<String> {
    let draw = |hot: &HotLine| {
        let calls: String = hot
            .calls
            .iter()
            .map(|call| format!(" {}={}", call.label.text(), call.cost.value.unwrap()))
            .collect();
        let total = hot.total.as_ref().unwrap();
        format!(
            "{} {}/{}{}{calls}",
            hot.number,
            hot.own.value.unwrap(),
            if total.estimate { "~" } else { "" },
            total.value.unwrap()
        )
    };
    viewer.workspace.heat(&viewer.view, file).unwrap().iter().map(draw).collect()
}

fn recursive() -> Profile {
    with_lines(&["main:6;f:2;f:2;f:3", "main:6;f:3", "main:7;g:9", "main:7"])
}

#[test]
fn a_stack_counts_once_for_a_line_that_it_passes_twice() {
    assert_eq!(
        heat(&mut Viewer::new(recursive()), "a.c"),
        ["2 0/1 f=1", "3 2/2", "6 0/2 f=2", "7 1/2 g=1", "9 1/1"]
    );
}

#[test]
fn lines_follow_the_range_and_the_transforms_also_after_saving() {
    for profile in [recursive(), parse(json_of(&recursive()))] {
        let viewer = || Viewer::new(profile.clone());
        assert_eq!(
            heat(&mut viewer().during("1..3"), "a.c"),
            ["3 1/1", "6 0/1 f=1", "7 0/1 g=1", "9 1/1"]
        );
        assert_eq!(
            heat(&mut viewer().with(Transform::Drop("f".into())), "a.c"),
            ["7 1/2 g=1", "9 1/1"]
        );
        let mut hidden = viewer().with(Transform::Hide("f".into()));
        assert_eq!(heat(&mut hidden, "a.c"), ["6 2/2", "7 1/2 g=1", "9 1/1"]);
        assert_eq!(
            heat(&mut Viewer::new(parse(hidden.export(Format::Json))), "a.c"),
            heat(&mut hidden, "a.c")
        );
    }
}

#[test]
fn callgrind_gives_the_cost_of_each_call_site() {
    let profile = parse(
        "events: Ir\nfl=a.c\nfn=main\n5 1\ncfn=f\ncalls=1 1\n5 30\ncfn=f\ncalls=1 1\n6 10\ncfn=g\ncalls=1 1\n6 9\nfn=f\n2 40\nfn=g\n9 9\n",
    );
    let whole = ["2 40/40", "5 1/31 f=30", "6 0/19 f=10 g=9", "9 9/9"];
    assert_eq!(heat(&mut Viewer::new(profile.clone()), "a.c"), whole);
    assert_eq!(heat(&mut Viewer::new(parse(json_of(&profile))), "a.c"), whole);
    assert_eq!(saved(&profile)["lines"][2]["total"], 31.0);
    let mut dropped = Viewer::new(profile).with(Transform::Drop("f".into()));
    assert_eq!(heat(&mut dropped, "a.c"), ["5 1/~1", "6 0/~9 g=9", "9 9/~9"]);
}

#[test]
fn a_profile_without_call_sites_has_no_totals_by_line() {
    let lines = &saved(&crate::support::fixture("gprof/lines.txt"))["lines"];
    assert!(lines[0]["self"].as_f64() > Some(0.0) && lines[0]["total"].is_null());
}

fn painter() -> Viewer {
    Viewer::new(Dropped::new(bytes("pipe.data"), &["painter"]).read().unwrap().profile)
}

#[test]
fn a_call_leads_to_its_callee_and_on_into_inlined_code() {
    let mut viewer = painter();
    let lines = viewer.workspace.heat(&viewer.view, "/tmp/demo/painter.c").unwrap();
    let follow = |number: u32| {
        let call = &lines.iter().find(|hot| hot.number == number).unwrap().calls[0];
        assert!(call.cost.share > 0.8);
        (call.label.text(), call.is_inlined, call.target.location.as_ref().unwrap().line)
    };
    assert_eq!(follow(29), ("poster".into(), false, 19));
    assert_eq!(follow(19), ("blur".into(), false, 15));
    assert_eq!(follow(15), ("mix".into(), true, 10));
    assert_eq!(
        lines,
        Viewer::new(parse(viewer.export(Format::Json)))
            .workspace
            .heat(&viewer.view, "/tmp/demo/painter.c")
            .unwrap()
    );
}

/// The instructions of a function, whose self costs must add up to its own.
fn instructions(viewer: &mut Viewer, function: &str) -> Vec<Instruction> {
    viewer.view.selection = Some(function.into());
    let all = viewer.workspace.assembly(&viewer.view).unwrap().unwrap().instructions(disassemble);
    let sum: f64 = all.iter().flat_map(|instruction| &instruction.own).map(|own| own.share).sum();
    assert!((sum - viewer.row(function).cells[0].share).abs() < 1e-9);
    all
}

#[test]
fn instructions_have_their_costs_their_lines_and_their_callees() {
    let mut viewer = painter().during("0.01..");
    assert!(
        instructions(&mut viewer, "blur")
            .iter()
            .any(|it| it.own.is_some() && it.location.as_ref().unwrap().line == 10)
    );
    let all = instructions(&mut viewer, "poster");
    let calls: Vec<_> = all
        .iter()
        .filter(|it| it.in_calls.is_some())
        .map(|it| (&it.text[..4], it.callee.as_deref()))
        .collect();
    assert_eq!(calls, [("call", Some("blur"))]);
}

#[test]
fn the_bins_of_gmon_out_are_shared_among_their_instructions() {
    let file = |name: &str| vec![crate::support::GmonFixture(name.to_owned())];
    let pair = Pair { programs: file("graph"), counts: file("graph.gmon") };
    let mut viewer = Viewer::new(pair.read(gmon::Options { lines: true }).unwrap().profile);
    let hottest = viewer.rows().remove(0).function.key;
    assert!(instructions(&mut viewer, &hottest).iter().any(|it| it.own.is_some()));
}

#[test]
fn machine_code_stays_out_of_json() {
    assert!(parse(painter().export(Format::Json)).code.is_empty());
}

#[test]
fn lacking_binaries_are_listed_by_their_cost_and_nothing_else_is_blamed() {
    let mut viewer =
        Viewer::new(Dropped::new(bytes("frame-pointers.data"), &[]).read().unwrap().profile);
    assert_eq!(viewer.finding_kinds(), ["no-symbols"]);
    let lacking = viewer.overview().lacking;
    assert!(
        lacking.is_sorted_by(|a, b| a.share >= b.share) && lacking[0].file == "/tmp/demo/painter"
    );
    assert_eq!(Viewer::new(parse(viewer.export(Format::Json))).overview().lacking, lacking);
}

#[test]
fn colours_tell_own_code_libraries_and_the_kernel_apart() {
    let mut viewer = Viewer::new(timed(&["app main;write@libc.so.6;vfs_write@vmlinux 9"]));
    let flame =
        viewer.workspace.flame(&viewer.view, Window { width: 100, first_row: 0, rows: 9 }).unwrap();
    let origins: Vec<_> = flame.names.iter().filter_map(|name| Some(name.colour?.0)).collect();
    assert_eq!(origins, [Origin::Own, Origin::Library, Origin::Kernel]);
}

#[test]
fn idle_cpus_are_not_the_headline_of_a_whole_system() {
    let idle = "swapper do_idle@vmlinux;intel_idle@vmlinux 700, do_idle@vmlinux;handle_softirqs@vmlinux 100";
    let headline = Viewer::new(timed(&[idle, "app main;solve 300"])).headline();
    assert_eq!(headline, "Idle threads aside, 75% of the time is in solve, all under main.");
}
