//! Reads the files named on the command line.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use callsight_profile::Profile;

use crate::failure::Failure;

/// A profile, and what to call it.
pub struct Input {
    pub label: String,
    pub profile: Profile,
}

/// `lines` says whether costs by source line will be used.
pub fn read(paths: &[PathBuf], _lines: bool) -> Result<Vec<Input>, Failure> {
    let mut inputs = Vec::new();
    for path in paths {
        let name =
            if path == Path::new("-") { "standard input".into() } else { path.to_string_lossy() };
        let profiles =
            read_file(path).map_err(|error| Failure::Input(format!("{name}: {error}")))?;
        let labels = callsight_profile::labels(&name, &profiles);
        inputs.extend(
            labels.into_iter().zip(profiles).map(|(label, profile)| Input { label, profile }),
        );
    }
    Ok(inputs)
}

fn read_file(path: &Path) -> Result<Vec<Profile>, callsight_parser::Error> {
    if path == Path::new("-") {
        callsight_parser::read(io::stdin().lock())
    } else {
        callsight_parser::read(File::open(path)?)
    }
}
