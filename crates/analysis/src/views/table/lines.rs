//! Cost by source line and by inlined function.

use std::ops::Range;

use callsight_profile::Line;

use super::{Badge, Cell, Column, ColumnKind, Location, Row, Table};
use crate::derived::{FilteredProfile, Grouping, LineSum, line_sums};
use crate::names::{bare, file_name};
use crate::sorting::by_weight;
use crate::state::{Sort, SortKey, View};
use crate::text::printable;
use crate::views::ProfileOrDiff;

impl LineSum {
    pub fn cell(&self, filtered: &FilteredProfile) -> Cell {
        Cell::cost(filtered.line_figure(self.cost), &filtered.scale())
    }

    /// Its cost with that of its calls, if the profile knows call sites.
    pub fn total_cell(&self, filtered: &FilteredProfile) -> Option<Cell> {
        let total =
            || filtered.call_site_figure(self.line.function, self.total, self.total - self.cost);
        filtered.knows_call_sites().then(|| Cell::cost(total(), &filtered.scale()))
    }

    pub fn location(&self, filtered: &FilteredProfile) -> Location {
        let file = filtered.opened.profile.functions.place(self.line.file).to_owned();
        Location { file, line: self.line.number }
    }

    pub fn inlined<'a>(&self, filtered: &'a FilteredProfile) -> Option<&'a str> {
        self.line.inlined.map(|name| filtered.opened.profile.functions.place(name))
    }
}

impl Location {
    /// `solver.c:12`
    pub fn short(&self) -> String {
        let name = printable(file_name(&self.file));
        if self.line == 0 { name.into_owned() } else { format!("{name}:{}", self.line) }
    }
}

/// The lines, and the column that they are sorted by.
pub(super) struct LineTable(Vec<LineSum>, Sort);

impl LineTable {
    pub fn new(filtered: &FilteredProfile, view: &View, matches: Option<&[bool]>) -> Self {
        let wanted = |line: &Line| matches.is_none_or(|matches| matches[line.function.index()]);
        let grouping = if view.by_inlined { Grouping::Inlined } else { Grouping::LineInFunction };
        let mut sums = line_sums(filtered, grouping, &wanted);
        let sort = view.sort.filter(|sort| {
            sort.key == SortKey::Own || sort.key == SortKey::Total && filtered.knows_call_sites()
        });
        let sort = sort.unwrap_or(Sort { key: SortKey::Own, reversed: false });
        if sort.key == SortKey::Total {
            sums = by_weight(&sums, |sum| [sum.total, sum.cost]);
        }
        if sort.reversed {
            sums.reverse();
        }
        Self(sums, sort)
    }
}

impl Table for LineTable {
    fn length(&self) -> usize {
        self.0.len()
    }

    fn columns(&self, shown: &ProfileOrDiff) -> Vec<Column> {
        let unit = shown.filtered.measure().unit.word();
        let column = |title, hint, key| Column::new(title, hint, ColumnKind::Cost, Some(key), unit);
        let total =
            column("Total", "With what it calls, and what was inlined there", SortKey::Total);
        let own = column("Self", "In the code made from this source", SortKey::Own);
        [own].into_iter().chain(shown.filtered.knows_call_sites().then_some(total)).collect()
    }

    fn sort(&self) -> Option<Sort> {
        Some(self.1)
    }

    fn rows(&self, shown: &ProfileOrDiff, view: &View, rows: Range<usize>) -> Vec<Row> {
        let filtered = &shown.filtered;
        let row = |sum: &LineSum| Row {
            function: filtered.names().reference(sum.line.function, view.full_names),
            cells: [sum.cell(filtered)].into_iter().chain(sum.total_cell(filtered)).collect(),
            badges: Vec::from_iter(
                sum.inlined(filtered)
                    .map(|name| Badge::plain(format!("inlined {}", bare(name)), name)),
            ),
            location: Some(sum.location(filtered)),
            ..Row::default()
        };
        self.0[rows].iter().map(row).collect()
    }

    fn locate(&mut self, shown: &ProfileOrDiff, key: &str) -> Option<usize> {
        let function = shown.filtered.names().find(key)?;
        self.0.iter().position(|sum| sum.line.function == function)
    }
}
