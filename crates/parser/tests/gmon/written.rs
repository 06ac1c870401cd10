//! Writes gmon files that no profiler at hand would.

use std::ops::Range;

use object::{Object, ObjectSymbol};

use crate::fixture;

/// The content of a little-endian gmon file.
#[derive(Clone)]
pub struct Written {
    pub word: usize,
    pub range: Range<u64>,
    pub rate: u32,
    pub unit: &'static str,
    pub bins: Vec<u16>,
    /// From, to and calls.
    pub arcs: Vec<[u64; 3]>,
}

impl Written {
    /// The file that glibc wrote for a 64-bit fixture.
    pub fn by(program: &str) -> Self {
        let bytes = fixture(&format!("{program}.gmon"));
        let number = |bytes: &[u8]| bytes.iter().rfold(0, |all, &byte| all << 8 | u64::from(byte));
        let (bins, arcs) = bytes[61..].split_at(2 * number(&bytes[37..41]) as usize);
        Self {
            word: 8,
            range: number(&bytes[21..29])..number(&bytes[29..37]),
            rate: 100,
            unit: "seconds",
            bins: bins.chunks(2).map(|bin| number(bin) as u16).collect(),
            arcs: arcs
                .chunks(21)
                .map(|arc| [1..9, 9..17, 17..21].map(|at| number(&arc[at])))
                .collect(),
        }
    }

    /// The same file with `samples` at `address`, binned as glibc does, and no others.
    pub fn sampled_at(mut self, address: u64, samples: u16) -> Self {
        let length = self.range.end - self.range.start;
        let scale = (2.0 * self.bins.len() as f32 / length as f32 * 65536.0) as u64;
        self.bins.fill(0);
        self.bins[((address - self.range.start) / 2 * scale / 65536) as usize] = samples;
        self
    }

    pub fn gnu(&self) -> Vec<u8> {
        let mut bytes = [&b"gmon\x01"[..], &[0; 15], &[0]].concat();
        bytes.extend(self.words(&[self.range.start, self.range.end]));
        bytes.extend([self.bins.len() as u32, self.rate].map(u32::to_le_bytes).concat());
        bytes.extend(format!("{:\0<15}s", self.unit).bytes());
        bytes.extend(self.bins.iter().flat_map(|bin| bin.to_le_bytes()));
        for &[from, to, calls] in &self.arcs {
            bytes.push(1);
            bytes.extend(self.words(&[from, to]));
            bytes.extend((calls as u32).to_le_bytes());
        }
        bytes
    }

    pub fn bsd(&self, is_old: bool) -> Vec<u8> {
        let rest = if is_old { vec![] } else { vec![0x51879, self.rate, 0, 0, 0] };
        let size = 2 * self.word + 4 + 4 * rest.len() + 2 * self.bins.len();
        let mut bytes = self.words(&[self.range.start, self.range.end]);
        bytes.extend([size as u32].iter().chain(&rest).flat_map(|field| field.to_le_bytes()));
        bytes.extend(self.bins.iter().flat_map(|bin| bin.to_le_bytes()));
        bytes.extend(self.words(self.arcs.as_flattened()));
        bytes
    }

    fn words(&self, words: &[u64]) -> Vec<u8> {
        words.iter().flat_map(|word| word.to_le_bytes().into_iter().take(self.word)).collect()
    }
}

/// The addresses of a fixture's symbol.
pub fn symbol(program: &str, name: &str) -> Range<u64> {
    let bytes = fixture(program);
    let object = object::File::parse(&*bytes).unwrap();
    let symbol = object.symbol_by_name(name).unwrap();
    symbol.address()..symbol.address() + symbol.size()
}
