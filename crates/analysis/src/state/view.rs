//! What the user is looking at, as one plain value.

use serde::{Deserialize, Serialize};

use crate::state::{Pattern, TimeRange, Transform};

/// Identifies an open profile in a [`crate::Workspace`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ProfileId(pub u32);

/// Which way a tree grows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    /// From entry points to what they call.
    #[default]
    Down,
    /// From where cost was spent to its callers.
    Up,
}

/// The part of a [`View`] that decides the figures: the profiles, metric, threads, range and
/// transforms.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// The profile shown.
    pub profile: ProfileId,
    /// The runs to compare it with. Empty for no comparison.
    pub baseline: Vec<ProfileId>,
    /// More runs to average with `profile` in a comparison.
    pub repeats: Vec<ProfileId>,
    /// The name of a metric; `None` for the profile's default.
    pub metric: Option<String>,
    /// Positions of the chosen threads; `None` for all.
    pub threads: Option<Vec<u32>>,
    /// What the threads were chosen by, if by [name](crate::threads_named). A comparison then chooses
    /// those of its other runs in the same way.
    pub thread_names: Vec<String>,
    /// The part of the recording to show; `None` for all of it.
    pub range: Option<TimeRange>,
    /// The part of the baseline to compare with, if not the same. Without a baseline, it is another
    /// part of the profile shown.
    pub baseline_range: Option<TimeRange>,
    /// The unit of weights for which the file gives none.
    pub unit: Option<String>,
    /// Applied in order.
    pub transforms: Vec<Transform>,
}

impl Scope {
    /// Adds a transform. It goes last, except that waiting is hidden before any function is: once a
    /// graph's wait has been folded into its caller, it can no longer be told from work.
    pub fn add_transform(&mut self, transform: Transform) {
        let hides = |other: &Transform| {
            matches!(other, Transform::Hide(_) | Transform::HideMatching(_) | Transform::OnlyMine)
        };
        let before = self
            .transforms
            .iter()
            .position(hides)
            .filter(|_| matches!(transform, Transform::HideWaiting | Transform::HideIdle));
        self.transforms.insert(before.unwrap_or(self.transforms.len()), transform);
    }

    /// Whether it compares the profile with others, or one range of it with another.
    pub fn is_comparing(&self) -> bool {
        !self.baseline.is_empty() || self.baseline_range.is_some() && self.range.is_some()
    }

    /// The profiles of its comparison, each with whether it belongs to the baseline. Those after the
    /// change come first. There are none if it is not comparing.
    pub(crate) fn compared(&self) -> Vec<(ProfileId, bool)> {
        match self.is_comparing() {
            false => Vec::new(),
            true if self.baseline.is_empty() => vec![(self.profile, false), (self.profile, true)],
            true => self
                .profiles()
                .enumerate()
                .map(|(position, id)| (id, position > self.repeats.len()))
                .collect(),
        }
    }

    /// The same or, if it is not comparing, the profile shown.
    pub(crate) fn runs(&self) -> Vec<(ProfileId, bool)> {
        if self.is_comparing() { self.compared() } else { vec![(self.profile, false)] }
    }

    /// Every profile that it names: the one shown, its repeats, then the baseline.
    pub fn profiles(&self) -> impl Iterator<Item = ProfileId> {
        [&self.profile].into_iter().chain(&self.repeats).chain(&self.baseline).copied()
    }
}

/// One of the views.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is named after its tab")]
pub enum Tab {
    #[default]
    Functions,
    Tree,
    Flame,
    Chart,
    Graph,
    Source,
}

/// What the rows of the table can stand for, in place of functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Group {
    /// A thread or a rank.
    Thread,
    /// An executable or a library.
    Module,
    /// A source file.
    File,
}

/// A column that a table can be sorted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SortKey {
    /// Self cost.
    Own,
    /// Cost with callees.
    Total,
    /// Calls from other functions.
    Calls,
    /// Self cost per call.
    OwnPerCall,
    /// Total per call.
    TotalPerCall,
    /// The short name.
    Name,
}

/// How a table is sorted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sort {
    /// The column. In a comparison, figures sort by how much they changed.
    pub key: SortKey,
    /// Smallest figure first, or names from Z.
    pub reversed: bool,
}

/// How many functions a call graph has, unless the view says otherwise.
pub const DEFAULT_GRAPH_NODES: u32 = 80;

/// What the user is looking at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// The profiles, metric, threads and transforms.
    pub scope: Scope,
    /// The view shown.
    pub tab: Tab,
    /// Whether the call tree and the flame graph are top-down or bottom-up.
    pub direction: Direction,
    /// The search. It filters tables, and marks matches in the other views.
    pub search: Pattern,
    /// The key of the selected function.
    pub selection: Option<String>,
    /// The table's order. `None` sorts by self cost or, in a comparison, by the rank of the change.
    pub sort: Option<Sort>,
    /// What the table adds functions up by, if anything.
    pub group: Option<Group>,
    /// Whether to show whole names in place of short ones.
    pub full_names: bool,
    /// The part of the flame graph on screen, within 0 to 1.
    pub zoom: (f64, f64),
    /// How many functions the call graph shows. Without a number, the page shows as many as fit.
    pub graph_nodes: Option<u32>,
    /// The key of the function whose neighbours the call graph shows, in place of the heaviest.
    pub graph_around: Option<String>,
    /// Whether the Source view lists inlined functions in place of lines.
    pub by_inlined: bool,
    /// Whether the Source view shows instructions.
    pub assembly: bool,
}

impl Default for View {
    fn default() -> Self {
        Self {
            scope: Scope::default(),
            tab: Tab::default(),
            direction: Direction::default(),
            search: Pattern::default(),
            selection: None,
            sort: None,
            group: None,
            full_names: false,
            zoom: (0.0, 1.0),
            graph_nodes: None,
            graph_around: None,
            by_inlined: false,
            assembly: false,
        }
    }
}
