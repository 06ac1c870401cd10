//! Recognises the two kinds of file from their first bytes.

use serde::{Deserialize, Serialize};

use super::layout::{BsdHeader, Layout, gnu_version};

/// One of the two kinds of file that make a profile together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    /// A gmon file.
    Counts,
    /// An executable, or its separate debug file.
    Program,
}

impl Part {
    /// How much of the start of a file [`Part::of`] needs.
    pub const HEAD: usize = 4096;

    /// The kind of the file that starts with `head`, if it is either.
    pub fn of(head: &[u8], file_length: u64) -> Option<Self> {
        let is_bsd = |layout| BsdHeader::read(head, file_length, layout).is_some();
        if head.starts_with(b"\x7fELF") || is_pe(head) || is_mach_o(head) {
            Some(Self::Program)
        } else if gnu_version(head).is_some() || Layout::ALL.into_iter().any(is_bsd) {
            Some(Self::Counts)
        } else {
            None
        }
    }
}

fn is_pe(head: &[u8]) -> bool {
    let signature = || {
        let offset = u32::from_le_bytes(*head.get(0x3c..)?.first_chunk()?);
        head.get(offset as usize..)
    };
    head.starts_with(b"MZ") && signature().is_some_and(|rest| rest.starts_with(b"PE\0\0"))
}

pub(super) fn is_mach_o(head: &[u8]) -> bool {
    matches!(
        head,
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..]
            | [0xfe, 0xed, 0xfa, 0xce | 0xcf, ..]
            // A universal binary. A Java class starts alike, but its version is 45 or more.
            | [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 1..45, ..]
    )
}
