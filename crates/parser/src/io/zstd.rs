//! A zstd file as a stream. The library decodes one frame, and a file can hold several.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use crate::Error;

const DAMAGED: Error = Error::Damaged("this zstd file");
/// What `zstd --long` and `--ultra` use.
const LARGEST_WINDOW: u64 = 128 << 20;
/// A last block without content, and the place of a checksum.
const END_OF_FRAME: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];

pub(super) struct Zstd<R> {
    input: BufReader<R>,
    frame: FrameDecoder,
    is_open: bool,
    is_cut_off: bool,
}

impl<R: Read> Zstd<R> {
    pub fn new(input: R) -> Self {
        let mut frame = FrameDecoder::new();
        frame.set_max_window_size(LARGEST_WINDOW);
        Self { input: BufReader::new(input), frame, is_open: false, is_cut_off: false }
    }

    fn start_frame(&mut self) -> io::Result<()> {
        match self.frame.reset(&mut self.input) {
            Ok(()) => self.is_open = true,
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                io::copy(&mut self.input.by_ref().take(length.into()), &mut io::sink())?;
            }
            Err(_) => return Err(DAMAGED.into()),
        }
        Ok(())
    }

    fn decode_block(&mut self) -> io::Result<()> {
        if self.frame.decode_blocks(&mut self.input, BlockDecodingStrategy::UptoBlocks(1)).is_ok() {
            return Ok(());
        }
        // The decoder holds its last megabytes back until the frame ends, so end it.
        self.is_cut_off = self.input.fill_buf()?.is_empty();
        let is_ended = self.is_cut_off
            && self.frame.decode_blocks(&END_OF_FRAME[..], BlockDecodingStrategy::All).is_ok();
        if is_ended { Ok(()) } else { Err(DAMAGED.into()) }
    }
}

impl<R: Read> Read for Zstd<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if self.is_open && self.frame.can_collect() > 0 {
                return self.frame.read(buffer);
            } else if self.is_cut_off {
                return Err(ErrorKind::UnexpectedEof.into());
            } else if self.is_open && !self.frame.is_finished() {
                self.decode_block()?;
            } else if std::mem::take(&mut self.is_open) {
                let stated = self.frame.get_checksum_from_data();
                if stated.is_some() && stated != self.frame.get_calculated_checksum() {
                    return Err(DAMAGED.into());
                }
            } else if self.input.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.start_frame()?;
            }
        }
    }
}
