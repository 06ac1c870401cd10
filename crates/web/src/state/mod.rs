//! All that the page shows, and the one reducer that changes it. Nothing here touches the DOM.

mod change;

use std::rc::Rc;

use callsight_analysis::{Link, ProfileId, Scope, View};
use web_sys::File;
use yew::Reducible;

use crate::client::Intent;
use crate::protocol::Summary;
pub use change::{Change, Role};

/// The most alerts shown at once, so that a flood of bad files cannot bury the page.
const MOST_ALERTS: usize = 5;

/// What the page knows of an open profile. The profile itself is in the store.
#[derive(Clone, Debug, PartialEq)]
pub struct Opened {
    pub id: ProfileId,
    pub label: String,
    pub threads: u32,
    pub source_names: Rc<[String]>,
    /// Whether it was fetched from one of the link's URLs.
    pub is_linked: bool,
    /// Whether it has machine code.
    pub has_code: bool,
}

impl Opened {
    pub fn new(id: ProfileId, Summary { label, threads, source_names, has_code }: Summary) -> Self {
        Self { id, label, threads, source_names: source_names.into(), is_linked: false, has_code }
    }
}

/// The file that is being read, and the progress so far.
#[derive(Clone, Debug, PartialEq)]
pub struct Loading {
    pub name: String,
    /// The size in bytes, or 0 if it is not known.
    pub size: f64,
    pub read: f64,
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
    pub sources: Rc<Vec<File>>,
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
    Sources(Vec<File>),
    StoreLost,
    StoreRestored,
    Dialog(Option<Dialog>),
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
            Action::Change(change) => {
                let (before, is_step) = (self.view.clone(), change.is_step());
                change.apply(&mut self.view);
                self.steps += u32::from(is_step && self.view != before);
            }
            Action::Navigated(link) => {
                let Link { view, urls } = *link;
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
                    None => (self.view, self.urls, self.sources) = Default::default(),
                }
            }
            Action::Replaced(new) => {
                if let Some(old) = self.profiles.iter_mut().find(|old| old.id == new.id) {
                    (old.source_names, old.has_code) = (new.source_names, new.has_code);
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
                self.alerts.retain(|other| *other != message);
                self.alerts.truncate(MOST_ALERTS - 1);
                self.alerts.push(message);
                self.dialog = None;
            }
            Action::DismissAlerts => self.alerts.clear(),
            Action::Awaiting(request) => {
                self.dialog.take_if(|_| request.is_some());
                self.awaiting = request;
            }
            Action::Sources(files) if files.is_empty() => {}
            // The newest copy of a file is found first.
            Action::Sources(files) => self.sources = Rc::new([&files[..], &self.sources].concat()),
            Action::StoreLost => self.is_recovering = true,
            Action::StoreRestored => self.is_recovering = false,
            Action::Dialog(dialog) => (self.dialog, self.menu) = (dialog, None),
            Action::Menu(menu) => self.menu = menu,
            Action::TogglePanel => self.hides_panel = !self.hides_panel,
            Action::Notice(notice) => self.notice = notice,
        }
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
            source_names: Rc::default(),
            is_linked: false,
            has_code: false,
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
    fn closing_the_baseline_ends_the_comparison() {
        let mut state = State::default();
        open(&mut state, 0, Intent::Show);
        open(&mut state, 1, Intent::Baseline);
        assert_eq!(state.link().to_fragment(), "baseline=2");
        state.apply(Action::Closed(ProfileId(1)));
        assert_eq!(state.link().to_fragment(), "");
    }
}
