//! Trace Event JSON, and the older layouts of other JSON formats.

use callsight_profile::Problem;

use crate::support::*;
use crate::{refusal, self_costs};

const EVENTS: &str = r#"{"ph":"X","name":"inner","pid":1,"tid":"io","ts":2e6,"dur":1e6},
{"ph":"X","name":"twin","pid":1,"tid":"io","ts":1e6,"dur":4e6},
{"ph":"X","name":"outer","pid":1,"tid":"io","ts":"1000000","dur":4e6},
{"ph":"E","pid":1,"tid":2,"ts":3e6},
{"args":{"name":"ui"},"name":"thread_name","ph":"M","pid":1,"tid":2},
{"ph":"B","name":"frame","pid":1,"tid":2,"ts":0},
{"ph":"B","name":"open","pid":1,"tid":2,"ts":4e6},
{"ph":"X","name":"Total outer","pid":1,"tid":3,"ts":0,"dur":4e6,"args":{"count":1,"avg ms":4000}}"#;

#[test]
fn spans_nest_by_time_whatever_their_order_and_the_list_may_stay_open() {
    for text in [
        format!(r#"{{"traceEvents":[{EVENTS}]}}"#),
        format!("[\n{EVENTS}]"),
        format!("[{EVENTS},\n"),
        format!("[{EVENTS},]"),
    ] {
        let profile = one(text);
        assert_eq!(
            paths(&profile),
            ["outer 0", "outer;twin 3", "outer;twin;inner 1", "frame 3", "open 1"]
        );
        assert_eq!(
            (threads(&profile), &profile.problems[..]),
            (vec![(None, "io", 4.0), (Some(2), "ui", 4.0)], &[][..])
        );
    }
    assert!(one(format!(r#"[{EVENTS},{{"ph":"#)).problems[0].is_cut_off());
}

#[test]
fn spans_that_cross_are_reported() {
    let profile =
        one(r#"[{"ph":"X","name":"a","ts":0,"dur":2e6},{"ph":"X","name":"b","ts":1e6,"dur":2e6}]"#);
    assert!(
        profile.total(0) == 3.0
            && matches!(&profile.problems[..], [Problem::Missing(why)] if why.contains("overlap"))
    );
}

#[test]
fn the_chunks_of_v8s_sampler_make_one_profile() {
    let (traced, saved) = (
        all(fixture_bytes("trace/node.json.gz")).remove(0),
        one(fixture("cpuprofile/node.cpuprofile")),
    );
    let hottest = |profile| {
        self_costs(profile, 0)
            .into_iter()
            .filter(|(name, _)| !name.starts_with('('))
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap()
            .0
    };
    assert!(self_costs(&traced, 0).contains_key(hottest(&saved)));
    assert!(traced.stacks().unwrap().has_clock && traced.problems.is_empty());
}

#[test]
fn the_old_cpuprofile_nests_its_nodes() {
    let node = |name: &str, id: u32, children: &str| {
        format!(
            r#"{{"functionName":"{name}","url":"a.js","hitCount":1,"children":[{children}],"id":{id}}}"#
        )
    };
    let head = node("(root)", 1, &node("draw", 2, &node("shade", 3, "")));
    let text = format!(
        r#"{{"head":{head},"startTime":7,"endTime":10,"samples":[2,3],"timestamps":[7000000,8000000]}}"#
    );
    assert_eq!(paths(&one(text)), ["draw 1", "draw;shade 2"]);
    assert!(
        refusal(format!(r#"{{"head":{}"#, r#"{"functionName":"f","children":["#.repeat(9999)))
            .contains("limit")
    );
}

#[test]
fn speedscopes_numbers_may_be_in_quotes() {
    let text = r#"{"shared":{"frames":[{"name":"a"}]},"profiles":[{"type":"evented","unit":"seconds","startValue":"0","endValue":"2",
        "events":[{"type":"O","frame":"0","at":"0.5"},{"type":"C","frame":0,"at":"2"}]}]}"#;
    assert_eq!(paths(&one(text)), ["a 1.5"]);
}
