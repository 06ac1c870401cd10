//! Finds the binaries of a perf recording where perf does. It opens only regular files, and runs nothing.

use std::env;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use callsight_parser::perf_data::{Age, Bytes, Candidate, Files, Given, Need, Wanted};
use callsight_parser::{PartFile, build_id_in};

use crate::files::{Input, map};

const DEBUG_FILES: &str = "/usr/lib/debug";
const RUNNING_SYMBOLS: &str = "/proc/kallsyms";

/// A recording, and the files that were named beside it.
pub struct Disk<'a> {
    /// The recording's path, if it is a regular file.
    pub recording: Option<&'a Path>,
    pub files: &'a [Input],
    /// What each of `files` is.
    pub given: Vec<Given>,
}

impl Files for Disk<'_> {
    fn recording_from(&self, offset: u64) -> Option<Vec<u8>> {
        let (mut file, mut rest) = (File::open(self.recording?).ok()?, Vec::new());
        // An offset past the end, however far, gives nothing.
        _ = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_to_end(&mut rest));
        Some(rest)
    }

    fn given(&self) -> &[Given] {
        &self.given
    }

    fn search(&self, wanted: &Wanted) -> Vec<Candidate> {
        let recorded = self.recording.and_then(|path| path.metadata().ok()?.modified().ok());
        let candidate = |path: PathBuf| {
            let about = path.metadata().ok().filter(Metadata::is_file)?;
            let (inode, owner) = inode_and_owner(&about).unzip();
            let age = match wanted.need {
                Need::Kallsyms if wanted.build_id.is_some() => Age::Unchanged,
                Need::Kallsyms => Age::Unknown,
                // Anyone can write to /tmp.
                Need::JitMap
                    if owner.is_some_and(|owner| owner != 0 && Some(owner) != current_user()) =>
                {
                    return None;
                }
                _ if recorded.is_some_and(|recorded| {
                    about.modified().is_ok_and(|written| written > recorded)
                }) =>
                {
                    Age::Newer
                }
                _ if recorded.is_some() && inode.is_some() && inode == wanted.inode => {
                    Age::Unchanged
                }
                _ => Age::Unknown,
            };
            Some(Candidate { name: path.into_os_string().into_string().ok()?, given: None, age })
        };
        self.places(wanted).into_iter().filter_map(candidate).collect()
    }

    fn read(&self, file: &Candidate) -> io::Result<Bytes> {
        if let Some(given) = file.given {
            return self.files[given].read();
        }
        // Some files in /proc never end. They cannot be mapped, and so count as empty.
        Ok(match map(&File::open(&file.name)?) {
            Some(mapped) => Box::new(mapped),
            None if file.name == RUNNING_SYMBOLS => Box::new(fs::read(&file.name)?),
            None => Box::new([]),
        })
    }
}

impl Disk<'_> {
    /// Where a file may be, in the order in which to look.
    fn places(&self, wanted: &Wanted) -> Vec<PathBuf> {
        let build_id = wanted.build_id.and_then(|id| id.split_at_checked(2));
        let cache = env::var_os("PERF_BUILDID_DIR")
            .map(PathBuf::from)
            .or_else(|| Some(env::home_dir()?.join(".debug")));
        let cached = |name: &str| {
            cache.as_ref().zip(build_id).map(|(cache, (start, rest))| {
                cache.join(format!(".build-id/{start}/{rest}/{name}"))
            })
        };
        let installed = build_id.map(|(start, rest)| {
            PathBuf::from(format!("{DEBUG_FILES}/.build-id/{start}/{rest}.debug"))
        });
        let (path, mirror) = (Path::new(wanted.path), format!("{DEBUG_FILES}{}", wanted.path));
        let own = path.has_root().then(|| path.to_owned());
        let places = match wanted.need {
            Need::Binary => {
                // A recording is often copied from another machine together with its program.
                let beside = self.recording.zip(path.file_name()).filter(|_| build_id.is_some());
                vec![
                    cached("elf"),
                    cached("vdso"),
                    own,
                    beside.map(|(recording, name)| recording.with_file_name(name)),
                    cached("debug"),
                    installed,
                ]
            }
            Need::DebugFile(link) => {
                let link = link.and_then(|link| Path::new(link).file_name());
                let linked =
                    |path: &Path, folder: &str| Some(path.parent()?.join(folder).join(link?));
                let fetched = env::home_dir().zip(wanted.build_id).map(|(home, id)| {
                    home.join(format!(".cache/debuginfod_client/{id}/debuginfo"))
                });
                let by_path =
                    [Some(format!("{mirror}.debug").into()), Some(PathBuf::from(&mirror)), fetched];
                [
                    cached("debug"),
                    installed,
                    linked(path, ""),
                    linked(path, ".debug"),
                    linked(Path::new(&mirror), ""),
                ]
                .into_iter()
                .chain(by_path)
                .collect()
            }
            Need::Kallsyms => {
                let running =
                    fs::read("/sys/kernel/notes").ok().and_then(|notes| build_id_in(&notes));
                let may_be_running =
                    wanted.build_id.is_none() || running.is_some_and(|id| wanted.is_build(&id));
                vec![cached("kallsyms"), may_be_running.then(|| RUNNING_SYMBOLS.into())]
            }
            Need::Vmlinux(_) if build_id.is_none() => Vec::new(),
            Need::Vmlinux(release) => {
                let paths = [
                    "/boot/vmlinux-*",
                    "/usr/lib/debug/boot/vmlinux-*",
                    "/lib/modules/*/build/vmlinux",
                    "/usr/lib/debug/lib/modules/*/vmlinux",
                ];
                [cached("elf"), installed]
                    .into_iter()
                    .chain(paths.map(|path| Some(path.replace('*', release).into())))
                    .collect()
            }
            Need::JitMap => vec![own],
        };
        places.into_iter().flatten().collect()
    }
}

#[cfg(unix)]
fn inode_and_owner(about: &Metadata) -> Option<(u64, u32)> {
    use std::os::unix::fs::MetadataExt;
    Some((about.ino(), about.uid()))
}

#[cfg(not(unix))]
fn inode_and_owner(_: &Metadata) -> Option<(u64, u32)> {
    None
}

fn current_user() -> Option<u32> {
    inode_and_owner(&fs::metadata("/proc/self").ok()?).map(|(_, owner)| owner)
}
