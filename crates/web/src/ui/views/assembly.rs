//! A function's instructions, each with its cost and the line that it comes from.

use std::rc::Rc;

use callsight_analysis::{Answer, Instruction, Query, Spot, View};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::code::{cost, heat_style, rows, use_centred_scroller};
use crate::ui::App;
use crate::ui::answer::use_answer;
use crate::ui::parts::span;

#[derive(Properties, PartialEq)]
pub struct AssemblyProps {
    pub app: App,
    pub spot: Spot,
    pub back: Option<Html>,
    /// Gets the line of an instruction that the user chose.
    pub on_step: Callback<Vec<Spot>>,
}

#[function_component]
pub fn AssemblyPane(AssemblyProps { app, spot, back, on_step }: &AssemblyProps) -> Html {
    let view = View { selection: Some(spot.function.key.clone()), ..app.scoped() };
    let answered = use_answer(app, Some((view, Query::Assembly)), 0);
    let decoded = use_state(|| Rc::new(Ok(Vec::new())));
    let (setter, client) = (decoded.setter(), app.client.clone());
    use_effect_with(answered.clone(), move |answered| {
        let answered = answered.clone();
        spawn_local(async move {
            let instructions = match answered.answer() {
                Some(Answer::Assembly(Some(assembly))) => client.disassemble(assembly).await,
                Some(_) => Some(Err("There is no machine code for it. That takes perf.data or gmon.out, with a binary for x86 or AArch64.".to_owned())),
                None => None,
            };
            instructions.into_iter().for_each(|instructions| setter.set(Rc::new(instructions)));
        });
    });
    let all: &[Instruction] = decoded.as_ref().as_deref().unwrap_or_default();

    let is_current = |instruction: &Instruction| {
        spot.location.is_some() && instruction.location == spot.location
    };
    let share = |instruction: &Instruction| {
        instruction.own.iter().chain(&instruction.in_calls).map(|cost| cost.share).sum::<f64>()
    };
    let rank = |at: &usize| (is_current(&all[*at]), share(&all[*at]));
    let heaviest =
        (0..all.len()).reduce(|best, at| if rank(&at) > rank(&best) { at } else { best });
    let scroller = use_centred_scroller(heaviest.unwrap_or(0), all.len());
    let hottest = all
        .iter()
        .flat_map(|instruction| &instruction.own)
        .map(|own| own.share)
        .fold(0.0, f64::max);
    let has_calls = all.iter().any(|instruction| instruction.in_calls.is_some());
    let row = |index: usize| {
        let instruction @ Instruction { address, text, callee, location, own, in_calls } =
            &all[index];
        let starts_line =
            index.checked_sub(1).is_none_or(|before| all[before].location != *location);
        let chosen = Spot { function: spot.function.clone(), location: location.clone() };
        html! {
            <div key={index} class={classes!("code-line", is_current(instruction).then_some("current"))} style={own.as_ref().map(|own| heat_style(own, hottest))}>
                { cost(own.as_ref()) }
                if has_calls { { cost(in_calls.as_ref()) } }
                <span class="line-number">{ format!("{address:x}") }</span>
                <code>{ text }{ span("callee", &callee.as_ref().map(|name| format!(" <{name}>")).unwrap_or_default()) }</code>
                if let Some(location) = location.as_ref().filter(|_| starts_line) {
                    <button type="button" class="link from" title="Show this line" onclick={on_step.reform(move |_| vec![chosen.clone()])}>{ location.short() }</button>
                }
            </div>
        }
    };
    html! {
        <section class="code-pane assembly two-costs" aria-label="Instructions">
            <p class="caption">
                { for back.clone() }
                { spot.function.label.text() }{ ": " }
                { decoded.as_ref().as_ref().err().map_or("a sample often lands just after the instruction that was slow.", String::as_str) }
            </p>
            { rows(&scroller, &["Self", "In calls"][..1 + usize::from(has_calls)], all.len(), &row) }
        </section>
    }
}
