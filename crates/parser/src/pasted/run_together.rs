//! Finds the lines again after a web page has flowed a report into one paragraph.

use crate::io::tokens::hundredths;

/// Whether the text holds a figure such as ` 0.25`, which no function's name does.
#[inline]
pub(crate) fn has_figure(text: &[u8]) -> bool {
    memchr::memchr_iter(b'.', text).any(|dot| {
        let digits = text[..dot].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let (before, figure) = text.split_at(dot - digits);
        before.ends_with(b" ") && matches!(hundredths(figure), Ok(([b' ' | b'%', ..], _)))
    })
}

/// Splits the text back into lines. At each space, `starts_line` gets the word before and the text
/// after, and says whether a line starts there.
pub(crate) fn pieces(
    text: &[u8],
    starts_line: fn(&[u8], &[u8]) -> bool,
) -> impl Iterator<Item = &[u8]> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let end = memchr::memchr_iter(b' ', rest).find(|&space| {
            let (before, after) = (&rest[..space], &rest[space + 1..]);
            let mut words = before.rsplit(|&byte| byte == b' ');
            let word = words.next().unwrap_or(before);
            // Do not split after an index such as `[4]` at the start of a line.
            let is_opening_index = word.starts_with(b"[") && words.next().is_none();
            !word.is_empty() && !is_opening_index && starts_line(word, after)
        });
        let piece = &rest[..end.unwrap_or(rest.len())];
        rest = rest.get(piece.len() + 1..).unwrap_or_default();
        (!piece.is_empty()).then_some(piece)
    })
}
