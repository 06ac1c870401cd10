//! The metrics of a recording: each event's samples, and the sum of their periods.

use callsight_profile::Sample;

use crate::Error;
use crate::formats::shared::{ScaledMetric, check_metric_count};

struct Event {
    name: Vec<u8>,
    /// The metric that counts its samples. The next metric sums its periods, if it has any.
    metric: usize,
    has_periods: bool,
    samples: f64,
    periods: f64,
}

#[derive(Default)]
pub struct Events {
    events: Vec<Event>,
    metrics: usize,
}

impl Events {
    /// Counts a sample of the event `name`, and says what it adds to which metric.
    pub fn count_sample(
        &mut self,
        name: &[u8],
        period: Option<u64>,
        time: f64,
    ) -> Result<Sample, Error> {
        let known = self.events.iter().position(|event| event.name == name);
        let position = known.unwrap_or(self.events.len());
        if known.is_none() {
            let (name, metric, has_periods) = (name.to_vec(), self.metrics, period.is_some());
            self.events.push(Event { name, metric, has_periods, samples: 0.0, periods: 0.0 });
            self.metrics += 1 + usize::from(has_periods);
            check_metric_count(self.metrics)?;
        }
        let event = &mut self.events[position];
        let period = period.filter(|_| event.has_periods).map(|period| period as f64);
        event.samples += 1.0;
        event.periods += period.unwrap_or(0.0);
        Ok(Sample {
            time,
            counted_in: Some(event.metric),
            weight: period.map(|period| (event.metric + 1, period)),
        })
    }

    pub fn metrics(&self) -> Vec<ScaledMetric> {
        let mut metrics = Vec::new();
        for event in &self.events {
            let full_name = String::from_utf8_lossy(&event.name);
            let name = if full_name.is_empty() { "period" } else { &full_name };
            let mut samples = ScaledMetric::new("samples", "");
            if self.events.len() > 1 {
                samples.metric.name = format!("{name} samples");
            }
            metrics.push(samples);
            if event.has_periods {
                let is_clock = name.starts_with("cpu-clock") || name.starts_with("task-clock");
                let mut periods = ScaledMetric::new(name, if is_clock { "ns" } else { "" });
                let mean = event.periods / event.samples;
                periods.metric.sample_size = (mean > 0.0).then_some(mean);
                metrics.push(periods);
            }
        }
        metrics
    }
}
