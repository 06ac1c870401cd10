//! Many strings in one allocation.

use hashbrown::{DefaultHashBuilder, HashTable};
use serde::{Deserialize, Serialize};

use crate::{Limit, growth, hash_text, same_bytes, widen_hash};

/// A list of strings, stored end to end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Strings {
    text: String,
    ends: Vec<u32>,
}

impl Strings {
    /// Appends a string and returns its index.
    pub fn push(&mut self, string: &str) -> Result<u32, Limit> {
        if self.text.len() + string.len() > Limit::NAME_BYTES {
            return Err(Limit::Names);
        }
        if self.ends.len() >= Limit::NODES {
            return Err(Limit::Nodes);
        }
        if self.text.len() + string.len() > self.text.capacity() {
            self.text.reserve(growth::step(self.text.len()));
        }
        self.text.push_str(string);
        self.ends.push(self.text.len() as u32);
        Ok(self.ends.len() as u32 - 1)
    }

    /// The string at an index that `push` returned.
    #[inline]
    pub fn get(&self, index: u32) -> &str {
        &self.text[self.span(index)]
    }

    /// As [`Strings::get`], without the check for character boundaries.
    #[inline]
    pub fn bytes(&self, index: u32) -> &[u8] {
        &self.text.as_bytes()[self.span(index)]
    }

    #[inline]
    fn span(&self, index: u32) -> std::ops::Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        start as usize..self.ends[index as usize] as usize
    }

    /// How many strings there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }
}

/// Builds [`Strings`] in which equal text shares an index. Invalid UTF-8 becomes U+FFFD.
#[derive(Default)]
pub struct Interner {
    strings: Strings,
    /// Each string's index and hash. With the hash stored, the table can grow without rehashing.
    table: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

impl Interner {
    /// The index of `text`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, text: &[u8]) -> Result<u32, Limit> {
        let hash = hash_text(&self.hasher, text);
        self.find_hashed(text, hash).map_or_else(|| self.insert(text, hash), Ok)
    }

    /// The index of `text`, if it is valid UTF-8 that has been interned.
    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<u32> {
        self.find_hashed(text, hash_text(&self.hasher, text))
    }

    #[inline]
    fn find_hashed(&self, text: &[u8], hash: u32) -> Option<u32> {
        let same = |&(index, other): &(u32, u32)| {
            other == hash && same_bytes(self.strings.bytes(index), text)
        };
        self.table.find(widen_hash(hash), same).map(|&(index, _)| index)
    }

    fn insert(&mut self, text: &[u8], hash: u32) -> Result<u32, Limit> {
        let Ok(valid) = str::from_utf8(text) else {
            return self.intern(String::from_utf8_lossy(text).as_bytes());
        };
        let index = self.strings.push(valid)?;
        self.table.insert_unique(widen_hash(hash), (index, hash), |&(_, hash)| widen_hash(hash));
        Ok(index)
    }

    /// Adds `text` under an index of its own, which `intern` never returns.
    pub fn push_distinct(&mut self, text: &[u8]) -> Result<u32, Limit> {
        // Try strict UTF-8 first, because it is many times faster than the lossy conversion.
        match str::from_utf8(text) {
            Ok(valid) => self.strings.push(valid),
            Err(_) => self.strings.push(&String::from_utf8_lossy(text)),
        }
    }

    /// The strings so far.
    pub fn strings(&self) -> &Strings {
        &self.strings
    }

    /// The finished list.
    pub fn finish(self) -> Strings {
        self.strings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_past_either_limit_are_refused() {
        let mut full = Strings { text: String::new(), ends: vec![0; Limit::NODES] };
        assert_eq!(full.push("a"), Err(Limit::Nodes));
        // Zeroed memory costs nothing until it is written to.
        let text = String::from_utf8(vec![0; Limit::NAME_BYTES]).unwrap();
        assert_eq!(Strings { text, ends: Vec::new() }.push("a"), Err(Limit::Names));
    }

    #[test]
    fn equal_text_shares_an_index_even_when_invalid() {
        let mut interner = Interner::default();
        let indexes = [&b"a"[..], b"b\xff", b"a", b"b\xff"].map(|text| interner.intern(text));
        assert_eq!(indexes, [Ok(0), Ok(1), Ok(0), Ok(1)]);
        assert_eq!(interner.push_distinct(b"a"), Ok(2));
        assert_eq!(interner.finish().get(1), "b\u{fffd}");
    }
}
