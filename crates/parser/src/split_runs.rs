//! Finds the files that are parts of one run, as callgrind writes for each thread or dump.

use crate::formats::callgrind::{HEADER_BYTES, PartId};

/// The files of one run, which are to be read as if they were joined end to end.
#[derive(Debug, PartialEq)]
pub struct SplitRun<F> {
    /// What to call them together.
    pub name: String,
    /// The files. Most runs have just one.
    pub files: Vec<F>,
}

impl<F> SplitRun<F> {
    /// How much of the start of each file [`SplitRun::group`] needs.
    pub const HEAD: usize = HEADER_BYTES;

    /// Groups files that arrived together. Each comes with its name and its head, unless reading that
    /// would use it up.
    pub fn group(files: impl IntoIterator<Item = (F, String, Option<Vec<u8>>)>) -> Vec<Self> {
        let mut runs: Vec<(Self, Vec<PartId>, bool)> = Vec::new();
        for (file, name, head) in files {
            let id = PartId::of(head.as_deref().unwrap_or_default());
            match runs.iter_mut().find(|(_, earlier, _)| id.continues(earlier.iter())) {
                Some((run, earlier, _)) => {
                    run.files.push(file);
                    earlier.push(id);
                }
                None => runs.push((
                    Self { name, files: vec![file] },
                    vec![id],
                    head.is_some_and(|head| head.is_empty()),
                )),
            }
        }
        // Beside `callgrind.out.7-01` and `callgrind.out.7-02` lies an empty `callgrind.out.7`.
        let split: Vec<String> = runs
            .iter()
            .filter(|(_, ids, _)| ids[0] != PartId::default())
            .map(|(run, ..)| run.name.clone())
            .collect();
        let is_stem = |stem: &str| {
            split.iter().any(|name| {
                name.strip_prefix(stem).is_some_and(|rest| rest.starts_with(['-', '.']))
            })
        };
        runs.retain(|(run, _, is_empty)| !is_empty || !is_stem(&run.name));
        let named = |(run, ..): (Self, _, _)| match run.files.len() {
            1 => run,
            files => Self { name: format!("{} and {} more", run.name, files - 1), ..run },
        };
        runs.into_iter().map(named).collect()
    }
}
