//! Joins a row that a mail program wrapped.
//!
//! ```text
//!  12.50      0.04     0.01   284727     0.00     0.00  std::map<int,
//! long>::find(int const&)
//! ```

use callsight_profile::Limit;

use super::Reports;
use super::label::{split_index, split_location};
use super::rows::{self, Flat};
use crate::pasted::NameSoFar;

/// A row that the next line may continue.
pub(super) struct Unfinished {
    /// The figures, if this flat row was already parsed. `text` then holds only its name.
    figures: Option<Flat>,
    text: Vec<u8>,
    first_line: u64,
    last_line: u64,
    name: NameSoFar,
}

impl Unfinished {
    pub fn new(figures: Option<Flat>, text: &[u8], line: u64) -> Self {
        let (text, name) = (text.to_vec(), NameSoFar::default());
        Self { figures, text, first_line: line, last_line: line, name }
    }

    /// Appends a trimmed line if it continues the row. Returns whether it did.
    fn go_on(&mut self, piece: &[u8], line: u64) -> bool {
        if line != self.last_line + 1 || split_index(&self.text).is_some() {
            return false;
        }
        let spaced = [b" ", piece].concat();
        let ends_label = split_index(&spaced).is_some() || split_location(&spaced).is_some();
        // After a whole row, words and an index are more likely a sentence with a footnote.
        let is_ending = ends_label && (self.figures.is_none() || b"<([".contains(&piece[0]));
        let is_more = is_ending || self.name.is_continued_by(&self.text, piece);
        if is_more {
            self.text.extend(spaced);
            self.last_line = line;
        }
        is_more
    }
}

impl Reports {
    /// Appends a trimmed line to the row above if it continues that row. Returns whether it did.
    pub(super) fn continue_row(&mut self, piece: &[u8], number: u64) -> bool {
        if let Some(row) = &mut self.unfinished {
            return row.go_on(piece, number);
        }
        let report = &mut self.report;
        let Some(last) = report.flat.last().filter(|last| {
            self.flat_line + 1 == number && last.index.is_none() && last.label.place.is_none()
        }) else {
            return false;
        };
        let name = report.names.strings().get(last.label.name).as_bytes();
        let mut row = Unfinished::new(Some(last.figures), name, self.flat_line);
        if row.go_on(piece, number) {
            report.flat.pop();
            self.unfinished = Some(row);
        }
        self.unfinished.is_some()
    }

    /// Parses and adds the row that was waiting for more of its name, if there is one.
    #[inline]
    pub(super) fn finish_row(&mut self) -> Result<(), Limit> {
        let Some(Unfinished { figures, text, first_line, last_line, .. }) = self.unfinished.take()
        else {
            return Ok(());
        };
        match (figures, rows::row(&text)) {
            (Some(figures), _) => self.report.add_flat(figures, &text)?,
            (None, Some(row)) => _ = self.row(row, first_line)?,
            (None, None) => {
                self.skip(&text, first_line);
                return Ok(());
            }
        }
        (self.report.last_line, self.passed) = (last_line, 0);
        Ok(())
    }
}
