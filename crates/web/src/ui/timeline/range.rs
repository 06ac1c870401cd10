//! Chooses a range of the timeline, by dragging or by keyboard.

use std::rc::Rc;

use callsight_analysis::{Axis, TimeRange};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use crate::state::Change;
use crate::ui::App;
use crate::ui::commands::has_modifier;
use crate::ui::hooks::{CLICK_PIXELS, position_in, use_events};

/// The style that puts an element over a range.
pub fn place(axis: Axis, range: TimeRange) -> String {
    let [from, to] =
        [range.from, range.to].map(|position| (position / axis.length).min(1.0) * 100.0);
    format!("--from:{from:.3}%;--to:{to:.3}%")
}

/// The range between two positions, or `None` if that is nothing.
fn between(axis: Axis, one: f64, other: f64) -> Option<TimeRange> {
    let (from, to) = (axis.snap(one.min(other)), axis.snap(one.max(other)));
    (from < to).then_some(TimeRange { from, to: if to < axis.length { to } else { f64::INFINITY } })
}

fn unless_whole(range: TimeRange) -> Option<TimeRange> {
    (range != TimeRange::WHOLE).then_some(range)
}

/// The range after a key was pressed on its start or its end, if the key moves that.
fn moved(
    axis: Axis,
    range: TimeRange,
    is_end: bool,
    key: &str,
    is_large: bool,
) -> Option<TimeRange> {
    let (from, to) = (range.from, range.to.min(axis.length));
    let (moving, fixed) = if is_end { (to, from) } else { (from, to) };
    let least = if axis.has_clock { 0.0 } else { 1.0 };
    let (small, large) = ((axis.length / 100.0).max(least), (axis.length / 10.0).max(least));
    let step = if is_large { large } else { small };
    let wanted = match key {
        "ArrowLeft" | "ArrowDown" => moving - step,
        "ArrowRight" | "ArrowUp" => moving + step,
        "PageDown" => moving - large,
        "PageUp" => moving + large,
        "Home" => 0.0,
        "End" => axis.length,
        _ => return None,
    };
    let room = small.min(to - from);
    let position = if is_end { wanted.max(fixed + room) } else { wanted.min(fixed - room) };
    Some(between(axis, position, fixed).unwrap_or(range))
}

/// The chosen range, with a slider at each end.
pub fn chosen(app: &App, axis: Axis, range: Option<TimeRange>) -> Html {
    let shown = range.unwrap_or(TimeRange::WHOLE);
    let slider = |label: &'static str, class: &'static str, is_end: bool| {
        let app = app.clone();
        let onkeydown = move |event: KeyboardEvent| {
            // Keys can come faster than the slider is drawn.
            let range = app.view().scope.range;
            let next = match &*event.key() {
                _ if has_modifier(&event) => return,
                "Escape" if range.is_some() => None,
                key => match moved(
                    axis,
                    range.unwrap_or(TimeRange::WHOLE),
                    is_end,
                    key,
                    event.shift_key(),
                ) {
                    Some(next) => unless_whole(next),
                    None => return,
                },
            };
            event.prevent_default();
            app.act(if event.repeat() { Change::AdjustRange(next) } else { Change::Range(next) });
        };
        let position = if is_end { shown.to.min(axis.length) } else { shown.from };
        html! {
            <div class={classes!("handle", class)} role="slider" tabindex="0" aria-label={label} aria-valuemin="0" aria-valuemax={axis.length.to_string()}
                aria-valuenow={position.to_string()} aria-valuetext={axis.position(position)} {onkeydown} />
        }
    };
    html! {
        <div class={classes!("band", "chosen", range.is_none().then_some("whole"))} style={place(axis, shown)}>
            { slider("Start of the range", "start", false) }{ slider("End of the range", "end", true) }
        </div>
    }
}

/// Where a drag began: the position that stays put, and the pointer's own in pixels.
type Anchor = Option<(f64, f64)>;

/// Lets the pointer drag a range, or an end of it, over `sheet`. `plot` spans the recording. Returns the
/// range while it is being dragged.
#[hook]
pub fn use_drag(app: &App, axis: Axis, sheet: &NodeRef, plot: &NodeRef) -> Option<TimeRange> {
    let (anchor, dragged) = (use_mut_ref(Anchor::default), use_state_eq(|| None));
    let (app, nodes, set_dragged) = (app.clone(), (sheet.clone(), plot.clone()), dragged.setter());
    let handle = move |event: &PointerEvent| -> Option<()> {
        let (sheet, plot) = nodes.0.cast::<Element>().zip(nodes.1.cast::<Element>())?;
        let (x, _) = position_in(&plot, event);
        let position = x / f64::from(plot.client_width()) * axis.length;
        let target = event.target()?.unchecked_into::<Element>();
        let range = || {
            anchor
                .borrow()
                .filter(|&(_, start)| (x - start).abs() >= CLICK_PIXELS)
                .and_then(|(fixed, _)| between(axis, fixed, position))
        };
        match &*event.type_() {
            "pointerdown" if event.button() == 0 => {
                let now = app.view().scope.range.unwrap_or(TimeRange::WHOLE);
                let is_on =
                    |class: &str| now != TimeRange::WHOLE && target.class_list().contains(class);
                let fixed = [("start", now.to), ("end", now.from)]
                    .into_iter()
                    .find(|(class, _)| is_on(class));
                anchor.replace(Some((fixed.map_or(position, |(_, fixed)| fixed), x)));
            }
            "pointermove" if event.buttons() == 1 => {
                // A captured pointer clicks nothing, so it is captured only once it drags.
                set_dragged
                    .set(range().inspect(|_| _ = sheet.set_pointer_capture(event.pointer_id())));
            }
            "dblclick" if target.closest("button").ok()?.is_none() => app.act(Change::Range(None)),
            name @ ("pointerup" | "pointercancel") => {
                range()
                    .filter(|_| name == "pointerup")
                    .into_iter()
                    .for_each(|range| app.act(Change::Range(unless_whole(range))));
                anchor.take();
                set_dragged.set(None);
            }
            _ => {}
        }
        Some(())
    };
    let names = &["pointerdown", "pointermove", "pointerup", "pointercancel", "dblclick"];
    use_events(Some(sheet), names, Rc::new(move |event| _ = handle(event.unchecked_ref())));
    *dragged
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_move_an_end_but_never_past_the_other() {
        let axis = Axis { length: 12.0, has_clock: false };
        let after = |range: &str, is_end, key| {
            moved(axis, range.parse().unwrap(), is_end, key, false).map(|range| range.to_string())
        };
        assert_eq!(after("..", false, "ArrowRight").unwrap(), "1..");
        assert_eq!(after("..", true, "ArrowLeft").unwrap(), "0..11");
        assert_eq!(after("3..8", true, "Home").unwrap(), "3..4");
        assert_eq!(after("3..8", true, "End").unwrap(), "3..");
        assert_eq!(after("3..4", false, "ArrowRight").unwrap(), "3..4");
        assert_eq!(after("3..4", false, "x"), None);
    }
}
