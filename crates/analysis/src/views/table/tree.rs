//! The rows of the call tree.

use std::ops::Range;

use callsight_profile::{Figure, FunctionId};

use super::{Badge, Cell, Column, ColumnKind, Nesting, Row, Table, Trend};
use crate::compare::{AFTER, BEFORE, Comparison};
use crate::derived::{FilteredProfile, Node, TreeFrame};
use crate::state::{Direction, View};
use crate::text::{count, signed};
use crate::views::{ExpandedTree, ProfileOrDiff};

pub(super) struct TreeTable(ExpandedTree);

impl TreeTable {
    pub fn new(shown: &ProfileOrDiff, direction: Direction) -> Self {
        Self(ExpandedTree::new(shown.paths(), direction))
    }

    fn is_down(&self) -> bool {
        self.0.tree.direction == Direction::Down
    }

    fn cells(&self, filtered: &FilteredProfile, node: &Node) -> Vec<Cell> {
        let scale = filtered.scale();
        let has_cost = !matches!(node.frame, TreeFrame::Recursion(_) | TreeFrame::Elsewhere(_));
        let doubtful =
            self.is_down() && node.frame.function().is_some_and(|id| filtered.is_doubtful(id));
        let cost = |cost: f64| {
            let cost = if has_cost { scale.observed(cost) } else { Figure::UNKNOWN };
            Cell::cost(filtered.path_figure(cost, node, self.0.tree.direction), &scale)
        };
        let mut cells = vec![Cell { doubtful, ..cost(node.total) }];
        if self.is_down() {
            cells.push(cost(node.own));
        }
        if filtered.has_calls() && !filtered.counts_calls() {
            cells.push(Cell::number(FilteredProfile::path_calls(node), count));
        }
        cells
    }
}

fn change_cells(
    comparison: &Comparison,
    node: &Node,
    known: impl Fn(Figure) -> Figure,
) -> Vec<Cell> {
    let totals = node.totals();
    let figures = [BEFORE, AFTER].map(|side| known(comparison.scales[side].observed(totals[side])));
    let side = |side: usize| Cell::cost(figures[side], &comparison.scales[side]);
    let difference = figures[AFTER].minus(figures[BEFORE]);
    let change =
        Cell::number(difference, |by| signed(by, |size| comparison.scales[AFTER].brief(size)));
    let trend = Trend::of(difference.value, comparison.costs_differ(totals));
    vec![side(BEFORE), side(AFTER), Cell { trend, ..change }]
}

fn badges(node: &Node) -> Vec<Badge> {
    let kind = match node.frame {
        TreeFrame::Recursion(_) => Some(Badge::plain(
            "↻ recursive",
            "This call leads back. Its cost is counted where the function first appears.",
        )),
        TreeFrame::Elsewhere(_) => Some(Badge::plain(
            "counted elsewhere",
            "Call counts cannot say what this call cost. The function hangs under the nearest one that all its callers lie under.",
        )),
        _ => None,
    };
    let guessed = node.guessed.then(|| {
        Badge::warning("guessed", "The text lost its indentation and allows more than one caller here. This is the likeliest.")
    });
    kind.into_iter().chain(guessed).collect()
}

impl Table for TreeTable {
    fn length(&self) -> usize {
        self.0.rows.len()
    }

    fn columns(&self, shown: &ProfileOrDiff) -> Vec<Column> {
        let (filtered, unit) = (&shown.filtered, shown.filtered.measure().unit.word());
        let cost = |title, hint| Column::new(title, hint, ColumnKind::Cost, None, unit);
        if shown.comparison.is_some() {
            let hint = "After minus before. An arrow marks a change that noise does not explain";
            let change = Column::new("Δ cost", hint, ColumnKind::Number, None, unit);
            return vec![
                cost("Before", "In the baseline"),
                cost("After", "In this profile"),
                change,
            ];
        }
        let mut columns = match self.0.tree.direction {
            Direction::Down => vec![
                cost("Total", "On this path, in the function and all that it calls"),
                cost("Self", "On this path, in the function's own code"),
            ],
            Direction::Up => {
                vec![cost("Self", "The top row's own cost, when reached through these callers")]
            }
        };
        if filtered.has_calls() && !filtered.counts_calls() {
            let hint = "Calls between this row and the one it lies under";
            columns.push(Column::new("Calls", hint, ColumnKind::Detail, None, ""));
        }
        columns
    }

    fn rows(&self, shown: &ProfileOrDiff, view: &View, rows: Range<usize>) -> Vec<Row> {
        let row = |&index: &u32| {
            let node = self.0.tree.node(index);
            let open = node.leads_on.then(|| self.0.is_open(index));
            Row {
                function: shown.frame_ref(node.frame, view.full_names),
                cells: match &shown.comparison {
                    Some(comparison) => change_cells(comparison, node, |cost| {
                        shown.filtered.path_figure(cost, node, self.0.tree.direction)
                    }),
                    None => self.cells(&shown.filtered, node),
                },
                badges: badges(node),
                nesting: Some(Nesting { depth: node.depth - 1, open }),
                ..Row::default()
            }
        };
        self.0.rows[rows].iter().map(row).collect()
    }

    fn function_on(&self, row: usize) -> Option<FunctionId> {
        self.0.tree.node(self.0.rows[row]).frame.function()
    }

    fn locate(&mut self, shown: &ProfileOrDiff, key: &str) -> Option<usize> {
        self.0.reveal(shown.paths(), shown.names().find(key)?)
    }

    fn tree(&mut self) -> Option<&mut ExpandedTree> {
        Some(&mut self.0)
    }
}
