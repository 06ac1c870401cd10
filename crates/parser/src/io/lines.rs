//! Splits a stream into lines without copying them.

use std::io::{self, Cursor, Read};

use callsight_profile::Limit;

use crate::Error;

const BLOCK: usize = 256 << 10;

/// A buffered reader of lines. They are meant to be UTF-8, but may hold invalid bytes.
pub(crate) struct Lines<'a> {
    input: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// The last line returned starts at `previous`; `start..end` is not yet returned.
    previous: usize,
    start: usize,
    end: usize,
    at_end: bool,

    number: u64,
}

impl<'a> Lines<'a> {
    pub fn new(input: impl Read + 'a) -> Self {
        let (input, buffer) = (Box::new(input), vec![0; BLOCK]);
        Self { input, buffer, previous: 0, start: 0, end: 0, at_end: false, number: 0 }
    }

    /// The next line, without its line end.
    #[inline]
    pub fn next(&mut self) -> Result<Option<&[u8]>, Error> {
        let (length, ending) = match short_line_end(self.buffered()) {
            Some(length) => (length, 1),
            None => self.measure_line()?,
        };
        if length + ending == 0 {
            return Ok(None);
        }
        self.previous = self.start;
        self.start += length + ending;
        self.number += 1;
        let line = &self.buffer[self.previous..self.previous + length];
        Ok(Some(line.strip_suffix(b"\r").unwrap_or(line)))
    }

    /// Buffers all of the next line. Returns its length, and that of its line feed.
    #[inline(never)]
    fn measure_line(&mut self) -> Result<(usize, usize), Error> {
        let mut searched = 0;
        loop {
            if let Some(found) = memchr::memchr(b'\n', &self.buffered()[searched..]) {
                return Ok((searched + found, 1));
            }
            searched = self.buffered().len();
            if !self.fill()? {
                return Ok((searched, 0));
            }
        }
    }

    /// Makes `next` return its last line again. Call it only straight after `next` gave a line.
    pub fn put_back(&mut self) {
        self.start = self.previous;
        self.number -= 1;
    }

    /// The number of the last line returned, counted from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The next line, and whether it has a line end. One without may have been cut short.
    #[inline]
    pub fn next_with_ending(&mut self) -> Result<Option<(&[u8], bool)>, Error> {
        let Some(length) = self.next()?.map(<[u8]>::len) else { return Ok(None) };
        let line = &self.buffer[self.previous..self.start];
        Ok(Some((&line[..length], line.len() > length)))
    }

    /// The next `length` bytes, or all that remain, whatever the size of the input's chunks.
    pub fn peek(&mut self, length: usize) -> Result<&[u8], Error> {
        while self.end - self.start < length && self.fill()? {}
        Ok(&self.buffer[self.start..self.end.min(self.start + length)])
    }

    /// The same, and on to the end of the line in which those bytes end.
    pub fn peek_lines(&mut self, length: usize) -> Result<&[u8], Error> {
        let mut searched = self.peek(length)?.len().saturating_sub(1);
        loop {
            if let Some(found) = memchr::memchr(b'\n', &self.buffered()[searched..]) {
                return Ok(&self.buffered()[..=searched + found]);
            }
            searched = self.buffered().len();
            if !self.fill()? {
                return Ok(self.buffered());
            }
        }
    }

    /// A stream of what `rewrite` makes of this one. Each call takes some input and appends to the
    /// output, and the stream ends when one returns false.
    pub fn rewritten<'b>(
        &'b mut self,
        mut rewrite: impl FnMut(&mut Self, &mut Vec<u8>) -> Result<bool, Error> + 'b,
    ) -> Lines<'b> {
        let rewrite = move |output: &mut Vec<u8>| rewrite(self, output);
        Lines::new(Rewritten { rewrite, output: Cursor::default() })
    }

    /// The bytes that have been read and not yet returned.
    #[inline]
    pub fn buffered(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// The whole lines among the first `length` of those bytes.
    pub fn buffered_lines(&self, length: usize) -> &[u8] {
        let text = &self.buffered()[..length.min(self.end - self.start)];
        &text[..memchr::memrchr(b'\n', text).map_or(0, |end| end + 1)]
    }

    /// Passes over and returns `length` buffered bytes, which hold `line_ends` line ends.
    #[inline]
    pub fn advance(&mut self, length: usize, line_ends: u64) -> &[u8] {
        self.start += length;
        self.number += line_ends;
        &self.buffer[self.start - length..self.start]
    }

    /// Reads more input into the buffer. Returns whether there was any.
    pub fn fill(&mut self) -> Result<bool, Error> {
        if self.at_end {
            return Ok(false);
        }
        if self.end - self.start > Limit::LINE_BYTES {
            return Err(Limit::LineLength.into());
        }
        if self.end == self.buffer.len() {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.previous, self.start, self.end) = (0, 0, self.end - self.start);
            if self.end > self.buffer.len() / 2 {
                self.buffer.resize((self.buffer.len() * 2).min(Limit::LINE_BYTES + BLOCK), 0);
            }
        }
        let read = self.input.read(&mut self.buffer[self.end..])?;
        self.end += read;
        self.at_end = read == 0;
        Ok(!self.at_end)
    }
}

/// How many bytes of `text` come before its first line feed.
#[inline(always)]
pub(crate) fn line_length(text: &[u8]) -> usize {
    short_line_end(text).or_else(|| memchr::memchr(b'\n', text)).unwrap_or(text.len())
}

/// The position of a line feed in the first 16 bytes. Most lines of some formats end before `memchr` would
/// have got going.
#[inline(always)]
fn short_line_end(text: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    for (at, word) in [0, 8].into_iter().zip(text.as_chunks().0) {
        let zeroed = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'\n'));
        let found = zeroed.wrapping_sub(ONES) & !zeroed & (ONES << 7);
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize / 8);
        }
    }
    None
}

impl Read for Lines<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        match self.buffered().len().min(into.len()) {
            0 => self.input.read(into),
            length => self.advance(length, 0).read(into),
        }
    }
}

struct Rewritten<F> {
    rewrite: F,
    output: Cursor<Vec<u8>>,
}

impl<F: FnMut(&mut Vec<u8>) -> Result<bool, Error>> Read for Rewritten<F> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.output.position() == self.output.get_ref().len() as u64 {
            self.output.set_position(0);
            let output = self.output.get_mut();
            output.clear();
            while output.len() < into.len() && (self.rewrite)(output)? {}
        }
        self.output.read(into)
    }
}
