//! What the pointer and the keys do to the flame graph.

use std::cell::RefCell;
use std::rc::Rc;

use callsight_analysis::{Answer, Flame, FlameBox, Query, Tab};
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlCanvasElement;
use yew::prelude::*;

use super::canvas::{Painting, ROW_HEIGHT, Viewport};
use crate::state::Change;
use crate::ui::App;
use crate::ui::answer::Answered;
use crate::ui::commands::has_modifier;
use crate::ui::hooks::Gesture;
use crate::ui::parts::span;
use crate::ui::views::window::Scroller;
use crate::ui::views::zoom_key;

/// The narrowest zoom, as a share of the whole. It is well above the precision of a link.
const NARROWEST_ZOOM: f64 = 1e-9;

/// The flame graph's cursor, hover and zoom, which last from one render to the next.
#[derive(Default)]
pub struct Pointer {
    /// The keyboard cursor, as the row and the horizontal middle of its box.
    pub cursor: Option<(u32, f64)>,
    hover: Option<(f64, f64)>,
    /// The selection that the cursor stands for.
    key: Option<String>,
    /// The zoom last asked for, which several events can change between two renders.
    pub zoom: (f64, f64),
    /// A row to scroll to, once it is known to exist.
    reveal: Option<u32>,
}

#[derive(Clone)]
pub struct Controls {
    pub app: App,
    pub scroller: Scroller,
    pub pointer: Rc<RefCell<Pointer>>,
    pub answered: Answered,
    pub update: UseForceUpdateHandle,
}

impl Controls {
    pub fn flame(&self) -> Option<&Flame> {
        if let Answer::Flame(flame) = self.answered.answer()? { Some(flame) } else { None }
    }

    pub fn rows(&self) -> usize {
        self.flame().map_or(0, |flame| flame.rows as usize)
    }

    pub fn viewport(&self) -> Viewport {
        Viewport {
            zoom: self.pointer.borrow().zoom,
            top: self.scroller.top(self.rows()),
            size: self.scroller.size,
        }
    }

    fn boxes_in(&self, row: u32) -> &[FlameBox] {
        let boxes = self.flame().map_or(&[][..], |flame| &flame.boxes);
        &boxes[boxes.partition_point(|part| part.row < row)
            ..boxes.partition_point(|part| part.row <= row)]
    }

    fn box_over(&self, (row, share): (u32, f64)) -> Option<FlameBox> {
        self.boxes_in(row)
            .iter()
            .find(|part| (part.start..part.start + part.width).contains(&share))
            .copied()
    }

    pub fn box_at(&self, (x, y): (f64, f64)) -> Option<FlameBox> {
        let viewport = self.viewport();
        self.box_over((((y + viewport.top) / ROW_HEIGHT) as u32, viewport.share_at(x)))
    }

    fn cursor(&self) -> Option<FlameBox> {
        self.box_over(self.pointer.borrow().cursor?)
    }

    pub fn paint(&self, canvas: &NodeRef, is_searching: bool) -> Option<()> {
        let (flame, cursor, selection) =
            (self.flame()?, self.cursor(), self.app.view().selection.as_deref());
        Painting {
            flame,
            viewport: self.viewport(),
            selection,
            cursor: cursor.as_ref(),
            is_searching,
        }
        .paint(&canvas.cast::<HtmlCanvasElement>()?)?;
        self.answered.is_current.then(|| self.app.shown())?;
        let row = self.pointer.borrow().reveal? as usize;
        // Rows are only counted a little past the screen, so a deep one is reached in steps.
        self.pointer
            .borrow_mut()
            .reveal
            .take_if(|_| row < self.rows() || self.scroller.rows().end > self.rows());
        self.scroller.reveal(row.min(self.rows()), self.rows());
        Some(())
    }

    pub fn tooltip(&self) -> Option<Html> {
        let (at, flame) = (self.pointer.borrow().hover?, self.flame()?);
        let part = self.box_at(at).filter(|_| self.app.state.menu.is_none())?;
        let function = &flame.names[part.name as usize].function;
        let (name, is_low) = (function.label.text(), at.1 > self.scroller.size.1 - 140.0);
        Some(html! {
            <div class={classes!("tooltip", is_low.then_some("above"))} role="tooltip" style={format!("--x:{}px;--y:{}px", at.0 as i32, at.1 as i32)}>
                { span("title", &name) }{ " " }{ span("figures", &flame.describe(&part)) }{ " " }
                { span("hint", if function.hint == name { "" } else { &function.hint }) }
            </div>
        })
    }

    pub fn status(&self) -> String {
        match self.flame().zip(self.cursor()) {
            Some((flame, part)) => format!(
                "{}: {}",
                flame.names[part.name as usize].function.label.text(),
                flame.describe(&part)
            ),
            None if self.flame().is_some_and(|flame| flame.is_rough) => {
                "Each pixel shows one of several samples. Double-click to zoom, drag to pan."
                    .to_owned()
            }
            None if !self.app.view().scope.is_comparing() || self.app.view().tab == Tab::Chart => {
                "Double-click to zoom, drag to pan.".to_owned()
            }
            None => {
                "Red grew, blue shrank, pale is within noise. Widths are the mean of both sides."
                    .to_owned()
            }
        }
    }

    /// Moves the cursor to a box and selects its function. Returns the function's key, if any.
    pub fn select(&self, part: &FlameBox) -> Option<String> {
        let key = Some(self.flame()?.names[part.name as usize].function.key.clone())
            .filter(|key| !key.is_empty());
        let mut pointer = self.pointer.borrow_mut();
        let middle =
            (part.start.max(pointer.zoom.0) + (part.start + part.width).min(pointer.zoom.1)) / 2.0;
        (pointer.cursor, pointer.key) = (Some((part.row, middle)), key.clone());
        self.app.act(Change::Select(key.clone()));
        key
    }

    /// Puts the cursor on a function that was selected elsewhere, or whose boxes `have_moved`.
    pub fn follow_selection(&self, have_moved: bool, may_zoom: bool) {
        let selection = self.app.view().selection.clone();
        if std::mem::replace(&mut self.pointer.borrow_mut().key, selection.clone()) == selection
            && !have_moved
        {
            return;
        }
        self.pointer.borrow_mut().cursor = None;
        let controls = self.clone();
        spawn_local(async move {
            let Some(Ok(Answer::LocateBox(found))) =
                controls.app.client.ask(controls.app.view(), &Query::LocateBox).await
            else {
                return;
            };
            let mut pointer = controls.pointer.borrow_mut();
            if pointer.key != selection {
                return;
            }
            pointer.cursor = found.map(|(row, start, width)| (row, start + width / 2.0));
            pointer.reveal = found.map(|(row, ..)| row);
            let (left, right) = pointer.zoom;
            let is_out_of_sight = |&(_, start, width): &(u32, f64, f64)| {
                may_zoom
                    && (start > right || start + width < left || width < (right - left) * 0.004)
            };
            if let Some((_, start, width)) = found.filter(is_out_of_sight) {
                controls.app.act(Change::Zoom(within_whole(start - 4.0 * width, 9.0 * width)));
            }
            controls.update.force_update();
        });
    }

    fn set_zoom(&self, zoom: (f64, f64)) {
        self.pointer.borrow_mut().zoom = zoom;
        self.app.act(Change::Zoom(zoom));
    }

    /// Zooms around the position `x`, or else the cursor. Without a factor it shows everything.
    pub fn zoom_by(&self, factor: Option<f64>, x: Option<f64>) {
        let viewport = self.viewport();
        let ((left, right), Some(factor)) = (viewport.zoom, factor) else {
            return self.app.act(Change::ZoomTo((0.0, 1.0)));
        };
        let cursor = self
            .pointer
            .borrow()
            .cursor
            .map(|(_, share)| share)
            .filter(|share| (left..right).contains(share));
        let fixed = x.map(|x| viewport.share_at(x)).or(cursor).unwrap_or((left + right) / 2.0);
        let factor = factor.min((right - left) / NARROWEST_ZOOM);
        self.set_zoom(within_whole(fixed - (fixed - left) / factor, (right - left) / factor));
    }

    fn zoom_to(&self, part: Option<FlameBox>) {
        self.app.act(Change::ZoomTo(
            part.map_or((0.0, 1.0), |part| within_whole(part.start, part.width)),
        ));
    }

    pub fn gesture(&self, gesture: Gesture) {
        let viewport = self.viewport();
        self.pointer.borrow_mut().hover = if let Gesture::Hover(at) = gesture { at } else { None };
        match gesture {
            Gesture::Pan(x, y) => {
                self.scroller.scroll_to(viewport.top - y, self.rows());
                if x != 0.0 {
                    self.set_zoom(within_whole(
                        viewport.share_at(-x),
                        viewport.zoom.1 - viewport.zoom.0,
                    ));
                }
            }
            Gesture::Zoom { factor, at } => self.zoom_by(Some(factor), Some(at.0)),
            Gesture::Click(at) => drop(self.box_at(at).map(|part| self.select(&part))),
            Gesture::DoubleClick(at) => self.zoom_to(self.box_at(at)),
            Gesture::Hover(_) => {}
        }
        self.update.force_update();
    }

    pub fn press(&self, event: &KeyboardEvent) {
        let key = event.key();
        match (&*key, zoom_key(&key)) {
            _ if has_modifier(event) => return,
            (_, Some(factor)) => self.zoom_by(factor, None),
            ("Enter", _) => self.zoom_to(self.cursor()),
            ("ArrowUp" | "ArrowDown" | "ArrowLeft" | "ArrowRight", _) => {
                if let Some(part) = self.neighbour(&key) {
                    self.select(&part);
                    self.scroller.reveal(part.row as usize, self.rows());
                }
            }
            _ => return,
        }
        event.prevent_default();
    }

    fn neighbour(&self, arrow: &str) -> Option<FlameBox> {
        let Some(from) = self.cursor() else {
            let top = (self.viewport().top / ROW_HEIGHT).ceil() as u32;
            return self.boxes_in(top.max(1)).first().copied();
        };
        let middle = |part: &FlameBox| part.start + part.width / 2.0;
        let row = self.boxes_in(from.row).iter();
        match arrow {
            "ArrowUp" => self.box_over((from.row.checked_sub(1)?, middle(&from))),
            "ArrowDown" => self
                .boxes_in(from.row + 1)
                .iter()
                .find(|part| (from.start..from.start + from.width).contains(&middle(part)))
                .copied(),
            "ArrowLeft" => row.rev().find(|part| part.start < from.start).copied(),
            _ => row.into_iter().find(|part| part.start > from.start).copied(),
        }
    }
}

/// A zoom range of this width that starts as near `left` as it can while staying within 0 to 1.
fn within_whole(left: f64, width: f64) -> (f64, f64) {
    let width = width.clamp(NARROWEST_ZOOM, 1.0);
    let left = left.min(1.0 - width).max(0.0);
    (left, (left + width).min(1.0))
}
