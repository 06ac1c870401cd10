//! The ways in which the user changes the view.

use callsight_analysis::{
    Direction, Group, Pattern, ProfileId, Sort, SortKey, Tab, TimeRange, Transform, View,
};

/// The part that another open profile plays in a comparison with the one shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Unused,
    Baseline,
    Repeat,
}

/// One change that the user makes to the view.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Tab(Tab),
    Direction(Direction),
    Profile(ProfileId),
    Role(ProfileId, Role),
    /// Makes one run the whole baseline.
    CompareWith(ProfileId),
    StopComparing,
    Metric(String),
    /// Says what plain weights are.
    Unit(String),
    Threads(Option<Vec<u32>>),
    Range(Option<TimeRange>),
    /// Moves an end of the range further, as a key that is held down does.
    AdjustRange(Option<TimeRange>),
    /// Makes the range the baseline, so that the next one is compared with it.
    RangeAsBaseline,
    ForgetBaselineRange,
    Group(Option<Group>),
    /// Adds a transform or, if it is in force, removes it.
    Transform(Transform),
    RemoveTransform(usize),
    Search(Pattern),
    /// Moves the selection within a view.
    Select(Option<String>),
    /// Follows a link to a function.
    Visit(String),
    /// Sorts by a column. The second field is the current order, which is reversed if it is already
    /// by that column.
    Sort(SortKey, Option<Sort>),
    FullNames(bool),
    Zoom((f64, f64)),
    /// A zoom that Back undoes.
    ZoomTo((f64, f64)),
    GraphNodes(u32),
    GraphAround(Option<String>),
    ByInlined(bool),
    Assembly(bool),
}

impl Change {
    /// Whether the change gets its own history entry. Searching, moving the selection and gradual
    /// zooming do not, because they come in quick runs.
    pub(super) fn is_step(&self) -> bool {
        !matches!(self, Self::Search(_) | Self::Select(_) | Self::Zoom(_) | Self::AdjustRange(_))
    }

    pub(super) fn apply(self, view: &mut View) {
        let before = (view.scope.clone(), view.direction);
        let scope = &mut view.scope;
        match self {
            Self::Tab(tab) => view.tab = tab,
            Self::Direction(direction) => view.direction = direction,
            Self::Profile(id) => {
                // Showing the baseline swaps the sides.
                if scope.baseline.contains(&id) {
                    if let Some(range) = &mut scope.baseline_range {
                        *range = scope.range.replace(*range).unwrap_or(TimeRange::WHOLE);
                    }
                    scope.repeats.insert(0, scope.profile);
                    std::mem::swap(&mut scope.baseline, &mut scope.repeats);
                } else if scope.repeats.contains(&id) {
                    scope.repeats.push(scope.profile);
                }
                scope.repeats.retain(|&repeat| repeat != id);
                (scope.profile, scope.threads) = (id, None);
                if scope.baseline.is_empty() {
                    (scope.unit, scope.range, scope.baseline_range, view.group) =
                        Default::default();
                }
            }
            Self::Role(id, role) => {
                for (side, wanted) in
                    [(&mut scope.baseline, Role::Baseline), (&mut scope.repeats, Role::Repeat)]
                {
                    side.retain(|&other| other != id);
                    side.extend((role == wanted).then_some(id));
                }
                view.sort = None;
            }
            Self::CompareWith(id) => {
                (scope.baseline, scope.repeats, view.sort, view.group) =
                    (vec![id], Vec::new(), None, None)
            }
            Self::StopComparing => {
                (scope.baseline, scope.repeats, scope.baseline_range, view.sort) =
                    Default::default()
            }
            Self::Metric(name) => scope.metric = Some(name),
            Self::Unit(unit) => (scope.unit, scope.metric) = (Some(unit), None),
            Self::Threads(threads) => scope.threads = threads,
            Self::Range(range) | Self::AdjustRange(range) => scope.range = range,
            Self::RangeAsBaseline => (scope.baseline_range, view.sort) = (scope.range.take(), None),
            Self::ForgetBaselineRange => (scope.baseline_range, view.sort) = (None, None),
            Self::Group(group) => view.group = group,
            Self::Transform(transform) => {
                match scope.transforms.iter().position(|other| *other == transform) {
                    Some(position) => drop(scope.transforms.remove(position)),
                    None => {
                        if let Transform::Hide(key) | Transform::Drop(key) = &transform {
                            view.selection.take_if(|selected| selected == key);
                        }
                        if let Transform::HideMatching(_) = transform {
                            view.search.text.clear();
                        }
                        scope.add_transform(transform);
                    }
                }
            }
            Self::RemoveTransform(position) if position < scope.transforms.len() => {
                drop(scope.transforms.remove(position))
            }
            Self::RemoveTransform(_) => {}
            Self::Search(pattern) => view.search = pattern,
            Self::Select(key) => view.selection = key,
            Self::Visit(key) => view.selection = Some(key),
            Self::Sort(key, current) => {
                let reversed =
                    current.is_some_and(|current| current.key == key && !current.reversed);
                view.sort = Some(Sort { key, reversed });
            }
            Self::FullNames(full) => view.full_names = full,
            Self::Zoom(zoom) | Self::ZoomTo(zoom) => view.zoom = zoom,
            Self::GraphNodes(nodes) => view.graph_nodes = Some(nodes),
            Self::GraphAround(key) => {
                view.tab = Tab::Graph;
                view.selection = key.clone().or(view.selection.take());
                view.graph_around = key;
            }
            Self::ByInlined(by_inlined) => view.by_inlined = by_inlined,
            Self::Assembly(is_shown) => view.assembly = is_shown,
        }
        if (&view.scope, view.direction) != (&before.0, before.1) {
            view.zoom = View::default().zoom;
        }
    }
}
