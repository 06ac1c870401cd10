//! Cost by thread, by module or by source file.

use std::ops::Range;

use callsight_profile::{Figure, FunctionId};
use hashbrown::HashMap;

use super::{Badge, Cell, Column, ColumnKind, Row, Table};
use crate::derived::{FilteredProfile, Tally, thread_label};
use crate::names::{FunctionRef, Label, Wait, file_name};
use crate::sorting::heaviest_first;
use crate::state::{Group, View};
use crate::text::rough_percent;
use crate::views::ProfileOrDiff;

struct GroupRow {
    function: FunctionRef,
    /// One for each column.
    figures: Vec<Figure>,
    /// The self cost of its functions.
    members: Tally,
}

pub(super) struct GroupTable {
    group: Group,
    columns: Vec<Column>,
    rows: Vec<GroupRow>,
}

fn named(label: Label, hint: &str) -> FunctionRef {
    FunctionRef { key: String::new(), label, hint: hint.to_owned() }
}

fn column(filtered: &FilteredProfile, title: &str, hint: &str) -> Column {
    Column::new(title, hint, ColumnKind::Cost, None, filtered.measure().unit.word())
}

impl GroupTable {
    /// With `matches`, only the self cost of those functions counts.
    pub fn new(filtered: &FilteredProfile, group: Group, matches: Option<&[bool]>) -> Self {
        let (columns, mut rows) = match group {
            Group::Thread => by_thread(filtered, matches),
            Group::Module | Group::File => by_place(filtered, group, matches),
        };
        rows.retain(|row| matches.is_none() || row.figures.iter().any(|figure| figure.value > 0.0));
        let order = heaviest_first(&rows, |row| {
            [0, 1].map(|at| row.figures.get(at).map_or(0.0, |figure| figure.value))
        });
        let mut rows: Vec<_> = rows.into_iter().map(Some).collect();
        Self { group, columns, rows: order.filter_map(|at| rows[at].take()).collect() }
    }
}

fn by_thread(filtered: &FilteredProfile, matches: Option<&[bool]>) -> (Vec<Column>, Vec<GroupRow>) {
    let counts = |id: FunctionId| matches.is_none_or(|matches| matches[id.index()]);
    let splits = !filtered.opened.waits().is_empty() && matches.is_none();
    let mut columns =
        vec![column(filtered, if splits { "Working" } else { "Self" }, "In the thread")];
    if splits {
        columns.push(column(
            filtered,
            "Blocked",
            "Queued on a lock, waiting for I/O or at a barrier",
        ));
        columns.extend(
            filtered
                .opened
                .profile
                .source
                .wall_clock
                .then(|| column(filtered, "Idle", "With nothing to do")),
        );
    }
    let row = |(at, (name, costs)): (usize, (_, &Tally))| {
        let members: Tally = costs.iter().filter(|&(id, _)| counts(id)).collect();
        let [blocked, idle] = [false, true].map(|is_idle| {
            if splits {
                filtered.thread_waits(at, |wait: Wait| wait.is_idle() == is_idle)
            } else {
                0.0
            }
        });
        let whole = if matches.is_some() { members.sum() } else { filtered.thread_whole(at) };
        let costs = [(whole - blocked - idle).max(0.0), blocked, idle];
        let label = thread_label(name);
        GroupRow {
            function: named(Label::plain(&label), &label),
            figures: costs[..columns.len()]
                .iter()
                .map(|&cost| filtered.thread_figure(cost))
                .collect(),
            members,
        }
    };
    let rows =
        filtered.threads().into_iter().zip(filtered.thread_costs()).enumerate().map(row).collect();
    (columns, rows)
}

fn by_place(
    filtered: &FilteredProfile,
    group: Group,
    matches: Option<&[bool]>,
) -> (Vec<Column>, Vec<GroupRow>) {
    let functions = &filtered.opened.profile.functions;
    let path_of = |id| {
        if group == Group::File {
            functions.file(id)
        } else {
            functions.module(id).map(|module| &*module.path)
        }
    };
    let (mut positions, mut places) = (HashMap::new(), Vec::new());
    // A function that does not count has no place, which `usize::MAX` stands for.
    let mut place_of = vec![usize::MAX; functions.len()];
    for id in filtered.functions().filter(|id| matches.is_none_or(|matches| matches[id.index()])) {
        place_of[id.index()] = *positions.entry(path_of(id)).or_insert_with(|| {
            places.push((path_of(id), Vec::new()));
            places.len() - 1
        });
        places[place_of[id.index()]].1.push(id);
    }
    let totals = filtered
        .stack_tree()
        .map(|tree| tree.totals_by(|id| place_of[id.index()].min(places.len()), places.len() + 1));
    let mut columns = vec![column(filtered, "Self", "In the code of its functions")];
    columns.extend(
        totals
            .as_ref()
            .map(|_| column(filtered, "Total", "In its functions and all that they call")),
    );
    let row = |(at, (path, ids)): (usize, (Option<&str>, Vec<FunctionId>))| {
        let members: Tally = ids.iter().map(|&id| (id, filtered.own(id))).collect();
        let own = filtered
            .scale()
            .observed(members.sum())
            .estimated_if(ids.iter().any(|&id| filtered.self_figure(id).is_estimate()));
        let function = match path {
            Some(path) => {
                let (scope, name) = path.split_at(path.len() - file_name(path).len());
                named(Label { scope: scope.to_owned(), ..Label::plain(name) }, path)
            }
            None => named(
                Label::plain("‹not stated›"),
                "The profile does not say where these functions are.",
            ),
        };
        let total = totals.as_ref().map(|totals| filtered.scale().observed(totals[at]));
        GroupRow { function, figures: [own].into_iter().chain(total).collect(), members }
    };
    (columns, places.into_iter().enumerate().map(row).collect())
}

impl Table for GroupTable {
    fn length(&self) -> usize {
        self.rows.len()
    }

    fn subject(&self) -> &'static str {
        match self.group {
            Group::Thread => "Thread",
            Group::Module => "Module",
            Group::File => "File",
        }
    }

    fn columns(&self, _: &ProfileOrDiff) -> Vec<Column> {
        self.columns.clone()
    }

    fn rows(&self, shown: &ProfileOrDiff, _: &View, rows: Range<usize>) -> Vec<Row> {
        let (scale, names) = (shown.filtered.scale(), shown.filtered.names());
        let row = |row: &GroupRow| {
            let hottest = |(id, cost): (FunctionId, f64)| {
                Badge::plain(
                    format!("{} in {}", rough_percent(cost / row.members.sum()), names.short(id)),
                    "Its hottest function",
                )
            };
            Row {
                function: row.function.clone(),
                cells: row.figures.iter().map(|&figure| Cell::cost(figure, &scale)).collect(),
                badges: Vec::from_iter(row.members.heaviest().map(hottest)),
                ..Row::default()
            }
        };
        self.rows[rows].iter().map(row).collect()
    }

    fn locate(&mut self, _: &ProfileOrDiff, _: &str) -> Option<usize> {
        None
    }
}
