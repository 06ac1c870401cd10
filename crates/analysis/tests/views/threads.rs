//! Ranks and threads: their spread, grouping, and imbalance.

use callsight_analysis::{Format, Group, Transform};
use callsight_profile::Profile;

use crate::support::{Viewer, fixture, gmon_files, json_of, parse, saved, timed};

fn ranks(variant: &str) -> Profile {
    gmon_files("ranks", (0..4).map(|rank| format!("ranks-{variant}-{rank}")))
}

fn imbalance(threads: &[&str]) -> Option<(String, String)> {
    Viewer::new(timed(threads)).finding("imbalance")
}

fn grouped(mut viewer: Viewer, group: Group) -> Vec<String> {
    viewer.view.group = Some(group);
    let draw = |row: &callsight_analysis::Row| {
        row.cells
            .iter()
            .fold(row.function.label.name.clone(), |text, cell| text + " " + &cell.percent)
    };
    viewer.rows().iter().map(draw).collect()
}

#[test]
fn a_planted_slow_thread_is_named_and_its_balanced_version_raises_nothing() {
    let recorded = |variant: &str| {
        let files = ["threads-#.perf", "omp-#.perf", "omp-#.callgrind"]
            .map(|name| fixture(&format!("parallel/{}.gz", name.replace('#', variant))));
        files.into_iter().chain([ranks(variant)])
    };
    // The third worker is the slow one, and only with plain threads is the main thread not among them.
    for (profile, slow) in recorded("planted").zip([3, 2, 2, 2]) {
        let mut threads = profile.threads();
        threads.sort_by_key(|thread| thread.id);
        let name = threads[slow].id.map_or(threads[slow].name.to_owned(), |id| id.to_string());
        for profile in [parse(json_of(&profile)), profile.clone()] {
            let mut viewer = Viewer::new(profile);
            let (function, message) = viewer.finding("imbalance").unwrap();
            assert!(
                function == "refine" && message.split(". ").next().unwrap().contains(&name),
                "{name}: {message}"
            );
            assert!(
                viewer.finding_kinds().iter().all(|kind| kind == "imbalance" || kind == "waiting"),
                "{:?}",
                viewer.finding_kinds()
            );
        }
    }
    for profile in recorded("balanced") {
        assert_eq!(Viewer::new(profile).finding_kinds(), [""; 0]);
    }
}

#[test]
fn spinning_at_a_barrier_is_waiting() {
    let mut viewer = Viewer::new(fixture("parallel/threads-planted.perf.gz"));
    assert!(viewer.headline().ends_with("is held up in refine."), "{}", viewer.headline());
    assert!(!viewer.with(Transform::HideWaiting).labels().contains(&"spin_barrier".to_owned()));
    // Every thread uses the same CPU time. OpenMP's own frames also lie above the work.
    let (fast, slow) = (
        "app [unknown]@libgomp.so.1;loop 100, [unknown]@libgomp.so.1 200",
        "app [unknown]@libgomp.so.1;loop 300",
    );
    let (function, message) = imbalance(&[fast, fast, slow, fast]).unwrap();
    assert!(
        function == "loop"
            && message.contains("app (3)")
            && message.contains("save about 0.150 s, or 50%"),
        "{message}"
    );
    let spinning = imbalance(&[
        "r main;step 100, main;wait_for_others 200",
        "r main;step 100, main;extra 200",
        "r main;step 100, main;sched_yield 200",
    ]);
    assert_eq!(spinning.unwrap().0, "extra");
    let mut work = Viewer::new(timed(&[fast, slow])).with(Transform::HideWaiting);
    assert_eq!(work.folded(), "[libgomp.so.1];loop 400000");
}

#[test]
fn the_caller_of_extra_work_that_is_spread_out_is_named() {
    let slow = "w-3 run;step 100, run;render;a 60, run;render;b 60, run;render;memcpy@libc.so.6 60";
    assert_eq!(imbalance(&["w-1 run;step 100", "w-2 run;step 100", slow]).unwrap().0, "render");
}

#[test]
fn threads_with_other_jobs_are_no_peers() {
    let worker = "app run;step 100";
    assert_eq!(
        imbalance(&["app main;step 400", worker, worker, worker]),
        None,
        "a busy main thread"
    );
    assert_eq!(
        imbalance(&["app produce 400", "app consume 100", "app log 30"]),
        None,
        "a pipeline"
    );
    assert_eq!(imbalance(&["io run;step 400", worker, worker]), None, "another pool");
    assert_eq!(imbalance(&["app run;step 14", "app run;step 7", "app run;step 8"]), None, "chance");
    assert!(
        imbalance(&["app main;run;step 400", worker, worker]).is_some(),
        "the main thread as one of the pool"
    );
    assert!(
        imbalance(&["app produce 500", "app run;step 400", worker, worker]).is_some(),
        "a pool beside a busier thread"
    );
}

#[test]
fn repeats_of_a_run_are_no_imbalance() {
    for variant in ["base", "slow", "spread"] {
        let repeats = gmon_files("planted", (1..=3).map(|run| format!("planted-{variant}-{run}")));
        assert_eq!(Viewer::new(repeats).finding("imbalance"), None);
    }
}

#[test]
fn a_rank_can_be_chosen_and_each_function_has_its_spread() {
    let profile = ranks("planted");
    let alone: Vec<f64> = (0..4)
        .map(|rank| {
            let mut viewer =
                Viewer::new(gmon_files("ranks", [format!("ranks-planted-{rank}")].into_iter()));
            viewer.row("solve").cells[0].value.unwrap()
        })
        .collect();
    let mut viewer = Viewer::new(parse(json_of(&profile)));
    let spread: Vec<_> =
        viewer.row("solve").cells[5..].iter().map(|cell| cell.value.unwrap()).collect();
    let expected = [
        alone.iter().copied().fold(f64::MAX, f64::min),
        alone.iter().sum::<f64>() / 4.0,
        alone.iter().copied().fold(0.0, f64::max),
    ];
    assert!(
        spread.len() == 3
            && spread.iter().zip(expected).all(|(got, want)| (got - want).abs() < 0.011),
        "{spread:?}"
    );
    assert_eq!(saved(&profile)["threads"][2]["name"], "ranks-planted-2.gmon");

    viewer.view.scope.threads = Some(vec![2]);
    assert!(viewer.headline().contains("is in refine, called 20 times"), "{}", viewer.headline());
    viewer.view.scope.threads = Some(vec![0, 1, 3]);
    assert_eq!(viewer.finding_kinds(), [""; 0]);
    assert_eq!(parse(viewer.export(Format::Json)).threads().len(), 3);
}

#[test]
fn every_view_works_on_some_ranks_or_none() {
    for profile in [
        ranks("planted"),
        fixture("parallel/omp-planted.callgrind.gz"),
        fixture("parallel/omp-planted.perf.gz"),
    ] {
        crate::tour::tour(&profile);
        let mut viewer = Viewer::new(profile);
        viewer.view.scope.threads = Some(Vec::new());
        assert!(viewer.rows().is_empty() && viewer.finding_kinds().contains(&"no-time".to_owned()));
        assert_eq!(parse(viewer.export(Format::Json)).total(0), 0.0);
    }
}

#[test]
fn hiding_a_function_keeps_each_ranks_whole() {
    let whole = grouped(Viewer::new(ranks("planted")), Group::Thread);
    let hidden = grouped(
        Viewer::new(ranks("planted")).with(Transform::Hide("refine".to_owned())),
        Group::Thread,
    );
    assert_eq!(hidden.iter().map(|row| row.replace('~', "")).collect::<Vec<_>>(), whole);
}

#[test]
fn cost_is_grouped_by_thread_and_by_module() {
    let viewer = || {
        Viewer::new(timed(&[
            "one main;pack;deflate@libz.so;alloc 10, main;pack;deflate@libz.so 20",
            "two run 70",
        ]))
    };
    assert_eq!(grouped(viewer(), Group::Thread), ["two (2) 70.0%", "one (1) 30.0%"]);
    assert_eq!(grouped(viewer(), Group::Module), ["app 80.0% 100.0%", "libz.so 20.0% 30.0%"]);
    assert_eq!(
        grouped(viewer().during("..0.01"), Group::Thread),
        ["one (1) 50.0%", "two (2) 50.0%"]
    );
}

#[test]
fn a_thread_is_chosen_by_name_on_both_sides_of_a_comparison() {
    let before = timed(&["io read 900", "w-1 step 300"]);
    let mut viewer = Viewer::comparing(
        vec![before],
        vec![timed(&["w-1 step 300", "w-2 step 300", "io read 100"])],
    );
    viewer.view.scope.threads = Some(vec![0, 1]);
    assert_eq!(viewer.folded(), "step 300000 600000");
}
