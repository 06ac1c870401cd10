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
