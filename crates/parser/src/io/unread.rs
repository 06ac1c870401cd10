//! Counts lines that look like data and could not be read.

use callsight_profile::Problem;

const NUMBERS_KEPT: usize = 10;

/// A count of unreadable lines, with the numbers of the first few.
#[derive(Default)]
pub(crate) struct Unread {
    count: u64,
    lines: Vec<u64>,
    last: Option<u64>,
}

impl Unread {
    pub fn note(&mut self, line: u64) {
        self.count += 1;
        self.last = Some(line);
        if self.lines.len() < NUMBERS_KEPT {
            self.lines.push(line);
        }
    }

    pub fn last(&self) -> Option<u64> {
        self.last
    }

    pub fn into_problem(self) -> Option<Problem> {
        (self.count > 0).then_some(Problem::Unread { count: self.count, lines: self.lines })
    }
}
