//! Unpacks gzip, and keeps what a cut-off file holds.

use std::io::{self, ErrorKind, Read};

use callsight_profile::{Limit, Problem, Profile};
use flate2::read::MultiGzDecoder;

use crate::Error;

pub(crate) fn claims(head: &[u8]) -> bool {
    head.starts_with(b"\x1f\x8b")
}

/// Hands the unpacked bytes to `read_unpacked`, and reports a problem if the file is cut off.
pub(crate) fn read(
    input: &mut dyn Read,
    read_unpacked: fn(&mut dyn Read) -> Result<Vec<Profile>, Error>,
) -> Result<Vec<Profile>, Error> {
    let mut unpacked = Unpacked::new(input, Limit::DECOMPRESSED_BYTES);
    // Read on to the end, so that the checksum is verified even if the reader stopped early.
    let result = read_unpacked(&mut unpacked).and_then(|profiles| {
        io::copy(&mut unpacked, &mut io::sink())?;
        Ok(profiles)
    });
    if !unpacked.cut_off {
        return result;
    }
    let mut profiles = result.map_err(|_| {
        Error::Unusable(
            "the gzip file is cut off before it holds a profile. Copy or download it again.".into(),
        )
    })?;
    if let Some(last) = profiles.last_mut() {
        last.problems.push(Problem::EndsEarly(
            "The gzip file is cut off, so the end of the profile is missing. Copy or download it \
             again."
                .into(),
        ));
    }
    Ok(profiles)
}

/// A gzip stream that limits its output, and treats a cut-off file as ending there.
struct Unpacked<'a> {
    decoder: MultiGzDecoder<&'a mut dyn Read>,
    bytes_allowed: u64,
    cut_off: bool,
}

impl<'a> Unpacked<'a> {
    fn new(input: &'a mut dyn Read, bytes_allowed: u64) -> Self {
        Self { decoder: MultiGzDecoder::new(input), bytes_allowed, cut_off: false }
    }
}

impl Read for Unpacked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = match self.decoder.read(buffer) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                self.cut_off = true;
                0
            }
            other => other?,
        };
        self.bytes_allowed = (self.bytes_allowed.checked_sub(length as u64))
            .ok_or_else(|| io::Error::other(Limit::Decompressed))?;
        Ok(length)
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
        let error = io::copy(&mut Unpacked::new(&mut &bytes[..], 1000), &mut io::sink());
        assert!(matches!(error.unwrap_err().into(), Error::Limit(Limit::Decompressed)));
    }
}
