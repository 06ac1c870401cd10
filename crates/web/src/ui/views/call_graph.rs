//! The call graph: pan, zoom and selection over an image that a worker drew.

use std::cell::Cell;
use std::rc::Rc;

use callsight_analysis::{Answer, Area, Diagram, Drawing, MOST_GRAPH_NODES, Query, View};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::Element;
use yew::prelude::*;

use super::camera::Camera;
use super::{use_spare_focus, zoom_buttons, zoom_key};
use crate::state::{Action, Change};
use crate::ui::answer::use_answer;
use crate::ui::commands::has_modifier;
use crate::ui::hooks::{Gesture, position_in, use_gestures, use_size};
use crate::ui::parts::button;
use crate::ui::{App, Props, menu};

const FEWEST_NODES: u32 = 5;
/// The numbers of functions that are tried in turn, until the graph fits the screen.
const FITTING_NODES: [u32; 5] = [28, 21, 16, 13, 10];
/// A number is still tried if it is this much above what seems to fit.
const FITTING_SLACK: f64 = 1.15;

struct Picture {
    diagram: Diagram,
    drawing: Drawing,
    /// The SVG as raw HTML. That is safe because the drawing escapes every name.
    image: Html,
}

#[derive(Clone)]
struct Controls {
    app: App,
    picture: Option<Rc<Picture>>,
    camera: Rc<Cell<Camera>>,
    size: (f64, f64),
    update: UseForceUpdateHandle,
}

/// How many functions to try next, if a graph of `nodes` is too large to read. A picture seldom shrinks faster
/// than its nodes, so the numbers that are unlikely to fit are passed over.
fn fewer_nodes(nodes: u32, legibility: f64) -> Option<u32> {
    let fewer = || FITTING_NODES.into_iter().filter(|&fewer| legibility < 1.0 && fewer < nodes);
    fewer()
        .find(|&fewer| f64::from(fewer) <= f64::from(nodes) * legibility * FITTING_SLACK)
        .or(fewer().next_back())
}

#[function_component]
pub fn CallGraph(Props { app }: &Props) -> Html {
    let View { search, full_names, graph_nodes, graph_around, selection, .. } = app.view().clone();
    let is_searching = !search.is_empty();
    // The last selection that the graph lacked. Asking with every selection would lay it out again for each click.
    let added = use_state_eq(|| selection.clone());
    let node = use_node_ref();
    let subject = (app.view().scope.clone(), graph_around.clone());
    let fitted = use_state(|| None);
    let is_fitting = graph_nodes.is_none();
    let fitting = fitted
        .as_ref()
        .filter(|(of, _)| *of == subject)
        .map_or(FITTING_NODES[0], |&(_, nodes)| nodes);
    let graph_nodes = graph_nodes.or(Some(fitting));
    app.handles.graph_nodes.set(graph_nodes);
    let answered = use_answer(
        app,
        Some((
            View {
                search,
                full_names,
                graph_nodes,
                graph_around,
                selection: (*added).clone(),
                ..app.scoped()
            },
            Query::Diagram,
        )),
        0,
    );
    let (diagram, matched) = match answered.answer() {
        Some(Answer::Diagram(diagram, matched)) => (Some(diagram.clone()), matched.clone()),
        _ => (None, Vec::new()),
    };
    let is_lacking = |key: &String| {
        diagram
            .as_ref()
            .is_some_and(|diagram| diagram.nodes.iter().all(|node| node.function.key != *key))
    };
    use_effect_with(selection.clone().filter(is_lacking), move |key| {
        key.iter().for_each(|key| added.set(Some(key.clone())))
    });
    let picture = use_state(|| None::<Rc<Picture>>);
    let is_drawn = picture.as_ref().map(|picture| &picture.diagram) == diagram.as_ref();
    // The attempts to draw are counted, so that the user can ask for another after one has failed.
    let (attempt, failed_attempt) = (use_state(|| 0_u32), use_state(|| None));
    let (drawer, setter, set_failed) = (app.clone(), picture.setter(), failed_attempt.setter());
    let screen = node.clone();
    use_effect_with((diagram, *attempt, is_fitting), move |(diagram, attempt, _)| {
        let (Some(diagram), attempt) = (diagram.clone(), *attempt) else { return };
        spawn_local(async move {
            let fewer = |drawing: &Drawing| {
                let screen = screen.cast::<Element>().filter(|_| is_fitting)?;
                let size = (screen.client_width().into(), screen.client_height().into());
                fewer_nodes(
                    fitting.min(diagram.nodes.len() as u32),
                    Camera::legibility(drawing.size, size),
                )
            };
            match drawer.client.draw(&diagram).await {
                Some(Ok(drawing)) if let Some(nodes) = fewer(&drawing) => {
                    fitted.set(Some((subject, nodes)))
                }
                Some(Ok(drawing)) => {
                    let image = Html::from_html_unchecked(drawing.svg.clone().into());
                    setter.set(Some(Rc::new(Picture { diagram, drawing, image })));
                }
                Some(Err(message)) => {
                    drawer.act(Action::Alert(message));
                    // What waits for the first paint, such as the side panel, must not wait for ever.
                    drawer.act(Action::Painted(drawer.state.showings));
                    set_failed.set(Some(attempt));
                }
                None => {}
            }
        });
    });

    let camera = use_memo((), |()| Cell::new(Camera::default()));
    let controls = Controls {
        app: app.clone(),
        picture: (*picture).clone(),
        camera,
        size: use_size(&node),
        update: use_force_update(),
    };
    use_spare_focus();
    let handler = controls.clone();
    use_gestures(&node, Callback::from(move |gesture| handler.gesture(gesture)));
    let identity = controls.picture.as_ref().map(Rc::as_ptr);
    let framer = controls.clone();
    use_effect_with(identity, move |_| _ = framer.frame());
    let (marker, image) = (controls.clone(), node.clone());
    use_effect_with((identity, selection, matched), move |(_, _, matched)| {
        _ = marker.mark(&image, matched)
    });

    let (presser, opener, zoomer) = (controls.clone(), controls.clone(), controls.clone());
    let frame = node.clone();
    let oncontextmenu = move |event: MouseEvent| {
        let at =
            frame.cast().filter(|_| event.button() == 2).map(|frame| position_in(&frame, &event));
        if let Some(key) = at.and_then(|at| opener.key_of(opener.node_at(at)?)) {
            menu::open(&opener.app, key, &event);
        }
    };
    let zoom_by = Callback::from(move |factor| zoomer.zoom_by(factor));
    let resize = |text: &'static str, more: bool| {
        let change = controls.resized(more);
        html! { <button type="button" disabled={change.is_none()} onclick={change.map(|change| app.each_click(move |app| app.act(change.clone())))}>{ text }</button> }
    };
    let has_failed = !is_drawn && *failed_attempt == Some(*attempt);
    let note = match &controls.picture {
        Some(picture) if is_drawn => format!(
            "{}. Colour is self cost, width is flow; dotted paths pass through functions not shown.",
            picture.diagram.note
        ),
        _ if has_failed => "The call graph could not be drawn.".to_owned(),
        _ => "Laying out…".to_owned(),
    };
    let try_again = app.click(move |app| {
        app.act(Action::DismissAlerts);
        attempt.set(*attempt + 1);
    });
    html! {
        <div class="graph-frame">
            <div ref={node} class={classes!("call-graph", "focus-target", is_searching.then_some("searching"))} tabindex="0" role="application"
                aria-roledescription="call graph" aria-label="Call graph. Arrow keys move between functions."
                onkeydown={move |event| presser.press(&event)} {oncontextmenu}>
                <div class="sheet" style={controls.camera.get().style()}>
                    { controls.picture.as_ref().map(|picture| picture.image.clone()).unwrap_or_default() }
                </div>
            </div>
            <p class="spoken" aria-live="polite">{ controls.spoken().unwrap_or_default() }</p>
            <div class="graph-tools">
                <p class="note" title={note.clone()}>{ note }</p>
                if has_failed {
                    { button("Try again", try_again) }
                }
                <div class="segments" role="group" aria-label="Number of functions">{ resize("Fewer", false) }{ resize("More", true) }</div>
                { zoom_buttons(&zoom_by) }
            </div>
        </div>
    }
}

impl Controls {
    fn areas(&self) -> &[Area] {
        self.picture.as_ref().map_or(&[], |picture| &picture.drawing.nodes)
    }

    fn key_of(&self, node: usize) -> Option<&str> {
        Some(&self.picture.as_ref()?.diagram.nodes.get(node)?.function.key)
    }

    fn selected(&self) -> Option<usize> {
        let selection = self.app.view().selection.as_deref()?;
        (0..self.areas().len()).find(|&node| self.key_of(node) == Some(selection))
    }

    fn node_at(&self, at: (f64, f64)) -> Option<usize> {
        let (x, y) = self.camera.get().point_under(at);
        let covers = |Area { centre, size }: &Area| {
            (x - centre.0).abs() <= size.0 / 2.0 && (y - centre.1).abs() <= size.1 / 2.0
        };
        self.areas().iter().position(covers)
    }

    fn spoken(&self) -> Option<String> {
        let node = &self.picture.as_ref()?.diagram.nodes[self.selected()?];
        Some(format!("{}: {}", node.function.label.text(), node.figures))
    }

    fn look(&self, camera: Camera) {
        self.camera.set(camera);
        self.update.force_update();
    }

    /// Aims the camera at a new picture: all of it if that is readable, and otherwise the selection,
    /// the hottest node and the heaviest.
    fn frame(&self) -> Option<()> {
        let picture = self.picture.as_ref()?;
        self.app.shown();
        let nodes = &picture.diagram.nodes;
        let hottest =
            (0..nodes.len()).max_by(|&a, &b| nodes[a].own_share.total_cmp(&nodes[b].own_share));
        let heaviest: Vec<Area> = self
            .selected()
            .into_iter()
            .chain(hottest)
            .chain(0..nodes.len())
            .map(|node| self.areas()[node])
            .collect();
        self.look(Camera::readable(picture.drawing.size, &heaviest, self.size));
        Some(())
    }

    /// Highlights the selected node, its edges and the search matches, and pans to the selection.
    fn mark(&self, image: &NodeRef, matched: &[bool]) -> Option<()> {
        let selected = self.selected();
        let all = image.cast::<Element>()?.query_selector_all(".node, .edge").ok()?;
        for element in (0..all.length())
            .filter_map(|index| all.get(index))
            .map(JsCast::unchecked_into::<Element>)
        {
            let number = |name: &str| element.get_attribute(name)?.parse::<usize>().ok();
            let is_selected = selected.is_some()
                && ["data-node", "data-from", "data-to"]
                    .into_iter()
                    .any(|name| number(name) == selected);
            let is_match = number("data-node").is_some_and(|node| matched.get(node) == Some(&true));
            element.class_list().toggle_with_force("selected", is_selected).ok()?;
            element.class_list().toggle_with_force("matched", is_match).ok()?;
        }
        self.look(self.camera.get().showing(self.areas()[selected?], self.size));
        Some(())
    }

    /// The change that shows more or fewer functions, or `None` at the limit.
    fn resized(&self, more: bool) -> Option<Change> {
        let (diagram, asked) =
            (&self.picture.as_ref()?.diagram, self.app.handles.graph_nodes.get()?);
        let shown = diagram.nodes.len() as u32;
        let nodes = match more {
            true if diagram.has_more => (asked.saturating_mul(3) / 2 + 1).min(MOST_GRAPH_NODES),
            false if shown > FEWEST_NODES => (shown * 2 / 3).max(FEWEST_NODES),
            _ => return None,
        };
        Some(Change::GraphNodes(nodes))
    }

    fn zoom_by(&self, factor: Option<f64>) {
        let whole = self.picture.as_ref().map_or((1.0, 1.0), |picture| picture.drawing.size);
        let middle = (self.size.0 / 2.0, self.size.1 / 2.0);
        self.look(factor.map_or_else(
            || Camera::fitting(whole, self.size),
            |factor| self.camera.get().zoomed(factor, middle),
        ));
    }

    fn select(&self, node: Option<usize>) {
        self.app.act(Change::Select(node.and_then(|node| self.key_of(node)).map(str::to_owned)));
    }

    fn zoom_to(&self, node: Option<usize>) {
        match node {
            Some(node) => self.look(Camera::centred(self.areas()[node].centre, 1.2, self.size)),
            None => self.zoom_by(None),
        }
    }

    fn gesture(&self, gesture: Gesture) {
        match gesture {
            Gesture::Pan(x, y) => self.look(self.camera.get().panned(x, y)),
            Gesture::Zoom { factor, at } => self.look(self.camera.get().zoomed(factor, at)),
            Gesture::Click(at) => self.select(self.node_at(at)),
            Gesture::DoubleClick(at) => self.zoom_to(self.node_at(at)),
            Gesture::Hover(_) => {}
        }
    }

    fn press(&self, event: &KeyboardEvent) {
        let key = event.key();
        match (&*key, zoom_key(&key)) {
            _ if has_modifier(event) => return,
            (_, Some(factor)) => self.zoom_by(factor),
            ("Enter", _) => self.zoom_to(self.selected()),
            ("<" | ">", _) => {
                self.resized(key == ">").into_iter().for_each(|change| self.app.act(change))
            }
            ("ArrowUp", _) => self.step((0.0, -1.0)),
            ("ArrowDown", _) => self.step((0.0, 1.0)),
            ("ArrowLeft", _) => self.step((-1.0, 0.0)),
            ("ArrowRight", _) => self.step((1.0, 0.0)),
            _ => return,
        }
        event.prevent_default();
    }

    /// Selects the nearest node in a direction.
    fn step(&self, (x, y): (f64, f64)) {
        let Some(from) = self.selected().map(|node| self.areas()[node].centre) else {
            return self.select(Some(0));
        };
        let distance = |(node, area): (usize, &Area)| {
            let (right, down) = (area.centre.0 - from.0, area.centre.1 - from.1);
            let (ahead, aside) = (right * x + down * y, (right * y - down * x).abs());
            (ahead > 1.0).then_some((ahead + aside * if y == 0.0 { 10.0 } else { 1.0 }, node))
        };
        if let Some((_, node)) =
            self.areas().iter().enumerate().filter_map(distance).min_by(|a, b| a.0.total_cmp(&b.0))
        {
            self.select(Some(node));
        }
    }
}
