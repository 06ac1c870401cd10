//! Why a gmon file and a program gave no profile.

use callsight_binary::{self as binary, Layout};
use callsight_profile::Limit;
use serde::{Deserialize, Serialize};

use super::Part;

/// Why a gmon file and a program gave no profile. It displays as a whole message: the file, the
/// cause and the next step.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct Refusal {
    file: String,
    cause: Cause,
}

/// Which files of a pair were refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    /// A gmon file is unfit.
    Counts,
    /// The program is unfit.
    Program,
    /// The program only lacks its debug file.
    Stripped,
    /// They do not belong together, and either may be the wrong one.
    Mismatch,
}

impl Refusal {
    /// Which files to supply or replace. The others are worth keeping.
    pub fn fault(&self) -> Fault {
        use Cause::*;
        match self.cause {
            NoCounts
            | NotCounts
            | Version(_)
            | CutOff { .. }
            | OtherUnit { .. }
            | Gone(Part::Counts, _)
            | Packing(Part::Counts, _) => Fault::Counts,
            Stripped { .. } => Fault::Stripped,
            Mismatch { .. } | OtherMachine { .. } => Fault::Mismatch,
            _ => Fault::Program,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error(
        "a gmon file holds addresses but no names. Open it together with the executable that \
         wrote it."
    )]
    NoProgram,
    #[error(
        "this is a program, not a profile. Open it together with the gmon.out that it writes \
         when it is built with -pg and run."
    )]
    NoCounts,
    #[error(
        "this is a program that was built without -pg, so it writes no gmon.out. Compile and link it with -pg and run it, or \
    record it with `perf record -g` and open the two together."
    )]
    NotInstrumented,
    #[error("the file could not be read: {1}. If it has changed or moved, open it again.")]
    Gone(Part, String),
    #[error("{1}")]
    Packing(Part, String),
    #[error(
        "this is not a gmon file. Open the gmon.out that the program writes when it is built \
         with -pg and run."
    )]
    NotCounts,
    #[error(
        "this gmon file has version {0:#x}, and only version 1 is known. If LD_PROFILE made it, \
         read it with sprof; otherwise record it again."
    )]
    Version(u64),
    #[error(
        "the file is cut off or damaged: its {length} bytes do not hold a whole table of samples. \
         Copy it again, or run the program again and let it exit normally with disk space to spare."
    )]
    CutOff { length: usize },
    #[error(
        "it counts {unit}, but earlier samples count {earlier}, so they cannot be added. Open \
         the files one at a time."
    )]
    OtherUnit { unit: String, earlier: String },
    #[error(
        "it does not match the executable: it was written by a {written} program, and the \
         executable is {program}. Open the executable that wrote it."
    )]
    OtherMachine { written: Layout, program: Layout },
    #[error(
        "it does not match {program}: {evidence}. Open the very build that wrote it, or run this \
         build to record a new gmon.out."
    )]
    Mismatch { program: String, evidence: String },
    #[error(
        "this is a Mach-O (macOS) program, and only ELF and PE programs can be read. Profile it \
         with `sample` or Instruments, or build it with -pg on Linux."
    )]
    MachO,
    #[error(
        "this executable is cut off, damaged, or neither ELF nor PE ({0}). Copy or build it again."
    )]
    Unreadable(String),
    #[error(
        "this is an object file or a core dump, not a linked program. Open the executable that \
         wrote the gmon file."
    )]
    NotLinked,
    #[error(
        "the program is stripped, so its functions have no names. Add its separate debug file{}, \
         or open the same build as it was before `strip` or linking with -s.",
        debug_file.as_ref().map(|name| format!(" ({name})")).unwrap_or_default()
    )]
    Stripped { debug_file: Option<String> },
    #[error(
        "it is not the same build as {other}: {evidence}. Open one executable, and only the debug \
         file that was split from it."
    )]
    OtherBuild { other: String, evidence: String },
    #[error("{0}. Open fewer gmon files, or profile a smaller program.")]
    Limit(#[from] Limit),
}

impl From<callsight_binary::Error> for Refusal {
    fn from(callsight_binary::Error { file, fault }: callsight_binary::Error) -> Self {
        let cause = match fault {
            binary::Fault::MachO => Cause::MachO,
            binary::Fault::Unreadable(how) => Cause::Unreadable(how),
            binary::Fault::NotLinked => Cause::NotLinked,
            binary::Fault::Stripped { debug_file } => Cause::Stripped { debug_file },
            binary::Fault::OtherBuild { other, evidence } => Cause::OtherBuild { other, evidence },
        };
        Self { file, cause }
    }
}

impl Cause {
    /// The refusal of `file` for this cause.
    pub(crate) fn of(self, file: &str) -> Refusal {
        Refusal { file: file.to_owned(), cause: self }
    }
}
