//! Takes a profile through every view and export. The fuzz targets use this too.

use std::io::sink;

use callsight_analysis::{
    Direction, Error, Format, Group, ProfileId, Query, Tab, TimeRange, Transform, View, Window,
    Workspace,
};
use callsight_profile::Profile;

/// Panics if a view does, or shows a figure that is negative or not a number.
pub fn tour(profile: &Profile) {
    let mut workspace = Workspace::default();
    (0..2).for_each(|id| workspace.open(ProfileId(id), profile.clone()));
    workspace.export(&View::default(), &Format::Json.into(), &mut sink()).unwrap();
    let mut view = View { graph_nodes: Some(8), ..View::default() };
    let hottest = workspace.rows(&view, 0, 1).unwrap().rows.pop().map(|row| row.function.key);
    view.selection.clone_from(&hottest);
    let transforms = [None, hottest.clone().map(Transform::Hide), hottest.map(Transform::Focus)];
    for transform in transforms {
        view.scope.transforms = Vec::from_iter(transform);
        if let Err(Error::NoCallees(_)) = workspace.overview(&view) {
            view.scope.transforms.clear();
        }
        visit(&mut workspace, &mut view);
    }
    workspace.diagram(&view).unwrap().0.draw();
    view.scope.transforms.clear();
    let axis = workspace.overview(&view).unwrap().axis;
    if axis.is_some() || profile.threads().len() > 1 {
        view.scope.range =
            axis.map(|axis| TimeRange { from: axis.length / 3.0, to: axis.length * 0.9 });
        view.scope.threads = Some(vec![0]);
        visit(&mut workspace, &mut view);
    }
    view.scope.baseline.push(ProfileId(1));
    visit(&mut workspace, &mut view);
}

fn visit(workspace: &mut Workspace, view: &mut View) {
    let flame = Query::Flame(Window { width: 100, first_row: 0, rows: 20 });
    for (tab, direction) in [
        (Tab::Functions, Direction::Down),
        (Tab::Tree, Direction::Up),
        (Tab::Source, Direction::Down),
        (Tab::Tree, Direction::Down),
    ] {
        (view.tab, view.direction) = (tab, direction);
        for query in [&Query::Locate, &flame] {
            workspace.answer(view, query).unwrap();
        }
        for cell in workspace.rows(view, 0, 20).unwrap().rows.iter().flat_map(|row| &row.cells) {
            let is_change = !view.scope.baseline.is_empty();
            assert!(
                cell.value.is_none_or(|value| value.is_finite() && (value >= 0.0 || is_change)),
                "{cell:?}"
            );
        }
    }
    for group in [Group::Thread, Group::Module, Group::File] {
        workspace
            .rows(&View { tab: Tab::Functions, group: Some(group), ..view.clone() }, 0, 20)
            .unwrap();
    }
    if workspace.timeline(view).unwrap().is_some() {
        for query in [&flame, &Query::LocateBox] {
            workspace.answer(&View { tab: Tab::Chart, ..view.clone() }, query).unwrap();
        }
    }
    for query in [Query::Overview, Query::Panel, Query::Pools, Query::LocateBox] {
        workspace.answer(view, &query).unwrap();
    }
    for line in workspace.panel(view).unwrap().iter().flat_map(|panel| panel.lines.items.first()) {
        workspace.heat(view, &line.location.file).unwrap();
    }
    if let Some(assembly) = workspace.assembly(view).unwrap() {
        assembly.instructions(callsight_parser::disassemble);
    }
    workspace.export(view, &Format::Dot.into(), &mut sink()).unwrap();
    workspace.profile(view).unwrap();
}
