//! A file that the user gave, by itself or in a folder.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::UNIX_EPOCH;

use callsight_parser::PartFile;
use callsight_parser::perf_data::Bytes;
use memmap2::Mmap;

#[derive(Clone)]
pub struct Input {
    pub name: String,
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    /// All of a pipe, which cannot be read twice.
    pub held: Option<Rc<[u8]>>,
}

impl Input {
    pub fn new(path: &Path) -> Self {
        match path.to_str() {
            Some("-") => Self { name: "standard input".to_owned(), path: None, held: None },
            _ => Self {
                name: path.to_string_lossy().into_owned(),
                path: Some(path.to_owned()),
                held: None,
            },
        }
    }

    /// Its path, if it is a regular file.
    pub fn regular(&self) -> Option<&Path> {
        self.path.as_deref().filter(|path| path.is_file())
    }

    pub fn length(&self) -> u64 {
        self.regular().and_then(|path| path.metadata().ok()).map_or(0, |about| about.len())
    }

    /// The start of a regular file.
    pub fn head(&self, length: usize) -> Option<Vec<u8>> {
        let mut head = Vec::new();
        File::open(self.regular()?).ok()?.take(length as u64).read_to_end(&mut head).ok()?;
        Some(head)
    }

    pub fn stream(&self) -> io::Result<Box<dyn Read>> {
        Ok(match &self.path {
            Some(path) => Box::new(File::open(path)?),
            None => Box::new(io::stdin().lock()),
        })
    }
}

impl PartFile for Input {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn read(&self) -> io::Result<Bytes> {
        if let Some(held) = &self.held {
            return Ok(Box::new(held.clone()));
        }
        let path = self.regular().ok_or(io::ErrorKind::NotFound)?;
        // Most of a program is never looked at.
        Ok(match map(&File::open(path)?) {
            Some(mapped) => Box::new(mapped),
            None => Box::new(fs::read(path)?),
        })
    }

    fn modified(&self) -> Option<f64> {
        Some(
            self.regular()?
                .metadata()
                .ok()?
                .modified()
                .ok()?
                .duration_since(UNIX_EPOCH)
                .ok()?
                .as_secs_f64(),
        )
    }
}

/// Maps a file into memory. Returns `None` for what cannot be mapped, such as a pipe.
#[allow(unsafe_code)]
pub fn map(file: &File) -> Option<Mmap> {
    // SAFETY: the bytes change only if the program is rewritten in place while it is being read.
    // Linkers replace the file instead.
    unsafe { Mmap::map(file) }.ok().filter(|mapped| !mapped.is_empty())
}
