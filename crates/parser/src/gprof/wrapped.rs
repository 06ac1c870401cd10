//! Joins a row that a mail program wrapped.
//!
//! ```text
//!  12.50      0.04     0.01   284727     0.00     0.00  std::map<int,
//! long>::find(int const&)
//! ```

use super::label::{split_index, split_location};
use super::rows::Flat;
use crate::text::NameSoFar;

/// A row that the next line may continue.
pub(super) struct Unfinished {
    /// The figures of a flat row that was whole as it stood. `text` is then only its name.
    pub figures: Option<Flat>,
    pub text: Vec<u8>,
    pub first_line: u64,
    pub last_line: u64,
    name: NameSoFar,
}

impl Unfinished {
    pub fn new(figures: Option<Flat>, text: &[u8], line: u64) -> Self {
        let (text, name) = (text.to_vec(), NameSoFar::default());
        Self { figures, text, first_line: line, last_line: line, name }
    }

    /// Adds a trimmed line if it is more of the row.
    pub fn go_on(&mut self, piece: &[u8], line: u64) -> bool {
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
