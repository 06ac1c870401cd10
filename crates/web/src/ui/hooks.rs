//! Behaviour that components share.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::prelude::*;
use web_sys::{Element, EventTarget, ResizeObserver};
use yew::prelude::*;

use crate::host;

/// How far a pointer may move and still click.
pub const CLICK_PIXELS: f64 = 4.0;

type Handler = Rc<dyn Fn(&Event)>;

/// Listens on an element or, with `None`, on the window. The handler is always that of the last
/// render, and may prevent the default.
#[hook]
pub fn use_events(node: Option<&NodeRef>, names: &'static [&'static str], handler: Handler) {
    let latest = use_mut_ref(|| handler.clone());
    *latest.borrow_mut() = handler;
    use_effect_with(node.cloned(), move |node| {
        let target: Option<EventTarget> = node
            .as_ref()
            .map_or_else(|| Some(host::window().into()), |node| node.get().map(Into::into));
        let listen = |target: &EventTarget, name: &'static str| {
            let latest = latest.clone();
            EventListener::new_with_options(
                target,
                name,
                EventListenerOptions::enable_prevent_default(),
                move |event| {
                    let handler = latest.borrow().clone();
                    handler(event);
                },
            )
        };
        let listeners: Vec<_> =
            names.iter().filter_map(|name| Some(listen(target.as_ref()?, name))).collect();
        || drop(listeners)
    });
}

/// The inner width and height of an element; zero until it is in the document.
#[hook]
pub fn use_size(node: &NodeRef) -> (f64, f64) {
    let size = use_state_eq(|| (0.0, 0.0));
    let setter = size.setter();
    use_effect_with(node.clone(), move |node| {
        let element = node.cast::<Element>().unwrap_throw();
        let measured = element.clone();
        let measure = move || {
            setter.set((f64::from(measured.client_width()), f64::from(measured.client_height())))
        };
        measure();
        let callback = Closure::<dyn Fn()>::new(measure);
        let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).unwrap_throw();
        observer.observe(&element);
        move || {
            observer.disconnect();
            drop(callback);
        }
    });
    *size
}

/// A mouse or touch gesture. Positions are in pixels from the element's top left corner.
#[derive(Clone, Copy)]
pub enum Gesture {
    /// The content moves by this much.
    Pan(f64, f64),
    Zoom {
        factor: f64,
        at: (f64, f64),
    },
    Hover(Option<(f64, f64)>),
    Click((f64, f64)),
    DoubleClick((f64, f64)),
}

#[derive(Default)]
struct Pointers {
    down: Vec<(i32, (f64, f64))>,
    travelled: f64,
}

pub fn position_in(element: &Element, event: &MouseEvent) -> (f64, f64) {
    let bounds = element.get_bounding_client_rect();
    (f64::from(event.client_x()) - bounds.left(), f64::from(event.client_y()) - bounds.top())
}

/// Reports gestures on an element. Dragging or the wheel pans; pinching or Ctrl+wheel zooms.
#[hook]
pub fn use_gestures(node: &NodeRef, on_gesture: Callback<Gesture>) {
    const EVENTS: &[&str] = &[
        "wheel",
        "pointerdown",
        "pointermove",
        "pointerup",
        "pointercancel",
        "pointerleave",
        "click",
        "dblclick",
    ];
    let pointers: Rc<RefCell<Pointers>> = use_mut_ref(Pointers::default);
    let target = node.clone();
    let handler = move |event: &Event| {
        let Some(element) = target.cast::<Element>() else { return };
        let gesture = pointers.borrow_mut().gesture(&element, event.unchecked_ref());
        gesture.into_iter().for_each(|gesture| on_gesture.emit(gesture));
    };
    use_events(Some(node), EVENTS, Rc::new(handler));
}

impl Pointers {
    fn gesture(&mut self, element: &Element, event: &PointerEvent) -> Option<Gesture> {
        let at = position_in(element, event);
        match &*event.type_() {
            "wheel" => return Some(wheel(event.unchecked_ref(), at)),
            "pointerdown" if event.button() == 0 => {
                self.down.push((event.pointer_id(), at));
                self.travelled = 0.0;
            }
            "pointermove" if self.down.is_empty() => return Some(Gesture::Hover(Some(at))),
            "pointermove" => return self.drag(element, event.pointer_id(), at),
            "click" if self.travelled < CLICK_PIXELS => return Some(Gesture::Click(at)),
            "dblclick" => return Some(Gesture::DoubleClick(at)),
            "pointerup" | "pointercancel" => self.down.retain(|(id, _)| *id != event.pointer_id()),
            "pointerleave" => {
                self.down.clear();
                return Some(Gesture::Hover(None));
            }
            _ => {}
        }
        None
    }

    fn drag(&mut self, element: &Element, pointer: i32, at: (f64, f64)) -> Option<Gesture> {
        let other = self.down.iter().find(|(id, _)| *id != pointer).map(|&(_, other)| other);
        let (_, last) = self.down.iter_mut().find(|(id, _)| *id == pointer)?;
        let from = std::mem::replace(last, at);
        let distance =
            |a: (f64, f64), b: (f64, f64)| ((a.0 - b.0).abs() + (a.1 - b.1).abs()).max(1.0);
        self.travelled += distance(from, at);
        if self.travelled < CLICK_PIXELS {
            return None;
        }
        element.set_pointer_capture(pointer).ok();
        Some(match other {
            Some(other) => {
                Gesture::Zoom { factor: distance(at, other) / distance(from, other), at: other }
            }
            None => Gesture::Pan(at.0 - from.0, at.1 - from.1),
        })
    }
}

fn wheel(event: &WheelEvent, at: (f64, f64)) -> Gesture {
    event.prevent_default();
    let pixels = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 20.0 };
    let (x, y) = (event.delta_x() * pixels, event.delta_y() * pixels);
    if event.ctrl_key() || event.meta_key() {
        Gesture::Zoom { factor: (-y.clamp(-40.0, 40.0) / 100.0).exp(), at }
    } else if event.shift_key() && x == 0.0 {
        Gesture::Pan(-y, 0.0)
    } else {
        Gesture::Pan(-x, -y)
    }
}
