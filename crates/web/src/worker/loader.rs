//! Reads files into profiles. A loader is thrown away afterwards, and its memory with it.

use std::io::{self, Read};

use callsight_analysis::file_name;
use callsight_parser::Error;
use callsight_parser::gmon::{self, Part};
use callsight_profile::{Profile, labels};
use js_sys::{Array, Date, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{File, FileReaderSync};

use super::{Outcome, bare, send};
use crate::protocol::{Reply, Summary, to_buffer};

const SLICE_BYTES: f64 = (4 << 20) as f64;
const PROGRESS_MILLISECONDS: f64 = 100.0;

/// Reads a file in slices, and reports progress.
struct FileStream<'a> {
    file: &'a File,
    /// Where `slice` ends in the file.
    offset: f64,
    slice: Uint8Array,
    taken: u32,
    reported_at: f64,
}

impl<'a> FileStream<'a> {
    fn new(file: &'a File) -> Self {
        Self {
            file,
            offset: 0.0,
            slice: Uint8Array::new_with_length(0),
            taken: 0,
            reported_at: Date::now(),
        }
    }

    /// What is left of the current slice, or the next. Empty at the end of the file.
    fn rest(&mut self) -> io::Result<Uint8Array> {
        if self.taken == self.slice.length() && self.offset < self.file.size() {
            if Date::now() > self.reported_at + PROGRESS_MILLISECONDS {
                self.reported_at = Date::now();
                send(&Reply::Progress(self.offset), &JsValue::NULL);
            }
            let end = self.file.size().min(self.offset + SLICE_BYTES);
            let slice = self.file.slice_with_f64_and_f64(self.offset, end);
            let bytes = slice.and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice));
            let reason =
                |error: JsValue| String::from(error.unchecked_into::<js_sys::Error>().name());
            let bytes = bytes.map_err(|error| io::Error::other(reason(error)))?;
            (self.slice, self.taken, self.offset) = (Uint8Array::new(&bytes), 0, end);
        }
        Ok(self.slice.subarray(self.taken, self.slice.length()))
    }
}

impl Read for FileStream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.rest()?.subarray(0, buffer.len() as u32);
        let length = bytes.length();
        bytes.copy_to(&mut buffer[..length as usize]);
        self.taken += length;
        Ok(length as usize)
    }
}

pub fn read(file: &File, parse: fn(&mut dyn Read) -> Result<Vec<Profile>, Error>) -> Outcome {
    let mut stream = FileStream::new(file);
    let head = stream.rest().map(|slice| slice.subarray(0, Part::HEAD as u32).to_vec());
    if let Some(part) = head.ok().and_then(|head| Part::of(&head, file.size() as u64)) {
        return bare(Reply::Part(part));
    }
    match parse(&mut stream) {
        Ok(profiles) => loaded(&file.name(), &profiles),
        Err(Error::Uncommon) => bare(Reply::Uncommon),
        Err(error @ Error::Unknown) => bare(Reply::NoProfile(format!("{}: {error}", file.name()))),
        Err(error) => failed(file, &error),
    }
}

pub fn read_pair(files: &[File], programs: usize) -> Outcome {
    let mut contents = Vec::new();
    for file in files {
        let mut bytes = Vec::with_capacity(file.size() as usize);
        if let Err(error) = FileStream::new(file).read_to_end(&mut bytes) {
            return failed(file, &error.into());
        }
        contents.push((file.name(), bytes));
    }
    let parts: Vec<_> = contents.iter().map(|(name, bytes)| gmon::File { name, bytes }).collect();
    let (programs, counts) = parts.split_at(programs);
    match gmon::read(programs, counts, gmon::Options { lines: true }) {
        Ok(profile) => {
            let counts = match counts {
                [only] => only.name.to_owned(),
                several => format!("{} runs", several.len()),
            };
            loaded(
                &format!("{} + {counts}", profile.title.as_deref().unwrap_or("program")),
                &[profile],
            )
        }
        Err(refusal) => {
            bare(Reply::Unpaired(refusal.to_string(), refusal.blames(), refusal.needs_symbols()))
        }
    }
}

fn failed(file: &File, error: &Error) -> Outcome {
    bare(Reply::Failed(format!("{}: {error}", file.name())))
}

fn loaded(name: &str, profiles: &[Profile]) -> Outcome {
    let summary = |(label, profile): (String, &Profile)| {
        let mut files: Vec<_> = profile.lines.lines.iter().map(|line| line.file).collect();
        files.dedup();
        let files: std::collections::BTreeSet<_> = files.into_iter().collect();
        Summary {
            label,
            threads: profile.stacks().map_or(0, |stacks| stacks.threads.len() as u32),
            source_names: files
                .iter()
                .map(|&file| file_name(profile.functions.place(file)).to_owned())
                .collect(),
        }
    };
    let summaries: Vec<_> = labels(name, profiles).into_iter().zip(profiles).map(summary).collect();
    (Reply::Loaded, Array::of2(&to_buffer(&summaries), &to_buffer(&profiles)).into())
}
