//! Splits the data of a recording into records without copying them, and unpacks those of `perf record -z`.

use std::io::{self, Read};
use std::ops::Range;
use std::rc::Rc;

use callsight_profile::Limit;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::fields;
use crate::Error;

/// The input is read in blocks of this size. A record has at most 64 KiB.
const BLOCK: usize = 256 << 10;
/// Says how many bytes of tracepoint descriptions follow it, outside any record.
const TRACING_DATA: u32 = 66;
/// Says that perf has emptied the buffer of every CPU once more.
pub const FINISHED_ROUND: u32 = 68;
const COMPRESSED: u32 = 81;
/// The same, with the length of the data before it and padding after it.
const COMPRESSED_2: u32 = 83;
/// The history that zstd needs at its highest level.
const LARGEST_WINDOW: u64 = 128 << 20;
pub const DAMAGED: Error = Error::Damaged("a record of this perf recording");

/// A record, which keeps the block that it lies in from being used again.
pub struct Record {
    pub kind: u32,
    pub flags: u16,
    /// Whether it was compressed.
    pub was_packed: bool,
    block: Rc<Vec<u8>>,
    body: Range<usize>,
}

impl Record {
    #[inline]
    pub fn body(&self) -> &[u8] {
        &self.block[self.body.clone()]
    }
}

/// Calls `take` with each record in file order. Returns whether the input ends where a record does.
pub fn for_each(
    input: &mut dyn Read,
    mut take: impl FnMut(Record) -> Result<(), Error>,
) -> Result<bool, Error> {
    let (mut splitter, mut unpacker) = (Splitter::default(), Unpacker::default());
    let mut split = || {
        while splitter.refill(input)? {
            while let Some(record) = splitter.next()? {
                let mut body = fields(record.body());
                match record.kind {
                    TRACING_DATA => splitter.skipping = body.u32().ok_or(DAMAGED)? as usize,
                    COMPRESSED => unpacker.add(body.rest, &mut take)?,
                    COMPRESSED_2 => unpacker.add(
                        body.word().and_then(|length| body.bytes(length)).ok_or(DAMAGED)?,
                        &mut take,
                    )?,
                    _ => take(record)?,
                }
            }
        }
        Ok::<_, Error>(splitter.unread.is_empty() && splitter.skipping == 0)
    };
    let outcome = split();
    unpacker.finish(&mut take).and(outcome)
}

#[derive(Default)]
struct Splitter {
    block: Rc<Vec<u8>>,
    unread: Range<usize>,
    /// Earlier blocks, each of which is used again once no record lies in it.
    earlier: Vec<Rc<Vec<u8>>>,
    /// How many bytes to pass over before the next record.
    skipping: usize,
}

impl Splitter {
    /// Starts a block with the unread bytes, and fills it. Returns whether there was more input.
    fn refill(&mut self, input: &mut dyn Read) -> io::Result<bool> {
        let free = self.earlier.iter().rposition(|block| Rc::strong_count(block) == 1);
        let mut block =
            free.map_or_else(|| vec![0; BLOCK], |at| Rc::unwrap_or_clone(self.earlier.remove(at)));
        let kept = self.unread.len();
        block[..kept].copy_from_slice(&self.block[self.unread.clone()]);
        let mut end = kept;
        while end < BLOCK
            && let length @ 1.. = input.read(&mut block[end..])?
        {
            end += length;
        }
        let used = std::mem::replace(&mut self.block, Rc::new(block));
        self.earlier.extend(Some(used).filter(|used| !used.is_empty()));
        self.unread = 0..end;
        Ok(end > kept)
    }

    #[inline]
    fn next(&mut self) -> Result<Option<Record>, Error> {
        let skipped = self.skipping.min(self.unread.len());
        (self.skipping, self.unread.start) = (self.skipping - skipped, self.unread.start + skipped);
        let Some(header) = fields(&self.block[self.unread.clone()]).word() else { return Ok(None) };
        let body = self.unread.start + 8..self.unread.start + (header >> 48) as usize;
        if body.end < body.start {
            return Err(DAMAGED);
        }
        Ok((body.end <= self.unread.end).then(|| {
            self.unread.start = body.end;
            Record {
                kind: header as u32,
                flags: (header >> 32) as u16,
                was_packed: false,
                block: self.block.clone(),
                body,
            }
        }))
    }
}

/// Unpacks the one zstd stream that runs through all the compressed records.
#[derive(Default)]
struct Unpacker {
    /// The decoder, while a zstd frame is open.
    frame: Option<FrameDecoder>,
    /// The start of a zstd block whose end is in a later record.
    packed: Vec<u8>,
    splitter: Splitter,
    unpacked_bytes: u64,
}

impl Unpacker {
    fn add(
        &mut self,
        packed: &[u8],
        take: &mut dyn FnMut(Record) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let packed = [&std::mem::take(&mut self.packed), packed].concat();
        let mut rest = &packed[..];
        while !rest.is_empty() {
            let Some(frame) = &mut self.frame else {
                let frame = self.frame.insert(FrameDecoder::new());
                frame.set_max_window_size(LARGEST_WINDOW);
                frame.init(&mut rest).map_err(|_| DAMAGED)?;
                continue;
            };
            if !has_zstd_block(rest) {
                break;
            }
            let is_last = frame
                .decode_blocks(&mut rest, BlockDecodingStrategy::UptoBlocks(1))
                .map_err(|_| DAMAGED)?;
            while (is_last || frame.can_collect() >= BLOCK) && self.splitter.refill(frame)? {
                self.unpacked_bytes += BLOCK as u64;
                if self.unpacked_bytes > Limit::DECOMPRESSED_BYTES {
                    return Err(Limit::Decompressed.into());
                }
                while let Some(record) = self.splitter.next()? {
                    take(Record { was_packed: true, ..record })?;
                }
            }
            self.frame.take_if(|_| is_last);
        }
        self.packed = rest.to_vec();
        Ok(())
    }

    /// perf never closes its frame, and the decoder holds its last output back until that is done.
    fn finish(mut self, take: &mut dyn FnMut(Record) -> Result<(), Error>) -> Result<(), Error> {
        const EMPTY_LAST_BLOCK: [u8; 3] = [1, 0, 0];
        self.packed.clear();
        if self.frame.is_some() { self.add(&EMPTY_LAST_BLOCK, take) } else { Ok(()) }
    }
}

/// Whether all of the zstd block that `bytes` starts with is there.
fn has_zstd_block(bytes: &[u8]) -> bool {
    let [low, middle, high, content @ ..] = bytes else { return false };
    let is_one_byte_repeated = low >> 1 & 3 == 1;
    content.len() as u32
        >= if is_one_byte_repeated { 1 } else { u32::from_le_bytes([*low, *middle, *high, 0]) >> 3 }
}
