//! Unpacks gzip and zstd, and keeps what a cut-off file holds.

use std::io::{self, Cursor, ErrorKind, Read};

use callsight_profile::{Limit, Problem, Profile};
use flate2::read::MultiGzDecoder;

use super::zstd::Zstd;
use crate::Error;

/// How often a file may have been packed. Servers gzip a pprof file that is gzipped already.
const MOST_LAYERS: usize = 3;

/// The content of a file that may be compressed. It limits what comes out of one that is, and takes it
/// to end where it is cut off.
pub(crate) struct Unpacked<'a> {
    content: Box<dyn Read + 'a>,
    is_packed: bool,
    bytes_allowed: u64,
    is_cut_off: bool,
}

impl<'a> Unpacked<'a> {
    pub fn new(input: impl Read + 'a) -> io::Result<Self> {
        let mut unpacked = Self {
            content: Box::new(input),
            is_packed: false,
            bytes_allowed: Limit::DECOMPRESSED_BYTES,
            is_cut_off: false,
        };
        for _ in 0..MOST_LAYERS {
            let mut magic = Vec::new();
            unpacked.by_ref().take(4).read_to_end(&mut magic)?;
            let input = Cursor::new(magic.clone()).chain(unpacked.content);
            if !is_packed(&magic) {
                return Ok(Self { content: Box::new(input), ..unpacked });
            }
            unpacked.content = if magic[0] == GZIP[0] {
                Box::new(MultiGzDecoder::new(input))
            } else {
                Box::new(Zstd::new(input))
            };
            unpacked.is_packed = true;
        }
        Ok(unpacked)
    }

    pub fn is_packed(&self) -> bool {
        self.is_packed
    }

    /// Hands the content to `read`, and reports a problem if the file is cut off.
    pub fn read_profiles(
        mut self,
        read: fn(&mut dyn Read) -> Result<Vec<Profile>, Error>,
    ) -> Result<Vec<Profile>, Error> {
        let result = read(&mut self).and_then(|profiles| {
            // Read on to the end, so that the checksum is verified even if the reader stopped early.
            if self.is_packed {
                io::copy(&mut self, &mut io::sink())?;
            }
            Ok(profiles)
        });
        if !self.is_cut_off {
            return result;
        }
        let mut profiles = result.map_err(|_| {
            Error::Unusable(
                "the compressed file is cut off before it holds a profile. Copy or download it again."
                    .into(),
            )
        })?;
        if let Some(last) = profiles.last_mut() {
            last.problems.push(Problem::EndsEarly("The compressed file is cut off, so the end of the profile is missing. Copy or download it again.".into()));
        }
        Ok(profiles)
    }
}

impl Read for Unpacked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = match self.content.read(buffer) {
            result if !self.is_packed => return result,
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                self.is_cut_off = true;
                0
            }
            other => other?,
        };
        self.bytes_allowed = self
            .bytes_allowed
            .checked_sub(length as u64)
            .ok_or_else(|| Error::from(Limit::Decompressed))?;
        Ok(length)
    }
}

const GZIP: &[u8] = b"\x1f\x8b";

/// Whether a file that starts with `head` is compressed. pzstd starts with a frame that is to be skipped.
pub(crate) fn is_packed(head: &[u8]) -> bool {
    head.starts_with(GZIP)
        || matches!(head, [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

/// Reads the first `length` bytes of a file's content. Returns them, and the bytes that were taken from `input`.
pub(crate) fn head(input: impl Read, length: usize) -> io::Result<(Vec<u8>, Vec<u8>)> {
    let (mut input, mut content) = (Kept { input, taken: Vec::new() }, Vec::new());
    Unpacked::new(&mut input)?.take(length as u64).read_to_end(&mut content)?;
    Ok((content, input.taken))
}

/// A stream that keeps a copy of what is read from it.
struct Kept<R> {
    input: R,
    taken: Vec<u8>,
}

impl<R: Read> Read for Kept<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.taken.extend_from_slice(&buffer[..length]);
        Ok(length)
    }
}

/// The content of a file that is held whole, if it is compressed.
pub(crate) fn unpacked(file: &[u8]) -> Result<Option<Vec<u8>>, Error> {
    if !is_packed(file) {
        return Ok(None);
    }
    let mut unpacked = Unpacked { bytes_allowed: Limit::ARCHIVE_BYTES, ..Unpacked::new(file)? };
    let mut content = Vec::new();
    unpacked.read_to_end(&mut content)?;
    if unpacked.is_cut_off {
        Err(Error::Damaged("this compressed file"))
    } else {
        Ok(Some(content))
    }
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::read::GzEncoder;

    use super::*;

    fn packed(text: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        GzEncoder::new(text, Compression::none()).read_to_end(&mut bytes).unwrap();
        bytes
    }

    #[test]
    fn every_member_is_read() {
        let bytes = [packed(b"main;a 2\n"), packed(b"main;b 3\n")].concat();
        let profile = &crate::read(&bytes[..]).unwrap()[0];
        assert_eq!((profile.total(0), &profile.problems[..]), (5.0, &[][..]));
    }

    #[test]
    fn a_cut_off_file_gives_what_it_holds_and_says_so() {
        let bytes = packed(b"main;a 2\nmain;b 3\n");
        let (last_line, trailer) = (9, 8);
        let profile = &crate::read(&bytes[..bytes.len() - last_line - trailer]).unwrap()[0];
        assert_eq!(profile.total(0), 2.0);
        assert!(
            matches!(&profile.problems[..], [Problem::EndsEarly(why)] if why.contains("cut off"))
        );
    }

    #[test]
    fn a_wrong_checksum_is_an_error() {
        let mut bytes = packed(b"main;a 2\n");
        let count = bytes.len() - 10;
        bytes[count] = b'3';
        assert!(crate::read(&bytes[..]).unwrap_err().to_string().contains("checksum"));
    }

    #[test]
    fn unpacking_stops_at_the_limit() {
        let bytes = packed(&[b'\n'; 1001]);
        let mut unpacked = Unpacked { bytes_allowed: 1000, ..Unpacked::new(&bytes[..]).unwrap() };
        let error = io::copy(&mut unpacked, &mut io::sink());
        assert!(matches!(error.unwrap_err().into(), Error::Limit(Limit::Decompressed)));
    }
}
