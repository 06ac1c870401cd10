//! Gmon files and their program. A gmon file holds only addresses, and makes a profile together with the
//! executable that wrote it.

use std::io;

use callsight_profile::{Problem, Profile};
use hashbrown::HashMap;

use crate::Labelled;
use crate::gmon::{self, Cause, Fault, File, Options, Part, Refusal};
use crate::io::packed;
use crate::perf_data::Bytes;

/// Files that were copied together can differ in age by this many seconds.
pub const SAME_AGE: f64 = 5.0;

/// A file that can be read whole.
pub trait PartFile {
    /// What to call it.
    fn name(&self) -> String;
    /// Its content.
    fn read(&self) -> io::Result<Bytes>;
    /// When it was last written, in seconds, if that is known.
    fn modified(&self) -> Option<f64>;
}

/// Gmon files and their program. `F` is however the caller holds a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair<F> {
    /// The executable, its debug file, or both. It can also be several executables, of which one wrote the files.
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

impl<F> Pair<F> {
    /// Divides files that are listed in order into runs, each a program with its gmon files or the reverse.
    pub fn in_turn(parts: Vec<(Part, F)>) -> Vec<Vec<(Part, F)>> {
        let mut runs: Vec<Vec<(Part, F)>> = Vec::new();
        let mut rest = parts.into_iter().peekable();
        while let Some((part, file)) = rest.next() {
            let mut alike = vec![(part, file)];
            alike.extend(std::iter::from_fn(|| rest.next_if(|next| next.0 == part)));
            match runs.last_mut().filter(|run| run[0].0 != part || rest.peek().is_none()) {
                Some(run) => run.append(&mut alike),
                None => runs.push(alike),
            }
        }
        runs
    }
}

impl<F: PartFile> Pair<F> {
    /// The profile of the files. A gmon file that is given twice counts once.
    pub fn read(&self, options: Options) -> Result<Labelled, Refusal> {
        let mut by_name: HashMap<String, Vec<&F>> = HashMap::new();
        let mut counts: Vec<&F> = self.counts.iter().collect();
        counts.retain(|&file| {
            let namesakes = by_name.entry(file.name()).or_default();
            let is_new = !namesakes.iter().any(|&other| are_same(file, other));
            namesakes.push(file);
            is_new
        });
        let read = |programs: &[F]| read_with(programs, &counts, options);
        let profile = read(
            self.programs
                .get(..if self.programs.len() > 2 { 1 } else { 2 })
                .unwrap_or(&self.programs),
        )
        .or_else(|refusal| {
            let may_be_another = self.programs.len() > 1 && refusal.fault() != Fault::Counts;
            self.programs
                .chunks(1)
                .filter(|_| may_be_another)
                .find_map(|program| read(program).ok())
                .ok_or(refusal)
        })?;
        let program = profile.title.as_deref().unwrap_or_default();
        let label = match counts[..] {
            [only] => format!("{program} with {}", only.name()),
            _ => format!("{program} with {} gmon files", counts.len()),
        };
        Ok(Labelled { label, profile })
    }
}

fn are_same<F: PartFile>(one: &F, other: &F) -> bool {
    let contents = || one.read().ok().zip(other.read().ok());
    one.modified() == other.modified()
        && contents().is_some_and(|(one, other)| (*one).as_ref() == (*other).as_ref())
}

fn read_with<F: PartFile>(
    programs: &[F],
    counts: &[&F],
    options: Options,
) -> Result<Profile, Refusal> {
    let contents =
        programs.iter().map(|file| content(file, Part::Program)).collect::<Result<Vec<_>, _>>()?;
    let files: Vec<_> =
        contents.iter().map(|(name, bytes)| File { name, bytes: (**bytes).as_ref() }).collect();
    // Gmon files can number thousands, so only one is held at a time.
    let mut profile = gmon::read_in_turn(
        &files,
        counts.iter().map(|file| content(*file, Part::Counts)),
        options,
    )?;
    let built = programs
        .iter()
        .filter_map(|file| Some((file.modified()?, file)))
        .min_by(|a, b| a.0.total_cmp(&b.0));
    if let Some((built, program)) = built
        && let Some(older) = counts
            .iter()
            .find(|file| file.modified().is_some_and(|written| written + SAME_AGE < built))
    {
        profile.problems.push(Problem::Outdated(format!(
            "{} was written after {}. Their addresses match, but if it has been rebuilt, this is a run of the build before. Run it again.",
            program.name(), older.name()
        )));
    }
    Ok(profile)
}

fn content(file: &impl PartFile, part: Part) -> Result<(String, Bytes), Refusal> {
    let name = file.name();
    let bytes = file.read().map_err(|error| Cause::Gone(part, error.to_string()).of(&name))?;
    let unpacked = packed::unpacked((*bytes).as_ref())
        .map_err(|error| Cause::Packing(part, error.to_string()).of(&name))?;
    Ok((name, unpacked.map_or(bytes, |unpacked| Box::new(unpacked))))
}
