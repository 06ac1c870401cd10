use serde_json::Value;

use crate::support::*;
use crate::{assert_close, line_costs, metrics, refusal, self_costs};

#[test]
fn nodes_recording_is_timed_from_sample_to_sample() {
    let text = fixture("cpuprofile/node.cpuprofile");
    let (profile, json) = (one(&text), serde_json::from_str::<Value>(&text).unwrap());
    let list = |key: &str| json[key].as_array().unwrap();
    let is_fib = |id| {
        list("nodes")
            .iter()
            .any(|node| &node["id"] == id && node["callFrame"]["functionName"] == "fib")
    };
    let timed = list("samples").iter().zip(&list("timeDeltas")[1..]);
    let fib: f64 =
        timed.filter(|(id, _)| is_fib(*id)).map(|(_, delta)| delta.as_f64().unwrap()).sum();
    assert_eq!(metrics(&profile), ["time in seconds", "samples in samples"]);
    assert_eq!(profile.total(1), list("samples").len() as f64);
    assert_close(self_costs(&profile, 0)["fib"], fib / 1e6);
    assert!(line_costs(&profile)["/tmp/demo/words.js:3"] > 0.0);
    assert!(profile.functions.find("(anonymous words.js:8)").is_some());
    assert_eq!((profile.functions.find("(root)"), &profile.problems[..]), (None, &[][..]));
    assert_eq!(one(format!(r#"{{"profile":{text}}}"#)), profile);
    // Indented, and with its keys sorted.
    assert_eq!(paths(&one(format!("{json:#}"))), paths(&profile));
}

const NODES: &str = r#""nodes":[
    {"id":30,"parent":2,"hitCount":1,"callFrame":{"functionName":"b \"\u00e9\\","url":"b.js"}},
    {"id":1,"callFrame":{"functionName":"(root)"},"children":[2]},
    {"id":2,"hitCount":3,"callFrame":{"functionName":"a"},"more":[{"x":[null,true,"]"]}]}]"#;

#[test]
fn samples_are_put_in_order_of_time() {
    let samples = r#""samples":[2,2,30],"timeDeltas":[1e6,3000000,-1000000]"#;
    let profile = one(format!(r#"{{{samples},"startTime":0,"endTime":8000000,{NODES}}}"#));
    assert_eq!(paths(&profile), ["a 6", "a;b \"é\\ 1"]);
}

#[test]
fn a_cut_off_file_falls_back_on_hit_counts() {
    let profile = one(format!(r#"{{{NODES},"startTime":0,"endTime":8000000,"samples":[2,3"#));
    assert_eq!(paths(&profile), ["a 6", "a;b \"é\\ 2"]);
    assert_eq!(profile.problems, [cut_off(4, "the samples")]);
}

#[test]
fn broken_files_are_refused_with_the_cause() {
    let whole = format!("{{{NODES}}}");
    assert!(refusal(whole.replace("[2]", "[2,1]")).contains("its own ancestor"));
    assert!(
        refusal(whole.replace("\"id\":2,", "\"id\":2;")).contains("line 4 has ';' where a comma")
    );
    assert!(refusal(r#"{"traceEvents":[]}"#).contains("--cpu-prof"));
}
