//! The open profiles, and a cache of the filtered profiles that were last used.

use std::cell::OnceCell;
use std::rc::Rc;

use callsight_profile::ThreadKind;
use hashbrown::HashMap;

use super::pairing::{common_metric, is_same_program, like_metric, like_threads};
use crate::Error;
use crate::compare::{AFTER, BEFORE, Comparison, Run};
use crate::derived::{FilteredProfile, OpenProfile, Selection, threads_named};
use crate::findings::{Finding, Side, findings};
use crate::state::{ProfileId, Scope, Transform};
use crate::views::ProfileOrDiff;

/// How many filtered profiles are cached: enough for Back to be instant, and for both sides of a
/// comparison.
const RECENT_KEPT: usize = 6;
/// A profile that sums more runs than this is compared by their mean alone, to save memory.
const MOST_RUNS_APART: usize = 64;
/// How far back to look for an earlier run of a program.
const MOST_RUNS_TRIED: usize = 8;

struct Open {
    opened: Rc<OpenProfile>,
    /// The profile in the unit that the user last gave its plain weights.
    restated: Option<(String, Rc<OpenProfile>)>,
    /// The runs that it is the sum of, such as gmon files.
    runs: OnceCell<Vec<Rc<OpenProfile>>>,
}

/// All that a [`FilteredProfile`] depends on beside its profile, as its key in the cache.
#[derive(Clone, Default, PartialEq)]
struct FilterKey {
    selection: Selection,
    transforms: Vec<Transform>,
}

#[derive(Default)]
pub(crate) struct OpenProfiles {
    open: HashMap<ProfileId, Open>,
    /// The cached filtered profiles, with the most recently used last.
    recent: Vec<(FilterKey, Rc<FilteredProfile>)>,
}

impl OpenProfiles {
    pub fn add(&mut self, id: ProfileId, opened: OpenProfile) {
        self.open
            .insert(id, Open { opened: Rc::new(opened), restated: None, runs: OnceCell::new() });
    }

    pub fn remove(&mut self, id: ProfileId) {
        self.open.remove(&id);
        self.recent.clear();
    }

    fn find(&mut self, id: ProfileId) -> Result<&mut Open, Error> {
        self.open.get_mut(&id).ok_or(Error::NotOpen)
    }

    /// A profile, with any plain weights in the scope's unit.
    pub fn opened(&mut self, id: ProfileId, scope: &Scope) -> Result<Rc<OpenProfile>, Error> {
        let Open { opened, restated, .. } = self.find(id)?;
        let Some(unit) = scope.unit.as_ref().filter(|_| opened.has_plain_weights()) else {
            return Ok(opened.clone());
        };
        restated.take_if(|(kept, _)| kept != unit);
        let restate = || Rc::new(OpenProfile::new(Rc::new(opened.profile.with_unit(unit))));
        Ok(restated.get_or_insert_with(|| (unit.clone(), restate())).1.clone())
    }

    /// The last profile before `id` that can be compared with it, and seems to be of the same program.
    pub fn earlier_run(&mut self, id: ProfileId) -> Result<Option<ProfileId>, Error> {
        let mut earlier: Vec<_> =
            self.open.keys().copied().filter(|other| other.0 < id.0).collect();
        earlier.sort_by_key(|other| !other.0);
        let mut whole =
            |profile| self.in_scope((profile, false), &Scope { profile, ..Scope::default() });
        for other in earlier.into_iter().take(MOST_RUNS_TRIED) {
            let (shown, before) = (whole(id)?, whole(other)?);
            if like_metric(&shown.opened, shown.metric, &before.opened).is_some()
                && is_same_program(&shown, &before)
            {
                return Ok(Some(other));
            }
        }
        Ok(None)
    }

    /// Whether the user may give a unit to any profile of the scope.
    fn takes_unit(&mut self, scope: &Scope) -> bool {
        scope.profiles().any(|id| self.find(id).is_ok_and(|open| open.opened.has_plain_weights()))
    }

    /// The runs that make up a profile in a comparison, each with how many runs it sums. If they are its
    /// threads, only the chosen ones are given, and `threads` is cleared.
    fn runs(
        &mut self,
        id: ProfileId,
        scope: &Scope,
        threads: &mut Option<Vec<u32>>,
    ) -> Result<Vec<(Rc<OpenProfile>, usize)>, Error> {
        let opened = self.opened(id, scope)?;
        let Some(graph) = opened
            .profile
            .graph()
            .filter(|graph| graph.threads.len() > 1 && graph.thread_kind == ThreadKind::Runs)
        else {
            return Ok(vec![(opened, 1)]);
        };
        let chosen = threads.take().unwrap_or_else(|| (0..graph.threads.len() as u32).collect());
        let part = |is_chosen: &dyn Fn(usize) -> bool| Rc::new(opened.of_threads(graph, is_chosen));
        if graph.threads.len() > MOST_RUNS_APART || chosen.is_empty() {
            return Ok(vec![(part(&|run| chosen.contains(&(run as u32))), chosen.len().max(1))]);
        }
        let runs = self.find(id)?.runs.get_or_init(|| {
            (0..graph.threads.len()).map(|only| part(&|run| run == only)).collect()
        });
        Ok(chosen.iter().filter_map(|&run| Some((runs.get(run as usize)?.clone(), 1))).collect())
    }

    /// Returns the filtered profile for `key`, and caches it. It starts from the cached one that
    /// already has the most of the key's transforms applied.
    fn filtered(
        &mut self,
        opened: &Rc<OpenProfile>,
        key: FilterKey,
    ) -> Result<Rc<FilteredProfile>, Error> {
        let leads_to_key = |(kept, filtered): &&(FilterKey, Rc<FilteredProfile>)| {
            Rc::ptr_eq(&filtered.recorded, opened)
                && kept.selection == key.selection
                && key.transforms.starts_with(&kept.transforms)
        };
        let nearest = self.recent.iter().filter(leads_to_key);
        let (applied, mut filtered) = match nearest.max_by_key(|(kept, _)| kept.transforms.len()) {
            Some((kept, filtered)) => (kept.transforms.len(), filtered.clone()),
            None => (0, Rc::new(FilteredProfile::new(opened.clone(), &key.selection)?)),
        };
        for transform in &key.transforms[applied..] {
            filtered = Rc::new(filtered.then(transform)?);
        }
        self.recent.retain(|(_, kept)| !Rc::ptr_eq(kept, &filtered));
        if self.recent.len() == RECENT_KEPT {
            self.recent.remove(0);
        }
        self.recent.push((key, filtered.clone()));
        Ok(filtered)
    }

    /// The metric of the profile shown that the scope is in.
    fn metric(&mut self, scope: &Scope) -> Result<usize, Error> {
        let all = scope.compared().into_iter().map(|(id, _)| self.opened(id, scope));
        let all = all.collect::<Result<Vec<_>, _>>()?;
        common_metric(&*self.opened(scope.profile, scope)?, scope.metric.as_deref(), &all)
    }

    /// How the scope, whose metric is given, filters one of its profiles.
    fn key(
        &mut self,
        (id, is_baseline): (ProfileId, bool),
        scope: &Scope,
        metric: usize,
    ) -> Result<FilterKey, Error> {
        let (shown, opened) = (self.opened(scope.profile, scope)?, self.opened(id, scope)?);
        let threads = scope.threads.as_ref().map(|chosen| match &scope.thread_names[..] {
            _ if id == scope.profile => chosen.clone(),
            [] => like_threads(&shown, chosen, &opened),
            names => threads_named(&opened.profile.threads(), names),
        });
        let metric = if id == scope.profile {
            metric
        } else {
            like_metric(&shown, metric, &opened).unwrap_or(0)
        };
        let range = scope.baseline_range.filter(|_| is_baseline).or(scope.range);
        Ok(FilterKey {
            selection: Selection { metric, threads, range },
            transforms: scope.transforms.clone(),
        })
    }

    /// One of the scope's profiles, with whether it is in the baseline, as the scope filters it.
    pub fn in_scope(
        &mut self,
        run: (ProfileId, bool),
        scope: &Scope,
    ) -> Result<Rc<FilteredProfile>, Error> {
        let metric = self.metric(scope)?;
        let (opened, key) = (self.opened(run.0, scope)?, self.key(run, scope, metric)?);
        self.filtered(&opened, key)
    }

    /// Builds what a scope shows: its filtered profile and, if it has a baseline, the comparison.
    pub fn shown(&mut self, scope: &Scope) -> Result<ProfileOrDiff, Error> {
        let (mut runs, metric) = (Vec::new(), self.metric(scope)?);
        for (id, is_baseline) in scope.compared() {
            let mut key = self.key((id, is_baseline), scope, metric)?;
            for (opened, summed) in self.runs(id, scope, &mut key.selection.threads)? {
                let selection = Selection { threads: None, ..key.selection };
                let unfiltered =
                    self.filtered(&opened, FilterKey { selection, transforms: Vec::new() })?;
                let filtered = self.filtered(&opened, key.clone())?;
                runs.push(Run::new(
                    [filtered, unfiltered],
                    if is_baseline { BEFORE } else { AFTER },
                    summed,
                ));
            }
        }
        Ok(ProfileOrDiff {
            filtered: self.in_scope((scope.profile, false), scope)?,
            comparison: (!runs.is_empty()).then(|| Comparison::new(runs)).transpose()?,
            takes_unit: self.takes_unit(scope),
        })
    }

    /// The findings about what a scope shows. A comparison has those of both sides, and repeats add
    /// only findings of a new kind.
    pub fn findings(&mut self, scope: &Scope) -> Result<Vec<Finding>, Error> {
        let side = |is_baseline| Some(if is_baseline { Side::Before } else { Side::After });
        let mut profiles: Vec<_> =
            scope.compared().into_iter().map(|(id, is_baseline)| (id, side(is_baseline))).collect();
        profiles.extend(profiles.is_empty().then_some((scope.profile, None)));
        let (mut all, metric): (Vec<Finding>, _) = (Vec::new(), self.metric(scope)?);
        for (id, side) in profiles {
            let (opened, mut key) = (
                self.opened(id, scope)?,
                self.key((id, side == Some(Side::Before)), scope, metric)?,
            );
            // Findings are about cost, also while call counts are shown.
            if key.selection.metric == opened.profile.metrics.len() {
                key.selection.metric = 0;
            }
            let mut found = findings(&*self.filtered(&opened, key)?);
            found.retain(|new| !all.iter().any(|old| old.side == side && old.kind == new.kind));
            all.extend(found.into_iter().map(|finding| Finding { side, ..finding }));
        }
        Ok(all)
    }
}
