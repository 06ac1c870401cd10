//! Paints flame boxes.

use callsight_analysis::{Flame, FlameBox, Tint};
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d as Context, HtmlCanvasElement, MediaQueryList};

use crate::host;

pub const ROW_HEIGHT: f64 = 20.0;
const TEXT_MARGIN: f64 = 4.0;

/// The part of the graph that the canvas shows.
#[derive(Clone, Copy, PartialEq)]
pub struct Viewport {
    pub zoom: (f64, f64),
    /// How far the graph is scrolled down, in pixels.
    pub top: f64,
    pub size: (f64, f64),
}

impl Viewport {
    /// The share of the whole at a horizontal position.
    pub fn share_at(&self, x: f64) -> f64 {
        self.zoom.0 + x / self.size.0 * (self.zoom.1 - self.zoom.0)
    }

    /// A box's left, top and width, cut to the canvas; `None` if it is off screen.
    pub fn place(&self, part: &FlameBox) -> Option<(f64, f64, f64)> {
        let x = |share: f64| {
            ((share - self.zoom.0) / (self.zoom.1 - self.zoom.0)).clamp(0.0, 1.0) * self.size.0
        };
        let (left, right) = (x(part.start), x(part.start + part.width));
        let top = f64::from(part.row) * ROW_HEIGHT - self.top;
        (right > left && top > -ROW_HEIGHT && top < self.size.1).then_some((
            left,
            top,
            right - left,
        ))
    }
}

pub struct Painting<'a> {
    pub flame: &'a Flame,
    pub viewport: Viewport,
    pub selection: Option<&'a str>,
    pub cursor: Option<&'a FlameBox>,
    pub is_searching: bool,
}

pub fn dark_scheme() -> Option<MediaQueryList> {
    host::window().match_media("(prefers-color-scheme: dark)").ok()?
}

fn context_of(canvas: &HtmlCanvasElement) -> Option<Context> {
    Some(canvas.get_context("2d").ok()??.unchecked_into())
}

impl Painting<'_> {
    pub fn paint(&self, canvas: &HtmlCanvasElement) -> Option<()> {
        let (density, dark) = (
            host::window().device_pixel_ratio(),
            dark_scheme().is_some_and(|query| query.matches()),
        );
        canvas.set_width((self.viewport.size.0 * density).round() as u32);
        canvas.set_height((self.viewport.size.1 * density).round() as u32);
        let context = context_of(canvas)?;
        context.scale(density, density).ok()?;
        // Edges on whole device pixels stay sharp.
        let snap = |length: f64| (length * density).round() / density;
        let placed: Vec<(&FlameBox, [f64; 3])> = (self.flame.boxes.iter())
            .filter_map(|part| {
                let (left, top, width) = self.viewport.place(part)?;
                let gap = if width > 3.0 { 1.0 } else { 0.0 };
                Some((
                    part,
                    [
                        snap(left),
                        snap(top),
                        (snap(left + width) - snap(left) - gap).max(1.0 / density),
                    ],
                ))
            })
            .collect();
        let fill =
            |&[left, top, width]: &[f64; 3]| context.fill_rect(left, top, width, ROW_HEIGHT - 1.0);
        let name = |part: &FlameBox| &self.flame.names[part.name as usize];
        let is_dimmed = |part: &FlameBox| self.is_searching && !name(part).matched;

        // Group the boxes by colour, because setting a colour costs more than filling with it.
        let mut by_colour: Vec<(Tint, Vec<[f64; 3]>)> = Vec::new();
        for (part, place) in &placed {
            let tint = if is_dimmed(part) { Tint::GREY } else { self.flame.tint(part) };
            match by_colour.iter_mut().find(|(known, _)| *known == tint) {
                Some((_, places)) => places.push(*place),
                None => by_colour.push((tint, vec![*place])),
            }
        }
        for (tint, places) in &by_colour {
            context.set_fill_style_str(&tint.css(dark));
            places.iter().for_each(fill);
        }
        if placed.iter().any(|(part, _)| part.estimate)
            && let Some(stripes) = stripes(&context, dark)
        {
            context.set_fill_style_canvas_pattern(&stripes);
            placed
                .iter()
                .filter(|(part, place)| part.estimate && place[2] > 3.0)
                .for_each(|(_, place)| fill(place));
        }

        context.set_font("12px system-ui, sans-serif");
        context.set_fill_style_str(if dark { "#f2f4f8" } else { "#14181f" });
        let measure =
            |text: &str| context.measure_text(text).map_or(f64::MAX, |metrics| metrics.width());
        for &(part, [left, top, width]) in &placed {
            if let Some(text) = name(part).function.label.fitted(width - 2.0 * TEXT_MARGIN, measure)
            {
                context.fill_text(&text, left + TEXT_MARGIN, top + 14.0).ok()?;
            }
        }

        context.set_stroke_style_str(if dark { "#fff" } else { "#14181f" });
        for &(part, [left, top, width]) in &placed {
            let is_cursor = self.cursor == Some(part);
            if is_cursor || self.selection == Some(&name(part).function.key) {
                let line = if is_cursor { 2.0 } else { 1.0 };
                context.set_line_width(line);
                context.stroke_rect(
                    left + line / 2.0,
                    top + line / 2.0,
                    (width - line).max(0.0),
                    ROW_HEIGHT - 1.0 - line,
                );
            }
        }
        Some(())
    }
}

/// Diagonal stripes, which mark an estimate.
fn stripes(context: &Context, dark: bool) -> Option<web_sys::CanvasPattern> {
    const SIZE: u32 = 8;
    let tile: HtmlCanvasElement = host::document().create_element("canvas").ok()?.unchecked_into();
    tile.set_width(SIZE);
    tile.set_height(SIZE);
    let pen = context_of(&tile)?;
    pen.set_fill_style_str(if dark { "rgb(0 0 0 / 22%)" } else { "rgb(255 255 255 / 42%)" });
    for (x, y) in (0..SIZE).flat_map(|y| [0, 1, 2].map(|along| ((SIZE + along - y) % SIZE, y))) {
        pen.fill_rect(f64::from(x), f64::from(y), 1.0, 1.0);
    }
    context.create_pattern_with_html_canvas_element(&tile, "repeat").ok()?
}
