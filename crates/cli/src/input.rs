//! Reads the files that are named on the command line.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use callsight_parser::gmon::{Options, Part};
use callsight_parser::perf_data::{self, Given};
use callsight_parser::{Content, Error, Labelled, Pair, SplitRun};
use memmap2::Mmap;

use crate::binaries::Disk;
use crate::failure::Failure;

/// Reads the profiles in `paths`. `lines` says whether costs by line and instruction will be used. All
/// gmon files and their program make one profile, listed where the first of them was named. Binaries
/// and lists of symbols serve every perf recording.
pub fn read<'a>(paths: &'a [PathBuf], lines: bool) -> Result<Vec<Labelled>, Failure> {
    let described = |path: &'a PathBuf| match path.to_str() {
        Some("-") => (None, "standard input".to_owned(), None),
        _ => (Some(path), path.to_string_lossy().into_owned(), head(path)),
    };
    let described: Vec<_> = paths.iter().map(described).collect();
    let given: Vec<_> = described
        .iter()
        .map(|(_, name, head)| Given::new(name, head.as_deref().unwrap_or_default()))
        .collect();
    let mut inputs = Inputs {
        options: Options { lines },
        given: &given,
        profiles: Vec::new(),
        pair: Pair::default(),
        pair_position: None,
        has_recording: false,
    };
    for SplitRun { name, files } in SplitRun::group(described) {
        inputs.add(&name, &files).map_err(|error| Failure::Input(format!("{name}: {error}")))?;
    }
    let Inputs { mut profiles, pair, pair_position, has_recording, options, .. } = inputs;
    if let Some(position) = pair_position.filter(|_| !has_recording || !pair.counts.is_empty()) {
        profiles.insert(
            position,
            pair.read(options).map_err(|refusal| Failure::Input(refusal.to_string()))?,
        );
    }
    if let ([], [first, ..]) = (&profiles[..], paths) {
        return Err(Failure::Input(format!("{}: {}", first.display(), Error::OnlySymbols)));
    }
    Ok(profiles)
}

struct Inputs<'a> {
    options: Options,
    given: &'a [Given],
    profiles: Vec<Labelled>,
    pair: Pair<(String, Whole)>,
    pair_position: Option<usize>,
    has_recording: bool,
}

impl Inputs<'_> {
    /// Reads the files of one run. `None` stands for standard input.
    fn add(&mut self, name: &str, paths: &[Option<&PathBuf>]) -> Result<(), Error> {
        let files = paths.iter().flatten().map(File::open).collect::<io::Result<Vec<_>>>()?;
        let file = files.first();
        let length = file.map(File::metadata).transpose()?.map_or(0, |about| about.len());
        let mut stream: Box<dyn Read> = match file {
            Some(_) => Box::new(Joined(&files)),
            None => Box::new(io::stdin().lock()),
        };
        match callsight_parser::open(name, &mut stream, length)? {
            Content::Profiles(found) => self.profiles.extend(found),
            Content::Part(part, mut bytes) => {
                // Map a program, since most of it is never looked at. Read gmon files, which are small and
                // can number thousands.
                let bytes = match file.filter(|_| part == Part::Program).and_then(map) {
                    Some(mapped) => Whole::Mapped(mapped),
                    None => stream.read_to_end(&mut bytes).map(|_| Whole::Read(bytes))?,
                };
                self.pair_position.get_or_insert(self.profiles.len());
                self.pair.extend([(part, (name.to_owned(), bytes))]);
            }
            Content::Recording(head) => {
                let disk = Disk {
                    recording: paths[0].map(PathBuf::as_path).filter(|path| path.is_file()),
                    given: self.given,
                };
                let recording = perf_data::read(&mut head.chain(stream), &disk, self.options)?;
                if let Some(damaged) = recording.rejected.into_iter().find(|file| file.is_damaged) {
                    return Err(Error::Unusable(damaged.message));
                }
                self.profiles.push(Labelled { label: name.to_owned(), profile: recording.profile });
                self.has_recording = true;
            }
            Content::Symbols => {}
        }
        Ok(())
    }
}

/// The whole of a gmon file or a program.
enum Whole {
    Read(Vec<u8>),
    Mapped(Mmap),
}

impl AsRef<[u8]> for Whole {
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::Read(bytes) => bytes,
            Self::Mapped(bytes) => bytes,
        }
    }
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
pub fn map(file: &File) -> Option<Mmap> {
    // SAFETY: the bytes change only if the program is rewritten in place while it is being read.
    // Linkers replace the file instead.
    unsafe { Mmap::map(file) }.ok().filter(|mapped| !mapped.is_empty())
}
