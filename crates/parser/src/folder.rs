//! Finds the profiles among the files of a folder, such as a build folder. A zip file is opened as a folder.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek};

use callsight_profile::{Limit, Profile};
use serde::{Deserialize, Serialize};
use zip::ZipArchive;
use zip::result::ZipError;

use crate::formats::refusals;
use crate::gmon::Part;
use crate::io::packed;
use crate::open::by_head;
use crate::{Content, Error, Pair, read};

/// How much of the start of a file [`Kind::of`] needs.
pub const HEAD: usize = 64 << 10;
const CODE_ENDINGS: &str = "c h cc cpp cxx hh hpp hxx inl f for f90 f95 f03 f08 rs s go py js java";
const OTHER_ENDINGS: &str =
    "o obj a d mod rlib rmeta gch pch pyc class gcno gcda cmake make ninja png jpg pdf";

fn ends_in(path: &str, endings: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| {
        endings.split(' ').any(|known| known.eq_ignore_ascii_case(ending))
    })
}

/// Whether a file is named like source code.
pub fn is_source_code(path: &str) -> bool {
    ends_in(path, CODE_ENDINGS)
}

/// Whether a file in a folder can be of use, by its name alone.
pub fn is_worth_a_look(path: &str) -> bool {
    !is_source_code(path) && !ends_in(path, OTHER_ENDINGS)
}

/// Whether a binary is not named like a shared library.
pub fn can_be_executable(path: &str) -> bool {
    !path.ends_with(".so") && !path.contains(".so.")
}

/// What a file in a folder is good for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// It is to be opened.
    Profile,
    /// It is a gmon file, or a binary.
    Part(Part),
    /// It is a list of symbols.
    Symbols,
}

impl Kind {
    /// The kind of the file that starts with `head`, or `None` if it is of no use.
    pub fn of(path: &str, head: &[u8], length: u64) -> Option<Self> {
        let (content, is_whole) = (packed::head(head, HEAD).ok()?.0, length <= head.len() as u64);
        // Any list of names and numbers reads as stacks of one frame.
        let is_telling = |profile: &Profile| {
            profile.stacks().is_none_or(|stacks| {
                profile.source.format != "folded" || stacks.parent.contains(&0)
            })
        };
        match by_head(path, &content, head, length).ok()? {
            Some(Content::Part(part, _)) => Some(Self::Part(part)),
            Some(Content::Symbols) => Some(Self::Symbols),
            Some(Content::Archive(_)) => None,
            Some(_) => Some(Self::Profile),
            None => match read(&content[..]) {
                Ok(profiles) => profiles.iter().any(is_telling),
                // Some formats make no sense before their end, and zstd may give nothing before that.
                Err(Error::Unusable(_)) => !is_whole || content.len() == HEAD,
                Err(error) => matches!(error, Error::Empty) && !is_whole,
            }
            .then_some(Self::Profile),
        }
    }
}

/// What to do with the files of a folder. `F` is however the caller holds a file.
#[derive(Debug, PartialEq)]
pub struct Plan<F> {
    /// The files to open, in the order of their paths.
    pub profiles: Vec<F>,
    /// The gmon files of each subfolder, with the executables that may have written them, the nearest first.
    pub pairs: Vec<Pair<F>>,
    /// The files that may name the addresses of a recording.
    pub binaries: Vec<F>,
}

impl<F: Clone> Plan<F> {
    /// The plan for files that each come with a path and a kind.
    pub fn new(mut files: Vec<(String, Kind, F)>) -> Self {
        files.sort_by(|a, b| a.0.cmp(&b.0));
        let of = |kinds: &[Kind]| {
            files.iter().filter(|file| kinds.contains(&file.1)).collect::<Vec<_>>()
        };
        let handles = |files: Vec<&(String, Kind, F)>| {
            files.into_iter().map(|file| file.2.clone()).collect::<Vec<_>>()
        };
        let mut by_folder: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for file in of(&[Kind::Part(Part::Counts)]) {
            by_folder.entry(folder_of(&file.0)).or_default().push(file);
        }
        let pair = |(folder, mut counts): (&str, Vec<&(String, Kind, F)>)| {
            // `gprof -s` adds the others up in gmon.sum.
            let is_alone = counts.len() == 1;
            counts.retain(|file| is_alone || !file.0.ends_with("gmon.sum"));
            let mut programs = of(&[Kind::Part(Part::Program)]);
            programs.retain(|file| can_be_executable(&file.0));
            programs.sort_by_key(|file| (folder_of(&file.0) != folder, file.0.len()));
            Pair { programs: handles(programs), counts: handles(counts) }
        };
        Self {
            profiles: handles(of(&[Kind::Profile])),
            pairs: by_folder.into_iter().map(pair).collect(),
            binaries: handles(of(&[Kind::Part(Part::Program), Kind::Symbols])),
        }
    }

    /// Whether there is nothing to open.
    pub fn is_empty(&self) -> bool {
        self.profiles.is_empty() && self.pairs.is_empty()
    }
}

fn folder_of(path: &str) -> &str {
    &path[..path.rfind(['/', '\\']).unwrap_or(0)]
}

/// Why a folder with files at these paths gave nothing to open.
pub fn without_profiles(paths: &[String]) -> Error {
    paths.iter().find_map(|path| refusals::of_member(path)).unwrap_or_else(|| {
        Error::Unusable(
            "no profile was found among its files. Open one of them alone to see why.".into(),
        )
    })
}

/// Calls `each` with the path and the content of every file in a zip file, but for hidden ones.
pub fn unzip(
    input: impl Read + Seek,
    each: &mut dyn FnMut(&str, &mut dyn Read) -> io::Result<()>,
) -> Result<(), Error> {
    let failure = |error| {
        match error {
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            Error::Unusable("this zip file is encrypted, or packed with an unusual method. Unpack it with `unzip`, and open the folder.".into())
        }
        _ => Error::Damaged("this zip file"),
    }
    };
    let mut archive = ZipArchive::new(input).map_err(failure)?;
    if archive.len() > Limit::ARCHIVE_FILES
        || archive.decompressed_size().is_some_and(|size| size > Limit::ARCHIVE_BYTES.into())
    {
        return Err(Limit::Archive.into());
    }
    let mut bytes_allowed = Limit::ARCHIVE_BYTES;
    for position in 0..archive.len() {
        let file = archive.by_index(position).map_err(failure)?;
        let path = file.name().map_err(failure)?.replace('\\', "/");
        if !file.is_file()
            || path
                .split('/')
                .any(|part| part.starts_with('.') && part != "." || part == "__MACOSX")
        {
            continue;
        }
        // The sizes that the file states may be false.
        let mut content = file.take(bytes_allowed);
        each(&path, &mut content).map_err(|error| {
            if error.raw_os_error().is_some() {
                error.into()
            } else {
                Error::Damaged("this zip file")
            }
        })?;
        bytes_allowed = Some(content.limit()).filter(|&left| left > 0).ok_or(Limit::Archive)?;
    }
    Ok(())
}
