//! Turns files into profiles. The format is detected from the content.
//!
//! ```
//! let profiles = callsight_parser::read(&b"main;solve 7\nmain;print 1\n"[..])?;
//! assert_eq!(profiles[0].total(0), 8.0);
//! # Ok::<(), callsight_parser::Error>(())
//! ```
//!
//! [`read`] is for a stream that holds profiles. [`open`] also recognises the files that make a
//! profile only together: a gmon file or a perf recording, and the binaries that name their addresses.

mod error;
pub mod folder;
mod formats;
mod io;
mod open;
mod pair;
mod pairing;
mod pasted;
mod split_runs;

pub use callsight_binary::{build_id_in, disassemble};
pub use error::Error;
pub use formats::{gmon, perf_data, read, source_of};
pub use open::{Content, Labelled, open};
pub use pair::{Pair, PartFile, SAME_AGE};
pub use pairing::Pairing;
pub use split_runs::SplitRun;
