//! The open profiles, and a cache of the filtered profiles that were last used.

use std::cell::OnceCell;
use std::rc::Rc;

use callsight_profile::Evidence;

use super::pairing::{common_metric, like_metric, like_threads};
use crate::Error;
use crate::compare::{AFTER, BEFORE, Comparison, Run};
use crate::derived::{FilteredProfile, OpenProfile, threads_named};
use crate::findings::{Finding, Side, findings};
use crate::state::{ProfileId, Scope, Transform};
use crate::views::ProfileOrDiff;

/// How many filtered profiles are cached: enough for Back to be instant, and for both sides of a
/// comparison.
const RECENT_KEPT: usize = 6;
/// A profile that sums more runs than this is compared by their mean alone, to save memory.
const MOST_RUNS_APART: usize = 64;

struct Open {
    id: ProfileId,
    opened: Rc<OpenProfile>,
    /// The profile in the unit that the user last gave its plain weights.
    restated: Option<(String, Rc<OpenProfile>)>,
    /// The runs that it is the sum of, such as gmon files.
    runs: OnceCell<Vec<Rc<OpenProfile>>>,
}

/// All that a [`FilteredProfile`] depends on beside its profile, as its key in the cache.
#[derive(Clone, Default, PartialEq)]
struct FilterKey {
    metric: usize,
    threads: Option<Vec<u32>>,
    transforms: Vec<Transform>,
}

#[derive(Default)]
pub(crate) struct OpenProfiles {
    open: Vec<Open>,
    /// The cached filtered profiles, with the most recently used last.
    recent: Vec<(FilterKey, Rc<FilteredProfile>)>,
}

impl OpenProfiles {
    pub fn add(&mut self, id: ProfileId, opened: OpenProfile) {
        self.open.push(Open { id, opened: Rc::new(opened), restated: None, runs: OnceCell::new() });
    }

    pub fn remove(&mut self, id: ProfileId) {
        self.open.retain(|open| open.id != id);
        self.recent.clear();
    }

    fn find(&mut self, id: ProfileId) -> Result<&mut Open, Error> {
        self.open.iter_mut().find(|open| open.id == id).ok_or(Error::NotOpen)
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

    /// Whether the user may give a unit to any profile of the scope.
    fn takes_unit(&mut self, scope: &Scope) -> bool {
        scope.profiles().any(|id| self.find(id).is_ok_and(|open| open.opened.has_plain_weights()))
    }

    /// The runs that make up a profile in a comparison, each with how many runs it sums.
    pub fn runs(
        &mut self,
        id: ProfileId,
        scope: &Scope,
    ) -> Result<Vec<(Rc<OpenProfile>, usize)>, Error> {
        let opened = self.opened(id, scope)?;
        let count = opened.profile.graph().map_or(0, |graph| graph.threads.len());
        let Some(graph) = opened.profile.graph().filter(|_| (2..=MOST_RUNS_APART).contains(&count))
        else {
            return Ok(vec![(opened.clone(), count.max(1))]);
        };
        let runs = self.find(id)?.runs.get_or_init(|| {
            let run = |run| opened.profile.with_evidence(Evidence::Graph(graph.of_thread(run)));
            graph.threads.iter().map(|part| Rc::new(OpenProfile::new(Rc::new(run(part))))).collect()
        });
        Ok(runs.iter().map(|run| (run.clone(), 1)).collect())
    }

    /// Returns the filtered profile for `key`, and caches it. It starts from the cached one that
    /// already has the most of the key's transforms applied.
    fn filtered(
        &mut self,
        opened: &Rc<OpenProfile>,
        key: FilterKey,
    ) -> Result<Rc<FilteredProfile>, Error> {
        let leads_to_key = |(kept, filtered): &&(FilterKey, Rc<FilteredProfile>)| {
            Rc::ptr_eq(&filtered.opened, opened)
                && (kept.metric, &kept.threads) == (key.metric, &key.threads)
                && key.transforms.starts_with(&kept.transforms)
        };
        let nearest = self.recent.iter().filter(leads_to_key);
        let (applied, mut filtered) = match nearest.max_by_key(|(kept, _)| kept.transforms.len()) {
            Some((kept, filtered)) => (kept.transforms.len(), filtered.clone()),
            None => (
                0,
                Rc::new(FilteredProfile::new(opened.clone(), key.metric, key.threads.as_deref())?),
            ),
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

    /// How the scope filters one of its profiles.
    fn key(&mut self, id: ProfileId, scope: &Scope) -> Result<FilterKey, Error> {
        let all = scope.compared().map(|(id, _)| self.opened(id, scope));
        let all = all.collect::<Result<Vec<_>, _>>()?;
        let (shown, opened) = (self.opened(scope.profile, scope)?, self.opened(id, scope)?);
        let metric = common_metric(&shown, scope.metric.as_deref(), &all)?;
        let threads = scope.threads.as_ref().map(|chosen| match &scope.thread_names[..] {
            _ if id == scope.profile => chosen.clone(),
            [] => like_threads(&shown, chosen, &opened),
            names => threads_named(opened.threads(), names),
        });
        let metric = if id == scope.profile {
            metric
        } else {
            like_metric(&shown, metric, &opened).unwrap_or(0)
        };
        Ok(FilterKey { metric, threads, transforms: scope.transforms.clone() })
    }

    /// One of the scope's profiles, as the scope filters it.
    pub fn in_scope(&mut self, id: ProfileId, scope: &Scope) -> Result<Rc<FilteredProfile>, Error> {
        let (opened, key) = (self.opened(id, scope)?, self.key(id, scope)?);
        self.filtered(&opened, key)
    }

    /// Builds what a scope shows: its filtered profile and, if it has a baseline, the comparison.
    pub fn shown(&mut self, scope: &Scope) -> Result<ProfileOrDiff, Error> {
        let mut runs = Vec::new();
        for (id, is_baseline) in scope.compared() {
            let key = self.key(id, scope)?;
            for (opened, summed) in self.runs(id, scope)? {
                let unfiltered = self
                    .filtered(&opened, FilterKey { metric: key.metric, ..FilterKey::default() })?;
                let filtered = self.filtered(&opened, key.clone())?;
                runs.push(Run::new(
                    [filtered, unfiltered],
                    if is_baseline { BEFORE } else { AFTER },
                    summed,
                ));
            }
        }
        Ok(ProfileOrDiff {
            filtered: self.in_scope(scope.profile, scope)?,
            comparison: (!runs.is_empty()).then(|| Comparison::new(runs)).transpose()?,
            takes_unit: self.takes_unit(scope),
        })
    }

    /// The findings about what a scope shows. A comparison has those of both sides, and repeats add
    /// only findings of a new kind.
    pub fn findings(&mut self, scope: &Scope) -> Result<Vec<Finding>, Error> {
        let side = |is_baseline| Some(if is_baseline { Side::Before } else { Side::After });
        let mut profiles: Vec<_> =
            scope.compared().map(|(id, is_baseline)| (id, side(is_baseline))).collect();
        profiles.extend(profiles.is_empty().then_some((scope.profile, None)));
        let mut all: Vec<Finding> = Vec::new();
        for (id, side) in profiles {
            let (opened, mut key) = (self.opened(id, scope)?, self.key(id, scope)?);
            // Findings are about cost, also while call counts are shown.
            if key.metric == opened.profile.metrics.len() {
                key.metric = 0;
            }
            let mut found = findings(&*self.filtered(&opened, key)?);
            found.retain(|new| !all.iter().any(|old| old.side == side && old.kind == new.kind));
            all.extend(found.into_iter().map(|finding| Finding { side, ..finding }));
        }
        Ok(all)
    }
}
