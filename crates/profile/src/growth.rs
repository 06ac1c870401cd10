//! A growth policy for the largest vectors.
//!
//! Doubling a vector touches about twice its final size, and in wasm the copying and the fresh
//! pages cost more than parsing. Capacity that is never written costs only address space.

const SMALL_BYTES: usize = 256 << 10;
const LARGEST_STEP_BYTES: usize = 64 << 20;

/// How many more bytes to reserve when a vector of `bytes` is full. 0 leaves it to `Vec`'s
/// doubling.
pub(crate) fn step(bytes: usize) -> usize {
    if bytes < SMALL_BYTES { 0 } else { bytes.saturating_mul(15).min(LARGEST_STEP_BYTES) }
}

/// Appends to a column that may reach millions of rows.
#[inline(always)]
pub fn push_row<T>(column: &mut Vec<T>, row: T) {
    if column.len() == column.capacity() {
        grow(column);
    }
    column.push(row);
}

#[cold]
fn grow<T>(column: &mut Vec<T>) {
    column.reserve(step(size_of_val(&column[..])) / size_of::<T>());
}
