//! The line that starts a thread's backtrace.

use bstr::ByteSlice;
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{eof, opt};
use nom::sequence::delimited;

use crate::io::tokens::{count, gap, hexadecimal, literal, skip_gap};

/// The family of tools that printed a backtrace.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Dialect {
    /// gdb, and the tools that copy its layout.
    #[default]
    Gdb,
    Lldb,
    Solaris,
    Java,
}

impl Dialect {
    pub fn format(self) -> &'static str {
        match self {
            Self::Gdb => "gdb",
            Self::Lldb => "lldb",
            Self::Solaris => "pstack",
            Self::Java => "jstack",
        }
    }
}

pub(super) struct Header<'a> {
    pub dialect: Dialect,
    pub number: u64,
    /// What tells the thread from one dump to the next: its process if the number is the tool's own, and
    /// otherwise the system's number for it, which is the same at each attach.
    pub key: (Option<u64>, u64),
    pub name: &'a [u8],
}

pub(super) fn header(line: &[u8]) -> Option<Header<'_>> {
    let text = skip_gap(line).trim_ascii_end();
    match text.first()? {
        b'T' => gdb(text).or_else(|| by_system_number(text)),
        b'S' => by_system_number(text),
        b'*' | b't' => lldb(text),
        b'-' => solaris(text),
        b'"' => java(text),
        _ => None,
    }
}

/// The decimal or hexadecimal number that follows `word`.
fn number_after(text: &[u8], word: &str) -> Option<u64> {
    let rest = text.split_once_str(word)?.1.trim_ascii_start();
    match rest.strip_prefix(b"0x") {
        Some(digits) => {
            u64::from_str_radix(str::from_utf8(hexadecimal(digits).ok()?.1).ok()?, 16).ok()
        }
        None => Some(count(rest).ok()?.1),
    }
}

/// `TID 3772:` from eu-stack, or `Stack trace of thread 3772:` from coredumpctl.
fn by_system_number(text: &[u8]) -> Option<Header<'_>> {
    let opening = alt((literal("TID "), literal("Stack trace of thread ")));
    let (_, number) = delimited(opening, count, (literal(":"), eof)).parse_complete(text).ok()?;
    Some(Header { dialect: Dialect::Gdb, number, key: (None, number), name: b"" })
}

/// ```text
/// Thread 2 (Thread 0x7f274d19f640 (LWP 3772) "worker"):
/// Thread 1.2 (process 3772 thread 0x1203):
/// Thread 2 (Thread 7312.0x1b54):
/// Thread 2 (LWP 3772), worker:
/// ```
fn gdb(text: &[u8]) -> Option<Header<'_>> {
    let inferior = opt((count, literal(".")));
    let (rest, number) = delimited((literal("Thread"), gap, inferior), count, (gap, literal("(")))
        .parse_complete(text)
        .ok()?;
    let rest = rest.strip_suffix(b":")?;
    let (details, name) = match rest.split_once_str("\"") {
        Some((details, quoted)) if rest.ends_with(b")") => {
            (details, quoted.rsplit_once_str("\"").map_or(&b""[..], |(name, _)| name))
        }
        _ => rest
            .split_once_str("), ")
            .or(rest.strip_suffix(b")").map(|details| (details, &b""[..])))?,
    };
    let system_number = number_after(details, "LWP ").or_else(|| number_after(details, "."));
    let key = system_number
        .map_or((Some(number_after(details, "process ").unwrap_or(0)), number), |number| {
            (None, number)
        });
    Some(Header { dialect: Dialect::Gdb, number, key, name })
}

/// `* thread #2, name = 'worker', stop reason = signal SIGSTOP`
fn lldb(text: &[u8]) -> Option<Header<'_>> {
    let end = alt((eof, literal(","), literal(":")));
    let (details, number) = delimited((opt(literal("* ")), literal("thread #")), count, end)
        .parse_complete(text)
        .ok()?;
    let quoted = |field: &str| {
        let rest = details.split_once_str(field)?.1;
        rest.split_once_str("', ").map(|(name, _)| name).or(rest.strip_suffix(b"'"))
    };
    let key = number_after(details, "tid = ").map_or((Some(0), number), |number| (None, number));
    Some(Header {
        dialect: Dialect::Lldb,
        number,
        key,
        name: quoted("name = '").or_else(|| quoted("queue = '")).unwrap_or_default(),
    })
}

/// `-----------------  lwp# 2 / thread# 2 [worker]  --------------------`
fn solaris(text: &[u8]) -> Option<Header<'_>> {
    let number = number_after(text.strip_suffix(b"--")?, "thread#")
        .or_else(|| number_after(text, "lwp#"))?;
    let name = text.split_once_str("[").and_then(|(_, rest)| rest.rsplit_once_str("]"));
    Some(Header {
        dialect: Dialect::Solaris,
        number,
        key: (None, number),
        name: name.map_or(b"", |(name, _)| name),
    })
}

/// `"worker" #13 daemon prio=5 os_prio=0 tid=0x00007ff3e81263c0 nid=0x1ceb runnable [0x00007ff3c529d000]`
fn java(text: &[u8]) -> Option<Header<'_>> {
    let (name, details) = text[1..].split_once_str("\" ")?;
    let id = ["nid=", "Id=", "tid=", "t@"].iter().find_map(|word| number_after(details, word))?;
    Some(Header {
        dialect: Dialect::Java,
        number: number_after(details, "#").unwrap_or(id),
        key: (None, id),
        name,
    })
}

/// Whether this is lldb's `Process 7091 stopped`.
pub(super) fn says_process_stopped(line: &[u8]) -> bool {
    (literal("Process "), count, literal(" stopped")).parse_complete(skip_gap(line)).is_ok()
}
