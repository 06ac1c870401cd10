//! Nests a trace's spans into stacks. Times are in microseconds.

use callsight_profile::{
    Cursor, Evidence, FunctionId, FunctionsBuilder, Limit, Metric, Problem, Profile, Samples,
    ScaledMetric, StacksBuilder,
};

use crate::formats::source_of;
use crate::io::whole_number;

/// Times are rounded, so a span may seem to outlast its parent by this much.
const ROUNDING: f64 = 1.0;

#[derive(Clone, Copy)]
pub enum Mark {
    Begin(FunctionId),
    End,
    /// A whole span, with its duration.
    Whole(FunctionId, f64),
}

pub struct Thread {
    pub process: Vec<u8>,
    pub name: Vec<u8>,
    number: Option<u64>,
    /// Each with its time, in the order of the file.
    pub marks: Vec<(f64, Mark)>,
}

struct Span {
    start: f64,
    end: f64,
    function: FunctionId,
    /// Of two equal spans, the one with the lower rank is outside.
    rank: i32,
}

impl Thread {
    pub fn new(process: &[u8], thread: &[u8]) -> Self {
        let number = whole_number(thread);
        Self {
            process: process.to_vec(),
            name: if number.is_some() { Vec::new() } else { thread.to_vec() },
            number,
            marks: Vec::new(),
        }
    }

    /// The spans, each before those within it, and how many ends had no beginning. One that never ends lasts until `last`.
    fn spans(mut marks: Vec<(f64, Mark)>, last: f64) -> (Vec<Span>, usize) {
        marks.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut spans, mut open, mut strays) = (Vec::<Span>::new(), Vec::new(), 0);
        for (rank, (time, mark)) in (0..).zip(marks) {
            match mark {
                Mark::Begin(function) => {
                    open.push(spans.len());
                    spans.push(Span { start: time, end: last, function, rank });
                }
                Mark::End => open.pop().map_or_else(|| strays += 1, |span| spans[span].end = time),
                // A whole span is written when it ends, and so after those within it.
                Mark::Whole(function, duration) => spans.push(Span {
                    start: time,
                    end: last.min(time + duration),
                    function,
                    rank: -rank,
                }),
            }
        }
        spans.sort_unstable_by(|a, b| {
            a.start.total_cmp(&b.start).then(b.end.total_cmp(&a.end)).then(a.rank.cmp(&b.rank))
        });
        (spans, strays)
    }
}

/// The stretches of one thread between which no span starts or ends.
#[derive(Default)]
struct Stretches {
    /// The spans that have started, each with its end.
    open: Vec<(Cursor, f64)>,
    clock: f64,
    at: Vec<Cursor>,
    samples: Samples,
}

impl Stretches {
    /// Advances the clock, and charges the time to the innermost span. Time outside every span is dropped.
    fn run_until(&mut self, time: f64, stacks: &mut StacksBuilder) {
        while let Some(&(innermost, end)) = self.open.last() {
            let until = end.min(time);
            if until > self.clock {
                stacks.add(innermost, 0, until - self.clock);
                self.at.push(innermost);
                self.samples.time.push(self.clock / 1e6);
                self.samples.weight.push(until - self.clock);
                self.clock = until;
            }
            if self.open.pop_if(|_| end <= time).is_none() {
                break;
            }
        }
        self.clock = time;
    }
}

/// The profile of the spans, unless none takes any time.
pub fn profile(
    threads: Vec<Thread>,
    functions: FunctionsBuilder,
) -> Result<Option<Profile>, Limit> {
    let end_of = |&(time, mark): &(f64, Mark)| match mark {
        Mark::Whole(_, duration) if duration.is_finite() => time + duration,
        _ => time,
    };
    let last = threads.iter().flat_map(|thread| &thread.marks).map(end_of).fold(f64::MIN, f64::max);
    let (mut stacks, mut misfits) = (StacksBuilder::new(1), 0);
    stacks.has_clock = true;
    for Thread { name, number, marks, .. } in threads {
        let (spans, strays) = Thread::spans(marks, last);
        if !spans.iter().any(|span| span.end > span.start) {
            continue;
        }
        misfits += strays;
        let (thread, mut stretches) = (
            stacks.numbered_thread(&String::from_utf8_lossy(&name), number)?,
            Stretches::default(),
        );
        for Span { start, end, function, .. } in spans {
            stretches.run_until(start, &mut stacks);
            // A span that starts as another ends follows it, even if rounding makes them overlap.
            while let Some(&(_, outer_end)) =
                stretches.open.last().filter(|&&(_, outer_end)| outer_end < end - ROUNDING)
            {
                misfits += usize::from(outer_end > start + ROUNDING);
                stretches.open.pop();
            }
            let (parent, outer_end) = stretches.open.last().copied().unwrap_or((thread, end));
            stretches.open.push((stacks.child(parent, function)?, end.min(outer_end)));
        }
        stretches.run_until(last, &mut stacks);
        stacks.keep_samples(
            thread,
            stretches.at,
            Samples { weighed_in: Some(0), are_spans: true, ..stretches.samples },
        );
    }
    let mut profile = Profile::new(
        source_of("trace"),
        Vec::new(),
        functions.finish(),
        Evidence::Stacks(stacks.finish()?),
    );
    ScaledMetric::apply(
        vec![ScaledMetric { metric: Metric::time(None), per_unit: 1e6 }],
        &mut profile,
    );
    if misfits > 0 {
        profile.problems.push(Problem::Missing(format!(
            "{misfits} of the events end without a beginning, or overlap another without lying within it, and count for less than \
             they took. Give each thread of work its own tid."
        )));
    }
    Ok((profile.total(0) > 0.0).then_some(profile))
}
