//! What stacks hold beyond their sums: the order of samples, and the place of each frame.

use callsight_profile::{Profile, Stacks};

use crate::support::{fixture_bytes, one};

/// Per thread, each sample as its innermost function, its time and its cost in the first metric.
fn samples(profile: &Profile) -> Vec<Vec<(&str, f64, f64)>> {
    let stacks = profile.stacks().unwrap();
    let name = |node: u32| profile.functions.name(stacks.function[node as usize]);
    let of_thread = |thread: &callsight_profile::Thread| {
        let samples = &thread.samples[0];
        (0..samples.node.len())
            .map(|at| (name(samples.node[at]), samples.time[at], samples.cost(at, 0)))
            .collect()
    };
    stacks.threads.iter().map(of_thread).collect()
}

fn lines(stacks: &Stacks) -> Vec<Option<u32>> {
    (0..stacks.parent.len()).map(|node| stacks.frame(node).line.map(|(_, line)| line)).collect()
}

#[test]
fn perf_samples_keep_their_times_and_their_callers_lines() {
    let sample = |time, line| {
        format!("app 1 {time}: cycles:\n\t1 step (/a)\n  a.c:3\n\t2 main (/a)\n  a.c:{line}\n\n")
    };
    let profile =
        one([sample("7.250000", 10), sample("7.500000", 20), sample("8.000000", 10)].concat());
    assert_eq!(samples(&profile), [[("step", 7.25, 1.0), ("step", 7.5, 1.0), ("step", 8.0, 1.0)]]);
    let stacks = profile.stacks().unwrap();
    assert!(stacks.has_clock);
    assert_eq!(lines(stacks), [10, 3, 20, 3].map(Some));
}

#[test]
fn backtraces_are_numbered_by_their_round() {
    let thread = |id, name| {
        format!("Thread {id} (LWP {id}):\n#0  {name} () at a.c:4\n#1  0x01 in main () at a.c:9\n")
    };
    let profile =
        one([thread(1, "a"), thread(2, "b"), thread(1, "c"), thread(2, "a"), thread(1, "a")]
            .concat());
    assert_eq!(
        samples(&profile),
        [
            vec![("a", 0.0, 1.0), ("c", 1.0, 1.0), ("a", 2.0, 1.0)],
            vec![("b", 0.0, 1.0), ("a", 1.0, 1.0)]
        ]
    );
    let stacks = profile.stacks().unwrap();
    assert!(!stacks.has_clock);
    assert_eq!(lines(stacks)[..2], [Some(9), Some(4)]);
}

#[test]
fn speedscope_and_v8_times_become_seconds() {
    let speedscope =
        one(r#"{"shared":{"frames":[{"name":"a"},{"name":"b"}]},"profiles":[{"type":"sampled",
        "unit":"milliseconds","startValue":500,"samples":[[1],[0]],"weights":[250,125]}]}"#);
    assert_eq!(samples(&speedscope), [[("b", 0.5, 0.25), ("a", 0.75, 0.125)]]);
    let v8 = one(
        r#"{"nodes":[{"id":1,"callFrame":{"functionName":"a"}},{"id":2,"callFrame":{"functionName":"b"}}],
        "startTime":0,"endTime":875000,"samples":[2,1],"timeDeltas":[500000,250000]}"#,
    );
    assert_eq!(samples(&v8), samples(&speedscope));
}

#[test]
fn pprof_frames_have_addresses_and_its_modules_build_ids() {
    let profile = one(fixture_bytes("pprof/cpu.pb.gz"));
    let stacks = profile.stacks().unwrap();
    let frames: Vec<_> = (0..stacks.parent.len()).map(|node| stacks.frame(node)).collect();
    assert!(frames.iter().all(|frame| frame.address.is_some() && frame.line.is_some()));
    assert!(frames.iter().any(|frame| frame.is_inlined));
    assert!(profile.functions.module(frames[0].function).unwrap().build_id.is_some());
}
