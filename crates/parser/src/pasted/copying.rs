//! Undoes what copying did to a text as a whole, in front of every reader.

use std::cell::LazyCell;

use bstr::ByteSlice;
use callsight_profile::Profile;

use super::characters::Cleaner;
use super::shared_margin::SharedMargin;
use super::{MOST_MARGINS, html, listing, margins};
use crate::Error;
use crate::io::Lines;

/// How many leading bytes are examined to recognise a text.
pub(crate) const HEAD: usize = 64 << 10;

pub(crate) type TextReader = fn(&mut Lines) -> Result<Vec<Profile>, Error>;

/// Gives the reader for text that starts with some lines, if it knows the format.
type Detector = fn(&[u8]) -> Option<TextReader>;

/// Hands `read` the text with ordinary line ends, and without the markup of a web page or the numbers of a listing.
pub(crate) fn as_plain_text(lines: &mut Lines, read: TextReader) -> Result<Vec<Profile>, Error> {
    let head = lines.peek(HEAD)?;
    let count = |byte| memchr::memchr_iter(byte, head).count();
    if count(b'\r') > 2 * count(b'\n') {
        as_plain_text(&mut with_line_feeds(lines), read)
    } else if html::claims(head) {
        without_numbers(&mut Lines::new(&html::text(lines)?[..]), read)
    } else {
        without_numbers(lines, read)
    }
}

fn without_numbers(lines: &mut Lines, read: TextReader) -> Result<Vec<Profile>, Error> {
    let Some(separator) = listing::separator(lines.peek(HEAD)?) else { return read(lines) };
    read(&mut line_by_line(lines, |line, text| {
        text.extend_from_slice(listing::split(line, separator).map_or(line, |(_, rest)| rest))
    }))
}

/// The text with each line replaced by what `rewrite` appends for it.
fn line_by_line<'a>(
    lines: &'a mut Lines,
    mut rewrite: impl FnMut(&[u8], &mut Vec<u8>) + 'a,
) -> Lines<'a> {
    lines.rewritten(move |lines, text| {
        let Some((line, is_ended)) = lines.next_with_ending()? else { return Ok(false) };
        rewrite(line, text);
        text.extend(is_ended.then_some(b'\n'));
        Ok(true)
    })
}

/// Ends lines with a line feed where they end with a carriage return, as on the classic Mac OS.
fn with_line_feeds<'a>(lines: &'a mut Lines) -> Lines<'a> {
    let mut previous = 0;
    lines.rewritten(move |lines, text| {
        let length = lines.peek(HEAD)?.len();
        for &byte in lines.advance(length, 0) {
            if (std::mem::replace(&mut previous, byte), byte) != (b'\r', b'\n') {
                text.push(if byte == b'\r' { b'\n' } else { byte });
            }
        }
        Ok(length > 0)
    })
}

/// What to take off each line.
#[derive(Clone, Copy)]
enum Margin<'a> {
    /// This many of the known kinds.
    Known(usize),
    /// The shared margin, up to this end.
    Shared(&'a SharedMargin, usize),
}

/// Reads a format that fills the whole text, if one of `detectors` knows its start once that is freed of
/// colours and margins. Each gets every margin before the next gets any. Text that has neither goes to the reader as it is.
#[inline(never)]
pub(crate) fn read_whole(
    lines: &mut Lines,
    detectors: &[Detector],
) -> Result<Option<Vec<Profile>>, Error> {
    let (head, mut cleaner) = (lines.peek_lines(HEAD)?, Cleaner::default());
    let cleaned: Vec<Vec<u8>> = head.lines().map(|line| cleaner.clean(line).to_vec()).collect();
    let is_clean = head.lines().eq(cleaned.iter().map(|line| &line[..]));
    let shared = LazyCell::new(|| SharedMargin::of(&cleaned.join(&b'\n')));
    // A known margin comes off first, or folded stacks would take it for a part of their first name.
    let known = known_margins(cleaned.iter().map(|line| &line[..]).collect());
    let margins = || {
        let shared = std::iter::once(&shared)
            .flat_map(|shared| shared.ends.iter().map(|&end| Margin::Shared(shared, end)));
        (0..=known).rev().map(Margin::Known).chain(shared)
    };
    for detect in detectors {
        for margin in margins() {
            let head =
                cleaned.iter().map(|line| margin.strip(line)).collect::<Vec<_>>().join(&b'\n');
            let Some(read) = detect(&head) else { continue };
            if is_clean && matches!(margin, Margin::Known(0)) {
                return read(lines).map(Some);
            }
            let rewrite = |line: &[u8], text: &mut Vec<u8>| {
                text.extend_from_slice(margin.strip(cleaner.clean(line)))
            };
            return read(&mut line_by_line(lines, rewrite)).map(Some);
        }
    }
    Ok(None)
}

impl Margin<'_> {
    fn strip(self, line: &[u8]) -> &[u8] {
        match self {
            Self::Known(count) => {
                (0..count).fold(line, |line, _| margins::strip(line).unwrap_or(line))
            }
            Self::Shared(shared, end) => shared.strip(line, end).unwrap_or(line),
        }
    }
}

/// How many margins of known kinds lie before each line of an unbroken run that makes up most of the text.
fn known_margins(mut lines: Vec<&[u8]>) -> usize {
    let peel = |_: &usize| {
        lines.retain(|line| !line.trim_ascii().is_empty());
        // Such a run takes in the middle line.
        if lines.get(lines.len() / 2).is_none_or(|line| margins::strip(line).is_none()) {
            return false;
        }
        let stripped: Vec<_> = lines.iter().map(|line| margins::strip(line)).collect();
        let run = stripped.split(Option::is_none).max_by_key(|run| run.len()).unwrap_or_default();
        let is_shared = run.len() * 2 > lines.len();
        lines = run.iter().flatten().copied().collect();
        is_shared
    };
    (0..MOST_MARGINS).take_while(peel).count()
}
