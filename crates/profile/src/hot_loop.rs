//! Loops over millions of items that a browser can optimise while they run.

use std::convert::Infallible;

/// How many items go into one call.
const BATCH: usize = 2048;

/// Loops that lie in a small function, which is called again for each batch of items.
///
/// A browser first runs WebAssembly unoptimised, and switches a hot function to optimised code only at its
/// next call. A long loop in a function that is called once would stay slow to its end.
pub trait HotLoop: Iterator + Sized {
    /// As `for_each`.
    #[inline]
    fn hot_for_each(self, mut visit: impl FnMut(Self::Item)) {
        let Ok(()) = self.hot_try_for_each::<Infallible>(|item| {
            visit(item);
            Ok(())
        });
    }

    /// As `try_for_each`.
    #[inline]
    fn hot_try_for_each<E>(
        mut self,
        mut visit: impl FnMut(Self::Item) -> Result<(), E>,
    ) -> Result<(), E> {
        while visit_batch(&mut self, &mut visit)? {}
        Ok(())
    }
}

impl<I: Iterator> HotLoop for I {}

/// Returns whether more items may follow.
#[inline(never)]
fn visit_batch<I: Iterator, E>(
    items: &mut I,
    visit: &mut impl FnMut(I::Item) -> Result<(), E>,
) -> Result<bool, E> {
    for _ in 0..BATCH {
        let Some(item) = items.next() else { return Ok(false) };
        visit(item)?;
    }
    Ok(true)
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
