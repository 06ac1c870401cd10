//! Makes [`Pair`]s of files that arrive over time, in any order.

use crate::Pair;
use crate::gmon::{Fault, Part};

/// The files that wait for their counterpart. `F` is however the caller holds a file.
#[derive(Debug)]
pub struct Pairing<F> {
    files: Pair<F>,
    /// Whether the programs have already given a profile. They are kept for further gmon files.
    programs_used: bool,
    /// Why the last pair was refused. Its files are kept only until others of their kind arrive.
    fault: Option<Fault>,
    /// A program that gave a profile, and has been rebuilt or does not fit the gmon files that came next.
    outdated: Vec<F>,
}

impl<F> Default for Pairing<F> {
    fn default() -> Self {
        Self { files: Pair::default(), programs_used: false, fault: None, outdated: Vec::new() }
    }
}

impl<F> Pairing<F> {
    /// Takes files that arrived together. If that completes a pair, the caller reads it, and then
    /// calls [`Pairing::succeeded`] or [`Pairing::failed`].
    pub fn add(&mut self, parts: Vec<(Part, F)>) -> Option<&Pair<F>> {
        let [has_program, has_counts] =
            [Part::Program, Part::Counts].map(|kind| parts.iter().any(|(part, _)| *part == kind));
        let fault = self.fault.take_if(|_| !parts.is_empty());
        if has_program && (has_counts || fault != Some(Fault::Stripped)) {
            (self.files.programs, self.programs_used, self.outdated) =
                (Vec::new(), false, Vec::new());
        }
        if has_counts && (has_program || fault.is_some()) {
            self.files.counts.clear();
        }
        self.files.extend(parts);
        Some(&self.files).filter(|files| {
            !files.programs.is_empty() && !files.counts.is_empty() && self.fault.is_none()
        })
    }

    /// Records that the pair gave a profile, and forgets its gmon files.
    pub fn succeeded(&mut self) {
        (self.files.counts, self.programs_used) = (Vec::new(), true);
    }

    /// Records that the pair was refused, and returns whether to show the error. It is not shown if the program
    /// was only left over from an earlier pair, since the right executable may be yet to come.
    pub fn failed(&mut self, fault: Fault) -> bool {
        if self.programs_used && fault != Fault::Counts {
            (self.outdated, self.programs_used) = (std::mem::take(&mut self.files.programs), false);
            return false;
        }
        match fault {
            Fault::Counts => self.files.counts.clear(),
            Fault::Program => self.files.programs.clear(),
            Fault::Mismatch | Fault::Stripped => {}
        }
        self.fault = Some(fault);
        true
    }

    /// Whether gmon files are waiting for their program.
    pub fn lacks_program(&self) -> bool {
        !self.files.counts.is_empty()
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
        let [programs, counts, outdated] =
            [&self.files.programs, &self.files.counts, &self.outdated]
                .map(|files| files.iter().map(&name).collect::<Vec<_>>().join(", "));
        Some(match (self.files.programs.is_empty(), self.files.counts.is_empty()) {
            (true, true) => return None,
            (true, _) if !self.outdated.is_empty() => format!(
                "Now open the executable that wrote {counts}. If that is {outdated}, it has been rebuilt, so open the new one."
            ),
            (true, _) => format!(
                "Now open the executable that wrote {counts}. A gmon file holds addresses, but no names."
            ),
            (_, true) if self.programs_used => return None,
            (_, true) => format!(
                "Now open the gmon.out that {programs} wrote, or a perf.data of it. Several gmon files are added up."
            ),
            _ if self.fault == Some(Fault::Stripped) => {
                format!("Now open the debug file of {programs}.")
            }
            _ => format!(
                "Now open the executable that wrote {counts}, or a gmon.out that {programs} wrote."
            ),
        })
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
        assert!(!pairing.failed(Fault::Mismatch));
        assert!(request(&pairing).contains("If that is app, it has been rebuilt"));
        assert_eq!(add(&mut pairing, &["other"]).unwrap(), "other b.gmon");
        assert!(pairing.failed(Fault::Mismatch));
    }

    #[test]
    fn after_a_mismatch_either_file_can_be_replaced_and_neither_is_added_to() {
        for (next, pair) in [("new.gmon", "app new.gmon"), ("old", "old old.gmon")] {
            let mut pairing = Pairing::default();
            add(&mut pairing, &["app", "old.gmon"]);
            assert!(pairing.failed(Fault::Mismatch));
            assert_eq!(add(&mut pairing, &[]), None);
            assert_eq!(add(&mut pairing, &[next]).unwrap(), pair);
        }
    }

    #[test]
    fn a_stripped_program_waits_for_its_debug_file() {
        let mut pairing = Pairing::default();
        add(&mut pairing, &["app", "a.gmon"]);
        assert!(pairing.failed(Fault::Stripped));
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
