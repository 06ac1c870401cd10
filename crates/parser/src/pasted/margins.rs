//! Strips margins: the prefixes that mail, logs and listings put before each line.
//!
//! Each margin takes at most one space with it, since the indentation of a tree has meaning.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{take_till1, take_while, take_while1};
use nom::combinator::{eof, opt, verify};

use crate::io::tokens::{MISMATCH, Parsed, count, gap, literal};

/// How many bytes at the start of a line are searched for a timestamp.
const WIDEST: usize = 160;

/// The line without its outermost margin, if it has one.
pub(super) fn strip(line: &[u8]) -> Option<&[u8]> {
    let margins =
        [leader, build_step, line_number, timestamp, log_tag, container, process, rank, logcat];
    margins.iter().find_map(|margin| margin(line).ok()).map(|(rest, ())| rest)
}

fn space(text: &[u8]) -> Parsed<'_, ()> {
    alt((literal(" "), literal("\t"), eof)).map(drop).parse_complete(text)
}

/// Matches `> `, `>>`, a comment's `# `, `// ` or ` * `, a bullet, a page's `<pre>`, a patch's `+`, or the
/// BOM of a file that was appended.
fn leader(line: &[u8]) -> Parsed<'_, ()> {
    let quote = (take_while1(|byte| byte == b'>'), opt(space)).map(drop);
    let comment = (
        alt((literal("#"), literal("//"), literal("*"), literal("-"), literal("•"), literal("◦"))),
        space,
    )
        .map(drop);
    let opening = alt((literal("<pre"), literal("<code")));
    let tag = (opening, take_while(|byte| byte != b'>'), literal(">")).map(drop);
    let mark = alt((literal("+"), literal("\u{feff}"))).map(drop);
    alt((quote, comment, tag, mark)).parse_complete(line.trim_ascii_start())
}

/// `#12 0.532 `, from `docker build`.
fn build_step(line: &[u8]) -> Parsed<'_, ()> {
    (literal("#"), count, space, count, literal("."), count, space).map(drop).parse_complete(line)
}

/// `    12` and a tab from `cat -n`, `12. ` from a numbered list, or `7: ` from ctest and Slurm.
fn line_number(line: &[u8]) -> Parsed<'_, ()> {
    (count, alt((literal("\t").map(drop), (alt((literal("."), literal(":"))), space).map(drop))))
        .map(drop)
        .parse_complete(line.trim_ascii_start())
}

/// Everything up to the end of the first time of day: `2025-03-01T09:15:02.1234567Z `,
/// `[09:15:02] `, or the same behind a job's name.
fn timestamp(line: &[u8]) -> Parsed<'_, ()> {
    let is_time = |text: &[u8]| matches!(text, [a, b, b':', c, d, b':', e, f] if [a, b, c, d, e, f].into_iter().all(u8::is_ascii_digit));
    let start = line[..line.len().min(WIDEST)].windows(8).position(is_time).ok_or(MISMATCH)?;
    // GitLab adds the number of the stream: `01O `, `00E+`.
    let stream = (count, alt((literal("O"), literal("E"))), alt((literal(" "), literal("+"))));
    (take_till1(|byte| byte == b' ' || byte == b'\t'), space, opt(stream))
        .map(drop)
        .parse_complete(&line[start..])
}

/// `[INFO] ` or `[   12.345678] `, but not gprof's `[12] `.
fn log_tag(line: &[u8]) -> Parsed<'_, ()> {
    let is_tag = |tag: &[u8]| tag.iter().any(|&byte| byte.is_ascii_alphabetic() || byte == b'.');
    let tag = verify(take_till1(|byte| byte == b']' || byte == b'['), is_tag);
    (literal("["), tag, literal("]"), space).map(drop).parse_complete(line.trim_ascii_start())
}

/// `solver-1  | `, from `docker compose`.
fn container(line: &[u8]) -> Parsed<'_, ()> {
    let name = take_while1(|byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    let name = verify(name, |name: &[u8]| name[0].is_ascii_alphabetic());
    (name, take_while1(|byte| byte == b' '), literal("|"), space).map(drop).parse_complete(line)
}

/// `host solver[812]: ` or `host kernel: `, which syslog puts behind the time.
fn process(line: &[u8]) -> Parsed<'_, ()> {
    let word = || {
        verify(
            take_while1(|byte: u8| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte)),
            |word: &[u8]| word.iter().any(u8::is_ascii_alphabetic),
        )
    };
    let number = || (literal("["), count, literal("]"));
    let tag = alt((
        (word(), literal(" "), word(), opt(number())).map(drop),
        (word(), number()).map(drop),
    ));
    (tag, literal(":"), space).map(drop).parse_complete(line)
}

/// `[1,0]<stdout>:`, from `mpirun --tag-output`. No space follows it.
fn rank(line: &[u8]) -> Parsed<'_, ()> {
    let stream = alt((literal("<stdout>:"), literal("<stderr>:")));
    (literal("["), count, literal(","), count, literal("]"), stream).map(drop).parse_complete(line)
}

/// `  812   815 I solver  : `, which Android's logcat puts behind the time.
fn logcat(line: &[u8]) -> Parsed<'_, ()> {
    let level =
        verify(take_while1(|byte: u8| b"VDIWEF".contains(&byte)), |level: &[u8]| level.len() == 1);
    (count, gap, count, space, level, space, take_till1(|byte| byte == b':'), literal(":"), space)
        .map(drop)
        .parse_complete(line.trim_ascii_start())
}

#[cfg(test)]
mod tests {
    use super::strip;

    #[test]
    fn a_margin_goes_and_the_indentation_stays() {
        for margin in [
            "> ",
            ">> ",
            " * ",
            "#12 0.532 ",
            "    12\t",
            "2025-03-01T09:15:02.1234567Z ",
            "2025-03-01T09:15:02.123456Z 01O ",
            "test\tRun gprof\t2025-03-01T09:15:02.1234567Z ",
            "[09:15:02] ",
            "[   12.345678] ",
            "solver-1  | ",
            "host solver[812]: ",
            "[1,0]<stdout>:",
            "  812   815 I solver  : ",
            "7: ",
            " 12. ",
            "• ",
            "<pre class=\"log\">",
        ] {
            let line = format!("{margin}  + 5.00% f");
            assert_eq!(strip(line.as_bytes()), Some(&b"  + 5.00% f"[..]), "{margin}");
        }
    }

    #[test]
    fn the_start_of_a_row_is_no_margin() {
        for line in ["[12] 5.0 0.01", "#3  0x01 in f ()", "| | + 5.0", " 75.00 0.30"] {
            assert_eq!(strip(line.as_bytes()), None, "{line}");
        }
    }
}
