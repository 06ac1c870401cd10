//! The rows of the call tree.

use std::ops::Range;

use super::{Badge, Cell, Column, ColumnKind, Nesting, Row, Table, Trend};
use crate::compare::{AFTER, BEFORE, Comparison};
use crate::lens::Lens;
use crate::outline::Outline;
use crate::paths::Frame;
use crate::scale::signed;
use crate::scene::Scene;
use crate::tree::Node;
use crate::{Direction, Fold, View};

pub(super) struct CallTree(Outline);

impl CallTree {
    pub fn new(scene: &Scene, direction: Direction) -> Self {
        Self(Outline::new(scene.paths(), direction))
    }

    fn is_down(&self) -> bool {
        self.0.tree.direction == Direction::Down
    }

    fn cells(&self, lens: &Lens, node: &Node) -> Vec<Cell> {
        let scale = lens.scale();
        let has_cost = !matches!(node.frame, Frame::Recursion(_) | Frame::Elsewhere(_));
        let is_self_cost = !self.is_down() && node.depth == 1 && !lens.transformed;
        let estimate = lens.flow().is_some() && !is_self_cost;
        let doubtful =
            self.is_down() && node.frame.function().is_some_and(|id| lens.is_doubtful(id));
        let cost = |cost: f64| Cell::cost(has_cost.then_some(cost), &scale, estimate);
        let mut cells = vec![Cell { doubtful, ..cost(node.total) }];
        if self.is_down() {
            cells.push(cost(node.own));
        }
        if lens.has_calls() && !lens.counts_calls() {
            let estimate = node.calls.is_some_and(|calls| (calls - calls.round()).abs() > 1e-6);
            cells.push(Cell { estimate, ..Cell::calls(node.calls) });
        }
        cells
    }
}

fn change_cells(comparison: &Comparison, node: &Node, estimate: bool) -> Vec<Cell> {
    let shares = comparison.shares(node);
    let side = |side: usize| {
        let scale = &comparison.scales[side];
        Cell::cost(Some(shares[side] * scale.whole), scale, estimate)
    };
    let points = (shares[AFTER] - shares[BEFORE]) * 100.0;
    let change = Cell::number(Some(points), |points| signed(points, |size| format!("{size:.1}")));
    let trend = Trend::of(points, comparison.shares_differ(shares));
    vec![side(BEFORE), side(AFTER), Cell { trend, ..change }]
}

fn badges(node: &Node) -> Vec<Badge> {
    let kind = match node.frame {
        Frame::Recursion(_) => Some(Badge::plain(
            "↻ recursive",
            "This call leads back. Its cost is counted where the function first appears.",
        )),
        Frame::Elsewhere(_) => Some(Badge::plain(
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

impl Table for CallTree {
    fn length(&self) -> usize {
        self.0.rows.len()
    }

    fn columns(&self, scene: &Scene) -> Vec<Column> {
        let (lens, unit) = (&scene.lens, scene.lens.measure().unit.word());
        let cost = |title, hint| Column::new(title, hint, ColumnKind::Cost, None, unit);
        if scene.comparison.is_some() {
            let hint = "The change in share. An arrow marks one that noise does not explain";
            let change = Column::new("Δ points", hint, ColumnKind::Number, None, "");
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
        if lens.has_calls() && !lens.counts_calls() {
            let hint = "Calls between this row and the one it lies under";
            columns.push(Column::new("Calls", hint, ColumnKind::Detail, None, ""));
        }
        columns
    }

    fn rows(&self, scene: &Scene, view: &View, rows: Range<usize>) -> Vec<Row> {
        let row = |&index: &u32| {
            let node = self.0.tree.node(index);
            let open = node.leads_on.then(|| self.0.is_open(index));
            Row {
                function: scene.frame_ref(node.frame, view.full_names),
                cells: match &scene.comparison {
                    Some(comparison) => change_cells(comparison, node, scene.is_unfolded()),
                    None => self.cells(&scene.lens, node),
                },
                badges: badges(node),
                nesting: Some(Nesting { depth: node.depth - 1, open }),
                ..Row::default()
            }
        };
        self.0.rows[rows].iter().map(row).collect()
    }

    fn function_on(&self, row: usize) -> Option<callsight_profile::FunctionId> {
        self.0.tree.node(self.0.rows[row]).frame.function()
    }

    fn locate(&mut self, scene: &Scene, key: &str) -> Option<usize> {
        self.0.reveal(scene.paths(), scene.names().find(key)?)
    }

    fn fold(&mut self, scene: &Scene, row: usize, how: Fold) -> Option<usize> {
        self.0.fold(scene.paths(), row, how)
    }
}
