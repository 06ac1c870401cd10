//! The metrics of a recording: for each event, the sum of its samples' periods, and their number.
//!
//! A sample stands for as many events as its period says, and perf varies the period to keep the
//! rate of samples steady. So the sum comes first, and is what the profile shows by default.

use bstr::ByteSlice;
use callsight_profile::{Sample, ScaledMetric, Source};

use crate::Error;
use crate::formats::shared::check_metric_count;
use crate::formats::source_of;

struct Event {
    name: String,
    /// Its first metric. With periods it has two.
    metric: usize,
    has_periods: bool,
    samples: f64,
    periods: f64,
    squared_periods: f64,
    /// The period of its first sample, until another has a different one.
    steady_period: Option<f64>,
}

#[derive(Default)]
pub struct Events {
    events: Vec<Event>,
    /// Each way in which the file spells an event, with its position in `events`.
    spellings: Vec<(Vec<u8>, usize)>,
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
        let position = match self.spellings.iter().find(|(spelling, _)| spelling == name) {
            Some(&(_, position)) => position,
            None => self.add(name, period.is_some())?,
        };
        let event = &mut self.events[position];
        let period = period.filter(|_| event.has_periods).map(|period| period as f64);
        event.steady_period =
            period.filter(|_| event.samples == 0.0 || event.steady_period == period);
        event.samples += 1.0;
        event.periods += period.unwrap_or(0.0);
        event.squared_periods += period.unwrap_or(0.0).powi(2);
        let counted_in = Some(event.metric + usize::from(event.has_periods));
        Ok(Sample { time, counted_in, weight: period.map(|period| (event.metric, period)) })
    }

    /// Adds an event, whose metrics follow those of earlier ones.
    pub fn add(&mut self, spelling: &[u8], has_periods: bool) -> Result<usize, Error> {
        let name = without_core_type(&spelling.to_str_lossy());
        let position =
            self.events.iter().position(|event| event.name == name).unwrap_or_else(|| {
                let metric = self.metrics;
                self.events.push(Event {
                    name,
                    metric,
                    has_periods,
                    samples: 0.0,
                    periods: 0.0,
                    squared_periods: 0.0,
                    steady_period: None,
                });
                self.metrics += 1 + usize::from(has_periods);
                self.events.len() - 1
            });
        self.spellings.push((spelling.to_vec(), position));
        check_metric_count(self.metrics.max(self.spellings.len()))?;
        Ok(position)
    }

    /// Whether earlier samples of the event `name` had periods.
    pub fn has_periods(&self, name: &[u8]) -> bool {
        self.spellings
            .iter()
            .any(|(spelling, position)| spelling == name && self.events[*position].has_periods)
    }

    /// Whether every sample of the first event has the same period, so that counting them gives the same shares.
    pub fn has_steady_period(&self) -> bool {
        self.events.first().is_some_and(|event| event.steady_period.is_some())
    }

    /// The description of a recording of these events.
    pub fn source(&self, records_callers: bool) -> Source {
        let mut source = Source { records_callers, ..source_of("perf") };
        if self.are_of_user_code() {
            source.blind_spots = "perf sampled only running threads in user code, so it cannot see the kernel or waiting.".into();
        }
        if !records_callers {
            source.blind_spots += " Without -g it cannot see callers either.";
        }
        source
    }

    /// Whether every event has the modifier `u`, which leaves out the kernel.
    fn are_of_user_code(&self) -> bool {
        let is_modifier = |letter| "upPHGSDWe".contains(letter);
        self.events.iter().all(|event| {
            let modifiers =
                event.name.rsplit_once([':', '/']).map_or("", |(_, modifiers)| modifiers);
            modifiers.contains('u') && modifiers.chars().all(is_modifier)
        })
    }

    pub fn metrics(&self) -> Vec<ScaledMetric> {
        let mut metrics = Vec::new();
        for event in &self.events {
            let name = if event.name.is_empty() { "period" } else { &event.name };
            if event.has_periods {
                let mut periods = event_metric(name);
                if event.periods > 0.0 {
                    let mean = event.periods / event.samples;
                    let spread = event.squared_periods / event.periods / mean;
                    periods.metric.sample_size = Some(mean);
                    periods.metric.spread = (spread * 1000.0).round() / 1000.0;
                }
                metrics.push(periods);
            }
            let mut samples = ScaledMetric::new("samples", "");
            if self.events.len() > 1 {
                samples.metric.name = format!("{name} samples");
            }
            metrics.push(samples);
        }
        metrics
    }
}

/// The metric that adds up the periods of an event.
pub fn event_metric(name: &str) -> ScaledMetric {
    let is_clock = name.starts_with("cpu-clock") || name.starts_with("task-clock");
    ScaledMetric::new(name, if is_clock { "ns" } else { "" })
}

/// `cycles:P` for `cpu_atom/cycles/P`. A hybrid CPU counts one event under a name for each kind of core.
fn without_core_type(name: &str) -> String {
    let parts = name.strip_prefix("cpu_").and_then(|rest| rest.split_once('/'));
    match parts.and_then(|(core, rest)| Some((core, rest.split_once('/')?))) {
        Some(("atom" | "core" | "lowpower", (event, ""))) => event.to_owned(),
        Some(("atom" | "core" | "lowpower", (event, modifiers))) => {
            format!("{event}:{}", modifiers.trim_start_matches(':'))
        }
        _ => name.to_owned(),
    }
}
