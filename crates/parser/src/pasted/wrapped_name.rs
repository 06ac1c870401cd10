//! Decides whether a line continues a name that a mail program wrapped, or is unrelated text.

use bstr::ByteSlice;

use super::bracket_step;
use crate::io::tokens::words;

/// Words that can follow a function's arguments or its return type, and so always continue a name.
const SUFFIXES: [&[u8]; 7] = [b"const", b"const&", b"const*", b"volatile", b"&", b"&&", b"[clone"];
/// The state of a scan over a name that grows piece by piece, so that no byte is scanned twice.
#[derive(Default)]
pub(crate) struct NameSoFar {
    scanned: usize,
    open_brackets: isize,
    has_letters: bool,
    has_arguments: bool,
}

impl NameSoFar {
    /// Whether the trimmed line `piece` continues `name`. Between calls, `name` may only grow.
    pub fn is_continued_by(&mut self, name: &[u8], piece: &[u8]) -> bool {
        self.scan(name);
        let is_markup = piece.contains_str("</");
        let Some(first_word) = words(piece).next().filter(|_| !is_markup) else { return false };
        let is_one_word = first_word == piece && piece.iter().any(u8::is_ascii_alphabetic);
        let is_code = is_one_word && !piece.starts_with(b"[")
            || [name, piece].iter().any(|text| text.ends_with(b","))
            || piece.iter().any(|byte| b"<>()*&_".contains(byte));
        let lacks_end = self.open_brackets > 0 || !self.has_letters || name.ends_with(b"operator");
        // Only a template's name includes a return type, so `name` may be just that type so far.
        let is_template = piece.windows(2).any(|two| two[0] != b' ' && two[1] == b'<')
            || name.ends_with(b"<") && piece.starts_with(b"<");
        SUFFIXES.contains(&first_word) || lacks_end && is_code || !self.has_arguments && is_template
    }

    fn scan(&mut self, name: &[u8]) {
        for (at, &byte) in name.iter().enumerate().skip(self.scanned) {
            self.open_brackets += bracket_step(name, at);
            self.has_letters |= byte.is_ascii_alphabetic() || byte == b'?';
            self.has_arguments |=
                byte == b')' && self.open_brackets == 0 && name.get(at + 1) != Some(&b':');
        }
        self.scanned = name.len();
    }
}
