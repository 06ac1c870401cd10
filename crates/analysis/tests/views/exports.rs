//! Exports keep every figure, and keep names as text.

use std::collections::BTreeMap;

use callsight_analysis::{Format, Transform};
use callsight_profile::Profile;

use crate::support::{
    FIXTURES, Viewer, all_fixtures, fixture, graph, json_of, parse, saved, stacks,
};

fn hostile() -> Viewer {
    let names = ["<script>alert(1)</script>", "=cmd()", "\"];\\", "a|b`c", "\u{1b}[2Jx"];
    let mut profile = saved(&graph(
        "main>n0 1, main>n1 1, main>n2 1, main>n3 1, main>n4 1, n0 9, n1 8, n2 7, n3 6, n4 5",
    ));
    (1..)
        .zip(names)
        .for_each(|(position, name)| profile["functions"][position]["name"] = name.into());
    let mut viewer =
        Viewer::new(parse(serde_json::json!({"version": 1, "profiles": [profile]}).to_string()));
    viewer.view.full_names = true;
    viewer
}

/// Lines and places are numbered anew, so profiles are compared as they would be saved.
#[test]
fn every_fixture_comes_back_from_json_whole() {
    let mut checked = 0;
    for profile in
        all_fixtures().flat_map(|bytes| callsight_parser::read(&bytes[..]).unwrap_or_default())
    {
        let reopened = parse(json_of(&profile));
        match profile.stacks() {
            Some(stacks) => assert_eq!(
                reopened.stacks().unwrap().by_function(|id| id),
                stacks.by_function(|id| id)
            ),
            None => assert_eq!(reopened.evidence, profile.evidence),
        }
        assert_eq!(saved(&reopened), saved(&profile));
        checked += 1;
    }
    assert!(checked > 40);
}

/// The costs in every metric of each line that has any. A line may be listed in several parts.
fn line_costs(profile: &serde_json::Value) -> BTreeMap<String, f64> {
    let mut sums = BTreeMap::new();
    for line in profile["lines"].as_array().into_iter().flatten() {
        let costs =
            [&line["self"]].into_iter().chain(line["more"].as_array().into_iter().flatten());
        for (metric, cost) in
            costs.map(|cost| cost.as_f64().unwrap()).enumerate().filter(|&(_, cost)| cost > 0.0)
        {
            *sums
                .entry(format!(
                    "{} {} {} {} {metric}",
                    line["function"], line["file"], line["line"], line["inlined"]
                ))
                .or_default() += cost;
        }
    }
    sums
}

/// This file is what users saved with the first release. It is never recorded again.
#[test]
fn version_1_opens_whole() {
    let bytes = std::fs::read(format!("{FIXTURES}/saved/version-1.json")).unwrap();
    let stored: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
    let profiles = callsight_parser::read(&bytes[..]).unwrap();
    assert_eq!(profiles.len(), 6);
    for (profile, stored) in profiles.iter().zip(stored["profiles"].as_array().unwrap()) {
        let again = saved(profile);
        for field in
            ["format", "title", "total", "metrics", "arcs", "threads", "problems", "wall_clock"]
        {
            assert_eq!(again[field], stored[field], "{field}");
        }
        assert_eq!(line_costs(&again), line_costs(stored));
        for (position, function) in stored["functions"].as_array().unwrap().iter().enumerate() {
            for field in
                ["name", "self", "calls", "more", "inclusive", "file", "module", "unknown", "under"]
            {
                assert_eq!(again["functions"][position][field], function[field], "{field}");
            }
        }
    }
}

#[test]
fn json_with_only_the_required_fields_opens() {
    let text = r#"{"version": 1, "profiles": [{"format": "gdbpmp", "unit": "samples", "total": 10,
        "functions": [{"name": "main", "self": 3, "total": 10, "calls": null}, {"name": "a", "self": 7, "total": 7, "calls": null}],
        "arcs": [], "findings": [], "threads": [{"name": "t", "total": 10, "nodes": [
            {"function": 0, "parent": null, "total": 10, "guessed": false}, {"function": 1, "parent": 0, "total": 7, "guessed": false}]}]}]}"#;
    assert_eq!(Viewer::new(parse(text)).folded(), "main 3, main;a 7");
    let pasted = format!("```json\n{text}\n{text}\n```\n");
    assert_eq!(callsight_parser::read(pasted.as_bytes()).unwrap().len(), 2);
    for (from, to, cause) in [
        ("\"parent\": 0", "\"parent\": 5", "parent"),
        ("\"function\": 1", "\"function\": 9", "function 9"),
        ("\"version\": 1", "\"version\": 2", "newer"),
    ] {
        let error =
            callsight_parser::read(text.replace(from, to).as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn json_holds_only_what_the_transforms_leave() {
    let profiles: [Profile; 2] = [
        stacks("main;a;work 6, main;b;work 2"),
        graph("main>a 1, main>b 1, a>work 3, b>work 1, work 80"),
    ];
    for profile in profiles {
        let mut viewer = Viewer::new(profile).with(Transform::Focus("a".into()));
        let mut reopened =
            Viewer::new(parse(json_of(&viewer.workspace.profile(&viewer.view).unwrap())));
        assert_eq!(reopened.folded(), viewer.folded());
        assert_eq!(reopened.workspace.profile(&reopened.view).unwrap().functions.len(), 2);
    }
}

#[test]
fn folded_stacks_come_back_with_the_same_figures() {
    for name in ["perf/default.txt", "gdb/tree.txt", "folded/inferno.folded"] {
        let mut viewer = Viewer::new(fixture(name));
        let mut reopened = Viewer::new(parse(viewer.export(Format::Folded)));
        assert_eq!(reopened.folded(), viewer.folded());
        let shares = |viewer: &mut Viewer| {
            viewer.rows()[0]
                .cells
                .iter()
                .map(|cell| format!("{} {}", cell.percent, cell.note))
                .collect::<Vec<_>>()
        };
        assert_eq!(shares(&mut reopened), shares(&mut viewer));
    }
}

#[test]
fn inferno_draws_the_folded_stacks() {
    let folded = hostile().export(Format::Folded);
    let mut svg = Vec::new();
    inferno::flamegraph::from_lines(&mut Default::default(), folded.lines(), &mut svg).unwrap();
    let svg = String::from_utf8(svg).unwrap();
    for title in ["all (350,000 samples, 100%)", "=cmd() (80,000 samples, 22.86%)"] {
        assert!(svg.contains(title), "{title}");
    }
}

#[test]
fn csv_has_plain_numbers_with_ranges() {
    let csv =
        Viewer::new(graph("main>a 1, main>work 1, a>work 3, work 80, a 20")).export(Format::Csv);
    let lines: Vec<_> = csv.lines().collect();
    assert!(lines[0].starts_with("Function,Self (seconds),Self %,Total (seconds),Total %,Total % at least,Total % at most,Calls,"));
    assert_eq!(
        lines[2],
        "a,0.2,20,0.8,80,20,100,1,0.2,0.8,total is estimated; total/call is estimated,7.77325196837,"
    );
}

#[test]
fn names_stay_text_in_every_export() {
    let mut viewer = hostile();
    let csv = viewer.export(Format::Csv);
    assert!(csv.contains("\n'=cmd(),") && csv.contains("\n\"\"\"];\\\","), "{csv}");
    let markdown = viewer.export(Format::Markdown);
    assert!(
        markdown.contains("`<script>alert(1)</script>`") && markdown.contains("a&#124;b&#96;c"),
        "{markdown}"
    );
    let dot = viewer.export(Format::Dot);
    assert!(dot.contains(r#"label="\"];\\\n"#), "{dot}");
    assert!(viewer.export(Format::Folded).contains("main;\"]:\\ "));
    let graph = viewer.workspace.diagram(&viewer.view).unwrap().0.draw().svg;
    for svg in [&viewer.export(Format::FlameSvg), &graph] {
        assert!(svg.contains("&lt;script&gt;") && !svg.contains("<script"));
    }
    let terminal = viewer.workspace.rows(&viewer.view, 0, 9).unwrap().to_terminal();
    for text in [
        csv,
        markdown,
        dot,
        graph,
        terminal,
        viewer.export(Format::Folded),
        viewer.export(Format::FlameSvg),
    ] {
        assert!(!text.contains('\u{1b}'));
    }
}
