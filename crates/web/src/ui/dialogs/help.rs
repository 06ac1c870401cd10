//! The list of keys.

use yew::prelude::*;

use crate::ui::commands::{Command, FOR_FUNCTION, GENERAL, TRANSFORMS, VIEWS};

/// The keys that the focused view handles itself, which are not in the table of commands.
const IN_VIEWS: [(&str, &[(&str, &str)]); 3] = [
    (
        "In tables and trees",
        &[
            ("↑ ↓", "Move; also Home, End, Page Up, Page Down"),
            ("← →", "Collapse and expand"),
            ("*", "Expand the hottest path"),
            ("Shift+F10", "Open the context menu"),
            ("Esc", "Cancel loading, or clear the selection"),
        ],
    ),
    (
        "In the timeline",
        &[
            ("Tab", "Go to the start or the end of the range"),
            ("← →", "Move it; with Shift, ten times as far"),
            ("Esc", "Show the whole recording"),
        ],
    ),
    (
        "In graphs",
        &[
            ("← ↑ ↓ →", "Move between functions"),
            ("Enter", "Zoom to the function; also double-click"),
            ("+ -", "Zoom; also Ctrl with the wheel, or pinch"),
            ("0", "Show everything"),
            ("< >", "Fewer or more functions in the call graph"),
        ],
    ),
];

fn group(title: &'static str, keys: &[(&'static str, &'static str)]) -> Html {
    let entry = |&(keys, effect): &(&'static str, &'static str)| {
        html! { <div><dt>{ for keys.split(' ').map(|key| html! { <kbd>{ key }</kbd> }) }</dt><dd>{ effect }</dd></div> }
    };
    html! { <section><h3>{ title }</h3><dl>{ for keys.iter().map(entry) }</dl></section> }
}

pub fn help() -> Html {
    let listed = |commands: &[Command]| {
        commands.iter().map(|command| (command.key, command.title)).collect::<Vec<_>>()
    };
    let for_function: Vec<_> =
        FOR_FUNCTION.iter().map(|command| (command.key, command.title)).collect();
    html! {
        <div class="keys">
            { group("General", &listed(GENERAL)) }
            { group("Views", &listed(VIEWS)) }
            { group("The selected function", &for_function) }
            { group("Transforms", &listed(TRANSFORMS)) }
            { for IN_VIEWS.iter().map(|(title, keys)| group(title, keys)) }
        </div>
    }
}
