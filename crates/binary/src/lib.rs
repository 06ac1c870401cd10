//! Reads ELF and PE executables: which function an address lies in, which source line it comes
//! from, what its instructions are, and how to find its caller. It knows no profile format.
//!
//! [`Program::open`] is the way in. It takes an executable and, if there is one, its debug file.

mod calls;
mod disassembly;
mod dwarf;
mod error;
mod image;
mod layout;
mod magic;
mod program;
mod spans;
mod stubs;
mod symbols;
mod unwind;

pub use calls::{Call, CallDecoder};
pub use disassembly::disassemble;
pub use dwarf::{DebugInfo, DebugSections, LineRun, SourceFrame};
pub use error::{Error, Fault};
pub use image::{CodeSection, File, Image};
pub use layout::{Layout, Reader};
pub use magic::{build_id_in, hexadecimal, is_executable};
pub use program::Program;
pub use spans::{Naming, SpanId, Spans};
pub use symbols::{Kind, Linked, Symbol, Unit};
pub use unwind::{Position, Registers, StackCopy, Stop, UnwindTables, Unwinder};
