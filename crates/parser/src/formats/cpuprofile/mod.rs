//! V8's `.cpuprofile`: a call tree, then the node and the time of every sample.

mod nodes;

use callsight_profile::{
    Evidence, Line, LineCosts, Problem, Profile, Samples, ScaledMetric, StacksBuilder, push_row,
};

use self::nodes::{Nodes, malformed};
use crate::Error;
use crate::formats::source_of;
use crate::io::json::{Json, Step};

/// The contents of the file as they are read. Times are in microseconds.
#[derive(Default)]
struct Recording {
    nodes: Nodes,
    start: Option<f64>,
    end: Option<f64>,
    /// Per sample, the position of its node.
    samples: Vec<u32>,
    /// Per sample, its time since the start.
    times: Vec<f64>,
    /// Whether it has the layout from before 2016, whose start and end are in seconds, and whose times are absolute.
    is_old: bool,
}

pub(super) fn read(json: &mut Json) -> Result<Vec<Profile>, Error> {
    let mut recording = Recording::default();
    let outcome = json.object(|json, key| match key {
        // The inspector's reply to `Profiler.stop` wraps the profile, and so does a trace.
        b"profile" | b"cpuProfile" => json.object(|json, key| recording.read_field(json, key)),
        _ => recording.read_field(json, key),
    });
    let part = if recording.samples.is_empty() { "the call tree" } else { "the samples" };
    let problem = json.conclude(outcome, part)?;
    let mut profile = recording.into_profile()?;
    profile.problems.extend(problem);
    Ok(vec![profile])
}

impl Recording {
    fn read_field(&mut self, json: &mut Json, key: &[u8]) -> Step {
        match key {
            b"nodes" => json.list(|json| self.nodes.read_node(json)),
            b"head" => self.nodes.read_nested(json, 0).map(|_| self.is_old = true),
            b"timestamps" => {
                json.list(|json| json.number().map(|time| push_row(&mut self.times, time)))
            }
            b"startTime" => json.number().map(|time| self.start = Some(time)),
            b"endTime" => json.number().map(|time| self.end = Some(time)),
            b"samples" => json.list(|json| self.read_sample(json)),
            b"timeDeltas" => json.list(|json| self.read_delta(json)),
            _ => json.skip(),
        }
    }

    #[inline(never)]
    fn read_sample(&mut self, json: &mut Json) -> Step {
        push_row(&mut self.samples, self.nodes.table.place(json.index()?)? as u32);
        Ok(())
    }

    #[inline(never)]
    fn read_delta(&mut self, json: &mut Json) -> Step {
        let time = self.times.last().unwrap_or(&0.0) + json.number()?;
        push_row(&mut self.times, time);
        Ok(())
    }

    fn into_profile(mut self) -> Result<Profile, Error> {
        if self.nodes.functions.table.count() == 0 {
            return Err(malformed("it has no list of nodes with a function in it"));
        }
        if self.is_old {
            [self.start, self.end] = [self.start, self.end].map(|seconds| Some(seconds? * 1e6));
            let start = self.start.unwrap_or(0.0);
            self.times.iter_mut().for_each(|time| *time -= start);
        }
        let counts = self.sample_counts();
        let total_count: f64 = counts.iter().sum();
        let mut metrics = vec![ScaledMetric::new("samples", "")];
        let mut columns = Vec::new();
        if let Some(durations) = self.durations(&counts) {
            let mut time = ScaledMetric::new("time", "microseconds");
            time.metric.sample_size = Some(durations.iter().sum::<f64>() / total_count);
            metrics.insert(0, time);
            columns.push(durations);
        }
        let lost = (0..counts.len()).filter(|&node| !self.nodes.is_defined(node));
        let lost: f64 = lost.map(|node| counts[node]).sum();
        columns.push(counts);

        let mut stacks = StacksBuilder::new(columns.len());
        let thread = stacks.thread("")?;
        let mut cursors = self.nodes.plant(&mut stacks, thread)?;
        for (_, cursor) in
            cursors.iter_mut().enumerate().filter(|(node, _)| !self.nodes.is_defined(*node))
        {
            *cursor = thread;
        }
        for (metric, column) in columns.iter().enumerate() {
            cursors.iter().zip(column).for_each(|(&at, &cost)| stacks.add(at, metric, cost));
        }
        let has_clock = columns.len() == 2 && self.has_timed_samples();
        let (nodes, mut time) =
            (std::mem::take(&mut self.samples), std::mem::take(&mut self.times));
        if has_clock {
            let weight = time.windows(2).map(|pair| pair[1] - pair[0]).collect();
            time.pop();
            time.iter_mut().for_each(|time| *time /= 1e6);
            let samples = Samples {
                counted_in: Some(1),
                weighed_in: Some(0),
                time,
                weight,
                ..Samples::default()
            };
            stacks.keep_samples(
                thread,
                nodes.into_iter().map(|node| cursors[node as usize]).collect(),
                samples,
            );
        }
        let lines = self.line_costs(&columns)?;
        let (functions, mut stacks) = (self.nodes.functions.table.finish(), stacks.finish()?);
        stacks.has_clock = has_clock;
        let mut profile =
            Profile::new(source_of("cpuprofile"), Vec::new(), functions, Evidence::Stacks(stacks));
        profile.lines = lines;
        ScaledMetric::apply(metrics, &mut profile);
        if lost > 0.0 {
            profile.problems.push(Problem::Missing(format!(
                "{lost} samples refer to nodes that are not in the file, and count for no function."
            )));
        }
        Ok(profile)
    }

    fn has_timed_samples(&self) -> bool {
        !self.samples.is_empty() && self.times.len() >= self.samples.len()
    }

    /// The number of samples in each node. Uses `hitCount` if the list of samples is incomplete.
    fn sample_counts(&self) -> Vec<f64> {
        let mut counts: Vec<f64> = self.nodes.table.rows.iter().map(|node| node.hits).collect();
        if self.has_timed_samples() || counts.iter().all(|&hits| hits == 0.0) {
            counts.fill(0.0);
            self.samples.iter().for_each(|&node| counts[node as usize] += 1.0);
        }
        counts
    }

    /// The self time of each node, or `None` if no time is known. A sample lasts until the next
    /// one.
    fn durations(&mut self, counts: &[f64]) -> Option<Vec<f64>> {
        let length = self.start.zip(self.end).map(|(start, end)| end - start);
        let mut durations = vec![0.0; counts.len()];
        if self.has_timed_samples() {
            self.put_samples_in_order();
            let last = self.times[self.samples.len() - 1];
            self.times.push(length.unwrap_or(last).max(last));
            for (&node, pair) in self.samples.iter().zip(self.times.windows(2)) {
                durations[node as usize] += pair[1] - pair[0];
            }
        } else {
            let period = length? / counts.iter().sum::<f64>().max(1.0);
            durations = counts.iter().map(|count| count * period).collect();
        }
        durations.iter().any(|&duration| duration > 0.0).then_some(durations)
    }

    /// Sorts the samples by time. V8 merges samples from two queues, so a delta can be negative.
    fn put_samples_in_order(&mut self) {
        self.times.truncate(self.samples.len());
        if !self.times.is_sorted() {
            let mut pairs: Vec<_> = self.times.drain(..).zip(self.samples.drain(..)).collect();
            pairs.sort_by(|left, right| left.0.total_cmp(&right.0));
            (self.times, self.samples) = pairs.into_iter().unzip();
        }
    }

    /// Shares each node's self cost among its lines by their ticks.
    fn line_costs(&self, columns: &[Vec<f64>]) -> Result<LineCosts, Error> {
        let mut lines = LineCosts::default();
        for node_lines in self.nodes.line_ticks.chunk_by(|left, right| left.0 == right.0) {
            let node = node_lines[0].0 as usize;
            let Some(function) = self.nodes.function(node) else { continue };
            let Some(file) = self.nodes.functions.place_of(function).file else { continue };
            let all_ticks = node_lines.iter().map(|line| line.2).sum::<f64>().max(1.0);
            for &(_, number, ticks) in node_lines {
                let line = Line { function, file, number, inlined: None };
                for (metric, column) in columns.iter().enumerate() {
                    lines.push_own(metric, line, column[node] * ticks / all_ticks)?;
                }
            }
        }
        Ok(lines)
    }
}
