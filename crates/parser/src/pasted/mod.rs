//! Finds the reports in text that a person saved: a page, a log, a README or the bare output.
//!
//! `copying` undoes what happened to the text as a whole, and serves the formats that fill a file. For the
//! others the format is not detected in advance. Each line is offered to every [`Reader`], so a report may
//! start anywhere, and one file may hold several of different kinds.
//!
//! A reader understands a line whole, or reports it as unread. [`is_whole_name`] judges the free text in it.

mod characters;
pub(crate) mod copying;
mod html;
mod listing;
mod margins;
mod names;
pub(crate) mod notebook;
pub(crate) mod run_together;
mod shared_margin;
mod titles;
mod wrapped_name;

use bstr::ByteSlice;
use callsight_profile::{Limit, Profile};

use crate::Error;
use crate::io::Lines;
use crate::io::tokens;
use characters::Cleaner;
pub(crate) use names::{bracket_step, ends_in_columns, is_whole_name};
use shared_margin::SharedMargin;
use titles::Titles;
pub(crate) use wrapped_name::NameSoFar;

/// The most nested margins to strip from a line. It is enough for a quoted log of a container.
const MOST_MARGINS: usize = 5;

/// Reads one kind of report, a line at a time. Lines are numbered from 1.
pub(crate) trait Reader {
    /// Reads the line if it is in this reader's format, and returns whether it was. If not, nothing
    /// changes.
    fn take(&mut self, line: &[u8], number: u64) -> Result<bool, Error>;

    /// Reads a line that no reader took, if it continues the line above. Returns whether it did.
    fn go_on(&mut self, _line: &[u8], _number: u64) -> bool {
        false
    }

    /// Is called with each line that is not blank, and that no reader took or continued.
    fn pass(&mut self, _line: &[u8], _number: u64) -> Result<(), Error> {
        Ok(())
    }

    /// Is called if the last line has no line end. It may be cut short, or it may have been pasted so.
    fn lack_line_end(&mut self) {}

    /// Adds the profiles that were read to `found`.
    fn finish(&mut self, last_line: u64, found: &mut Vec<Found>) -> Result<(), Error>;
}

/// A profile and its place in the text.
pub(crate) struct Found {
    pub first_line: u64,
    pub profile: Profile,
}

/// Adds a report or run to `runs`, unless that would exceed [`Limit::PROFILES`].
pub(crate) fn keep<T>(runs: &mut Vec<T>, run: T) -> Result<(), Limit> {
    if runs.len() >= Limit::PROFILES {
        return Err(Limit::Profiles);
    }
    runs.push(run);
    Ok(())
}

/// Every profile in the text, in order. There may be none.
#[inline(never)]
pub(crate) fn read<const N: usize>(
    lines: &mut Lines,
    readers: &mut [&mut dyn Reader; N],
) -> Result<Vec<Profile>, Error> {
    let head = lines.peek(copying::HEAD)?;
    let shared = SharedMargin::of(head);
    let taken_margins = fewest_margins(head);
    let mut cleaner = Cleaner::default();
    let mut titles = Titles::default();
    let (mut above, mut last_line) = (Above { taken_margins, ..Above::default() }, 0);
    let mut number = lines.number();
    while let Some((line, is_ended)) = lines.next_with_ending()? {
        number += 1;
        if !is_ended {
            readers.iter_mut().for_each(|reader| reader.lack_line_end());
        }
        let line = cleaner.clean(line);
        // Nearly every line has no margin, and is for the reader of the line above.
        let is_taken = above.is_bare() && readers[above.reader].take(line, number)?;
        if !is_taken && !offer(readers, &mut above, &shared, line, number)? {
            if tokens::is_blank(line) {
                continue;
            }
            titles.note(line, number);
        }
        last_line = number;
    }
    let mut found = Vec::new();
    for reader in readers {
        reader.finish(last_line, &mut found)?;
    }
    found.sort_unstable_by_key(|found| found.first_line);
    Ok(titles.apply(found))
}

/// How many margins every line of `head` has. Its last line is left out, as that may end within its margin.
fn fewest_margins(head: &[u8]) -> usize {
    let filled = head.lines().filter(|line| !line.trim_ascii().is_empty()).rev().skip(1);
    // No line is peeled further than the barest so far, so the first without a margin ends the work.
    let layers = filled
        .fold(None, |fewest, line| Some(peeled(line).take(fewest.unwrap_or(usize::MAX)).count()));
    layers.map_or(0, |layers| layers - 1)
}

/// The reader and the number of margins of the previous line, which the next is likely to share.
#[derive(Default)]
struct Above {
    /// The reader that took the last line.
    reader: usize,
    margins: usize,
    /// The margins of the last line that was taken or, at first, those that all lines have.
    taken_margins: usize,
    /// Where the shared margin ended in the last line that was taken, or 0 if it was not stripped.
    shared_end: Option<usize>,
}

impl Above {
    fn is_bare(&self) -> bool {
        (self.margins, self.taken_margins, self.shared_end) == (0, 0, Some(0))
    }
}

/// Offers a line to the readers, stripping one margin at a time until one takes it. Returns whether
/// any did. It starts with the margins of the line above, since a reader may take those for a part of the line.
#[inline(never)]
fn offer<const N: usize>(
    readers: &mut [&mut dyn Reader; N],
    above: &mut Above,
    shared: &SharedMargin,
    line: &[u8],
    number: u64,
) -> Result<bool, Error> {
    let likeliest = above.shared_end.unwrap_or(0);
    let without = |end| if end == 0 { Some(line) } else { shared.strip(line, end) };
    let layers = |end| without(end).into_iter().flat_map(peeled).enumerate();
    let usual = above.taken_margins;
    // A line that is all margin is blank, whatever a part of the margin may look like.
    let is_blank =
        layers(likeliest).nth(usual).is_some_and(|(_, line)| line.trim_ascii().is_empty());
    let others = [0]
        .into_iter()
        .chain(shared.ends.iter().copied())
        .filter(|&end| end != likeliest && !is_blank);
    for shared_end in [likeliest].into_iter().chain(others) {
        let others = layers(shared_end).filter(|&(margins, _)| margins != usual && !is_blank);
        for (margins, line) in layers(shared_end).nth(usual).into_iter().chain(others) {
            let others = (0..N).filter(|&reader| reader != above.reader);
            for reader in [above.reader].into_iter().chain(others) {
                if readers[reader].take(line, number)? {
                    *above = Above {
                        reader,
                        margins,
                        taken_margins: margins,
                        shared_end: Some(shared_end),
                    };
                    return Ok(true);
                }
            }
        }
    }
    // For a continuation, strip no more margins than the line above had. The rest of a C++ name can
    // start with `> `, which looks like one.
    let guessed = || {
        shared
            .ends
            .iter()
            .rev()
            .find_map(|&end| without(end))
            .filter(|_| margins::strip(line).is_none())
    };
    let line = above.shared_end.map_or_else(guessed, without).unwrap_or(line);
    let as_rest = peeled(line).take(above.margins + 1).last().unwrap_or(line);
    if readers.iter_mut().any(|reader| reader.go_on(as_rest, number)) {
        return Ok(true);
    }
    let bare;
    (above.margins, bare) = peeled(line).enumerate().last().unwrap_or((0, line));
    if !tokens::is_blank(bare) {
        readers.iter_mut().try_for_each(|reader| reader.pass(bare, number))?;
    }
    Ok(false)
}

/// The line, and then what is left of it after each of its margins.
#[inline]
fn peeled(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut last = None;
    let next = move || {
        last = Some(last.map_or(Some(line), margins::strip)?);
        last
    };
    std::iter::from_fn(next).take(MOST_MARGINS + 1)
}
