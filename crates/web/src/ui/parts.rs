//! Small pieces that many components draw.

use callsight_analysis::{Axis, Badge, Cell, ColumnKind, FunctionRef, Label, Trend, printable};
use yew::prelude::*;

use super::App;
use crate::state::Change;

#[derive(Clone, Copy)]
pub enum Icon {
    Open,
    Folder,
    Reload,
    Compare,
    Export,
    Help,
    Search,
    Close,
    Up,
    Down,
    Warning,
    Threads,
    Plus,
    Minus,
    Fit,
    Panel,
}

pub fn icon(icon: Icon) -> Html {
    let path = match icon {
        Icon::Open => "M3.5 2v12h9V5.5L9 2zM9 2v3.5h3.5",
        Icon::Folder => "M2 4.5V13h12V6H8L6.5 3.5H2z",
        Icon::Reload => "M13 8a5 5 0 1 1-1.6-3.7L13 5.8M13.2 2.5V6H9.7",
        Icon::Compare => "M2.5 5h10M10 2.5 12.5 5 10 7.5M13.5 11h-10M6 8.5 3.5 11 6 13.5",
        Icon::Export => "M8 2v8M5 7l3 3 3-3M2.5 11v2.5h11V11",
        Icon::Help => "M5.5 5.8a2.5 2.5 0 1 1 3.7 2.2C8.4 8.4 8 8.9 8 9.8M8 12.6v.1",
        Icon::Search => "M7 11.5a4.5 4.5 0 1 0 0-9 4.5 4.5 0 0 0 0 9zM10.5 10.5 14 14",
        Icon::Close => "M4 4l8 8M12 4l-8 8",
        Icon::Up => "M4 10l4-4 4 4",
        Icon::Down => "M4 6l4 4 4-4",
        Icon::Warning => "M8 2 1.5 13.5h13zM8 6.5v3M8 11.4v.1",
        Icon::Threads => "M2.5 4h11M2.5 8h7M2.5 12h9",
        Icon::Plus => "M8 3v10M3 8h10",
        Icon::Minus => "M3 8h10",
        Icon::Fit => "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
        Icon::Panel => "M2 3h12v10H2zM10 3v10",
    };
    html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg> }
}

/// A button that shows only an icon.
pub fn icon_button(shown: Icon, label: &str, onclick: Callback<MouseEvent>) -> Html {
    let label = AttrValue::from(label.to_owned());
    html! { <button type="button" class="square" aria-label={&label} title={&label} {onclick}>{ icon(shown) }</button> }
}

pub fn button(text: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" {onclick}>{ text }</button> }
}

/// A button that is on or off.
pub fn toggle(text: &str, hint: &'static str, is_on: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" title={hint} aria-pressed={flag(is_on)} {onclick}>{ text }</button> }
}

/// The value of an ARIA state.
pub fn flag(is_set: bool) -> &'static str {
    if is_set { "true" } else { "false" }
}

/// Text in an element of its own, or nothing if it is empty.
pub fn span(class: &'static str, text: &str) -> Html {
    html! { if !text.is_empty() { <span {class}>{ printable(text).into_owned() }</span> } }
}

/// Draws a function's name. The scope is cut first, so that the unqualified name stays in sight.
pub fn label(Label { scope, name, tail }: &Label) -> Html {
    html! { <span class="label">{ span("scope", scope) }{ span("name", name) }{ span("tail", tail) }</span> }
}

/// A link that selects a function.
pub fn link(app: &App, key: &str, hint: Option<&str>, content: Html) -> Html {
    let onclick = app.changing(Change::Visit(key.to_owned()));
    html! { <button type="button" class="link" data-key={key.to_owned()} title={hint.map(str::to_owned)} {onclick}>{ content }</button> }
}

pub fn function_link(app: &App, function: &FunctionRef) -> Html {
    link(app, &function.key, Some(&function.hint), label(&function.label))
}

pub fn badges(badges: &[Badge]) -> Html {
    let badge = |badge: &Badge| {
        html! { <span class={if badge.warns { "badge warns" } else { "badge" }} title={badge.hint.clone()}>{ " " }{ printable(&badge.text).into_owned() }</span> }
    };
    badges.iter().map(badge).collect()
}

/// A share in thousandths, which the style sheet turns into a length.
pub fn thousandths(share: f64) -> u32 {
    (share.clamp(0.0, 1.0) * 1000.0).round() as u32
}

pub fn kind_class(kind: ColumnKind) -> &'static str {
    match kind {
        ColumnKind::Cost => "cost",
        ColumnKind::Number => "number",
        ColumnKind::Detail => "number detail",
    }
}

/// A figure, over its bar if it has one.
pub fn cell(cell: &Cell, kind: ColumnKind, role: Option<&'static str>) -> Html {
    let flags = [
        (cell.estimate, "estimate"),
        (cell.doubtful, "doubtful"),
        (cell.value == Some(0.0) || (cell.value.is_none() && cell.range.is_none()), "nothing"),
        (cell.trend == Some(Trend::Up), "grew"),
        (cell.trend == Some(Trend::Down), "shrank"),
        (cell.range.is_some(), "ranged"),
    ];
    let mut class = format!("cell {}", kind_class(kind));
    class.extend(flags.iter().filter(|flag| flag.0).flat_map(|flag| [" ", flag.1]));
    if kind != ColumnKind::Cost {
        let arrow = cell.trend.map_or("", |trend| if trend == Trend::Up { "▲ " } else { "▼ " });
        return html! { <div {class} {role}>{ [arrow, &cell.text].concat() }</div> };
    }
    let (least, most) =
        cell.range.map_or((0, 0), |(least, most)| (thousandths(least), thousandths(most)));
    let style = format!("--share:{};--least:{least};--most:{most}", thousandths(cell.share));
    let title = cell
        .range
        .map(|_| format!("The recorded calls allow {}% to {}%", least / 10, most.div_ceil(10)));
    // The spaces keep the figures apart when they are read aloud or copied.
    html! {
        <div {class} {role} {style} {title}>
            { span("percent", &cell.percent) }{ " " }{ span("error", &cell.note) }{ " " }{ span("figure", &cell.text) }
        </div>
    }
}

/// Round positions from `from` to `to`, as many as fit in `width` pixels. Those that would run into a
/// `covered` range of pixels are left out.
pub fn ruler(axis: Axis, from: f64, to: f64, width: f64, covered: &[(f64, f64)]) -> Html {
    const TICK_PIXELS: f64 = 70.0;
    let is_clear = |(share, label): &(f64, String)| {
        let (left, right) = (share * width, share * width + text_pixels(label));
        right < width && covered.iter().all(|&(start, end)| right < start || left > end)
    };
    let tick = |(share, label): (f64, String)| html! { <span style={format!("left:{:.3}%", share * 100.0)}>{ label }</span> };
    let ticks = axis.ticks(from, to, (width / TICK_PIXELS) as u32);
    html! { <div class="ruler" aria-hidden="true">{ for ticks.into_iter().filter(is_clear).map(tick) }</div> }
}

/// About how wide a label of the ruler is.
pub fn text_pixels(text: &str) -> f64 {
    7.0 * text.chars().count() as f64 + 4.0
}
