//! Reads the files and folders that are named on the command line.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::PathBuf;

use callsight_parser::gmon::{Options, Part};
use callsight_parser::perf_data::{self, Given};
use callsight_parser::{Content, Error, Labelled, Pair, SplitRun, folder};
use tempfile::TempDir;

use crate::binaries::Disk;
use crate::failure::Failure;
use crate::files::Input;
use crate::folders;

/// Reads the profiles in `paths`. `lines` says whether costs by line and instruction will be used. All
/// gmon files and their program make one profile, listed where the first of them was named. Binaries
/// and lists of symbols serve every perf recording.
pub fn read(paths: &[PathBuf], lines: bool) -> Result<Vec<Labelled>, Failure> {
    let files: Vec<_> = paths.iter().map(|path| Input::new(path)).collect();
    let mut inputs = Inputs {
        options: Options { lines },
        binaries: files.clone(),
        profiles: Vec::new(),
        pair: Pair::default(),
        pair_position: None,
        programs_are_used: false,
        part_paths: HashSet::new(),
        unpacked: Vec::new(),
    };
    inputs.add_all(files)?;
    let Inputs { profiles, pair, pair_position, programs_are_used, options, .. } = &mut inputs;
    if let Some(position) = pair_position.filter(|_| !*programs_are_used || !pair.counts.is_empty())
    {
        profiles.insert(position, read_pair(pair, *options)?);
    }
    if let ([], [first, ..]) = (&profiles[..], paths) {
        let cause = if first.is_dir() || !inputs.unpacked.is_empty() {
            folder::without_profiles(&[])
        } else {
            Error::OnlySymbols
        };
        return Err(Failure::Input(format!("{}: {cause}", first.display())));
    }
    Ok(inputs.profiles)
}

fn read_pair(pair: &Pair<Input>, options: Options) -> Result<Labelled, Failure> {
    pair.read(options).map_err(|refusal| Failure::Input(refusal.to_string()))
}

struct Inputs {
    options: Options,
    /// The files that may name the addresses of a recording.
    binaries: Vec<Input>,
    profiles: Vec<Labelled>,
    pair: Pair<Input>,
    pair_position: Option<usize>,
    /// Whether a recording or a folder has had the programs, so that they need no gmon file.
    programs_are_used: bool,
    /// Where the files of `pair` really are, so that one that is named twice counts once.
    part_paths: HashSet<PathBuf>,
    /// What came out of zip files. It is deleted with this.
    unpacked: Vec<TempDir>,
}

impl Inputs {
    fn add_all(&mut self, files: Vec<Input>) -> Result<(), Failure> {
        let described =
            |file: Input| (file.clone(), file.name.clone(), file.head(SplitRun::<()>::HEAD));
        for SplitRun { name, files } in SplitRun::group(files.into_iter().map(described)) {
            let failure = |error: Error| Failure::Input(format!("{name}: {error}"));
            if let Some(folder) = files[0].path.as_ref().filter(|path| path.is_dir()) {
                self.add_folder(&name, folders::walk(folder))?;
            } else if let Some(members) = self.add(&name, &files).map_err(failure)? {
                self.add_folder(&name, members)?;
            }
        }
        Ok(())
    }

    fn add_folder(&mut self, name: &str, files: Vec<Input>) -> Result<(), Failure> {
        let plan = folders::plan(&files);
        if plan.is_empty() && plan.binaries.is_empty() {
            // A file alone gets its own refusal.
            let cause = match &files[..] {
                [only] => only.stream().map_err(Error::from).and_then(callsight_parser::read).err(),
                _ => None,
            };
            let paths: Vec<_> = files.into_iter().map(|file| file.name).collect();
            return Err(Failure::Input(format!(
                "{name}: {}",
                cause.unwrap_or_else(|| folder::without_profiles(&paths))
            )));
        }
        for mut pair in plan.pairs {
            // The executable may have been named beside the folder.
            pair.programs
                .splice(0..0, self.binaries.iter().filter(|file| is_program(file)).cloned());
            self.profiles.push(read_pair(&pair, self.options)?);
            self.programs_are_used = true;
        }
        self.binaries.extend(plan.binaries);
        self.add_all(plan.profiles)
    }

    /// Reads the files of one run. A zip file is only unpacked, and its files are returned.
    fn add(&mut self, name: &str, files: &[Input]) -> Result<Option<Vec<Input>>, Error> {
        let (first, mut stream) =
            (&files[0], Joined(files.iter().rev().map(Input::stream).collect::<io::Result<_>>()?));
        match callsight_parser::open(name, &mut stream, first.length())? {
            Content::Profiles(found) => self.profiles.extend(found),
            Content::Part(part, mut bytes) => {
                let held = first
                    .regular()
                    .is_none()
                    .then(|| stream.read_to_end(&mut bytes).map(|_| bytes.into()))
                    .transpose()?;
                let real_path = first.regular().and_then(|path| path.canonicalize().ok());
                self.pair_position.get_or_insert(self.profiles.len());
                if real_path.is_none_or(|path| self.part_paths.insert(path)) {
                    self.pair.extend([(part, Input { held, ..first.clone() })]);
                }
            }
            Content::Recording(head) => {
                let describe = |file: &Input| {
                    Given::new(&file.name, &file.head(Given::HEAD).unwrap_or_default())
                };
                let disk = Disk {
                    recording: first.regular(),
                    files: &self.binaries,
                    given: self.binaries.iter().map(describe).collect(),
                };
                let recording = perf_data::read(&mut head.chain(stream), &disk, self.options)?;
                if let Some(damaged) = recording.rejected.into_iter().find(|file| file.is_damaged) {
                    return Err(Error::Unusable(damaged.message));
                }
                self.profiles.push(Labelled { label: name.to_owned(), profile: recording.profile });
                self.programs_are_used = true;
            }
            Content::Archive(mut bytes) => {
                let into = TempDir::new()?;
                let members = match first.regular() {
                    Some(path) => folders::unzip(name, File::open(path)?, &into),
                    None => stream
                        .read_to_end(&mut bytes)
                        .map_err(Error::from)
                        .and_then(|_| folders::unzip(name, Cursor::new(bytes), &into)),
                };
                self.unpacked.push(into);
                return members.map(Some);
            }
            Content::Symbols => {}
        }
        Ok(None)
    }
}

fn is_program(file: &Input) -> bool {
    file.head(Part::HEAD).and_then(|head| Part::of(&head, 0)) == Some(Part::Program)
}

/// Reads streams one after another, from the last.
struct Joined(Vec<Box<dyn Read>>);

impl Read for Joined {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(stream) = self.0.last_mut() {
            match stream.read(buffer)? {
                0 if !buffer.is_empty() => _ = self.0.pop(),
                length => return Ok(length),
            }
        }
        Ok(0)
    }
}
