//! Self cost by source line and by inlined function.

use std::ops::Range;

use callsight_profile::{FunctionId, Line, PlaceId};
use hashbrown::HashMap;

use super::{Badge, Cell, Column, ColumnKind, Location, Row, Table};
use crate::View;
use crate::lens::Lens;
use crate::names::file_name;
use crate::order::by_weight;
use crate::scene::Scene;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grouping {
    /// A line once for each function that it was compiled into.
    LineInFunction,
    /// A line once.
    Line,
    /// An inlined function once for each function that it was compiled into.
    Inlined,
}

#[derive(Clone, Copy)]
pub(crate) struct LineSum {
    /// The heaviest of the lines that were added up.
    pub line: Line,
    pub cost: f64,
    heaviest: f64,
}

/// Per function, the part of its lines' cost that threads and transforms left. Empty if all is left.
fn kept_parts(lens: &Lens, costs: &[f64]) -> Vec<f64> {
    if !lens.transformed {
        return Vec::new();
    }
    let mut recorded = vec![0.0; lens.names().ids().len()];
    for (line, positions) in lens.subject.profile.lines.lines.runs() {
        recorded[line.function.index()] += costs[positions].iter().sum::<f64>();
    }
    let part = |(id, recorded): (FunctionId, f64)| match lens.flow() {
        Some(flow) => flow.kept(id),
        None => (lens.own(id) / recorded.max(f64::MIN_POSITIVE)).min(1.0),
    };
    lens.names().ids().zip(recorded).map(part).collect()
}

/// The lines that have a cost, heaviest first. `wanted` must not look at a line's number.
pub(crate) fn line_sums(
    lens: &Lens,
    grouping: Grouping,
    wanted: &dyn Fn(&Line) -> bool,
) -> Vec<LineSum> {
    let profile = &lens.subject.profile;
    let Some(costs) = profile.lines.costs.get(lens.metric) else { return Vec::new() };
    let mut sums: Vec<LineSum> = Vec::new();
    let mut positions: HashMap<Line, usize> = HashMap::new();
    let (list, kept) = (&profile.lines.lines, kept_parts(lens, costs));
    let runs = list.runs().filter(|(first, _)| wanted(first) && lens.is_present(first.function));
    for (first, position) in
        runs.flat_map(|(first, positions)| positions.map(move |at| (first, at)))
    {
        let line = Line { number: list.number(position), ..first };
        let cost = costs[position] * kept.get(line.function.index()).unwrap_or(&1.0);
        if cost == 0.0 {
            continue;
        }
        let key = match grouping {
            Grouping::LineInFunction => line,
            Grouping::Line => Line { function: FunctionId(0), inlined: None, ..line },
            Grouping::Inlined => Line { file: PlaceId(0), number: 0, ..line },
        };
        let position = *positions.entry(key).or_insert_with(|| {
            sums.push(LineSum { line, cost: 0.0, heaviest: 0.0 });
            sums.len() - 1
        });
        let sum = &mut sums[position];
        sum.cost += cost;
        if cost > sum.heaviest {
            (sum.line, sum.heaviest) = (line, cost);
        }
    }
    by_weight(&sums, |sum| [sum.cost, 0.0])
}

impl LineSum {
    pub fn cell(&self, lens: &Lens) -> Cell {
        Cell::cost(Some(self.cost), &lens.scale(), lens.transformed)
    }

    pub fn location(&self, lens: &Lens) -> Location {
        let file = lens.subject.profile.functions.place(self.line.file).to_owned();
        Location { file, line: self.line.number }
    }

    pub fn inlined<'a>(&self, lens: &'a Lens) -> Option<&'a str> {
        self.line.inlined.map(|name| lens.subject.profile.functions.place(name))
    }
}

impl Location {
    /// `solver.c:12`
    pub fn short(&self) -> String {
        match self.line {
            0 => file_name(&self.file).to_owned(),
            line => format!("{}:{line}", file_name(&self.file)),
        }
    }
}

pub(super) struct LineTable(Vec<LineSum>);

impl LineTable {
    pub fn new(lens: &Lens, view: &View, matches: Option<&[bool]>) -> Self {
        let wanted = |line: &Line| matches.is_none_or(|matches| matches[line.function.index()]);
        let grouping = if view.by_inlined { Grouping::Inlined } else { Grouping::LineInFunction };
        Self(line_sums(lens, grouping, &wanted))
    }
}

impl Table for LineTable {
    fn length(&self) -> usize {
        self.0.len()
    }

    fn columns(&self, scene: &Scene) -> Vec<Column> {
        let unit = scene.lens.measure().unit.word();
        vec![Column::new("Self", "In the code made from this source", ColumnKind::Cost, None, unit)]
    }

    fn rows(&self, scene: &Scene, view: &View, rows: Range<usize>) -> Vec<Row> {
        let lens = &scene.lens;
        let row =
            |sum: &LineSum| Row {
                function: lens.names().reference(sum.line.function, view.full_names),
                cells: vec![sum.cell(lens)],
                badges: Vec::from_iter(sum.inlined(lens).map(|name| {
                    Badge::plain(format!("inlined {}", crate::names::bare(name)), name)
                })),
                location: Some(sum.location(lens)),
                ..Row::default()
            };
        self.0[rows].iter().map(row).collect()
    }

    fn locate(&mut self, scene: &Scene, key: &str) -> Option<usize> {
        let function = scene.lens.names().find(key)?;
        self.0.iter().position(|sum| sum.line.function == function)
    }
}
