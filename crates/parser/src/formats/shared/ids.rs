//! Tables that are keyed by the numeric ids in a file.

use callsight_profile::{Limit, push_row};
use hashbrown::HashMap;

const ABSENT: u32 = u32::MAX;

/// One row per id. Ids are nearly always small, and then need no hashing.
#[derive(Default)]
pub struct ById<T> {
    /// In the order in which their ids were first seen.
    pub rows: Vec<T>,
    small: Vec<u32>,
    large: HashMap<u64, u32>,
}

impl<T: Default> ById<T> {
    /// The position in `rows` of an id seen before.
    #[inline(always)]
    pub fn position(&self, id: u64) -> Option<usize> {
        let small = usize::try_from(id).ok().and_then(|id| self.small.get(id));
        let position = small.filter(|&&position| position != ABSENT);
        position.or_else(|| self.large_position(id)).map(|&position| position as usize)
    }

    #[inline(never)]
    fn large_position(&self, id: u64) -> Option<&u32> {
        self.large.get(&id)
    }

    /// The row of an id seen before.
    #[inline(always)]
    pub fn get(&self, id: u64) -> Option<&T> {
        self.position(id).map(|position| &self.rows[position])
    }

    /// The row of `id`, which is added if it is new.
    pub fn row(&mut self, id: u64) -> Result<&mut T, Limit> {
        self.place(id).map(|position| &mut self.rows[position])
    }

    /// The position in `rows` of `id`, which is added if it is new.
    #[inline]
    pub fn place(&mut self, id: u64) -> Result<usize, Limit> {
        self.position(id).map_or_else(|| self.add(id), Ok)
    }

    fn add(&mut self, id: u64) -> Result<usize, Limit> {
        let position = self.rows.len();
        if position >= Limit::NODES {
            return Err(Limit::Nodes);
        }
        if id < 16 * position as u64 + (1 << 16) {
            self.small.resize(self.small.len().max(id as usize + 1), ABSENT);
            self.small[id as usize] = position as u32;
        } else {
            self.large.insert(id, position as u32);
        }
        push_row(&mut self.rows, T::default());
        Ok(position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_and_large_ids_share_one_order() {
        let mut table = ById::<()>::default();
        let positions = [7, u64::MAX, 0, 7, u64::MAX].map(|id| table.place(id).unwrap());
        assert_eq!((positions, table.position(3)), ([0, 1, 2, 0, 1], None));
    }
}
