//! The open profiles, and a cache of the filtered profiles that were last used.

use std::cell::OnceCell;
use std::rc::Rc;

use callsight_profile::Unit;

use crate::Error;
use crate::compare::Comparison;
use crate::derived::{FilteredProfile, OpenProfile, pool_name};
use crate::findings::{Finding, findings};
use crate::state::{ProfileId, Scope, Transform};
use crate::views::ProfileOrDiff;

/// How many filtered profiles are cached: enough for Back to be instant, and for both sides of a
/// comparison.
const RECENT_KEPT: usize = 6;

struct Open {
    id: ProfileId,
    opened: Rc<OpenProfile>,
    findings: OnceCell<Rc<Vec<Finding>>>,
}

/// All that a [`FilteredProfile`] depends on, as its key in the cache.
#[derive(Clone, PartialEq)]
struct FilterKey {
    profile: ProfileId,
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
        self.open.push(Open { id, opened: Rc::new(opened), findings: OnceCell::new() });
    }

    pub fn remove(&mut self, id: ProfileId) {
        self.open.retain(|open| open.id != id);
        self.recent.retain(|(key, _)| key.profile != id);
    }

    fn find(&self, id: ProfileId) -> Result<&Open, Error> {
        self.open.iter().find(|open| open.id == id).ok_or(Error::NotOpen)
    }

    pub fn opened(&self, id: ProfileId) -> Result<Rc<OpenProfile>, Error> {
        Ok(self.find(id)?.opened.clone())
    }

    /// The whole profile in its first metric.
    fn whole(&mut self, profile: ProfileId) -> Result<Rc<FilteredProfile>, Error> {
        self.filtered(FilterKey { profile, metric: 0, threads: None, transforms: Vec::new() })
    }

    pub fn findings(&mut self, id: ProfileId) -> Result<Rc<Vec<Finding>>, Error> {
        if let Some(findings) = self.find(id)?.findings.get() {
            return Ok(findings.clone());
        }
        let filtered = self.whole(id)?;
        Ok(self.find(id)?.findings.get_or_init(|| Rc::new(findings(&filtered))).clone())
    }

    /// Returns the filtered profile for `key`, and caches it. It starts from the cached one that
    /// already has the most of the key's transforms applied.
    fn filtered(&mut self, key: FilterKey) -> Result<Rc<FilteredProfile>, Error> {
        let leads_to_key = |kept: &FilterKey| {
            (kept.profile, kept.metric, &kept.threads) == (key.profile, key.metric, &key.threads)
                && key.transforms.starts_with(&kept.transforms)
        };
        let nearest = self.recent.iter().filter(|(kept, _)| leads_to_key(kept));
        let (applied, mut filtered) = match nearest.max_by_key(|(kept, _)| kept.transforms.len()) {
            Some((kept, filtered)) => (kept.transforms.len(), filtered.clone()),
            None => (
                0,
                Rc::new(FilteredProfile::new(
                    self.opened(key.profile)?,
                    key.metric,
                    key.threads.as_deref(),
                )?),
            ),
        };
        for transform in &key.transforms[applied..] {
            filtered = Rc::new(filtered.then(transform)?);
        }
        self.recent.retain(|(kept, _)| *kept != key);
        if self.recent.len() == RECENT_KEPT {
            self.recent.remove(0);
        }
        self.recent.push((key, filtered.clone()));
        Ok(filtered)
    }

    /// Builds what a scope shows: its filtered profile and, if it has a baseline, the comparison.
    pub fn shown(&mut self, scope: &Scope) -> Result<ProfileOrDiff, Error> {
        let shown = self.opened(scope.profile)?;
        let others =
            scope.baseline.iter().chain(&scope.repeats).filter(|_| !scope.baseline.is_empty());
        let others = others.map(|&id| self.opened(id)).collect::<Result<Vec<_>, _>>()?;
        let metric = common_metric(&shown, scope.metric.as_deref(), &others)?;
        let mut filtered = |profile: ProfileId| {
            let opened = self.opened(profile)?;
            let is_shown = profile == scope.profile;
            let threads = scope.threads.as_ref().map(|chosen| match is_shown {
                true => chosen.clone(),
                false => like_threads(&shown, chosen, &opened),
            });
            let metric =
                if is_shown { metric } else { like_metric(&shown, metric, &opened).unwrap_or(0) };
            self.filtered(FilterKey {
                profile,
                metric,
                threads,
                transforms: scope.transforms.clone(),
            })
        };
        let first = filtered(scope.profile)?;
        if scope.baseline.is_empty() {
            return Ok(ProfileOrDiff { filtered: first, comparison: None });
        }
        let before = scope.baseline.iter().map(|&id| filtered(id)).collect::<Result<_, _>>()?;
        let after =
            [Ok(first.clone())].into_iter().chain(scope.repeats.iter().map(|&id| filtered(id)));
        let after = after.collect::<Result<_, _>>()?;
        Ok(ProfileOrDiff { filtered: first, comparison: Some(Comparison::new([before, after])?) })
    }
}

/// The metric of `other` that measures the same thing as `metric` does in `opened`.
fn like_metric(opened: &OpenProfile, metric: usize, other: &OpenProfile) -> Option<usize> {
    let wanted = &opened.metrics[metric];
    let same_unit =
        || other.metrics.iter().enumerate().filter(|(_, metric)| metric.unit == wanted.unit);
    // Times and samples match under any name. Other units do not: bytes allocated are not bytes in
    // use.
    let is_generic = matches!(wanted.unit, Unit::Seconds | Unit::Samples);
    let same_name = same_unit().find(|(_, metric)| metric.name == wanted.name);
    same_name.or_else(|| same_unit().next().filter(|_| is_generic)).map(|(position, _)| position)
}

/// The metric asked for or, if the others lack it, the first that all have.
fn common_metric(
    shown: &OpenProfile,
    name: Option<&str>,
    others: &[Rc<OpenProfile>],
) -> Result<usize, Error> {
    let asked = shown.metric_named(name);
    let lacking =
        |metric: usize| others.iter().find(|other| like_metric(shown, metric, other).is_none());
    let Some(other) = lacking(asked) else { return Ok(asked) };
    (0..shown.profile.metrics.len()).find(|&metric| lacking(metric).is_none()).ok_or_else(|| {
        Error::Units(
            other.metrics[0].unit.word().to_owned(),
            shown.metrics[asked].unit.word().to_owned(),
        )
    })
}

/// The threads of `other` that are in the same pools as the chosen ones.
fn like_threads(opened: &OpenProfile, chosen: &[u32], other: &OpenProfile) -> Vec<u32> {
    let [ours, theirs] =
        [opened, other].map(|s| s.profile.stacks().map_or(&[][..], |stacks| &stacks.threads));
    let chosen = || chosen.iter().filter_map(|&position| ours.get(position as usize));
    let pools: hashbrown::HashSet<&str> = chosen().map(pool_name).collect();
    (0..)
        .zip(theirs)
        .filter(|(_, thread)| pools.contains(pool_name(thread)))
        .map(|(at, _)| at)
        .collect()
}
