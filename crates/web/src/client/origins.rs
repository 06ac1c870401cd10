//! Where each open profile came from, so that it can be read again after a crash.

use std::collections::BTreeMap;
use std::rc::Rc;

use callsight_analysis::{ProfileId, file_name};
use callsight_parser::Pair;
use callsight_parser::folder::is_source_code;

use crate::protocol::SourcePath;

/// A second crash this soon is taken to have the same cause, which reopening would repeat.
const CRASH_LOOP_MILLISECONDS: f64 = 3000.0;

/// The files that one or more profiles are read from. `F` is a file handle, so the contents are not
/// kept in memory.
#[derive(Clone, Debug)]
pub enum Input<F> {
    File(F),
    Pair(Pair<F>),
    /// A perf recording, and the files that name its addresses.
    Recording(F, Vec<F>),
}

impl<F> Input<F> {
    /// The files that the profiler wrote.
    pub fn runs(&self) -> &[F] {
        match self {
            Self::File(file) | Self::Recording(file, _) => std::slice::from_ref(file),
            Self::Pair(pair) => &pair.counts,
        }
    }

    /// The files that give them names.
    pub fn binaries(&self) -> &[F] {
        match self {
            Self::File(_) => &[],
            Self::Pair(Pair { programs: files, .. }) | Self::Recording(_, files) => files,
        }
    }
}

/// One input, and the profiles that were read from it.
#[derive(Clone, Debug)]
pub struct Origin<F> {
    pub input: Input<F>,
    /// The id of each of its profiles, and whether that is still open.
    pub profiles: Vec<(ProfileId, bool)>,
    /// Per profile, the source files that it has lines in.
    source_paths: Rc<[Vec<SourcePath>]>,
    /// The source code that its profiles were given.
    pub sources: Vec<F>,
    /// Source code that came with a recording, whose binaries may yet bring lines for it. It is the last
    /// file of each name.
    pub early_sources: BTreeMap<String, F>,
    /// A copy of its profiles, for when the files have changed on disk.
    pub copy: Option<F>,
}

impl<F> Origin<F> {
    pub fn source_paths(&self, id: ProfileId) -> &[SourcePath] {
        &self.source_paths[(id.0 - self.profiles[0].0.0) as usize]
    }

    /// Its profiles that are open or, with `is_open` false, those that were closed.
    pub fn ids(&self, is_open: bool) -> impl Iterator<Item = ProfileId> {
        self.profiles.iter().filter(move |profile| profile.1 == is_open).map(|profile| profile.0)
    }
}

/// The inputs that have an open profile, oldest first.
#[derive(Debug)]
pub struct Origins<F> {
    all: Vec<Origin<F>>,
    next_id: u32,
    /// When the store last came back from a crash, in milliseconds.
    pub recovered_at: f64,
}

impl<F> Default for Origins<F> {
    fn default() -> Self {
        Self { all: Vec::new(), next_id: 0, recovered_at: f64::MIN }
    }
}

impl<F: Clone> Origins<F> {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The id that the next profile will get.
    pub fn next_id(&self) -> ProfileId {
        ProfileId(self.next_id)
    }

    /// Notes an input, with the source files of each profile that it gave, and returns their ids.
    pub fn add(&mut self, input: Input<F>, source_paths: Vec<Vec<SourcePath>>) -> Vec<ProfileId> {
        let ids: Vec<_> = (self.next_id..).take(source_paths.len()).map(ProfileId).collect();
        self.next_id += ids.len() as u32;
        let profiles = ids.iter().map(|&id| (id, true)).collect();
        self.all.push(Origin {
            input,
            profiles,
            source_paths: source_paths.into(),
            sources: Vec::new(),
            early_sources: BTreeMap::new(),
            copy: None,
        });
        ids
    }

    pub fn all(&self) -> &[Origin<F>] {
        &self.all
    }

    /// The origin of an open profile.
    pub fn of(&self, id: ProfileId) -> Option<&Origin<F>> {
        self.all.iter().find(|origin| origin.profiles.contains(&(id, true)))
    }

    pub fn of_mut(&mut self, id: ProfileId) -> Option<&mut Origin<F>> {
        self.all.iter_mut().find(|origin| origin.profiles.contains(&(id, true)))
    }

    /// Each open perf recording, with its profile and the files that name it.
    pub fn recordings(&self) -> Vec<(ProfileId, F, Vec<F>)> {
        let recording = |origin: &Origin<F>| match origin.input.clone() {
            Input::Recording(file, binaries) => Some((origin.profiles[0].0, file, binaries)),
            _ => None,
        };
        self.all.iter().filter_map(recording).collect()
    }

    /// Notes that a profile was read again, from more files.
    pub fn replace(&mut self, id: ProfileId, input: Input<F>, source_paths: Vec<SourcePath>) {
        if let Some(origin) = self.of_mut(id) {
            (origin.input, origin.source_paths, origin.copy) = (input, [source_paths].into(), None);
        }
    }

    /// Closes a profile. Ids start from 0 again once nothing is open, because links count on that.
    pub fn close(&mut self, closed: ProfileId) {
        for (id, is_open) in self.all.iter_mut().flat_map(|origin| &mut origin.profiles) {
            *is_open &= *id != closed;
        }
        self.all.retain(|origin| origin.ids(true).next().is_some());
        if self.all.is_empty() {
            self.next_id = 0;
        }
    }

    /// Whether the store had only just recovered from a crash at the time `now`.
    pub fn is_repeat(&self, now: f64) -> bool {
        now < self.recovered_at + CRASH_LOOP_MILLISECONDS
    }

    /// Lists every input, and whether to read it again after a crash. If that `is_repeat`, the newest input is
    /// skipped as the likeliest cause.
    pub fn to_recover(&self, is_repeat: bool) -> Vec<(Origin<F>, bool)> {
        let trusted = self.all.len().saturating_sub(usize::from(is_repeat));
        self.all
            .iter()
            .cloned()
            .enumerate()
            .map(|(position, origin)| (origin, position < trusted))
            .collect()
    }

    /// Whether an open profile has lines in a file of this name.
    pub fn has_lines_in(&self, path: &str) -> bool {
        self.source_paths().any(|source| file_name(&source.path) == file_name(path))
    }

    fn source_paths(&self) -> impl Iterator<Item = &SourcePath> {
        self.all.iter().flat_map(|origin| origin.source_paths.iter().flatten())
    }

    /// Whether a file that holds no profile is source code to keep, and not a mistake to report.
    /// Code is expected beside half of a gmon pair or a recording, or among other useful files while
    /// some open profile has lines.
    pub fn wants_as_code(&self, path: &str, is_pair_waiting: bool, came_with_others: bool) -> bool {
        let has_lines = self.source_paths().next().is_some();
        let has_recording =
            self.all.iter().any(|origin| matches!(origin.input, Input::Recording(..)));
        self.has_lines_in(path)
            || is_source_code(path)
                && (is_pair_waiting || has_recording || has_lines && came_with_others)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two profiles from one file, then one that has lines in `solver.c`.
    fn origins() -> Origins<&'static str> {
        let mut origins = Origins::default();
        assert_eq!(
            origins.add(Input::File("runs.txt"), vec![Vec::new(); 2]),
            [0, 1].map(ProfileId)
        );
        assert_eq!(
            origins.add(
                Input::File("callgrind.out"),
                vec![vec![SourcePath { path: "/a/solver.c".into(), checksum: None }]]
            ),
            [ProfileId(2)]
        );
        origins
    }

    fn recovered(origins: &Origins<&str>, now: f64) -> Vec<(Vec<u32>, bool)> {
        let open = |origin: &Origin<&str>| origin.ids(true).map(|id| id.0).collect();
        origins
            .to_recover(origins.is_repeat(now))
            .iter()
            .map(|(origin, is_read)| (open(origin), *is_read))
            .collect()
    }

    #[test]
    fn an_input_is_forgotten_with_its_last_profile() {
        let mut origins = origins();
        origins.close(ProfileId(0));
        origins.close(ProfileId(2));
        assert_eq!(
            (recovered(&origins, 0.0), origins.next_id()),
            (vec![(vec![1], true)], ProfileId(3))
        );
        origins.close(ProfileId(1));
        assert!(origins.is_empty() && origins.next_id() == ProfileId(0));
    }

    #[test]
    fn a_crash_that_repeats_gives_up_the_last_input() {
        let origins = Origins { recovered_at: 1000.0, ..origins() };
        assert_eq!(recovered(&origins, 1500.0), [(vec![0, 1], true), (vec![2], false)]);
        assert_eq!(recovered(&origins, 9000.0), [(vec![0, 1], true), (vec![2], true)]);
    }

    #[test]
    fn code_is_kept_only_where_it_is_expected() {
        let (none, origins) = (Origins::<&str>::default(), origins());
        assert!(origins.wants_as_code("/src/solver.c", false, false));
        assert!(
            origins.wants_as_code("heat.F90", false, true)
                && !origins.wants_as_code("heat.F90", false, false)
        );
        assert!(
            none.wants_as_code("main.c", true, false) && !none.wants_as_code("main.c", false, true)
        );
        assert!(!origins.wants_as_code("letter.txt", true, true));
    }
}
