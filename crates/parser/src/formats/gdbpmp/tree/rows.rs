//! The lines of a tree.

use bstr::ByteSlice;
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{eof, opt, verify};
use nom::sequence::{delimited, preceded};

use crate::io::tokens::{count, gap, hundredths, literal, skip_gap};

/// 100%, in hundredths.
pub(super) const WHOLE: u32 = 10_000;

pub(super) struct Header<'a> {
    pub number: u64,
    pub name: &'a [u8],
    pub samples: Option<u64>,
    /// Whether other text follows it on its line.
    pub has_unread_end: bool,
}

/// Parses the line that starts a thread's tree.
///
/// ```text
/// Thread: 3 (worker) - 1000 samples
/// Thread 991782 (worker) - 100 samples
/// Thread: 2===21792===worker
/// Thread: 3
/// ```
pub(super) fn header(line: &[u8]) -> Option<Header<'_>> {
    let (rest, (_, colon, (), number)) = (literal("Thread"), opt(literal(":")), gap, count)
        .parse_complete(skip_gap(line).trim_ascii_end())
        .ok()?;
    let mut lightweight_process = delimited(literal("==="), count, literal("==="));
    let (name, samples, end) = if let Ok((name, _)) = lightweight_process.parse_complete(rest) {
        (name, None, &b""[..])
    } else if rest.is_empty() && colon.is_some() {
        (rest, None, rest)
    } else {
        let rest = skip_gap(rest).strip_prefix(b"(")?;
        rest.rfind_iter(")").find_map(|at| {
            let unit = alt((literal("samples"), literal("sample")));
            let mut samples = delimited((gap, literal("-"), gap), count, (gap, unit));
            let (end, samples) = samples.parse_complete(&rest[at + 1..]).ok()?;
            Some((&rest[..at], Some(samples), end))
        })?
    };
    let name = if name == b"None" { b"" } else { name };
    Some(Header { number, name, samples, has_unread_end: !end.is_empty() })
}

pub(super) struct Row<'a> {
    pub prefix: &'a [u8],
    pub bars: u32,
    /// Its share of the thread, in hundredths of a percent.
    pub percent: u32,
    /// The name with any trailing space, which matters if the name continues on the next line.
    pub name: &'a [u8],
    /// Where the name starts in the line.
    pub name_column: usize,
}

/// Parses a row such as `  | | + 36.70% verify_checksum`.
#[inline]
pub(super) fn row(line: &[u8]) -> Option<Row<'_>> {
    let (prefix, rest) = line.split_at(memchr::memchr(b'+', line)?);
    let percent = verify(hundredths, |&percent| percent <= WHOLE.into());
    let (name, (percent, _)) =
        (preceded((literal("+"), gap), percent), literal("%")).parse_complete(rest).ok()?;
    let name = name.trim_ascii_start();
    Some(Row {
        prefix,
        bars: bars(prefix)?,
        percent: percent as u32,
        name,
        name_column: line.len() - name.len(),
    })
}

/// The number of bars, if the text is only bars and white space.
#[inline]
pub(super) fn bars(prefix: &[u8]) -> Option<u32> {
    let (mut bars, mut others) = (0, 0);
    // Byte-wide sums without branches compile to vector instructions.
    for chunk in prefix.chunks(255) {
        let (chunk_bars, chunk_others) = chunk.iter().fold((0u8, 0u8), |(bars, others), &byte| {
            (bars + u8::from(byte == b'|'), others | u8::from(byte != b'|' && byte > b' '))
        });
        bars += u32::from(chunk_bars);
        others |= chunk_others;
    }
    (others == 0).then_some(bars)
}

/// Whether a line that failed to parse as a row still starts like one, as `| | + 0.1` does.
pub(super) fn is_damaged(line: &[u8]) -> bool {
    // A lone `+` is an empty line in a patch.
    line.trim_ascii_end() != b"+"
        && (literal("+"), alt((eof.map(drop), (gap, count).map(drop))))
            .parse_complete(skip_gap(line).trim_ascii_end())
            .is_ok()
}

/// Whether a line end belongs between `word` and `rest`, in a tree that has lost its line ends.
pub(super) fn starts_line(word: &[u8], rest: &[u8]) -> bool {
    let opens_row =
        || (literal("+ "), hundredths, literal("%")).parse_complete(skip_gap(rest)).is_ok();
    rest.starts_with(b"Thread: ") || word.iter().any(|&byte| byte != b'|') && opens_row()
}
