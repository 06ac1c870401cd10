//! Brings gmon files and their executable together, in whichever order they arrive.

use callsight_parser::gmon::Part;
use web_sys::File;

use super::Engine;
use super::reading::Source;
use crate::protocol::Reply;
use crate::state::{Action, Opened};

#[derive(Default)]
pub(super) struct Pairing {
    programs: Vec<File>,
    counts: Vec<File>,
    /// The programs have made a profile, and are kept in case another of their runs arrives.
    programs_used: bool,
    /// The program is stripped, so the next one is its debug file.
    needs_symbols: bool,
}

impl Pairing {
    pub fn is_waiting(&self) -> bool {
        self.request().is_some()
    }

    fn add(&mut self, parts: Vec<(Part, File)>) {
        let has = |kind: Part| parts.iter().any(|(part, _)| *part == kind);
        let is_whole = has(Part::Program) && has(Part::Counts);
        if has(Part::Program) && (is_whole || !self.needs_symbols) {
            (self.programs, self.programs_used) = (Vec::new(), false);
        }
        if is_whole {
            self.counts.clear();
        }
        self.needs_symbols = false;
        for (part, file) in parts {
            if part == Part::Program { &mut self.programs } else { &mut self.counts }.push(file);
        }
    }

    /// What to ask the user for.
    fn request(&self) -> Option<String> {
        let names = |files: &[File]| files.iter().map(File::name).collect::<Vec<_>>().join(", ");
        match (&self.programs[..], &self.counts[..]) {
            ([], []) => None,
            ([], counts) => Some(format!(
                "Now open the executable that wrote {}. A gmon file holds addresses, but no names.",
                names(counts)
            )),
            (_, []) if self.programs_used => None,
            (programs, []) => Some(format!(
                "Now open the gmon.out that {} wrote. Several are added up.",
                names(programs)
            )),
            (programs, _) => Some(format!("Now open the debug file of {}.", names(programs))),
        }
    }
}

impl Engine {
    /// `None` if cancelled.
    pub(super) async fn pair(&self, parts: Vec<(Part, File)>) -> Option<Vec<Opened>> {
        let mut pairing = std::mem::take(&mut self.opening.borrow_mut().pairing);
        pairing.add(parts);
        self.dispatch.emit(Action::Awaiting(None));
        let mut opened = Vec::new();
        if !pairing.programs.is_empty() && !pairing.counts.is_empty() {
            let files = [&pairing.programs[..], &pairing.counts].concat();
            let source = Source { files, programs: pairing.programs.len() };
            let reading = self.read(&source).await?;
            match reading.reply {
                Reply::Unpaired(message, blamed, needs_symbols) => {
                    // A run of some other program is no mistake: its executable is yet to come.
                    if !(pairing.programs_used && blamed == Part::Program) {
                        self.alert(message);
                    }
                    pairing.needs_symbols = needs_symbols;
                    match blamed {
                        Part::Counts => pairing.counts.clear(),
                        Part::Program if needs_symbols => {}
                        Part::Program => pairing.programs.clear(),
                    }
                }
                _ => {
                    opened = self.accept(source, reading);
                    (pairing.counts, pairing.programs_used) = (Vec::new(), true);
                }
            }
        }
        self.dispatch.emit(Action::Awaiting(pairing.request()));
        self.opening.borrow_mut().pairing = pairing;
        Some(opened)
    }
}
