//! The line of one frame, as each tool prints it.

use bstr::ByteSlice;
use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::take_till;
use nom::combinator::{eof, opt};
use nom::sequence::preceded;

use super::header::Dialect;
use crate::formats::shared::samples::Place;
use crate::io::tokens::{
    count, file_and_line, gap, hexadecimal, is_address, literal, skip_gap, split_parentheses,
};
use crate::pasted::is_whole_name;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Frame<'a> {
    pub dialect: Dialect,
    /// Its position, from the innermost. Not every tool prints one.
    pub number: Option<u64>,
    /// Whether it is `#01`, which is where quickstack starts.
    pub may_be_innermost: bool,
    pub has_address: bool,
    pub name: &'a [u8],
    /// gdb's arguments, with whatever follows them.
    pub arguments: &'a [u8],
    pub source: Option<Place<'a>>,
    pub library: Option<Place<'a>>,
    /// The line stops before its arguments are closed.
    pub is_unfinished: bool,
}

impl Frame<'_> {
    /// Whether something that is no place follows its arguments. The frame itself is still known.
    pub fn has_unread_end(&self) -> bool {
        self.source.is_none()
            && [") at ", ") from "].iter().any(|word| self.arguments.contains_str(word))
            && !self.arguments.ends_with(b",")
            && self
                .arguments
                .rsplit_once_str(") ")
                .is_some_and(|(_, end)| end.split_str(" ").nth(2).is_some() && !end.contains(&b'='))
    }
}

/// Parses a frame. Java's are taken only among `expected` Java frames, since every exception prints such lines.
pub(super) fn frame(line: &[u8], expected: Dialect) -> Option<Frame<'_>> {
    let text = skip_gap(line).trim_ascii_end();
    let frame = match text {
        [b'#', rest @ ..] => numbered(rest),
        [b'a', b't', b' ', rest @ ..] if expected == Dialect::Java => java(rest),
        _ => lldb(text).or_else(|| solaris(text)),
    };
    frame.filter(|frame| {
        is_whole_name(frame.name) || frame.name.starts_with(b"<") && frame.name.ends_with(b">")
    })
}

/// Parses what follows the `#` of gdb, eu-stack, coredumpctl, quickstack and the sanitizers.
///
/// ```text
/// #0  step (grid=0x5581, n=<optimized out>) at solver.c:57
/// #1  0x00007f1832621182 in mesh::refine(int) () from /lib/libmesh.so
/// #2  <signal handler called>
/// #3  0x00007f1832621182 - 1 start_thread - /lib/libc.so.6
/// #4  0x00007f1832621182 clone (libc.so.6 + 0x12200)
/// ```
fn numbered(text: &[u8]) -> Option<Frame<'_>> {
    let end_of_word = || alt((gap, eof.map(drop)));
    let address = (
        literal("0x"),
        hexadecimal,
        end_of_word(),
        opt((alt((literal("in"), literal("- 1"))), end_of_word())),
    );
    let (rest, (number, (), address)) =
        (preceded(opt(literal(" ")), count), gap, opt(address)).parse_complete(text).ok()?;
    let mut frame = Frame {
        number: Some(number),
        may_be_innermost: number == 1 && text[0] == b'0',
        has_address: address.is_some(),
        ..Frame::default()
    };
    if let Some(at) = arguments_start(rest) {
        (frame.name, frame.arguments) = (rest[..at].trim_ascii_end(), &rest[at..]);
        frame.is_unfinished = frame.arguments.rfind_byte(b')').is_none();
        frame.source = place(frame.arguments);
    } else if frame.has_address || matches!(rest, [b'<', .., b'>']) {
        (frame.name, frame.source) = split_place(rest);
        frame.is_unfinished =
            frame.source.is_none() && matches!(address, Some((.., Some((b"in", ())))));
    } else {
        // With no arguments and no address, this is more likely prose such as "#1 priority".
        return None;
    }
    Some(frame)
}

/// Splits the place off a name that has no arguments after it.
fn split_place(text: &[u8]) -> (&[u8], Option<Place<'_>>) {
    if let Some((name, module)) = split_parentheses(text).filter(|(name, module)| {
        !name.ends_with(b",") && (module.contains_str("0x") || !module.contains(&b' '))
    }) {
        let module = module
            .rsplit_once_str("+")
            .filter(|(_, offset)| is_address(offset.trim_ascii()))
            .map_or(module, |(module, _)| module);
        return (name, Some(Place::Library(module.trim_ascii())));
    }
    let starts = |word: &str| text.strip_prefix(&word.as_bytes()[1..]).map(|rest| (&b""[..], rest));
    let split = [" at ", " from ", " - "]
        .iter()
        .find_map(|word| starts(word).or_else(|| text.rsplit_once_str(word)));
    let split =
        split.or_else(|| text.rsplit_once_str(" ").filter(|(_, path)| source(path).is_some()));
    split
        .and_then(|(name, path)| Some((name.trim_ascii_end(), Some(source_or_library(path)?))))
        .unwrap_or((text, None))
}

/// Parses `solver.c:57` or `solver.c:57:9`.
fn source(text: &[u8]) -> Option<Place<'_>> {
    let (file, line) = file_and_line(text)?;
    let (file, line) = file_and_line(file).unwrap_or((file, line));
    Some(Place::Source(file, line))
}

fn source_or_library(text: &[u8]) -> Option<Place<'_>> {
    // A path can hold spaces, but not in the file's own name.
    let is_path = text
        .rsplit(|byte| b"/\\".contains(byte))
        .next()
        .is_some_and(|name| !name.strip_suffix(b" (deleted)").unwrap_or(name).contains(&b' '));
    source(text).or(is_path.then_some(Place::Library(text)))
}

/// The place at the end of gdb's arguments, or of the line that they were wrapped onto.
pub(super) fn place(arguments: &[u8]) -> Option<Place<'_>> {
    let text = arguments.trim_ascii();
    let after = |word: &[u8]| {
        let is_start = |at: usize| at == 0 || text[..at].ends_with(b") ");
        let mut starts = memchr::memrchr_iter(word[0], text);
        starts
            .find(|&at| text[at..].starts_with(word) && is_start(at))
            .map(|at| &text[at + word.len()..])
    };
    match file_and_line(text) {
        Some(_) => source(after(b"at ").or_else(|| after(b"from "))?),
        None if text.ends_with(b")") || text.ends_with(b",") => None,
        None => source_or_library(after(b"from ")?),
    }
}

/// Parses the line that `eu-stack -s` prints under a frame.
pub(super) fn source_line(line: &[u8]) -> Option<Place<'_>> {
    let text = line.trim_ascii();
    let is_path = text.starts_with(b"/")
        || !text.contains(&b' ') && !text.contains(&b'\t') && text.contains(&b'.');
    source(text).filter(|_| is_path)
}

/// ```text
/// frame #1: 0x000055795d31a209 courier`sorter(a=0x0000000000000000) at courier.c:7:52
/// frame #2: 0x00007f2a3efbe9c1 libc.so.6`sort [inlined] merge(n=<unavailable>) at msort.c:44:6 [opt]
/// frame #3: 0x000055795d31a0c1 courier`_start + 33
/// ```
fn lldb(text: &[u8]) -> Option<Frame<'_>> {
    let opening = (opt(literal("* ")), literal("frame #"));
    let (rest, (number, ..)) =
        (preceded(opening, count), literal(":"), gap, literal("0x"), hexadecimal)
            .parse_complete(text)
            .ok()?;
    let rest = [" [artificial]", " [inlined]", " [opt]"]
        .iter()
        .fold(rest.trim_ascii(), |rest, mark| rest.strip_suffix(mark.as_bytes()).unwrap_or(rest));
    let (rest, source) = rest
        .rsplit_once_str(" at ")
        .and_then(|(rest, path)| Some((rest, Some(source(path)?))))
        .unwrap_or((rest, None));
    let (library, symbol) = rest.split_once_str("`").unwrap_or((rest, b""));
    let symbol = symbol.split_once_str(" [inlined] ").map_or(symbol, |(_, inner)| inner);
    let is_argument = |rest: &[u8]| {
        matches!(rest.iter().find(|byte| b"=(), ".contains(byte)), Some(b'='))
            || rest.starts_with(b"(null)=")
    };
    let name = match memchr::memchr_iter(b'(', symbol).find(|&at| is_argument(&symbol[at + 1..])) {
        Some(at) => &symbol[..at],
        None => without_offset(symbol),
    };
    Some(Frame {
        dialect: Dialect::Lldb,
        number: Some(number),
        has_address: true,
        name: if name.starts_with(b"___lldb_unnamed_symbol") { b"" } else { name },
        source,
        library: (!library.is_empty()).then_some(Place::Library(library)),
        ..Frame::default()
    })
}

/// A symbol without the `+48`, `+0x30` or ` + 30` after it.
pub(super) fn without_offset(symbol: &[u8]) -> &[u8] {
    let is_offset = |text: &[u8]| is_address(text) || matches!(hexadecimal(text), Ok(([], _)));
    symbol
        .rsplit_once_str("+")
        .filter(|(_, offset)| is_offset(offset.trim_ascii()))
        .map_or(symbol, |(name, _)| name.trim_ascii_end())
}

/// ` 080759d4 await_call (8047e10, 2, 0) + 138`
fn solaris(text: &[u8]) -> Option<Frame<'_>> {
    let frame = Frame { dialect: Dialect::Solaris, has_address: true, ..Frame::default() };
    if text.starts_with(b"--- called from signal handler") {
        return Some(Frame { name: b"<signal handler called>", ..frame });
    }
    let (rest, (address, ())) = (hexadecimal, gap).parse_complete(text).ok()?;
    let (name, arguments) =
        split_parentheses(without_offset(rest)).filter(|_| matches!(address.len(), 8 | 16))?;
    let are_numbers =
        arguments.iter().all(|byte| byte.is_ascii_hexdigit() || b", .".contains(byte));
    are_numbers.then_some(Frame { name, ..frame })
}

/// Parses what follows `at `: `java.lang.Thread.join(java.base@17.0.15/Thread.java:1313)`. The module can also
/// come before the class.
fn java(text: &[u8]) -> Option<Frame<'_>> {
    let (mut name, place) = text.strip_suffix(b")")?.split_once_str("(")?;
    // The slash in `Counter$$Lambda$1/0x0800.run` is part of the class.
    while let Some((_, rest)) =
        name.split_once_str("/").filter(|(_, rest)| !rest.first().is_some_and(u8::is_ascii_digit))
    {
        name = rest;
    }
    let source = source(place.rsplit_once_str("/").map_or(place, |(_, file)| file));
    Some(Frame { dialect: Dialect::Java, name, source, ..Frame::default() })
}

/// Whether a line that failed to parse as a frame still starts like one.
pub(super) fn is_damaged(line: &[u8]) -> bool {
    (opt(literal("frame ")), literal("#"), alt((count.map(drop), eof.map(drop))))
        .parse_complete(skip_gap(line))
        .is_ok()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_ends_where_its_arguments_or_its_place_start() {
        for name in [
            "step",
            "mesh::refine(int)",
            "(anonymous namespace)::spin",
            "std::function<void ()>::operator()() const",
            "std::_Function_handler<int (char), main::{lambda(char)#1}>::_M_invoke",
            "operator== <int>",
        ] {
            for layout in [
                "#7  0x555a in NAME ()",
                "#7  0x555a in NAME (...) at a.c:3",
                "#7  0x555a in NAME (s=0x5 \"a (b=1) at c\") at a.c:3",
                "#7  0x555a in NAME () from x.so",
                "#7  0x555a in NAME at a.c:3:9",
                "#7  0x555a in NAME /src/a.c:3:9",
                "#7  0x555a - 1 NAME - /lib/x.so",
                "# 7  0x555a NAME (x.so + 0x5a)",
                "frame #7: 0x555a x.so`NAME + 12",
                "frame #7: 0x555a x.so`outer [inlined] NAME(this=0x5, f=(x`g at b.c:1)) at a.c:3:9 [opt]",
                " 0806c8b8 NAME (8047e10, 2) + 1f0",
            ] {
                let line = layout.replace("NAME", name);
                assert_eq!(
                    frame(line.as_bytes(), Dialect::Gdb).map(|frame| frame.name),
                    Some(name.as_bytes()),
                    "{line}"
                );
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
