//! Opens one file, as far as that can be done without the files that belong with it.

use std::io::Read;

use callsight_profile::Profile;

use crate::formats::refusals;
use crate::gmon::Part;
use crate::io::packed;
use crate::{Error, perf_data, read};

/// A profile, and what to call it.
pub struct Labelled {
    /// The name of its file, and which run it is if the file holds several.
    pub label: String,
    /// The profile.
    pub profile: Profile,
}

/// What a file turned out to be.
pub enum Content {
    /// It holds profiles, and has been read to its end.
    Profiles(Vec<Labelled>),
    /// It is half of a [`crate::Pair`]. Only these first bytes have been read.
    Part(Part, Vec<u8>),
    /// It is for [`perf_data::read`]. Only these first bytes have been read.
    Recording(Vec<u8>),
    /// It is for [`crate::folder::unzip`]. Only these first bytes have been read.
    Archive(Vec<u8>),
    /// It is a list of symbols, which names the addresses of a recording.
    Symbols,
}

/// Reads the file `name`, whose length is `length`, or 0 if that is not known.
pub fn open(name: &str, mut input: impl Read, length: u64) -> Result<Content, Error> {
    let (head, taken) = packed::head(&mut input, Part::HEAD)?;
    if let Some(content) = by_head(name, &head, &taken, length)? {
        return Ok(content);
    }
    let profiles = read(taken.chain(input))?;
    let is_alone = profiles.len() == 1;
    let labelled = |(profile, number): (Profile, usize)| {
        let label = match &profile.title {
            _ if is_alone => name.to_owned(),
            Some(title) => format!("{name}, run {number}: {title}"),
            None => format!("{name}, run {number}"),
        };
        Labelled { label, profile }
    };
    Ok(Content::Profiles(profiles.into_iter().zip(1..).map(labelled).collect()))
}

/// What a file is, unless it has to be read to tell. `head` is the start of its content, and `taken` that of the
/// file, which may be compressed.
pub(crate) fn by_head(
    name: &str,
    head: &[u8],
    taken: &[u8],
    length: u64,
) -> Result<Option<Content>, Error> {
    let length =
        if packed::is_packed(taken) { u32::MAX.into() } else { length.max(head.len() as u64) };
    Ok(Some(if taken.starts_with(b"PK\x03\x04") || taken.starts_with(b"PK\x05\x06") {
        Content::Archive(taken.to_vec())
    } else if let Some(refusal) = refusals::of_binary(head) {
        return Err(refusal);
    } else if let Some(part) = Part::of(head, length) {
        Content::Part(part, taken.to_vec())
    } else if perf_data::claims(head) {
        Content::Recording(taken.to_vec())
    } else if perf_data::names_addresses(name, head) {
        Content::Symbols
    } else {
        return Ok(None);
    }))
}
