//! The empty page: what to drop, how to record it, and examples.

use yew::prelude::*;

use super::App;
use super::parts::span;
use crate::client::{Batch, Intent};
use crate::host;

/// The examples, each with a title, a description, and its files under `examples/`.
const EXAMPLES: [(&str, &str, &[&str]); 4] = [
    ("Route planner", "A gprof report of a C++ program", &["planner.txt"]),
    ("Key-value server", "Threads that wait, sampled with gdb", &["server.txt.gz"]),
    (
        "gmon.out and its program",
        "The planner again, with time per line",
        &["planner", "planner.gmon", "planner.cpp"],
    ),
    ("Two runs", "Before and after a fix: try Compare", &["planner-fixed.txt", "planner.txt"]),
];

const RECIPES: [(&str, &str); 4] = [
    (
        "gprof",
        "gcc -O2 -g -pg app.c -o app && ./app\n# drop app and gmon.out together, or:\ngprof app gmon.out > profile.txt",
    ),
    (
        "gdbpmp or gdb",
        "gdbpmp.py -p PID -n 1000 -o profile.gdbpmp\n# or a single look at every thread:\ngdb -p PID -batch -ex 'thread apply all bt'",
    ),
    ("perf", "perf record -g ./app\n# drop perf.data and app together"),
    ("valgrind", "valgrind --tool=callgrind ./app\n# drop callgrind.out.PID"),
];

pub fn welcome(app: &App) -> Html {
    let example = |&(title, about, files): &(
        &'static str,
        &'static str,
        &'static [&'static str],
    )| {
        let onclick = app.click(move |app| {
            let urls = files.iter().map(|file| format!("examples/{file}")).collect();
            app.client.open(Batch { urls, ..Batch::default() });
        });
        html! { <button type="button" class="example" {onclick}>{ span("title", title) }{ " " }{ span("about", about) }</button> }
    };
    let recipe = |&(tool, commands): &(&'static str, &'static str)| {
        html! { <div><h3>{ tool }</h3><pre>{ commands }</pre></div> }
    };
    html! {
        <div class="welcome">
            <section class="drop-zone">
                <h2>{ "Drop a profile here" }</h2>
                <p>{ "See where the time went, and how far the numbers can be trusted." }</p>
                <div class="choices">
                    <button type="button" class="primary" onclick={app.click(|app| app.pick_files(Intent::Show))}>{ "Choose files…" }</button>
                    <button type="button" onclick={app.click(App::pick_folder)}>{ "Choose a folder…" }</button>
                </div>
                <p class="small">{ "Or paste a report. It is read in this tab, and never leaves your machine." }</p>
                <p class="small">{ "gprof · gmon.out · perf · gdbpmp · backtraces · callgrind · pprof · folded stacks · Chrome traces · and more" }</p>
            </section>
            if !host::is_saved() {
                <section>
                    <h2>{ "Try an example" }</h2>
                    <div class="examples">{ for EXAMPLES.iter().map(example) }</div>
                </section>
            }
            <section>
                <h2>{ "Record your own" }</h2>
                <div class="recipes">{ for RECIPES.iter().map(recipe) }</div>
            </section>
        </div>
    }
}
