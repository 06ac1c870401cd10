//! Asks the store a question from a component.

use std::cell::RefCell;
use std::rc::Rc;

use callsight_analysis::{Answer, Query, View};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::App;
use crate::client::Client;

#[derive(PartialEq)]
struct Question {
    view: View,
    query: Query,
    revision: u32,
}

type Exchange = Rc<(Rc<Question>, Result<Answer, String>)>;

/// One component's state: the question that it wants answered, and the last answer that it got.
#[derive(Default)]
struct Slot {
    wanted: Option<Rc<Question>>,
    is_asking: bool,
    last: Option<Exchange>,
}

impl Slot {
    fn unanswered(&self) -> Option<Rc<Question>> {
        self.wanted.clone().filter(|wanted| self.last.as_ref().is_none_or(|last| last.0 != *wanted))
    }
}

/// The latest answer, which stays until the next arrives so that nothing flickers.
#[derive(Clone, Default)]
pub struct Answered {
    last: Option<Exchange>,
    /// Whether this answers the current question, and not an earlier one.
    pub is_current: bool,
}

/// Compares by identity, not by content.
impl PartialEq for Answered {
    fn eq(&self, other: &Self) -> bool {
        self.last.as_ref().map(Rc::as_ptr) == other.last.as_ref().map(Rc::as_ptr)
    }
}

impl Answered {
    pub fn result(&self) -> Option<&Result<Answer, String>> {
        self.last.as_deref().map(|(_, result)| result)
    }

    pub fn answer(&self) -> Option<&Answer> {
        self.result()?.as_ref().ok()
    }

    /// The view that was asked about.
    pub fn view(&self) -> Option<&View> {
        self.last.as_deref().map(|(question, _)| &question.view)
    }
}

/// Asks whenever the question or `revision` changes. One question is under way at a time, and
/// those that are overtaken meanwhile are never sent, so scrolling and typing build no backlog.
#[hook]
pub fn use_answer(app: &App, question: Option<(View, Query)>, revision: u32) -> Answered {
    let revision = revision + app.state.replacements;
    let slot = use_mut_ref(Slot::default);
    let update = use_force_update();
    let mut state = slot.borrow_mut();
    state.wanted = question.map(|(view, query)| Rc::new(Question { view, query, revision }));
    if state.wanted.is_none() {
        state.last = None;
    }
    let is_current = state.unanswered().is_none();
    if !is_current && !std::mem::replace(&mut state.is_asking, true) {
        spawn_local(ask(app.client.clone(), slot.clone(), update));
    }
    Answered { last: state.last.clone(), is_current }
}

async fn ask(client: Rc<Client>, slot: Rc<RefCell<Slot>>, update: UseForceUpdateHandle) {
    let question = slot.borrow().unanswered();
    let result = match &question {
        Some(question) => client.ask(&question.view, &question.query).await,
        None => None,
    };
    let mut slot = slot.borrow_mut();
    slot.is_asking = false;
    if let Some(exchange) = question.zip(result) {
        slot.last = Some(Rc::new(exchange));
    }
    update.force_update();
}
