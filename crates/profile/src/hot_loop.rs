//! Loops over millions of items that a browser can optimise while they run.
//!
//! A browser first runs WebAssembly unoptimised, and switches a hot function to optimised code only at its
//! next call. A long loop in a function that is called once would stay slow to its end.

/// How many items go into one call.
const BATCH: usize = 2048;

/// Adds [`HotLoop::hot_for_each`] to every iterator.
pub trait HotLoop: Iterator + Sized {
    /// As `for_each`, but the loop lies in a small function that is called again for each batch of items.
    #[inline]
    fn hot_for_each(mut self, mut visit: impl FnMut(Self::Item)) {
        while visit_batch(&mut self, &mut visit) {}
    }
}

impl<I: Iterator> HotLoop for I {}

/// Returns whether more items may follow.
#[inline(never)]
fn visit_batch<I: Iterator>(items: &mut I, visit: &mut impl FnMut(I::Item)) -> bool {
    (0..BATCH).all(|_| items.next().map(&mut *visit).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_visited_once() {
        for count in [0, 1, BATCH, 2 * BATCH + 1] {
            let mut seen = Vec::new();
            (0..count).hot_for_each(|item| seen.push(item));
            assert!(seen.into_iter().eq(0..count));
        }
    }
}
