//! A source file with the cost of each line beside it.

use callsight_analysis::{Answer, Cell, ColumnKind, Location, Query};
use js_sys::{Array, JsString};
use wasm_bindgen_futures::spawn_local;
use web_sys::File;
use yew::prelude::*;

use super::window::use_scroller;
use crate::host;
use crate::ui::App;
use crate::ui::answer::use_answer;
use crate::ui::parts::{cell, thousandths};

/// The height of a line. It must match `--code-row` in the style sheet.
const ROW_HEIGHT: f64 = 20.0;
/// Lines are cut to this length, because generated code can have lines that would stall the page.
const LONGEST_LINE: u32 = 2000;

#[derive(Properties, PartialEq)]
pub struct CodeProps {
    pub app: App,
    pub file: File,
    pub location: Location,
}

#[function_component]
pub fn Code(CodeProps { app, file, location }: &CodeProps) -> Html {
    // The lines stay JavaScript strings until they are drawn.
    let lines = use_state(Array::new);
    let setter = lines.setter();
    use_effect_with(file.clone(), move |file| {
        let text = file.text();
        spawn_local(async move {
            let unreadable = |_| JsString::from("The file could not be read. Drop it again.");
            setter
                .set(host::settled::<JsString>(text).await.unwrap_or_else(unreadable).split("\n"));
        });
    });
    let answered =
        use_answer(app, Some((app.scoped(), Query::Heat { file: location.file.clone() })), 0);
    let heat: &[(u32, Cell)] =
        if let Some(Answer::Heat(heat)) = answered.answer() { heat } else { &[] };
    let length = lines.length() as usize;
    let scroller = use_scroller(ROW_HEIGHT, 0.0);
    let mover = scroller.clone();
    use_effect_with((location.line, length, scroller.page()), move |&(line, length, page)| {
        mover.scroll_to((f64::from(line) - page as f64 / 2.0) * ROW_HEIGHT, length);
    });

    let hottest = heat.first().map_or(1.0, |(_, cost)| cost.share);
    let rows = scroller.rows();
    let line = |index: usize| {
        let number = index as u32 + 1;
        let cost = heat.iter().find(|(line, _)| *line == number).map(|(_, cost)| cost);
        let text = String::from(JsString::from(lines.get(index as u32)).slice(0, LONGEST_LINE));
        html! {
            <div key={index} class={classes!("code-line", (number == location.line).then_some("current"))}
                style={cost.map(|cost| format!("--heat-share:{}", thousandths((cost.share / hottest).sqrt())))}>
                if let Some(cost) = cost {
                    { cell(cost, ColumnKind::Cost, None) }
                } else {
                    <div class="cell cost" />
                }
                <span class="line-number">{ number }</span>
                <code>{ text.trim_end() }</code>
            </div>
        }
    };
    let is_too_short = length > 0 && heat.iter().any(|&(line, _)| line as usize > length);
    html! {
        <section class="code-pane" aria-label="Source code">
            <p class="caption">
                { &location.file }
                if is_too_short {
                    <span class="badge warns">{ "shorter than the file that was built: it may be another version" }</span>
                }
            </p>
            <div ref={&scroller.node} class="code" tabindex="0" onscroll={scroller.on_scroll(length)}>
                <div class="rows" style={scroller.style(rows.start, length)}>{ for (rows.start..rows.end.min(length)).map(line) }</div>
            </div>
        </section>
    }
}
