//! Lists the files of a folder or of a zip file.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use callsight_parser::Error;
use callsight_parser::folder::{self, Kind, Plan};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::files::Input;

/// The regular files under a folder, but for hidden ones.
pub fn walk(folder: &Path) -> Vec<Input> {
    let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    });
    entries
        .flatten()
        .filter(|entry| entry.path().is_file())
        .map(|entry| Input::new(entry.path()))
        .collect()
}

/// Unpacks the zip file `name` into `into`. The files get numbers for names, so that none can land elsewhere.
pub fn unzip(name: &str, archive: impl Read + Seek, into: &TempDir) -> Result<Vec<Input>, Error> {
    let mut files = Vec::new();
    folder::unzip(BufReader::new(archive), &mut |member, content| {
        let path = into.path().join(files.len().to_string());
        let mut file = File::create(&path)?;
        io::copy(content, &mut file)?;
        // The order of unpacking says nothing about which file is newer.
        file.set_modified(std::time::UNIX_EPOCH)?;
        files.push(Input { name: format!("{name}/{member}"), path: Some(path), held: None });
        Ok(())
    })?;
    Ok(files)
}

pub fn plan(files: &[Input]) -> Plan<Input> {
    let described = |file: &Input| {
        Some((
            file.name.clone(),
            Kind::of(&file.name, &file.head(folder::HEAD)?, file.length())?,
            file.clone(),
        ))
    };
    Plan::new(
        files
            .iter()
            .filter(|file| folder::is_worth_a_look(&file.name))
            .filter_map(described)
            .collect(),
    )
}
