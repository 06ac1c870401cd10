//! What the page knows of an open profile. The profile itself is in the store.

use std::rc::Rc;

use callsight_analysis::{Pattern, ProfileId, Transform, printable};
use web_sys::File;

use crate::protocol::Summary;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Opened {
    pub id: ProfileId,
    pub label: String,
    pub threads: u32,
    /// Whether it was fetched from one of the link's URLs.
    pub is_linked: bool,
    /// Whether it has machine code.
    pub has_code: bool,
    pub sources: Rc<Vec<SourceFile>>,
    /// The search and the transforms that it had when another profile was shown in its place.
    pub(super) filters: (Pattern, Vec<Transform>),
}

/// How sure it is that a file is the source code which was built. The better fits come later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It has the name, but its folders disagree or leave it open.
    Elsewhere,
    /// Its checksum differs.
    OtherVersion,
    /// It was written after the profile.
    Newer,
    Likely,
    /// Its checksum agrees.
    Certain,
}

/// The file that the user gave for a path of the profile.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceFile {
    pub path: String,
    pub file: File,
    pub fit: Fit,
}

impl SourceFile {
    /// The file, unless heat would land on the wrong code.
    pub fn shown(&self) -> Option<&File> {
        (self.fit >= Fit::Newer).then_some(&self.file)
    }
}

impl Opened {
    pub fn new(id: ProfileId, Summary { label, threads, has_code, .. }: Summary) -> Self {
        Self { id, label: printable(&label).into_owned(), threads, has_code, ..Self::default() }
    }

    /// Takes source files. One replaces a better fit only if the user gave it by itself, and it may be right.
    pub(super) fn add_sources(&mut self, new: Vec<SourceFile>) {
        let sources = Rc::make_mut(&mut self.sources);
        for new in new {
            let is_singled_out = new.shown().is_some() && !new.file.name().contains('/');
            match sources.binary_search_by(|old| old.path.cmp(&new.path)) {
                Ok(at) if new.fit >= sources[at].fit || is_singled_out => sources[at] = new,
                Ok(_) => {}
                Err(at) => sources.insert(at, new),
            }
        }
    }

    /// The start of the name of a file that is exported from it: its label, without folders and the endings of formats.
    pub fn stem(&self) -> String {
        const ENDINGS: &str = "txt log gz zst zip json callsight folded cpuprofile pb html ipynb";
        let (name, run) = self
            .label
            .split_once(", run ")
            .map_or((&*self.label, None), |(name, rest)| (name, rest.split(':').next()));
        let name = callsight_analysis::file_name(name.split(" with ").next().unwrap_or(name));
        let (mut stem, copy) = name.split_at(name.rfind(" (").unwrap_or(name.len()));
        while let Some((start, _)) = stem.rsplit_once('.').filter(|(start, ending)| {
            !start.is_empty() && ENDINGS.split(' ').any(|known| known == *ending)
        }) {
            stem = start;
        }
        [stem, &run.map(|run| format!("-run-{run}")).unwrap_or_default(), copy].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::Opened;

    #[test]
    fn an_export_keeps_the_dots_of_a_name() {
        for (label, stem) in [
            ("solver-1.2.3.txt.gz", "solver-1.2.3"),
            ("build/callgrind.out.4711", "callgrind.out.4711"),
            ("app-2.0 with build/gmon.out", "app-2.0"),
            ("my runs.txt, run 2: -O2", "my runs-run-2"),
            ("run.txt (2)", "run (2)"),
        ] {
            assert_eq!(Opened { label: label.to_owned(), ..Opened::default() }.stem(), stem);
        }
    }
}
