//! Builds a [`Flame`] box by box, for the flame graph and the flame chart.

use callsight_profile::Figure;
use hashbrown::HashMap;

use super::{BoxChange, Flame, FlameBox, FlameName, ProfileOrDiff};
use crate::compare::{AFTER, Verdict};
use crate::derived::{CallTree, ROOT, TreeFrame};
use crate::names::{FunctionRef, Label};
use crate::state::{Direction, View};

/// Collects the boxes and names of a [`Flame`].
pub(super) struct Painter<'a> {
    shown: &'a ProfileOrDiff,
    view: &'a View,
    matches: Option<&'a [bool]>,
    pub flame: Flame,
    /// Each frame's position in [`Flame::names`]. The key `None` stands for merged small boxes.
    name_of: HashMap<Option<TreeFrame>, u32>,
}

impl<'a> Painter<'a> {
    /// `extent` is what the full width stands for.
    pub fn new(
        shown: &'a ProfileOrDiff,
        view: &'a View,
        matches: Option<&'a [bool]>,
        extent: f64,
    ) -> Self {
        let scale = shown
            .comparison
            .as_ref()
            .map_or_else(|| shown.filtered.scale(), |both| both.scales[AFTER].clone());
        let flame = Flame {
            boxes: Vec::new(),
            names: Vec::new(),
            rows: 0,
            scale,
            extent,
            time: None,
            is_rough: false,
        };
        Self { shown, view, matches, flame, name_of: HashMap::new() }
    }

    pub fn finish(mut self) -> Flame {
        self.flame.boxes.sort_by(|a, b| a.row.cmp(&b.row).then(a.start.total_cmp(&b.start)));
        self.flame
    }

    /// Adds a grey box of the full width, for all that lies below it.
    pub fn add_heading(&mut self, title: String, row: u32) -> &mut FlameBox {
        let function =
            FunctionRef { hint: title.clone(), label: Label::plain(title), key: String::new() };
        self.flame.names.push(FlameName { function, colour: None, matched: false });
        let name = self.flame.names.len() as u32 - 1;
        self.flame.boxes.push_mut(FlameBox {
            row,
            start: 0.0,
            width: 1.0,
            own: 0.0,
            name,
            estimate: false,
            change: None,
        })
    }

    pub fn add_node(&mut self, tree: &CallTree, index: u32, start: f64) {
        let (shown, node, whole) = (self.shown, tree.node(index), tree.node(ROOT).total);
        if index == ROOT {
            self.add_heading("all".to_owned(), 0).change =
                shown.comparison.as_ref().map(|comparison| BoxChange {
                    costs: comparison.wholes(),
                    significant: matches!(comparison.verdict, Verdict::Faster | Verdict::Slower),
                });
            return;
        }
        let is_down = tree.direction == Direction::Down;
        let part = self.add(Some(node.frame), node.depth, start, node.total / whole);
        part.own = if is_down { node.own / whole } else { 0.0 };
        part.estimate = node.guessed
            || shown
                .filtered
                .path_figure(Figure::measured(node.total), node, tree.direction)
                .is_estimate();
        part.change = shown.comparison.as_ref().map(|comparison| BoxChange {
            costs: node.totals(),
            significant: comparison.costs_differ(node.totals()),
        });
    }

    pub fn add(
        &mut self,
        frame: Option<TreeFrame>,
        row: u32,
        start: f64,
        width: f64,
    ) -> &mut FlameBox {
        let name = *self.name_of.entry(frame).or_insert_with(|| {
            let id = frame.and_then(TreeFrame::function);
            let small = || FunctionRef {
                key: String::new(),
                label: Label::plain("‹small frames›"),
                hint: "Frames too narrow to draw. Zoom in to see them.".to_owned(),
            };
            self.flame.names.push(FlameName {
                function: frame
                    .map_or_else(small, |frame| self.shown.frame_ref(frame, self.view.full_names)),
                colour: id.and_then(|id| self.shown.names().colour(id)),
                matched: id.zip(self.matches).is_some_and(|(id, matches)| matches[id.index()]),
            });
            self.flame.names.len() as u32 - 1
        });
        let estimate = self.shown.is_unfolded();
        self.flame.boxes.push_mut(FlameBox {
            row,
            start,
            width,
            own: 0.0,
            name,
            estimate,
            change: None,
        })
    }
}
