//! Keeps the search, the tables and the flame graph's tree from one question to the next.

use std::rc::Rc;

use crate::Error;
use crate::derived::CallTree;
use crate::state::{Direction, Group, Pattern, Scope, Sort, Tab, View};
use crate::views::{ChartRows, Overview, ProfileOrDiff, Table, table};

/// A flame graph's tree grows with each zoom, and is started afresh past this many nodes.
const FLAME_NODES_KEPT: usize = 3_000_000;

/// What a table depends on, beside the scope.
#[derive(PartialEq)]
enum TableKey {
    Functions(Pattern, Option<Sort>, Option<Group>),
    Tree(Direction),
    Source(Pattern, Option<Sort>, bool),
}

/// What was worked out for one [`Scope`]. Each part is kept until what it depends on changes.
pub(super) struct ViewCache {
    pub scope: Scope,
    pub shown: ProfileOrDiff,
    /// It has no result of a search.
    pub overview: Option<Overview>,
    search: Option<(Pattern, Option<Rc<[bool]>>)>,
    /// The last table made, and every tree, so that trees keep their open rows on other tabs.
    tables: Vec<(TableKey, Box<dyn Table>)>,
    flame: Option<CallTree>,
    chart: Option<ChartRows>,
}

impl ViewCache {
    pub fn new(scope: Scope, shown: ProfileOrDiff) -> Self {
        Self {
            scope,
            shown,
            overview: None,
            search: None,
            tables: Vec::new(),
            flame: None,
            chart: None,
        }
    }

    /// Per function, whether the view's search matches it; `None` without a search.
    pub fn matches(&mut self, view: &View) -> Result<Option<Rc<[bool]>>, Error> {
        if self.search.as_ref().is_none_or(|(pattern, _)| *pattern != view.search) {
            let is_searching = !view.search.is_empty();
            let matches = is_searching.then(|| view.search.matches(self.shown.names()));
            self.search = Some((view.search.clone(), matches.transpose()?.map(Rc::from)));
        }
        Ok(self.search.as_ref().and_then(|(_, matches)| matches.clone()))
    }

    pub fn flame_tree(&mut self, direction: Direction) -> (&ProfileOrDiff, &mut CallTree) {
        self.flame.take_if(|tree| tree.direction != direction || tree.size() > FLAME_NODES_KEPT);
        (
            &self.shown,
            self.flame.get_or_insert_with(|| CallTree::new(self.shown.paths(), direction)),
        )
    }

    pub fn chart_rows(&mut self) -> (&ProfileOrDiff, &ChartRows) {
        (&self.shown, self.chart.get_or_insert_with(|| ChartRows::new(&self.shown.filtered)))
    }

    pub fn table(&mut self, view: &View) -> (&ProfileOrDiff, &mut (dyn Table + 'static)) {
        let key = match view.tab {
            Tab::Tree => TableKey::Tree(view.direction),
            Tab::Source => TableKey::Source(view.search.clone(), view.sort, view.by_inlined),
            _ => TableKey::Functions(view.search.clone(), view.sort, view.group),
        };
        let position = self.tables.iter().position(|(kept, _)| *kept == key).unwrap_or_else(|| {
            // A pattern that is still being typed filters nothing; the overview says what is wrong.
            let matches = self.matches(view).ok().flatten();
            self.tables.retain(|(kept, _)| matches!(kept, TableKey::Tree(_)));
            self.tables.push((key, table(&self.shown, view, matches.as_deref())));
            self.tables.len() - 1
        });
        (&self.shown, &mut *self.tables[position].1)
    }
}
