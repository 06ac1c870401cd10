//! Callsight's own JSON.

use std::io::{BufReader, Read};

use callsight_profile::Profile;
use callsight_profile::saved::{Document, Flaw, VERSION};

use crate::Error;

pub(crate) fn read(input: impl Read) -> Result<Vec<Profile>, Error> {
    let damaged = |cause: &dyn std::fmt::Display| {
        Error::Unusable(format!(
            "this Callsight file is damaged, or from a newer release: {cause}. Export it again."
        ))
    };
    let input: Box<dyn Read> = Box::new(input);
    let document: Document = serde_json::from_reader(BufReader::new(input)).map_err(|error| {
        if error.is_io() { std::io::Error::from(error).into() } else { damaged(&error) }
    })?;
    if document.version != VERSION {
        return Err(Error::Unusable(format!(
            "this is version {} of Callsight's format, and this release reads version {VERSION}. \
             Open it with a newer Callsight.",
            document.version
        )));
    }
    if document.profiles.is_empty() {
        return Err(damaged(&"it holds no profile"));
    }
    let profiles = document.profiles.into_iter().map(|saved| match saved.open() {
        Err(Flaw::Limit(limit)) => Err(limit.into()),
        opened => opened.map_err(|flaw| damaged(&flaw)),
    });
    profiles.collect()
}
