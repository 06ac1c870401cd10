//! Reads the files named on the command line.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Deref;
use std::path::{Path, PathBuf};

use callsight_parser::gmon::{self, Part};
use callsight_profile::Profile;
use memmap2::Mmap;

use crate::failure::Failure;

/// A profile, and what to call it.
pub struct Input {
    pub label: String,
    pub profile: Profile,
}

/// The whole of a file, in memory or mapped.
type Bytes = Box<dyn Deref<Target = [u8]>>;

enum Content {
    Profiles(Vec<Profile>),
    /// A gmon file or a program, which makes a profile only with the other.
    Part(Part, Bytes),
}

/// `lines` says whether costs by source line will be used. All gmon files and their program make
/// one profile, which stands where the first of them was named.
pub fn read(paths: &[PathBuf], lines: bool) -> Result<Vec<Input>, Failure> {
    let mut inputs = Vec::new();
    let mut parts = Vec::new();
    let mut first_part = None;
    for path in paths {
        let name =
            if path == Path::new("-") { "standard input".into() } else { path.to_string_lossy() };
        match read_file(path).map_err(|error| Failure::Input(format!("{name}: {error}")))? {
            Content::Profiles(profiles) => {
                let labelled =
                    callsight_profile::labels(&name, &profiles).into_iter().zip(profiles);
                inputs.extend(labelled.map(|(label, profile)| Input { label, profile }));
            }
            Content::Part(part, bytes) => {
                first_part.get_or_insert(inputs.len());
                parts.push((part, name, bytes));
            }
        }
    }
    if let Some(position) = first_part {
        let [programs, counts] = [Part::Program, Part::Counts].map(|wanted| {
            let parts = parts.iter().filter(|(part, ..)| *part == wanted);
            parts.map(|(_, name, bytes)| gmon::File { name, bytes }).collect::<Vec<_>>()
        });
        inputs.insert(position, join(&programs, &counts, lines)?);
    }
    Ok(inputs)
}

fn join(programs: &[gmon::File], counts: &[gmon::File], lines: bool) -> Result<Input, Failure> {
    let profile = gmon::read(programs, counts, gmon::Options { lines })
        .map_err(|refusal| Failure::Input(refusal.to_string()))?;
    let program = profile.title.as_deref().unwrap_or_default();
    let label = match counts {
        [only] => format!("{program} with {}", only.name),
        _ => format!("{program} with {} gmon files", counts.len()),
    };
    Ok(Input { label, profile })
}

fn read_file(path: &Path) -> Result<Content, callsight_parser::Error> {
    if path == Path::new("-") {
        read_stream(io::stdin().lock(), None)
    } else {
        let file = File::open(path)?;
        read_stream(&file, Some(&file))
    }
}

/// `file` is what `stream` reads, if that may be a file on disk.
fn read_stream(
    mut stream: impl Read,
    file: Option<&File>,
) -> Result<Content, callsight_parser::Error> {
    let mut head = Vec::with_capacity(Part::HEAD);
    stream.by_ref().take(Part::HEAD as u64).read_to_end(&mut head)?;
    let length = file.map(File::metadata).transpose()?.map_or(0, |metadata| metadata.len());
    let Some(part) = Part::of(&head, length.max(head.len() as u64)) else {
        return callsight_parser::read(head.chain(stream)).map(Content::Profiles);
    };
    // Most of a program is never looked at. Gmon files are small, and there can be thousands.
    if let Some(mapped) = file.filter(|_| part == Part::Program).and_then(map) {
        return Ok(Content::Part(part, Box::new(mapped)));
    }
    stream.read_to_end(&mut head)?;
    Ok(Content::Part(part, Box::new(head)))
}

/// `None` for what cannot be mapped, such as a pipe.
#[allow(unsafe_code)]
fn map(file: &File) -> Option<Mmap> {
    // SAFETY: the bytes change only if the program is rewritten in place while it is being read.
    // Linkers replace the file instead.
    unsafe { Mmap::map(file) }.ok().filter(|mapped| !mapped.is_empty())
}
