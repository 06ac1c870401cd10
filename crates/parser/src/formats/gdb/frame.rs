//! The lines of a backtrace, as gdb, pstack and eu-stack print them.

use bstr::ByteSlice;
use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{take_till, take_while1};
use nom::combinator::{eof, opt};
use nom::sequence::delimited;

use crate::io::tokens::{count, file_and_line, gap, literal, skip_gap};

pub(super) struct Header<'a> {
    pub number: u64,
    /// The system's number for the thread, which unlike gdb's is the same at each attach.
    pub system_number: Option<u64>,
    pub name: &'a [u8],
}

/// Parses the line that starts a thread's backtrace.
///
/// ```text
/// Thread 2 (Thread 0x7f274d19f640 (LWP 3772) "worker"):
/// Thread 1.2 (process 3772):
/// TID 3772:
/// ```
pub(super) fn header(line: &[u8]) -> Option<Header<'_>> {
    let text = skip_gap(line).trim_ascii_end();
    if let Ok((_, number)) =
        delimited(literal("TID "), count, (literal(":"), eof)).parse_complete(text)
    {
        return Some(Header { number, system_number: Some(number), name: b"" });
    }
    let inferior = opt((count, literal(".")));
    let (rest, number) = delimited((literal("Thread"), gap, inferior), count, (gap, literal("(")))
        .parse_complete(text)
        .ok()?;
    let details = rest.strip_suffix(b"):")?;
    let system_number =
        details.split_once_str("LWP ").or_else(|| details.split_once_str("process "));
    let name = details.split_once_str("\"").and_then(|(_, rest)| rest.rsplit_once_str("\""));
    Some(Header {
        number,
        system_number: system_number.and_then(|(_, rest)| Some(count(rest).ok()?.1)),
        name: name.map_or(b"", |(name, _)| name),
    })
}

#[derive(Debug, PartialEq)]
pub(super) struct Frame<'a> {
    pub number: u64,
    pub has_address: bool,
    pub name: &'a [u8],
    /// What follows the name. Empty for eu-stack.
    pub details: &'a [u8],
    /// The line stops before its arguments are closed.
    pub is_unfinished: bool,
}

/// Parses the line of one frame.
///
/// ```text
/// #0  step (grid=0x5581, n=<optimized out>) at solver.c:57
/// #1  0x00007f1832621182 in mesh::refine(int) () from /lib/libmesh.so
/// #2  <signal handler called>
/// #3  0x00007f1832621182 start_thread
/// ```
pub(super) fn frame(line: &[u8]) -> Option<Frame<'_>> {
    let digits = take_while1(|byte: u8| byte.is_ascii_hexdigit());
    let end_of_word = || alt((gap, eof.map(drop)));
    let address = (literal("0x"), digits, end_of_word(), opt((literal("in"), end_of_word())));
    let (rest, (number, address)) = (delimited(literal("#"), count, gap), opt(address))
        .parse_complete(skip_gap(line).trim_ascii_end())
        .ok()?;
    let (name, details) = match arguments_start(rest) {
        Some(at) => rest.split_at(at),
        // With no arguments and no address, this is more likely prose such as "#1 priority".
        None if address.is_some() || matches!(rest, [b'<', .., b'>']) => (rest, &b""[..]),
        None => return None,
    };
    let has_arguments =
        !details.is_empty() || address.is_some_and(|(.., word_in)| word_in.is_some());
    let is_unfinished = has_arguments && details.rfind_byte(b')').is_none();
    Some(Frame {
        number,
        has_address: address.is_some(),
        name: name.trim_ascii_end(),
        details,
        is_unfinished,
    })
}

/// Whether a line that failed to parse as a frame still starts like one.
pub(super) fn is_damaged(line: &[u8]) -> bool {
    (literal("#"), alt((count.map(drop), eof.map(drop)))).parse_complete(skip_gap(line)).is_ok()
}

/// Finds the `(` that opens the arguments. Names can hold parentheses too, as in
/// `std::function<void ()>::operator()() const`, but only arguments start with `name=` or are empty
/// and last.
fn arguments_start(text: &[u8]) -> Option<usize> {
    let is_list = |inside: &[u8]| {
        let name = take_till(|byte| b"=() ".contains(&byte));
        let place = alt((literal("at "), literal("from "), literal("[")));
        let empty =
            (opt(literal("...")), literal(")"), alt((eof.map(drop), (gap, place).map(drop))));
        alt((empty.map(drop), (name, literal("=")).map(drop), eof.map(drop)))
            .parse_complete(inside)
            .is_ok()
    };
    memchr::memchr_iter(b'(', text)
        .find(|&at| text[..at].ends_with(b" ") && is_list(&text[at + 1..]))
}

/// The name, or else the address, of the lock that a frame's arguments point to.
///
/// ```text
/// #1  __lll_lock_wait (futex=futex@entry=0x5609 <index_mutex>, private=0)
/// #5  std::mutex::lock (this=0x7f3a10)
/// ```
pub(super) fn lock<'a>(frame: &Frame<'a>) -> Option<&'a [u8]> {
    /// Only the innermost frames can be taking a lock, and most frames are not searched at all.
    const FRAMES: u64 = 12;
    let ends_lock = |at: usize| matches!(frame.name[..at], [.., b'l' | b'L', b'o', b'c']);
    if frame.number >= FRAMES || !memchr::memchr_iter(b'k', frame.name).any(ends_lock) {
        return None;
    }
    let is_method = frame.name.contains_str("utex::");
    frame.details.strip_prefix(b"(")?.split_str(", ").find_map(|argument| {
        let (name, value) = argument.split_once_str("=")?;
        let name = name.trim_start_with(|letter| letter == '_');
        if !matches!(name, b"mutex" | b"futex" | b"rwlock" | b"lock")
            && (name != b"this" || !is_method)
        {
            return None;
        }
        let value = value.split_once_str("@entry=").map_or(value, |(_, value)| value);
        let digits =
            value.strip_prefix(b"0x")?.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
        let (address, rest) = value.split_at(2 + digits);
        let symbol = || {
            let rest = rest.strip_prefix(b" <")?;
            rest.split_once_str(">)").map(|(symbol, _)| symbol).or(rest.strip_suffix(b">"))
        };
        Some(symbol().unwrap_or(address))
    })
}

/// Where a frame is.
#[derive(Debug, PartialEq)]
pub(super) enum Place<'a> {
    Source(&'a [u8], u32),
    Library(&'a [u8]),
}

/// The place at the end of a frame's details, or of the line that they were wrapped onto.
pub(super) fn place(details: &[u8]) -> Option<Place<'_>> {
    let details = details.trim_ascii();
    let after = |word: &[u8]| {
        let is_start = |at: usize| at == 0 || details[..at].ends_with(b") ");
        let mut starts = memchr::memrchr_iter(word[0], details);
        starts
            .find(|&at| details[at..].starts_with(word) && is_start(at))
            .map(|at| &details[at + word.len()..])
    };
    match file_and_line(details) {
        Some(_) => file_and_line(after(b"at ")?).map(|(file, line)| Place::Source(file, line)),
        None if details.ends_with(b")") || details.ends_with(b",") => None,
        None => after(b"from ").map(Place::Library),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_ends_where_its_arguments_start() {
        for name in [
            "step",
            "mesh::refine(int)",
            "(anonymous namespace)::spin",
            "std::function<void ()>::operator()() const",
            "std::_Function_handler<int (char), main::{lambda(char)#1}>::_M_invoke",
            "operator== <int>",
        ] {
            for details in
                ["()", "(...) at a.c:3", "(s=0x5 \"a (b=1) at c\") at a.c:3", "() from x.so"]
            {
                let line = format!("#7  0x0000555a in {name} {details}");
                let expected = Frame {
                    number: 7,
                    has_address: true,
                    name: name.as_bytes(),
                    details: details.as_bytes(),
                    is_unfinished: false,
                };
                assert_eq!(frame(line.as_bytes()), Some(expected));
            }
        }
    }

    #[test]
    fn a_place_is_read_from_the_end() {
        assert_eq!(
            place(b"(s=0x5 \"f() at b.c:1\") at my dir/a.c:3"),
            Some(Place::Source(b"my dir/a.c", 3))
        );
        assert_eq!(place(b"   from /lib/libc.so.6"), Some(Place::Library(b"/lib/libc.so.6")));
        assert_eq!(place(b"(s=0x5 \"f() from here\")"), None);
    }
}
