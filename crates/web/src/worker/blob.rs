//! Writes a file outside the module's memory, which never shrinks.

use std::io::{self, BufWriter, Write};

use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsValue, UnwrapThrowExt};
use web_sys::Blob;

/// A blob of all that `content` writes.
pub fn write<E: From<io::Error>>(
    content: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<JsValue, E> {
    let parts = Array::new();
    let mut out = BufWriter::with_capacity(1 << 20, Parts(&parts));
    content(&mut out)?;
    out.flush()?;
    Ok(Blob::new_with_u8_array_sequence(&parts).unwrap_throw().into())
}

struct Parts<'a>(&'a Array);

impl Write for Parts<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.push(&Uint8Array::from(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
