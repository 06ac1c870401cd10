//! How often a comparison is wrong, over many simulated recordings of a known program.

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand_distr::{Distribution, Normal, Poisson, Uniform};

use crate::support::{Viewer, graph};

const FUNCTIONS: usize = 30;
const TRIALS: usize = 300;
/// The function that holds a tenth of the time.
const PLANTED: usize = 0;

/// One recording, on a machine that drifts by up to 20%, with 5% jitter in each function.
fn record(samples: f64, slowdown: f64, random: &mut StdRng) -> callsight_profile::Profile {
    let drift = Uniform::new(0.8, 1.2).unwrap().sample(random);
    let harmonic: f64 = (1..FUNCTIONS).map(|rank| 1.0 / rank as f64).sum();
    let row = |function: usize| {
        let share =
            if function == PLANTED { 0.1 * slowdown } else { 0.9 / harmonic / function as f64 };
        let jitter = Normal::new(1.0, 0.05).unwrap().sample(random);
        let count: f64 = Poisson::new(samples * share * drift * jitter).unwrap().sample(random);
        format!("main>f{function} 1, f{function} {count}")
    };
    graph(&(0..FUNCTIONS).map(row).collect::<Vec<_>>().join(", "))
}

/// The share of comparisons for which `holds` is true.
fn rate(samples: f64, runs: usize, slowdown: f64, holds: fn(&serde_json::Value) -> bool) -> f64 {
    let mut random = StdRng::seed_from_u64(11);
    let trial = |_: &usize| {
        let mut side =
            |slowdown| (0..runs).map(|_| record(samples, slowdown, &mut random)).collect();
        holds(&Viewer::comparing(side(1.0), side(slowdown)).diff())
    };
    (0..TRIALS).filter(trial).count() as f64 / TRIALS as f64
}

#[test]
fn unchanged_work_is_rarely_marked() {
    let is_wrong = |diff: &serde_json::Value| {
        let mut functions = diff["functions"].as_array().unwrap().iter();
        diff["verdict"] == "faster"
            || diff["verdict"] == "slower"
            || functions.any(|f| f["time_changed"] == true || f["total_changed"] == true)
    };
    for samples in [5_000.0, 100_000.0] {
        for (runs, allowed) in [(1, 0.05), (3, 0.02)] {
            let wrong = rate(samples, runs, 1.0, is_wrong);
            println!("{samples} samples, {runs} a side: {wrong} false");
            assert!(wrong <= allowed);
        }
    }
}

#[test]
fn a_tenth_that_doubles_is_found() {
    let is_found = |diff: &serde_json::Value| {
        let mut functions = diff["functions"].as_array().unwrap().iter();
        functions.any(|f| f["name"] == format!("f{PLANTED}") && f["time_changed"] == true)
    };
    for samples in [5_000.0, 100_000.0] {
        for runs in [1, 3] {
            let found = rate(samples, runs, 2.0, is_found);
            println!("{samples} samples, {runs} a side: {found} found");
            assert!(found >= 0.95);
        }
    }
}
