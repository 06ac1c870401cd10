//! The page's end of one worker: it sends requests, and gives each answer as a future.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use futures_channel::oneshot;
use gloo_events::{EventListener, EventListenerOptions};
use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
use wasm_bindgen_futures::spawn_local;
use web_sys::{ErrorEvent, MessageEvent, Worker};
use yew::Callback;

use super::worker_error::WorkerError;
use crate::host;
use crate::protocol::{Reply, Request, seal, unseal};

type Answer = Result<(Reply, JsValue), WorkerError>;

#[derive(Default)]
struct Connection {
    worker: Option<Worker>,
    listeners: Vec<EventListener>,
    /// Messages that wait for the worker to start.
    outbox: Vec<(Array, Array)>,
    waiting: VecDeque<oneshot::Sender<Answer>>,
    error: Option<WorkerError>,
    on_progress: Callback<f64>,
    on_error: Callback<WorkerError>,
}

/// A handle to one worker. Dropping it ends the worker.
pub struct WorkerHandle(Rc<RefCell<Connection>>);

impl WorkerHandle {
    /// Starts a worker on one of the page's modules.
    pub fn start(module: &'static str, on_progress: Callback<f64>) -> Self {
        let connection = Rc::new(RefCell::new(Connection { on_progress, ..Connection::default() }));
        let weak = Rc::downgrade(&connection);
        spawn_local(async move {
            match host::settled::<Worker>(host::start_worker(module)).await {
                Ok(worker) => attach(&weak, worker),
                Err(error) => die(&weak, &WorkerError::NeverStarted(error.message().into())),
            }
        });
        Self(connection)
    }

    /// Sends the request now; the future is its answer.
    pub fn call(
        &self,
        request: &Request,
        attachment: &JsValue,
    ) -> impl Future<Output = Answer> + use<> {
        let (sender, receiver) = oneshot::channel();
        let mut connection = self.0.borrow_mut();
        let (message, buffers) = seal(request, attachment);
        if let Some(error) = &connection.error {
            drop(sender.send(Err(error.clone())));
        } else {
            connection.waiting.push_back(sender);
            match &connection.worker {
                Some(worker) => {
                    worker.post_message_with_transfer(&message, &buffers).unwrap_throw()
                }
                None => connection.outbox.push((message, buffers)),
            }
        }
        async { receiver.await.unwrap_or(Err(WorkerError::Cancelled)) }
    }

    pub fn on_error(&self, callback: Callback<WorkerError>) {
        self.0.borrow_mut().on_error = callback;
    }

    pub fn is_alive(&self) -> bool {
        self.0.borrow().error.is_none()
    }

    /// Whether it is alive, and has nothing to do.
    pub fn is_idle(&self) -> bool {
        self.is_alive() && self.0.borrow().waiting.is_empty()
    }
}

impl Drop for WorkerHandle {
    fn drop(&mut self) {
        self.0.borrow().worker.iter().for_each(Worker::terminate);
    }
}

/// Connects a worker that has started, and sends it the messages in the outbox.
fn attach(weak: &Weak<RefCell<Connection>>, worker: Worker) {
    let Some(connection) = weak.upgrade() else { return worker.terminate() };
    let mut connection = connection.borrow_mut();
    let (for_message, for_error) = (weak.clone(), weak.clone());
    let cancellable = EventListenerOptions::enable_prevent_default();
    connection.listeners = vec![
        EventListener::new(&worker, "message", move |event| {
            let (reply, attachment) = unseal(&event.unchecked_ref::<MessageEvent>().data());
            receive(&for_message, reply, attachment);
        }),
        EventListener::new_with_options(&worker, "error", cancellable, move |event| {
            event.prevent_default();
            let reason = event.dyn_ref::<ErrorEvent>().map(ErrorEvent::message).unwrap_or_default();
            die(&for_error, &WorkerError::from_trap(reason));
        }),
    ];
    for (message, buffers) in connection.outbox.drain(..) {
        worker.post_message_with_transfer(&message, &buffers).unwrap_throw();
    }
    connection.worker = Some(worker);
}

fn receive(weak: &Weak<RefCell<Connection>>, reply: Reply, attachment: JsValue) {
    let Some(connection) = weak.upgrade() else { return };
    match reply {
        Reply::Progress(bytes) => {
            let on_progress = connection.borrow().on_progress.clone();
            on_progress.emit(bytes);
        }
        Reply::Panicked(reason) => die(weak, &WorkerError::from_panic(reason)),
        reply => drop(
            connection
                .borrow_mut()
                .waiting
                .pop_front()
                .map(|sender| sender.send(Ok((reply, attachment)))),
        ),
    }
}

/// Ends the worker, and fails every request that waits for it with `error`.
fn die(weak: &Weak<RefCell<Connection>>, error: &WorkerError) {
    let Some(connection) = weak.upgrade().filter(|connection| connection.borrow().error.is_none())
    else {
        return;
    };
    let on_error = {
        let mut connection = connection.borrow_mut();
        connection.error = Some(error.clone());
        connection.worker.take().iter().for_each(Worker::terminate);
        connection.waiting.drain(..).for_each(|sender| drop(sender.send(Err(error.clone()))));
        connection.on_error.clone()
    };
    on_error.emit(error.clone());
}
