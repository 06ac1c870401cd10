//! Reads `gmon.out` together with the program that wrote it.
//!
//! A gmon file holds only addresses. `records` parses it, `matching` checks that it belongs to the
//! `program`, `tally` and `shares` give its calls and samples to functions, and `report` names them.

mod call_sites;
mod histogram;
mod image;
mod layout;
mod machine;
mod matching;
mod part;
mod program;
mod records;
mod refusal;
mod report;
mod shares;
mod source;
mod spans;
mod stubs;
mod symbols;
mod tally;
mod threads;

use callsight_profile::Profile;

pub use part::Part;
use program::Program;
use refusal::Cause;
pub use refusal::Refusal;
use tally::Tally;

/// A whole file.
#[derive(Clone, Copy)]
pub struct File<'a> {
    /// What messages call it.
    pub name: &'a str,
    /// Its content.
    pub bytes: &'a [u8],
}

/// How much to read.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether to read debug information, for source files and cost per line.
    pub lines: bool,
}

/// The sum of the gmon files in `counts`. `programs` is the executable that wrote them, its
/// separate debug file, or both in any order.
pub fn read(programs: &[File], counts: &[File], options: Options) -> Result<Profile, Refusal> {
    let Some((first, others)) = programs.split_first() else {
        return Err(Cause::NoProgram.of(counts.first().map_or("gmon.out", |file| file.name)));
    };
    if counts.is_empty() {
        return Err(Cause::NoCounts.of(first.name));
    }
    let program = Program::open(*first, others)?;
    let mut tally = Tally::new(&program);
    for file in counts {
        tally.add(*file).map_err(|cause| cause.of(file.name))?;
    }
    report::profile(&program, tally, options).map_err(|limit| Cause::from(limit).of(program.name))
}
