use serde_json::Value;

use crate::support::*;
use crate::{assert_close, metrics, refusal, self_costs};

#[test]
fn py_spys_samples_are_weighed() {
    let text = fixture("speedscope/py-spy.json");
    let (profile, json) = (one(&text), serde_json::from_str::<Value>(&text).unwrap());
    let samples = json["profiles"][0]["samples"].as_array().unwrap();
    let innermost = samples.iter().filter_map(|stack| stack.as_array()?.last()?.as_u64());
    let in_fib =
        innermost.filter(|&frame| json["shared"]["frames"][frame as usize]["name"] == "fib");
    assert_close(self_costs(&profile, 0)["fib"], in_fib.count() as f64 * 0.01);
    assert_close(profile.total(0), samples.len() as f64 * 0.01);
    assert_eq!(profile.metrics[0].sample_size, Some(0.01));
    let fib = profile.functions.find("fib").unwrap();
    assert_eq!(profile.functions.file(fib), Some("/tmp/demo/squares.py"));
}

#[test]
fn pyinstruments_events_cover_the_run() {
    let text = fixture("speedscope/pyinstrument.json");
    let (profile, json) = (one(&text), serde_json::from_str::<Value>(&text).unwrap());
    let last_event = json["profiles"][0]["events"].as_array().unwrap().last().unwrap();
    assert_close(profile.total(0), last_event["at"].as_f64().unwrap());
    assert_eq!(metrics(&profile), ["time in seconds"]);
}

const FRAMES: &str =
    r#""shared":{"frames":[{"name":"a"},{"name":"b","line":1},{"name":"b","line":2}]}"#;
const EVENTED: &str = r#"{"name":"one","type":"evented","unit":"milliseconds","endValue":9000,"events":[
    {"type":"O","at":1000,"frame":0},{"type":"O","at":2000,"frame":1},{"type":"C","at":4000,"frame":1},
    {"type":"C","at":4500,"frame":0},{"type":"O","at":8000,"frame":0}]}"#;

fn sampled(unit: &str) -> String {
    format!(r#"{{"name":"two","weights":[1,2,4],"samples":[[0,1],[0,2],[]],"unit":"{unit}"}}"#)
}

#[test]
fn entries_are_threads_of_one_profile_per_kind_of_unit() {
    let (seconds, bytes) = (sampled("seconds"), sampled("bytes"));
    let profiles = all(format!(r#"{{{FRAMES},"profiles":[{EVENTED},{bytes},{seconds}]}}"#));
    assert_eq!(threads(&profiles[0]), [(None, "one", 4.5), (None, "two", 7.0)]);
    assert_eq!(paths(&profiles[0]), ["a 2.5", "a;b 2", "a 0", "a;b 3"]);
    assert_eq!((metrics(&profiles[1]), profiles.len()), (vec!["memory in bytes".into()], 2));
}

#[test]
fn a_cut_off_file_gives_its_events_if_it_has_the_names() {
    let events = &EVENTED[..EVENTED.len() - 10];
    let profile = one(format!(r#"{{{FRAMES},"profiles":[{events}"#));
    assert_eq!((profile.total(0), profile.problems), (3.5, vec![cut_off(3, "the profiles")]));
    assert!(refusal(format!(r#"{{"profiles":[{events}"#)).contains("cut off before the names"));
}

#[test]
fn inconsistent_files_are_refused_with_the_cause() {
    let file = format!(r#"{{{FRAMES},"profiles":[{EVENTED},{}]}}"#, sampled("none"));
    assert!(refusal(file.replace(r#"4000,"frame":1"#, r#"4000,"frame":0"#)).contains("innermost"));
    assert!(refusal(file.replace("[0,2]", "[0,3]")).contains("does not list"));
    assert!(refusal(file.replace("[1,2,4]", "[1,2]")).contains("one weight for each"));
}
