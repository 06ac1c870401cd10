//! Word size and byte order.

use std::fmt;

/// How a program stores numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Bytes in an address: 4 or 8.
    pub word: usize,
    /// Whether the most significant byte comes first.
    pub big_endian: bool,
}

impl Layout {
    /// Every layout, the most common first.
    pub const ALL: [Self; 4] = [
        Self { word: 8, big_endian: false },
        Self { word: 4, big_endian: false },
        Self { word: 8, big_endian: true },
        Self { word: 4, big_endian: true },
    ];

    /// Decodes an unsigned number of at most eight bytes.
    #[inline]
    pub fn number(self, bytes: &[u8]) -> u64 {
        if let Ok(word) = bytes.try_into() {
            return if self.big_endian {
                u64::from_be_bytes(word)
            } else {
                u64::from_le_bytes(word)
            };
        }
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        if self.big_endian {
            bytes.iter().fold(0, append)
        } else {
            bytes.iter().rev().fold(0, append)
        }
    }

    /// A reader of `bytes` in this layout.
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

/// Reads fields from the front of a byte slice. Each method returns `None` if too few bytes remain.
pub struct Reader<'a> {
    /// What has not been taken yet.
    pub rest: &'a [u8],
    /// How numbers are stored.
    pub layout: Layout,
}

impl<'a> Reader<'a> {
    /// The next `count` bytes.
    #[inline]
    pub fn bytes(&mut self, count: u64) -> Option<&'a [u8]> {
        self.rest.split_off(..usize::try_from(count).ok()?)
    }

    /// The next four bytes as a number.
    #[inline]
    pub fn u32(&mut self) -> Option<u32> {
        self.bytes(4).map(|bytes| self.layout.number(bytes) as u32)
    }

    /// The next address.
    #[inline]
    pub fn word(&mut self) -> Option<u64> {
        self.bytes(self.layout.word as u64).map(|bytes| self.layout.number(bytes))
    }
}
