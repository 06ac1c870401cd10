//! How the reader asks for the files that name a recording's addresses.

use std::io;

use callsight_binary::{build_id_in, is_executable};

use super::symbol_list::is_kallsyms;

/// The whole content of a file, however the caller holds it.
pub type Bytes = Box<dyn AsRef<[u8]>>;

/// The files within reach of the reader: those that the user gave and, for the command, those on the disk.
pub trait Files {
    /// The recording itself from `offset` to its end, unless it is a stream.
    fn recording_from(&self, offset: u64) -> Option<Vec<u8>>;

    /// The files that the user gave.
    fn given(&self) -> &[Given];

    /// Other files that may be the one wanted, the likeliest first.
    fn search(&self, _wanted: &Wanted) -> Vec<Candidate> {
        Vec::new()
    }

    /// The content of a file that was given or found.
    fn read(&self, file: &Candidate) -> io::Result<Bytes>;
}

/// A file that the user gave.
pub struct Given {
    name: String,
    build_id: Option<String>,
    is_binary: bool,
    is_kallsyms: bool,
}

impl Given {
    /// How much of the start of a file [`Given::new`] needs.
    pub const HEAD: usize = 4096;

    /// Whether it is of any kind that names addresses.
    pub fn has_names(&self) -> bool {
        self.is_binary || self.is_kallsyms || names_addresses(&self.name, &[])
    }

    /// Describes the file that starts with `head`.
    pub fn new(name: &str, head: &[u8]) -> Self {
        let is_binary = is_executable(head);
        Self {
            name: name.to_owned(),
            build_id: build_id_in(head).filter(|_| is_binary),
            is_binary,
            is_kallsyms: is_kallsyms(head),
        }
    }
}

/// Whether a file is a list of symbols: the kernel's `kallsyms`, or a JIT compiler's `perf-PID.map`.
pub fn names_addresses(name: &str, head: &[u8]) -> bool {
    let process = base_name(name).strip_prefix("perf-").and_then(|rest| rest.strip_suffix(".map"));
    is_kallsyms(head) || process.is_some_and(|process| process.parse::<u32>().is_ok())
}

fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// A kind of file that the reader needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need<'a> {
    /// An executable or a library.
    Binary,
    /// Its separate debug file, with the name that it gives for that.
    DebugFile(Option<&'a str>),
    /// The kernel's list of symbols.
    Kallsyms,
    /// The binary of the kernel of this release.
    Vmlinux(&'a str),
    /// The list of what a JIT compiler made.
    JitMap,
}

/// A file that the reader needs.
#[derive(Clone, Copy, Debug)]
pub struct Wanted<'a> {
    /// Its kind.
    pub need: Need<'a>,
    /// The path of the module that it is for, on the machine that was recorded.
    pub path: &'a str,
    /// The module's build ID in hexadecimal, if that is known.
    pub build_id: Option<&'a str>,
    /// The inode that the module had.
    pub inode: Option<u64>,
}

impl Wanted<'_> {
    /// The given files that may be this one, the last given first, and then those that are found.
    pub(super) fn candidates<'a>(
        &'a self,
        files: &'a dyn Files,
    ) -> impl Iterator<Item = Candidate> + 'a {
        let given = files.given().iter().enumerate().rev().filter(|(_, file)| self.may_be(file));
        let given = given.map(|(position, file)| Candidate {
            name: file.name.clone(),
            given: Some(position),
            age: Age::Unknown,
        });
        given.chain(std::iter::once_with(|| files.search(self)).flatten())
    }

    fn may_be(&self, file: &Given) -> bool {
        let (name, own_name) = (base_name(&file.name), base_name(self.path));
        let is_this_build = file.build_id.as_deref().is_some_and(|id| self.is_build(id));
        match self.need {
            Need::Binary => file.is_binary && (is_this_build || name == own_name),
            Need::DebugFile(link) => file.is_binary && (is_this_build || Some(name) == link),
            Need::Vmlinux(_) => file.is_binary && (is_this_build || name.starts_with("vmlinux")),
            Need::Kallsyms => file.is_kallsyms,
            Need::JitMap => name == own_name,
        }
    }

    /// Whether this is the build ID that is wanted. perf keeps 20 bytes, and old versions pad with zeros.
    pub fn is_build(&self, build_id: &str) -> bool {
        let significant =
            |id: &str| id[..id.floor_char_boundary(40)].trim_end_matches('0').to_owned();
        self.build_id.is_some_and(|own| significant(own) == significant(build_id))
    }
}

/// A file that may be the one wanted.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// Its name or path.
    pub name: String,
    /// Its position in [`Files::given`], if the user gave it.
    pub given: Option<usize>,
    /// What the disk says about it. That counts only if the recording has no build ID to go by.
    pub age: Age,
}

/// Whether a file is the one that was there during the recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Age {
    /// It is the same file, and has not been written since.
    Unchanged,
    /// It was written after the recording.
    Newer,
    /// There is no telling.
    Unknown,
}

/// Why a file that the user gave was not used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// Its position in [`Files::given`].
    pub given: usize,
    /// Whether it could not be read at all, as against being another build.
    pub is_damaged: bool,
    /// Whole sentences that name the file, the cause and the next step.
    pub message: String,
}
