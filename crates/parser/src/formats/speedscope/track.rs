//! One entry of speedscope's `profiles`, which is usually a thread.

use callsight_profile::{
    Cursor, FunctionId, Limit, Metric, Samples, ScaledMetric, Stacks, StacksBuilder, Unit,
};

use super::malformed;
use crate::Error;
use crate::formats::shared::plain_metric;
use crate::io::json::{Json, Step};

pub struct Track {
    pub name: String,
    pub metric: ScaledMetric,
    /// The stacks, with frame numbers in place of functions. Their costs are in the samples alone.
    pub draft: Stacks,
}

impl Track {
    pub fn samples(&mut self) -> &mut Samples {
        &mut self.draft.threads[0].samples[0]
    }

    /// Converts the weights to the unit of `shared`, and clears its sample size if this one
    /// differs.
    pub fn convert_to(&mut self, shared: &mut ScaledMetric) {
        let factor = shared.per_unit / self.metric.per_unit;
        self.samples().weight.iter_mut().for_each(|weight| *weight *= factor);
        // Plain weights are samples only if they can be so in every thread.
        if shared.metric.unit == Unit::Samples {
            shared.metric = self.metric.metric.clone();
        }
        let own_size = self.metric.metric.sample_size.map(|size| size * factor);
        shared.metric.sample_size.take_if(|size| own_size != Some(*size));
    }
}

/// Reads a sampled or evented entry into a [`Track`].
pub struct TrackReader {
    name: String,
    unit: String,
    start: f64,
    end: Option<f64>,
    stacks: StacksBuilder,
    thread: Cursor,
    samples: Vec<Cursor>,
    weights: Vec<f64>,
    /// Each stretch between two events: its innermost frame, its start and its length.
    stretches: (Vec<Cursor>, Vec<f64>, Vec<f64>),
    /// The frames that events have opened and not closed.
    open: Vec<Cursor>,
    /// The time of the last event.
    clock: Option<f64>,
}

impl TrackReader {
    pub fn new() -> Result<Self, Limit> {
        let mut stacks = StacksBuilder::new(1);
        Ok(Self {
            name: String::new(),
            unit: String::new(),
            start: 0.0,
            end: None,
            thread: stacks.thread("")?,
            stacks,
            samples: Vec::new(),
            weights: Vec::new(),
            stretches: Default::default(),
            open: Vec::new(),
            clock: None,
        })
    }

    /// Reads an entry:
    /// `{"type":"sampled","unit":"seconds","samples":[[1,0],[1]],"weights":[0.5,1]}`.
    pub fn read(&mut self, json: &mut Json) -> Step {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        json.object(|json, key| match key {
            b"name" => json.string().map(|name| self.name = text(name)),
            b"unit" => json.string().map(|unit| self.unit = text(unit)),
            b"startValue" if matches!(json.peek()?, b'"' | b'-' | b'0'..=b'9') => {
                json.number().map(|start| self.start = start)
            }
            b"endValue" => json.number().map(|end| self.end = Some(end)),
            b"samples" => json.list(|json| self.read_sample(json)),
            b"weights" => json.list(|json| json.number().map(|weight| self.weights.push(weight))),
            b"events" => json.list(|json| self.read_event(json)),
            _ => json.skip(),
        })?;
        if self.samples.len() != self.weights.len() {
            return Err(malformed("it does not have one weight for each sample").into());
        }
        if let Some(end) = self.end {
            self.run_until(end);
        }
        Ok(())
    }

    #[inline(never)]
    fn read_sample(&mut self, json: &mut Json) -> Step {
        let mut at = self.thread;
        json.list(|json| {
            at = self.stacks.child(at, frame(json)?)?;
            Ok(())
        })?;
        self.samples.push(at);
        Ok(())
    }

    /// Reads an event that opens or closes a frame: `{"type":"O","at":0.25,"frame":1}`.
    #[inline(never)]
    fn read_event(&mut self, json: &mut Json) -> Step {
        let (mut kind, mut time, mut function) = (None, None, None);
        json.object(|json, key| match key {
            b"type" => json.string().map(|text| kind = text.first().copied()),
            b"at" => json.number().map(|at| time = Some(at)),
            b"frame" => frame(json).map(|frame| function = Some(frame)),
            _ => json.skip(),
        })?;
        let (Some(kind @ (b'O' | b'C')), Some(time), Some(function)) = (kind, time, function)
        else {
            return Err(malformed("an event lacks its type, time or frame").into());
        };
        self.run_until(time);
        if kind == b'O' {
            let parent = self.open.last().copied().unwrap_or(self.thread);
            self.open.push(self.stacks.child(parent, function)?);
        } else if self.open.pop().and_then(|at| self.stacks.function(at)) != Some(function) {
            return Err(malformed("an event closes a frame that is not the innermost").into());
        }
        Ok(())
    }

    /// Advances the clock, and charges the time to the innermost open frame. Idle time is dropped.
    fn run_until(&mut self, time: f64) {
        let since = self.clock.unwrap_or(time);
        if let Some(&innermost) = self.open.last().filter(|_| time > since) {
            self.stretches.extend([(innermost, since, time - since)]);
        }
        self.clock = Some(since.max(time));
    }

    pub fn finish(mut self) -> Result<Track, Error> {
        if self.weights.iter().any(|&weight| weight < 0.0) {
            return Err(malformed("a sample has a negative weight"));
        }
        // In a file that is cut off before the weights, samples can still be counted.
        if self.weights.is_empty() && !self.samples.is_empty() {
            (self.weights, self.unit) = (vec![1.0; self.samples.len()], "none".into());
        }
        let name = match self.unit.as_str() {
            "bytes" => "memory",
            unit if unit.ends_with("seconds") => "time",
            _ => "weight",
        };
        let mut metric = ScaledMetric::new(name, &self.unit);
        let is_period =
            |&first: &f64| first > 0.0 && self.weights.iter().all(|&other| other == first);
        if name == "time" {
            metric.metric.sample_size = self.weights.first().copied().filter(is_period);
        }
        if name == "weight" {
            let guessed = plain_metric(self.weights.iter().copied());
            // Events measure spans, which are never samples.
            let plain = Metric { has_plain_weights: true, ..metric.metric };
            metric.metric = if self.samples.is_empty() { plain } else { guessed };
        }
        // A sample starts where the weights of those before it end.
        let starts = self
            .weights
            .iter()
            .scan(self.start, |time, weight| Some(std::mem::replace(time, *time + weight)));
        let (mut at, mut time, mut weight) = self.stretches;
        time.extend(starts.take(self.samples.len()));
        weight.extend(self.weights.iter().take(self.samples.len()));
        at.extend(&self.samples[..time.len() - at.len()]);
        let has_clock = name == "time";
        for (position, time) in time.iter_mut().enumerate() {
            *time = if has_clock { *time / metric.per_unit } else { position as f64 };
        }
        self.stacks.keep_samples(
            self.thread,
            at,
            Samples {
                weighed_in: Some(0),
                are_spans: has_clock && metric.metric.sample_size.is_none(),
                time,
                weight,
                ..Samples::default()
            },
        );
        let mut draft = self.stacks.finish()?;
        draft.has_clock = has_clock;
        Ok(Track { name: self.name, metric, draft })
    }
}

#[inline]
fn frame(json: &mut Json) -> Step<FunctionId> {
    // Clamp the index to fit a `u32`. No file lists this many frames, so it is still refused later.
    Ok(FunctionId(json.index()?.min(Limit::NODES as u64) as u32))
}
