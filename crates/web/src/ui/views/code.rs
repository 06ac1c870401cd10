//! A source file with the cost of each line, and of each call, beside it.

use callsight_analysis::{
    Answer, Call, Cell, ColumnKind, FunctionRef, HotLine, Location, Query, Spot, file_name,
    printable,
};
use js_sys::{Array, JsString};
use wasm_bindgen_futures::spawn_local;
use web_sys::File;
use yew::prelude::*;

use super::window::{Scroller, use_scroller};
use crate::host;
use crate::state::{Fit, SourceFile};
use crate::ui::App;
use crate::ui::answer::use_answer;
use crate::ui::parts::{cell, span, thousandths};

/// The height of a line. It must match `--code-row` in the style sheet.
pub(super) const ROW_HEIGHT: f64 = 20.0;
/// Lines are cut to this length, because generated code can have lines that would stall the page.
const LONGEST_LINE: u32 = 2000;

#[derive(Properties, PartialEq)]
pub struct CodeProps {
    pub app: App,
    /// The source file. Without it, the lines that have cost are listed without their text.
    pub source: Option<SourceFile>,
    pub function: FunctionRef,
    pub location: Location,
    pub back: Option<Html>,
    /// Gets the line that the user left, and the one that a call led to.
    pub on_step: Callback<Vec<Spot>>,
}

#[function_component]
pub fn Code(CodeProps { app, source, function, location, back, on_step }: &CodeProps) -> Html {
    let (file, fit) = (
        source.as_ref().and_then(SourceFile::shown).cloned(),
        source.as_ref().map(|source| source.fit),
    );
    app.client.ask_for_source(&location.file);
    // The lines stay JavaScript strings until they are drawn.
    let loaded = use_state(|| None::<(File, Array)>);
    let setter = loaded.setter();
    use_effect_with(file.clone(), move |file| {
        if let Some(file) = file.clone() {
            spawn_local(async move {
                let unreadable = |_| JsString::from("The file could not be read. Drop it again.");
                let lines = host::settled::<JsString>(file.text())
                    .await
                    .unwrap_or_else(unreadable)
                    .split("\n");
                setter.set(Some((file, lines)));
            });
        }
    });
    let text =
        loaded.as_ref().filter(|(read, _)| Some(read) == file.as_ref()).map(|(_, lines)| lines);
    let answered =
        use_answer(app, Some((app.scoped(), Query::Heat { file: location.file.clone() })), 0);
    let heat: &[HotLine] = match answered.answer().filter(|_| answered.is_current) {
        Some(Answer::Heat(heat)) => heat,
        _ => &[],
    };
    let find = |number: u32| heat.binary_search_by_key(&number, |hot| hot.number).ok();
    let (length, current) = match text {
        Some(lines) => (lines.length() as usize, location.line.saturating_sub(1) as usize),
        None => (heat.len(), find(location.line).unwrap_or(0)),
    };
    let scroller = use_centred_scroller(current, length);

    let has_totals = heat.iter().any(|hot| hot.total.is_some());
    let hottest = heat.iter().map(|hot| hot.own.share).fold(0.0, f64::max);
    let call = |number: u32, call: &Call| {
        let from = Spot {
            function: function.clone(),
            location: Some(Location { line: number, ..location.clone() }),
        };
        let steps = vec![from, call.target.clone()];
        html! {
            <button type="button" class="call" title={format!("Go to {}, which takes {} from here", call.label.text(), call.cost.text)}
                onclick={on_step.reform(move |_| steps.clone())}>
                { span("name", &call.label.name) }{ " " }{ &call.cost.percent }{ span("inlined", if call.is_inlined { " inlined" } else { "" }) }
            </button>
        }
    };
    let line = |index: usize| {
        let number = text.map_or_else(|| heat[index].number, |_| index as u32 + 1);
        let hot = find(number).map(|at| &heat[at]);
        let words = text.map(|lines| {
            String::from(JsString::from(lines.get(index as u32)).slice(0, LONGEST_LINE))
        });
        html! {
            <div key={index} class={classes!("code-line", (number == location.line).then_some("current"))} style={hot.map(|hot| heat_style(&hot.own, hottest))}>
                { cost(hot.map(|hot| &hot.own)) }
                if has_totals { { cost(hot.and_then(|hot| hot.total.as_ref())) } }
                <span class="line-number">{ number }</span>
                <code>{ words.unwrap_or_default().trim_end() }</code>
                { for hot.iter().flat_map(|hot| &hot.calls).map(|one| call(number, one)) }
            </div>
        }
    };
    let is_too_short =
        text.is_some() && heat.last().is_some_and(|hot| hot.number as usize > length);
    html! {
        <section class={classes!("code-pane", has_totals.then_some("two-costs"))} aria-label="Source code">
            <p class="caption">
                { for back.clone() }
                { printable(&caption(source.as_ref(), &location.file)).into_owned() }
                if is_too_short { <span class="badge warns">{ "shorter than the file that was built: it may be another version" }</span>
                } else if fit == Some(Fit::Newer) {
                    <span class="badge warns">{ "changed after this run: it may be another version" }</span>
                }
            </p>
            { rows(&scroller, &["Self", "Total"][..1 + usize::from(has_totals)], length, &line) }
        </section>
    }
}

/// The path of the code or, if none is shown, why not.
fn caption(source: Option<&SourceFile>, path: &str) -> String {
    match source.map(|source| (source.fit, source.file.name())) {
        None => format!(
            "Drop {}, or the folder that holds it, to see the code with its heat.",
            file_name(path)
        ),
        Some((Fit::OtherVersion, name)) => format!(
            "{name} is another version than the one that was built, by its checksum. Drop that one."
        ),
        Some((Fit::Elsewhere, name)) => {
            format!("{name} is not known to be {path}. If it is, drop that file by itself now.")
        }
        Some(_) => path.to_owned(),
    }
}

/// A scroller that brings the row `current` to the middle, unless it is in sight.
#[hook]
pub(super) fn use_centred_scroller(current: usize, length: usize) -> Scroller {
    let scroller = use_scroller(ROW_HEIGHT, ROW_HEIGHT);
    let mover = scroller.clone();
    use_effect_with((current, length, scroller.page()), move |&(current, length, page)| {
        let first = (mover.top(length) / ROW_HEIGHT) as usize;
        if !(first + 2..(first + page).saturating_sub(2)).contains(&current) {
            mover.scroll_to((current as f64 + 1.0 - page as f64 / 2.0) * ROW_HEIGHT, length);
        }
    });
    scroller
}

/// The rows that are on screen, under the titles of their costs.
pub(super) fn rows(
    scroller: &Scroller,
    titles: &[&str],
    length: usize,
    row: &dyn Fn(usize) -> Html,
) -> Html {
    let rows = scroller.rows();
    html! {
        <div ref={&scroller.node} class="code" tabindex="0" onscroll={scroller.on_scroll(length)}>
            <div class="code-line titles">{ for titles.iter().map(|title| html! { <div class="cell cost">{ span("percent", title) }</div> }) }</div>
            <div class="rows" style={scroller.style(rows.start, length)}>{ for (rows.start..rows.end.min(length)).map(row) }</div>
        </div>
    }
}

/// A cost, or a blank if there is none.
pub(super) fn cost(cost: Option<&Cell>) -> Html {
    cost.filter(|cost| cost.share > 0.0).map_or_else(
        || html! { <div class="cell cost" /> },
        |cost| cell(cost, ColumnKind::Cost, None),
    )
}

pub(super) fn heat_style(cost: &Cell, hottest: f64) -> String {
    format!("--heat-share:{}", thousandths((cost.share / hottest).sqrt()))
}
