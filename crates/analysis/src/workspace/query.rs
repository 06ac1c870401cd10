//! The questions that a page asks of a [`Workspace`] in another thread, and their answers.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::state::{ProfileId, Transform, View};
use crate::views::{
    Assembly, Diagram, Flame, Fold, HotLine, OpenRow, Overview, Page, Panel, Pool, Timeline, Window,
};
use crate::workspace::Workspace;

/// A question about a [`View`]. Each is answered by the method of [`Workspace`] that it is named after.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the methods are documented")]
pub enum Query {
    Overview,
    Rows { first: usize, count: usize },
    Locate,
    Fold { row: usize, how: Fold },
    Panel,
    Flame(Window),
    LocateBox,
    Diagram,
    Heat { file: String },
    Assembly,
    Pools,
    Timeline,
    NextMatch { forward: bool },
    RestoreRows(Vec<OpenRow>),
    HasEffect(Transform),
    EarlierRun,
}

/// The answer to the [`Query`] of the same name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the methods are documented")]
pub enum Answer {
    Overview(Overview),
    Rows(Page),
    /// The answer to `Locate` and to `Fold`.
    Row(Option<usize>),
    Panel(Option<Panel>),
    Flame(Flame),
    LocateBox(Option<(u32, f64, f64)>),
    Diagram(Diagram, Vec<bool>),
    Heat(Vec<HotLine>),
    Assembly(Option<Assembly>),
    Pools(Vec<Pool>),
    Timeline(Option<Timeline>),
    NextMatch(Option<String>),
    RestoreRows,
    HasEffect(bool),
    EarlierRun(Option<ProfileId>),
}

impl Workspace {
    /// Answers any question.
    pub fn answer(&mut self, view: &View, query: &Query) -> Result<Answer, Error> {
        Ok(match query {
            Query::Overview => Answer::Overview(self.overview(view)?),
            Query::Rows { first, count } => Answer::Rows(self.rows(view, *first, *count)?),
            Query::Locate => Answer::Row(self.locate(view)?),
            Query::Fold { row, how } => Answer::Row(self.fold(view, *row, *how)?),
            Query::Panel => Answer::Panel(self.panel(view)?),
            Query::Flame(window) => Answer::Flame(self.flame(view, *window)?),
            Query::LocateBox => Answer::LocateBox(self.locate_box(view)?),
            Query::Diagram => {
                let (diagram, matched) = self.diagram(view)?;
                Answer::Diagram(diagram, matched)
            }
            Query::Heat { file } => Answer::Heat(self.heat(view, file)?),
            Query::Assembly => Answer::Assembly(self.assembly(view)?),
            Query::RestoreRows(rows) => {
                self.restore_rows(view, rows).map(|()| Answer::RestoreRows)?
            }
            Query::HasEffect(transform) => Answer::HasEffect(self.has_effect(view, transform)?),
            Query::EarlierRun => Answer::EarlierRun(self.earlier_run(view)?),
            Query::Pools => Answer::Pools(self.pools(view)?),
            Query::Timeline => Answer::Timeline(self.timeline(view)?),
            Query::NextMatch { forward } => Answer::NextMatch(self.next_match(view, *forward)?),
        })
    }
}
