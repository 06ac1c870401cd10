//! The call graph that macOS's `sample` prints: a tree for each thread, with a row for each call site.
//!
//! ```text
//!     800 Thread_90211   DispatchQueue_1: com.apple.main-thread  (serial)
//!     + 740 main  (in sketch) + 88  [0x100f03e10]  sketch.c:31
//!     + ! 610 ???  (in sketch)  load address 0x100f00000 + 0x3c44  [0x100f03c44]
//! ```

use bstr::ByteSlice;
use callsight_profile::{Limit, Metric};
use nom::Parser;

use super::shared::Outline;
use super::shared::samples::Place;
use crate::Error;
use crate::io::tokens::{count, file_and_line, gap, width};
use crate::pasted::{Found, Reader, keep};

/// Reads each call graph in a text as a profile.
#[derive(Default)]
pub(crate) struct CallGraphs {
    found: Vec<Found>,
    outline: Outline,
    first_line: u64,
    last_line: u64,
    /// Whether the rows are those of the summary after the graph, which look the same.
    is_in_summary: bool,
    lost_indentation: bool,
}

impl Reader for CallGraphs {
    fn take(&mut self, line: &[u8], number: u64) -> Result<bool, Error> {
        let heading = line.trim_ascii_start();
        if heading.starts_with(b"Call graph:") || heading.starts_with(b"Total number in stack") {
            self.end_graph()?;
            self.is_in_summary = heading[0] == b'T';
            return Ok(true);
        }
        let Some((prefix, total, text)) = row(line) else { return Ok(false) };
        let is_first = !self.outline.is_open();
        if let Some((number, name)) = thread(text) {
            self.outline.start_thread(name, Some(number), total)?;
        } else if let Some((name, places)) = frame(text) {
            if self.is_in_summary {
                return Ok(true);
            }
            self.lost_indentation |= !text.contains_str("  ") && !text.contains(&b'\t');
            let frame = self.outline.samples.frame(name, places)?;
            self.outline.add(width(prefix), &frame, total)?;
        } else {
            return Ok(false);
        }
        self.outline.expects_more = !prefix.trim_ascii().is_empty();
        (self.first_line, self.last_line, self.is_in_summary) =
            (if is_first { number } else { self.first_line }, number, false);
        Ok(true)
    }

    fn pass(&mut self, line: &[u8], number: u64) -> Result<(), Error> {
        if self.outline.is_open()
            && self.last_line + 1 == number
            && (self.outline.expects_more || row(line).is_some())
        {
            self.outline.unread.note(number);
            self.last_line = number;
        }
        Ok(())
    }

    fn finish(&mut self, _last_line: u64, found: &mut Vec<Found>) -> Result<(), Error> {
        self.end_graph()?;
        if self.lost_indentation && found.is_empty() {
            return Err(Error::LostIndentation);
        }
        found.extend(self.found.drain(..).filter(|_| !self.lost_indentation));
        Ok(())
    }
}

impl CallGraphs {
    fn end_graph(&mut self) -> Result<(), Limit> {
        let outline = std::mem::take(&mut self.outline);
        if !outline.is_open() {
            return Ok(());
        }
        let profile = outline.finish("sample", Metric::samples(), self.last_line)?;
        keep(&mut self.found, Found { first_line: self.first_line, profile })
    }
}

/// Splits a row into its indentation, its samples and the rest.
fn row(line: &[u8]) -> Option<(&[u8], f64, &[u8])> {
    let (prefix, rest) =
        line.split_at(line.iter().take_while(|byte| b" \t+!:|".contains(byte)).count());
    let (text, (samples, ())) = (count, gap).parse_complete(rest).ok()?;
    Some((prefix, samples as f64, text.trim_ascii_end()))
}

/// The number and the name of a thread. One without a name goes by its dispatch queue.
fn thread(text: &[u8]) -> Option<(u64, &[u8])> {
    let rest = text.strip_prefix(b"Thread_")?;
    let (rest, number) =
        count(rest).ok().or_else(|| Some((rest.strip_prefix(b"<multiple>")?, 0)))?;
    let name = rest.split_once_str(": ").map_or(&b""[..], |(_, name)| name);
    Some((
        number,
        ["  ", " (serial)", " (concurrent)"]
            .iter()
            .fold(name, |name, end| name.split_str(end).next().unwrap_or(name)),
    ))
}

fn frame(text: &[u8]) -> Option<(&[u8], [Option<Place<'_>>; 2])> {
    let (symbol, rest) = text.rsplit_once_str("[0x")?;
    let source = rest.split_once_str("]")?.1.trim_ascii();
    let source = if source.is_empty() { None } else { Some(file_and_line(source)?) };
    let (name, library) = match symbol.rsplit_once_str(" (in ") {
        Some((name, rest)) => {
            (name.trim_ascii_end(), Some(Place::Library(rest.rsplit_once_str(")")?.0)))
        }
        None => (Some(symbol.trim_ascii_end()).filter(|name| name == b"???")?, None),
    };
    // Swift's names are whole phrases, such as `closure #1 in View.draw(in:)`, and their end is marked here.
    Some((
        name,
        [
            source.filter(|&(_, line)| line > 0).map(|(file, line)| Place::Source(file, line)),
            library,
        ],
    ))
}
