//! Compares and hashes bytes a word at a time. In wasm, `==` on slices goes byte by byte.

use std::hash::{BuildHasher, Hasher};

/// How many leading bytes `left` and `right` share.
#[inline]
pub fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    let mut length = 0;
    for (left, right) in left.as_chunks().0.iter().zip(right.as_chunks().0) {
        let difference = u64::from_le_bytes(*left) ^ u64::from_le_bytes(*right);
        if difference != 0 {
            return length + difference.trailing_zeros() as usize / 8;
        }
        length += 8;
    }
    let rest = left[length..].iter().zip(&right[length..]);
    length + rest.take_while(|(left, right)| left == right).count()
}

/// Whether `left` and `right` are equal.
#[inline]
pub fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    if left.len() != right.len() || left.len() < 16 {
        return left == right;
    }
    let same = |left: &[u8; 16], right: &[u8; 16]| {
        u128::from_le_bytes(*left) == u128::from_le_bytes(*right)
    };
    left.as_chunks().0.iter().zip(right.as_chunks().0).all(|(left, right)| same(left, right))
        && left.last_chunk().zip(right.last_chunk()).is_some_and(|(left, right)| same(left, right))
}

/// A hash of `text` that is short enough to store beside an index.
#[inline]
pub fn hash_text(hasher: &impl BuildHasher, text: &[u8]) -> u32 {
    // `Hash` for a slice would add its length in a further round.
    let mut state = hasher.build_hasher();
    state.write(text);
    state.finish() as u32
}

/// Repeats a 32-bit hash in both halves of a `u64`, because a table uses its high and low bits.
#[inline]
pub fn widen_hash(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_found_wherever_it_is() {
        let text = [b'a'; 37];
        for at in 0..text.len() {
            let mut other = text;
            other[at] = b'b';
            assert_eq!(common_prefix(&text, &other), at);
            assert_eq!(common_prefix(&text[..at], &text), at);
            assert!(!same_bytes(&text, &other) && same_bytes(&text[..at], &other[..at]));
        }
    }
}
