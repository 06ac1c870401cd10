//! gprof's text reports, in the GNU and BSD layouts and in any language.
//!
//! This file follows the tables and finds where one report ends and the next begins.

mod build;
mod entry;
mod gaps;
mod headings;
mod join;
mod label;
mod report;
mod rows;
mod total;
mod wrapped;

use callsight_profile::{Limit, Metric, Unit};

use crate::Error;
use crate::pasted::{Found, Reader, keep, run_together};
use entry::Relatives;
use headings::{Granularity, Heading, heading};
pub(super) use label::split_index;
use report::{EntryOf, Report, Table};
use rows::{Flat, Primary, Row};
use wrapped::Unfinished;

/// How many other lines may lie between a translated period line and the column heads. These are
/// "no time accumulated" and the upper row of heads.
const LINES_AFTER_PERIOD: u64 = 2;

/// How many other lines may follow a row and still be taken for the rest of a long name.
const WRAPPED_LINES: u64 = 2;

/// Reads each gprof report in a text as a profile.
#[derive(Default)]
pub(crate) struct Reports {
    earlier: Vec<Report>,
    report: Report,
    /// What the open entry is about, once its primary line is read.
    entry_of: Option<EntryOf>,
    relatives: Relatives,
    unfinished: Option<Unfinished>,
    /// The line of the last flat row.
    flat_line: u64,
    /// Whether a damaged primary line is among the waiting lines, so that their entry is unknown.
    lost_primary: bool,
    /// Whether an entry ended without its rule of dashes. If so, the last entry needs none either.
    lacks_rules: bool,
    /// Lines of other text since the last row or heading.
    passed: u64,
    translated_period: Option<Metric>,
    granularity: Granularity,
}

impl Reader for Reports {
    fn take(&mut self, line: &[u8], number: u64) -> Result<bool, Error> {
        let text = rows::trim(line);
        // An indented line is never run together: a page that joins lines also collapses spaces.
        if line.starts_with(b"  ") || !is_run_together(text) {
            return Ok(self.take_trimmed(text, number)?);
        }
        for piece in run_together::pieces(text, rows::starts_line) {
            if !self.take_trimmed(rows::trim(piece), number)? {
                self.pass(piece, number)?;
            }
        }
        Ok(true)
    }

    fn go_on(&mut self, line: &[u8], number: u64) -> bool {
        self.continue_row(rows::trim(line), number)
    }

    fn pass(&mut self, line: &[u8], number: u64) -> Result<(), Error> {
        self.finish_row()?;
        let text = rows::trim(line);
        if self.is_in_table() && self.passed == 0 && rows::may_start_row(text) {
            self.unfinished = Some(Unfinished::new(None, text, number));
        } else {
            self.skip(text, number);
        }
        Ok(())
    }

    fn finish(&mut self, _last_line: u64, found: &mut Vec<Found>) -> Result<(), Error> {
        self.finish_row()?;
        self.start_report()?;
        for report in self.earlier.drain(..) {
            found.push(Found { first_line: report.first_line, profile: build::profile(report)? });
        }
        Ok(())
    }
}

/// Whether this text is several lines of a report that were joined into one.
#[inline]
fn is_run_together(text: &[u8]) -> bool {
    let is_known = |piece: &&[u8]| rows::row(piece).is_some() || heading(piece).is_some();
    // The figures of a single row come before any letter.
    let name = &text[text.iter().position(u8::is_ascii_alphabetic).unwrap_or(text.len())..];
    run_together::has_figure(name)
        && run_together::pieces(text, rows::starts_line).filter(is_known).nth(1).is_some()
}

impl Reports {
    fn is_in_table(&self) -> bool {
        [self.report.flat_table, self.report.graph_table].contains(&Table::Open)
    }

    #[inline]
    fn take_trimmed(&mut self, text: &[u8], number: u64) -> Result<bool, Limit> {
        let taken = if let Some(row) = rows::row(text) {
            self.finish_row()?;
            if matches!(row, Row::Primary(..)) && split_index(text).is_none() {
                self.unfinished = Some(Unfinished::new(None, text, number));
                return Ok(true);
            }
            self.row(row, number)?
        } else if let Some(heading) = heading(text) {
            self.finish_row()?;
            self.heading(heading, number)?
        } else {
            false
        };
        if taken {
            self.passed = 0;
        }
        Ok(taken)
    }

    /// Passes over a trimmed line that is no row.
    fn skip(&mut self, text: &[u8], number: u64) {
        let is_near_row = self.is_in_table() && self.passed <= WRAPPED_LINES;
        let report = &mut self.report;
        let in_graph = report.graph_table == Table::Open;
        // Elsewhere, a line of figures is some program's output.
        if (in_graph || is_near_row) && rows::is_damaged(text) {
            report.unread.note(number);
            if is_near_row {
                (report.last_line, self.passed) = (number, 0);
            }
            self.lost_primary |= text.starts_with(b"[");
            return;
        }
        self.passed += 1;
        if !in_graph {
            self.relatives.clear();
        }
        // The legend after the flat profile starts with `% time`, so this line ends the table.
        if text.starts_with(b"%") && !report.flat.is_empty() {
            report.flat_table = Table::Closed;
        }
    }

    fn row(&mut self, row: Row, number: u64) -> Result<bool, Limit> {
        let in_graph = self.report.graph_table == Table::Open;
        match row {
            Row::Flat(figures, label) => self.flat_row(figures, label, number)?,
            Row::Primary(primary, label) => self.primary_row(primary, label, number)?,
            Row::Relative(relative, label) => {
                self.relatives.push(relative, label, number);
                if self.entry_of.is_none() {
                    self.report.ends_inside_entry |= in_graph && self.passed == 0;
                    return Ok(true);
                }
            }
            Row::Rule if self.entry_of.is_some() || self.relatives.len() > 0 => {
                self.lacks_rules = false;
                self.close_entry()?;
                self.report.ends_inside_entry = false;
            }
            Row::Spontaneous if in_graph && self.passed == 0 => {
                self.lacks_rules |= self.entry_of.is_some();
                self.close_entry()?;
                self.report.ends_inside_entry = true;
            }
            Row::Index if self.report.graph_table != Table::Absent => {
                self.report.flat_table.close();
                self.close_graph()?;
                return Ok(true);
            }
            _ => return Ok(false),
        }
        self.report.last_line = number;
        Ok(true)
    }

    fn heading(&mut self, heading: Heading, number: u64) -> Result<bool, Limit> {
        match heading {
            Heading::Period { metric, is_certain: false } => self.translated_period = Some(metric),
            Heading::Period { metric, is_certain: true } => {
                self.start_flat(false, number)?;
                self.report.metric = Some(metric);
            }
            Heading::FlatColumns { per_call_unit } => {
                let period =
                    self.translated_period.take().filter(|_| self.passed <= LINES_AFTER_PERIOD);
                let report = &self.report;
                let follows_period = report.metric.is_some() && report.per_call_unit.is_none();
                if !(follows_period && report.flat.is_empty()) {
                    // Only the BSD layout states no period, and it puts the graph first.
                    self.start_flat(period.is_none(), number)?;
                    self.report.metric = period;
                }
                self.report.per_call_unit = Some(per_call_unit);
                self.report.last_line = number;
            }
            Heading::CountedColumns(metric) => {
                self.start_flat(false, number)?;
                (self.report.metric, self.report.per_call_unit) = (Some(metric), Some(1.0));
            }
            // The call graph has such a line too, but only the flat profile's is used.
            Heading::Multiples { prefix, per_call_unit }
                if self.report.flat.is_empty() && self.is_in_table() =>
            {
                let report = &mut self.report;
                let counted = report.metric.as_ref().map_or("events", |metric| &metric.name);
                let unit = Unit::Count(format!("{prefix} {counted}"));
                report.metric = Some(Metric { unit, ..Metric::count(counted) });
                report.per_call_unit = report.per_call_unit.and(Some(per_call_unit));
            }
            Heading::Multiples { .. } => return Ok(self.is_in_table()),
            Heading::Granularity(granularity) => self.granularity = granularity,
            Heading::GraphColumns => self.start_graph(number)?,
        }
        Ok(true)
    }

    fn flat_row(&mut self, row: Flat, label: &[u8], number: u64) -> Result<(), Limit> {
        let report = &self.report;
        let continues = match report.flat.last().map(|last| last.figures) {
            None => report.flat_table == Table::Open,
            Some(_) if report.flat_table == Table::Closed => false,
            // Rows may be left out or reordered, so an adjacent row starts a new table only if the
            // cumulative column restarts.
            Some(last) => {
                let own = row.own.unwrap_or(0);
                let restarts = row.cumulative == own && row.percent > last.percent;
                row.cumulative + 1 >= last.cumulative + own || self.passed == 0 && !restarts
            }
        };
        if !continues {
            self.start_flat(split_index(label).is_some(), number)?;
        }
        self.flat_line = number;
        self.report.add_flat(row, label)
    }

    fn primary_row(&mut self, row: Primary, label: &[u8], number: u64) -> Result<(), Limit> {
        self.lacks_rules |= self.entry_of.is_some();
        let is_cycle = label::is_whole_cycle(label);
        let first_caller = match self.entry_of {
            None if !self.lost_primary => 0,
            _ if is_cycle => self.relatives.len(),
            _ => self.relatives.first_caller_of(&row),
        };
        self.add_callees(first_caller)?;
        let callers = first_caller..self.relatives.len();
        let relatives = std::mem::take(&mut self.relatives);
        if self.report.graph_table != Table::Open || !self.report.has_room_for(row.index, label) {
            self.start_graph(number)?;
        }
        let entry_of = self.report.add_primary(row, label)?;
        for (caller, label, _) in relatives.get(callers) {
            self.report.add_caller(entry_of, caller, label)?;
        }
        self.relatives = relatives;
        self.relatives.clear();
        self.entry_of = Some(entry_of);
        self.report.ends_inside_entry = !self.lacks_rules;
        Ok(())
    }

    /// Adds the first `count` waiting lines as callees of the open entry, and ends that entry.
    fn add_callees(&mut self, count: usize) -> Result<(), Limit> {
        let lost_primary = std::mem::take(&mut self.lost_primary);
        let entry_of = self.entry_of.take().filter(|_| !lost_primary);
        for (callee, label, line) in self.relatives.get(0..count) {
            match entry_of {
                Some(entry_of) => self.report.add_callee(entry_of, callee, label)?,
                None if self.report.graph_table == Table::Absent => {}
                None => self.report.unread.note(line),
            }
        }
        Ok(())
    }

    fn close_entry(&mut self) -> Result<(), Limit> {
        self.add_callees(self.relatives.len())?;
        self.relatives.clear();
        Ok(())
    }

    fn close_graph(&mut self) -> Result<(), Limit> {
        self.report.graph_table = Table::Closed;
        self.close_entry()
    }

    fn start_flat(&mut self, may_follow_graph: bool, number: u64) -> Result<(), Limit> {
        let report = &self.report;
        if may_follow_graph
            && report.flat_table == Table::Absent
            && report.graph_table != Table::Absent
        {
            self.close_graph()?;
        } else {
            self.start_report()?;
            self.report.first_line = number;
        }
        self.report.flat_table = Table::Open;
        self.report.last_line = number;
        Ok(())
    }

    fn start_graph(&mut self, number: u64) -> Result<(), Limit> {
        self.close_entry()?;
        let awaits_graph =
            |report: &Report| report.has_flat_heading() && report.graph_table == Table::Absent;
        if self.report.graph_table != Table::Absent {
            self.start_report()?;
        } else if let Some(previous) = self.earlier.last_mut()
            && awaits_graph(previous)
            && !self.report.has_flat_heading()
        {
            // This graph belongs to the previous flat profile. The rows since then were only
            // quotations from it.
            std::mem::swap(previous, &mut self.report);
        }
        let report = &mut self.report;
        if report.flat_table == Table::Absent {
            report.first_line = number;
        }
        report.flat_table.close();
        report.graph_table = Table::Open;
        report.granularity = std::mem::take(&mut self.granularity);
        report.last_line = number;
        Ok(())
    }

    /// Ends the current report, keeps it if it is credible, and starts an empty one.
    fn start_report(&mut self) -> Result<(), Limit> {
        self.close_entry()?;
        self.lacks_rules = false;
        let report = std::mem::take(&mut self.report);
        if gaps::is_credible(&report) {
            keep(&mut self.earlier, report)?;
        }
        Ok(())
    }
}
