//! Callsight's own JSON.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read};

use callsight_profile::Profile;
use callsight_profile::saved::{Document, Flaw, VERSION};
use serde::Deserialize;

use super::source_of;
use crate::Error;

/// Reads one or more concatenated documents. Text between or after them, such as a closing Markdown
/// fence, is skipped.
pub(crate) fn read(input: &mut dyn Read) -> Result<Vec<Profile>, Error> {
    let mut input = BufReader::new(input);
    let mut profiles = Vec::new();
    while let Some(&next) = input.fill_buf()?.first() {
        match next {
            b'{' => profiles.extend(read_document(&mut input)?),
            _ => input.consume(1),
        }
    }
    if profiles.is_empty() { Err(damaged(&"it holds no profile")) } else { Ok(profiles) }
}

fn read_document(input: &mut BufReader<&mut dyn Read>) -> Result<Vec<Profile>, Error> {
    let document = Document::deserialize(&mut serde_json::Deserializer::from_reader(input))
        .map_err(
            |error| if error.is_io() { io::Error::from(error).into() } else { damaged(&error) },
        )?;
    if document.version == 0 {
        return Err(damaged(&"there is no version 0"));
    }
    if document.version > VERSION {
        return Err(Error::Unusable(format!(
            "this is version {} of Callsight's format, and this release reads version {VERSION}. \
             Open it with a newer Callsight.",
            document.version
        )));
    }
    let profiles = document.profiles.into_iter().map(|saved| match saved.open(source_of) {
        Err(Flaw::Limit(limit)) => Err(limit.into()),
        opened => opened.map_err(|flaw| damaged(&flaw)),
    });
    profiles.collect()
}

fn damaged(cause: &dyn Display) -> Error {
    Error::Unusable(format!(
        "this Callsight file is damaged, or from a newer release: {cause}. Export it again."
    ))
}
