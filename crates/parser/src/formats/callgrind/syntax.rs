//! The fields of the callgrind format.

use crate::io::{leading_digits, line_length, short_number};

/// A place in some lines. It reads the end of the text as one more line end.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    pub text: &'a [u8],
    pub at: usize,
}

impl<'a> Scanner<'a> {
    #[inline(always)]
    pub fn byte(&self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(b'\n')
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// Skips white space, but not the end of the line. Returns the byte after it.
    #[inline(always)]
    pub fn skip_blanks(&mut self) -> u8 {
        loop {
            let byte = self.byte();
            if byte > b' ' || byte == b'\n' || !byte.is_ascii_whitespace() {
                return byte;
            }
            self.at += 1;
        }
    }

    #[inline(always)]
    pub fn skip_to_line_end(&mut self) {
        if self.byte() != b'\n' {
            self.at += line_length(self.rest());
        }
    }

    /// Skips to the next field or the end of the line, and returns the byte there. `None` if the field before goes on.
    #[inline(always)]
    pub fn next_field(&mut self) -> Option<u8> {
        match self.byte() {
            b'\n' => Some(b'\n'),
            byte if byte == b' ' || byte.is_ascii_whitespace() => {
                self.at += 1;
                Some(self.skip_blanks())
            }
            _ => None,
        }
    }

    /// Parses `4096` or `0x1000`.
    #[inline(always)]
    pub fn number(&mut self) -> Option<u64> {
        let window = self.rest().first_chunk().filter(|window: &&[u8; 8]| window[1] != b'x');
        let (value, length) = window.and_then(short_number).or_else(|| any_number(self.rest()))?;
        self.at += length;
        Some(value)
    }

    /// Parses a position: `183379`, `0x14090`, or `+9`, `-2` or `*`, which are relative to `last`.
    #[inline(always)]
    pub fn position(&mut self, last: u64) -> Option<u64> {
        let sign = self.byte();
        if sign == b'*' {
            self.at += 1;
            return Some(last);
        }
        let is_relative = matches!(sign, b'+' | b'-');
        self.at += usize::from(is_relative);
        let step = match self.rest() {
            [digit @ b'0'..=b'9', b' ', ..] => {
                self.at += 1;
                u64::from(digit - b'0')
            }
            _ => self.number()?,
        };
        let step = if sign == b'-' { step.wrapping_neg() } else { step };
        Some(step.wrapping_add(if is_relative { last } else { 0 }))
    }

    /// Parses a name's alias, if it has one. `(12) main` defines one, `(12)` uses it, and `main` has none.
    #[inline(always)]
    pub fn alias(&mut self) -> Option<u64> {
        if self.skip_blanks() != b'(' {
            return None;
        }
        let mut inside = Self { at: self.at + 1, ..*self };
        let alias = inside.number().filter(|_| inside.byte() == b')')?;
        self.at = inside.at + 1;
        Some(alias)
    }
}

/// The number that `text` starts with, in decimal or hexadecimal, and its length.
#[inline(never)]
fn any_number(text: &[u8]) -> Option<(u64, usize)> {
    let Some(digits) = text.strip_prefix(b"0x") else {
        return leading_digits(text).map(|(value, rest)| (value, text.len() - rest.len()));
    };
    let length = digits.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
    let digit = |byte: &u8| u64::from((byte & 0xf) + 9 * (byte >> 6));
    let push = |value: u64, byte| Some(value.checked_mul(16)? + digit(byte));
    Some((digits[..length].iter().try_fold(0, push).filter(|_| length > 0)?, 2 + length))
}

/// The number that the value of a header line starts with.
pub fn number(text: &[u8]) -> Option<u64> {
    any_number(text).map(|(value, _)| value)
}

/// Splits `fn=(12) main` or `events: Ir Dr` into key, separator and value.
pub fn keyed(line: &[u8]) -> Option<(&[u8], u8, &[u8])> {
    let end = line.iter().position(|byte| !byte.is_ascii_alphabetic())?;
    (end > 0 && matches!(line[end], b'=' | b':'))
        .then(|| (&line[..end], line[end], &line[end + 1..]))
}

pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}
