//! The viewer that `build.rs` embeds, from which saved pages are made.

use callsight_analysis::{Attachment, Error};

/// Each file's name, and its content gzipped. Empty after a plain `cargo build` or `cargo install`.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/viewer.rs"));

pub fn files() -> Result<Vec<Attachment>, Error> {
    let attachment =
        |&(name, bytes): &(&str, &[u8])| Attachment { name: name.into(), bytes: bytes.into() };
    Some(FILES.iter().map(attachment).collect::<Vec<_>>())
        .filter(|all| !all.is_empty())
        .ok_or(Error::NoViewer)
}
