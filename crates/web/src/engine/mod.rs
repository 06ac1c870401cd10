//! The page's side of the workers: it opens files, asks questions, and recovers from crashes.

mod links;
mod opening;
mod pairing;
mod reading;
mod remote;
mod saving;

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use callsight_analysis::{Answer, Diagram, Drawing, ProfileId, Query, View};
use wasm_bindgen::JsValue;
use yew::Callback;

use crate::protocol::{Reply, Request, from_buffer, to_buffer};
use crate::state::Action;
pub use opening::{Batch, Intent};
use opening::{Job, Opening};
use reading::Origin;
use remote::{Death, Remote};

/// A second crash this soon is taken to have the same cause, which reopening would repeat.
const CRASH_LOOP_MILLISECONDS: f64 = 3000.0;

pub struct Engine {
    me: Weak<Self>,
    dispatch: Callback<Action>,
    store: RefCell<Option<Remote>>,
    layout: RefCell<Option<Remote>>,
    opening: RefCell<Opening>,
    /// How to read each open profile again. Files are handles, and take no memory.
    origins: RefCell<Vec<Origin>>,
    next_id: Cell<u32>,
    recovered_at: Cell<f64>,
}

impl Engine {
    pub fn start(dispatch: Callback<Action>) -> Rc<Self> {
        let engine = Rc::new_cyclic(|me| {
            let (store, layout, opening, origins, next_id, recovered_at) = Default::default();
            Self {
                me: me.clone(),
                dispatch,
                store,
                layout,
                opening,
                origins,
                next_id,
                recovered_at,
            }
        });
        engine.prepare_loader();
        engine.rehearse();
        engine
    }

    /// A callback that does nothing once the engine is gone.
    fn callback<T: 'static>(&self, run: impl Fn(Rc<Self>, T) + 'static) -> Callback<T> {
        let me = self.me.clone();
        Callback::from(move |value| {
            me.upgrade().into_iter().zip([value]).for_each(|(me, value)| run(me, value))
        })
    }

    fn alert(&self, message: String) {
        self.dispatch.emit(Action::Alert(message));
    }

    fn start_worker(&self, module: &'static str) -> Remote {
        Remote::start(module, self.dispatch.reform(Action::Progress))
    }

    fn as_store(&self, worker: Remote) -> Remote {
        worker.on_death(self.callback(|engine, death| {
            engine.dispatch.emit(Action::StoreLost);
            engine.enqueue(Job::Recover(death));
        }));
        worker
    }

    /// `None` if the store died, which is reported where it is recovered from.
    fn call_store(
        &self,
        request: &Request,
        attachment: &JsValue,
    ) -> impl Future<Output = Option<Result<JsValue, String>>> + use<> {
        let answer = self
            .store
            .borrow_mut()
            .get_or_insert_with(|| self.as_store(self.take_spare()))
            .call(request, attachment);
        async {
            Some(match answer.await.ok()? {
                (Reply::Failed(message), _) => Err(message),
                (_, attachment) => Ok(attachment),
            })
        }
    }

    pub async fn ask(&self, view: &View, query: &Query) -> Option<Result<Answer, String>> {
        let answer = self.call_store(&Request::Ask, &to_buffer(&(view, query))).await?;
        Some(answer.map(|buffer| from_buffer(&buffer)))
    }

    /// `None` if a newer diagram took its place.
    pub async fn draw(&self, diagram: &Diagram) -> Option<Result<Drawing, String>> {
        let answer = {
            let mut layout = self.layout.borrow_mut();
            layout.take_if(|layout| !layout.is_idle());
            let layout = layout.get_or_insert_with(|| self.start_worker("layout"));
            layout.call(&Request::Draw, &to_buffer(diagram))
        };
        match answer.await {
            Ok((_, drawing)) => Some(Ok(from_buffer(&drawing))),
            Err(Death::Cancelled) => None,
            Err(death) => {
                Some(Err(format!("The call graph could not be laid out: {}", death.explain())))
            }
        }
    }

    pub fn close(&self, id: ProfileId) {
        self.dispatch.emit(Action::Closed(id));
        let mut origins = self.origins.borrow_mut();
        origins.iter_mut().for_each(|origin| origin.open.retain(|&open| open != id));
        origins.retain(|origin| !origin.open.is_empty());
        if origins.is_empty() {
            // A module's memory never shrinks, so only the end of its worker gives it back.
            self.store.replace(None);
            self.next_id.set(0);
        } else {
            drop(self.call_store(&Request::Close(id), &JsValue::NULL));
        }
    }

    /// Starts a new store, and reads the open profiles into it again.
    async fn recover(&self, death: &Death) {
        self.store.replace(None);
        // What ended the store may be about to end the loader that waits beside it.
        self.opening.borrow_mut().spare = None;
        let origins = self.origins.borrow().clone();
        let is_repeat = js_sys::Date::now() < self.recovered_at.get() + CRASH_LOOP_MILLISECONDS;
        let mut lost = Vec::new();
        for (position, origin) in origins.iter().enumerate() {
            // The last profile opened is the likeliest cause.
            let is_suspect = is_repeat && position + 1 == origins.len();
            if is_suspect || !self.reopen(origin).await {
                lost.extend(&origin.open);
            }
        }
        lost.iter().for_each(|&id| self.close(id));
        self.recovered_at.set(js_sys::Date::now());
        self.dispatch.emit(Action::StoreRestored);
        let outcome = if lost.is_empty() {
            "Your profiles were opened again."
        } else {
            "Not every profile could be opened again."
        };
        self.alert(format!("Callsight's worker stopped: {} {outcome}", death.explain()));
    }
}
