//! Bindings to the scripts in `www/page`, and small helpers for browser APIs.

use js_sys::{Array, Promise};
use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, Blob, DataTransfer, Document, Element, File, HtmlElement, Window};

#[wasm_bindgen(js_namespace = callsight)]
extern "C" {
    #[wasm_bindgen(js_name = startWorker)]
    pub fn start_worker(name: &str) -> Promise;
    #[wasm_bindgen(js_name = viewerFiles)]
    pub fn viewer_files() -> Promise;
    #[wasm_bindgen(js_name = savedFiles)]
    pub fn saved_files() -> Promise;
    pub fn download(url: &str, signal: &AbortSignal) -> Promise;
    #[wasm_bindgen(js_name = fileFrom)]
    pub fn file_from(contents: &Array, name: &str, origins: &Array) -> File;
    pub fn transferred(transfer: &DataTransfer, name: &str) -> Promise;
    #[wasm_bindgen(js_name = pickHandles)]
    pub fn pick_handles(wants_folder: bool) -> Promise;
    #[wasm_bindgen(js_name = pickFolder)]
    pub fn pick_folder() -> Promise;
    pub fn reread(needed: &Array, others: &Array) -> Promise;
    pub fn copy(text: &str) -> Promise;
    pub fn save(blob: &Blob, name: &str);
    #[wasm_bindgen(js_name = markShown)]
    pub fn mark_shown() -> Promise;
    #[wasm_bindgen(js_name = isSaved)]
    pub fn is_saved() -> bool;
}

pub fn window() -> Window {
    web_sys::window().expect_throw("the page has a window")
}

pub fn document() -> Document {
    window().document().expect_throw("the page has a document")
}

pub fn focus(element: Option<Element>) {
    element.map(|element| element.unchecked_into::<HtmlElement>().focus());
}

/// A file made of a blob, a buffer or a string. `origin` is the user's file that it came out of, if any.
pub fn file(content: &JsValue, name: &str, origin: Option<&File>) -> File {
    file_from(&Array::of1(content), name, &Array::from_iter(origin))
}

/// When a file was last written, in seconds, if it is one of the user's.
pub fn modified(file: &File) -> Option<f64> {
    Some(file.last_modified() / 1000.0).filter(|&time| time > 0.0)
}

/// The result of a promise, or the error that it was rejected with.
pub async fn settled<T: JsCast>(promise: Promise) -> Result<T, js_sys::Error> {
    let result = wasm_bindgen_futures::JsFuture::from(promise).await;
    result.map(JsCast::unchecked_into).map_err(JsCast::unchecked_into)
}

pub fn items<T: JsCast>(array: &JsValue) -> Vec<T> {
    array.unchecked_ref::<Array>().iter().map(JsCast::unchecked_into).collect()
}
