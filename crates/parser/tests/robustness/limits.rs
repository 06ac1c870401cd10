//! The limits on names and unpacked bytes take gigabytes of input to reach, and are tested
//! where they are enforced.

use std::io::{Read, repeat};

use callsight_parser::{Error, read};
use callsight_profile::Limit;

#[track_caller]
fn assert_refused(input: impl Read, limit: Limit) {
    let error = read(input).expect_err("a refusal");
    assert!(matches!(error, Error::Limit(found) if found == limit), "{error}");
    assert!(error.to_string().contains("limit of"));
}

#[test]
fn an_endless_line_is_refused() {
    for start in [
        "main;a 1\nmain;b 1\n",
        "app 1 1.000000: cycles:\n\t1 f (/a)\n",
        "# callgrind format\n",
        r#"{"nodes":[{"callFrame":{"functionName":""#,
    ] {
        assert_refused(start.as_bytes().chain(repeat(b'x')), Limit::LineLength);
    }
}

#[test]
fn a_stack_past_the_depth_limit_is_refused() {
    let frames = |frame: &str| frame.repeat(Limit::DEPTH + 1);
    for text in [
        frames("f;") + " 1\n",
        "app 1 1.000000: cycles:\n".to_owned() + &frames("\t1 f\n"),
        format!(r#"{{"profiles":[{{"samples":[[{}0]],"weights":[1]}}]}}"#, frames("0,")),
    ] {
        assert_refused(text.as_bytes(), Limit::Depth);
    }
}

#[test]
fn too_many_metrics_are_refused() {
    let events: String = (0..257).map(|event| format!(" e{event}")).collect();
    let error = read(format!("events:{events}\nfn=f\n1 1\n").as_bytes()).unwrap_err();
    assert!(error.to_string().contains("limit of 256 metrics"));
}

#[test]
fn json_nested_without_end_needs_no_stack() {
    let text = r#"{"startTime":0,"other":"#.to_owned() + &"[".repeat(1_000_000);
    assert!(read(text.as_bytes()).unwrap_err().to_string().contains("no list of nodes"));
}

#[test]
fn a_saved_line_with_too_many_calls_for_its_metrics_is_refused() {
    let metrics = vec![serde_json::json!({"name": "Ir", "unit": "Ir"}); 200];
    let calls = vec![(0, [1]); 4 * Limit::NODES / metrics.len() + 1];
    let profile = serde_json::json!({
        "format": "callgrind", "unit": "Ir", "total": 1, "evidence": "graph", "metrics": metrics,
        "functions": [{"name": "f", "self": 1}], "arcs": [], "threads": [],
        "lines": [{"function": 0, "file": "a.c", "line": 1, "self": 1, "calls": calls}],
    });
    assert_refused(format!(r#"{{"version":1,"profiles":[{profile}]}}"#).as_bytes(), Limit::Nodes);
}
