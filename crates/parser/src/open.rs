//! Opens the files that a user gives, and works out which of them belong together.
//!
//! Most files hold whole profiles. A gmon file holds only addresses, and makes a profile together
//! with the executable that wrote it.

use std::io::Read;

use callsight_profile::Profile;

use crate::gmon::{self, File, Options, Part, Refusal};
use crate::io::packed::unpacked_head;
use crate::{Error, perf_data, read};

/// A profile, and what to call it.
pub struct Labelled {
    /// The name of its file, and which run it is if the file holds several.
    pub label: String,
    /// The profile.
    pub profile: Profile,
}

/// What a file turned out to be.
pub enum Content {
    /// It holds profiles, and has been read to its end.
    Profiles(Vec<Labelled>),
    /// It is half of a [`Pair`]. Only these first bytes have been read.
    Part(Part, Vec<u8>),
    /// It is for [`perf_data::read`]. Only these first bytes have been read.
    Recording(Vec<u8>),
    /// It is a list of symbols, which names the addresses of a recording.
    Symbols,
}

/// Reads the file `name`, whose length is `length`, or 0 if that is not known.
pub fn open(name: &str, mut input: impl Read, length: u64) -> Result<Content, Error> {
    let mut head = Vec::with_capacity(Part::HEAD);
    input.by_ref().take(Part::HEAD as u64).read_to_end(&mut head)?;
    if let Some(part) = Part::of(&head, length.max(head.len() as u64)) {
        return Ok(Content::Part(part, head));
    }
    if perf_data::claims(&unpacked_head(&head)) {
        return Ok(Content::Recording(head));
    } else if perf_data::names_addresses(name, &head) {
        return Ok(Content::Symbols);
    }
    let profiles = read(head.chain(input))?;
    let is_alone = profiles.len() == 1;
    let labelled = |(profile, number): (Profile, usize)| {
        let label = match &profile.title {
            _ if is_alone => name.to_owned(),
            Some(title) => format!("{name}, run {number}: {title}"),
            None => format!("{name}, run {number}"),
        };
        Labelled { label, profile }
    };
    Ok(Content::Profiles(profiles.into_iter().zip(1..).map(labelled).collect()))
}

/// Gmon files and their program. `F` is however the caller holds a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair<F> {
    /// The executable, its debug file, or both.
    pub programs: Vec<F>,
    /// The gmon files.
    pub counts: Vec<F>,
}

impl<F> Default for Pair<F> {
    fn default() -> Self {
        Self { programs: Vec::new(), counts: Vec::new() }
    }
}

impl<F> Extend<(Part, F)> for Pair<F> {
    fn extend<I: IntoIterator<Item = (Part, F)>>(&mut self, parts: I) {
        for (part, file) in parts {
            if part == Part::Program { &mut self.programs } else { &mut self.counts }.push(file);
        }
    }
}

impl<F: AsRef<[u8]>> Pair<(String, F)> {
    /// The profile of files that are each held as a name and its content.
    pub fn read(&self, options: Options) -> Result<Labelled, Refusal> {
        let [programs, counts] = [&self.programs, &self.counts].map(|files| {
            files
                .iter()
                .map(|(name, bytes)| File { name, bytes: bytes.as_ref() })
                .collect::<Vec<_>>()
        });
        let profile = gmon::read(&programs, &counts, options)?;
        let program = profile.title.as_deref().unwrap_or_default();
        let label = match &counts[..] {
            [only] => format!("{program} with {}", only.name),
            several => format!("{program} with {} gmon files", several.len()),
        };
        Ok(Labelled { label, profile })
    }
}

/// Makes [`Pair`]s of files that arrive over time, in any order.
#[derive(Debug)]
pub struct Pairing<F> {
    files: Pair<F>,
    /// Whether the programs have already given a profile. They are kept for further gmon files.
    programs_used: bool,
    /// The program is stripped, so the next one to arrive is taken as its debug file.
    needs_symbols: bool,
}

impl<F> Default for Pairing<F> {
    fn default() -> Self {
        Self { files: Pair::default(), programs_used: false, needs_symbols: false }
    }
}

impl<F> Pairing<F> {
    /// Takes files that arrived together. If that completes a pair, the caller reads it, and then
    /// calls [`Pairing::succeeded`] or [`Pairing::failed`].
    pub fn add(&mut self, parts: Vec<(Part, F)>) -> Option<&Pair<F>> {
        let has = |kind: Part| parts.iter().any(|(part, _)| *part == kind);
        let is_whole = has(Part::Program) && has(Part::Counts);
        if has(Part::Program) && (is_whole || !self.needs_symbols) {
            (self.files.programs, self.programs_used) = (Vec::new(), false);
        }
        if is_whole {
            self.files.counts.clear();
        }
        self.needs_symbols = false;
        self.files.extend(parts);
        Some(&self.files).filter(|files| !files.programs.is_empty() && !files.counts.is_empty())
    }

    /// Records that the pair gave a profile, and forgets its gmon files.
    pub fn succeeded(&mut self) {
        (self.files.counts, self.programs_used) = (Vec::new(), true);
    }

    /// Records that the pair was refused, given [`Refusal::blames`] and [`Refusal::needs_symbols`].
    /// Returns whether to show the error. It is not shown if the program was only left over from an
    /// earlier pair, since the right executable may be yet to come.
    pub fn failed(&mut self, blamed: Part, needs_symbols: bool) -> bool {
        self.needs_symbols = needs_symbols;
        match blamed {
            Part::Counts => self.files.counts.clear(),
            Part::Program if needs_symbols => {}
            Part::Program => self.files.programs.clear(),
        }
        !(self.programs_used && blamed == Part::Program)
    }

    /// Takes the programs that no gmon file is waiting for, since a perf recording has come for them.
    pub fn take_programs(&mut self) -> Vec<F> {
        if self.files.counts.is_empty() && !self.programs_used {
            std::mem::take(&mut self.files.programs)
        } else {
            Vec::new()
        }
    }

    /// What to ask the user for, if anything is missing.
    pub fn request(&self, name: impl Fn(&F) -> String) -> Option<String> {
        let names = |files: &[F]| files.iter().map(&name).collect::<Vec<_>>().join(", ");
        match (&self.files.programs[..], &self.files.counts[..]) {
            ([], []) => None,
            ([], counts) => Some(format!(
                "Now open the executable that wrote {}. A gmon file holds addresses, but no names.",
                names(counts)
            )),
            (_, []) if self.programs_used => None,
            (programs, []) => Some(format!(
                "Now open the gmon.out that {} wrote, or a perf.data of it. Several gmon files are added up.",
                names(programs)
            )),
            (programs, _) => Some(format!("Now open the debug file of {}.", names(programs))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds files and returns the pair that they complete. Those named `*.gmon` are gmon files.
    fn add(pairing: &mut Pairing<&'static str>, names: &[&'static str]) -> Option<String> {
        let part = |name: &str| if name.ends_with(".gmon") { Part::Counts } else { Part::Program };
        let pair = pairing.add(names.iter().map(|&name| (part(name), name)).collect())?;
        Some([&pair.programs[..], &pair.counts].concat().join(" "))
    }

    fn request(pairing: &Pairing<&str>) -> String {
        pairing.request(ToString::to_string).unwrap_or_default()
    }

    #[test]
    fn either_half_may_come_first() {
        for (first, second, asked) in [
            ("app", "a.gmon", "the gmon.out that app"),
            ("a.gmon", "app", "executable that wrote a.gmon"),
        ] {
            let mut pairing = Pairing::default();
            assert_eq!(add(&mut pairing, &[first]), None);
            assert!(request(&pairing).contains(asked));
            assert_eq!(add(&mut pairing, &[second]).unwrap(), "app a.gmon");
        }
    }

    #[test]
    fn a_program_is_kept_for_its_next_run_until_a_run_of_another_arrives() {
        let mut pairing = Pairing::default();
        add(&mut pairing, &["a.gmon", "app"]);
        pairing.succeeded();
        assert_eq!(request(&pairing), "");
        assert_eq!(add(&mut pairing, &["b.gmon"]).unwrap(), "app b.gmon");
        assert!(!pairing.failed(Part::Program, false));
        assert_eq!(add(&mut pairing, &["other"]).unwrap(), "other b.gmon");
        assert!(pairing.failed(Part::Program, false));
    }

    #[test]
    fn a_stripped_program_waits_for_its_debug_file() {
        let mut pairing = Pairing::default();
        add(&mut pairing, &["app", "a.gmon"]);
        assert!(pairing.failed(Part::Program, true));
        assert!(request(&pairing).contains("debug file of app"));
        assert_eq!(add(&mut pairing, &["app.debug"]).unwrap(), "app app.debug a.gmon");
    }

    #[test]
    fn a_whole_pair_replaces_what_was_waiting() {
        let mut pairing = Pairing::default();
        add(&mut pairing, &["old.gmon"]);
        assert_eq!(add(&mut pairing, &["app", "new.gmon"]).unwrap(), "app new.gmon");
    }
}
