//! A worker, as something to call.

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

use crate::host;
use crate::protocol::{Reply, Request, seal, unseal};

/// Why a worker will not answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Death {
    /// The page stopped it.
    Cancelled,
    OutOfMemory,
    Crashed(String),
    /// Its code could not be fetched.
    NeverStarted(String),
}

impl Death {
    /// The cause and the next step.
    pub fn explain(&self) -> String {
        match self {
            Self::Cancelled => "it was cancelled.".to_owned(),
            Self::OutOfMemory => {
                "the browser ran out of memory. Close other profiles, or use the callsight command."
                    .to_owned()
            }
            Self::Crashed(reason) => format!(
                "the worker crashed ({reason}). Try again; if it repeats, please report it."
            ),
            Self::NeverStarted(reason) => format!(
                "a part of Callsight could not be loaded ({reason}). Check the connection and try again."
            ),
        }
    }
}

type Answer = Result<(Reply, JsValue), Death>;

#[derive(Default)]
struct Link {
    worker: Option<Worker>,
    listeners: Vec<EventListener>,
    /// Messages from before the worker existed.
    outbox: Vec<(Array, Array)>,
    waiting: VecDeque<oneshot::Sender<Answer>>,
    death: Option<Death>,
    on_progress: Callback<f64>,
    on_death: Callback<Death>,
}

/// Dropping it ends the worker.
pub struct Remote(Rc<RefCell<Link>>);

impl Remote {
    /// Starts a worker on one of the page's modules.
    pub fn start(module: &'static str, on_progress: Callback<f64>) -> Self {
        let link = Rc::new(RefCell::new(Link { on_progress, ..Link::default() }));
        let weak = Rc::downgrade(&link);
        spawn_local(async move {
            match host::settled::<Worker>(host::start_worker(module)).await {
                Ok(worker) => attach(&weak, worker),
                Err(error) => die(&weak, &Death::NeverStarted(error.message().into())),
            }
        });
        Self(link)
    }

    /// Sends the request now; the future is its answer.
    pub fn call(
        &self,
        request: &Request,
        attachment: &JsValue,
    ) -> impl Future<Output = Answer> + use<> {
        let (sender, receiver) = oneshot::channel();
        let mut link = self.0.borrow_mut();
        let (message, buffers) = seal(request, attachment);
        if let Some(death) = &link.death {
            drop(sender.send(Err(death.clone())));
        } else {
            link.waiting.push_back(sender);
            match &link.worker {
                Some(worker) => {
                    worker.post_message_with_transfer(&message, &buffers).unwrap_throw()
                }
                None => link.outbox.push((message, buffers)),
            }
        }
        async { receiver.await.unwrap_or(Err(Death::Cancelled)) }
    }

    pub fn on_death(&self, callback: Callback<Death>) {
        self.0.borrow_mut().on_death = callback;
    }

    pub fn is_alive(&self) -> bool {
        self.0.borrow().death.is_none()
    }

    /// Whether it is alive, and has nothing to do.
    pub fn is_idle(&self) -> bool {
        self.is_alive() && self.0.borrow().waiting.is_empty()
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.0.borrow().worker.iter().for_each(Worker::terminate);
    }
}

fn attach(weak: &Weak<RefCell<Link>>, worker: Worker) {
    let Some(link) = weak.upgrade() else { return worker.terminate() };
    let mut link = link.borrow_mut();
    let (for_message, for_error) = (weak.clone(), weak.clone());
    let cancellable = EventListenerOptions::enable_prevent_default();
    link.listeners = vec![
        EventListener::new(&worker, "message", move |event| {
            let (reply, attachment) = unseal(&event.unchecked_ref::<MessageEvent>().data());
            receive(&for_message, reply, attachment);
        }),
        EventListener::new_with_options(&worker, "error", cancellable, move |event| {
            event.prevent_default();
            let reason = event.dyn_ref::<ErrorEvent>().map(ErrorEvent::message).unwrap_or_default();
            // A panic reports itself first. A failed allocation only traps, or throws.
            let is_memory =
                ["unreachable", "memory", "allocation"].iter().any(|word| reason.contains(word));
            die(&for_error, &if is_memory { Death::OutOfMemory } else { Death::Crashed(reason) });
        }),
    ];
    for (message, buffers) in link.outbox.drain(..) {
        worker.post_message_with_transfer(&message, &buffers).unwrap_throw();
    }
    link.worker = Some(worker);
}

fn receive(weak: &Weak<RefCell<Link>>, reply: Reply, attachment: JsValue) {
    let Some(link) = weak.upgrade() else { return };
    match reply {
        Reply::Progress(bytes) => {
            let on_progress = link.borrow().on_progress.clone();
            on_progress.emit(bytes);
        }
        Reply::Panicked(reason) if reason.contains("capacity overflow") => {
            die(weak, &Death::OutOfMemory)
        }
        Reply::Panicked(reason) => die(weak, &Death::Crashed(reason)),
        reply => drop(
            link.borrow_mut()
                .waiting
                .pop_front()
                .map(|sender| sender.send(Ok((reply, attachment)))),
        ),
    }
}

fn die(weak: &Weak<RefCell<Link>>, death: &Death) {
    let Some(link) = weak.upgrade().filter(|link| link.borrow().death.is_none()) else { return };
    let on_death = {
        let mut link = link.borrow_mut();
        link.death = Some(death.clone());
        link.worker.take().iter().for_each(Worker::terminate);
        link.waiting.drain(..).for_each(|sender| drop(sender.send(Err(death.clone()))));
        link.on_death.clone()
    };
    on_death.emit(death.clone());
}
