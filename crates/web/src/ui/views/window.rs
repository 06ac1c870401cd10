//! Which rows of a long list are on screen.

use std::ops::Range;

use web_sys::Element;
use yew::prelude::*;

use crate::ui::hooks::use_size;

/// The greatest height given to a list, in pixels, because browsers cap an element's height. A
/// longer list moves more than a pixel for each pixel scrolled.
const TALLEST: f64 = 8e6;
/// The window moves in steps of this many rows, and reaches one step past each edge.
const STEP: usize = 4;

/// Tracks the scrolling of a list in which only the rows on screen are drawn.
#[derive(Clone, PartialEq)]
pub struct Scroller {
    pub node: NodeRef,
    /// The element's inner width and height.
    pub size: (f64, f64),
    row_height: f64,
    /// Room that a sticky heading takes.
    heading: f64,
    /// The first step on screen, and how far the rows are drawn above their true place.
    position: UseStateHandle<(usize, f64)>,
}

#[hook]
pub fn use_scroller(row_height: f64, heading: f64) -> Scroller {
    let node = use_node_ref();
    let size = use_size(&node);
    Scroller { node, size, row_height, heading, position: use_state_eq(|| (0, 0.0)) }
}

impl Scroller {
    fn room(&self) -> f64 {
        (self.size.1 - self.heading).max(self.row_height)
    }

    /// How many rows fit.
    pub fn page(&self) -> usize {
        (self.room() / self.row_height) as usize
    }

    /// The rows to draw.
    pub fn rows(&self) -> Range<usize> {
        let first = self.position.0 * STEP;
        first.saturating_sub(STEP)..first + self.page() + 2 * STEP
    }

    fn height(&self, length: usize) -> f64 {
        (length as f64 * self.row_height).min(TALLEST)
    }

    /// Pixels of rows per pixel of scrolling.
    fn speed(&self, length: usize) -> f64 {
        let full = length as f64 * self.row_height;
        if full > TALLEST { (full - self.room()) / (TALLEST - self.room()) } else { 1.0 }
    }

    /// How far down the rows the top of the screen is, in pixels.
    pub fn top(&self, length: usize) -> f64 {
        self.node.cast::<Element>().map_or(0.0, |element| f64::from(element.scroll_top()))
            * self.speed(length)
    }

    fn follow(&self, length: usize) {
        let top = self.top(length);
        self.position
            .set(((top / self.row_height) as usize / STEP, top - top / self.speed(length)));
    }

    pub fn on_scroll(&self, length: usize) -> Callback<Event> {
        let scroller = self.clone();
        Callback::from(move |_| scroller.follow(length))
    }

    pub fn scroll_to(&self, top: f64, length: usize) {
        if let Some(element) = self.node.cast::<Element>() {
            element.set_scroll_top((top / self.speed(length)).round() as i32);
            self.follow(length);
        }
    }

    /// Scrolls a row into sight: by as little as will do or, if it is far, to the middle.
    pub fn reveal(&self, row: usize, length: usize) {
        let (top, y) = (self.top(length), row as f64 * self.row_height);
        let nearest = top.min(y).max(y + self.row_height - self.room());
        let is_far = (nearest - top).abs() > self.room();
        if nearest != top {
            self.scroll_to(if is_far { y - self.room() / 2.0 } else { nearest }, length);
        }
    }

    /// The style of the element that holds the rows, of which the first drawn is `first`.
    pub fn style(&self, first: usize, length: usize) -> String {
        let offset = first as f64 * self.row_height - self.position.1;
        format!("height:{}px;padding-top:{}px", self.height(length) as i64, offset as i64)
    }
}
