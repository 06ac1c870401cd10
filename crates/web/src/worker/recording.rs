//! Reads a perf recording with the files that the user has dropped.

use std::io;

use callsight_parser::Labelled;
use callsight_parser::gmon::Options;
use callsight_parser::perf_data::{self, Bytes, Candidate, Files, Given};
use web_sys::File;

use super::loader::{FileStream, Loaded, refusal, slice};
use super::{Outcome, bare};
use crate::protocol::Reply;

struct Dropped<'a> {
    recording: &'a File,
    files: &'a [File],
    given: Vec<Given>,
}

impl Files for Dropped<'_> {
    fn recording_from(&self, offset: u64) -> Option<Vec<u8>> {
        slice(self.recording, self.recording.size().min(offset as f64), self.recording.size()).ok()
    }

    fn given(&self) -> &[Given] {
        &self.given
    }

    fn read(&self, file: &Candidate) -> io::Result<Bytes> {
        let file = &self.files[file.given.ok_or(io::ErrorKind::NotFound)?];
        Ok(Box::new(slice(file, 0.0, file.size())?))
    }
}

/// Answers [`crate::protocol::Request::ReadRecording`].
pub fn read(recording: &File, files: &[File], known: Option<usize>) -> Outcome {
    let describe = |file: &File| {
        Given::new(&file.name(), &slice(file, 0.0, Given::HEAD as f64).unwrap_or_default())
    };
    let dropped = Dropped { recording, files, given: files.iter().map(describe).collect() };
    if known.is_some_and(|known| !dropped.given[known..].iter().any(Given::has_names)) {
        return bare(Reply::Done);
    }
    match perf_data::read(&mut FileStream::new(recording), &dropped, Options { lines: true }) {
        Ok(read) => {
            let rejected = read
                .rejected
                .into_iter()
                .map(|file| (file.given, file.is_damaged, file.message))
                .collect();
            (
                Reply::Named(read.used, rejected),
                Loaded(vec![Labelled { label: recording.name(), profile: read.profile }])
                    .hand_over()
                    .1,
            )
        }
        Err(error) => bare(refusal(recording, &error)),
    }
}
