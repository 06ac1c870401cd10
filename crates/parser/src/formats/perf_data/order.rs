//! Puts records in order of time.
//!
//! perf empties one CPU's buffer after another, so a sample can come before the record of the library that
//! it is in. After a round of all the buffers, nothing is to come that is older than the round before.

use super::records::Record;

/// Without rounds to go by, the older half of the records is let go when they take this many bytes.
const MOST_BYTES: usize = 32 << 20;
/// The same with rounds, each of which can be large on a machine with many CPUs.
const MOST_BYTES_IN_ROUNDS: usize = 512 << 20;

/// A record, with its time and the position of its event.
pub type Timed = (u64, usize, Record);

#[derive(Default)]
pub struct Order {
    waiting: Vec<Timed>,
    bytes: usize,
    newest: u64,
    /// The newest time at the end of the last round.
    settled: Option<u64>,
    /// Whether records are compressed. They then come out later than the ends of their rounds.
    is_packed: bool,
}

impl Order {
    /// Adds a record, and returns any that can wait no longer.
    #[inline]
    pub fn push(&mut self, timed: Timed) -> Vec<Timed> {
        self.bytes += size(&timed);
        self.newest = self.newest.max(timed.0);
        self.is_packed |= timed.2.was_packed;
        self.waiting.push(timed);
        if self.bytes
            < if self.settled.is_some() && !self.is_packed {
                MOST_BYTES_IN_ROUNDS
            } else {
                MOST_BYTES
            }
        {
            return Vec::new();
        }
        self.take(|waiting| waiting.len() / 2)
    }

    /// Ends a round, and returns the records that nothing can come before.
    pub fn end_round(&mut self) -> Vec<Timed> {
        match self.settled.replace(self.newest).filter(|_| !self.is_packed) {
            Some(settled) => {
                self.take(|waiting| waiting.partition_point(|timed| timed.0 <= settled))
            }
            None => Vec::new(),
        }
    }

    pub fn finish(&mut self) -> Vec<Timed> {
        self.take(<[Timed]>::len)
    }

    fn take(&mut self, count: impl FnOnce(&[Timed]) -> usize) -> Vec<Timed> {
        self.waiting.sort_by_key(|timed| timed.0);
        let oldest: Vec<_> = self.waiting.drain(..count(&self.waiting)).collect();
        self.bytes -= oldest.iter().map(size).sum::<usize>();
        oldest
    }
}

fn size(timed: &Timed) -> usize {
    size_of::<Timed>() + timed.2.body().len()
}
