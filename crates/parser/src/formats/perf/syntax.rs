//! The lines of `perf script`. Which fields they have depends on the recording and on `-F`.

use bstr::ByteSlice;
use nom::bytes::complete::{tag, take_while1};
use nom::character::complete::{char, hex_digit1, i64, space0, space1, u32};
use nom::combinator::{all_consuming, eof, opt};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use crate::io::tokens::split_parentheses;
use crate::io::{leading_digits, whole_number};
use crate::pasted::is_whole_name;

type Parsed<'a, T> = IResult<&'a [u8], T, ()>;

/// The line that starts a sample.
#[derive(Debug, Default, PartialEq)]
pub struct Header<'a> {
    pub command: &'a [u8],
    pub thread: Option<u64>,
    /// In seconds.
    pub time: Option<f64>,
    pub period: Option<u64>,
    pub event: &'a [u8],
    /// A tracepoint's arguments, or the sampled frame of a recording without stacks.
    rest: &'a [u8],
    /// Whether this is surely a header: it has a time, or an event after a number. Any other text
    /// would also parse, as a command.
    pub certain: bool,
    /// Whether something that is no number stands where the period belongs.
    pub has_bad_period: bool,
}

impl<'a> Header<'a> {
    /// The sampled frame's text, if the header has one. It comes last: `-F +addr` puts a data
    /// address of the same form before it.
    pub fn frame_text(&self) -> Option<&'a [u8]> {
        let rest = without_fields(self.rest);
        if !rest.ends_with(b")") {
            return has_padded_address(rest).then_some(rest);
        }
        let tails = std::iter::successors(Some(rest), |text| Some(first_word(text).1));
        let padded =
            tails.take_while(|text| !text.is_empty()).filter(|text| has_padded_address(text));
        padded.last().or_else(|| frame(rest).map(|_| rest))
    }
}

/// Parses `Web Content 4242/4250 [003] U 6403.120599:    1001001 cpu-clock:ppp: `.
///
/// A command can hold spaces, digits and colons, so fields are found outwards from the time.
pub fn header(line: &[u8]) -> Header<'_> {
    let mut header = Header::default();
    let mut before = line;
    if let Some((start, after)) = find_word(line, |_, word, _| is_time(word)) {
        header.time = seconds(&line[start.len()..line.len() - after.len()]);
        let (word, following) = first_word(after);
        header.period = whole_number(word);
        header.has_bad_period = header.period.is_none()
            && !word.ends_with(b":")
            && first_word(following).0.ends_with(b":");
        header.rest = if header.period.is_some() { following } else { after };
        if let (word, following) = first_word(header.rest)
            && let Some(event) = word.strip_suffix(b":")
        {
            (header.event, header.rest) = (event, following);
        }
        (before, header.certain) = (start, true);
    } else {
        if let Some((start, after)) = find_word(line, is_event) {
            let word = first_word(&line[start.len()..]).0;
            (before, header.event, header.rest) = (start, &word[..word.len() - 1], after);
        }
        // A period is padded to ten columns, and a thread's number to fewer.
        let (start, word) = last_word(before);
        if before.trim_ascii_end().len() - start.trim_ascii_end().len() >= 10
            && let Some(period) = whole_number(word)
        {
            (before, header.period) = (start, Some(period));
        }
    }
    (header.command, header.thread) = task(before);
    header.certain |= !header.event.is_empty() && header.thread.or(header.period).is_some();
    header
}

/// Parses a sample with no stack, time or event: `             app 4250      55f4d0bd41eb fib`.
/// Only the padding of its address to 16 columns tells it from other text.
pub fn bare_sample(line: &[u8]) -> Option<Header<'_>> {
    let (before, _) = find_word(line, |before, word, after| {
        let width = before.len() - before.trim_ascii_end().len() + word.len();
        (17..=18).contains(&width)
            && word.iter().all(u8::is_ascii_hexdigit)
            && !after.starts_with(b"  ")
    })?;
    let (fields, rest) = line.split_at(before.trim_ascii_end().len());
    Some(Header { rest, ..header(fields) })
}

/// Parses the command and the thread ID from `Web Content 4242/4250 [003] U`.
fn task(text: &[u8]) -> (&[u8], Option<u64>) {
    let mut text = text;
    let (start, word) = last_word(text);
    if is_mode(word) && (is_cpu(last_word(start).1) || thread(last_word(start).1).is_some()) {
        text = start;
    }
    if is_cpu(last_word(text).1) {
        text = last_word(text).0;
    }
    let (start, word) = last_word(text);
    match thread(word) {
        Some(number) => (start.trim_ascii(), number.try_into().ok()),
        None => (text.trim_ascii(), None),
    }
}

/// Parses a thread ID: `4250`, `4242/4250` or `-1`.
fn thread(word: &[u8]) -> Option<i64> {
    let parsed: Parsed<_> = all_consuming((i64, opt(preceded(char('/'), i64)))).parse(word);
    parsed.ok().map(|(_, (process, thread))| thread.unwrap_or(process))
}

fn is_cpu(word: &[u8]) -> bool {
    let parsed: Parsed<_> = all_consuming(delimited(char('['), i64, char(']'))).parse(word);
    parsed.is_ok()
}

/// Whether a word consists of the flag letters that `-F +misc` prints.
fn is_mode(word: &[u8]) -> bool {
    (1..=3).contains(&word.len()) && word.iter().all(|letter| b"KUHGgMESp".contains(letter))
}

fn is_time(word: &[u8]) -> bool {
    let is_number = |time: &[u8]| time.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.');
    word.strip_suffix(b":").is_some_and(|time| time.contains(&b'.') && is_number(time))
}

/// Parses a timestamp such as `6403.120599:`.
fn seconds(word: &[u8]) -> Option<f64> {
    let (whole, rest) = leading_digits(word)?;
    let digits = rest.strip_prefix(b".")?.strip_suffix(b":")?;
    Some(whole as f64 + whole_number(digits)? as f64 / 10f64.powi(digits.len() as i32))
}

fn is_event(before: &[u8], word: &[u8], after: &[u8]) -> bool {
    word.ends_with(b":") && word[0].is_ascii_alphabetic() && {
        let previous = last_word(before).1;
        after.trim_ascii_start().is_empty() || is_cpu(previous) || thread(previous).is_some()
    }
}

/// What lies before and after the first word that `wanted` accepts.
fn find_word(line: &[u8], wanted: fn(&[u8], &[u8], &[u8]) -> bool) -> Option<(&[u8], &[u8])> {
    let mut rest = line;
    loop {
        let (word, after) = first_word(rest);
        let before = &line[..line.len() - after.len() - word.len()];
        if word.is_empty() {
            return None;
        } else if wanted(before, word, after) {
            return Some((before, after));
        }
        rest = after;
    }
}

fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()))
}

fn last_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_end();
    text.split_at(text.iter().rposition(u8::is_ascii_whitespace).map_or(0, |space| space + 1))
}

/// One frame of a stack. Either part is empty if perf did not print or did not know it.
#[derive(Debug, PartialEq)]
pub struct Frame<'a> {
    pub symbol: &'a [u8],
    pub module: &'a [u8],
}

/// Parses a frame such as `    c3c60 sqlite3RunParser+0x1f0 (/usr/bin/sqlite3)`.
pub fn frame(line: &[u8]) -> Option<Frame<'_>> {
    let parsed: Parsed<_> =
        delimited(space0, hex_digit1, space1.or(eof)).parse(without_fields(line));
    let (rest, address) = parsed.ok()?;
    let (symbol, module) = split_parentheses(rest).unwrap_or((rest, b""));
    // A symbol from a JIT compiler can hold anything, but its module then marks its end.
    if module.is_empty() && !is_whole_name(symbol) {
        return None;
    }
    let known = |name| if name == &b"[unknown]"[..] { &[][..] } else { without_offset(name) };
    Some(Frame {
        symbol: if rest.is_empty() { address } else { known(symbol) },
        module: known(module),
    })
}

/// Whether `text` starts with a separator and an address that is padded to 16 columns.
pub fn has_padded_address(text: &[u8]) -> bool {
    let (address, after) = first_word(text);
    text.len() - after.len() > 16
        && address.len() <= 16
        && address.iter().all(u8::is_ascii_hexdigit)
}

/// The text without the fields that `-F` can add after a frame, such as `insn: 48 01 c2` or a branch stack.
pub fn without_fields(text: &[u8]) -> &[u8] {
    let text = text.trim_ascii_end();
    if text.ends_with(b")") {
        return text;
    }
    let end = find_word(text, |before, word, _| {
        is_field(word) || before.trim_ascii_end().ends_with(b")") && is_number(word)
    });
    end.map_or(text, |(before, _)| before.trim_ascii_end())
}

/// Whether a line holds nothing but such fields.
pub fn are_fields(line: &[u8]) -> bool {
    is_field(first_word(line).0)
}

/// Whether a word starts an instruction, the registers, or a branch such as `0x55ac27/0x55acfa/P/-/-/2`.
fn is_field(word: &[u8]) -> bool {
    ["insn:", "ilen:", "ABI:", "IPC:"].iter().any(|label| word.starts_with_str(label))
        || ["/P/", "/M/", "/-/"].iter().any(|flags| word.contains_str(flags))
            && !word.starts_with(b"(")
}

/// Whether a word is a physical address or the size of a page.
fn is_number(word: &[u8]) -> bool {
    word[0].is_ascii_digit() || word == b"N/A" || word.iter().all(u8::is_ascii_hexdigit)
}

fn without_offset(name: &[u8]) -> &[u8] {
    let Some(plus) = memchr::memrchr(b'+', name) else { return name };
    let offset: Parsed<_> = all_consuming((tag("+0x"), hex_digit1)).parse(&name[plus..]);
    if offset.is_ok() { &name[..plus] } else { name }
}

/// Parses a source line such as `  sorter.c:14`, which `-F +srcline` prints under a frame.
pub fn source_line(line: &[u8]) -> Option<(&[u8], u32)> {
    let parsed: Parsed<_> =
        (take_while1(|byte| byte != b':'), preceded(char(':'), u32)).parse(line.trim_ascii());
    parsed.ok().map(|(_, place)| place).filter(|&(_, number)| number > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_are_read_whichever_fields_they_have() {
        for (line, command, thread, period, event) in [
            ("app 42  6403.120599:    1001 cpu-clock: ", "app", Some(42), Some(1001), "cpu-clock"),
            (
                "pool 7 [io]: 1 41/42 [003] U 1.500000: c:u:",
                "pool 7 [io]: 1",
                Some(42),
                None,
                "c:u",
            ),
            (":-1    -1 [000] 9.000001: sched:x: prev=a 3.5: b", ":-1", None, None, "sched:x"),
            ("kworker/0:1 15 cycles: ", "kworker/0:1", Some(15), None, "cycles"),
            ("app    42        250 cycles: ", "app", Some(42), Some(250), "cycles"),
            ("app     250000 cycles: ", "app", None, Some(250_000), "cycles"),
            ("V8 Worker 42 ", "V8 Worker", Some(42), None, ""),
            ("app  7.250000: ", "app", None, None, ""),
        ] {
            let found = header(line.as_bytes());
            assert_eq!(
                (found.command, found.thread, found.period, found.event),
                (command.as_bytes(), thread, period, event.as_bytes()),
                "{line}"
            );
        }
    }

    #[test]
    fn a_data_address_is_not_the_sampled_frame() {
        let sampled = " ffffffff8187cfb8 elf_load+0x228 ([kernel.kallsyms])";
        let line = format!("app 1 1.000000: page-faults:     5638abb0a058 table+0x0 (/a){sampled}");
        assert_eq!(header(line.as_bytes()).frame_text(), Some(sampled.as_bytes()));
    }

    #[test]
    fn frames_are_split_into_symbol_and_module() {
        for (line, symbol, module) in [
            (
                "\t 1f0 f(int (*)())+0x1a (/a b/c.so (deleted))",
                "f(int (*)())",
                "/a b/c.so (deleted)",
            ),
            ("\t 1f0 operator+(A, B)", "operator+(A, B)", ""),
            (
                "\t 1f0 JS:*run /a.js:1:9+0x2 (/tmp/perf-1.map)",
                "JS:*run /a.js:1:9",
                "/tmp/perf-1.map",
            ),
            ("\t 1f0 [unknown] ([unknown])", "", ""),
            ("\t 1f0 (/lib/c.so+0x1f0)", "", "/lib/c.so"),
            ("\t 1f0", "1f0", ""),
        ] {
            let expected = Frame { symbol: symbol.as_bytes(), module: module.as_bytes() };
            assert_eq!(frame(line.as_bytes()), Some(expected), "{line}");
        }
    }
}
