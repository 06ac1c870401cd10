//! Reads files into profiles.

use std::io::{self, Read};

use callsight_analysis::file_name;
use callsight_parser::Error;
use callsight_parser::gmon::{self, Part};
use callsight_profile::{Profile, labels, may_be_mangled};
use js_sys::{Array, Date, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{File, FileReaderSync, MessageChannel};

use super::{Outcome, send};
use crate::protocol::{Reply, Summary, to_buffer};

/// Each slice costs a round trip to the browser.
const SLICE_BYTES: f64 = (16 << 20) as f64;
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

            discard(&self.slice);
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

/// Frees a slice now, by sending it nowhere. The collector would let a dozen pile up first.
fn discard(slice: &Uint8Array) -> Option<()> {
    let channel = MessageChannel::new().ok()?;
    channel.port2().close();
    channel
        .port1()
        .post_message_with_transferable(&JsValue::NULL, &Array::of1(&slice.buffer()))
        .ok()?;
    channel.port1().close();
    Some(())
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

/// Profiles, and the name of what they were read from.
pub struct Loaded {
    name: String,
    pub profiles: Vec<Profile>,
}

type Parse = fn(&mut dyn Read) -> Result<Vec<Profile>, Error>;

pub fn read(file: &File, parse: Parse) -> Result<Loaded, Reply> {
    let mut stream = FileStream::new(file);
    let head = stream.rest().map(|slice| slice.subarray(0, Part::HEAD as u32).to_vec());
    if let Some(part) = head.ok().and_then(|head| Part::of(&head, file.size() as u64)) {
        return Err(Reply::Part(part));
    }
    let profiles = parse(&mut stream).map_err(|error| refusal(file, &error))?;
    Ok(Loaded { name: file.name(), profiles })
}

pub fn read_pair(files: &[File], programs: usize) -> Result<Loaded, Reply> {
    let mut contents = Vec::new();
    for file in files {
        let mut bytes = Vec::with_capacity(file.size() as usize);
        FileStream::new(file)
            .read_to_end(&mut bytes)
            .map_err(|error| refusal(file, &error.into()))?;
        contents.push((file.name(), bytes));
    }
    let parts: Vec<_> = contents.iter().map(|(name, bytes)| gmon::File { name, bytes }).collect();
    let (programs, counts) = parts.split_at(programs);
    let profile =
        gmon::read(programs, counts, gmon::Options { lines: true }).map_err(|refusal| {
            Reply::Unpaired(refusal.to_string(), refusal.blames(), refusal.needs_symbols())
        })?;
    let counts = match counts {
        [only] => only.name.to_owned(),
        several => format!("{} runs", several.len()),
    };
    let name = format!("{} + {counts}", profile.title.as_deref().unwrap_or("program"));
    Ok(Loaded { name, profiles: vec![profile] })
}

fn refusal(file: &File, error: &Error) -> Reply {
    let message = format!("{}: {error}", file.name());
    match error {
        Error::Uncommon => Reply::Uncommon,
        Error::Unknown => Reply::NoProfile(message),
        _ => Reply::Failed(message),
    }
}

impl Loaded {
    /// The start of what is attached to [`Reply::Loaded`].
    pub fn describe(&self) -> Array {
        Array::of2(&self.summaries(), &self.mangled_names())
    }

    fn mangled_names(&self) -> JsValue {
        let functions = self.profiles.iter().map(|profile| &profile.functions);
        let names = functions.flat_map(|functions| functions.ids().map(|id| functions.name(id)));
        let mut mangled: Vec<&str> = names.filter(|name| may_be_mangled(name)).collect();
        mangled.sort_unstable();
        if mangled.is_empty() { JsValue::NULL } else { to_buffer(&mangled) }
    }

    fn summaries(&self) -> JsValue {
        let summary = |(label, profile): (String, &Profile)| {
            let mut is_listed = Vec::new();
            let files = profile.lines.lines.runs().map(|(line, _)| line.file).filter(|file| {
                is_listed.resize(is_listed.len().max(file.0 as usize + 1), false);
                !std::mem::replace(&mut is_listed[file.0 as usize], true)
            });
            Summary {
                label,
                threads: profile.stacks().map_or(0, |stacks| stacks.threads.len() as u32),
                source_names: files
                    .map(|file| file_name(profile.functions.place(file)).to_owned())
                    .collect(),
            }
        };
        to_buffer(
            &labels(&self.name, &self.profiles)
                .into_iter()
                .zip(&self.profiles)
                .map(summary)
                .collect::<Vec<_>>(),
        )
    }

    pub fn hand_over(self) -> Outcome {
        let attachment = self.describe();
        attachment.push(&to_buffer(&self.profiles));
        (Reply::Loaded, attachment.into())
    }
}
