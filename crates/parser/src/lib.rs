//! Turns bytes into profiles. The format is detected from the content.
//!
//! ```
//! let profiles = callsight_parser::read(&b"main;solve 7\nmain;print 1\n"[..])?;
//! assert_eq!(profiles[0].total(0), 8.0);
//! # Ok::<(), callsight_parser::Error>(())
//! ```

mod detect;
mod error;
mod gdb;
pub mod gmon;
mod gprof;
mod gzip;
mod lines;
mod machine;
mod perf_data;
mod saved;
mod text;
mod unread;

pub use detect::read;
pub use error::Error;
