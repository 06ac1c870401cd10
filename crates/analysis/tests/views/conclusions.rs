//! What the headline, the totals and the findings say stays true through filtering.

use callsight_analysis::{Error, Format, Found, Pattern, Transform};
use callsight_profile::Evidence;

use crate::support::{Viewer, fixture, graph, parse, saved, stacks};

const SHARED: &str = "main>a 1, main>b 1, a>work 9, b>work 1, a 200, b 100, work 700";

fn found(viewer: &mut Viewer, text: &str) -> Found {
    viewer.view.search = Pattern { text: text.into(), regex: true };
    viewer.overview().found.unwrap()
}

#[test]
fn call_counts_name_only_a_sole_caller() {
    assert_eq!(
        Viewer::new(graph(SHARED)).headline(),
        "70% of the time is in work, called 10 times."
    );
    let sole = Viewer::new(graph("main>work 3, work 700, main 2")).headline();
    assert_eq!(sole, "99.7% of the time is in work, called 3 times, all from main.");
}

#[test]
fn a_handful_of_samples_is_counted_and_gets_no_share() {
    let headline = |text| Viewer::new(graph(text)).headline();
    assert_eq!(headline("work 1"), "Too few samples to tell: the only one is in work.");
    assert_eq!(headline("work 3, rest 2"), "3 of only 5 samples are in work.");
}

#[test]
fn an_estimate_stays_one_through_search_focus_and_json() {
    let mut viewer = Viewer::new(graph(SHARED));
    assert_eq!(found(&mut viewer, "^b$"), Found::Matches("1 match · 10–80%".into()));
    assert_eq!(found(&mut viewer, "^(a|b)$"), Found::Matches("2 matches · 100.0%".into()));
    let mut viewer = Viewer::new(graph(SHARED)).with(Transform::Focus("b".into()));
    assert_eq!(viewer.overview().facts[0], "~1.70 s (10–80% of the whole)");
    let mut reopened = Viewer::new(parse(viewer.export(Format::Json)));
    assert_eq!(reopened.overview().facts[0], "~1.70 s (1.00 s to 8.00 s)");
    assert!(reopened.row("work").cells[0].estimate);
    let hidden = Viewer::new(graph(SHARED)).with(Transform::Hide("work".into())).row("b");
    assert_eq!(hidden.cells[1].range, Some((0.1, 0.8)));
}

#[test]
fn a_flat_profile_refuses_what_it_cannot_know() {
    let flat = "Flat profile:\n\nEach sample counts as 0.01 seconds.\n  %   cumulative   self              self     total\n time   seconds   seconds    calls   s/call   s/call  name\n 80.00      8.00     8.00        1     8.00     8.00  leaf\n 20.00     10.00     2.00        1     2.00    10.00  outer\n";
    let mut viewer = Viewer::new(parse(flat));
    assert_eq!(found(&mut viewer, "outer"), Found::Matches("1 match · ~100.0%".into()));
    assert_eq!(found(&mut viewer, "e"), Found::Matches("2 matches · 100.0% self".into()));
    let leaf = Viewer::new(parse(flat)).with(Transform::Focus("leaf".into())).overview();
    assert_eq!(leaf.facts[0], "8.00 s (80.0% of the whole)");
    for transform in [Transform::Focus, Transform::Drop] {
        let mut viewer = Viewer::new(parse(flat)).with(transform("outer".into()));
        assert!(matches!(viewer.workspace.overview(&viewer.view), Err(Error::NoCallees(_))));
    }
}

#[test]
fn shares_are_of_the_stated_total_and_never_pass_it() {
    let stating = |total| {
        let mut profile = graph("main>work 1, work 300, main 100");
        let Evidence::Graph(graph) = &mut profile.evidence else { unreachable!() };
        graph.costs[0].stated_total = Some(total);
        Viewer::new(profile)
    };
    assert_eq!(stating(5.0).row("work").cells[0].percent, "60.0%");
    assert!(stating(5.0).tree().contains(&"‹not in the file› ~20.0%".to_owned()));
    assert_eq!(stating(3.9).row("main").cells[1].percent, "100.0%");
}

#[test]
fn a_cycle_member_gets_the_measured_cost_of_its_calls() {
    let call = |callee: &str, cost: u32| format!("cfn={callee}\ncalls=1 1\n1 {cost}\n");
    let text = format!(
        "events: Ir\nfn=main\n1 1\n{}fn=a\n1 60\n{}fn=b\n1 40\n{}",
        call("a", 100),
        call("b", 70),
        call("a", 30)
    );
    assert_eq!(Viewer::new(parse(text)).row("b").cells[1].value, Some(70.0));
}

#[test]
fn only_my_code_keeps_names_that_merely_look_like_a_librarys() {
    let profile = stacks("main;core::solve 5, main;__init__ 3, main;core::ptr::drop_in_place 2");
    assert_eq!(
        Viewer::new(profile).with(Transform::OnlyMine).folded(),
        "main 2, main;__init__ 3, main;core::solve 5"
    );
}

#[test]
fn findings_follow_the_transforms() {
    let profile = || stacks("main;busy 900, main;rare 7");
    assert_eq!(Viewer::new(profile()).finding_kinds(), [""; 0]);
    assert_eq!(
        Viewer::new(profile()).with(Transform::Focus("rare".into())).finding_kinds(),
        ["few-samples"]
    );
    assert_eq!(
        Viewer::new(profile()).with(Transform::Drop("main".into())).finding_kinds(),
        ["no-time"]
    );
}

#[test]
fn the_user_can_say_what_plain_weights_are() {
    let mut viewer = Viewer::new(stacks("main;load 3145728, main;save 1048576"));
    viewer.view.scope.unit = Some("bytes".into());
    assert_eq!(viewer.headline(), "75% of all bytes is in load, all under main.");
    assert_eq!(viewer.overview().facts[0], "4.0 MiB");
}

#[test]
fn each_profiler_says_what_it_cannot_see() {
    let blind = |name| saved(&fixture(name))["blind_spots"].as_str().unwrap().to_owned();
    assert!(
        blind("gprof/full.txt").contains("clone")
            && blind("callgrind/default.out").contains("kernel")
    );
}

#[test]
fn hiding_a_pruned_leaf_leaves_its_callers_self_cost() {
    let tree = crate::support::parse(
        "Thread: 1 (a) - 10000 samples\n+ 100.00% main\n  + 100.00% solve\n    + 0.05% step\n",
    );
    let own = |mut viewer: Viewer| viewer.row("solve").cells[0].value;
    let hidden = Viewer::new(tree.clone()).with(Transform::Hide("step".to_owned()));
    assert_eq!(own(hidden), own(Viewer::new(tree)));
}

#[test]
fn functions_of_one_name_in_two_files_stay_apart_in_a_comparison() {
    let run = |cost| {
        crate::support::parse(format!(
            "events: Ir\nfl=a.c\nfn=init\n1 500\nfl=b.c\nfn=init\n1 {cost}\n"
        ))
    };
    let diff = Viewer::comparing(vec![run(100)], vec![run(900)]).diff();
    let changes: Vec<_> = diff["functions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|f| (f["after"]["self"].as_f64(), f["time_changed"] == true))
        .collect();
    assert_eq!(changes, [(Some(900.0), true), (Some(500.0), false)]);
}
