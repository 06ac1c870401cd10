//! The dialogs. The browser traps focus in them, and closes them on Escape.

mod compare;
mod export;
mod help;
mod threads;

use web_sys::HtmlDialogElement;
use yew::prelude::*;

use super::Props;
use super::parts::{Icon, icon_button};
use crate::host::focus;
use crate::state::{Action, Dialog};

#[function_component]
pub fn Dialogs(Props { app }: &Props) -> Html {
    let node = use_node_ref();
    let element = node.clone();
    use_effect_with(app.state.dialog.is_some(), move |&is_open| {
        match element.cast::<HtmlDialogElement>() {
            Some(dialog) if is_open => {
                dialog.show_modal().ok();
                focus(dialog.query_selector("input[type=search]").ok().flatten());
            }
            Some(dialog) => dialog.close(),
            None => {}
        }
    });
    let (title, content) = match app.state.dialog {
        Some(Dialog::Threads) => ("Threads", html! { <threads::Threads app={app.clone()} /> }),
        Some(Dialog::Compare) => ("Compare", compare::compare(app)),
        Some(Dialog::Export) => ("Export", html! { <export::Exports app={app.clone()} /> }),
        Some(Dialog::Help) => ("Keys", help::help()),
        None => ("", Html::default()),
    };
    let close = app.click(|app| app.act(Action::Dialog(None)));
    let (state, on_backdrop, backdrop) = (app.state.dispatcher(), close.clone(), node.clone());
    let onclick = move |event: MouseEvent| {
        if event.target() == backdrop.get().map(Into::into) {
            on_backdrop.emit(event);
        }
    };
    html! {
        <dialog ref={node} aria-label={title} {onclick} oncancel={move |_| state.dispatch(Action::Dialog(None))}>
            if !title.is_empty() {
                <div class="dialog-head"><h2>{ title }</h2>{ icon_button(Icon::Close, "Close", close) }</div>
                <div class="dialog-body" tabindex="0">{ content }</div>
            }
        </dialog>
    }
}
