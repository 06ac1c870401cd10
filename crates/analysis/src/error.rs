//! Why a question has no answer.

use callsight_profile::Limit;

/// Why a question has no answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The view names a profile that is not open.
    #[error("That profile is not open.")]
    NotOpen,
    /// A search or transform has a bad regular expression.
    #[error("This is not a valid regular expression: {0}.")]
    Pattern(String),
    /// Two profiles share no unit.
    #[error(
        "These profiles cannot be compared: one measures {0} and the other {1}. Record both the same way."
    )]
    Units(String, String),
    /// Focus or Drop needs calls that the file does not hold.
    #[error(
        "The file does not say all that {0} calls, so its cost cannot be set apart. Open the whole report, with its call graph."
    )]
    NoCallees(String),
    /// A range was asked of a profile that has only sums.
    #[error(
        "This profile does not record the order of its samples, so it has no ranges of time. Those of perf, V8, speedscope and backtraces do."
    )]
    NoOrder,
    /// A range starts after the recording, whose length is given.
    #[error("That range lies outside the recording, which is {0} long.")]
    OutsideRecording(String),
    /// A comparison cannot be trusted to pass or fail.
    #[error("One side {0}, so the comparison can neither pass nor fail. Record it again.")]
    Unjudged(&'static str),
    /// A saved page was asked for without the viewer's files.
    #[error(
        "This callsight was built without its viewer. Download a release, or run ./scripts/build in a clone."
    )]
    NoViewer,
    /// A transformed profile passed a limit.
    #[error("The profile is too large for this: {0}.")]
    Limit(#[from] Limit),
    /// An export could not be written.
    #[error("{0}")]
    Io(#[from] std::io::Error),
}
