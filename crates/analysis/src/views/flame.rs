//! The boxes of a flame graph that are large enough to see.

use serde::{Deserialize, Serialize};

use super::flame_painter::Painter;
use crate::compare::{AFTER, BEFORE};
use crate::derived::{CallTree, ROOT};
use crate::names::{FunctionRef, Origin};
use crate::state::{Direction, View};
use crate::text::{Axis, Scale, duration, percent};
use crate::views::ProfileOrDiff;

/// Boxes narrower than this many pixels are merged.
const NARROWEST_PIXELS: f64 = 0.75;
/// A cost that moved by less than this share of the whole, and within noise, is grey.
const VISIBLE_CHANGE: f64 = 0.005;
/// Rows below the window are counted, for the scroll bar, until this many boxes were seen.
const LOOK_AHEAD_BOXES: usize = 120_000;
/// They are also counted for no more than this many steps of the tree.
const LOOK_AHEAD_STEPS: usize = 400_000;
/// A box with more callees than this, none of them wide enough to see, does not keep them.
const MOST_UNSEEN_KEPT: usize = 256;

/// The part of a flame graph that is on screen. The view's zoom gives its left and right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Window {
    /// In pixels.
    pub width: u32,
    /// The first row on screen. Row 0 is the whole profile.
    pub first_row: u32,
    /// How many rows.
    pub rows: u32,
}

/// What a box stands for. Many boxes share one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlameName {
    /// The name. Its key is empty if the box is not a function.
    pub function: FunctionRef,
    /// Whose code it is, and numbers for its hue and its shade. It is grey without these.
    pub colour: Option<(Origin, u8, u8)>,
    /// Whether it matches the search.
    pub matched: bool,
}

/// One box. Positions and costs are shares of the whole.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlameBox {
    /// Its row.
    pub row: u32,
    /// Its left edge.
    pub start: f64,
    /// Its total.
    pub width: f64,
    /// Its self cost, top-down.
    pub own: f64,
    /// A position in [`Flame::names`].
    pub name: u32,
    /// Whether its width was estimated from a graph, or its parent was guessed.
    pub estimate: bool,
    /// How its cost changed, in a comparison.
    pub change: Option<BoxChange>,
}

/// How a box's cost changed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoxChange {
    /// The costs before and after.
    pub costs: [f64; 2],
    /// Whether noise fails to explain the difference.
    pub significant: bool,
}

/// The visible boxes, row by row and left to right.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flame {
    /// The boxes.
    pub boxes: Vec<FlameBox>,
    /// What they stand for.
    pub names: Vec<FlameName>,
    /// How many rows are known to exist at this zoom.
    pub rows: u32,
    /// Writes the figures.
    pub scale: Scale,
    /// The cost that the full width stands for, which rounded rows can make exceed the whole. In a flame
    /// chart, it is a length of time.
    pub(super) extent: f64,
    /// For a flame chart, the recording's axis and the position of the left edge.
    pub(super) time: Option<(Axis, f64)>,
    /// Whether a flame chart left out samples, because several share a pixel.
    pub is_rough: bool,
}

/// A colour that has a light and a dark form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tint {
    hue: u16,
    saturation: u16,
    depth: u16,
}

impl Tint {
    /// For what has no colour of its own, or should not draw the eye.
    pub const GREY: Self = Self { hue: 220, saturation: 10, depth: 0 };

    /// The user's code is warm, libraries are blue or green, and the kernel is purple.
    pub fn of(origin: Origin, hue: u8, shade: u8) -> Self {
        let (hues, saturation): (&[u16], _) = match origin {
            Origin::Own => (&[28, 6, 17, 38, 47, 56], 80),
            Origin::Library => (&[195, 160, 178, 212], 50),
            Origin::Kernel => (&[275], 58),
        };
        Self {
            hue: hues[usize::from(hue) % hues.len()],
            saturation,
            depth: 4 + u16::from(shade) * 4,
        }
    }

    /// As CSS and SVG write it.
    pub fn css(self, dark: bool) -> String {
        let Self { hue, saturation, depth } = self;
        match dark {
            true => format!("hsl({hue},{}%,{}%)", saturation * 3 / 5, 25 + depth * 3 / 4),
            false => format!("hsl({hue},{saturation}%,{}%)", 86 - depth),
        }
    }
}

impl Flame {
    /// The colour of a box. Changes run from blue to orange-red, which stay apart for
    /// colour-blind eyes; noise is pale.
    pub fn tint(&self, part: &FlameBox) -> Tint {
        match (part.change, self.names[part.name as usize].colour) {
            (Some(BoxChange { costs: [before, after], significant }), _) => {
                let (change, hue) = ((after - before).abs(), if after > before { 14 } else { 212 });
                match significant {
                    true => Tint {
                        hue,
                        saturation: 90,
                        depth: 8 + (change / after.max(before) * 14.0) as u16,
                    },
                    false if self.scale.share(change) >= VISIBLE_CHANGE => {
                        Tint { hue, saturation: 42, depth: 0 }
                    }
                    false => Tint::GREY,
                }
            }
            (None, Some((origin, hue, shade))) => Tint::of(origin, hue, shade),
            _ => Tint::GREY,
        }
    }

    /// For a flame chart, its axis and the positions of two shares of its width.
    pub fn time_shown(&self, (left, right): (f64, f64)) -> Option<(Axis, f64, f64)> {
        let position = |from: f64, share: f64| ((from + share * self.extent) * 1e9).round() / 1e9;
        self.time.map(|(axis, from)| (axis, position(from, left), position(from, right)))
    }

    /// A box's figures, as one line.
    pub fn describe(&self, part: &FlameBox) -> String {
        if let Some((axis, from, to)) = self.time_shown((part.start, part.start + part.width)) {
            let length =
                if axis.has_clock { format!(" ({})", duration(to - from)) } else { String::new() };
            return format!(
                "{}{}{length}",
                if self.is_rough { "about " } else { "" },
                axis.range(from, to)
            );
        }
        let about = if part.estimate { "~" } else { "" };
        if let Some(BoxChange { costs, significant }) = part.change {
            let noise = if significant { "" } else { ", within noise" };
            return format!(
                "{about}{} → {about}{}{noise}",
                self.scale.amount(costs[BEFORE]),
                self.scale.amount(costs[AFTER])
            );
        }
        let figure = |width: f64| {
            let cost = (width * self.extent).min(self.scale.whole);
            format!("{about}{} ({})", percent(self.scale.share(cost)), self.scale.amount(cost))
        };
        match part.own > 0.0 {
            true => format!("{}, self {}", figure(part.width), figure(part.own)),
            false => figure(part.width),
        }
    }
}

/// Lays out the boxes that lie in `window` at the view's zoom.
#[inline(never)]
pub(crate) fn flame(
    shown: &ProfileOrDiff,
    tree: &mut CallTree,
    view: &View,
    matches: Option<&[bool]>,
    window: Window,
) -> Flame {
    let whole = tree.node(ROOT).total;
    let mut painter = Painter::new(shown, view, matches, whole);
    if whole <= 0.0 {
        return painter.flame;
    }
    let (left, right) = view.zoom;
    let narrowest = (right - left) * NARROWEST_PIXELS / f64::from(window.width.max(1));
    let rows = window.first_row..window.first_row.saturating_add(window.rows);
    let mut level = vec![(ROOT, 0.0)];
    let (mut row, mut seen) = (0, 0);
    let mut most_work = usize::MAX;
    while !level.is_empty() && (row <= rows.end || seen < LOOK_AHEAD_BOXES && tree.work < most_work)
    {
        if row == rows.end {
            most_work = tree.work + LOOK_AHEAD_STEPS;
        }
        let mut below = Vec::new();
        for (node, start) in level {
            if rows.contains(&row) {
                painter.add_node(tree, node, start);
            }
            let (mut at, mut small) = (start, 0.0);
            let is_new = !tree.is_unfolded(node) && tree.direction == Direction::Down;
            let children = tree.children(shown.paths(), node);
            for child in children.clone() {
                let width = tree.node(child).total / whole;
                if width < narrowest {
                    small += width;
                    continue;
                }
                if at < right && at + width > left {
                    below.push((child, at));
                }
                at += width;
            }
            if is_new && at == start && children.len() > MOST_UNSEEN_KEPT {
                tree.forget_below(node);
            }
            if small >= narrowest && rows.contains(&(row + 1)) && at < right && at + small > left {
                painter.add(None, row + 1, at, small);
            }
        }
        seen += below.len();
        (level, row) = (below, row + 1);
    }
    painter.flame.rows = row + 1;
    painter.finish()
}

/// The row, left edge and width of a heavy box of a function.
pub(crate) fn find_box(
    shown: &ProfileOrDiff,
    tree: &mut CallTree,
    key: &str,
) -> Option<(u32, f64, f64)> {
    let found = tree.find(shown.paths(), shown.names().find(key)?)?;
    let mut start = 0.0;
    for node in tree.upwards(found).collect::<Vec<_>>() {
        let first = tree.children(shown.paths(), tree.node(node).parent).start;
        start += (first..node).map(|sibling| tree.node(sibling).total).sum::<f64>();
    }
    let (node, whole) = (tree.node(found), tree.node(ROOT).total);
    (node.total > 0.0).then(|| (node.depth, start / whole, node.total / whole))
}
