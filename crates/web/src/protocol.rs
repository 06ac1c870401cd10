//! What the page and its workers say to each other.
//!
//! A message is `[header, attachment]`. The header is one of the enums here. The attachment is
//! files, or a buffer that is moved and not copied. A worker answers its requests in order.

use callsight_analysis::ProfileId;
use callsight_parser::gmon::{Fault, Part};
use js_sys::{Array, ArrayBuffer, Uint8Array};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Parse the small sample with this number, so that the browser optimises the code before a real file
    /// arrives. It fails after the last.
    Rehearse(usize),
    /// Read the attached file. With `hold`, the worker keeps the profiles and becomes the store.
    Read {
        hold: bool,
    },
    /// Read the attached files. The number says how many executables precede the gmon files.
    ReadPair(usize),
    /// Read the attached perf recording, with the files after it for its names. If a number is given, it has
    /// been read before with that many of them, and the answer is `Done` unless one of the others can help.
    ReadRecording(Option<usize>),
    /// Say what each of the attached files of a folder is good for. The reply carries their kinds.
    Survey,
    /// Unpack the attached zip file. The reply carries a path and a blob for each of its files.
    Unzip,
    /// Decode the attached machine code.
    Disassemble,
    /// Store the attached profiles, or else the held ones, with ids counting up from this one.
    Keep(ProfileId),
    Close(ProfileId),
    /// Give a copy of these profiles, for `Restore`.
    Copy(Vec<ProfileId>),
    /// Store the profiles of the attached copy again.
    Restore,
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
    /// This many bytes have been read so far. The answer is still to come.
    Progress(f64),
    Done,
    /// The file was read. The summaries are attached, and so are the profiles unless they are held.
    Loaded,
    /// The file is a gmon file or an executable, and needs its counterpart.
    Part(Part),
    /// The file is a perf recording, which the `native` module reads.
    Recording,
    /// The file is a zip file, which the `native` module unpacks.
    Archive,
    /// The file is a list of symbols.
    Symbols,
    /// As `Loaded`, for a recording. Among the files that came with it, these are the positions of those that
    /// gave names, and of those that were unfit, each with whether it is damaged and a message.
    Named(Vec<usize>, Vec<(usize, bool, String)>),
    /// The file is not in any known profile format.
    NoProfile(String),
    /// A gmon pair could not be read. The fields are the message, and which files are at fault.
    Unpaired(String, Fault),
    Failed(String),
    /// The worker panicked with this message, and cannot be used again.
    Panicked(String),
}

/// What the page knows of a profile.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub label: String,
    pub threads: u32,
    pub source_paths: Vec<SourcePath>,
    pub has_code: bool,
}

/// A source file that a profile has lines in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourcePath {
    pub path: String,
    /// Its MD5 sum in hexadecimal, if the compiler wrote that.
    pub checksum: Option<String>,
}

pub fn to_buffer<T: Serialize + ?Sized>(value: &T) -> JsValue {
    Uint8Array::from(&postcard::to_vec(value).unwrap_throw()[..]).buffer().into()
}

pub fn from_buffer<T: DeserializeOwned>(buffer: &JsValue) -> T {
    postcard::from_bytes(&Uint8Array::new(buffer).to_vec())
        .expect_throw("the page was updated; reload it")
}

/// Builds a message, and the list of its buffers for `postMessage` to transfer.
pub fn seal(header: &impl Serialize, attachment: &JsValue) -> (Array, Array) {
    let parts = attachment.dyn_ref::<Array>().cloned().unwrap_or_else(|| Array::of1(attachment));
    let buffers = parts.iter().filter(JsValue::is_instance_of::<ArrayBuffer>).collect();
    (Array::of2(&serde_wasm_bindgen::to_value(header).unwrap_throw(), attachment), buffers)
}

/// Splits a message into its header and its attachment.
pub fn unseal<T: DeserializeOwned>(message: &JsValue) -> (T, JsValue) {
    let message: &Array = message.unchecked_ref();
    (serde_wasm_bindgen::from_value(message.get(0)).unwrap_throw(), message.get(1))
}
