//! Turns the units that files name into the model's.

use callsight_profile::{Evidence, Inclusive, Metric, Profile, Unit};

use crate::Error;

/// The most metrics in one profile. Each takes a column of memory as long as the profile.
const MOST_METRICS: usize = 256;

pub fn check_metric_count(count: usize) -> Result<(), Error> {
    if count <= MOST_METRICS {
        return Ok(());
    }
    Err(Error::Unusable(format!(
        "it has more than the limit of {MOST_METRICS} metrics. Record fewer events."
    )))
}

/// A metric whose figures are still in the file's unit. Whole numbers add up exactly, so they are
/// converted last.
#[derive(Clone)]
pub struct ScaledMetric {
    /// Its `sample_size` is in the file's unit too.
    pub metric: Metric,
    /// How many of the file's units make one of the metric's.
    pub per_unit: f64,
}

impl ScaledMetric {
    /// A metric called `name`. If `unit` is not one of time or memory, the name serves as the unit.
    pub fn new(name: &str, unit: &str) -> Self {
        let (unit, per_unit) = match unit.to_ascii_lowercase().as_str() {
            "nanoseconds" | "nanosecond" | "ns" => (Unit::Seconds, 1e9),
            "10ns" => (Unit::Seconds, 1e8),
            "microseconds" | "microsecond" | "us" | "µs" => (Unit::Seconds, 1e6),
            "milliseconds" | "millisecond" | "ms" => (Unit::Seconds, 1e3),
            "seconds" | "second" | "s" => (Unit::Seconds, 1.0),
            "bytes" | "byte" | "b" => (Unit::Bytes, 1.0),
            "kilobytes" | "kb" => (Unit::Bytes, 1.0 / 1024.0),
            _ => (Unit::from_word(name), 1.0),
        };
        let sample_size = (unit == Unit::Samples).then_some(1.0);
        Self { metric: Metric { name: name.to_owned(), unit, sample_size }, per_unit }
    }

    /// Gives `profile` these metrics, and converts its figures to their units.
    pub fn apply(metrics: Vec<Self>, profile: &mut Profile) {
        for (index, Self { mut metric, per_unit }) in metrics.into_iter().enumerate() {
            if per_unit != 1.0 {
                for_each_figure(profile, index, &|figure| *figure /= per_unit);
            }
            metric.sample_size = metric.sample_size.map(|size| size / per_unit);
            profile.metrics.push(metric);
        }
    }
}

fn for_each_figure(profile: &mut Profile, metric: usize, change: &dyn Fn(&mut f64)) {
    profile.lines.costs.get_mut(metric).into_iter().flatten().for_each(change);
    match &mut profile.evidence {
        Evidence::Stacks(stacks) => {
            stacks.own[metric].iter_mut().for_each(change);
            for thread in &mut stacks.threads {
                change(&mut thread.frameless[metric]);
                let weighed =
                    thread.samples.iter_mut().filter(|samples| samples.weighed_in == Some(metric));
                weighed.flat_map(|samples| &mut samples.weight).for_each(change);
            }
        }
        Evidence::Graph(graph) => {
            let costs = &mut graph.costs[metric];
            costs
                .own
                .iter_mut()
                .chain(costs.arcs.iter_mut().flatten())
                .chain(&mut costs.stated_total)
                .for_each(change);
            for inclusive in &mut costs.inclusive {
                if let Inclusive::Stated(total) = inclusive {
                    change(total);
                }
            }
        }
    }
}
