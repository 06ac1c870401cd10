//! Cost per source line.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{FunctionId, PlaceId, push_row};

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

/// A compact list of source lines. Consecutive lines that differ only in number share one record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LineList {
    /// One record per run of lines. Its `number` holds the position at which the run starts.
    runs: Vec<Line>,
    numbers: Vec<u32>,
}

impl LineList {
    /// Appends a line.
    #[inline]
    pub fn push(&mut self, line: Line) {
        if self.runs.last().is_none_or(|run| *run != Line { number: run.number, ..line }) {
            push_row(&mut self.runs, Line { number: self.numbers.len() as u32, ..line });
        }
        push_row(&mut self.numbers, line.number);
    }

    /// The line at a position.
    pub fn get(&self, position: usize) -> Option<Line> {
        let number = *self.numbers.get(position)?;
        let run = self.runs.partition_point(|run| run.number as usize <= position) - 1;
        Some(Line { number, ..self.runs[run] })
    }

    /// How many lines there are.
    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    /// Each run of lines that differ only in their number: its first line, and its positions.
    pub fn runs(&self) -> impl Iterator<Item = (Line, Range<usize>)> {
        self.runs.iter().enumerate().map(|(index, run)| {
            let start = run.number as usize;
            let end = self.runs.get(index + 1).map_or(self.len(), |next| next.number as usize);
            (Line { number: self.numbers[start], ..*run }, start..end)
        })
    }

    /// The number of the line at a position.
    pub fn number(&self, position: usize) -> u32 {
        self.numbers[position]
    }

    /// Every line, in order.
    pub fn iter(&self) -> impl Iterator<Item = Line> {
        self.runs().flat_map(|(first, positions)| {
            self.numbers[positions].iter().map(move |&number| Line { number, ..first })
        })
    }
}

impl Extend<Line> for LineList {
    fn extend<I: IntoIterator<Item = Line>>(&mut self, lines: I) {
        lines.into_iter().for_each(|line| self.push(line));
    }
}

impl FromIterator<Line> for LineList {
    fn from_iter<I: IntoIterator<Item = Line>>(lines: I) -> Self {
        let mut list = Self::default();
        list.extend(lines);
        list
    }
}

/// A line that calls a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallSite {
    /// The function that makes the calls.
    pub caller: FunctionId,
    /// The file and the line.
    pub line: (PlaceId, u32),
    /// The function that is called.
    pub callee: FunctionId,
}

/// Cost by line, for a profile that has no frames to give it. Lines and call sites are in any order,
/// and may appear more than once; their costs then add.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LineCosts {
    /// The lines that have self cost.
    pub lines: LineList,
    /// Per metric, then per line. Empty if there are no lines.
    pub costs: Vec<Vec<f64>>,
    /// The call sites whose cost was measured.
    pub calls: Vec<CallSite>,
    /// Per metric, then per call site: the cost of its calls. A column may end before the last site.
    pub call_costs: Vec<Vec<f64>>,
}

impl LineCosts {
    /// Adds a call site, with its cost in each metric that has any.
    #[inline]
    pub fn push_call(&mut self, site: CallSite, costs: impl Iterator<Item = (usize, f64)>) {
        for (metric, cost) in costs {
            if self.call_costs.len() <= metric {
                self.call_costs.resize(metric + 1, Vec::new());
            }
            let column = &mut self.call_costs[metric];
            column.resize(self.calls.len(), 0.0);
            push_row(column, cost);
        }
        push_row(&mut self.calls, site);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_come_back_as_they_went_in() {
        let line = |(function, number)| Line {
            function: FunctionId(function),
            file: PlaceId(0),
            number,
            inlined: None,
        };
        let lines = [(0, 7), (0, 3), (1, 3), (0, 9)].map(line);
        let list = LineList::from_iter(lines);
        assert_eq!(list.iter().collect::<Vec<_>>(), lines);
        assert_eq!(
            list.runs().map(|(_, positions)| positions).collect::<Vec<_>>(),
            [0..2, 2..3, 3..4]
        );
        assert_eq!([list.get(1), list.get(3), list.get(4)], [Some(lines[1]), Some(lines[3]), None]);
    }
}
