//! Finds out what a stream holds, and hands it to that format's reader.

use std::io::Read;

use callsight_profile::Profile;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::lines::Lines;
use crate::{Error, folded};

/// How much of the start of the text a machine-written format is recognised by.
const HEAD: usize = 64 << 10;

/// Reads every profile in `input`.
pub fn read(input: impl Read) -> Result<Vec<Profile>, Error> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let mut lines = Lines::new(text);
    let head = lines.peek(HEAD)?;
    if head.trim_ascii().is_empty() {
        Err(Error::Empty)
    } else if folded::claims(head) {
        folded::read(&mut lines)
    } else if head.contains(&0) {
        Err(Error::Binary)
    } else {
        Err(Error::Unknown)
    }
}
