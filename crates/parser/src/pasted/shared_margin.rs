//! Learns a margin of no known kind, such as `node3/rank0>` or `I0302 main.cc:55] `, from what the
//! lines of a text share. Numbers may differ from line to line.

use bstr::ByteSlice;

use super::listing;
use crate::io::leading_digits;

/// Stands in a shape for any number, with the spaces that pad it.
const NUMBER: u8 = b'0';
const LONGEST: usize = 120;
/// Fewer lines can start alike by chance.
const FEWEST_LINES: usize = 3;

/// What most lines start with. A report's own rows can start alike too, so it is not known where the
/// margin ends, and the readers try each place.
#[derive(Default)]
pub(super) struct SharedMargin {
    shape: Vec<u8>,
    /// The lengths of `shape` at which a margin can end, the shortest first.
    pub ends: Vec<usize>,
}

impl SharedMargin {
    pub fn of(head: &[u8]) -> Self {
        let lines = || head.lines().map(<[u8]>::trim_ascii_end).filter(|line| !line.is_empty());
        let mut shapes: Vec<Vec<u8>> = lines()
            .map(|line| shape_of(line).map(|(byte, _)| byte).take(LONGEST).collect())
            .collect();
        shapes.sort_unstable();
        // A start that half of the lines share is that of the middle one.
        let Some(middle) = shapes.get(shapes.len() / 2).filter(|_| shapes.len() >= FEWEST_LINES)
        else {
            return Self::default();
        };
        let is_shared = |start: &[u8]| {
            let first = shapes.partition_point(|shape| &shape[..] < start);
            shapes[first..].partition_point(|shape| shape.starts_with(start)) * 2 > shapes.len()
        };
        let (steps, all) = listing::steps(head, "");
        // The 0 of `db-0` or `host:0` is part of the margin.
        let cuts_number = |end: usize| {
            let mut numbers = lines()
                .filter_map(|line| after(&middle[..end], line))
                .map(|rest| Some(leading_digits(rest)?.0));
            numbers
                .next()
                .is_some_and(|first| first.is_some() && numbers.all(|number| number == first))
        };
        let can_end = |&end: &usize| {
            let is_word = middle[..end].iter().any(u8::is_ascii_alphabetic)
                && lines()
                    .any(|line| matches!(after(&middle[..end], line), Some([b' ' | b'\t', ..])));
            b":|>])-".contains(&middle[end - 1]) && !cuts_number(end)
                || is_word && middle[end - 1] != b' '
                || end == 1 && steps * 2 > all
        };
        let ends = (1..=middle.len())
            .take_while(|&end| is_shared(&middle[..end]))
            .filter(can_end)
            .take(12)
            .collect();
        Self { shape: middle.clone(), ends }
    }

    /// The line without the margin that ends at `end`, and without one space after it.
    pub fn strip<'a>(&self, line: &'a [u8], end: usize) -> Option<&'a [u8]> {
        let rest = after(&self.shape[..end], line)?;
        Some(rest.strip_prefix(b" ").or(rest.strip_prefix(b"\t")).unwrap_or(rest))
    }
}

/// The rest of a line that starts with `shape`.
fn after<'a>(shape: &[u8], line: &'a [u8]) -> Option<&'a [u8]> {
    let mut own = shape_of(line);
    shape
        .iter()
        .try_fold(line, |_, &expected| Some(own.next().filter(|&(byte, _)| byte == expected)?.1))
}

/// Each byte of a line's shape, with the rest of the line after it.
fn shape_of(mut line: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let padding = line.iter().take(8).take_while(|&&byte| byte == b' ').count();
        let digits = line[padding..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (byte, length) =
            if digits > 0 { (NUMBER, padding + digits) } else { (*line.first()?, 1) };
        line = &line[length..];
        Some((byte, line))
    })
}
