//! Joins a name that was too long for its line.
//!
//! ```text
//! | + 2.50% std::map<int, unsigned
//! |         long>::find
//! ```

use super::rows::{self, Row};
use crate::io::tokens::skip_gap;
use crate::pasted::NameSoFar;

/// The name of the last row, which later lines may continue.
#[derive(Default)]
pub(super) struct Name {
    text: Vec<u8>,
    /// Where the name starts in its lines. `None` once it is complete.
    column: Option<usize>,
    bars: u32,
    /// Where its last piece starts in `text`.
    last_piece: usize,
    /// The width at which names wrap, once one has.
    width: Option<usize>,
    /// Whether the previous name had trailing spaces. If so, they do not mark a wrap at a space.
    is_padded: bool,
    so_far: NameSoFar,
}

impl Name {
    #[inline]
    pub fn start(&mut self, row: &Row) {
        self.text.clear();
        self.text.extend_from_slice(row.name);
        (self.column, self.bars, self.last_piece) = (Some(row.name_column), row.bars, 0);
        self.so_far = NameSoFar::default();
    }

    /// Adds the line to the name if it has the shape of a further piece.
    pub fn go_on(&mut self, line: &[u8]) -> bool {
        let text = skip_gap(line);
        let Some(column) = self.column.filter(|_| !text.is_empty()) else { return false };
        let indent = line.len() - text.len();
        // With spaces collapsed, only the bars are left of the indentation.
        let has_same_bars = |bars: u32| bars > 0 && bars.wrapping_sub(self.bars) <= 1;
        let (piece, has_space) = if indent >= column {
            (&line[column..], self.wrapped_at_space(column))
        } else if rows::bars(&line[..indent]).is_some_and(has_same_bars)
            && !rows::is_damaged(line)
            && !text.starts_with(b"...")
        {
            (text, self.text.trim_ascii_end().ends_with(b","))
        } else {
            return false;
        };
        self.text.truncate(self.text.trim_ascii_end().len());
        self.text.extend(has_space.then_some(b' '));
        self.last_piece = self.text.len();
        self.text.extend_from_slice(piece);
        true
    }

    /// Adds a trimmed line that a mail program broke off the name.
    pub fn go_on_unindented(&mut self, piece: &[u8]) -> bool {
        let name = self.text.trim_ascii_end();
        let is_more = self.column.is_some() && self.so_far.is_continued_by(name, piece);
        if is_more {
            self.text.truncate(name.len());
            self.text.extend((!self.text.is_empty()).then_some(b' '));
            self.last_piece = self.text.len();
            self.text.extend_from_slice(piece);
        }
        is_more
    }

    /// Whether the name was wrapped at a space. Editors add and remove trailing spaces, so this
    /// goes by the width of earlier wrapped lines where it can.
    fn wrapped_at_space(&mut self, column: usize) -> bool {
        let piece = &self.text[self.last_piece..];
        let (visible, trailing) = piece.split_at(piece.trim_ascii_end().len());
        let width = column + visible.len();
        let has_space = match self.width {
            Some(known) if known == width || known == width + 1 => known > width,
            _ => trailing == b" " && !self.is_padded || visible.ends_with(b","),
        };
        self.width = Some(width + usize::from(has_space));
        has_space
    }

    /// Ends the name and returns it. Returns `None` if it has already ended.
    #[inline]
    pub fn complete(&mut self) -> Option<&[u8]> {
        self.column.take()?;
        self.is_padded = self.text.ends_with(b" ");
        Some(self.text.trim_ascii_end())
    }
}
