//! Converts figures from the unit that a file or a user names to the model's.

use crate::{Evidence, Inclusive, Metric, Profile, Unit};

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
        Self { metric: Metric::new(name, unit), per_unit }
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

impl Profile {
    /// A copy in which plain weights are in `unit`, such as `bytes`, `ns` or `cycles`.
    #[must_use]
    pub fn with_unit(&self, unit: &str) -> Self {
        let restate = |metric: &Metric| {
            if !metric.has_plain_weights {
                return ScaledMetric { metric: metric.clone(), per_unit: 1.0 };
            }
            let mut scaled = ScaledMetric::new(unit, unit);
            let named = &mut scaled.metric;
            let word = if named.unit == Unit::Seconds { "time" } else { named.unit.word() };
            // The rest of a name, such as ` before`, tells the metrics of one file apart.
            named.name = metric.name.replacen(metric.unit.word(), word, 1);
            named.sample_size =
                named.sample_size.or(metric.sample_size.filter(|_| metric.unit != Unit::Samples));
            // A word that Callsight does not know does not say whether the weights are exact.
            named.has_plain_weights = matches!(named.unit, Unit::Count(_));
            scaled
        };
        let mut profile = Self { metrics: Vec::new(), ..self.clone() };
        ScaledMetric::apply(self.metrics.iter().map(restate).collect(), &mut profile);
        profile
    }
}

fn for_each_figure(profile: &mut Profile, metric: usize, change: &dyn Fn(&mut f64)) {
    profile.lines.change(metric, change);
    match &mut profile.evidence {
        Evidence::Stacks(stacks) => {
            stacks.own[metric].change(change);
            for thread in &mut stacks.threads {
                change(&mut thread.frameless[metric]);
                let weighed =
                    thread.samples.iter_mut().filter(|samples| samples.weighed_in == Some(metric));
                weighed.flat_map(|samples| &mut samples.weight).for_each(change);
            }
        }
        Evidence::Graph(graph) => {
            for thread in &mut graph.threads {
                thread.own.get_mut(metric).into_iter().flatten().for_each(|(_, cost)| change(cost));
                thread.arc_costs.get_mut(metric).into_iter().flatten().for_each(change);
            }
            let costs = &mut graph.costs[metric];
            costs
                .own
                .iter_mut()
                .chain(costs.arcs.iter_mut().flatten())
                .chain(&mut costs.stated_total)
                .for_each(change);
            let of_threads =
                graph.threads.iter_mut().filter_map(|thread| thread.inclusive.get_mut(metric));
            for inclusive in
                of_threads.flatten().map(|(_, total)| total).chain(&mut costs.inclusive)
            {
                if let Inclusive::Stated(total) = inclusive {
                    change(total);
                }
            }
        }
    }
}
