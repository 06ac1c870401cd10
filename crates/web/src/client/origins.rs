//! Where each open profile came from, so that it can be read again after a crash.

use callsight_analysis::{ProfileId, file_name};
use callsight_parser::Pair;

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

/// One input, and the profiles that were read from it.
#[derive(Clone, Debug)]
pub struct Origin<F> {
    pub input: Input<F>,
    /// The id of each of its profiles, and whether that is still open.
    pub profiles: Vec<(ProfileId, bool)>,
    /// The names, without folders, of the source files that its profiles have lines in.
    source_names: Vec<String>,
}

impl<F> Origin<F> {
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

    /// Notes an input that gave `count` profiles, and returns their ids.
    pub fn add(
        &mut self,
        input: Input<F>,
        count: u32,
        source_names: Vec<String>,
    ) -> Vec<ProfileId> {
        let ids: Vec<_> = (self.next_id..self.next_id + count).map(ProfileId).collect();
        self.next_id += count;
        self.all.push(Origin {
            input,
            profiles: ids.iter().map(|&id| (id, true)).collect(),
            source_names,
        });
        ids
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
    pub fn replace(&mut self, id: ProfileId, input: Input<F>, source_names: Vec<String>) {
        if let Some(origin) = self.all.iter_mut().find(|origin| origin.profiles[0].0 == id) {
            (origin.input, origin.source_names) = (input, source_names);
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

    /// Lists every input, and whether to read it again after a crash at the time `now`. If the
    /// store has only just recovered, the newest input is skipped as the likeliest cause.
    pub fn to_recover(&self, now: f64) -> Vec<(Origin<F>, bool)> {
        let is_repeat = now < self.recovered_at + CRASH_LOOP_MILLISECONDS;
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
        self.all.iter().flat_map(|origin| &origin.source_names).any(|name| name == file_name(path))
    }

    /// Whether a file that holds no profile is source code to keep, and not a mistake to report.
    /// Code is expected beside half of a gmon pair, or among other useful files while some open
    /// profile has lines.
    pub fn wants_as_code(&self, path: &str, is_pair_waiting: bool, came_with_others: bool) -> bool {
        const ENDINGS: &str = "c h cc cpp cxx hh hpp hxx inl f for f90 f95 f03 f08 rs s";
        let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
        let looks_like_code = ENDINGS.split(' ').any(|known| known.eq_ignore_ascii_case(ending));
        let has_lines = self.all.iter().any(|origin| !origin.source_names.is_empty());
        self.has_lines_in(path)
            || looks_like_code && (is_pair_waiting || has_lines && came_with_others)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two profiles from one file, then one that has lines in `solver.c`.
    fn origins() -> Origins<&'static str> {
        let mut origins = Origins::default();
        assert_eq!(origins.add(Input::File("runs.txt"), 2, Vec::new()), [0, 1].map(ProfileId));
        assert_eq!(
            origins.add(Input::File("callgrind.out"), 1, vec!["solver.c".into()]),
            [ProfileId(2)]
        );
        origins
    }

    fn recovered(origins: &Origins<&str>, now: f64) -> Vec<(Vec<u32>, bool)> {
        let open = |origin: &Origin<&str>| origin.ids(true).map(|id| id.0).collect();
        origins.to_recover(now).iter().map(|(origin, is_read)| (open(origin), *is_read)).collect()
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
