//! What the page and its workers say to each other.
//!
//! A message is `[header, attachment]`. The header is one of the enums here. The attachment is
//! files, or a buffer that is moved and not copied. A worker answers its requests in order.

use callsight_analysis::ProfileId;
use callsight_parser::gmon::Part;
use js_sys::{Array, ArrayBuffer, Uint8Array};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Get ready to read quickly.
    Rehearse,
    /// Read the attached file. A worker that is to become the store holds on to the profiles.
    Read {
        hold: bool,
    },
    /// Read the attached files, of which the first so many are programs and the rest gmon files.
    ReadPair(usize),
    /// Keep the attached profiles, or else those that are held, under this id and those that follow.
    Keep(ProfileId),
    Close(ProfileId),
    /// Answer the attached view and query.
    Ask,
    /// Export a view. Attached are the view with the `Export`, the viewer's files as pairs of name and
    /// bytes, and source files. The reply carries a blob.
    Export,
    /// Lay out and draw the attached diagram.
    Draw,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Not yet the answer: this many bytes have been read.
    Progress(f64),
    Done,
    /// Attached are the summaries, and the profiles unless they are held.
    Loaded,
    /// The file is half of a profile.
    Part(Part),
    /// The file is text, but no profile.
    NoProfile(String),
    /// The message, which kind of file is at fault, and whether it only lacks a debug file.
    Unpaired(String, Part, bool),
    Failed(String),
    /// The worker is of no more use.
    Panicked(String),
}

/// What the page knows of a profile.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub label: String,
    pub threads: u32,
    /// The names, without folders, of the source files that have costs by line.
    pub source_names: Vec<String>,
}

pub fn to_buffer<T: Serialize + ?Sized>(value: &T) -> JsValue {
    Uint8Array::from(&postcard::to_stdvec(value).unwrap_throw()[..]).buffer().into()
}

pub fn from_buffer<T: DeserializeOwned>(buffer: &JsValue) -> T {
    postcard::from_bytes(&Uint8Array::new(buffer).to_vec())
        .expect_throw("the page was updated; reload it")
}

/// A message, and the buffers in it.
pub fn seal(header: &impl Serialize, attachment: &JsValue) -> (Array, Array) {
    let parts = attachment.dyn_ref::<Array>().cloned().unwrap_or_else(|| Array::of1(attachment));
    let buffers = parts.iter().filter(JsValue::is_instance_of::<ArrayBuffer>).collect();
    (Array::of2(&serde_wasm_bindgen::to_value(header).unwrap_throw(), attachment), buffers)
}

pub fn unseal<T: DeserializeOwned>(message: &JsValue) -> (T, JsValue) {
    let message: &Array = message.unchecked_ref();
    (serde_wasm_bindgen::from_value(message.get(0)).unwrap_throw(), message.get(1))
}
