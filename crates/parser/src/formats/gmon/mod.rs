//! Reads `gmon.out` together with the program that wrote it.
//!
//! A gmon file holds only addresses. `records` parses it, `matching` checks that it belongs to the
//! program, `tally` and `shares` give its calls and samples to functions, and `report` names them.

mod call_sites;
mod header;
mod histogram;
mod matching;
mod records;
mod refusal;
mod report;
mod shares;
mod tally;
mod threads;
mod wrap;

pub use callsight_binary::File;
use callsight_binary::{Layout, Program, is_executable};
use callsight_profile::Profile;
use serde::{Deserialize, Serialize};

use header::{BsdHeader, gnu_version};
pub(crate) use refusal::Cause;
pub use refusal::{Fault, Refusal};
use tally::Tally;

/// One of the two kinds of file that make a profile together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    /// A gmon file.
    Counts,
    /// An executable, or its separate debug file.
    Program,
}

impl Part {
    /// How much of the start of a file [`Part::of`] needs.
    pub const HEAD: usize = 4096;

    /// The kind of the file that starts with `head`, if it is either.
    pub fn of(head: &[u8], file_length: u64) -> Option<Self> {
        let is_bsd = |layout| BsdHeader::read(head, file_length, layout).is_some();
        if is_executable(head) {
            Some(Self::Program)
        } else if gnu_version(head).is_some() || Layout::ALL.into_iter().any(is_bsd) {
            Some(Self::Counts)
        } else {
            None
        }
    }
}

/// How much to read.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether to read debug information and keep machine code, for cost by line and by instruction.
    pub lines: bool,
}

/// The sum of the gmon files in `counts`. `programs` is the executable that wrote them, its
/// separate debug file, or both in any order.
pub fn read(programs: &[File], counts: &[File], options: Options) -> Result<Profile, Refusal> {
    read_in_turn(
        programs,
        counts
            .iter()
            .map(|file| Ok((file.name.to_owned(), Box::new(file.bytes) as Box<dyn AsRef<[u8]>>))),
        options,
    )
}

/// The same for gmon files that are read one after another, each as its name and its content.
pub(crate) fn read_in_turn<'a>(
    programs: &[File],
    counts: impl Iterator<Item = Result<(String, Box<dyn AsRef<[u8]> + 'a>), Refusal>>,
    options: Options,
) -> Result<Profile, Refusal> {
    let mut counts = counts.peekable();
    let Some((first, others)) = programs.split_first() else {
        return Err(Cause::NoProgram
            .of(&counts.next().transpose()?.map_or("gmon.out".to_owned(), |(name, _)| name)));
    };
    if counts.peek().is_none() {
        return Err(lone_program(*first));
    }
    let is_landmark = |name: &[u8]| matching::is_landmark(name) || threads::is_starter(name);
    let program = Program::open(*first, others, is_landmark)?;
    let mut tally = Tally::new(&program);
    for file in counts {
        let (name, bytes) = file?;
        tally
            .add(File { name: &name, bytes: (*bytes).as_ref() })
            .map_err(|cause| cause.of(&name))?;
    }
    report::profile(&program, tally, options).map_err(|limit| Cause::from(limit).of(program.name))
}

/// The refusal of a program that comes without a gmon file.
fn lone_program(program: File) -> Refusal {
    if lacks_pg(program.bytes) { Cause::NotInstrumented } else { Cause::NoCounts }.of(program.name)
}

/// Whether a program was surely built without `-pg`, and so writes no gmon file. It names the C library, but not the
/// functions that profiling needs from that.
pub fn lacks_pg(program: &[u8]) -> bool {
    let names = |name: &str| memchr::memmem::find(program, name.as_bytes()).is_some();
    names("__libc_start_main") && !["monstartup", "mcount", "__fentry__"].into_iter().any(names)
}
