//! Parses a gmon file, in the GNU layout or either BSD one.

use std::collections::BTreeMap;
use std::ops::Range;

use callsight_binary::{Layout, Reader};

use super::header::{BsdHeader, gnu_version};
use super::histogram::{Clock, Histogram};
use super::refusal::Cause;

const GNU_HEADER: usize = 20;
/// The samples per second to assume for the old BSD layout, which does not state them.
const USUAL_RATE: u32 = 100;

/// Calls from one place to one function.
#[derive(Clone, Copy, Debug)]
pub struct RawArc {
    /// The return address of the calls, rounded down.
    pub from: u64,
    /// An address early in the function called: where its own call of `mcount` returns to.
    pub to: u64,
    pub calls: u64,
}

/// The content of one gmon file.
#[derive(Default)]
pub struct Records<'a> {
    /// The tables of samples. None of them has an empty range.
    pub histograms: Vec<Histogram<'a>>,
    pub arcs: Vec<RawArc>,
    /// The offset of the first record that is cut off or unknown. Nothing after it was read.
    pub broken_at: Option<usize>,
    pub rate_is_assumed: bool,
    /// Maps a start address to the index of the first histogram that starts there.
    starts: BTreeMap<u64, usize>,
}

impl<'a> Records<'a> {
    /// Reads a file from a program of this layout. On Windows, a count has 32 bits at most.
    pub fn read(bytes: &'a [u8], layout: Layout, windows: bool) -> Result<Self, Cause> {
        let records = Self::read_as(bytes, layout, windows);
        let is_whole = |records: &Result<Self, Cause>| {
            records.as_ref().is_ok_and(|records| records.broken_at.is_none())
        };
        if is_whole(&records) {
            return records;
        }
        match Layout::ALL.into_iter().find(|&other| is_whole(&Self::read_as(bytes, other, false))) {
            Some(written) => Err(Cause::OtherMachine { written, program: layout }),
            None => records,
        }
    }

    /// From the lowest address that any histogram covers to the highest.
    pub fn range(&self) -> Option<Range<u64>> {
        let ranges = self.histograms.iter().map(|histogram| histogram.range.clone());
        ranges.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end))
    }

    /// Lowers every address by `slide`, the distance at which the program was loaded.
    pub fn rebase(&mut self, slide: u64) {
        for Histogram { range, .. } in &mut self.histograms {
            *range = range.start.wrapping_sub(slide)..range.end.wrapping_sub(slide);
        }
        for arc in &mut self.arcs {
            (arc.from, arc.to) = (arc.from.wrapping_sub(slide), arc.to.wrapping_sub(slide));
        }
    }

    fn read_as(bytes: &'a [u8], layout: Layout, windows: bool) -> Result<Self, Cause> {
        let cut_off = Cause::CutOff { length: bytes.len() };
        if let Some(version) = gnu_version(bytes) {
            let version = layout.number(&version);
            if version > 1 {
                return Err(Cause::Version(version));
            }
            Self::gnu(bytes, layout).ok_or(cut_off)
        } else if let Some(header) = BsdHeader::read(bytes, bytes.len() as u64, layout) {
            Self::bsd(bytes, header, layout, windows).ok_or(cut_off)
        } else if bytes.iter().zip(b"gmon").all(|(byte, mark)| byte == mark) && bytes.len() < 8 {
            Err(cut_off)
        } else {
            Err(Cause::NotCounts)
        }
    }

    fn gnu(bytes: &'a [u8], layout: Layout) -> Option<Self> {
        let mut records = Self::default();
        let mut reader = layout.reader(bytes.get(GNU_HEADER..)?);
        while !reader.rest.is_empty() {
            let offset = bytes.len() - reader.rest.len();
            if records.gnu_record(&mut reader).is_none() {
                records.broken_at = Some(offset);
                break;
            }
        }
        (!records.histograms.is_empty() || !records.arcs.is_empty()).then_some(records)
    }

    fn gnu_record(&mut self, reader: &mut Reader<'a>) -> Option<()> {
        match reader.bytes(1)? {
            [0] => {
                let range = reader.word()?..reader.word()?;
                let (count, rate) = (reader.u32()?, reader.u32()?);
                // Fifteen bytes of name, padded with NULs, and a one-letter abbreviation.
                let unit = reader.bytes(16)?[..15].split(|&byte| byte == 0).next()?;
                let bins = reader.bytes(2 * u64::from(count))?;
                let clock = Clock { unit, rate };
                self.add_histogram(Histogram { range, clock, bins, layout: reader.layout })?;
            }
            [1] => {
                let (from, to) = (reader.word()?, reader.word()?);
                self.arcs.push(RawArc { from, to, calls: reader.u32()?.into() });
            }
            // Counts of basic blocks, which no current compiler emits.
            [2] => {
                let blocks = u64::from(reader.u32()?);
                reader.bytes(blocks * 2 * reader.layout.word as u64)?;
            }
            _ => return None,
        }
        Some(())
    }

    fn bsd(bytes: &'a [u8], header: BsdHeader, layout: Layout, windows: bool) -> Option<Self> {
        let mut records = Self { rate_is_assumed: header.rate.is_none(), ..Self::default() };
        let mut reader = layout.reader(bytes);
        reader.bytes(header.bins.start)?;
        let bins = reader.bytes(header.bins.end - header.bins.start)?;
        let clock = Clock { unit: b"seconds", rate: header.rate.unwrap_or(USUAL_RATE) };
        records.add_histogram(Histogram { range: header.range, clock, bins, layout })?;
        let arcs = reader.rest.chunks_exact(3 * layout.word);
        let partial = arcs.remainder().len();
        records.broken_at = (partial > 0).then_some(bytes.len() - partial);
        for arc in arcs {
            let mut arc = layout.reader(arc);
            let (from, to) = (arc.word()?, arc.word()?);
            let calls = if windows { arc.u32()?.into() } else { arc.word()? };
            records.arcs.push(RawArc { from, to, calls });
        }
        Some(records)
    }

    /// Adds a histogram. Fails if its range is empty, or it overlaps one that has different bins.
    fn add_histogram(&mut self, histogram: Histogram<'a>) -> Option<()> {
        let shape = |of: &Histogram| (of.range.clone(), of.bins.len(), of.clock.rate);
        let clashes =
            self.starts.range(..histogram.range.end).next_back().is_some_and(|(_, &at)| {
                let before = &self.histograms[at];
                before.range.end > histogram.range.start && shape(before) != shape(&histogram)
            });
        (!histogram.range.is_empty() && !clashes).then(|| {
            self.starts.entry(histogram.range.start).or_insert(self.histograms.len());
            self.histograms.push(histogram);
        })
    }
}
