//! All that the page shows, and the one reducer that changes it. Nothing here touches the DOM.

mod change;
mod opened;

use std::rc::Rc;

use callsight_analysis::{Link, ProfileId, Scope, Transform, View, printable};
use yew::Reducible;

use crate::client::Intent;
pub use change::{Change, Role};
pub use opened::{Fit, Opened, SourceFile};

/// The file that is being read, and the progress so far.
#[derive(Clone, Debug, PartialEq)]
pub struct Loading {
    pub name: String,
    /// The size in bytes, or 0 if it is not known.
    pub size: f64,
    pub read: f64,
    /// Whether other files wait behind it.
    pub has_more: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialog {
    Threads,
    Compare,
    Export,
    Help,
}

/// The context menu of a function.
#[derive(Clone, Debug, PartialEq)]
pub struct Menu {
    pub key: String,
    pub at: (f64, f64),
}

#[derive(Clone, Default)]
pub struct State {
    pub view: View,
    pub profiles: Vec<Opened>,
    urls: Vec<String>,
    /// Counts the changes that Back undoes one by one.
    pub steps: u32,
    /// Counts the times that a newly opened profile was shown.
    pub showings: u32,
    /// Counts the times that a profile was read again, which outdates every answer.
    pub replacements: u32,
    /// The last of those showings whose main view has been painted.
    pub painted: u32,
    /// Whether the store is being refilled after a crash, and so cannot answer.
    pub is_recovering: bool,
    pub loading: Option<Loading>,
    pub alerts: Vec<String>,
    /// The message that asks for a missing gmon file or executable.
    pub awaiting: Option<String>,
    /// Whether the store is at a long job.
    pub is_busy: bool,
    /// Counts the times that the user went back or forward.
    pub navigations: u32,
    /// The transforms in the order in which the user added them, which need not be the order in which they apply.
    added: Vec<Transform>,
    pub dialog: Option<Dialog>,
    pub menu: Option<Menu>,
    pub hides_panel: bool,
    pub notice: Option<String>,
}

pub enum Action {
    Change(Change),
    /// The user went back or forward, or edited the fragment.
    Navigated(Box<Link>),
    Opened {
        profiles: Vec<Opened>,
        intent: Intent,
        urls: Vec<String>,
    },
    /// An open profile was read again, with more names.
    Replaced(Opened),
    Painted(u32),
    Closed(ProfileId),
    Loading(Option<Loading>),
    Progress(f64),
    Alert(String),
    DismissAlerts,
    Awaiting(Option<String>),
    Sources(ProfileId, Vec<SourceFile>),
    /// Some file of the link did not open, so its positions no longer stand for the right profiles.
    LinkBroken,
    Busy(bool),
    /// The store has stopped. The view, if any, takes the place of the one that it was busy with.
    StoreLost(Option<Box<View>>),
    StoreRestored,
    Dialog(Option<Dialog>),
    Exported,
    Menu(Option<Menu>),
    TogglePanel,
    Notice(Option<String>),
}

impl From<Change> for Action {
    fn from(change: Change) -> Self {
        Self::Change(change)
    }
}

impl From<Link> for Action {
    fn from(link: Link) -> Self {
        Self::Navigated(Box::new(link))
    }
}

impl State {
    /// Whether a view has shown the profile that was last opened.
    pub fn is_painted(&self) -> bool {
        self.painted == self.showings
    }

    pub fn find(&self, id: ProfileId) -> Option<&Opened> {
        self.profiles.iter().find(|profile| profile.id == id)
    }

    pub fn label(&self, id: ProfileId) -> &str {
        self.find(id).map_or("", |profile| &profile.label)
    }

    /// The link to the current view. It includes the URLs only while the profile shown came from
    /// them.
    pub fn link(&self) -> Link {
        let is_linked = self.find(self.view.scope.profile).is_none_or(|profile| profile.is_linked);
        Link {
            view: self.view.clone(),
            urls: if is_linked { self.urls.clone() } else { Vec::new() },
        }
    }

    /// Whether a link with these URLs can be followed without fetching anything.
    pub fn has_fetched(&self, urls: &[String]) -> bool {
        urls.is_empty() || urls == self.urls
    }

    fn apply(&mut self, action: Action) {
        match action {
            Action::Change(change) => self.change(change),
            Action::Navigated(link) => {
                let Link { view, urls } = *link;
                self.navigations += 1;
                let shown = std::mem::replace(&mut self.view, view).scope.profile;
                if self.profiles.is_empty() {
                    self.urls = urls;
                }
                self.keep_view_valid(shown);
            }
            Action::Opened { profiles, intent, urls } => self.add(profiles, intent, urls),
            Action::Closed(id) => {
                let position =
                    self.profiles.iter().position(|profile| profile.id == id).unwrap_or(0);
                self.profiles.retain(|profile| profile.id != id);
                match self.profiles.get(position).or(self.profiles.last()) {
                    Some(neighbour) => self.keep_view_valid(neighbour.id),
                    None => (self.view, self.urls) = Default::default(),
                }
            }
            Action::Replaced(new) => {
                if let Some(old) = self.profiles.iter_mut().find(|old| old.id == new.id) {
                    old.has_code = new.has_code;
                }
                self.replacements += 1;
                self.showings += 1;
            }
            Action::Painted(showing) => self.painted = showing,
            Action::Loading(loading) => self.loading = loading,
            Action::Progress(bytes) => {
                self.loading.iter_mut().for_each(|loading| loading.read = bytes)
            }
            Action::Alert(message) => {
                let message = printable(&message).into_owned();
                self.alerts.retain(|other| *other != message);
                self.alerts.push(message);
                self.dialog = None;
            }
            Action::DismissAlerts => self.alerts.clear(),
            Action::Awaiting(request) => {
                self.dialog.take_if(|_| request.is_some());
                self.awaiting = request.map(|request| printable(&request).into_owned());
            }
            Action::Sources(id, sources) => {
                if let Some(profile) = self.find_mut(id) {
                    profile.add_sources(sources);
                }
            }
            Action::LinkBroken => {
                let scope = &mut self.view.scope;
                if !scope.baseline.is_empty() {
                    self.alerts.push(
                        "Not every file of the link opened, so its comparison is not shown."
                            .to_owned(),
                    );
                }
                (scope.profile, scope.baseline, scope.repeats) = Default::default();
            }
            Action::Busy(is_busy) => {
                self.is_busy = is_busy;
                self.dialog.take_if(|dialog| is_busy && *dialog == Dialog::Export);
            }
            Action::StoreLost(safe) => {
                self.is_recovering = true;
                if let Some(safe) = safe {
                    let shown = std::mem::replace(&mut self.view, *safe).scope.profile;
                    self.keep_view_valid(shown);
                }
            }
            Action::StoreRestored => self.is_recovering = false,
            Action::Dialog(dialog) => (self.dialog, self.menu) = (dialog, None),
            Action::Exported => drop(self.dialog.take_if(|dialog| *dialog == Dialog::Export)),
            Action::Menu(menu) => self.menu = menu,
            Action::TogglePanel => self.hides_panel = !self.hides_panel,
            Action::Notice(notice) => self.notice = notice,
        }
    }

    fn find_mut(&mut self, id: ProfileId) -> Option<&mut Opened> {
        self.profiles.iter_mut().find(|profile| profile.id == id)
    }

    fn change(&mut self, change: Change) {
        let (before, is_step) = (self.view.clone(), change.is_step());
        match &change {
            Change::Profile(id) => self.swap_filters(*id),
            Change::Transform(transform) => self.added.push(transform.clone()),
            _ => {}
        }
        change.apply(&mut self.view);
        self.steps += u32::from(is_step && self.view != before);
    }

    /// Leaves the search and the transforms with the profile shown, and takes up those of `next`. The runs of a
    /// comparison share theirs.
    fn swap_filters(&mut self, next: ProfileId) {
        if self.view.scope.profiles().any(|id| id == next) {
            return;
        }
        let (search, transforms) =
            self.find_mut(next).map(|next| std::mem::take(&mut next.filters)).unwrap_or_default();
        let view = &mut self.view;
        let left = (
            std::mem::replace(&mut view.search, search),
            std::mem::replace(&mut view.scope.transforms, transforms),
        );
        (view.selection, view.graph_around) = (None, None);
        if let Some(shown) = self.find_mut(self.view.scope.profile) {
            shown.filters = left;
        }
    }

    /// The position of the transform that the user added last.
    pub fn last_transform(&self) -> Option<usize> {
        let transforms = &self.view.scope.transforms;
        let added = self
            .added
            .iter()
            .rev()
            .find_map(|added| transforms.iter().position(|other| other == added));
        added.or(transforms.len().checked_sub(1))
    }

    fn add(&mut self, mut profiles: Vec<Opened>, intent: Intent, urls: Vec<String>) {
        let ids: Vec<_> = profiles.iter().map(|profile| profile.id).collect();
        let is_first = self.profiles.is_empty();
        for mut profile in profiles.drain(..) {
            profile.is_linked = !urls.is_empty();
            let name = profile.label.clone();
            let labels =
                (1..).map(|copy| if copy == 1 { name.clone() } else { format!("{name} ({copy})") });
            profile.label = labels
                .into_iter()
                .find(|label| self.profiles.iter().all(|p| p.label != *label))
                .unwrap_or_default();
            self.profiles.push(profile);
        }
        if !urls.is_empty() {
            self.urls = urls;
        }
        self.dialog = None;
        self.showings += 1;
        if is_first {
            // The fragment that the page was opened with describes this profile.
            let scope = &mut self.view.scope;
            if !ids.contains(&scope.profile) {
                scope.profile = ids[0];
            }
            return self.keep_view_valid(ids[0]);
        }
        self.steps += 1;
        match intent {
            Intent::Baseline => self.view.scope.baseline.extend(ids),
            Intent::Show => {
                self.swap_filters(ids[0]);
                let scope = Scope { profile: ids[0], ..Scope::default() };
                self.view = View {
                    scope,
                    tab: self.view.tab,
                    full_names: self.view.full_names,
                    ..View::default()
                };
            }
        }
    }

    /// Removes from the view any profiles and threads that are not there, which a link or a history
    /// entry may name. `fallback` is shown if the view's own profile is missing.
    fn keep_view_valid(&mut self, fallback: ProfileId) {
        if self.profiles.is_empty() {
            return;
        }
        if self.find(self.view.scope.profile).is_none() {
            self.swap_filters(fallback);
            Change::Profile(fallback).apply(&mut self.view);
        }
        let threads = self.find(self.view.scope.profile).map_or(0, |profile| profile.threads);
        let scope = &mut self.view.scope;
        let is_other = |id: &ProfileId| {
            *id != scope.profile && self.profiles.iter().any(|profile| profile.id == *id)
        };
        scope.baseline.retain(is_other);
        scope.repeats.retain(is_other);
        scope
            .threads
            .take_if(|chosen| threads < 2 || chosen.iter().any(|&thread| thread >= threads));
    }
}

impl Reducible for State {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut state = Rc::unwrap_or_clone(self);
        state.apply(action);
        Rc::new(state)
    }
}

#[cfg(test)]
mod tests {
    use callsight_analysis::{Tab, Transform};

    use super::*;

    fn open(state: &mut State, id: u32, intent: Intent) {
        let profile = Opened {
            id: ProfileId(id),
            label: "run.txt".to_owned(),
            threads: 3,
            ..Opened::default()
        };
        state.apply(Action::Opened { profiles: vec![profile], intent, urls: Vec::new() });
    }

    #[test]
    fn the_first_profile_takes_what_is_valid_of_the_link() {
        let mut state = State::default();
        state.apply(Link::from_fragment("view=flame&profile=4&baseline=2&threads=9&hide=f").into());
        open(&mut state, 0, Intent::Show);
        assert_eq!(state.link().to_fragment(), "view=flame&hide=f");
        assert_eq!(state.steps, 0);
    }

    #[test]
    fn a_later_profile_starts_clean_in_the_same_tab() {
        let mut state = State::default();
        open(&mut state, 0, Intent::Show);
        state.apply(Change::Tab(Tab::Tree).into());
        state.apply(Change::Transform(Transform::OnlyMine).into());
        open(&mut state, 1, Intent::Show);
        assert_eq!(state.link().to_fragment(), "view=tree&profile=2");
        assert_eq!(state.label(ProfileId(1)), "run.txt (2)");
    }

    #[test]
    fn each_profile_keeps_its_own_filters() {
        let mut state = State::default();
        state.apply(Link::from_fragment("focus=f&search=g").into());
        (0..3).for_each(|id| open(&mut state, id, Intent::Show));
        state.apply(Change::Profile(ProfileId(0)).into());
        assert_eq!(state.link().to_fragment(), "focus=f&search=g");
        state.apply(Change::Profile(ProfileId(2)).into());
        assert_eq!(state.link().to_fragment(), "profile=3");
        state.apply(Change::Profile(ProfileId(0)).into());
        state.apply(Action::Closed(ProfileId(0)));
        assert_eq!(state.link().to_fragment(), "profile=2");
    }

    #[test]
    fn the_last_transform_is_the_last_that_was_added() {
        let mut state = State::default();
        for transform in [Transform::OnlyMine, Transform::HideWaiting] {
            state.apply(Change::Transform(transform).into());
        }
        assert_eq!(
            state.view.scope.transforms[state.last_transform().unwrap()],
            Transform::HideWaiting
        );
    }

    #[test]
    fn closing_the_baseline_ends_the_comparison() {
        let mut state = State::default();
        open(&mut state, 0, Intent::Show);
        open(&mut state, 1, Intent::Baseline);
        assert_eq!(state.link().to_fragment(), "baseline=2");
        state.apply(Action::Closed(ProfileId(1)));
        assert_eq!(state.link().to_fragment(), "");
    }
}
