//! Looks through the files of a folder, and unpacks zip files.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use callsight_parser::folder::{self, Kind};
use js_sys::Array;
use wasm_bindgen::JsValue;
use web_sys::File;

use super::loader::{refusal, slice};
use super::{Outcome, bare, blob, send};
use crate::protocol::{Reply, to_buffer};

/// Answers [`crate::protocol::Request::Survey`].
pub fn survey(files: &[File]) -> Outcome {
    let mut passed = 0.0;
    let kind = |(position, file): (usize, &File)| {
        passed += file.size();
        if position % 64 == 63 {
            send(&Reply::Progress(passed), &JsValue::NULL);
        }
        Kind::of(&file.name(), &slice(file, 0.0, folder::HEAD as f64).ok()?, file.size() as u64)
    };
    (Reply::Done, to_buffer(&files.iter().enumerate().map(kind).collect::<Vec<_>>()))
}

/// Answers [`crate::protocol::Request::Unzip`].
pub fn unzip(file: &File) -> Outcome {
    let members = Array::new();
    let archive = BufReader::with_capacity(1 << 18, Seekable { file, position: 0 });
    let unzipped = folder::unzip(archive, &mut |path, content| {
        members
            .push(&Array::of2(&path.into(), &blob::write(|out| io::copy(content, out).map(drop))?));
        Ok(())
    });
    unzipped.map_or_else(|error| bare(refusal(file, &error)), |()| (Reply::Done, members.into()))
}

struct Seekable<'a> {
    file: &'a File,
    position: u64,
}

impl Read for Seekable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.position as f64;
        let read = (&slice(self.file, start, start + buffer.len() as f64)?[..]).read(buffer)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for Seekable<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(by) => self.position.checked_add_signed(by),
            SeekFrom::End(by) => (self.file.size() as u64).checked_add_signed(by),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
