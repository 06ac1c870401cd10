//! Word size, byte order, and the headers that a gmon file can start with.

use std::fmt;
use std::ops::Range;

/// How a program stores numbers. Its gmon file does the same, without saying so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Bytes in an address: 4 or 8.
    pub word: usize,
    pub big_endian: bool,
}

impl Layout {
    pub const ALL: [Self; 4] = [
        Self { word: 8, big_endian: false },
        Self { word: 4, big_endian: false },
        Self { word: 8, big_endian: true },
        Self { word: 4, big_endian: true },
    ];

    /// The unsigned number that `bytes`, at most eight, spell.
    #[inline]
    pub fn number(self, bytes: &[u8]) -> u64 {
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        if self.big_endian {
            bytes.iter().fold(0, append)
        } else {
            bytes.iter().rev().fold(0, append)
        }
    }

    pub fn reader(self, bytes: &[u8]) -> Reader<'_> {
        Reader { rest: bytes, layout: self }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let order = if self.big_endian { "big" } else { "little" };
        write!(formatter, "{}-bit {order}-endian", self.word * 8)
    }
}

/// Takes fields off the front of some bytes; `None` when too few are left.
pub struct Reader<'a> {
    pub rest: &'a [u8],
    pub layout: Layout,
}

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: u64) -> Option<&'a [u8]> {
        self.rest.split_off(..usize::try_from(count).ok()?)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.bytes(4).map(|bytes| self.layout.number(bytes) as u32)
    }

    pub fn word(&mut self) -> Option<u64> {
        self.bytes(self.layout.word as u64).map(|bytes| self.layout.number(bytes))
    }
}

/// The version field of a file in the GNU layout. Text that starts with `gmon` has no NUL there.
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
        // With no mark to go by, every size must fit, and there must be idle bins as no text has.
        let code = header.range.end.checked_sub(header.range.start)?;
        let bins = end.checked_sub(start).filter(|&bins| bins > 0 && bins % 2 == 0)?;
        let fits = [1, 2, 4, 8].iter().any(|scale| code.abs_diff(bins * scale) < 8 * scale)
            && code % 2 == 0
            && file_length.checked_sub(end)? % (3 * layout.word as u64) == 0
            && head.get(start as usize..)?.windows(8).any(|bytes| bytes == [0; 8]);
        fits.then_some(header)
    }
}
