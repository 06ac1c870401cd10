//! The open profiles, and the answer to each question about a view of them.

mod exporting;
mod open_profiles;
mod pairing;
mod query;
mod view_cache;

use callsight_profile::Profile;
use std::rc::Rc;

use open_profiles::OpenProfiles;
pub use query::{Answer, Query};
use view_cache::ViewCache;

use crate::Error;
use crate::compare::{Obstacle, Verdict};
use crate::derived::OpenProfile;
use crate::findings::{Finding, Phase, incomplete, phases};
use crate::sorting::by_weight;
use crate::state::{ProfileId, Scope, Tab, Transform, View};
use crate::views::{
    Assembly, Diagram, Flame, Fold, Found, HotLine, OpenRow, Overview, Page, Panel, Pool, Timeline,
    Window, assembly, diagram, find_box, find_stretch, flame, flame_chart, found, hot_lines,
    next_match, overview, panel, pools, timeline,
};

/// Holds the open profiles, and answers questions about views of them.
#[derive(Default)]
pub struct Workspace {
    profiles: OpenProfiles,
    cache: Option<ViewCache>,
}

impl Workspace {
    /// Opens a profile under an id that no open profile has.
    pub fn open(&mut self, id: ProfileId, profile: Profile) {
        self.profiles.add(id, OpenProfile::new(Rc::new(profile)));
    }

    /// Forgets a profile and all that was worked out from it.
    pub fn close(&mut self, id: ProfileId) {
        self.cache = None;
        self.profiles.remove(id);
    }

    /// The cache for the view's scope. It is started afresh if the scope has changed.
    #[inline(never)]
    fn cache(&mut self, view: &View) -> Result<&mut ViewCache, Error> {
        let cache = match self.cache.take().filter(|cache| cache.scope == view.scope) {
            Some(cache) => cache,
            None => ViewCache::new(view.scope.clone(), self.profiles.shown(&view.scope)?),
        };
        Ok(self.cache.insert(cache))
    }

    fn unsearched_overview(&mut self, view: &View) -> Result<&Overview, Error> {
        let overview = match self.cache(view)?.overview.take() {
            Some(overview) => overview,
            None => {
                let findings = Rc::new(self.profiles.findings(&view.scope)?);
                overview(&self.cache(view)?.shown, &view.scope, findings)
            }
        };
        Ok(self.cache(view)?.overview.insert(overview))
    }

    /// The facts, the headline, the findings and the result of the search.
    #[inline(never)]
    pub fn overview(&mut self, view: &View) -> Result<Overview, Error> {
        let overview = self.unsearched_overview(view)?.clone();
        let cache = self.cache(view)?;
        let found = match cache.matches(view) {
            Ok(matches) => matches.map(|all| found(&cache.shown, &all)),
            Err(error) => Some(Found::Invalid(error.to_string())),
        };
        Ok(Overview { found, ..overview })
    }

    /// The findings about what could not be read, which most exports have no room for.
    pub fn problems(&mut self, view: &View) -> Result<Vec<Finding>, Error> {
        Ok(incomplete(&self.profiles.opened(view.scope.profile, &view.scope)?.profile).collect())
    }

    /// Some rows of the view's table or tree.
    #[inline(never)]
    pub fn rows(&mut self, view: &View, first: usize, count: usize) -> Result<Page, Error> {
        let cache = self.cache(view)?;
        let matches = cache.matches(view).ok().flatten();
        let (shown, table) = cache.table(view);
        Ok(table.page(shown, view, matches.as_deref(), first, count))
    }

    /// The row of the selected function. A tree opens the path to it.
    pub fn locate(&mut self, view: &View) -> Result<Option<usize>, Error> {
        let (shown, table) = self.cache(view)?.table(view);
        Ok(view.selection.as_deref().and_then(|key| table.locate(shown, key)))
    }

    /// Opens or closes a row of the tree, and says which row to move to.
    pub fn fold(&mut self, view: &View, row: usize, how: Fold) -> Result<Option<usize>, Error> {
        let (shown, table) = self.cache(view)?.table(view);
        Ok(table.tree().and_then(|tree| tree.fold(shown.paths(), row, how)))
    }

    /// The rows that are open in the view's call tree.
    pub fn open_rows(&mut self, view: &View) -> Result<Vec<OpenRow>, Error> {
        let (shown, table) = self.cache(view)?.table(&View { tab: Tab::Tree, ..view.clone() });
        Ok(table
            .tree()
            .map(|tree| tree.open_rows(&|frame| shown.frame_name(frame)))
            .unwrap_or_default())
    }

    /// Opens these rows of the view's call tree, and no others.
    pub fn restore_rows(&mut self, view: &View, rows: &[OpenRow]) -> Result<(), Error> {
        let (shown, table) = self.cache(view)?.table(&View { tab: Tab::Tree, ..view.clone() });
        table
            .tree()
            .into_iter()
            .for_each(|tree| tree.restore(shown.paths(), rows, &|frame| shown.frame_name(frame)));
        Ok(())
    }

    /// Whether adding a transform would change anything that the view shows.
    #[inline(never)]
    pub fn has_effect(&mut self, view: &View, transform: &Transform) -> Result<bool, Error> {
        let mut next = view.scope.clone();
        next.add_transform(transform.clone());
        for run in view.scope.runs() {
            if !self
                .profiles
                .in_scope(run, &view.scope)?
                .is_like(&*self.profiles.in_scope(run, &next)?)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The last profile to be opened before the one shown that seems to be a run of the same program.
    pub fn earlier_run(&mut self, view: &View) -> Result<Option<ProfileId>, Error> {
        self.profiles.earlier_run(view.scope.profile)
    }

    /// The side panel for the selected function.
    #[inline(never)]
    pub fn panel(&mut self, view: &View) -> Result<Option<Panel>, Error> {
        let shown = &self.cache(view)?.shown;
        Ok(view.selection.as_deref().and_then(|key| panel(shown, key)))
    }

    /// The part of the flame graph, or of the flame chart, that is on screen.
    #[inline(never)]
    pub fn flame(&mut self, view: &View, window: Window) -> Result<Flame, Error> {
        let cache = self.cache(view)?;
        let matches = cache.matches(view).ok().flatten();
        if view.tab == Tab::Chart {
            let (shown, rows) = cache.chart_rows();
            return flame_chart(shown, rows, view, matches.as_deref(), window)
                .ok_or(Error::NoOrder);
        }
        let (shown, tree) = cache.flame_tree(view.direction);
        Ok(flame(shown, tree, view, matches.as_deref(), window))
    }

    /// The row, left edge and width of a heavy box of the selected function.
    pub fn locate_box(&mut self, view: &View) -> Result<Option<(u32, f64, f64)>, Error> {
        if view.tab == Tab::Chart {
            let (shown, rows) = self.cache(view)?.chart_rows();
            return Ok(view
                .selection
                .as_deref()
                .and_then(|key| find_stretch(&shown.filtered, rows, key)));
        }
        let (shown, tree) = self.cache(view)?.flame_tree(view.direction);
        Ok(view.selection.as_deref().and_then(|key| find_box(shown, tree, key)))
    }

    /// The call graph of the profile shown, and whether each of its nodes matches the search.
    #[inline(never)]
    pub fn diagram(&mut self, view: &View) -> Result<(Diagram, Vec<bool>), Error> {
        let cache = self.cache(view)?;
        let matches = cache.matches(view).ok().flatten().map(|all| cache.shown.for_profile(&all));
        let (diagram, ids) = diagram(&cache.shown, view);
        let is_match = |id: &callsight_profile::FunctionId| {
            matches.as_ref().is_some_and(|all| all[id.index()])
        };
        Ok((diagram, ids.iter().map(is_match).collect()))
    }

    /// The lines of a source file that have cost, with their calls.
    pub fn heat(&mut self, view: &View, file: &str) -> Result<Vec<HotLine>, Error> {
        Ok(hot_lines(&self.cache(view)?.shown.filtered, file))
    }

    /// The machine code of the selected function with its costs, if the profile has that.
    pub fn assembly(&mut self, view: &View) -> Result<Option<Assembly>, Error> {
        let filtered = &self.cache(view)?.shown.filtered;
        Ok(view
            .selection
            .as_deref()
            .and_then(|key| assembly(filtered, filtered.names().find(key)?)))
    }

    /// The keys of the functions that a user may mean by `name`, heaviest first.
    pub fn functions_named(&mut self, view: &View, name: &str) -> Result<Vec<String>, Error> {
        let filtered = &self.cache(view)?.shown.filtered;
        let (names, is_meant) = (filtered.names(), filtered.names().meant_by(name));
        let ids: Vec<_> = filtered
            .functions()
            .filter(|&id| is_meant[id.index()] || names.full(id) == name)
            .collect();
        Ok(by_weight(&ids, |&id| [filtered.weight(id), 0.0])
            .into_iter()
            .map(|id| names.key(id))
            .collect())
    }

    /// The threads of the profile shown, grouped into pools.
    pub fn pools(&mut self, view: &View) -> Result<Vec<Pool>, Error> {
        let scope = Scope { threads: None, transforms: Vec::new(), ..view.scope.clone() };
        Ok(pools(&*self.profiles.in_scope((scope.profile, false), &scope)?))
    }

    /// What the chosen threads do over the whole recording, if the profile has the order of its samples.
    #[inline(never)]
    pub fn timeline(&mut self, view: &View) -> Result<Option<Timeline>, Error> {
        let scope = Scope { range: None, ..view.scope.clone() };
        Ok(timeline(&*self.profiles.in_scope((scope.profile, false), &scope)?))
    }

    /// The phases of what the view shows, each as a function's name and when it runs.
    pub fn phases(&mut self, view: &View) -> Result<Vec<String>, Error> {
        let filtered = &self.cache(view)?.shown.filtered;
        let Some(timing) = filtered
            .opened
            .timing()
            .filter(|_| view.scope.range.is_none() && !view.scope.is_comparing())
        else {
            return Ok(Vec::new());
        };
        let worded = |Phase { range, function }| {
            format!(
                "{} in {}",
                filtered.names().short(function),
                timing.axis.range(range.from, range.to)
            )
        };
        Ok(phases(filtered).into_iter().map(worded).collect())
    }

    /// The key of the match after or before the selection.
    pub fn next_match(&mut self, view: &View, forward: bool) -> Result<Option<String>, Error> {
        let cache = self.cache(view)?;
        let matches = cache.matches(view).ok().flatten();
        Ok(matches.and_then(|all| next_match(&cache.shown, view, &all, forward)))
    }

    /// By how much the whole cost grew, if the verdict is slower: 0.5 is half as much again. It is an
    /// error if a side is empty or cut off, since such a comparison must not pass for a good one.
    pub fn slowdown(&mut self, view: &View) -> Result<Option<f64>, Error> {
        let comparison = self.cache(view)?.shown.comparison.as_ref().ok_or(Error::NotOpen)?;
        match comparison.obstacle() {
            Some(Obstacle::Empty(_)) => Err(Error::Unjudged("has no cost")),
            Some(Obstacle::CutOff(_)) => Err(Error::Unjudged("is cut off")),
            _ => Ok((comparison.verdict == Verdict::Slower).then(|| comparison.growth())),
        }
    }
}
