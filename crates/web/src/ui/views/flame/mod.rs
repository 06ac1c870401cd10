//! The flame graph and the flame chart.

mod canvas;
mod controls;

use callsight_analysis::{Flame, Origin, Query, Tab, Tint, View, Window};
use gloo_events::EventListener;
use yew::prelude::*;

use super::window::use_scroller;
use super::{use_spare_focus, zoom_buttons};
use crate::ui::answer::use_answer;
use crate::ui::hooks::{position_in, use_gestures};
use crate::ui::parts::ruler;
use crate::ui::{Props, menu};
use canvas::{ROW_HEIGHT, dark_scheme};
use controls::{Controls, Pointer};

#[function_component]
pub fn FlameGraph(Props { app }: &Props) -> Html {
    let View { tab, direction, search, full_names, zoom, selection, .. } = app.view().clone();
    let is_searching = !search.is_empty();
    let scroller = use_scroller(ROW_HEIGHT, 0.0);
    let rows = scroller.rows();
    let window = Window {
        width: scroller.size.0 as u32,
        first_row: rows.start as u32,
        // Rounded up, so that a row of chips can come or go without a second question.
        rows: rows.len().next_multiple_of(16) as u32,
    };
    let question =
        (View { tab, direction, search, full_names, zoom, ..app.scoped() }, Query::Flame(window));
    let answered = use_answer(app, (window.width > 0).then_some(question), 0);
    let controls = Controls {
        app: app.clone(),
        scroller,
        pointer: use_mut_ref(Pointer::default),
        answered,
        update: use_force_update(),
    };
    controls.pointer.borrow_mut().zoom = zoom;
    use_spare_focus();

    let canvas = use_node_ref();
    let handler = controls.clone();
    use_gestures(&canvas, Callback::from(move |gesture| handler.gesture(gesture)));
    let follower = controls.clone();
    let last = use_mut_ref(|| None);
    use_effect_with(
        (selection.clone(), (app.scoped(), direction), app.state.navigations),
        move |(_, layout, navigations)| {
            let before = last.replace(Some((layout.clone(), *navigations)));
            // The zoom of a link, of another tab or of a step in the history is kept.
            let may_zoom = before.as_ref() == Some(&(layout.clone(), *navigations));
            follower.follow_selection(before.is_some_and(|(old, _)| old != *layout), may_zoom);
        },
    );
    let scheme = use_state(|| 0);
    let changed = scheme.clone();
    use_effect_with(*scheme, move |&changes| {
        let listener = dark_scheme()
            .map(|query| EventListener::new(&query, "change", move |_| changed.set(changes + 1)));
        || drop(listener)
    });
    let (painter, target, cursor) =
        (controls.clone(), canvas.clone(), controls.pointer.borrow().cursor);
    let inputs = (controls.answered.clone(), controls.viewport(), selection, cursor, *scheme);
    use_effect_with(inputs, move |_| _ = painter.paint(&target, is_searching));

    let (presser, scrolled, opener, zoomer) =
        (controls.clone(), controls.clone(), controls.clone(), controls.clone());
    let onscroll = move |event| {
        scrolled.scroller.on_scroll(scrolled.rows()).emit(event);
        scrolled.update.force_update();
    };
    let oncontextmenu = move |event: MouseEvent| {
        let part = opener.box_at(position_in(&event.target_unchecked_into(), &event));
        if let Some(key) = part.and_then(|part| opener.select(&part)) {
            menu::open(&opener.app, &key, &event);
        }
    };
    let zoom_by = Callback::from(move |factor| zoomer.zoom_by(factor, None));
    let kind = if tab == Tab::Chart { "Flame chart" } else { "Flame graph" };
    let (width, height) = controls.scroller.size;
    html! {
        <div class="graph-frame">
            if tab == Tab::Chart {
                <div class="chart-ruler" style={format!("width:{}px", width as u32)}>
                    { for controls.flame().and_then(|flame| flame.time_shown(zoom)).map(|(axis, from, to)| ruler(axis, from, to, width, &[])) }
                </div>
            }
            <div ref={&controls.scroller.node} class="flame focus-target" tabindex="0" role="application" aria-roledescription={kind.to_lowercase()}
                aria-label={format!("{kind}. Arrow keys move between functions, and Enter zooms.")} {onscroll} onkeydown={move |event| presser.press(&event)}>
                <div style={controls.scroller.style(0, controls.rows())}>
                    <canvas ref={canvas} style={format!("width:{}px;height:{}px", width as u32, height as u32)} {oncontextmenu} />
                </div>
            </div>
            if controls.flame().is_some_and(|flame| flame.boxes.is_empty() && flame.rows == 0) {
                <p class="no-rows">{ "There is no cost to draw." }</p>
            }
            { controls.tooltip().unwrap_or_default() }
            <div class="graph-tools">
                <p class="note" aria-live="polite">{ controls.status() }</p>
                if tab == Tab::Chart || !app.view().scope.is_comparing() { { legend(controls.flame()) } }
                { zoom_buttons(&zoom_by) }
            </div>
        </div>
    }
}

/// Says what the colours stand for, if there is more than one kind of code on screen.
fn legend(flame: Option<&Flame>) -> Html {
    let names = flame.map_or(&[][..], |flame| &flame.names);
    let mut kinds = vec![
        (Origin::Own, "Your code"),
        (Origin::Library, "Libraries"),
        (Origin::Kernel, "Kernel"),
    ];
    kinds.retain(|&(origin, _)| {
        names.iter().any(|name| name.colour.is_some_and(|colour| colour.0 == origin))
    });
    let is_dark = dark_scheme().is_some_and(|query| query.matches());
    let entry = |&(origin, title): &(Origin, &str)| html! { <li style={format!("--colour:{}", Tint::of(origin, 0, 2).css(is_dark))}>{ title }</li> };
    html! { if kinds.len() > 1 { <ul class="legend" aria-label="Colours">{ for kinds.iter().map(entry) }</ul> } }
}
