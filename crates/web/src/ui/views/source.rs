//! The Source view: the hottest lines, and the code around the one under the cursor.

use callsight_analysis::{Location, file_name};
use web_sys::File;
use yew::prelude::*;

use super::code::Code;
use super::list::List;
use crate::ui::Props;

#[function_component]
pub fn Source(Props { app }: &Props) -> Html {
    let location = use_state_eq(|| None::<Location>);
    let has_lines = app.overview.as_ref().is_some_and(|overview| overview.has_lines);
    let shown = app.clone();
    use_effect(move || {
        if !has_lines {
            shown.shown();
        }
    });
    if !has_lines {
        return html! {
            <div class="empty">
                <h2>{ "This profile has no costs by line" }</h2>
                <p>{ "Build with -g, and open gmon.out together with the executable. The output of gprof -l and of callgrind has lines too." }</p>
            </div>
        };
    }
    let setter = location.setter();
    html! {
        <div class="source">
            <List app={app.clone()} on_location={Callback::from(move |location| setter.set(location))} />
            if let Some(location) = &*location {
                if let Some(file) = best_match(&app.state.sources, &location.file) {
                    <Code key={location.file.clone()} app={app.clone()} {file} location={location.clone()} />
                } else {
                    <p class="caption">{ format!("Drop {}, or the folder that holds it, to see the code with its heat.", file_name(&location.file)) }</p>
                }
            }
        </div>
    }
}

/// The file whose path ends most like `path`. The folders above differ from machine to machine.
fn best_match(files: &[File], path: &str) -> Option<File> {
    let shared = |file: &File| {
        let name = file.name();
        name.rsplit('/')
            .zip(path.rsplit(['/', '\\']))
            .take_while(|(ours, theirs)| ours == theirs)
            .count()
    };
    let scored = files.iter().rev().map(|file| (shared(file), file));
    scored
        .filter(|&(shared, _)| shared > 0)
        .max_by_key(|&(shared, _)| shared)
        .map(|(_, file)| file.clone())
}
