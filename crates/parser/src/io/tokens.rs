//! Small parsers that the grammars of text reports share.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_while1};
use nom::combinator::verify;

/// A parser's result: the remaining text and the value. An error only means that nothing matched.
pub(crate) type Parsed<'a, T> = nom::IResult<&'a [u8], T, ()>;

pub(crate) const MISMATCH: nom::Err<()> = nom::Err::Error(());

/// White space, or the bar that tables and web pages put between cells.
#[inline]
pub(crate) fn is_gap(byte: u8) -> bool {
    byte <= b' ' || byte == b'|'
}

#[inline]
pub(crate) fn skip_gap(mut text: &[u8]) -> &[u8] {
    // Columns are padded with long runs of spaces, which are counted eight at a time.
    while let Some(chunk) = text.first_chunk() {
        let others = u64::from_le_bytes(*chunk) ^ u64::from_le_bytes([b' '; 8]);
        text = &text[others.trailing_zeros() as usize / 8..];
        if others != 0 {
            break;
        }
    }
    &text[text.iter().take_while(|&&byte| is_gap(byte)).count()..]
}

pub(crate) fn is_blank(line: &[u8]) -> bool {
    skip_gap(line).is_empty()
}

/// The space between two fields.
#[inline]
pub(crate) fn gap(text: &[u8]) -> Parsed<'_, ()> {
    let rest = skip_gap(text);
    if rest.len() < text.len() { Ok((rest, ())) } else { Err(MISMATCH) }
}

pub(crate) fn words(line: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    line.split(|&byte| is_gap(byte)).filter(|word| !word.is_empty())
}

/// Exactly this text.
#[inline]
pub(crate) fn literal<'a>(
    text: &'static str,
) -> impl Parser<&'a [u8], Output = &'a [u8], Error = ()> {
    tag(text.as_bytes())
}

/// A whole number that fits in 64 bits.
#[inline]
pub(crate) fn count(text: &[u8]) -> Parsed<'_, u64> {
    let (mut value, mut length) = (0u64, 0);
    while let Some(digit @ b'0'..=b'9') = text.get(length) {
        let next = value.checked_mul(10).and_then(|tens| tens.checked_add((digit - b'0').into()));
        value = next.ok_or(MISMATCH)?;
        length += 1;
    }
    if length > 0 { Ok((&text[length..], value)) } else { Err(MISMATCH) }
}

/// A whole number whose thousands may be set apart, as in `2,400,000`.
#[inline]
pub(crate) fn grouped_count(text: &[u8]) -> Parsed<'_, u64> {
    let (mut rest, mut value) = count(text)?;
    while let [b',' | b'\'', digits @ ..] = rest
        && let Ok((after, group)) = count(digits)
        && digits.len() - after.len() == 3
    {
        (rest, value) = (
            after,
            value.checked_mul(1000).and_then(|value| value.checked_add(group)).ok_or(MISMATCH)?,
        );
    }
    Ok((rest, value))
}

/// A number with a decimal point, such as `0.067` or `0.`, and how many digits follow that.
pub(crate) fn fixed_point(text: &[u8]) -> Parsed<'_, (f64, usize)> {
    let (digits, (whole, _)) = (count, alt((literal("."), literal(",")))).parse_complete(text)?;
    let (rest, part) = count(digits).unwrap_or((digits, 0));
    let places = digits.len() - rest.len();
    let scale = 10f64.powi(places.min(20) as i32);
    Ok((rest, ((whole as f64 * scale + part as f64) / scale, places)))
}

/// Hexadecimal digits.
#[inline]
pub(crate) fn hexadecimal(text: &[u8]) -> Parsed<'_, &[u8]> {
    // `is_ascii_hexdigit` branches on whether it is a letter, which in an address cannot be foreseen.
    take_while1(|byte: u8| (byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 6))
        .parse_complete(text)
}

/// Whether the text is an address such as `0x7f3a10`, and nothing else.
pub(crate) fn is_address(text: &[u8]) -> bool {
    matches!(text.strip_prefix(b"0x").map(hexadecimal), Some(Ok(([], _))))
}

/// How many columns an indentation fills, where an editor may have turned spaces into tabs.
#[inline]
pub(crate) fn width(prefix: &[u8]) -> u32 {
    if memchr::memchr(b'\t', prefix).is_none() {
        return prefix.len() as u32;
    }
    prefix
        .iter()
        .fold(0, |column, &byte| if byte == b'\t' { (column / 8 + 1) * 8 } else { column + 1 })
}

/// Splits `name (details)` at the parenthesis that the last one closes, if a space is before that.
pub(crate) fn split_parentheses(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (inside, mut depth) = (text.strip_suffix(b")")?, 1);
    let open = inside.iter().rposition(|&byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth == 0
    })?;
    (open == 0 || inside[open - 1] == b' ')
        .then(|| (inside[..open].trim_ascii_end(), &inside[open + 1..]))
}

/// Parses `12.34` or `12.3` as hundredths. Some C libraries follow the locale and print `12,34`.
#[inline]
pub(crate) fn hundredths(text: &[u8]) -> Parsed<'_, u64> {
    // The bound keeps sums and products of a few figures from overflowing.
    let (rest, whole) = verify(grouped_count, |&whole| whole < 1 << 46).parse_complete(text)?;
    let digit = |byte: &u8| u64::from(byte - b'0');
    match rest {
        [b'.' | b',', tenths @ b'0'..=b'9', last @ b'0'..=b'9', rest @ ..] => {
            Ok((rest, whole * 100 + digit(tenths) * 10 + digit(last)))
        }
        [b'.' | b',', tenths @ b'0'..=b'9', rest @ ..] => {
            Ok((rest, whole * 100 + digit(tenths) * 10))
        }
        _ => Err(MISMATCH),
    }
}

/// Splits `solver.c:12` into the file and the line number.
pub(crate) fn file_and_line(text: &[u8]) -> Option<(&[u8], u32)> {
    let digits = text.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    match text.split_at(text.len() - digits) {
        ([file @ .., b':'], line) if !file.is_empty() => {
            Some((file, count(line).ok()?.1.try_into().ok()?))
        }
        _ => None,
    }
}
