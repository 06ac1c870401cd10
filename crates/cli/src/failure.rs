//! Why the command stops, and with which status.

use std::io::{self, Write};
use std::process::ExitCode;

use callsight_analysis::{Error, printable};

pub enum Failure {
    Input(String),
    Usage(String),
    /// The whole cost grew by more than `--fail-over` allows.
    Regression(String),
    Output(io::Error),
}

/// Says something on standard error. If that has been closed, as by `2>&1 | head`, nobody is listening.
pub fn warn(message: &str) {
    _ = writeln!(io::stderr(), "callsight: {}", printable(message));
}

impl Failure {
    /// Prints what went wrong on standard error, and returns the exit status.
    pub fn report(self) -> ExitCode {
        let (message, status) = match self {
            // A closed pipe is not an error: the reader has what it wanted, as with `| head`.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Output(error) => (format!("cannot write the output: {error}"), 1),
            Self::Input(message) => (message, 1),
            Self::Usage(message) => (message, 2),
            Self::Regression(message) => (message, 3),
        };
        warn(&message);
        ExitCode::from(status)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Io(error) => Self::Output(error),
            Error::Pattern(_) => Self::Usage(error.to_string()),
            _ => Self::Input(error.to_string()),
        }
    }
}
