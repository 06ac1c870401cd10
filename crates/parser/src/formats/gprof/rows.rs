//! The rows of a report, told apart by shape alone. Fields are split at white space, never by
//! position, and every figure is in hundredths.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::take_till;
use nom::combinator::{eof, opt, verify};
use nom::multi::many0_count;
use nom::sequence::{preceded, terminated};

use super::label::{Index, split_index, start_of_name};
use crate::io::tokens::{
    MISMATCH, Parsed, count, gap, grouped_count, hundredths, is_gap, literal, skip_gap,
};
use crate::pasted::is_whole_name;

pub(super) enum Row<'a> {
    Flat(Flat, &'a [u8]),
    Primary(Primary, &'a [u8]),
    Relative(Relative, &'a [u8]),
    /// `<spontaneous>`, in any language.
    Spontaneous,
    /// The dashes after an entry.
    Rule,
    /// A line of the index by name, which repeats what the graph says.
    Index,
}

/// The figures of one row of the flat profile.
#[derive(Clone, Copy)]
pub(super) struct Flat {
    pub percent: u64,
    pub cumulative: u64,
    /// Self time, or `None` for `-nan`.
    pub own: Option<u64>,
    pub calls: Option<u64>,
    /// Self and total time per call, in the unit of the column heads.
    pub per_call: Option<(u64, u64)>,
}

/// The line of the function that an entry is about.
#[derive(Clone, Copy)]
pub(super) struct Primary {
    pub percent: u64,
    pub index: Index,
    pub times: Option<Times>,
    pub calls: Option<u64>,
    pub self_calls: u64,
}

/// A caller above a primary line, or a callee or cycle member below it.
#[derive(Clone, Copy)]
pub(super) struct Relative {
    pub index: Index,
    pub times: Option<Times>,
    pub calls: u64,
    /// The callee's total number of calls: the `5` of `3/5`.
    pub out_of: Option<u64>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Times {
    pub own: u64,
    pub children: u64,
}

impl Times {
    pub fn total(self) -> u64 {
        self.own.saturating_add(self.children)
    }
}

/// The line without padding, and without the outer bars of a Markdown table.
#[inline]
pub(super) fn trim(line: &[u8]) -> &[u8] {
    match skip_gap(line).trim_ascii_end() {
        [text @ .., b'|'] if line.trim_ascii_start().starts_with(b"|") => text.trim_ascii_end(),
        text => text,
    }
}

/// Reads a trimmed line.
#[inline]
pub(super) fn row(text: &[u8]) -> Option<Row<'_>> {
    match text {
        [b'[', ..] => primary(text).or_else(|| index_line(text)),
        [b'(', ..] => index_line(text),
        [b'-', b'-', b'-', ..] => text.iter().all(|&byte| byte == b'-').then_some(Row::Rule),
        [b'<', word @ .., b'>'] => {
            let is_word =
                word.iter().all(|&byte| byte.is_ascii_alphabetic() || byte == b' ' || byte > 127);
            is_word.then_some(Row::Spontaneous)
        }
        _ => relative(text).or_else(|| flat(text)),
    }
}

/// Whether a trimmed line that failed to parse as a row still starts like one.
pub(super) fn is_damaged(text: &[u8]) -> bool {
    let as_primary = preceded(leading_index, hundredths).map(drop);
    let as_figures = alt(((figure, count).map(drop), (hundredths, eof).map(drop)));
    alt((as_primary, as_figures)).parse_complete(text).is_ok()
}

/// Whether a trimmed line that is no row could become one with more text.
pub(super) fn may_start_row(text: &[u8]) -> bool {
    is_damaged(text) || (count, alt((gap, eof.map(drop)))).parse_complete(text).is_ok()
}

/// A time or percent and the gap after it; `None` for what a division by zero prints.
#[inline]
fn figure(text: &[u8]) -> Parsed<'_, Option<u64>> {
    terminated(alt((hundredths.map(Some), no_figure)), gap).parse_complete(text)
}

/// Parses `-nan`, `inf` or Windows' `-1.#J` as `None`, and a negative zero as 0.
#[cold]
fn no_figure(text: &[u8]) -> Parsed<'_, Option<u64>> {
    let (rest, word) = take_till(is_gap).parse_complete(text.strip_prefix(b"-").unwrap_or(text))?;
    match word {
        b"0.0" | b"0.00" => Ok((rest, Some(0))),
        b"nan" | b"NaN" | b"nan(ind)" | b"inf" | b"Inf" | [b'1', b'.', b'#' | b'$', ..] => {
            Ok((rest, None))
        }
        _ => Err(MISMATCH),
    }
}

#[inline]
fn times(text: &[u8]) -> Parsed<'_, Option<Times>> {
    let (rest, (own, children)) = (figure, figure).parse_complete(text)?;
    Ok((rest, own.map(|own| Times { own, children: children.unwrap_or(0) })))
}

/// The rest of a row as a name. `None` if it is empty, or looks like another figure or an index.
#[inline]
fn name(rest: &[u8]) -> Option<&[u8]> {
    match rest {
        // Objective-C's `-[View draw:]`.
        [b'-' | b'+', b'[', ..] => Some(rest),
        [] | [b'0'..=b'9' | b'-' | b'+' | b'/' | b'%', ..] | [b'[', b'0'..=b'9', ..] => None,
        [b'`', code @ .., b'`'] => Some(code),
        _ => Some(rest),
    }
}

/// Parses a row of the flat profile.
///
/// ```text
/// 75.00      0.30     0.30       12    25.00    25.00  mix(int, char*)
/// 25.00      0.40     0.10                             main
/// 66.7      74.36    74.36        0  100.00%           _mcount [1]
/// ```
fn flat(text: &[u8]) -> Option<Row<'_>> {
    let share = terminated(hundredths, (literal("%"), gap));
    let per_call = alt((
        (figure, figure).map(|(own, total)| own.zip(total)),
        share.map(|_| None),
        figure.map(|_| None),
    ));
    let called = (terminated(grouped_count, gap), opt(per_call));
    // People who make a table of the rows type something into its empty cells.
    let empty_cells = many0_count((
        alt((literal("n/a"), literal("N/A"), literal("NA"), literal("--"), literal("-"))),
        gap,
    ));
    let (rest, (percent, cumulative, own, called, _)) =
        (figure, figure, figure, opt(called), empty_cells).parse_complete(text).ok()?;
    let row = Flat {
        percent: percent.unwrap_or(0),
        cumulative: cumulative.unwrap_or(0),
        own,
        calls: called.map(|(calls, _)| calls),
        per_call: called.and_then(|(_, per_call)| per_call?),
    };
    Some(Row::Flat(row, name(rest).filter(|name| is_whole_name(name))?))
}

/// Parses an index such as `[4] `. Gives `None` for `[12001 `, which was cut to six columns.
fn leading_index(text: &[u8]) -> Parsed<'_, Option<Index>> {
    let (rest, (_, number, close, ())) =
        (literal("["), count, opt(literal("]")), gap).parse_complete(text)?;
    Ok((rest, close.map(|_| Index { number, hidden: false })))
}

/// Parses the primary line of a call graph entry.
///
/// ```text
/// [4]     33.3    0.02    0.01       1+9       walk [4]
/// [1]    100.0    0.00    0.06                 main [1]
/// ```
fn primary(text: &[u8]) -> Option<Row<'_>> {
    let called = terminated((grouped_count, opt(preceded(literal("+"), grouped_count))), gap);
    let (rest, (leading, percent, times, called)) =
        (leading_index, figure, times, opt(called)).parse_complete(text).ok()?;
    let label = name(rest)?;
    // A long line may have lost its end to the width of a terminal.
    let (label, index) = split_index(label)
        .or_else(|| Some((start_of_name(label).filter(|name| is_whole_name(name))?, leading?)))?;
    let self_calls = called.and_then(|(_, self_calls)| self_calls).unwrap_or(0);
    let calls = called.map(|(calls, _)| calls);
    Some(Row::Primary(
        Primary { percent: percent.unwrap_or(0), index, times, calls, self_calls },
        label,
    ))
}

/// Parses the line of a caller, a callee or a cycle member.
///
/// ```text
/// 0.02    0.01       3/5           main [1]
///                    9             walk [4]
/// 0.03    0.00      13+2           pong <cycle 1> [3]
/// ```
#[inline]
fn relative(text: &[u8]) -> Option<Row<'_>> {
    let (text, index) = split_index(text)?;
    let out_of = preceded(literal("/"), grouped_count).map(Some);
    let self_calls = (literal("+"), grouped_count).map(|_| None);
    let (rest, (times, calls, out_of, ())) =
        (opt(times), grouped_count, opt(alt((out_of, self_calls))), gap)
            .parse_complete(text)
            .ok()?;
    let row = Relative { index, times: times.flatten(), calls, out_of: out_of.flatten() };
    Some(Row::Relative(row, name(rest)?))
}

/// Parses a line of the index by name, such as `[3] mix(int, char*)     (5) walk`.
fn index_line(text: &[u8]) -> Option<Row<'_>> {
    let close = alt((literal("]"), literal(")")));
    let (rest, _) =
        (verify(count, |&index| index > 0), close, gap).parse_complete(&text[1..]).ok()?;
    name(rest).map(|_| Row::Index)
}

/// Whether a line end belongs between `word` and `rest`, in a report that has lost its line ends.
pub(super) fn starts_line(word: &[u8], rest: &[u8]) -> bool {
    const OPENINGS: [&str; 9] = [
        "---",
        "<spontaneous>",
        "% cumulative",
        "% the",
        "Flat profile",
        "Each sample",
        "Call graph",
        "granularity:",
        "index %",
    ];
    let is_figure = |text| matches!(hundredths(text), Ok(([b' ', ..], _)));
    let opens_primary = |text| matches!(leading_index(text), Ok((rest, _)) if is_figure(rest));
    let is_count = |word| {
        matches!(count(word), Ok(([] | [b'/' | b'+', ..], _)) | Ok(([b'.', _, _] | [b'.', _], _)))
    };
    let three_figures = |text| (figure, figure, figure).parse_complete(text).is_ok();
    if word.starts_with(b"---")
        || word == b"<spontaneous>"
        || OPENINGS.iter().any(|opening| rest.starts_with(opening.as_bytes()))
    {
        true
    } else if matches!(word, [b'[' | b'(', b'0'..=b'9', .., b']' | b')']) {
        opens_primary(rest) || count(rest).is_ok()
    } else {
        !is_count(word) && (three_figures(rest) || word == b"name")
    }
}
