//! Reads a recording with some of the fixtures as its binaries. The views' tests and a fuzz target use it too.

use std::io;

use callsight_parser::perf_data::{self, Bytes, Candidate, Files, Given, Recording};
use callsight_parser::{Error, gmon};

pub fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../tests/fixtures/perf-data/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

pub struct Dropped {
    recording: Vec<u8>,
    given: Vec<Given>,
    contents: Vec<Vec<u8>>,
}

impl Dropped {
    pub fn new(recording: Vec<u8>, fixtures: &[&str]) -> Self {
        let alone = Self { recording, given: Vec::new(), contents: Vec::new() };
        fixtures.iter().fold(alone, |dropped, name| dropped.with(name, bytes(name)))
    }

    pub fn with(mut self, name: &str, content: Vec<u8>) -> Self {
        self.given.push(Given::new(name, &content[..content.len().min(Given::HEAD)]));
        self.contents.push(content);
        self
    }

    pub fn read(&self) -> Result<Recording, Error> {
        perf_data::read(&mut &self.recording[..], self, gmon::Options { lines: true })
    }
}

impl Files for Dropped {
    fn recording_from(&self, offset: u64) -> Option<Vec<u8>> {
        Some(self.recording.get(offset as usize..).unwrap_or_default().to_vec())
    }

    fn given(&self) -> &[Given] {
        &self.given
    }

    fn read(&self, file: &Candidate) -> io::Result<Bytes> {
        Ok(Box::new(self.contents[file.given.unwrap()].clone()))
    }
}
