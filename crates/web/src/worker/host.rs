//! The functions of `www/worker.js`.

use wasm_bindgen::prelude::*;
use web_sys::File;

#[wasm_bindgen(js_namespace = callsight)]
extern "C" {
    #[wasm_bindgen(js_name = openFile)]
    pub fn open_file(file: &File);
    /// Returns once the next chunk of the file has been read.
    #[wasm_bindgen(js_name = awaitChunk)]
    pub fn await_chunk();
    /// Returns the chunk as a `Uint8Array`, which is empty at the end of the file, or an error.
    #[wasm_bindgen(js_name = takeChunk)]
    pub fn take_chunk() -> JsValue;
    /// Reads part of any file at once, also while another is being streamed.
    #[wasm_bindgen(js_name = readSlice, catch)]
    pub fn read_slice(
        file: &File,
        start: f64,
        end: f64,
    ) -> Result<js_sys::Uint8Array, js_sys::Error>;

    #[wasm_bindgen(js_name = takeMessage)]
    pub fn take_message() -> JsValue;
}
