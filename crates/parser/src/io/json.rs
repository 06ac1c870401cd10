//! Reads JSON a token at a time. serde_json streams byte by byte, which is several times slower,
//! and keeps nothing of a file that is cut off.

use callsight_profile::Problem;

use crate::Error;
use crate::io::Lines;
use crate::io::{decimal, leading_digits};

/// The most bytes that a number may take.
const NUMBER_BYTES: usize = 512;

/// Why reading stopped. The error is boxed, so that results fit in registers.
pub enum Stop {
    CutOff,
    Failed(Box<Error>),
}

impl<E: Into<Error>> From<E> for Stop {
    #[cold]
    fn from(error: E) -> Self {
        Self::Failed(Box::new(error.into()))
    }
}

pub type Step<T = ()> = Result<T, Stop>;

/// An object's key. A key of 16 bytes or more reads as empty, since no reader needs one.
pub struct Key {
    bytes: [u8; 16],
    length: usize,
}

impl Key {
    #[inline]
    pub fn text(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

/// A streaming JSON parser. The caller asks for each value that it expects.
pub struct Json<'a, 'b> {
    input: &'a mut Lines<'b>,
    unescaped: Vec<u8>,
}

impl<'a, 'b> Json<'a, 'b> {
    pub fn new(input: &'a mut Lines<'b>) -> Self {
        Self { input, unescaped: Vec::new() }
    }

    /// Turns the outcome of reading a document into an error or a problem, if there is one. `part`
    /// names what was being read, in case the file is cut off.
    pub fn conclude(&mut self, outcome: Step, part: &str) -> Result<Option<Problem>, Error> {
        let line = self.input.number() + 1;
        match outcome.map(|()| self.peek()) {
            Ok(Ok(b'{')) => Ok(Some(Problem::Missing(
                "More JSON follows the profile, and was not read. Save each profile in a file of \
                 its own."
                    .into(),
            ))),
            Ok(Ok(_) | Err(Stop::CutOff)) => Ok(None),
            Err(Stop::CutOff) => Ok(Some(Problem::CutOff { line, part: part.to_owned() })),
            Err(Stop::Failed(error)) | Ok(Err(Stop::Failed(error))) => Err(*error),
        }
    }

    /// Stops because the file does not have what the format asks for here.
    #[cold]
    pub fn expected<T>(&self, what: &str) -> Step<T> {
        let found = self.input.buffered().first().map_or(' ', |&byte| char::from(byte));
        Err(Error::Unusable(format!(
            "the JSON on line {} has {found:?} where {what} belongs. Save the profile again.",
            self.input.number() + 1
        ))
        .into())
    }

    /// The first byte of the next token.
    #[inline(always)]
    pub fn peek(&mut self) -> Step<u8> {
        match self.input.buffered().first() {
            Some(&byte) if byte > b' ' => Ok(byte),
            _ => self.peek_past_space(),
        }
    }

    fn peek_past_space(&mut self) -> Step<u8> {
        loop {
            match self.input.buffered().first().copied() {
                Some(byte) if !byte.is_ascii_whitespace() => return Ok(byte),
                Some(byte) => _ = self.input.advance(1, u64::from(byte == b'\n')),
                None if self.input.fill()? => {}
                None => return Err(Stop::CutOff),
            }
        }
    }

    #[inline]
    fn take(&mut self, byte: u8) -> Step<bool> {
        let found = self.peek()? == byte;
        self.input.advance(usize::from(found), 0);
        Ok(found)
    }

    /// Calls `each` with every key of an object, to read or skip its value. `null` has no keys.
    #[inline]
    pub fn object(&mut self, mut each: impl FnMut(&mut Self, &[u8]) -> Step) -> Step {
        let mut more = self.open(b'{', b'}', "an object")?;
        while more {
            let key = self.key()?;
            each(self, key.text())?;
            more = self.more(b'}')?;
        }
        Ok(())
    }

    /// Calls `each` to read every item of a list. `null` has no items.
    #[inline]
    pub fn list(&mut self, mut each: impl FnMut(&mut Self) -> Step) -> Step {
        let mut more = self.open(b'[', b']', "a list")?;
        while more {
            each(self)?;
            more = self.more(b']')?;
        }
        Ok(())
    }

    fn open(&mut self, opening: u8, closing: u8, what: &str) -> Step<bool> {
        if self.take(opening)? {
            Ok(!self.take(closing)?)
        } else if self.take_null()? {
            Ok(false)
        } else {
            self.expected(what)
        }
    }

    #[inline]
    fn more(&mut self, closing: u8) -> Step<bool> {
        let byte = self.peek()?;
        if byte != b',' && byte != closing {
            return self.expected("a comma");
        }
        self.input.advance(1, 0);
        Ok(byte == b',')
    }

    fn key(&mut self) -> Step<Key> {
        let mut key = Key { bytes: [0; 16], length: 0 };
        // Copying a fixed length is quicker than copying the key's own.
        if self.peek()? == b'"'
            && let Some(bytes) = self.input.buffered()[1..].first_chunk::<16>()
            && let Some(length) = bytes.iter().position(|&byte| byte == b'"' || byte == b'\\')
            && bytes[length] == b'"'
        {
            key = Key { bytes: *bytes, length };
            self.input.advance(length + 2, 0);
        } else if let text = self.string()?
            && text.len() < key.bytes.len()
        {
            key.bytes[..text.len()].copy_from_slice(text);
            key.length = text.len();
        }
        if self.take(b':')? { Ok(key) } else { self.expected("a colon") }
    }

    /// Takes a `null`, if that comes next.
    pub fn take_null(&mut self) -> Step<bool> {
        Ok(self.peek()? == b'n' && self.word().map(|_| true)?)
    }

    /// Reads a string. `null` reads as an empty one.
    pub fn string(&mut self) -> Step<&[u8]> {
        if self.peek()? != b'"' {
            return if self.take_null()? { Ok(b"") } else { self.expected("a string") };
        }
        let (length, is_escaped) = self.string_length()?;
        let text = &self.input.advance(length, 0)[1..length - 1];
        if is_escaped && let Ok(text) = json_escape::unescape(text).decode_utf8() {
            self.unescaped = text.into_owned().into_bytes();
            return Ok(&self.unescaped);
        }
        Ok(text)
    }

    /// The length of the string that comes next, with its quotes, and whether it has escapes.
    #[inline]
    fn string_length(&mut self) -> Step<(usize, bool)> {
        let (mut searched, mut is_escaped) = (1, false);
        loop {
            let text = self.input.buffered();
            match text.get(searched..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
                Some(found) if text[searched + found] == b'"' => {
                    return Ok((searched + found + 1, is_escaped));
                }
                Some(found) => (searched, is_escaped) = (searched + found + 2, true),
                None => {
                    searched = searched.max(text.len());
                    if !self.input.fill()? {
                        return Err(Stop::CutOff);
                    }
                }
            }
        }
    }

    /// Reads a string, or a number as it is written.
    pub fn text(&mut self) -> Step<&[u8]> {
        if self.peek()? == b'"' { self.string() } else { self.word() }
    }

    /// Reads a number, which some writers put in quotes.
    #[inline]
    pub fn number(&mut self) -> Step<f64> {
        if let Some(number) = self.plain_digits() {
            return Ok(number as f64);
        }
        let quote = usize::from(self.peek()? == b'"');
        let length =
            if quote == 1 { self.string_length()?.0 } else { self.word_length("a number")? };
        let Some(number) = decimal(&self.input.buffered()[quote..length - quote]) else {
            return self.expected("a number");
        };
        self.input.advance(length, 0);
        Ok(number)
    }

    /// A whole number that is not negative.
    #[inline]
    pub fn index(&mut self) -> Step<u64> {
        if let Some(index) = self.plain_digits() {
            return Ok(index);
        }
        match self.number()? {
            number if number >= 0.0 && number.fract() == 0.0 => Ok(number as u64),
            _ => self.expected("the end of a whole number"),
        }
    }

    /// The fast path for a whole number that is directly followed by `,`, `]` or `}`.
    #[inline(always)]
    fn plain_digits(&mut self) -> Option<u64> {
        let text = self.input.buffered();
        let (number, rest @ [b',' | b']' | b'}', ..]) = leading_digits(text)? else { return None };
        self.input.advance(text.len() - rest.len(), 0);
        Some(number)
    }

    /// The length of the number, `true`, `false` or `null` that comes next.
    fn word_length(&mut self, what: &str) -> Step<usize> {
        self.peek()?;
        let text = self.input.peek(NUMBER_BYTES)?;
        match text.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte)) {
            None if text.len() < NUMBER_BYTES => Err(Stop::CutOff),
            None | Some(0) => self.expected(what),
            Some(length) => Ok(length),
        }
    }

    fn word(&mut self) -> Step<&[u8]> {
        let length = self.word_length("a value")?;
        Ok(self.input.advance(length, 0))
    }

    /// Passes over one value, however deeply it nests.
    pub fn skip(&mut self) -> Step {
        self.for_each_token(|_| {})
    }

    /// Appends the text of one value to `copy`.
    pub fn copy(&mut self, copy: &mut Vec<u8>) -> Step {
        self.for_each_token(|token| copy.extend_from_slice(token))
    }

    fn for_each_token(&mut self, mut each: impl FnMut(&[u8])) -> Step {
        let mut depth = 0usize;
        loop {
            let first = self.peek()?;
            let length = match first {
                b'"' => self.string_length()?.0,
                b'{' | b'[' => 1,
                b'}' | b']' | b',' | b':' if depth > 0 => 1,
                _ => self.word_length("a value")?,
            };
            depth = depth + usize::from(matches!(first, b'{' | b'['))
                - usize::from(matches!(first, b'}' | b']'));
            each(self.input.advance(length, 0));
            if depth == 0 {
                return Ok(());
            }
        }
    }
}
