//! All about one function.

use callsight_profile::{FunctionId, Line};
use serde::{Deserialize, Serialize};

use crate::lens::Lens;
use crate::names::FunctionRef;
use crate::paths::{Direction, Link};
use crate::scale::Scale;
use crate::scene::Scene;
use crate::table::{
    Badge, Cell, Column, Grouping, Location, change_cells, figure_cells, line_sums,
};

/// The heaviest this many callers, callees and lines are listed.
const LISTED: usize = 200;

/// A caller or a callee.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbour {
    /// Who it is.
    pub function: FunctionRef,
    /// The cost of these calls, as a share of the selected function's total.
    pub cost: Cell,
    /// How many there were, if the profile counts calls.
    pub calls: Option<Cell>,
}

/// The heaviest of a list.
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

/// All about one function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// Its key and short name.
    pub function: FunctionRef,
    /// Its whole name, demangled.
    pub full_name: String,
    /// What else the file says: its symbol, source file and module, each under a title.
    pub origins: Vec<(String, String)>,
    /// Its figures. None if the threads or transforms leave nothing of it.
    pub figures: Vec<(Column, Cell)>,
    /// Words about it.
    pub badges: Vec<Badge>,
    /// Who calls it.
    pub callers: Listed<Neighbour>,
    /// What it calls.
    pub callees: Listed<Neighbour>,
    /// Its source lines.
    pub lines: Listed<(Location, Cell)>,
}

pub(crate) fn panel(scene: &Scene, key: &str) -> Option<Panel> {
    let (lens, names) = (&scene.lens, scene.names());
    let measured = lens.names().find(key);
    let (names, id) = match names.find(key) {
        Some(id) => (names, id),
        None => (lens.names(), measured?),
    };
    let present = measured.filter(|&id| lens.is_present(id));
    let (mut figures, badges) = present.map(|id| figure_cells(lens, id)).unwrap_or_default();
    if let Some(comparison) = scene.comparison.as_ref().filter(|c| std::ptr::eq(&c.names, names)) {
        figures = change_cells(comparison, id);
    }
    let neighbours = |direction| {
        let links = present.map(|id| lens.evidence().links(id, direction)).unwrap_or_default();
        let scale = Scale::new(lens.measure(), present.map_or(0.0, |id| lens.weight(id)));
        // A sole caller's share is not in doubt.
        let is_shared = direction == Direction::Down || links.len() > 1;
        Listed::of(&links, |link| neighbour(lens, link, &scale, is_shared))
    };
    let lines = line_sums(lens, Grouping::Line, &|line: &Line| Some(line.function) == present);
    Some(Panel {
        function: names.reference(id, false),
        full_name: names.full(id).to_owned(),
        origins: measured.map(|id| origins(lens, id)).unwrap_or_default(),
        figures,
        badges,
        callers: neighbours(Direction::Up),
        callees: neighbours(Direction::Down),
        lines: Listed::of(&lines, |sum| (sum.location(lens), sum.cell(lens))),
    })
}

fn neighbour(lens: &Lens, link: &Link, scale: &Scale, is_shared: bool) -> Neighbour {
    let estimate =
        is_shared && lens.flow().is_some() && (lens.transformed || !lens.has_measured_arcs());
    let cost = link.cost.filter(|_| scale.whole > 0.0).map(|cost| cost.min(scale.whole));
    Neighbour {
        function: lens.names().reference(link.function, false),
        cost: Cell { note: String::new(), ..Cell::cost(cost, scale, estimate) },
        calls: link.calls.filter(|_| lens.has_calls()).map(|calls| Cell::calls(Some(calls))),
    }
}

fn origins(lens: &Lens, id: FunctionId) -> Vec<(String, String)> {
    let functions = &lens.subject.profile.functions;
    let is_mangled = functions.name(id) != lens.names().full(id) && !functions.is_unknown(id);
    let symbol = is_mangled.then(|| functions.name(id));
    let all = [("Symbol", symbol), ("File", functions.file(id)), ("Module", functions.module(id))];
    all.into_iter().filter_map(|(title, text)| Some((title.to_owned(), text?.to_owned()))).collect()
}
