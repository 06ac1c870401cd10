//! The readers of machine-written formats, against their real producers and their peers' answers.

mod callgrind;
mod copies;
mod cpuprofile;
mod cuts;
mod detection;
mod folded;
mod order;
mod perf;
mod perf_report;
mod pprof;
mod reports;
mod speedscope;
#[path = "../support/mod.rs"]
mod support;
mod trace;
mod whole_lines;

use std::collections::BTreeMap;

use callsight_profile::{Evidence, Profile};

/// `name in unit` for each metric.
fn metrics(profile: &Profile) -> Vec<String> {
    let metrics = profile.metrics.iter();
    metrics.map(|metric| format!("{} in {}", metric.name, metric.unit.word())).collect()
}

/// The sums that are not zero.
fn sums<Key: Ord>(costs: impl Iterator<Item = (Key, f64)>) -> BTreeMap<Key, f64> {
    let mut sums = BTreeMap::new();
    costs
        .filter(|(_, cost)| *cost > 0.0)
        .for_each(|(key, cost)| *sums.entry(key).or_default() += cost);
    sums
}

fn self_costs(profile: &Profile, metric: usize) -> BTreeMap<&str, f64> {
    let name = |function| profile.functions.name(function);
    match &profile.evidence {
        Evidence::Graph(graph) => {
            sums(profile.functions.ids().map(name).zip(graph.costs[metric].own.iter().copied()))
        }
        Evidence::Stacks(stacks) => {
            sums(stacks.function.iter().copied().map(name).zip(stacks.own[metric].iter().copied()))
        }
    }
}

/// The first metric's cost by `file:line`.
fn line_costs(profile: &Profile) -> BTreeMap<String, f64> {
    if let Some(stacks) = profile.stacks().filter(|stacks| stacks.has_lines()) {
        let place = |node| {
            stacks
                .frame(node)
                .line
                .map(|(file, number)| format!("{}:{number}", profile.functions.place(file)))
        };
        return sums(
            stacks.own[0].iter().enumerate().filter_map(|(node, &own)| Some((place(node)?, own))),
        );
    }
    let place = |(line, cost): (callsight_profile::Line, f64)| {
        (format!("{}:{}", profile.functions.place(line.file), line.number), cost)
    };
    sums(support::own_lines(profile).into_iter().map(place))
}

#[track_caller]
fn refusal(input: impl AsRef<[u8]>) -> String {
    callsight_parser::read(input.as_ref()).unwrap_err().to_string()
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= expected * 1e-9, "{found} is not {expected}");
}
