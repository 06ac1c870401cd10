//! The lines of the callgrind format.

use crate::io::leading_digits;

/// Parses `4096` or `0x1000`, and returns the rest of the text too.
#[inline(always)]
pub fn number(text: &[u8]) -> Option<(u64, &[u8])> {
    match text {
        [b'0', b'x', digits @ ..] => hexadecimal(digits),
        _ => leading_digits(text),
    }
}

#[inline(never)]
fn hexadecimal(digits: &[u8]) -> Option<(u64, &[u8])> {
    let parsed: nom::IResult<_, _, ()> = nom::character::complete::hex_digit1(digits);
    let (rest, digits) = parsed.ok()?;
    Some((u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?, rest))
}

/// Skips to the next field. `None` if `rest` is neither empty nor starts with white space.
#[inline]
fn next_field(rest: &[u8]) -> Option<&[u8]> {
    rest.first().is_none_or(u8::is_ascii_whitespace).then(|| rest.trim_ascii_start())
}

/// Parses a position: `183379`, `0x14090`, or `+9`, `-2` or `*`, which are relative to `last`.
#[inline]
pub fn position(text: &[u8], last: u64) -> Option<(u64, &[u8])> {
    let (value, rest) = match text.split_first()? {
        (b'*', rest) => (last, rest),
        (b'+', rest) => number(rest).map(|(step, rest)| (last.wrapping_add(step), rest))?,
        (b'-', rest) => number(rest).map(|(step, rest)| (last.wrapping_sub(step), rest))?,
        _ => number(text)?,
    };
    Some((value, next_field(rest)?))
}

/// Parses costs such as `12 0 . 9`, and appends them to `costs`. Cachegrind writes zero as a dot,
/// and Xdebug writes freed memory as a negative cost.
#[inline]
pub fn costs(mut text: &[u8], costs: &mut Vec<f64>) -> Option<()> {
    while let Some((first, after)) = text.split_first() {
        let (cost, rest) = match first {
            b'.' => (0.0, after),
            b'-' => number(after).map(|(cost, rest)| (-(cost as f64), rest))?,
            _ => number(text).map(|(cost, rest)| (cost as f64, rest))?,
        };
        costs.push(cost);
        text = next_field(rest)?;
    }
    Some(())
}

/// Splits off a name's alias. `(12) main` defines one, `(12)` uses it, and `main` has none.
#[inline(always)]
pub fn alias_and_name(text: &[u8]) -> (Option<u64>, &[u8]) {
    let text = text.trim_ascii();
    match text.strip_prefix(b"(").and_then(number) {
        Some((alias, [b')', name @ ..])) => (Some(alias), name.trim_ascii_start()),
        _ => (None, text),
    }
}

/// Splits `fn=(12) main` or `events: Ir Dr` into key, separator and value.
#[inline]
pub fn keyed(line: &[u8]) -> Option<(&[u8], u8, &[u8])> {
    let end = line.iter().position(|byte| !byte.is_ascii_alphabetic())?;
    (end > 0 && matches!(line[end], b'=' | b':'))
        .then(|| (&line[..end], line[end], &line[end + 1..]))
}

pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}
