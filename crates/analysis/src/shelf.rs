//! The open profiles, and the lenses last used on them.

use std::cell::OnceCell;
use std::rc::Rc;

use callsight_profile::Unit;

use crate::compare::Comparison;
use crate::findings::{Finding, findings};
use crate::lens::Lens;
use crate::scene::Scene;
use crate::subject::Subject;
use crate::threads::pool_name;
use crate::{Error, ProfileId, Scope, Transform};

/// Enough for Back to be instant, and for both sides of a comparison.
const LENSES_KEPT: usize = 6;

struct Open {
    id: ProfileId,
    subject: Rc<Subject>,
    findings: OnceCell<Rc<Vec<Finding>>>,
}

#[derive(Clone, PartialEq)]
struct LensKey {
    profile: ProfileId,
    metric: usize,
    threads: Option<Vec<u32>>,
    transforms: Vec<Transform>,
}

#[derive(Default)]
pub(crate) struct Shelf {
    open: Vec<Open>,
    /// The last used is last.
    lenses: Vec<(LensKey, Rc<Lens>)>,
}

impl Shelf {
    pub fn add(&mut self, id: ProfileId, subject: Subject) {
        self.open.push(Open { id, subject: Rc::new(subject), findings: OnceCell::new() });
    }

    pub fn remove(&mut self, id: ProfileId) {
        self.open.retain(|open| open.id != id);
        self.lenses.retain(|(key, _)| key.profile != id);
    }

    fn find(&self, id: ProfileId) -> Result<&Open, Error> {
        self.open.iter().find(|open| open.id == id).ok_or(Error::NotOpen)
    }

    pub fn subject(&self, id: ProfileId) -> Result<Rc<Subject>, Error> {
        Ok(self.find(id)?.subject.clone())
    }

    /// The whole profile in its first metric.
    fn whole(&mut self, profile: ProfileId) -> Result<Rc<Lens>, Error> {
        self.lens(LensKey { profile, metric: 0, threads: None, transforms: Vec::new() })
    }

    pub fn findings(&mut self, id: ProfileId) -> Result<Rc<Vec<Finding>>, Error> {
        if let Some(findings) = self.find(id)?.findings.get() {
            return Ok(findings.clone());
        }
        let lens = self.whole(id)?;
        Ok(self.find(id)?.findings.get_or_init(|| Rc::new(findings(&lens))).clone())
    }

    /// Starts from the kept lens that has most of the transforms applied.
    fn lens(&mut self, key: LensKey) -> Result<Rc<Lens>, Error> {
        let leads_to_key = |kept: &LensKey| {
            (kept.profile, kept.metric, &kept.threads) == (key.profile, key.metric, &key.threads)
                && key.transforms.starts_with(&kept.transforms)
        };
        let nearest = self.lenses.iter().filter(|(kept, _)| leads_to_key(kept));
        let (applied, mut lens) = match nearest.max_by_key(|(kept, _)| kept.transforms.len()) {
            Some((kept, lens)) => (kept.transforms.len(), lens.clone()),
            None => (
                0,
                Rc::new(Lens::new(self.subject(key.profile)?, key.metric, key.threads.as_deref())?),
            ),
        };
        for transform in &key.transforms[applied..] {
            lens = Rc::new(lens.then(transform)?);
        }
        self.lenses.retain(|(kept, _)| *kept != key);
        if self.lenses.len() == LENSES_KEPT {
            self.lenses.remove(0);
        }
        self.lenses.push((key, lens.clone()));
        Ok(lens)
    }

    pub fn scene(&mut self, scope: &Scope) -> Result<Scene, Error> {
        let shown = self.subject(scope.profile)?;
        let others =
            scope.baseline.iter().chain(&scope.repeats).filter(|_| !scope.baseline.is_empty());
        let others = others.map(|&id| self.subject(id)).collect::<Result<Vec<_>, _>>()?;
        let metric = common_metric(&shown, scope.metric.as_deref(), &others)?;
        let mut lens = |profile: ProfileId| {
            let subject = self.subject(profile)?;
            let is_shown = profile == scope.profile;
            let threads = scope.threads.as_ref().map(|chosen| match is_shown {
                true => chosen.clone(),
                false => like_threads(&shown, chosen, &subject),
            });
            let metric =
                if is_shown { metric } else { like_metric(&shown, metric, &subject).unwrap_or(0) };
            self.lens(LensKey { profile, metric, threads, transforms: scope.transforms.clone() })
        };
        let first = lens(scope.profile)?;
        if scope.baseline.is_empty() {
            return Ok(Scene { lens: first, comparison: None });
        }
        let before = scope.baseline.iter().map(|&id| lens(id)).collect::<Result<_, _>>()?;
        let after = [Ok(first.clone())].into_iter().chain(scope.repeats.iter().map(|&id| lens(id)));
        let after = after.collect::<Result<_, _>>()?;
        Ok(Scene { lens: first, comparison: Some(Comparison::new([before, after])?) })
    }
}

/// The metric of `other` that measures what `subject`'s does.
fn like_metric(subject: &Subject, metric: usize, other: &Subject) -> Option<usize> {
    let wanted = &subject.metrics[metric];
    let same_unit =
        || other.metrics.iter().enumerate().filter(|(_, metric)| metric.unit == wanted.unit);
    // Bytes allocated are not bytes in use, but any time is time.
    let is_generic = matches!(wanted.unit, Unit::Seconds | Unit::Samples);
    let same_name = same_unit().find(|(_, metric)| metric.name == wanted.name);
    same_name.or_else(|| same_unit().next().filter(|_| is_generic)).map(|(position, _)| position)
}

/// The metric asked for or, if the others lack it, the first that all have.
fn common_metric(
    shown: &Subject,
    name: Option<&str>,
    others: &[Rc<Subject>],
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
fn like_threads(subject: &Subject, chosen: &[u32], other: &Subject) -> Vec<u32> {
    let [ours, theirs] =
        [subject, other].map(|s| s.profile.stacks().map_or(&[][..], |stacks| &stacks.threads));
    let chosen = || chosen.iter().filter_map(|&position| ours.get(position as usize));
    let pools: hashbrown::HashSet<&str> = chosen().map(pool_name).collect();
    (0..)
        .zip(theirs)
        .filter(|(_, thread)| pools.contains(pool_name(thread)))
        .map(|(at, _)| at)
        .collect()
}
