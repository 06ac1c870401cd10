//! Text whose lines are numbered, as by `cat -n`, `grep -n` or a numbered list. Those numbers are never figures.

use bstr::ByteSlice;

use crate::io::leading_digits;

/// What can stand between a line's number and its text.
const SEPARATORS: [&str; 4] = ["\t", ". ", ": ", ":"];
/// The share of the lines that must be numbered in turn. The rest may be a command or a remark.
const NUMBERED: f64 = 0.8;

/// What follows each line's number, if the text that starts with `head` is a listing.
pub(super) fn separator(head: &[u8]) -> Option<&'static str> {
    let filled = || head.lines().map(<[u8]>::trim_ascii_start).filter(|line| !line.is_empty());
    if filled().filter(|line| line[0].is_ascii_digit()).count() * 2 < filled().count() {
        return None;
    }
    // The space after a colon belongs to the separator only if every line has it.
    let counted = SEPARATORS.into_iter().map(|separator| (separator, steps(head, separator)));
    let (separator, (steps, lines)) = counted.rev().max_by_key(|&(_, (steps, _))| steps)?;
    (steps > 2 && steps as f64 >= (lines - 1) as f64 * NUMBERED).then_some(separator)
}

/// How many lines have a number one above that of the line before, and how many lines are not blank.
pub(super) fn steps(head: &[u8], separator: &str) -> (usize, usize) {
    let (mut steps, mut lines, mut due) = (0, 0, None);
    for line in head.lines().filter(|line| !line.trim_ascii().is_empty()) {
        let number = split(line, separator).map(|(number, _)| number);
        steps += usize::from(number.is_some() && number == due);
        (lines, due) = (lines + 1, number.and_then(|number| number.checked_add(1)));
    }
    (steps, lines)
}

/// A line's number and its text.
pub(super) fn split<'a>(line: &'a [u8], separator: &str) -> Option<(u64, &'a [u8])> {
    let (number, rest) = leading_digits(line.trim_ascii_start())?;
    // An empty line may have lost the space after its number.
    let is_empty = rest == separator.trim_ascii_end().as_bytes();
    Some((number, if is_empty { b"" } else { rest.strip_prefix(separator.as_bytes())? }))
}
