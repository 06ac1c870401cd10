//! Why some files are not a usable program.

/// A fault, and the file that has it. The caller words the message, since the next step depends on
/// what the program was wanted for.
#[derive(Debug)]
pub struct Error {
    /// The name of the file.
    pub file: String,
    /// What is wrong with it.
    pub fault: Fault,
}

/// What is wrong with an executable or a debug file.
#[derive(Debug)]
pub enum Fault {
    /// It is a macOS program.
    MachO,
    /// It is damaged, or neither ELF nor PE. The text says how.
    Unreadable(String),
    /// It is an object file or a core dump.
    NotLinked,
    /// It has no symbols.
    Stripped {
        /// The name of its separate debug file, if it gives one.
        debug_file: Option<String>,
    },
    /// It is from another build than a file that it came with.
    OtherBuild {
        /// The name of that file.
        other: String,
        /// What shows that they differ.
        evidence: String,
    },
}

impl Fault {
    /// Makes an error that reports this fault in `file`.
    pub(crate) fn of(self, file: &str) -> Error {
        Error { file: file.to_owned(), fault: self }
    }
}
