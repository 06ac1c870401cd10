//! Works out which entry of the call graph each caller or callee line belongs to.

use std::ops::Range;

use super::rows::{Primary, Relative};

/// The caller and callee lines since the last primary line or rule. They wait here because the
/// next primary line may turn out to open another report.
#[derive(Default)]
pub(super) struct Relatives {
    rows: Vec<Waiting>,
    labels: Vec<u8>,
}

struct Waiting {
    row: Relative,
    label: Range<usize>,
    line: u64,
}

impl Relatives {
    pub fn push(&mut self, row: Relative, label: &[u8], line: u64) {
        let start = self.labels.len();
        self.labels.extend_from_slice(label);
        self.rows.push(Waiting { row, label: start..self.labels.len(), line });
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn clear(&mut self) {
        self.rows.clear();
        self.labels.clear();
    }

    /// Each row with its label and line number.
    pub fn get(&self, rows: Range<usize>) -> impl Iterator<Item = (Relative, &[u8], u64)> {
        let rows = self.rows[rows].iter();
        rows.map(|waiting| (waiting.row, &self.labels[waiting.label.clone()], waiting.line))
    }

    /// The index of the first waiting line that is a caller of `next`, for when the rule between
    /// two entries is lost, as in rendered Markdown. The callers' counts add up to the primary
    /// line's.
    pub fn first_caller_of(&self, next: &Primary) -> usize {
        let mut unexplained = next.calls.unwrap_or(0);
        let mut recurses = next.self_calls > 0;
        let callers = self.rows.iter().rev().take_while(|Waiting { row, .. }| {
            if row.index == next.index {
                return std::mem::take(&mut recurses);
            }
            let is_caller = match (row.calls, row.out_of) {
                // With `-c`, gprof also lists calls that are in the code and were never made.
                (0, Some(out_of @ 1..)) => Some(out_of) == next.calls,
                (calls, _) => unexplained > 0 && calls <= unexplained,
            };
            unexplained = unexplained.saturating_sub(row.calls);
            is_caller
        });
        self.rows.len() - callers.count()
    }
}
