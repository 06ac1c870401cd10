//! A buffered writer that knows how large the file should be.

use std::io::{self, BufWriter, Write};

pub struct Output<'a> {
    to: BufWriter<&'a mut dyn Write>,
    pub wanted: usize,
    pub written: usize,
}

impl<'a> Output<'a> {
    pub fn new(to: &'a mut dyn Write, wanted: usize) -> Self {
        Self { to: BufWriter::with_capacity(1 << 16, to), wanted: wanted.max(1), written: 0 }
    }

    pub fn has_room(&self) -> bool {
        self.written < self.wanted
    }

    /// Writes each item, with `separator` between them.
    pub fn join<T: std::fmt::Display>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
    ) -> io::Result<()> {
        let mut before = "";
        items.into_iter().try_for_each(|item| {
            write!(self, "{}{item}", std::mem::replace(&mut before, separator))
        })
    }
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.written += bytes.len();
        self.to.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}
