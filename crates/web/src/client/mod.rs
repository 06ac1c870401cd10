//! The page's side of the workers: it opens files, asks questions, and recovers from crashes.
//!
//! `origins`, `queue`, `source_matching` and `worker_error` hold the decisions and use no browser API, so they can be
//! tested natively. The other files carry those decisions out.

mod batch;
mod folders;
mod links;
mod look_ahead;
mod opening;
mod origins;
mod pairing;
mod queue;
mod reading;
mod recordings;
mod recovery;
mod saving;
mod source_matching;
mod sources;
mod worker_error;
mod worker_handle;

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use callsight_analysis::{Answer, Assembly, Diagram, Drawing, Instruction, ProfileId, Query, View};
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;
use web_sys::File;
use yew::Callback;

use crate::protocol::{Reply, Request, from_buffer, to_buffer};
use crate::state::Action;
pub use batch::{Batch, Intent};
use opening::Opening;
use origins::Origins;
use recovery::Activity;
use worker_error::WorkerError;
use worker_handle::WorkerHandle;

/// Owns the workers: the store, which holds the open profiles, the loaders, which read files, and
/// those that lay out call graphs and decode instructions.
pub struct Client {
    me: Weak<Self>,
    dispatch: Callback<Action>,
    store: RefCell<Option<WorkerHandle>>,
    layout: RefCell<Option<WorkerHandle>>,
    disassembler: RefCell<Option<WorkerHandle>>,
    opening: RefCell<Opening>,
    origins: RefCell<Origins<File>>,
    activity: RefCell<Activity>,
}

impl Client {
    pub fn start(dispatch: Callback<Action>) -> Rc<Self> {
        let client = Rc::new_cyclic(|me| {
            let (store, layout, disassembler, opening, origins, activity) = Default::default();
            Self {
                me: me.clone(),
                dispatch,
                store,
                layout,
                disassembler,
                opening,
                origins,
                activity,
            }
        });
        client.prepare_loader();
        wasm_bindgen_futures::spawn_local(client.clone().rehearse());
        client
    }

    /// A callback that does nothing once the client is gone.
    fn callback<T: 'static>(&self, run: impl Fn(Rc<Self>, T) + 'static) -> Callback<T> {
        let me = self.me.clone();
        Callback::from(move |value| {
            me.upgrade().into_iter().zip([value]).for_each(|(me, value)| run(me, value))
        })
    }

    fn alert(&self, message: String) {
        self.opening.borrow_mut().failures += 1;
        self.dispatch.emit(Action::Alert(message));
    }

    fn start_worker(&self, module: &'static str) -> WorkerHandle {
        WorkerHandle::start(module, self.dispatch.reform(Action::Progress))
    }

    /// Makes a worker's failure start the recovery of the store.
    fn as_store(&self, worker: WorkerHandle) -> WorkerHandle {
        worker.on_error(self.callback(|client, error| client.lose_store(error)));
        worker
    }

    /// Sends a request to the store, starting one if need be. The answer is `None` if the store
    /// stopped; `recover` reports a crash.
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
        let question = self.start_question();
        async {
            let _question = question;
            Some(match answer.await.ok()? {
                (Reply::Failed(message), _) => Err(message),
                (_, attachment) => Ok(attachment),
            })
        }
    }

    /// Asks the store a question about a view. Returns `None` if the store stopped.
    pub fn ask(
        &self,
        view: &View,
        query: &Query,
    ) -> impl Future<Output = Option<Result<Answer, String>>> + use<> {
        let answer = self.call_store(&Request::Ask, &to_buffer(&(view, query)));
        async { Some(answer.await?.map(|buffer| from_buffer(&buffer))) }
    }

    /// Has the layout worker draw a diagram. Returns `None` if a newer diagram cancelled this one.
    pub async fn draw(&self, diagram: &Diagram) -> Option<Result<Drawing, String>> {
        let drawing =
            self.call_helper((&self.layout, "layout"), &Request::Draw, &to_buffer(diagram)).await?;
        Some(drawing.map_err(|cause| format!("The call graph could not be laid out: {cause}")))
    }

    /// The same for the instructions of a function.
    pub async fn disassemble(
        &self,
        assembly: &Assembly,
    ) -> Option<Result<Vec<Instruction>, String>> {
        let instructions = self
            .call_helper(
                (&self.disassembler, "native"),
                &Request::Disassemble,
                &to_buffer(assembly),
            )
            .await?;
        Some(
            instructions.map_err(|cause| format!("The instructions could not be decoded: {cause}")),
        )
    }

    /// Sends a request to a worker that holds no data. One that is still busy is replaced.
    async fn call_helper<T: DeserializeOwned>(
        &self,
        (helper, module): (&RefCell<Option<WorkerHandle>>, &'static str),
        request: &Request,
        attachment: &JsValue,
    ) -> Option<Result<T, String>> {
        let answer = {
            let mut helper = helper.borrow_mut();
            helper.take_if(|helper| !helper.is_idle());
            helper.get_or_insert_with(|| self.start_worker(module)).call(request, attachment)
        };
        match answer.await {
            Ok((_, result)) => Some(Ok(from_buffer(&result))),
            Err(WorkerError::Cancelled) => None,
            Err(error) => Some(Err(error.explain())),
        }
    }

    pub fn close(&self, id: ProfileId) {
        self.dispatch.emit(Action::Closed(id));
        self.origins.borrow_mut().close(id);
        if self.origins.borrow().is_empty() {
            // WebAssembly memory never shrinks, so end the worker to free it.
            self.store.replace(None);
            self.opening.borrow_mut().binaries.clear();
            self.activity.borrow_mut().settled = None;
        } else {
            drop(self.call_store(&Request::Close(id), &JsValue::NULL));
        }
    }
}
