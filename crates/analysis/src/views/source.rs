//! The costs that stand beside a source file: those of each line, and of each call that it makes.

use callsight_profile::{FunctionId, Line, PlaceId};
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::derived::{Callee, FilteredProfile, Grouping, LineCall, LineSum, line_calls, line_sums};
use crate::names::{FunctionRef, Label, folded};
use crate::views::{Cell, Location};

/// The most calls that are listed for one line.
const CALLS_LISTED: usize = 8;

/// A function, and a line of it if that is known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    /// The function that the code was compiled into.
    pub function: FunctionRef,
    /// The line.
    pub location: Option<Location>,
}

/// The calls from a line to one function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// What the callee is called.
    pub label: Label,
    /// Whether the callee's code was put in place of the call.
    pub is_inlined: bool,
    /// What the calls cost.
    pub cost: Cell,
    /// The callee's heaviest line.
    pub target: Spot,
}

/// A line that has cost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HotLine {
    /// Counted from 1.
    pub number: u32,
    /// Its self cost.
    pub own: Cell,
    /// That with the cost of its calls, if the profile knows call sites.
    pub total: Option<Cell>,
    /// Its calls, heaviest first.
    pub calls: Vec<Call>,
}

/// The lines of `file` that have cost, in order.
pub(crate) fn hot_lines(filtered: &FilteredProfile, file: &str) -> Vec<HotLine> {
    let functions = &filtered.opened.profile.functions;
    let in_file = |line: &Line| functions.place(line.file) == file;
    let calls = line_calls(filtered, Grouping::Line, &in_file);
    let code_of = |call: &LineCall| match call.callee {
        Callee::Function(id) => (id, None),
        Callee::Inlined(name) => (call.line.function, Some(name)),
    };
    let mut heaviest: HashMap<(FunctionId, Option<PlaceId>), Option<LineSum>> =
        calls.iter().map(|call| (code_of(call), None)).collect();
    for sum in line_sums(filtered, Grouping::LineInFunction, &|line| {
        heaviest.contains_key(&(line.function, line.inlined))
    }) {
        let best = heaviest.entry((sum.line.function, sum.line.inlined)).or_default();
        *best = best.filter(|best| best.total >= sum.total).or(Some(sum));
    }
    let mut by_line: HashMap<u32, Vec<Call>> = HashMap::new();
    for call in &calls {
        let ((id, inlined), listed) = (code_of(call), by_line.entry(call.line.number).or_default());
        if listed.len() < CALLS_LISTED {
            let function = filtered.names().reference(id, false);
            listed.push(Call {
                label: inlined.map_or_else(
                    || function.label.clone(),
                    |name| Label::plain(folded(functions.place(name))),
                ),
                is_inlined: inlined.is_some(),
                cost: Cell::cost(
                    filtered.call_site_figure(call.line.function, call.cost, call.cost),
                    &filtered.scale(),
                ),
                target: Spot {
                    function,
                    location: heaviest[&(id, inlined)].map(|sum| sum.location(filtered)),
                },
            });
        }
    }
    let mut sums = line_sums(filtered, Grouping::Line, &in_file);
    sums.sort_by_key(|sum| sum.line.number);
    let hot = |sum: &LineSum| HotLine {
        number: sum.line.number,
        own: sum.cell(filtered),
        total: sum.total_cell(filtered),
        calls: by_line.remove(&sum.line.number).unwrap_or_default(),
    };
    sums.iter().map(hot).collect()
}
