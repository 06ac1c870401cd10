//! Cost per source line.

use serde::{Deserialize, Serialize};

use crate::{FunctionId, Limit, PlaceId, growth, push_row};

/// A source line, as part of one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Line {
    /// The function whose self cost includes this line.
    pub function: FunctionId,
    /// The file that holds the line.
    pub file: PlaceId,
    /// Counted from 1; 0 if not known.
    pub number: u32,
    /// The function that the line was written in, if that was inlined into `function`.
    pub inlined: Option<PlaceId>,
}

/// Some self cost of a line, or the measured cost of some of its calls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LineCost {
    /// Where the cost is.
    pub line: Line,
    /// The function that is called, or `None` for self cost.
    pub callee: Option<FunctionId>,
    /// Finite and not negative.
    pub cost: f64,
}

/// Cost by line, for a profile that has no frames to give it. Lines are in any order, and may appear
/// more than once; their costs then add.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LineCosts {
    /// One for each metric. Those at the end may be missing.
    lists: Vec<PackedLines>,
    has_calls: bool,
}

impl LineCosts {
    /// Adds a cost in one metric.
    pub fn push(&mut self, metric: usize, cost: LineCost) -> Result<(), Limit> {
        self.list(metric, cost.callee)?.push(cost);
        Ok(())
    }

    /// The same for a cost that is a whole number.
    #[inline(always)]
    pub fn push_whole(
        &mut self,
        metric: usize,
        line: Line,
        callee: Option<FunctionId>,
        cost: u64,
    ) -> Result<(), Limit> {
        self.list(metric, callee)?.push_bits(line, callee, cost, false);
        Ok(())
    }

    /// The list for one more cost.
    #[inline(always)]
    fn list(
        &mut self,
        metric: usize,
        callee: Option<FunctionId>,
    ) -> Result<&mut PackedLines, Limit> {
        if self.lists.len() <= metric {
            self.add_lists(metric + 1);
        }
        self.has_calls |= callee.is_some();
        let list = &mut self.lists[metric];
        if list.length >= Limit::LINE_COST_BYTES || list.runs.len() >= Limit::NODES {
            return Err(Limit::Nodes);
        }
        Ok(list)
    }

    #[cold]
    fn add_lists(&mut self, count: usize) {
        self.lists.resize(count, PackedLines::default());
    }

    /// Adds self cost in one metric.
    pub fn push_own(&mut self, metric: usize, line: Line, cost: f64) -> Result<(), Limit> {
        self.push(metric, LineCost { line, callee: None, cost })
    }

    /// Whether it has no line.
    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    /// Whether it has the cost of any call.
    pub fn has_calls(&self) -> bool {
        self.has_calls
    }

    /// The costs in one metric. `wanted` sees only the first of some lines that differ only in their number,
    /// and the lines that it refuses are not unpacked.
    pub fn of(
        &self,
        metric: usize,
        wanted: impl Fn(&Line) -> bool,
    ) -> impl Iterator<Item = LineCost> {
        self.lists.get(metric).map(|list| list.costs(wanted)).into_iter().flatten()
    }

    /// A line for each file, function and inlined function that has any, and perhaps several.
    pub fn places(&self) -> impl Iterator<Item = Line> {
        self.lists.iter().flat_map(|list| &list.runs).map(|&(first, _)| first)
    }

    pub(crate) fn change(&mut self, metric: usize, change: &dyn Fn(&mut f64)) {
        let Some(list) = self.lists.get_mut(metric) else { return };
        for mut cost in std::mem::take(list).costs(|_| true) {
            change(&mut cost.cost);
            list.push(cost);
        }
    }
}

/// Costs in a few bytes each, since a callgrind file can have millions. Each is a byte of flags, the step from
/// the line before unless the flags hold it, any callee, and the cost.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct PackedLines {
    /// For each run of lines that differ only in their number, the first and where it starts in `bytes`.
    runs: Vec<(Line, u32)>,
    /// The first `length` are in use. The rest is room, so that a cost is written with one check of bounds.
    bytes: Vec<u8>,
    length: usize,
    last: Option<Line>,
}

/// The low bits of the flags are how many bytes the cost takes, less one.
const COST_WIDTH: u8 = 0x07;
const HAS_CALLEE: u8 = 0x08;
/// The high four bits are the step plus this, or else one of the three codes below.
const STEP_BIAS: u32 = 4;
/// The step takes one byte.
const NEAR: u8 = 13;
/// The step takes four bytes.
const FAR: u8 = 14;
/// The same, and the cost is the bits of a float, and not a whole number.
const FAR_AND_FLOAT: u8 = 15;
/// The most bytes of one cost.
const WIDEST: usize = 1 + 4 + 4 + 8;

impl PackedLines {
    fn push(&mut self, LineCost { line, callee, cost }: LineCost) {
        match cost as u64 as f64 == cost {
            true => self.push_bits(line, callee, cost as u64, false),
            false => self.push_bits(line, callee, cost.to_bits(), true),
        }
    }

    #[inline(always)]
    fn push_bits(&mut self, line: Line, callee: Option<FunctionId>, bits: u64, is_float: bool) {
        let before = match self.last {
            Some(last) if last == (Line { number: last.number, ..line }) => last.number,
            _ => self.start_run(line),
        };
        self.last = Some(line);
        let step = line.number.wrapping_sub(before);
        let (code, mut end) = match step.wrapping_add(STEP_BIAS) {
            _ if is_float => (FAR_AND_FLOAT, 5),
            code if code < NEAR.into() => (code as u8, 1),
            _ if i8::try_from(step.cast_signed()).is_ok() => (NEAR, 2),
            _ => (FAR, 5),
        };
        let last_byte = (bits | 1).ilog2() as u8 / 8;
        let flags = code << 4 | (u8::from(callee.is_some()) * HAS_CALLEE) | last_byte;

        if self.bytes.len() - self.length < WIDEST {
            self.grow();
        }
        let Some(packed) = self.bytes[self.length..].first_chunk_mut::<WIDEST>() else { return };
        // Each field is written as a whole word, and the next overwrites what it does not need.
        let mut put = |at: usize, word: u64| {
            if let Some(field) = packed[at..].first_chunk_mut() {
                *field = word.to_le_bytes();
            }
        };
        put(0, u64::from(flags) | u64::from(step) << 8);
        if let Some(callee) = callee {
            put(end, callee.0.into());
            end += 4;
        }
        put(end, bits);
        self.length += end + usize::from(last_byte) + 1;
    }

    /// Returns the number that the run's first step counts from.
    #[inline(never)]
    fn start_run(&mut self, line: Line) -> u32 {
        push_row(&mut self.runs, (line, self.length as u32));
        line.number
    }

    #[cold]
    fn grow(&mut self) {
        let more = WIDEST + self.length.min(4 << 10);
        if self.bytes.capacity() - self.bytes.len() < more {
            self.bytes.reserve(growth::step(self.length).max(more));
        }
        self.bytes.resize(self.bytes.len() + more, 0);
    }

    fn costs(&self, wanted: impl Fn(&Line) -> bool) -> impl Iterator<Item = LineCost> {
        let ends = self.runs.iter().skip(1).map(|&(_, start)| start as usize).chain([self.length]);
        let runs = self.runs.iter().zip(ends).filter(move |((first, _), _)| wanted(first));
        runs.flat_map(|(&(first, start), end)| unpack(first, &self.bytes[start as usize..end]))
    }
}

/// The costs of the run that starts at `line`.
fn unpack(mut line: Line, mut bytes: &[u8]) -> impl Iterator<Item = LineCost> {
    std::iter::from_fn(move || {
        let flags = *bytes.split_off_first()?;
        let mut field = |width: u8| {
            let field = bytes.split_off(..usize::from(width))?;
            Some(field.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)))
        };
        let step = match flags >> 4 {
            NEAR => field(1)? as i8 as u32,
            FAR | FAR_AND_FLOAT => field(4)? as u32,
            code => u32::from(code).wrapping_sub(STEP_BIAS),
        };
        line.number = line.number.wrapping_add(step);
        let callee =
            if flags & HAS_CALLEE != 0 { Some(FunctionId(field(4)? as u32)) } else { None };
        let bits = field((flags & COST_WIDTH) + 1)?;
        let cost = if flags >> 4 == FAR_AND_FLOAT { f64::from_bits(bits) } else { bits as f64 };
        Some(LineCost { line, callee, cost })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn costs_come_back_as_they_went_in() {
        let numbers = [7, 3, 11, 6, 133, 5, 134, u32::MAX, 0, 9];
        let figures = [0.0, 1.0, 255.0, 256.0, 0.25, 2f64.powi(53), 2f64.powi(63), 1e100, 5e-324];
        let cost = |at: usize| LineCost {
            line: Line {
                function: FunctionId(at as u32 / 20),
                file: PlaceId(0),
                number: numbers[at % 10],
                inlined: None,
            },
            callee: at.is_multiple_of(7).then_some(FunctionId(u32::MAX - at as u32)),
            cost: figures[at % 9],
        };
        let mut lines = LineCosts::default();
        (0..72).for_each(|at| lines.push(1, cost(at)).unwrap());
        assert!(lines.of(1, |_| true).eq((0..72).map(cost)));
        assert!(lines.of(1, |line| line.function.0 == 1).eq((20..40).map(cost)));
        assert_eq!([0, 2].map(|metric| lines.of(metric, |_| true).count()), [0, 0]);
        lines.change(1, &|cost| *cost /= 4.0);
        assert!(
            lines
                .of(1, |_| true)
                .eq((0..72).map(|at| LineCost { cost: cost(at).cost / 4.0, ..cost(at) }))
        );
    }
}
