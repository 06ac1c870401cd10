//! The side panel, which describes one function.

use callsight_profile::{Evidence, Figure, FunctionId, Line, Marks};
use serde::{Deserialize, Serialize};

use crate::derived::{FilteredProfile, Grouping, Relative, line_sums, thread_label};
use crate::names::{FunctionRef, folded};
use crate::sorting::by_weight;
use crate::state::Direction;
use crate::text::{Scale, count, printable};
use crate::views::{
    Badge, Cell, Column, Location, ProfileOrDiff, change_cells, figure_cells, spread_cells,
};

/// The most callers, callees or lines that are listed.
const LISTED: usize = 200;

/// A caller or a callee.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbour {
    /// The function's name and key.
    pub function: FunctionRef,
    /// The cost of these calls, as a share of the selected function's total.
    pub cost: Cell,
    /// The number of calls, if the profile counts them.
    pub calls: Option<Cell>,
}

/// One of a function's source lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PanelLine {
    /// The file and the line.
    pub location: Location,
    /// The inlined function that it was written in.
    pub inlined: Option<String>,
    /// Its self cost.
    pub own: Cell,
    /// That with the cost of its calls, if the profile knows call sites.
    pub total: Option<Cell>,
}

/// The heaviest items of a list that may be longer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listed<T> {
    /// Heaviest first.
    pub items: Vec<T>,
    /// How long the whole list is.
    pub length: usize,
}

impl<T> Listed<T> {
    fn of<U>(all: &[U], item: impl Fn(&U) -> T) -> Self {
        Self { items: all.iter().take(LISTED).map(item).collect(), length: all.len() }
    }
}

/// One function's figures, callers, callees and source lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// Its key and short name.
    pub function: FunctionRef,
    /// Its whole name, demangled.
    pub full_name: String,
    /// What else the file says: its symbol, source file and module, each under a title.
    pub origins: Vec<(String, String)>,
    /// Its figures. Empty if the threads or transforms leave nothing of it.
    pub figures: Vec<(Column, Cell)>,
    /// Its badges, such as its cycle.
    pub badges: Vec<Badge>,
    /// The least, mean and most of its self cost among several threads, and the thread with the most.
    pub spread: Option<(Vec<(Column, Cell)>, String)>,
    /// Who calls it.
    pub callers: Listed<Neighbour>,
    /// What it calls.
    pub callees: Listed<Neighbour>,
    /// What to say in place of the callers, and of the callees, if none are listed.
    pub if_none: [String; 2],
    /// Its source lines.
    pub lines: Listed<PanelLine>,
}

pub(crate) fn panel(shown: &ProfileOrDiff, key: &str) -> Option<Panel> {
    let (filtered, names) = (&shown.filtered, shown.names());
    let measured = filtered.names().find(key);
    let (names, id) = match names.find(key) {
        Some(id) => (names, id),
        None => (filtered.names(), measured?),
    };
    let present = measured.filter(|&id| filtered.is_present(id));
    let (mut figures, badges) =
        figure_cells(filtered, present.as_slice()).next().unwrap_or_default();
    if let Some(comparison) = shown.comparison.as_ref().filter(|c| std::ptr::eq(&c.names, names)) {
        figures = change_cells(comparison, id);
    }
    let neighbours = |direction| {
        let links =
            present.map(|id| filtered.evidence().relatives(id, direction)).unwrap_or_default();
        let scale = Scale::new(filtered.measure(), present.map_or(0.0, |id| filtered.weight(id)));
        let is_sole_caller = direction == Direction::Up && links.len() == 1;
        Listed::of(&links, |link| {
            // The tree gives no cost to a call that leads back within a cycle, but it may be measured.
            let in_cycle = present.filter(|&id| {
                filtered.call_graph().is_some_and(|graph| graph.cycle_number(id).is_some())
            });
            let measured = in_cycle.and_then(|id| match direction {
                Direction::Down => filtered.measured_call(id, link.function),
                Direction::Up => filtered.measured_call(link.function, id),
            });
            neighbour(
                filtered,
                &Relative { cost: measured.or(link.cost), ..*link },
                &scale,
                is_sole_caller,
            )
        })
    };
    let (callers, callees) = (neighbours(Direction::Up), neighbours(Direction::Down));
    let why_none = |listed: &Listed<Neighbour>, direction| {
        if listed.length == 0 {
            why_none(filtered, present, direction).to_owned()
        } else {
            String::new()
        }
    };
    let lines = line_sums(filtered, Grouping::Line, &|line: &Line| Some(line.function) == present);
    let lines = by_weight(&lines, |sum| [sum.total, sum.cost]);
    let spread =
        present.filter(|&id| filtered.own(id) > 0.0).and_then(|id| spread_cells(filtered, id));
    Some(Panel {
        function: names.reference(id, false),
        full_name: printable(names.full(id)).into_owned(),
        if_none: [why_none(&callers, Direction::Up), why_none(&callees, Direction::Down)],
        origins: measured.map(|id| origins(filtered, id)).unwrap_or_default(),
        figures,
        badges,
        spread: spread.map(|(cells, most_in)| (cells, thread_label(filtered.threads()[most_in]))),
        callers,
        callees,
        lines: Listed::of(&lines, |sum| PanelLine {
            location: sum.location(filtered),
            inlined: sum.inlined(filtered).map(folded),
            own: sum.cell(filtered),
            total: sum.total_cell(filtered),
        }),
    })
}

/// Why a function would have no callers, or no callees, to list.
fn why_none(
    filtered: &FilteredProfile,
    id: Option<FunctionId>,
    direction: Direction,
) -> &'static str {
    let Some(id) = id else { return "It is only in the other runs." };
    let (profile, is_up) = (&filtered.recorded.profile, direction == Direction::Up);
    let (is_recorded, is_left_out) = match &profile.evidence {
        Evidence::Graph(graph) => (
            graph.arcs.iter().any(|arc| id == if is_up { arc.callee } else { arc.caller }),
            graph.arcs.is_empty()
                || if is_up {
                    graph.calls[id.index()] > Some(0)
                } else {
                    filtered.lacks_callees(id)
                },
        ),
        Evidence::Stacks(stacks) => {
            let mut calls = stacks
                .function
                .iter()
                .zip(&stacks.parent)
                .filter_map(|(&callee, &parent)| {
                    Some((*stacks.function.get(parent as usize)?, callee))
                })
                .peekable();
            let is_pruned = || {
                stacks
                    .function
                    .iter()
                    .zip(&stacks.marks)
                    .any(|(&other, marks)| other == id && marks.has(Marks::PRUNED))
            };
            let is_left_out = calls.peek().is_none() || !is_up && is_pruned();
            (calls.any(|(caller, callee)| id == if is_up { callee } else { caller }), is_left_out)
        }
    };
    match (is_recorded, is_left_out) {
        (true, _) if filtered.transformed => "None in the chosen threads, range and transforms.",
        (true, _) => "None with any cost in this metric.",
        (false, true) => "The file does not list them.",
        (false, false) => "None recorded.",
    }
}

fn neighbour(
    filtered: &FilteredProfile,
    link: &Relative,
    scale: &Scale,
    is_sole_caller: bool,
) -> Neighbour {
    let cost = filtered.call_figure(link, is_sole_caller);
    let cost = if scale.whole > 0.0 {
        Figure { value: cost.value.min(scale.whole), ..cost }
    } else {
        Figure::UNKNOWN
    };
    Neighbour {
        function: filtered.names().reference(link.function, false),
        cost: Cell::cost(cost, scale),
        calls: link
            .calls
            .filter(|_| filtered.has_calls())
            .map(|calls| Cell::number(Figure::measured(calls), count)),
    }
}

fn origins(filtered: &FilteredProfile, id: FunctionId) -> Vec<(String, String)> {
    let functions = &filtered.opened.profile.functions;
    let is_mangled = functions.name(id) != filtered.names().full(id) && !functions.is_unknown(id);
    let symbol = is_mangled.then(|| functions.name(id));
    let all = [
        ("Symbol", symbol),
        ("File", functions.file(id)),
        ("Module", functions.module(id).map(|module| &*module.path)),
    ];
    all.into_iter()
        .filter_map(|(title, text)| Some((title.to_owned(), printable(text?).into_owned())))
        .collect()
}
