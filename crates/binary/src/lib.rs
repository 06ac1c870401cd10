//! Reads ELF and PE executables: which function an address lies in, which source line it comes
//! from, and which instructions are calls. It knows no profile format.
//!
//! [`Program::open`] is the way in. It takes an executable and, if there is one, its debug file.

mod calls;
mod dwarf;
mod error;
mod image;
mod layout;
mod magic;
mod program;
mod spans;
mod stubs;
mod symbols;

pub use calls::{Call, CallDecoder};
pub use dwarf::{DebugInfo, DebugSections, LineRun};
pub use error::{Error, Fault};
pub use image::{CodeSection, File, Image};
pub use layout::{Layout, Reader};
pub use magic::is_executable;
pub use program::Program;
pub use spans::{SpanId, Spans};
pub use symbols::{Kind, Linked, Symbol, Unit};
