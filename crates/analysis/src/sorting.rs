//! Sorts by figures. Ties keep their order, and so do figures that differ only by rounding noise.

/// The positions of `items` by falling weight: the first figure, then the second, then position.
pub(crate) fn heaviest_first<T>(
    items: impl IntoIterator<Item = T>,
    weight: impl Fn(T) -> [f64; 2],
) -> std::vec::IntoIter<usize> {
    sorted(items.into_iter().map(|item| weight(item).map(falling)).zip(0..).collect())
}

/// `items` by falling weight.
pub(crate) fn by_weight<T: Copy>(items: &[T], weight: impl Fn(&T) -> [f64; 2]) -> Vec<T> {
    heaviest_first(items, weight).map(|position| items[position]).collect()
}

fn sorted(mut keys: Vec<([u64; 2], u32)>) -> std::vec::IntoIter<usize> {
    keys.sort_unstable();
    keys.into_iter().map(|(_, position)| position as usize).collect::<Vec<_>>().into_iter()
}

/// An integer key that sorts larger figures first. The last bits are rounded off, because they hold
/// floating-point noise.
fn falling(figure: f64) -> u64 {
    let bits = (figure + 0.0).to_bits();
    let rising = if figure < 0.0 { !bits } else { bits | 1 << 63 };
    !(rising.saturating_add(1 << 9) >> 10)
}

#[cfg(test)]
mod tests {
    #[test]
    fn ties_fall_to_the_second_figure_and_then_to_position() {
        let weights =
            [[0.3, 1.0], [0.1 + 0.2, 0.0], [-1.0, 0.0], [2.0, 0.0], [0.0, 0.0], [-0.0, 0.0]];
        let order: Vec<_> = super::heaviest_first(weights, |weight| weight).collect();
        assert_eq!(order, [3, 0, 1, 4, 5, 2]);
    }
}
