//! The code that runs off the main thread.

mod blob;
mod folder;
mod host;
mod loader;
mod recording;
mod store;
mod warm_up;

use std::cell::RefCell;

use callsight_analysis::{Assembly, Diagram, Error};
use wasm_bindgen::prelude::*;
use web_sys::DedicatedWorkerGlobalScope;

use crate::protocol::{Reply, Request, from_buffer, seal, to_buffer, unseal};
use loader::Loaded;

/// A reply and its attachment.
type Outcome = (Reply, JsValue);

/// Serves as a loader or as the store, whichever it is asked to be. They share a module so that
/// there is only one to download.
pub fn run_profiles() {
    let mut store = store::Store::default();
    serve(move |request, attachment| match request {
        Request::Rehearse(number) => {
            bare(warm_up::rehearse(number).map_or(Reply::Failed(String::new()), |()| Reply::Done))
        }
        Request::Read { hold } => {
            let loaded = loader::read(&attachment.unchecked_into());
            loaded.map_or_else(
                bare,
                |loaded| if hold { store.hold(loaded) } else { loaded.hand_over() },
            )
        }
        Request::Survey => folder::survey(&crate::host::items(&attachment)),
        request => store.handle(&request, &attachment),
    });
}

/// Reads gmon files and perf recordings with their binaries, decodes machine code, and unpacks zip files.
pub fn run_native() {
    serve(|request, attachment| match request {
        Request::ReadPair(programs) => {
            loader::read_pair(&crate::host::items(&attachment), programs)
                .map_or_else(bare, Loaded::hand_over)
        }
        Request::ReadRecording(known) => {
            let files = crate::host::items(&attachment);
            recording::read(&files[0], &files[1..], known)
        }
        Request::Unzip => folder::unzip(attachment.unchecked_ref()),
        Request::Disassemble => (
            Reply::Done,
            to_buffer(
                &from_buffer::<Assembly>(&attachment).instructions(callsight_parser::disassemble),
            ),
        ),
        _ => unexpected(),
    });
}

/// Lays out call graphs.
pub fn run_layout() {
    serve(|request, attachment| match request {
        Request::Draw => (Reply::Done, to_buffer(&from_buffer::<Diagram>(&attachment).draw())),
        _ => unexpected(),
    });
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn send(reply: &Reply, attachment: &JsValue) {
    let (message, buffers) = seal(reply, attachment);
    scope().post_message_with_transfer(&message, &buffers).unwrap_throw();
}

fn bare(reply: Reply) -> Outcome {
    (reply, JsValue::NULL)
}

fn done(result: Result<JsValue, Error>) -> Outcome {
    result.map_or_else(|error| bare(Reply::Failed(error.to_string())), |value| (Reply::Done, value))
}

fn unexpected() -> Outcome {
    bare(Reply::Failed("The request went to the wrong worker.".to_owned()))
}

type Handler = Box<dyn FnMut(Request, JsValue) -> Outcome>;

thread_local! {
    static HANDLER: RefCell<Option<Handler>> = const { RefCell::new(None) };
}

fn serve(handler: impl FnMut(Request, JsValue) -> Outcome + 'static) {
    std::panic::set_hook(Box::new(|panic| {
        send(&Reply::Panicked(panic.to_string()), &JsValue::NULL)
    }));
    HANDLER.set(Some(Box::new(handler)));
}

/// Answers the message that has arrived. It is an exported function, not a closure, because only
/// exports can be suspended while a file is read.
#[wasm_bindgen]
pub fn handle_message() {
    let (request, attachment) = unseal(&host::take_message());
    let outcome = HANDLER
        .with_borrow_mut(|handler| handler.as_mut().map(|handle| handle(request, attachment)));
    let (reply, attachment) = outcome.unwrap_or_else(unexpected);
    send(&reply, &attachment);
}
