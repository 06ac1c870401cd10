//! Opens profiles, and turns options into a view of each.

use std::io::Write;
use std::path::PathBuf;

use callsight_analysis::{
    Direction, Error, Export, Format, GROUPS, Group, Pattern, ProfileId, Scope, Sort, SortKey,
    Transform, View, Workspace, threads_named,
};
use callsight_parser::Labelled;

use crate::args::{SortBy, ViewArgs};
use crate::failure::{Failure, warn};
use crate::input;

/// An open profile.
pub struct Opened {
    pub label: String,
    pub view: View,
}

/// The profiles that one run of the command has opened.
#[derive(Default)]
pub struct Session {
    pub workspace: Workspace,
    /// What each open profile is called. Its position is its id.
    labels: Vec<String>,
}

impl Session {
    pub fn open(
        &mut self,
        paths: &[PathBuf],
        args: &ViewArgs,
        lines: bool,
    ) -> Result<Vec<Opened>, Failure> {
        let mut opened = Vec::new();
        for Labelled { label, profile } in
            input::read(paths, lines || args.by == Some(Group::File))?
        {
            let id = ProfileId(self.labels.len() as u32);
            self.labels.push(label.clone());

            let threads =
                (!args.thread.is_empty()).then(|| threads_named(&profile.threads(), &args.thread));
            self.workspace.open(id, profile);
            opened.push(Opened { label, view: view(id, threads, args) });
        }
        Ok(opened)
    }

    /// Opens both sides of a comparison, and warns of what could not be read in either.
    pub fn compare(
        &mut self,
        before: &[PathBuf],
        after: &[PathBuf],
        args: &ViewArgs,
        lines: bool,
    ) -> Result<Opened, Failure> {
        let before = self.open(before, args, lines)?;
        let mut after = self.open(after, args, lines)?;
        for run @ Opened { label, view } in before.iter().chain(&after) {
            check_threads(run)?;
            for problem in self.workspace.problems(view)? {
                warn(&format!("{label}: {}", problem.message()));
            }
        }
        let mut shown = after.remove(0);
        shown.view.scope.baseline = before.iter().map(|run| run.view.scope.profile).collect();
        shown.view.scope.repeats = after.iter().map(|run| run.view.scope.profile).collect();
        Ok(shown)
    }

    /// Says on standard error what could not be read, for output that has no room for it.
    pub fn warn_of_problems(&mut self, view: &View) -> Result<(), Error> {
        for problem in self.workspace.problems(view)? {
            warn(&problem.message());
        }
        Ok(())
    }

    /// Writes an export. A saved page gets the same profile labels that the command prints.
    pub fn export(
        &mut self,
        view: &View,
        mut export: Export,
        out: &mut dyn Write,
    ) -> Result<(), Error> {
        export.page.labels = (0..).map(ProfileId).zip(self.labels.iter().cloned()).collect();
        if export.format == Format::GraphSvg {
            export.drawing = Some(self.workspace.diagram(view)?.0.draw());
        }
        self.workspace.export(view, &export, out)
    }

    /// Refuses options that name something the profile does not have.
    pub fn check(&mut self, opened: &Opened) -> Result<(), Failure> {
        let Opened { label, view } = opened;
        let lacks = |what: String| Err(Failure::Input(format!("{label}: {what}")));
        check_threads(opened)?;
        let Scope { metric, unit, range, transforms, .. } = &view.scope;
        if metric.is_none()
            && unit.is_none()
            && range.is_none()
            && view.group.is_none()
            && transforms.is_empty()
        {
            return Ok(());
        }
        let overview = self.workspace.overview(view)?;
        if view.group.is_some() && view.scope.is_comparing() {
            return Err(Failure::Usage(
                "a comparison lists functions, so --by does not apply.".to_owned(),
            ));
        }
        if let Some((word, _)) = GROUPS
            .iter()
            .find(|(_, group)| view.group == Some(*group) && !overview.groups.contains(group))
        {
            return lacks(format!(
                "it does not say which {word} the cost is in, so --by {word} does not apply."
            ));
        }
        if let Some(name) =
            view.scope.metric.as_ref().filter(|&name| *name != overview.metrics[overview.metric])
        {
            return lacks(format!(
                "it cannot be shown in {name}. Its metrics are: {}.",
                overview.metrics.join(", ")
            ));
        }
        if view.scope.unit.is_some() && overview.unit.is_none() {
            return lacks("it states its own unit, so --unit does not apply.".to_owned());
        }
        match overview.chips.iter().find(|chip| chip.is_missing) {
            Some(chip) => {
                lacks(format!("no function is named {}. Look for it with --search.", chip.target))
            }
            None => Ok(()),
        }
    }
}

fn check_threads(Opened { label, view }: &Opened) -> Result<(), Failure> {
    match view.scope.threads.as_deref() {
        Some([]) => Err(Failure::Input(format!("{label}: no thread matches --thread."))),
        _ => Ok(()),
    }
}

fn view(profile: ProfileId, threads: Option<Vec<u32>>, args: &ViewArgs) -> View {
    let hide_matching = |text| Transform::HideMatching(Pattern { text, regex: true });
    let mut scope = Scope {
        profile,
        metric: args.metric.clone(),
        threads,
        thread_names: args.thread.clone(),
        unit: args.unit.clone(),
        range: args.range,
        baseline_range: args.baseline_range,
        ..Scope::default()
    };
    (args.focus.iter().cloned().map(Transform::Focus))
        .chain(args.drop.iter().cloned().map(Transform::Drop))
        .chain(args.hide_waiting.then_some(Transform::HideWaiting))
        .chain(args.hide_idle.then_some(Transform::HideIdle))
        .chain(args.hide.iter().cloned().map(Transform::Hide))
        .chain(args.hide_matching.iter().cloned().map(hide_matching))
        .chain(args.only_mine.then_some(Transform::OnlyMine))
        .chain(args.collapse_recursion.then_some(Transform::CollapseRecursion))
        .for_each(|transform| scope.add_transform(transform));
    let key = args.sort.map(|sort| match sort {
        SortBy::Own => SortKey::Own,
        SortBy::Total => SortKey::Total,
        SortBy::Calls => SortKey::Calls,
        SortBy::Name => SortKey::Name,
    });
    View {
        scope,
        direction: if args.inverted { Direction::Up } else { Direction::Down },
        search: Pattern { text: args.search.clone().unwrap_or_default(), regex: false },
        sort: key.map(|key| Sort { key, reversed: false }),
        group: args.by,
        full_names: args.full_names,
        graph_nodes: args.nodes,
        ..View::default()
    }
}
