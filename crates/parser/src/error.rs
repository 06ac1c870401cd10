//! Why input gave no profile.

use std::io;

use callsight_profile::Limit;

/// Why input gave no profile. The message gives the cause and the next step; callers put the
/// file's name and a colon before it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There are no bytes, or only white space.
    #[error(
        "the file is empty. Check that the profiler ran to its end, and save its output again."
    )]
    Empty,
    /// Binary data of no known kind.
    #[error(
        "this is binary data, not a profile that Callsight knows. Open the profiler's text \
         output instead, such as that of `gprof PROGRAM gmon.out`."
    )]
    Binary,
    /// Text in which no line is part of a profile.
    #[error(
        "no profile was found in this text. Open a gprof report, a gdbpmp tree, gdb backtraces, \
         or the output of perf or callgrind."
    )]
    Unknown,
    /// A list of symbols, with no recording for it to name.
    #[error(
        "this is a list of symbols, not a profile. Open it together with the perf.data whose addresses it names."
    )]
    OnlySymbols,
    /// A tree whose depths cannot be told.
    #[error(
        "this call tree has lost its indentation, so its callers cannot be told. Open the original file, or copy from the page's raw view."
    )]
    LostIndentation,
    /// A known kind of input that cannot be used. The text gives the cause and the next step.
    #[error("{0}")]
    Unusable(String),
    /// This part of a binary file is not as its format has it.
    #[error("{0} is cut off or damaged. Copy or record it again.")]
    Damaged(&'static str),
    /// The input is too large in some way.
    #[error("{0}. Record a shorter run, or split the file.")]
    Limit(#[from] Limit),
    /// Reading failed.
    #[error("the file could not be read: {0}. Check that it is still there and whole.")]
    Io(io::Error),
}

impl From<io::Error> for Error {
    /// Unwraps an error that had to travel through `Read`.
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}
