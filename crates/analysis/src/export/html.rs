//! A saved page: one HTML file that holds the viewer, some profiles and a view of them.
//!
//! The file starts with the site's `saved.html`. Every other file follows in an element of its own,
//! gzipped and in base64, so that no name from a profile is ever read as HTML. The viewer's files
//! keep their names. The others are numbered: the [`PageIndex`], the profiles, then any source code.

use std::io::{self, BufWriter, Write};

use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::state::{Link, ProfileId, View};
use crate::views::OpenRow;

/// The viewer's file that a saved page starts with.
const START: &str = "saved.html";
/// The gzip level. Higher ones take twice as long, and make a profile only a little smaller.
const COMPRESSION: Compression = Compression::new(3);

/// A file that goes into a saved page.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attachment {
    /// Its name or path.
    pub name: String,
    /// Its content.
    pub bytes: Vec<u8>,
}

/// What a saved page needs that the workspace does not hold.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PageParts {
    /// The site's modules and scripts, gzipped, under their names without a hash.
    pub viewer: Vec<Attachment>,
    /// What the open profiles are called.
    pub labels: Vec<(ProfileId, String)>,
    /// Source code to include.
    pub sources: Vec<Attachment>,
    /// Whether to include the machine code of the functions.
    pub has_machine_code: bool,
}

/// A saved page's table of contents, and the view that it opens with.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PageIndex {
    /// The name of each profile.
    pub labels: Vec<String>,
    /// The view to show first. Its profiles are numbered by their position.
    pub view: View,
    /// The name of each source file.
    pub sources: Vec<String>,
    /// The rows that are open in the view's call tree.
    pub open_rows: Vec<OpenRow>,
}

impl PageIndex {
    fn to_text(&self) -> String {
        let link = Link { view: self.view.clone(), urls: Vec::new() };
        form_urlencoded::Serializer::new(String::new())
            .extend_pairs(self.labels.iter().map(|label| ("label", label)))
            .append_pair("view", &link.to_fragment())
            .extend_pairs(self.sources.iter().map(|name| ("source", name)))
            .extend_pairs(
                self.open_rows.iter().map(|(depth, name)| ("open", format!("{depth} {name}"))),
            )
            .finish()
    }

    /// Reads the first numbered file of a saved page.
    pub fn from_text(text: &str) -> Self {
        let mut index = Self::default();
        for (key, value) in form_urlencoded::parse(text.as_bytes()) {
            match &*key {
                "label" => index.labels.push(value.into_owned()),
                "source" => index.sources.push(value.into_owned()),
                "open" => index.open_rows.extend(
                    value
                        .split_once(' ')
                        .and_then(|(depth, name)| Some((depth.parse().ok()?, name.to_owned()))),
                ),
                _ => index.view = Link::from_fragment(&value).view,
            }
        }
        index
    }
}

/// Writes a page that shows `view`. `write_profiles` writes the profiles `ids` as JSON, in that order.
pub(crate) fn html(
    parts: &PageParts,
    view: &View,
    open_rows: Vec<OpenRow>,
    ids: &[ProfileId],
    write_profiles: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
    out: &mut dyn Write,
) -> Result<(), Error> {
    let start = parts.viewer.iter().find(|file| file.name == START).ok_or(Error::NoViewer)?;
    io::copy(&mut GzDecoder::new(&start.bytes[..]), out)?;
    for Attachment { name, bytes } in &parts.viewer {
        carry(name, out, |out| Ok(out.write_all(bytes)?))?;
    }
    let index = PageIndex { open_rows, ..index(parts, view, ids) }.to_text();
    carry_numbered(0, out, |out| Ok(out.write_all(index.as_bytes())?))?;
    carry_numbered(1, out, write_profiles)?;
    for (number, source) in (2..).zip(&parts.sources) {
        carry_numbered(number, out, |out| Ok(out.write_all(&source.bytes)?))?;
    }
    Ok(())
}

fn index(parts: &PageParts, view: &View, ids: &[ProfileId]) -> PageIndex {
    let mut view = view.clone();
    let scope = &mut view.scope;
    for id in [&mut scope.profile].into_iter().chain(&mut scope.repeats).chain(&mut scope.baseline)
    {
        *id = ProfileId(ids.iter().position(|saved| saved == id).unwrap_or(0) as u32);
    }
    let label = |id: &ProfileId| {
        let found = parts.labels.iter().find(|(labelled, _)| labelled == id);
        found.map_or_else(String::new, |(_, label)| label.clone())
    };
    let sources = parts.sources.iter().map(|source| source.name.clone()).collect();
    PageIndex { labels: ids.iter().map(label).collect(), view, sources, open_rows: Vec::new() }
}

/// Gzips what `content` writes, and embeds it as the numbered file `saved-{number}`.
fn carry_numbered(
    number: usize,
    out: &mut dyn Write,
    content: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
) -> Result<(), Error> {
    carry(&format!("saved-{number}"), out, |out| {
        let mut packer = BufWriter::with_capacity(1 << 16, GzEncoder::new(out, COMPRESSION));
        content(&mut packer)?;
        packer.into_inner().map_err(io::Error::from)?.finish()?;
        Ok(())
    })
}

/// Writes the element that carries one file. `gzipped` writes its content.
fn carry(
    name: &str,
    out: &mut dyn Write,
    gzipped: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
) -> Result<(), Error> {
    write!(out, r#"<script type="text/plain" id="file:{name}">data:application/gzip;base64,"#)?;
    let mut encoder = EncoderWriter::new(&mut *out, &BASE64_STANDARD);
    gzipped(&mut encoder)?;
    Ok(writeln!(encoder.finish()?, "</script>")?)
}
