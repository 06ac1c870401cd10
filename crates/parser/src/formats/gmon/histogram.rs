//! Which addresses each bin of samples stands for.

use std::ops::Range;

use callsight_binary::Layout;

/// What one sample is worth: `1 / rate` of `unit`.
#[derive(Clone, Copy, Debug)]
pub struct Clock<'a> {
    pub unit: &'a [u8],
    pub rate: u32,
}

/// Samples of the program counter, in bins that cover `range`.
pub struct Histogram<'a> {
    pub range: Range<u64>,
    pub clock: Clock<'a>,
    /// Two bytes for each bin.
    pub bins: &'a [u8],
    pub layout: Layout,
}

impl Histogram<'_> {
    /// The addresses and count of each bin that has samples. No range is empty.
    pub fn samples(&self) -> impl Iterator<Item = (Range<u64>, u64)> {
        let hit = self.bins.as_chunks::<2>().0.iter().zip(0..).filter(|(bin, _)| *bin != &[0, 0]);
        hit.map(|(bin, index)| {
            let start = self.edge(index).min(self.range.end - 1);
            (start..self.edge(index + 1).max(start + 1), self.layout.number(bin))
        })
    }

    /// The lowest address that is counted in a bin.
    fn edge(&self, bin: u64) -> u64 {
        let length = self.range.end - self.range.start;
        let bytes = self.bins.len() as u64;
        let offset = if (2 * bytes).checked_sub(length).is_some_and(|spare| spare < 16) {
            // The C library sized this for `profil`, which counts an address in the bin
            // `offset / 2 * scale / 65536`. Its scale is rounded, so edges are not evenly spaced.
            let scale = (bytes as f32 / length as f32 * 65536.0).min(65536.0) as u64;
            2 * (bin * 65536).div_ceil(scale)
        } else {
            (u128::from(bin) * u128::from(length)).div_ceil(u128::from(bytes / 2)) as u64
        };
        self.range.start.saturating_add(offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bin_at(length: u64, bins: usize, hit: usize) -> Range<u64> {
        let mut bytes = vec![0; 2 * bins];
        bytes[2 * hit] = 1;
        let clock = Clock { unit: b"seconds", rate: 100 };
        let histogram = Histogram { range: 0..length, clock, bins: &bytes, layout: Layout::ALL[0] };
        histogram.samples().next().unwrap().0
    }

    #[test]
    fn every_address_lies_in_the_bin_that_glibc_counts_it_in() {
        for (length, scale) in [(4_676_u64, 32_852), (600_004, 32_768), (100_008, 32_770)] {
            for address in (length - 300..length).chain(0..40) {
                let bin = (address / 2 * scale / 65536) as usize;
                assert!(bin_at(length, 4 * length.div_ceil(16) as usize, bin).contains(&address));
            }
        }
    }

    #[test]
    fn a_debug_probes_bins_are_evenly_spaced() {
        assert_eq!(bin_at(1000, 8, 3), 375..500);
    }
}
