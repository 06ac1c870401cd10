//! Adds up gmon files, and gives their samples and calls to functions.

use std::collections::BTreeMap;

use callsight_binary::{Program, SpanId};
use callsight_profile::{Metric, Problem, Unit};

use super::File;
use super::call_sites::CallSites;
use super::histogram::{Clock, Histogram};
use super::matching;
use super::records::Records;
use super::refusal::Cause;
use super::wrap::wrapped_counts;

/// A bin's first address, its end, and how many of its samples make one unit of cost.
pub type Bin = (u64, u64, u32);

/// What one gmon file added.
#[derive(Default)]
pub struct FileTally {
    pub name: String,
    pub samples: Vec<(Bin, u64)>,
    pub calls: BTreeMap<(SpanId, SpanId), u64>,
}

/// The sum of the gmon files read so far.
pub struct Tally<'a> {
    program: &'a Program<'a>,
    /// `None` until a file has a histogram.
    pub metric: Option<Metric>,
    /// Samples by bin. They are kept as whole numbers, which add exactly.
    pub samples: BTreeMap<Bin, u64>,
    /// Call counts by caller and callee.
    pub calls: BTreeMap<(SpanId, SpanId), u64>,
    /// Calls of shared libraries that were built with `-pg`.
    pub library_calls: u64,
    /// A sentence for each thing that a file has lost.
    pub losses: Vec<Problem>,
    pub files: Vec<FileTally>,
}

impl<'a> Tally<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let (samples, calls) = Default::default();
        Self {
            program,
            metric: None,
            samples,
            calls,
            library_calls: 0,
            losses: Vec::new(),
            files: Vec::new(),
        }
    }

    pub fn add(&mut self, file: File) -> Result<(), Cause> {
        let Program { image, spans, name, .. } = self.program;
        let mut records = Records::read(file.bytes, image.layout(), image.is_windows())?;
        self.localise(&mut records);
        let sites = CallSites::new(self.program, &records);
        if let Some(evidence) = matching::mismatch(self.program, &records, &sites) {
            return Err(Cause::Mismatch { program: (*name).to_owned(), evidence });
        }
        let mut added = FileTally { name: file.name.to_owned(), ..FileTally::default() };
        for histogram in &records.histograms {
            self.add_samples(histogram, &mut added)?;
        }
        for arc in records.arcs.iter().filter(|arc| arc.calls > 0) {
            let entered = spans.at(arc.to);
            let (caller, callee) = (sites.caller(arc), spans.function(entered));
            // Skip a function's call to its own cold fragment, which Clang emits. It is not
            // recursion.
            if entered == callee || caller != callee {
                for sums in [&mut self.calls, &mut added.calls] {
                    let calls = sums.entry((caller, callee)).or_default();
                    *calls = calls.saturating_add(arc.calls);
                }
            }
        }
        if matching::is_standard(self.program) && !sites.are_lost {
            self.losses.extend(wrapped_counts(self.program, &records, &added));
        }
        self.files.push(added);
        self.note_losses(file.name, &records, &sites);
        Ok(())
    }

    /// Converts addresses to those of the symbol table, and sets aside calls to shared libraries.
    fn localise(&mut self, records: &mut Records) {
        let image = &self.program.image;
        if let Some(slide) = records.range().and_then(|range| matching::slide(self.program, &range))
        {
            records.rebase(slide);
        }
        let mask = image.instruction_mask();
        let sampled = records.range();
        records.arcs.retain_mut(|arc| {
            (arc.from, arc.to) = (arc.from & mask, arc.to & mask);
            let leaves = sampled.as_ref().is_some_and(|sampled| !sampled.contains(&arc.to))
                && image.section_at(arc.to).is_none();
            if leaves {
                self.library_calls = self.library_calls.saturating_add(arc.calls);
            }
            !leaves
        });
    }

    fn add_samples(&mut self, histogram: &Histogram, added: &mut FileTally) -> Result<(), Cause> {
        let own = metric(histogram.clock);
        let all = self.metric.get_or_insert_with(|| own.clone());
        if own.unit != all.unit {
            let [unit, earlier] = [&own, all].map(|metric| metric.unit.word().to_owned());
            return Err(Cause::OtherUnit { unit, earlier });
        }
        // Keep the largest sample size, because it bounds the error of the sum.
        if own.sample_size > all.sample_size {
            *all = own;
        }
        for (bin, samples) in histogram.samples() {
            let bin = (bin.start, bin.end, histogram.clock.rate);
            *self.samples.entry(bin).or_default() += samples;
            added.samples.push((bin, samples));
        }
        Ok(())
    }

    fn note_losses(&mut self, file: &str, records: &Records, sites: &CallSites) {
        if let Some(offset) = records.broken_at {
            self.losses.push(Problem::EndsEarly(format!(
                "{file} is cut off or damaged at byte {offset}, so some calls are missing and \
                 totals are unreliable. Copy it again, or run the program again."
            )));
        }
        if records.rate_is_assumed {
            self.losses.push(Problem::Missing(format!(
                "{file} does not state its sampling rate, so times assume 100 samples a second. \
                 Go by the shares if the system's clock differs."
            )));
        }
        if sites.are_lost && matching::is_standard(self.program) {
            self.losses.push(Problem::Missing(format!(
                "{file} was summed by `gprof -s`, which lets large counts wrap and can give the calls \
                 of compiler clones to other functions. Open the original gmon files together."
            )));
        }
    }
}

fn metric(Clock { unit, rate }: Clock) -> Metric {
    let unit = String::from_utf8_lossy(unit);
    let sample_size = Some(1.0 / f64::from(rate.max(1)));
    match Unit::from_word(&unit) {
        _ if rate == 0 => Metric::samples(),
        Unit::Seconds => Metric::time(sample_size),
        _ if unit.is_empty() => Metric::time(sample_size),
        _ => Metric { sample_size, ..Metric::count(&unit) },
    }
}
