//! Recognises the formats that programs write for programs.

use callsight_profile::Profile;

use crate::lines::Lines;
use crate::{Error, folded};

type TextReader = fn(&mut Lines) -> Result<Vec<Profile>, Error>;

/// The reader for text that starts with `head`.
pub(crate) fn text_reader(head: &[u8]) -> Option<TextReader> {
    folded::claims(head).then_some(folded::read)
}
