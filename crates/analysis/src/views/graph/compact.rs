//! Narrows a layered layout by moving its items sideways, keeping their order in each layer.
//!
//! dagre keeps every long edge straight, which makes call graphs several screens wide. Here links
//! are springs instead, and heavy ones pull hardest.

const SWEEPS: usize = 150;

/// A node, or a point where an edge crosses a layer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub x: f64,
    /// The vertical position, which is the same for all items of a layer.
    pub y: f64,
    /// The width, including the gap around the item.
    pub width: f64,
}

/// Two items, and how strongly they pull each other.
pub(super) type Spring = (usize, usize, f64);

/// Moves items sideways to where the springs pull them, with the leftmost edge at 0.
pub(super) fn compact(items: &mut [Item], springs: &[Spring]) {
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by(|&a, &b| {
        items[a].y.total_cmp(&items[b].y).then(items[a].x.total_cmp(&items[b].x))
    });
    let layers: Vec<&[usize]> = order.chunk_by(|&a, &b| items[b].y - items[a].y < 0.5).collect();
    let mut pulls = vec![Vec::new(); items.len()];
    for &(one, other, strength) in springs {
        pulls[one].push((other, strength));
        pulls[other].push((one, strength));
    }
    items.iter_mut().for_each(|item| item.x = 0.0);
    for _ in 0..SWEEPS {
        layers.iter().chain(layers.iter().rev()).for_each(|layer| settle(items, layer, &pulls));
    }
    let left = items.iter().map(|item| item.x - item.width / 2.0).fold(f64::MAX, f64::min);
    items.iter_mut().for_each(|item| item.x -= left);
}

/// Moves a layer's items as near as they fit to where the springs pull them. Items that would
/// overlap form a pool, which sits at the weighted mean of their targets.
fn settle(items: &mut [Item], layer: &[usize], pulls: &[Vec<(usize, f64)>]) {
    /// A slight pull to the middle keeps unconnected parts together.
    const GRAVITY: f64 = 0.02;
    // Each position has the width of the items to its left subtracted. Two items then overlap
    // exactly when their positions are out of order.
    let mut offsets = Vec::with_capacity(layer.len());
    let mut pools: Vec<(f64, f64, usize)> = Vec::new();
    let mut room = 0.0;
    for &item in layer {
        let offset = room + items[item].width / 2.0;
        room += items[item].width;
        offsets.push(offset);
        let weight = pulls[item].iter().fold(GRAVITY, |sum, pull| sum + pull.1);
        let wish: f64 =
            pulls[item].iter().map(|&(other, strength)| items[other].x * strength).sum();
        let mut pool = (wish - offset * weight, weight, 1);
        while let Some(left) = pools.pop_if(|left| left.0 / left.1 > pool.0 / pool.1) {
            pool = (left.0 + pool.0, left.1 + pool.1, left.2 + pool.2);
        }
        pools.push(pool);
    }
    let positions =
        pools.iter().flat_map(|&(sum, weight, size)| std::iter::repeat_n(sum / weight, size));
    for ((&item, offset), position) in layer.iter().zip(offsets).zip(positions) {
        items[item].x = position + offset;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn children_touch_without_overlap_and_the_parent_stands_over_the_heavy_one() {
        let item = |x, y| Item { x, y, width: 100.0 };
        let mut items = [item(0.0, 0.0), item(-900.0, 50.0), item(900.0, 50.0)];
        compact(&mut items, &[(0, 1, 1.0), (0, 2, 50.0)]);
        assert!((items[2].x - items[1].x - 100.0).abs() < 1e-6);
        assert!((items[0].x - items[2].x).abs() < 5.0);
    }
}
