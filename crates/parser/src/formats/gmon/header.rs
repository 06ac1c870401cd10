//! The headers that a gmon file can start with.

use bstr::ByteSlice;

use std::ops::Range;

use callsight_binary::Layout;

/// The version field, if `head` is in the GNU layout. It must hold a NUL, which rules out text that
/// starts with `gmon`.
pub fn gnu_version(head: &[u8]) -> Option<[u8; 4]> {
    head.strip_prefix(b"gmon")?.first_chunk().copied().filter(|version| version.contains(&0))
}

/// The start of a file in either BSD layout.
pub struct BsdHeader {
    pub range: Range<u64>,
    /// Where the bins lie in the file. Arcs follow them.
    pub bins: Range<u64>,
    /// Samples per second, which the old layout does not state.
    pub rate: Option<u32>,
}

impl BsdHeader {
    const VERSION: u32 = 0x0005_1879;

    pub fn read(head: &[u8], file_length: u64, layout: Layout) -> Option<Self> {
        let mut reader = layout.reader(head);
        let range = reader.word()?..reader.word()?;
        let end = u64::from(reader.u32()?);
        let start = 2 * layout.word as u64 + 4;
        if reader.u32()? == Self::VERSION {
            let header = Self { range, bins: start + 20..end, rate: Some(reader.u32()?) };
            return (header.bins.start <= end).then_some(header);
        }
        let header = Self { range, bins: start..end, rate: None };
        // The old layout has no magic number. So require sizes that fit together, and a run of
        // empty bins, which text never has.
        let code = header.range.end.checked_sub(header.range.start)?;
        let bins = end.checked_sub(start).filter(|&bins| bins > 0 && bins % 2 == 0)?;
        let fits = [1, 2, 4, 8].iter().any(|scale| code.abs_diff(bins * scale) < 8 * scale)
            && code % 2 == 0
            && file_length.checked_sub(end)? % (3 * layout.word as u64) == 0
            && head.get(start as usize..)?.contains_str([0; 8]);
        fits.then_some(header)
    }
}
