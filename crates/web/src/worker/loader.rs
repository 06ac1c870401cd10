//! Reads files into profiles.

use std::io::{self, Read};

use callsight_parser::gmon::Options;
use callsight_parser::perf_data::Bytes;
use callsight_parser::{Content, Error, Labelled, Pair, PartFile};
use callsight_profile::Profile;
use js_sys::{Array, Date, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::File;

use super::{Outcome, host, send};
use crate::protocol::{Reply, SourcePath, Summary, to_buffer};

const PROGRESS_MILLISECONDS: f64 = 100.0;

/// Reads a file, and reports progress. Only one can be in use at a time.
pub struct FileStream {
    /// What is left of the last chunk.
    chunk: Uint8Array,
    read: f64,
    size: f64,
    reported_at: f64,
}

impl FileStream {
    pub fn new(file: &File) -> Self {
        host::open_file(file);
        Self {
            chunk: Uint8Array::new_with_length(0),
            read: 0.0,
            size: file.size(),
            reported_at: Date::now(),
        }
    }

    fn next_chunk(&mut self) -> io::Result<()> {
        if Date::now() > self.reported_at + PROGRESS_MILLISECONDS {
            self.reported_at = Date::now();
            send(&Reply::Progress(self.read), &JsValue::NULL);
        }
        host::await_chunk();
        let reason =
            |error: JsValue| String::from(error.unchecked_into::<js_sys::Error>().message());
        self.chunk =
            host::take_chunk().dyn_into().map_err(|error| io::Error::other(reason(error)))?;
        self.read += f64::from(self.chunk.length());
        Ok(())
    }
}

impl Read for FileStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.length() == 0 && self.read < self.size {
            self.next_chunk()?;
        }
        let length = self.chunk.length().min(buffer.len() as u32);
        self.chunk.subarray(0, length).copy_to(&mut buffer[..length as usize]);
        self.chunk = self.chunk.subarray(length, self.chunk.length());
        Ok(length as usize)
    }
}

/// The profiles that were read from one input.
pub struct Loaded(pub Vec<Labelled>);

pub fn read(file: &File) -> Result<Loaded, Reply> {
    match callsight_parser::open(&file.name(), FileStream::new(file), file.size() as u64) {
        Ok(Content::Profiles(profiles)) => Ok(Loaded(profiles)),
        Ok(Content::Part(part, _)) => Err(Reply::Part(part)),
        Ok(Content::Recording(_)) => Err(Reply::Recording),
        Ok(Content::Archive(_)) => Err(Reply::Archive),
        Ok(Content::Symbols) => Err(Reply::Symbols),
        Err(error) => Err(refusal(file, &error)),
    }
}

/// The whole content of a file.
pub fn read_whole(file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(file.size() as usize);
    FileStream::new(file).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Part of a file. It can be read while another file is being streamed.
pub fn slice(file: &File, start: f64, end: f64) -> io::Result<Vec<u8>> {
    let read = host::read_slice(file, start, end);
    read.map(|bytes| bytes.to_vec())
        .map_err(|error| io::Error::other(String::from(error.message())))
}

/// A gmon file or a program.
struct Half<'a>(&'a File);

impl PartFile for Half<'_> {
    fn name(&self) -> String {
        self.0.name()
    }

    fn read(&self) -> io::Result<Bytes> {
        // All that a browser says of a file that has changed on disk is "network error".
        Ok(Box::new(read_whole(self.0).map_err(|_| io::Error::other("it is no longer as it was"))?))
    }

    fn modified(&self) -> Option<f64> {
        crate::host::modified(self.0)
    }
}

pub fn read_pair(files: &[File], programs: usize) -> Result<Loaded, Reply> {
    let [programs, counts] =
        [&files[..programs], &files[programs..]].map(|files| files.iter().map(Half).collect());
    match (Pair { programs, counts }).read(Options { lines: true }) {
        Ok(profile) => Ok(Loaded(vec![profile])),
        Err(refusal) => Err(Reply::Unpaired(refusal.to_string(), refusal.fault())),
    }
}

pub fn refusal(file: &File, error: &Error) -> Reply {
    let message = format!("{}: {error}", file.name());
    match error {
        Error::Unknown => Reply::NoProfile(message),
        _ => Reply::Failed(message),
    }
}

impl Loaded {
    /// Starts the attachment of [`Reply::Loaded`]: an array that holds the profiles' summaries.
    pub fn describe(&self) -> Array {
        Array::of1(&self.summaries())
    }

    fn summaries(&self) -> JsValue {
        let source_path = |(path, checksum): (&str, Option<&str>)| SourcePath {
            path: path.to_owned(),
            checksum: checksum.map(str::to_owned),
        };
        let summary = |Labelled { label, profile }: &Labelled| Summary {
            label: label.clone(),
            has_code: !profile.code.is_empty(),
            threads: profile.threads().len() as u32,
            source_paths: profile.source_files().map(source_path).collect(),
        };
        to_buffer(&self.0.iter().map(summary).collect::<Vec<_>>())
    }

    pub fn into_profiles(self) -> Vec<Profile> {
        self.0.into_iter().map(|labelled| labelled.profile).collect()
    }

    /// Makes the reply that carries the summaries and the profiles, for the page to pass to the
    /// store.
    pub fn hand_over(self) -> Outcome {
        let attachment = self.describe();
        attachment.push(&to_buffer(&self.into_profiles()));
        (Reply::Loaded, attachment.into())
    }
}
