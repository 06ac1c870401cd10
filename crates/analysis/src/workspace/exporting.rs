//! The workspace's exports.

use std::io::Write;
use std::rc::Rc;

use callsight_profile::Profile;

use super::Workspace;
use crate::Error;
use crate::export;
use crate::export::{Export, Format};
use crate::state::View;

impl Workspace {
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
                let whole = ids.iter().map(|&id| Ok(self.profiles.opened(id)?.profile.clone()));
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
            Format::GraphSvg => {
                out.write_all(export.drawing.as_ref().ok_or(Error::NotOpen)?.svg.as_bytes())?;
            }
            Format::Dot => out.write_all(export::dot(&self.diagram(view)?.0).as_bytes())?,
            Format::Folded => export::folded(&self.cache(view)?.shown.filtered, out)?,
        }
        Ok(())
    }

    /// Writes every function of the view's comparison, before and after, as JSON.
    pub fn export_changes(&mut self, view: &View, out: &mut dyn Write) -> Result<(), Error> {
        let cache = self.cache(view)?;
        let matches = cache.matches(view)?;
        let comparison = cache.shown.comparison.as_ref().ok_or(Error::NotOpen)?;
        Ok(export::changes_json(comparison, matches.as_deref(), out)?)
    }

    /// The profile shown, as the view's threads and transforms leave it.
    pub fn profile(&mut self, view: &View) -> Result<Rc<Profile>, Error> {
        if view.scope.threads.is_none() && view.scope.transforms.is_empty() {
            return Ok(self.profiles.opened(view.scope.profile)?.profile.clone());
        }
        Ok(Rc::new(export::to_profile(&self.cache(view)?.shown.filtered)?))
    }
}
