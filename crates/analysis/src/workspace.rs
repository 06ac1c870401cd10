//! The open profiles, and the answer to each question about a view of them.
//!
//! Each stage is kept until what it depends on changes: the scene, then the search, then the table
//! or tree.

use std::io::Write;
use std::rc::Rc;

use callsight_profile::Profile;

use crate::export::{self, Export, Format};
use crate::findings::{Finding, incomplete};
use crate::scene::Scene;
use crate::shelf::Shelf;
use crate::subject::Subject;
use crate::table::{Grouping, Table, line_sums, table};
use crate::tree::Tree;
use crate::{
    Cell, Diagram, Direction, Error, Flame, Fold, Overview, Page, Panel, Pattern, Pool, ProfileId,
    Scope, Sort, Tab, View, Window,
};

/// A flame graph's tree grows with each zoom, and is started afresh past this many nodes.
const FLAME_NODES_KEPT: usize = 3_000_000;

#[derive(PartialEq)]
enum TableKey {
    Functions(Pattern, Option<Sort>),
    Tree(Direction),
    Source(Pattern, bool),
}

struct Stage {
    scope: Scope,
    scene: Scene,
    search: Option<(Pattern, Option<Rc<[bool]>>)>,
    /// Trees keep their open rows while another tab is shown.
    tables: Vec<(TableKey, Box<dyn Table>)>,
    flame: Option<Tree>,
}

/// The open profiles.
#[derive(Default)]
pub struct Workspace {
    shelf: Shelf,
    stage: Option<Stage>,
}

impl Stage {
    fn matches(&mut self, view: &View) -> Result<Option<Rc<[bool]>>, Error> {
        if self.search.as_ref().is_none_or(|(pattern, _)| *pattern != view.search) {
            let is_searching = !view.search.text.is_empty();
            let matches = is_searching.then(|| view.search.matches(self.scene.names()));
            self.search = Some((view.search.clone(), matches.transpose()?.map(Rc::from)));
        }
        Ok(self.search.as_ref().and_then(|(_, matches)| matches.clone()))
    }

    fn flame_tree(&mut self, direction: Direction) -> (&Scene, &mut Tree) {
        self.flame.take_if(|tree| tree.direction != direction || tree.size() > FLAME_NODES_KEPT);
        (&self.scene, self.flame.get_or_insert_with(|| Tree::new(self.scene.paths(), direction)))
    }

    fn table(&mut self, view: &View) -> (&Scene, &mut (dyn Table + 'static)) {
        let key = match view.tab {
            Tab::Tree => TableKey::Tree(view.direction),
            Tab::Source => TableKey::Source(view.search.clone(), view.by_inlined),
            _ => TableKey::Functions(view.search.clone(), view.sort),
        };
        let position = self.tables.iter().position(|(kept, _)| *kept == key).unwrap_or_else(|| {
            // A pattern that is still being typed filters nothing; the overview says what is wrong.
            let matches = self.matches(view).ok().flatten();
            self.tables.retain(|(kept, _)| matches!(kept, TableKey::Tree(_)));
            self.tables.push((key, table(&self.scene, view, matches.as_deref())));
            self.tables.len() - 1
        });
        (&self.scene, &mut *self.tables[position].1)
    }
}

impl Workspace {
    /// Opens a profile under an id that no open profile has.
    pub fn open(&mut self, id: ProfileId, profile: Profile) {
        self.shelf.add(id, Subject::new(Rc::new(profile)));
    }

    /// Forgets a profile and all that was worked out from it.
    pub fn close(&mut self, id: ProfileId) {
        self.stage = None;
        self.shelf.remove(id);
    }

    fn stage(&mut self, view: &View) -> Result<&mut Stage, Error> {
        let stage = match self.stage.take().filter(|stage| stage.scope == view.scope) {
            Some(stage) => stage,
            None => {
                let (scope, scene) = (view.scope.clone(), self.shelf.scene(&view.scope)?);
                Stage { scope, scene, search: None, tables: Vec::new(), flame: None }
            }
        };
        Ok(self.stage.insert(stage))
    }

    /// The facts, the headline, the findings and the result of the search.
    pub fn overview(&mut self, view: &View) -> Result<Overview, Error> {
        let findings = self.shelf.findings(view.scope.profile)?;
        let stage = self.stage(view)?;
        let matches = stage.matches(view);
        Ok(crate::overview::overview(&stage.scene, view, matches, findings))
    }

    /// The findings about what could not be read, which most exports have no room for.
    pub fn problems(&mut self, view: &View) -> Result<Vec<Finding>, Error> {
        Ok(incomplete(&self.shelf.subject(view.scope.profile)?.profile).collect())
    }

    /// Some rows of the view's table or tree.
    pub fn rows(&mut self, view: &View, first: usize, count: usize) -> Result<Page, Error> {
        let stage = self.stage(view)?;
        let matches = stage.matches(view).ok().flatten();
        let (scene, table) = stage.table(view);
        Ok(table.page(scene, view, matches.as_deref(), first, count))
    }

    /// The row of the selected function. A tree opens the way to it.
    pub fn locate(&mut self, view: &View) -> Result<Option<usize>, Error> {
        let (scene, table) = self.stage(view)?.table(view);
        Ok(view.selection.as_deref().and_then(|key| table.locate(scene, key)))
    }

    /// Opens or closes a row of the tree, and says which row to move to.
    pub fn fold(&mut self, view: &View, row: usize, how: Fold) -> Result<Option<usize>, Error> {
        let (scene, table) = self.stage(view)?.table(view);
        Ok(table.fold(scene, row, how))
    }

    /// All about the selected function.
    pub fn panel(&mut self, view: &View) -> Result<Option<Panel>, Error> {
        let scene = &self.stage(view)?.scene;
        Ok(view.selection.as_deref().and_then(|key| crate::panel::panel(scene, key)))
    }

    /// The part of the flame graph that is on screen.
    pub fn flame(&mut self, view: &View, window: Window) -> Result<Flame, Error> {
        let stage = self.stage(view)?;
        let matches = stage.matches(view).ok().flatten();
        let (scene, tree) = stage.flame_tree(view.direction);
        Ok(crate::flame::flame(scene, tree, view, matches.as_deref(), window))
    }

    /// The row, left edge and width of a heavy box of the selected function.
    pub fn locate_box(&mut self, view: &View) -> Result<Option<(u32, f64, f64)>, Error> {
        let (scene, tree) = self.stage(view)?.flame_tree(view.direction);
        Ok(view.selection.as_deref().and_then(|key| crate::flame::find_box(scene, tree, key)))
    }

    /// The call graph of the profile shown, and whether each of its nodes matches the search.
    pub fn diagram(&mut self, view: &View) -> Result<(Diagram, Vec<bool>), Error> {
        let stage = self.stage(view)?;
        let matches = stage.matches(view).ok().flatten().map(|all| stage.scene.in_shown(&all));
        let (diagram, ids) = crate::diagram::diagram(&stage.scene.lens, view);
        let is_match = |id: &callsight_profile::FunctionId| {
            matches.as_ref().is_some_and(|all| all[id.index()])
        };
        Ok((diagram, ids.iter().map(is_match).collect()))
    }

    /// The cost of each line of a source file that has any, heaviest first.
    pub fn heat(&mut self, view: &View, file: &str) -> Result<Vec<(u32, Cell)>, Error> {
        let lens = &self.stage(view)?.scene.lens;
        let in_file = |line: &callsight_profile::Line| {
            lens.subject.profile.functions.place(line.file) == file
        };
        let sums = line_sums(lens, Grouping::Line, &in_file);
        Ok(sums.iter().map(|sum| (sum.line.number, sum.cell(lens))).collect())
    }

    /// The threads of the profile shown.
    pub fn pools(&mut self, view: &View) -> Result<Vec<Pool>, Error> {
        let subject = self.shelf.subject(view.scope.profile)?;
        Ok(crate::threads::pools(&subject, subject.metric_named(view.scope.metric.as_deref())))
    }

    /// The key of the match after or before the selection.
    pub fn next_match(&mut self, view: &View, forward: bool) -> Result<Option<String>, Error> {
        let stage = self.stage(view)?;
        let matches = stage.matches(view).ok().flatten();
        Ok(matches.and_then(|all| crate::overview::next_match(&stage.scene, view, &all, forward)))
    }

    /// The functions whose share grew, beyond noise, by more than `share`, each with its growth.
    pub fn regressions(&mut self, view: &View, share: f64) -> Result<Vec<(String, f64)>, Error> {
        let Some(comparison) = &self.stage(view)?.scene.comparison else { return Ok(Vec::new()) };
        let grew = |id: &callsight_profile::FunctionId| {
            comparison.changes[id.index()].share_changed && comparison.share_change(*id) > share
        };
        let ids = comparison.ranked(comparison.functions().filter(grew).collect());
        Ok(ids
            .into_iter()
            .map(|id| (comparison.names.short(id), comparison.share_change(id)))
            .collect())
    }

    /// Writes what the view shows.
    pub fn export(
        &mut self,
        view: &View,
        export: &Export,
        out: &mut dyn Write,
    ) -> Result<(), Error> {
        let views = || [view].into_iter().chain(&export.others);
        match export.format {
            Format::Html => {
                let mut ids = Vec::new();
                for id in views().flat_map(|view| view.scope.profiles()) {
                    ids.extend((!ids.contains(&id)).then_some(id));
                }
                let whole = ids.iter().map(|&id| Ok(self.shelf.subject(id)?.profile.clone()));
                let whole = whole.collect::<Result<Vec<_>, Error>>()?;
                export::html(&export.page, view, &ids, |out| export::write_json(&whole, out), out)?;
            }
            Format::Json => {
                let profiles = views().map(|view| self.profile(view));
                export::write_json(&profiles.collect::<Result<Vec<_>, _>>()?, out)?;
            }
            Format::Csv => {
                let view = View { full_names: true, ..view.clone() };
                export::csv(&self.rows(&view, 0, usize::MAX)?, out)?;
            }
            Format::Markdown => export::markdown(&self.rows(view, 0, usize::MAX)?, out)?,
            Format::FlameSvg => {
                let flame = self.flame(view, export::FLAME_WINDOW)?;
                out.write_all(export::flame_svg(&flame, view.zoom).as_bytes())?;
            }
            Format::GraphSvg => out.write_all(self.diagram(view)?.0.draw().svg.as_bytes())?,
            Format::Dot => out.write_all(export::dot(&self.diagram(view)?.0).as_bytes())?,
            Format::Folded => export::folded(&self.stage(view)?.scene.lens, out)?,
        }
        Ok(())
    }

    /// Writes every function of the view's comparison, before and after, as JSON.
    pub fn export_changes(&mut self, view: &View, out: &mut dyn Write) -> Result<(), Error> {
        let stage = self.stage(view)?;
        let matches = stage.matches(view)?;
        let comparison = stage.scene.comparison.as_ref().ok_or(Error::NotOpen)?;
        Ok(export::changes_json(comparison, matches.as_deref(), out)?)
    }

    /// The profile shown, as the view's threads and transforms leave it.
    pub fn profile(&mut self, view: &View) -> Result<Rc<Profile>, Error> {
        if view.scope.threads.is_none() && view.scope.transforms.is_empty() {
            return Ok(self.shelf.subject(view.scope.profile)?.profile.clone());
        }
        Ok(Rc::new(export::remains(&self.stage(view)?.scene.lens)?))
    }
}
