//! One entry of speedscope's `profiles`, which is usually a thread.

use callsight_profile::{Cursor, FunctionId, Limit, Stacks, StacksBuilder};

use super::malformed;
use crate::Error;
use crate::machine::json::{Json, Step};
use crate::machine::shared::ScaledMetric;

pub struct Track {
    pub name: String,
    pub metric: ScaledMetric,
    /// With frame numbers in place of functions.
    pub draft: Stacks,
}

impl Track {
    /// Changes the figures to the unit of `shared`, which keeps only a sample size that all have.
    pub fn convert_to(&mut self, shared: &mut ScaledMetric) {
        let factor = shared.per_unit / self.metric.per_unit;
        let frameless = &mut self.draft.threads[0].frameless;
        self.draft.own[0].iter_mut().chain(frameless).for_each(|cost| *cost *= factor);
        let own_size = self.metric.metric.sample_size.map(|size| size * factor);
        shared.metric.sample_size.take_if(|size| own_size != Some(*size));
    }
}

pub struct TrackReader {
    name: String,
    unit: String,
    end: Option<f64>,
    stacks: StacksBuilder,
    thread: Cursor,
    samples: Vec<Cursor>,
    weights: Vec<f64>,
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
            end: None,
            thread: stacks.thread("")?,
            stacks,
            samples: Vec::new(),
            weights: Vec::new(),
            open: Vec::new(),
            clock: None,
        })
    }

    /// `{"type":"sampled","name":"main","unit":"seconds","samples":[[1,0],[1]],"weights":[0.5,1]}`
    pub fn read(&mut self, json: &mut Json) -> Step {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        json.object(|json, key| match key {
            b"name" => json.string().map(|name| self.name = text(name)),
            b"unit" => json.string().map(|unit| self.unit = text(unit)),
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

    /// `{"type":"O","at":0.25,"frame":1}`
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

    /// Time while no frame is open is idle, and is not counted.
    fn run_until(&mut self, time: f64) {
        let since = self.clock.unwrap_or(time);
        if let Some(&innermost) = self.open.last() {
            self.stacks.add(innermost, 0, (time - since).max(0.0));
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
        for (&at, &weight) in self.samples.iter().zip(&self.weights) {
            self.stacks.add(at, 0, weight);
        }
        let name = match self.unit.as_str() {
            "bytes" => "memory",
            unit if unit.ends_with("seconds") => "time",
            _ if self.samples.is_empty() => "weight",
            _ => "samples",
        };
        let mut metric = ScaledMetric::new(name, &self.unit);
        let is_period =
            |&first: &f64| first > 0.0 && self.weights.iter().all(|&other| other == first);
        if name == "time" {
            metric.metric.sample_size = self.weights.first().copied().filter(is_period);
        }
        Ok(Track { name: self.name, metric, draft: self.stacks.finish()? })
    }
}

#[inline]
fn frame(json: &mut Json) -> Step<FunctionId> {
    Ok(FunctionId(json.index()?.try_into().unwrap_or(u32::MAX)))
}
