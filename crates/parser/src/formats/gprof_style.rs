//! The call graphs that xsltproc and VTune print in gprof's style. They have three decimals, their own
//! columns, and none of gprof's estimates.
//!
//! ```text
//!                 0.003    0.001    900/900       / [1]                       0.412  5.365    _start  [1]
//! [3]     0.21    0.001    0.341    900     item [3]              [2]  100.0  0.412  5.365  main      [2]
//!                 0.340    0.000    900/1800      count [0]                   0.0    5.024    render  [3]
//! ```

use bstr::ByteSlice;
use callsight_profile::{FunctionId, Limit, Metric, Problem, Profile};
use hashbrown::{HashMap, HashSet};
use nom::Parser;
use nom::combinator::opt;
use nom::sequence::{delimited, preceded, terminated};

use super::gprof::split_index;
use super::shared::Table;
use crate::Error;
use crate::io::tokens::{count, fixed_point, gap, literal, skip_gap, words};
use crate::io::{Unread, whole_number};
use crate::pasted::{Found, Reader, keep};

/// xsltproc's table of templates counts in units of 10 µs, though its heading says 100.
const TICKS_PER_SECOND: f64 = 1e5;

/// Reads each such graph in a text as a profile.
#[derive(Default)]
pub(crate) struct Graphs {
    found: Vec<Found>,
    graph: Graph,
}

#[derive(Default)]
struct Graph {
    /// 0 until a row or a heading has shown that this is such a graph.
    first_line: u64,
    last_line: u64,
    table: Table,
    by_index: HashMap<u64, FunctionId>,
    /// The line and the function of the last primary row, and the rows of callers and callees since.
    primary: Option<(u64, FunctionId)>,
    relatives: Vec<Relative>,
    entries: HashSet<FunctionId>,
    /// xsltproc's table, by index: the words that describe a template, its calls and its time. `None` is a row
    /// that was not read.
    templates: Vec<Option<(Vec<u8>, u64, f64)>>,
    /// The words of a row of that table so far, while it is open. A long pattern ends its line.
    template: Option<Vec<u8>>,
    unread: Unread,
}

struct Relative {
    line: u64,
    function: FunctionId,
    calls: u64,
    cost: f64,
}

struct Row<'a> {
    is_primary: bool,
    own: f64,
    children: f64,
    calls: Option<u64>,
    name: &'a [u8],
    index: u64,
    is_telling: bool,
}

/// Parses a primary row, or that of a caller or a callee.
fn row(text: &[u8]) -> Option<Row<'_>> {
    let (text, index) = split_index(text)?;
    let figure = || terminated(fixed_point, (opt(literal("s")), gap));
    let primary = (delimited(literal("["), count, (literal("]"), gap)), figure());
    let calls = terminated(count, (opt(preceded(literal("/"), count)), gap));
    let (name, (primary, own, children, calls)) =
        (opt(primary), figure(), figure(), opt(calls)).parse_complete(text).ok()?;
    let is_own = |(value, places): (f64, usize)| places == 3 || places == 1 && value == 0.0;
    (is_own(own) && is_own(children) && !name.is_empty()).then_some(Row {
        is_primary: primary.is_some(),
        own: own.0,
        children: children.0,
        calls,
        name,
        index: index.number,
        is_telling: own.1.max(children.1) == 3,
    })
}

impl Reader for Graphs {
    fn take(&mut self, line: &[u8], number: u64) -> Result<bool, Error> {
        let (text, is_open) = (skip_gap(line).trim_ascii_end(), self.graph.first_line > 0);
        if text.starts_with(b"number") && text.contains_str("Calls Tot 100us Avg") {
            self.start_graph(number)?;
            self.graph.template = Some(Vec::new());
        } else if text.starts_with(b"Index") && text.contains_str(":Children") {
            self.start_graph(number)?;
        } else if let Some(row) = row(text).filter(|row| is_open || row.is_telling) {
            let is_repeat = || {
                self.graph
                    .by_index
                    .get(&row.index)
                    .is_some_and(|function| self.graph.entries.contains(function))
            };
            if !is_open || row.is_primary && is_repeat() {
                self.start_graph(number)?;
            }
            self.graph.add_row(&row, number)?;
        } else if !self.graph.take_template(text) {
            // These lines say nothing, but gprof's reader must not take them for its own.
            let is_rule = text.starts_with(b"---") && text.iter().all(|byte| b"- ".contains(byte));
            let is_heading = !self.graph.templates.is_empty()
                && self.graph.entries.is_empty()
                && text.starts_with(b"index %");
            return Ok(is_open
                && self.graph.last_line + 4 >= number
                && (is_rule || is_heading || text == b"<spontaneous>"));
        }
        self.graph.last_line = number;
        Ok(true)
    }

    fn pass(&mut self, line: &[u8], number: u64) -> Result<(), Error> {
        let starts_as_row =
            words(line).take(3).any(|word| matches!(fixed_point(word), Ok(([], _))));
        if self.graph.first_line > 0 && self.graph.last_line + 3 >= number && starts_as_row {
            self.graph.unread.note(number);
            self.graph.last_line = number;
        }
        Ok(())
    }

    fn finish(&mut self, _last_line: u64, found: &mut Vec<Found>) -> Result<(), Error> {
        self.start_graph(0)?;
        // xsltproc's column heads are gprof's, and alone they make an empty report.
        found.retain(|other| self.found.is_empty() || !other.profile.functions.is_empty());
        found.append(&mut self.found);
        Ok(())
    }
}

impl Graphs {
    fn start_graph(&mut self, first_line: u64) -> Result<(), Limit> {
        let graph = std::mem::replace(&mut self.graph, Graph { first_line, ..Graph::default() });
        if graph.entries.is_empty() && graph.templates.is_empty() {
            return Ok(());
        }
        keep(
            &mut self.found,
            Found { first_line: graph.first_line, profile: graph.into_profile()? },
        )
    }
}

impl Graph {
    /// Reads a line of xsltproc's table: `3  item  900  73  0`, or `Total  2701  34458`.
    fn take_template(&mut self, text: &[u8]) -> bool {
        let Some(so_far) = self.template.as_mut().filter(|_| !text.is_empty()) else {
            return false;
        };
        let first = words(text).next().unwrap_or_default();
        let is_next_row = whole_number(first) == Some(self.templates.len() as u64 + 1)
            && words(text).any(|word| whole_number(word).is_none());
        if !so_far.is_empty() && (is_next_row || first == b"Total") {
            so_far.clear();
            self.templates.push(None);
            self.unread.note(self.last_line);
        }
        if so_far.is_empty() && whole_number(first) != Some(self.templates.len() as u64)
            || so_far.len() > 4096
        {
            return first == b"Total" && self.template.take().is_some();
        }
        so_far.extend([b" ", text].concat());
        if let [_, name @ .., calls, ticks, mean] = &words(so_far).collect::<Vec<_>>()[..]
            && let [Some(calls), Some(ticks), Some(mean)] =
                [calls, ticks, mean].map(|word| whole_number(word))
            && mean.abs_diff(ticks / calls.max(1)) <= 1
        {
            self.templates.push(Some((name.join(&b' '), calls, ticks as f64 / TICKS_PER_SECOND)));
            so_far.clear();
        }
        true
    }

    fn function(&mut self, index: u64, name: &[u8]) -> Result<FunctionId, Limit> {
        match self.by_index.get(&index) {
            Some(&function) => Ok(function),
            None => Ok(*self.by_index.entry(index).or_insert(self.table.functions.push(name)?)),
        }
    }

    fn add_row(&mut self, row: &Row, line: u64) -> Result<(), Limit> {
        // xsltproc's word for no caller.
        if row.name == b"-" {
            return Ok(());
        }
        let (function, cost) = (self.function(row.index, row.name)?, row.own + row.children);
        if !row.is_primary {
            self.relatives.push(Relative { line, function, calls: row.calls.unwrap_or(0), cost });
            return Ok(());
        }
        self.add_arcs(Some((line, function)));
        self.entries.insert(function);
        // xsltproc's column of children is not the sum of the callees, so its totals come from the calls.
        let figures = self.table.row(function);
        (figures.own, figures.calls, figures.total) =
            (row.own, row.calls, row.calls.is_none().then_some(cost));
        Ok(())
    }

    /// Divides the rows between two primary ones into callees of the first and callers of the `next`. A blank
    /// line or a rule parts them.
    fn add_arcs(&mut self, next: Option<(u64, FunctionId)>) {
        let (last, relatives) =
            (std::mem::replace(&mut self.primary, next), std::mem::take(&mut self.relatives));
        let ends = [last.map_or(0, |(line, _)| line), next.map_or(u64::MAX, |(line, _)| line)];
        let lines: Vec<u64> = [ends[0]]
            .into_iter()
            .chain(relatives.iter().map(|row| row.line))
            .chain([ends[1]])
            .collect();
        let gaps: Vec<u64> = lines.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let widest = if last.is_none() {
            0
        } else {
            (0..gaps.len()).max_by_key(|&at| gaps[at]).unwrap_or(0)
        };
        let is_clear =
            last.is_none() || gaps.iter().filter(|&&gap| gap == gaps[widest]).count() == 1;
        for (position, Relative { line, function, calls, cost }) in
            relatives.into_iter().enumerate()
        {
            let pair = if position < widest {
                last.map(|(_, caller)| (caller, function))
            } else {
                next.map(|(_, callee)| (function, callee))
            };
            match pair.filter(|_| is_clear) {
                // The row of the callee is the one to believe, where both state an arc.
                Some(pair) if position < widest => _ = self.table.arcs.insert(pair, (calls, cost)),
                Some(pair) => _ = self.table.arcs.entry(pair).or_insert((calls, cost)),
                None => self.unread.note(line),
            }
        }
    }

    fn into_profile(mut self) -> Result<Profile, Limit> {
        self.add_arcs(None);
        let lacks_entries = self.templates.is_empty() && self.entries.len() < self.by_index.len();
        for (index, template) in (0..).zip(std::mem::take(&mut self.templates)) {
            let Some((name, calls, own)) = template else { continue };
            let function = self.function(index, &name)?;
            let row = self.table.row(function);
            (row.own, row.calls) = (own, Some(calls));
        }
        let counts_calls =
            self.by_index.values().any(|&function| self.table.row(function).calls.is_some());
        let mut profile = self
            .table
            .into_profile(if counts_calls { "xsltproc" } else { "vtune" }, Metric::time(None));
        profile.problems.extend(
            lacks_entries
                .then(|| Problem::CutOff { line: self.last_line, part: "the call graph".into() }),
        );
        profile.problems.extend(self.unread.into_problem());
        Ok(profile)
    }
}
