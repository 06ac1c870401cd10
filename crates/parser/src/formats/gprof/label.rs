//! The name column: `walk(Node*) (tree.cpp:12 @ 11b9) <cycle 1> [4]`.

use crate::io::tokens::{count, file_and_line, words};
use bstr::ByteSlice;

/// A function's number in the call graph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Index {
    pub number: u64,
    /// Whether it is printed as `(4)` and not `[4]`, which means that an option left its entry out.
    pub hidden: bool,
}

/// Where `-l` or `--inline-file-names` says that a symbol is.
#[derive(Debug, PartialEq)]
pub(super) struct Location<'a> {
    pub file: &'a [u8],
    pub line: u32,
    pub address: Option<u64>,
}

/// Splits off the trailing ` [4]` or ` (4)`.
#[inline]
pub fn split_index(label: &[u8]) -> Option<(&[u8], Index)> {
    let (close, rest) = label.split_last()?;
    let digits = rest.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let (rest, digits) = rest.split_at(rest.len() - digits);
    let (name, hidden) = match (rest, close) {
        ([name @ .., b' ' | b'\t', b'['], b']') => (name, false),
        ([name @ .., b' ' | b'\t', b'('], b')') => (name, true),
        _ => return None,
    };
    Some((name.trim_ascii_end(), Index { number: count(digits).ok()?.1, hidden }))
}

/// The name in a label that has lost its end; `None` if it may be that of a cycle.
pub(super) fn start_of_name(label: &[u8]) -> Option<&[u8]> {
    let is_index = |end: &[u8]| end.iter().all(u8::is_ascii_digit);
    match label.rsplit_once_str("[") {
        _ if label.starts_with(b"<") => None,
        Some((name, end)) if is_index(end) && name.ends_with(b" ") => Some(name.trim_ascii_end()),
        _ => Some(label),
    }
}

/// Takes off a trailing ` <cycle 1>`, in any language, and gives the cycle's number.
pub(super) fn split_cycle(label: &[u8]) -> (&[u8], Option<u32>) {
    match label.strip_suffix(b">").and_then(|label| label.rsplit_once_str("<")) {
        Some(([name @ .., b' '], marker)) if names_a_cycle(marker) => {
            let number = words(marker)
                .find_map(|word| count(word).ok())
                .map_or(0, |(_, number)| number as u32);
            (name.trim_ascii_end(), Some(number))
        }
        _ => (label, None),
    }
}

/// `<cycle 1 as a whole>`, in any language.
pub(super) fn is_whole_cycle(label: &[u8]) -> bool {
    matches!(label, [b'<', marker @ .., b'>'] if names_a_cycle(marker))
}

/// Whether `marker` is words and a number, like `cycle 1`. The template arguments of
/// `operator< <3>` and `operator<< <T, 3>` do not match.
fn names_a_cycle(marker: &[u8]) -> bool {
    words(marker).any(|word| word[0].is_ascii_digit())
        && words(marker).count() > 1
        && !marker.iter().any(|byte| b"<>(),:".contains(byte))
}

/// Splits off a trailing ` (tree.cpp:12)` or ` (tree.cpp:12 @ 11b9)`.
pub(super) fn split_location(label: &[u8]) -> Option<(&[u8], Location<'_>)> {
    let inside = label.strip_suffix(b")")?;
    if !inside.last()?.is_ascii_hexdigit() {
        return None;
    }
    let (name, place) = inside.split_at(opening_parenthesis(inside)?);
    let (place, address) = match place.split_once_str(" @ ") {
        Some((place, address)) => {
            (place, u64::from_str_radix(str::from_utf8(address).ok()?, 16).ok())
        }
        None => (place, None),
    };
    let (file, line) = file_and_line(&place[1..])?;
    Some((name.strip_suffix(b" ")?, Location { file, line, address }))
}

/// Finds the last unclosed `(`. A path may hold a closed pair, as in `Program Files (x86)`.
fn opening_parenthesis(text: &[u8]) -> Option<usize> {
    let mut closed = 0usize;
    memchr::memrchr2_iter(b'(', b')', text).find(|&at| {
        let is_open = text[at] == b'(' && closed == 0;
        closed = if text[at] == b')' { closed + 1 } else { closed.saturating_sub(1) };
        is_open
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_marker_is_told_from_template_arguments() {
        for (marker, number) in [("cycle 1", 1), ("3. ciklus", 3), ("chu kỳ 12", 12)] {
            assert_eq!(
                split_cycle(format!("f<3> <{marker}>").as_bytes()),
                (&b"f<3>"[..], Some(number))
            );
        }
        for name in ["operator< <3>", "operator<< <char, 3>", "operator< <unsigned __int128>"] {
            assert_eq!(split_cycle(name.as_bytes()), (name.as_bytes(), None));
        }
    }

    #[test]
    fn brackets_in_a_name_are_no_index_or_location() {
        for name in ["f(int (&) [3])", "g(int) [clone .constprop.0]", "h(ns::Vec3)", "k<(E)1>(1)"] {
            assert_eq!(split_index(name.as_bytes()), None);
            assert_eq!(split_location(name.as_bytes()), None);
        }
    }

    #[test]
    fn a_location_may_hold_parentheses() {
        let location = Location { file: b"C:/Apps (x86)/a.c", line: 12, address: Some(0x11b9) };
        let label = b"f(int) (C:/Apps (x86)/a.c:12 @ 11b9)";
        assert_eq!(split_location(label), Some((&b"f(int)"[..], location)));
    }
}
