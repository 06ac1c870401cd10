//! The context menu of a function.

use std::rc::Rc;

use callsight_analysis::Transform;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use super::commands::FOR_FUNCTION;
use super::hooks::use_events;
use super::{App, Props, views};
use crate::host::{self, focus};
use crate::state::{Action, Change, Menu};

pub fn open(app: &App, key: &str, event: &MouseEvent) {
    event.prevent_default();
    let at = (f64::from(event.client_x()), f64::from(event.client_y()));
    app.act(Change::Select(Some(key.to_owned())));
    app.act(Action::Menu(Some(Menu { key: key.to_owned(), at })));
}

/// Opens the menu on any element that names a function or, from the keyboard, on the selection.
pub fn opener(app: &App) -> Callback<MouseEvent> {
    let app = app.clone();
    Callback::from(move |event: MouseEvent| {
        let target: Element = event.target_unchecked_into();
        let named = target
            .closest("[data-key]")
            .ok()
            .flatten()
            .and_then(|named| named.get_attribute("data-key"));
        let selected = app
            .view()
            .selection
            .clone()
            .filter(|_| event.button() != 2 && target.class_list().contains("focus-target"));
        if let Some(key) =
            named.or(selected).filter(|key| !key.is_empty() && !event.default_prevented())
        {
            open(&app, &key, &event);
        }
    })
}

#[function_component]
pub fn ContextMenu(Props { app }: &Props) -> Html {
    let node = use_node_ref();
    let list = node.clone();
    use_effect_with(app.state.menu.clone(), move |menu| {
        focus(list.cast::<Element>().and_then(|list| list.first_element_child()));
        let was_open = menu.is_some();
        move || was_open.then(views::focus_view).unwrap_or_default()
    });
    let (closer, list) = (app.clone(), node.clone());
    let on_outside = move |event: &Event| {
        let target = event.target().and_then(|target| target.dyn_into::<web_sys::Node>().ok());
        if list.get().is_some_and(|list| !list.contains(target.as_ref())) {
            closer.act(Action::Menu(None));
        }
    };
    use_events(None, &["pointerdown", "wheel", "focusin"], Rc::new(on_outside));
    let Some(Menu { key, at }) = &app.state.menu else { return Html::default() };

    let list = node.clone();
    let onkeydown = Callback::from(move |event: KeyboardEvent| {
        let Some((list, active)) = list.cast::<Element>().zip(host::document().active_element())
        else {
            return;
        };
        match &*event.key() {
            "ArrowDown" => focus(active.next_element_sibling().or(list.first_element_child())),
            "ArrowUp" => focus(active.previous_element_sibling().or(list.last_element_child())),
            _ => return,
        }
        event.prevent_default();
    });
    let item = |title: &'static str, shortcut: &'static str, run: Rc<dyn Fn(&App)>| {
        let onclick = app.click(move |app| {
            run(app);
            app.act(Action::Menu(None));
        });
        html! { <button type="button" role="menuitem" tabindex="-1" aria-keyshortcuts={shortcut} {onclick}>{ title }<kbd aria-hidden="true">{ shortcut }</kbd></button> }
    };
    let for_function = FOR_FUNCTION.iter().map(|command| {
        let key = key.clone();
        item(command.title, command.key, Rc::new(move |app| (command.run)(app, key.clone())))
    });
    let for_all = |title, shortcut, transform: Transform| {
        item(title, shortcut, Rc::new(move |app| app.transform(transform.clone())))
    };
    html! {
        <div ref={node} class="menu" role="menu" aria-label={callsight_analysis::printable(key).into_owned()} style={format!("--x:{}px;--y:{}px", at.0 as i32, at.1 as i32)} {onkeydown}>
            { for for_function }
            { for_all("Collapse recursion", "r", Transform::CollapseRecursion) }
            { for_all("Only my code", "u", Transform::OnlyMine) }
        </div>
    }
}
