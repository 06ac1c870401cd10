//! Reads the files that are named on the command line.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use callsight_parser::gmon::{Options, Part};
use callsight_parser::{Content, Labelled, Pair, SplitRun};
use memmap2::Mmap;

use crate::failure::Failure;

/// The whole of a gmon file or a program.
enum Bytes {
    Read(Vec<u8>),
    Mapped(Mmap),
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::Read(bytes) => bytes,
            Self::Mapped(bytes) => bytes,
        }
    }
}

/// Reads the profiles in `paths`. `lines` says whether costs by source line will be used. All gmon
/// files and their program make one profile, listed where the first of them was named.
pub fn read<'a>(paths: &'a [PathBuf], lines: bool) -> Result<Vec<Labelled>, Failure> {
    let mut profiles = Vec::new();
    let (mut pair, mut pair_position) = (Pair::default(), None);
    let described = |path: &'a PathBuf| match path.to_str() {
        Some("-") => (None, "standard input".to_owned(), None),
        _ => (Some(path), path.to_string_lossy().into_owned(), head(path)),
    };
    for SplitRun { name, files } in SplitRun::group(paths.iter().map(described)) {
        let mut read_file = || -> Result<(), callsight_parser::Error> {
            let files = files.iter().flatten().map(File::open).collect::<io::Result<Vec<_>>>()?;
            let file = files.first();
            let length = file.map(File::metadata).transpose()?.map_or(0, |about| about.len());
            let mut stream: Box<dyn Read> = match file {
                Some(_) => Box::new(Joined(&files)),
                None => Box::new(io::stdin().lock()),
            };
            match callsight_parser::open(&name, &mut stream, length)? {
                Content::Profiles(found) => profiles.extend(found),
                Content::Part(part, mut bytes) => {
                    // Map a program, since most of it is never looked at. Read gmon files, which
                    // are small and can number thousands.
                    let bytes = match file.filter(|_| part == Part::Program).and_then(map) {
                        Some(mapped) => Bytes::Mapped(mapped),
                        None => stream.read_to_end(&mut bytes).map(|_| Bytes::Read(bytes))?,
                    };
                    pair_position.get_or_insert(profiles.len());
                    pair.extend([(part, (name.clone(), bytes))]);
                }
            }
            Ok(())
        };
        read_file().map_err(|error| Failure::Input(format!("{name}: {error}")))?;
    }
    if let Some(position) = pair_position {
        let profile =
            pair.read(Options { lines }).map_err(|refusal| Failure::Input(refusal.to_string()))?;
        profiles.insert(position, profile);
    }
    Ok(profiles)
}

/// The start of a regular file. That of a pipe could not be read again.
fn head(path: &Path) -> Option<Vec<u8>> {
    let mut head = Vec::new();
    let file = File::open(path.is_file().then_some(path)?).ok()?;
    file.take(SplitRun::<()>::HEAD as u64).read_to_end(&mut head).ok()?;
    Some(head)
}

/// Reads files one after another.
struct Joined<'a>(&'a [File]);

impl Read for Joined<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut file) = self.0.first() {
            match file.read(buffer)? {
                0 if !buffer.is_empty() => self.0 = &self.0[1..],
                length => return Ok(length),
            }
        }
        Ok(0)
    }
}

/// Maps a file into memory. Returns `None` for what cannot be mapped, such as a pipe.
#[allow(unsafe_code)]
fn map(file: &File) -> Option<Mmap> {
    // SAFETY: the bytes change only if the program is rewritten in place while it is being read.
    // Linkers replace the file instead.
    unsafe { Mmap::map(file) }.ok().filter(|mapped| !mapped.is_empty())
}
