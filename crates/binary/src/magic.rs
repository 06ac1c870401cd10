//! Recognises an executable by its first bytes.

use bstr::ByteSlice;

/// Whether a file that starts with `head` is an ELF, PE or Mach-O file.
pub fn is_executable(head: &[u8]) -> bool {
    head.starts_with(b"\x7fELF") || is_pe(head) || is_mach_o(head)
}

fn is_pe(head: &[u8]) -> bool {
    let signature = || {
        let offset = u32::from_le_bytes(*head.get(0x3c..)?.first_chunk()?);
        head.get(offset as usize..)
    };
    head.starts_with(b"MZ") && signature().is_some_and(|rest| rest.starts_with(b"PE\0\0"))
}

pub(crate) fn is_mach_o(head: &[u8]) -> bool {
    matches!(
        head,
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..]
            | [0xfe, 0xed, 0xfa, 0xce | 0xcf, ..]
            // A universal binary. Java class files have the same magic, but a version of 45 or
            // more.
            | [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 1..45, ..]
    )
}

/// The build ID among the first bytes of a little-endian ELF file, or among a kernel's notes. Linkers
/// put it in the first page, so that a file can be told without being read.
pub fn build_id_in(head: &[u8]) -> Option<String> {
    // A note is the length of its owner's name, the length of its content, its type, then those two.
    let (before, content) = head.split_once_str(b"\x03\0\0\0GNU\0")?;
    let length = u32::from_le_bytes(*before.last_chunk()?);
    content.get(..length as usize).map(hexadecimal)
}

/// A build ID as it is written.
pub fn hexadecimal(build_id: &[u8]) -> String {
    build_id.iter().take(32).map(|byte| format!("{byte:02x}")).collect()
}
