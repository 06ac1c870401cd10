//! The trees that gdbprof, gdbpmp and unwindpmp print.
//!
//! This file gathers the lines of each run. Their parents are found once the run is whole,
//! because any of its threads may show whether spaces were collapsed or the tree is inverted.

mod build;
mod collapsed;
mod inverted;
mod parents;
mod readings;
mod rows;
mod run;
mod wrapped;

use callsight_profile::{Limit, NO_PARENT};
use hashbrown::HashSet;

use crate::Error;
use crate::io::tokens::{is_blank, skip_gap, width};
use crate::pasted::run_together::{has_figure, pieces};
use crate::pasted::{Found, Reader, is_whole_name, keep};
use rows::{Header, Row, WHOLE};
use run::{Node, Run, Thread};
use wrapped::Name;

/// A line of only bars that is at least this wide is taken as a row that the terminal cut off.
/// Shorter ones come from the tables of web pages.
const NARROWEST_TERMINAL: usize = 60;

/// Reads each run of printed trees in a text as a profile.
#[derive(Default)]
pub(crate) struct Trees {
    found: Vec<Found>,
    run: Run,
    thread_numbers: HashSet<u64>,
    /// The indentation of the thread's first line.
    margin: usize,
    /// The name of the last node, which the next line may continue.
    name: Name,
    /// The last line that was a row or a piece of one.
    last_row: u64,
    /// How many other lines directly follow `last_row`. They are reported as unread if a row is
    /// next.
    strays: u64,
}

impl Reader for Trees {
    fn take(&mut self, line: &[u8], number: u64) -> Result<bool, Error> {
        let row = rows::row(line);
        if let Some(row) =
            row.as_ref().filter(|row| !has_figure(row.name) && is_whole_name(row.name))
        {
            self.add_row(row, number)?;
        } else if row.as_ref().is_some_and(|row| has_figure(row.name))
            || line.starts_with(b"Thread: ") && has_figure(line)
        {
            self.take_run_together(line, number)?;
        } else if let Some(header) = rows::header(line) {
            self.start_thread(Some(header), number)?;
            return Ok(true);
        } else if row.is_some()
            && self.run.threads.last().is_some_and(|thread| thread.last_line + 2 >= number)
        {
            self.complete_name()?;
            self.run.unread.note(number);
            self.end_thread_at(number, false);
        } else if self.last_row == 0 || self.last_row + 1 != number {
            return Ok(false);
        } else if self.name.go_on(line) {
            // The line was the rest of the name.
        } else if rows::is_damaged(line)
            || line.len() >= NARROWEST_TERMINAL && is_blank(line) && line.contains(&b'|')
        {
            self.complete_name()?;
            self.run.unread.note(number);
            self.end_thread_at(number, true);
        } else {
            return Ok(false);
        }
        (self.last_row, self.strays) = (number, 0);
        Ok(true)
    }

    fn go_on(&mut self, line: &[u8], number: u64) -> bool {
        let is_more = self.last_row + 1 == number && self.name.go_on_unindented(line.trim_ascii());
        self.last_row += u64::from(is_more);
        is_more
    }

    fn pass(&mut self, line: &[u8], number: u64) -> Result<(), Error> {
        if self.last_row == 0 || self.last_row + self.strays + 1 != number {
            return Ok(());
        }
        let text = skip_gap(line).trim_ascii_end();
        if [&b"..."[..], b"[...]", "…".as_bytes()].contains(&text) {
            self.end_thread_at(self.last_row, true);
        } else {
            self.strays += 1;
        }
        Ok(())
    }

    fn finish(&mut self, _last_line: u64, found: &mut Vec<Found>) -> Result<(), Error> {
        self.end_run()?;
        found.append(&mut self.found);
        Ok(())
    }
}

impl Trees {
    /// Reads a line that holds several rows or headers, because their line ends were lost.
    fn take_run_together(&mut self, line: &[u8], number: u64) -> Result<(), Limit> {
        for piece in pieces(line, rows::starts_line) {
            match (rows::row(piece).filter(|row| is_whole_name(row.name)), rows::header(piece)) {
                (Some(row), _) => self.add_row(&row, number)?,
                (None, Some(header)) => self.start_thread(Some(header), number)?,
                (None, None) => self.run.unread.note(number),
            }
            (self.last_row, self.strays) = (number, 0);
        }
        Ok(())
    }

    fn add_row(&mut self, row: &Row, number: u64) -> Result<(), Limit> {
        self.complete_name()?;
        let column = width(row.prefix);
        if self.starts_another_tree(row, column, number) {
            self.start_thread(None, number)?;
        }
        if self.last_row + self.strays + 1 == number && !self.run.nodes.is_empty() {
            (self.last_row + 1..number).for_each(|stray| self.run.unread.note(stray));
        }
        let Run { nodes, threads, spacing, .. } = &mut self.run;
        if nodes.len() >= Limit::NODES {
            return Err(Limit::Nodes);
        }
        if threads.last().is_some_and(|thread| thread.nodes.is_empty()) {
            self.margin = row.prefix.len() - row.prefix.trim_ascii_start().len();
        }
        spacing.note(row.prefix, self.margin);
        nodes.push(Node {
            function: None,
            percent: row.percent,
            column,
            bars: row.bars,
            touches_bar: row.prefix.ends_with(b"|"),
            parent: NO_PARENT,
            guessed: false,
        });
        self.end_thread_at(number, false);
        self.name.start(row);
        Ok(())
    }

    /// Whether this row opens a tree that has no header.
    #[inline]
    fn starts_another_tree(&self, row: &Row, column: u32, number: u64) -> bool {
        let Some(thread) = self.run.threads.last() else { return true };
        if self.last_row + 1 >= number || row.bars > 0 {
            return false;
        }
        let nodes = &self.run.nodes[thread.nodes.clone()];
        let Some((first, last)) = nodes.first().zip(nodes.last()) else {
            return thread.samples == Some(0);
        };
        // With no bar, the row could continue this tree only as a callee of the last line or as
        // another root. It starts a new tree if it can be neither.
        column <= first.column
            && first.percent + row.percent > WHOLE + 1
            && (last.bars == 0 && row.percent > last.percent || self.run.spacing.is_intact())
    }

    fn complete_name(&mut self) -> Result<(), Limit> {
        let (Some(name), Some(node)) = (self.name.complete(), self.run.nodes.last_mut()) else {
            return Ok(());
        };
        node.function = self.run.samples.callee(name)?;
        if node.function.is_none() && self.run.unknown.is_empty() {
            self.run.unknown = name.to_owned();
        }
        Ok(())
    }

    fn end_thread_at(&mut self, line: u64, breaks_off: bool) {
        if let Some(thread) = self.run.threads.last_mut() {
            thread.nodes.end = self.run.nodes.len();
            (thread.last_line, thread.breaks_off) = (line, breaks_off);
        }
    }

    fn start_thread(&mut self, header: Option<Header>, line: u64) -> Result<(), Limit> {
        self.complete_name()?;
        let number = header.as_ref().map(|header| header.number);
        let samples = header.as_ref().and_then(|header| header.samples);
        let is_like =
            |last: &Thread| last.number.is_some() && last.samples.is_some() == samples.is_some();
        if !self.run.threads.last().is_some_and(is_like)
            || number.is_none_or(|number| self.thread_numbers.contains(&number))
        {
            self.end_run()?;
            self.run.first_line = line;
        }
        if self.run.threads.len() >= Limit::NODES {
            return Err(Limit::Nodes);
        }
        self.thread_numbers.extend(number);
        if header.as_ref().is_some_and(|header| header.has_unread_end) {
            self.run.unread.note(line);
        }
        let name = header.map(|header| String::from_utf8_lossy(header.name).into_owned());
        let start = self.run.nodes.len();
        self.run.threads.push(Thread {
            name: name.unwrap_or_default(),
            number,
            samples,
            nodes: start..start,
            last_line: line,
            breaks_off: false,
        });
        Ok(())
    }

    fn end_run(&mut self) -> Result<(), Limit> {
        self.complete_name()?;
        self.thread_numbers = HashSet::new();
        let run = std::mem::take(&mut self.run);
        // A lone `Thread: 3`, or a list item such as `+ 5.0% faster`, could be in any text.
        let is_credible = match &run.threads[..] {
            [Thread { number: None, .. }] => run
                .nodes
                .iter()
                .any(|node| node.column > run.nodes[0].column || node.percent == WHOLE),
            threads => {
                !run.nodes.is_empty() || threads.iter().any(|thread| thread.samples.is_some())
            }
        };
        if is_credible {
            keep(
                &mut self.found,
                Found { first_line: run.first_line, profile: build::profile(run)? },
            )?;
        }
        Ok(())
    }
}
