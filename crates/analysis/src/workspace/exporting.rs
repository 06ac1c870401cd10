//! The workspace's exports.

use std::io::Write;
use std::rc::Rc;

use callsight_profile::Profile;

use super::Workspace;
use crate::Error;
use crate::export;
use crate::export::{Export, Format};
use crate::state::{Direction, ProfileId, Scope, Tab, View};
use crate::views::Drawing;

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
                let whole = ids
                    .iter()
                    .map(|&id| Ok(self.profiles.opened(id, &Scope::default())?.profile.clone()));
                let whole = whole.collect::<Result<Vec<_>, Error>>()?;
                export::html(
                    &export.page,
                    view,
                    self.open_rows(view)?,
                    &ids,
                    |out| export::write_json(&whole, export.page.has_machine_code, out),
                    out,
                )?;
            }
            Format::Json => {
                let mut profiles = Vec::new();
                for scope in views().map(|view| &view.scope) {
                    let mut runs = scope.runs();
                    runs.sort_by_key(|&(_, is_baseline)| !is_baseline);
                    for run in runs {
                        profiles.push(self.filtered_profile(run, scope)?);
                    }
                }
                export::write_json(&profiles, false, out)?;
            }
            Format::Csv => {
                let view = View { full_names: true, ..view.clone() };
                export::csv(&self.rows(&view, 0, usize::MAX)?, out)?;
            }
            Format::Markdown => {
                if view.scope.is_comparing() {
                    export::markdown_summary(&self.overview(view)?, out)?;
                }
                export::markdown(&self.rows(view, 0, export.rows.unwrap_or(usize::MAX))?, out)?;
            }
            Format::FlameSvg => {
                let kind = match (view.tab, view.direction) {
                    (Tab::Chart, _) => "Flame chart",
                    (_, Direction::Down) => "Flame graph",
                    (_, Direction::Up) => "Bottom-up flame graph",
                };
                let (flame, caption) =
                    (self.flame(view, export::FLAME_WINDOW)?, self.caption(kind, view, export)?);
                out.write_all(export::flame_svg(&flame, view.zoom, &caption).as_bytes())?;
            }
            Format::GraphSvg => {
                let Drawing { svg, size, note, .. } =
                    export.drawing.as_ref().ok_or(Error::NotOpen)?;
                let caption = self.caption("Call graph", view, export)?;
                out.write_all(
                    export::captioned(svg, *size, "Call graph", &[&caption, note]).as_bytes(),
                )?;
            }
            Format::Dot => {
                let caption = self.caption("Call graph", view, export)?;
                out.write_all(export::dot(&self.diagram(view)?.0, &caption).as_bytes())?;
            }
            Format::Folded => export::folded(&self.cache(view)?.shown, out)?,
        }
        Ok(())
    }

    fn caption(&mut self, kind: &str, view: &View, export: &Export) -> Result<String, Error> {
        Ok(export::caption(kind, view, &self.overview(view)?, &export.page.labels))
    }

    /// Writes every function of the view's comparison, before and after, as JSON.
    pub fn export_changes(&mut self, view: &View, out: &mut dyn Write) -> Result<(), Error> {
        let findings = self.unsearched_overview(view)?.findings.clone();
        let cache = self.cache(view)?;
        let matches = cache.matches(view)?;
        let comparison = cache.shown.comparison.as_ref().ok_or(Error::NotOpen)?;
        Ok(export::changes_json(comparison, &findings, matches.as_deref(), out)?)
    }

    /// The profile shown, as the view's threads and transforms leave it.
    pub fn profile(&mut self, view: &View) -> Result<Rc<Profile>, Error> {
        self.filtered_profile((view.scope.profile, false), &view.scope)
    }

    fn filtered_profile(
        &mut self,
        run: (ProfileId, bool),
        scope: &Scope,
    ) -> Result<Rc<Profile>, Error> {
        if scope.threads.is_none()
            && scope.transforms.is_empty()
            && scope.range.or(scope.baseline_range).is_none()
        {
            return Ok(self.profiles.opened(run.0, scope)?.profile.clone());
        }
        Ok(Rc::new(export::to_profile(&self.profiles.in_scope(run, scope)?.with_hubs())?))
    }
}
