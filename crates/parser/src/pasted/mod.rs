//! Finds the reports in text that a person saved: a page, a log, a README or the bare output.
//!
//! The format is not detected in advance. Each line is offered to every [`Reader`], so a report may
//! start anywhere, and one file may hold several of different kinds.

mod characters;
mod margins;
pub(crate) mod run_together;
mod titles;
mod wrapped_name;

use callsight_profile::{Limit, Profile};

use crate::Error;
use crate::io::Lines;
use crate::io::tokens;
use characters::Cleaner;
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
pub(crate) fn read<const N: usize>(
    lines: &mut Lines,
    readers: &mut [&mut dyn Reader; N],
) -> Result<Vec<Profile>, Error> {
    let mut cleaner = Cleaner::default();
    let mut titles = Titles::default();
    let (mut above, mut last_line) = (Above::default(), 0);
    let mut number = lines.number();
    while let Some(line) = lines.next()? {
        number += 1;
        let line = cleaner.clean(line);
        if !offer(readers, &mut above, line, number)? {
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

/// The reader and the number of margins of the previous line, which the next is likely to share.
#[derive(Default)]
struct Above {
    /// The reader that took the last line.
    reader: usize,
    margins: usize,
}

/// Offers a line to the readers, stripping one margin at a time until one takes it. Returns whether
/// any did.
fn offer<const N: usize>(
    readers: &mut [&mut dyn Reader; N],
    above: &mut Above,
    mut line: &[u8],
    number: u64,
) -> Result<bool, Error> {
    // For a continuation, strip no more margins than the line above had. The rest of a C++ name can
    // start with `> `, which looks like one.
    let (mut margins, mut as_rest) = (0, line);
    loop {
        let others = (0..readers.len()).filter(|&reader| reader != above.reader);
        for reader in [above.reader].into_iter().chain(others) {
            if readers[reader].take(line, number)? {
                *above = Above { reader, margins };
                return Ok(true);
            }
        }
        let Some(rest) = margins::strip(line).filter(|_| margins < MOST_MARGINS) else { break };
        (line, margins) = (rest, margins + 1);
        if margins <= above.margins {
            as_rest = line;
        }
    }
    if readers.iter_mut().any(|reader| reader.go_on(as_rest, number)) {
        return Ok(true);
    }
    above.margins = margins;
    if !tokens::is_blank(line) {
        readers.iter_mut().try_for_each(|reader| reader.pass(line, number))?;
    }
    Ok(false)
}
