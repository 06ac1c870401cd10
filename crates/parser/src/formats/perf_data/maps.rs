//! Which module lies at each address of a process, or of the kernel.

use std::cell::Cell;
use std::collections::BTreeMap;

/// A place in a module: the module's position, and an offset in its file. For the kernel and for code
/// that a JIT compiler made, the offset is the address itself.
pub type Location = (u32, u64);

#[derive(Clone, Copy, Default)]
pub struct Mapping {
    pub start: u64,
    pub end: u64,
    pub module: u32,
    /// The offset that `start` has in the module.
    pub offset: u64,
}

#[derive(Clone, Default)]
pub struct Maps {
    /// By their start. They do not overlap.
    mappings: BTreeMap<u64, Mapping>,
    /// The mapping that was last found, since the next frame is usually in it too.
    last: Cell<Mapping>,
}

impl Maps {
    /// Adds a mapping in place of whatever was at its addresses. The kernel does not report unmapping.
    pub fn insert(&mut self, new: Mapping) {
        self.last.take();
        if new.start >= new.end {
            return;
        }
        while let Some((_, &old)) =
            self.mappings.range(..new.end).next_back().filter(|(_, old)| old.end > new.start)
        {
            self.mappings.remove(&old.start);
            let after = Mapping {
                start: new.end,
                offset: old.offset.wrapping_add(new.end - old.start),
                ..old
            };
            let parts = [Mapping { end: new.start, ..old }, after];
            self.mappings.extend(
                parts
                    .into_iter()
                    .filter(|part| part.start < part.end)
                    .map(|part| (part.start, part)),
            );
        }
        self.mappings.insert(new.start, new);
    }

    #[inline]
    pub fn locate(&self, address: u64) -> Option<Location> {
        let mut mapping = self.last.get();
        if !(mapping.start..mapping.end).contains(&address) {
            mapping = *self
                .mappings
                .range(..=address)
                .next_back()
                .filter(|(_, found)| address < found.end)?
                .1;
            self.last.set(mapping);
        }
        Some((mapping.module, mapping.offset.wrapping_add(address - mapping.start)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mapping_replaces_only_what_it_covers() {
        let mut maps = Maps::default();
        maps.insert(Mapping { start: 100, end: 200, module: 0, offset: 1000 });
        assert_eq!(maps.locate(150), Some((0, 1050)));
        maps.insert(Mapping { start: 140, end: 160, module: 1, offset: 0 });
        let found = [99, 139, 150, 160, 200].map(|address| maps.locate(address));
        assert_eq!(found, [None, Some((0, 1039)), Some((1, 10)), Some((0, 1060)), None]);
    }
}
