//! The text of `perf report --stdio`: a row for each symbol, with a tree of call chains under it.
//!
//! This file gathers the lines of each event. `build` makes a profile of them.

mod build;
mod lines;

use bstr::ByteSlice;
use callsight_profile::{FunctionId, Interner, Limit, NO_PARENT, Problem};

use self::lines::{Branch, Columns, Heading};
use super::shared::Table;
use crate::Error;
use crate::io::Unread;
use crate::io::tokens::skip_gap;
use crate::pasted::{Found, Reader, keep};

/// Reads the report of each event in a text as a profile.
#[derive(Default)]
pub(crate) struct Reports {
    found: Vec<Found>,
    report: Report,
}

#[derive(Default)]
struct Report {
    first_line: u64,
    last_line: u64,
    event: String,
    /// The number of samples, and whether that is exact. perf writes `12K` for more than a thousand.
    samples: Option<(f64, bool)>,
    event_count: Option<f64>,
    columns: Columns,
    table: Table,
    commands: Interner,
    entries: Vec<Entry>,
    /// The percent that they add up to.
    listed: f64,
    nodes: Vec<Node>,
    /// The open branches of the last row's tree: each one's column, and its last node.
    open: Vec<(u32, u32)>,
    /// The share that `-g flat` printed for the chain whose first frame is next.
    next_share: Option<f64>,
    unread: Unread,
}

/// A row. Figures are in percent.
struct Entry {
    function: FunctionId,
    command: u32,
    own: f64,
    children: Option<f64>,
    samples: Option<u64>,
    first_node: usize,
}

/// A frame in a row's tree.
struct Node {
    /// `None` for an inlined frame. It is left out, since the rows are about symbols.
    function: Option<FunctionId>,
    parent: u32,
    /// The percent that starts a branch. Other frames have their parent's.
    share: Option<f64>,
}

impl Reader for Reports {
    fn take(&mut self, line: &[u8], number: u64) -> Result<bool, Error> {
        if let Some(heading) = lines::heading(line) {
            self.heading(heading, number)?;
        } else if let Some(row) = lines::row(line, self.report.columns) {
            // The rows of one report add up to the whole at most, and each is rounded.
            if self.report.listed + row.own > 100.5 + 0.005 * self.report.entries.len() as f64 {
                self.end_report()?;
            }
            let report = &mut self.report;
            report.listed += row.own;
            let functions = &mut report.table.functions;
            let function = functions.intern(row.name)?;
            row.module
                .map(|path| functions.module(path, None))
                .transpose()?
                .into_iter()
                .for_each(|module| functions.set_module(function, module));
            let (command, first_node) = (report.commands.intern(row.command)?, report.nodes.len());
            report.entries.push(Entry {
                function,
                command,
                own: row.own,
                children: row.children,
                samples: row.samples,
                first_node,
            });
            report.open.clear();
            report.first_line = if report.first_line == 0 { number } else { report.first_line };
        } else if self.report.entries.is_empty()
            || self.report.last_line + 3 < number
            || !self.report.take_branch(line, number)?
        {
            return Ok(false);
        }
        self.report.last_line = number;
        Ok(true)
    }

    fn pass(&mut self, line: &[u8], number: u64) -> Result<(), Error> {
        let report = &mut self.report;
        let looks_like_data = matches!(
            skip_gap(line),
            [b'0'..=b'9', ..]
                | [b'-', b'-', b'-', b'a'..=b'z' | b'_', ..]
                | [b'-', b'-', b'0'..=b'9', ..]
        );
        let is_in_tree =
            !report.open.is_empty() && report.last_line + 1 == number && line.starts_with(b" ");
        if report.first_line > 0
            && report.last_line + 3 >= number
            && (looks_like_data && (line.contains(&b'%') || report.last_line + 1 == number)
                || is_in_tree)
        {
            report.unread.note(number);
            report.last_line = number;
        }
        Ok(())
    }

    fn finish(&mut self, _last_line: u64, found: &mut Vec<Found>) -> Result<(), Error> {
        self.end_report()?;
        // Beside a gprof report, an excerpt from perf is there for comparison. It is named, and not opened.
        match (found.first_mut(), self.found.first()) {
            (Some(other), Some(first)) => other.profile.problems.push(Problem::Missing(format!(
                "The text also holds a report of perf, from line {}. Paste that alone to open it.",
                first.first_line
            ))),
            _ => found.append(&mut self.found),
        }
        Ok(())
    }
}

impl Reports {
    fn heading(&mut self, heading: Heading, number: u64) -> Result<(), Limit> {
        if !self.report.entries.is_empty() || matches!(heading, Heading::Samples { .. }) {
            self.end_report()?;
        }
        let report = &mut self.report;
        report.first_line = number;
        match heading {
            Heading::Samples { count, is_exact, event } => {
                (report.samples, report.event) =
                    (Some((count, is_exact)), event.to_str_lossy().into_owned())
            }
            Heading::EventCount(count) => report.event_count = Some(count),
            Heading::Columns(columns) => report.columns = columns,
        }
        Ok(())
    }

    fn end_report(&mut self) -> Result<(), Limit> {
        let report = std::mem::take(&mut self.report);
        if report.entries.is_empty() {
            return Ok(());
        }
        keep(
            &mut self.found,
            Found { first_line: report.first_line, profile: build::profile(report)? },
        )
    }
}

impl Report {
    /// Reads a line of the last row's tree. Returns whether it is one.
    fn take_branch(&mut self, line: &[u8], number: u64) -> Result<bool, Limit> {
        let exact_samples = self
            .samples
            .filter(|&(count, is_exact)| is_exact && count > 0.0)
            .map(|(count, _)| count);
        match lines::branch(line, exact_samples) {
            Some(Branch::Bars) => {}
            Some(Branch::Share(share)) => (self.open, self.next_share) = (Vec::new(), Some(share)),
            Some(Branch::Start { column, share, name }) => {
                while self.open.pop_if(|(open, _)| *open >= column).is_some() {}
                self.open.push((column, self.open.last().map_or(NO_PARENT, |&(_, node)| node)));
                self.add_node(name, share)?;
            }
            Some(Branch::Next(name)) if self.next_share.is_some() || !self.open.is_empty() => {
                let share = self.next_share.take();
                self.open.extend(share.map(|_| (0, NO_PARENT)));
                self.add_node(name, share)?;
            }
            Some(Branch::Folded(share, names)) if self.last_line + 1 == number => {
                self.open = vec![(0, NO_PARENT)];
                for (position, name) in names.split_str(";").enumerate() {
                    self.add_node(name, (position == 0).then_some(share))?;
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Adds a frame to the innermost open branch.
    fn add_node(&mut self, name: &[u8], share: Option<f64>) -> Result<(), Limit> {
        let Some((_, last)) = self.open.last_mut() else { return Ok(()) };
        if self.nodes.len() >= Limit::NODES {
            return Err(Limit::Nodes);
        }
        let is_symbol = !name.ends_with(b" (inlined)") && name != b"[...]";
        let function = is_symbol.then(|| self.table.functions.intern(name)).transpose()?;
        self.nodes.push(Node {
            function,
            parent: std::mem::replace(last, self.nodes.len() as u32),
            share,
        });
        Ok(())
    }
}
