//! perf.data: real recordings against perf's own text of them, and written ones for what is hard to record.

mod damage;
mod recorded;
mod recordings;
#[path = "../robustness/soundness.rs"]
mod soundness;
#[path = "../support/mod.rs"]
mod support;
mod written;

use std::collections::BTreeMap;

use callsight_profile::Profile;

/// The cost of each stack in a metric, after its thread. Frames in the system's libraries are left out,
/// since those are not among the fixtures.
fn stacks(profile: &Profile, metric: &str) -> BTreeMap<String, u64> {
    let metric = profile.metrics.iter().position(|other| other.name == metric).unwrap();
    let (stacks, functions, mut costs) =
        (profile.stacks().unwrap(), &profile.functions, BTreeMap::new());
    let is_kept =
        |&id: &_| functions.module(id).is_some_and(|module| !module.path.starts_with("/usr/lib"));
    for thread in &stacks.threads {
        for node in thread
            .nodes
            .clone()
            .map(|node| node as usize)
            .filter(|&node| stacks.own[metric][node] > 0.0)
        {
            let mut names: Vec<_> = stacks
                .upwards(node)
                .map(|node| stacks.function[node])
                .take_while(is_kept)
                .map(|id| functions.name(id))
                .collect();
            names.reverse();
            *costs.entry(format!("{} {}", thread.name, names.join(";"))).or_default() +=
                stacks.own[metric][node] as u64;
        }
    }
    costs
}

fn problems(profile: &Profile) -> String {
    format!("{:?}", profile.problems)
}
