//! Brings the store back after it has crashed, or after the user has cancelled a long job in it.

use std::rc::Rc;

use callsight_analysis::{Scope, View};
use gloo_timers::callback::Timeout;
use wasm_bindgen::JsValue;
use web_sys::File;

use super::Client;
use super::origins::{Input, Origin};
use super::queue::Job;
use super::reading::Reading;
use super::worker_error::WorkerError;
use crate::host;
use crate::protocol::{Reply, Request};
use crate::state::Action;

/// A job that takes longer than this is shown, and can be cancelled.
const LONG_JOB_MILLISECONDS: u32 = 200;
/// A view is known to work once the store has been idle for this long.
const SETTLE_MILLISECONDS: u32 = 50;
/// The profiles of a larger file take too much memory to be held twice.
const LARGEST_COPIED: f64 = (64 << 20) as f64;

/// What the store is doing.
#[derive(Default)]
pub(super) struct Activity {
    /// How many questions wait for an answer.
    questions: usize,
    /// Says that they take long or, if there are none, that the view has settled.
    timer: Option<Timeout>,
    is_long: bool,
    pub view: View,
    /// The last view in which every question was answered.
    pub settled: Option<View>,
}

/// Counts as a question until it is dropped.
pub(super) struct Question(yew::Callback<()>);

impl Drop for Question {
    fn drop(&mut self) {
        self.0.emit(());
    }
}

impl Client {
    /// Notes the view that is on screen.
    pub fn follow(&self, view: &View) {
        self.activity.borrow_mut().view.clone_from(view);
    }

    fn after(&self, milliseconds: u32, run: impl Fn(Rc<Self>) + 'static) -> Timeout {
        let run = self.callback(move |client, ()| run(client));
        Timeout::new(milliseconds, move || run.emit(()))
    }

    pub(super) fn start_question(&self) -> Question {
        let activity = &mut *self.activity.borrow_mut();
        activity.questions += 1;
        if activity.questions == 1 {
            activity.timer = Some(self.after(LONG_JOB_MILLISECONDS, |client| {
                client.activity.borrow_mut().is_long = true;
                client.dispatch.emit(Action::Busy(true));
            }));
        }
        Question(self.callback(|client, ()| client.end_question()))
    }

    fn end_question(&self) {
        let mut activity = self.activity.borrow_mut();
        activity.questions -= 1;
        if activity.questions > 0 {
            return;
        }
        activity.timer =
            self.store.borrow().as_ref().is_some_and(|store| store.is_alive()).then(|| {
                self.after(SETTLE_MILLISECONDS, |client| {
                    let activity = &mut *client.activity.borrow_mut();
                    activity.settled = Some(activity.view.clone());
                })
            });
        if std::mem::take(&mut activity.is_long) {
            drop(activity);
            self.dispatch.emit(Action::Busy(false));
        }
    }

    /// Ends the store, which is the only way to stop a job in it, and has it filled again. If it was busy, the page
    /// goes back to a view that works.
    pub(super) fn lose_store(self: &Rc<Self>, error: WorkerError) {
        let is_repeat =
            error != WorkerError::Cancelled && self.origins.borrow().is_repeat(js_sys::Date::now());
        let safe = {
            let Activity { questions, view, settled, .. } = &*self.activity.borrow();
            let plain = View {
                scope: Scope { profile: view.scope.profile, ..Scope::default() },
                ..View::default()
            };
            Some(settled.clone().filter(|_| !is_repeat).unwrap_or(plain))
                .filter(|safe| *questions > 0 && safe != view)
        };
        let blames_input = is_repeat && safe.is_none();
        self.dispatch.emit(Action::StoreLost(safe.map(Box::new)));
        self.store.replace(None);
        self.enqueue(Job::Recover(error, blames_input));
    }

    /// Starts a new store, and puts the open profiles into it again.
    pub(super) async fn recover(&self, error: &WorkerError, blames_input: bool) {
        self.store.replace(None);
        let is_crash = *error != WorkerError::Cancelled;
        // Whatever killed the store may be about to kill the spare worker too.
        self.opening.borrow_mut().spare.take_if(|_| is_crash);
        let origins = self.origins.borrow().to_recover(blames_input);
        let mut lost = Vec::new();
        for (origin, is_trusted) in origins {
            if !is_trusted || self.reopen(&origin).await.is_none() {
                lost.extend(origin.ids(true));
            }
        }
        lost.iter().for_each(|&id| self.close(id));
        self.origins.borrow_mut().recovered_at = js_sys::Date::now();
        self.dispatch.emit(Action::StoreRestored);
        if is_crash || !lost.is_empty() {
            let outcome = if lost.is_empty() {
                "Your profiles were opened again."
            } else {
                "Not every profile could be opened again."
            };
            self.alert(format!("Callsight's worker stopped: {} {outcome}", error.explain()));
        }
    }

    /// Stores profiles again under their old ids.
    async fn reopen(&self, origin: &Origin<File>) -> Option<()> {
        if let Some(copy) = &origin.copy {
            drop(
                self.call_store(&Request::Restore, &host::settled(copy.array_buffer()).await.ok()?),
            );
        } else {
            let is_read =
                |reading: &Reading| matches!(reading.reply, Reply::Loaded | Reply::Named(..));
            self.keep(origin.profiles[0].0, self.read(&origin.input).await.filter(is_read)?);
        }
        origin
            .ids(false)
            .for_each(|closed| drop(self.call_store(&Request::Close(closed), &JsValue::NULL)));
        Some(())
    }

    /// Calls `run` after a delay, or after further such delays while the store is busy.
    pub(super) fn when_idle(&self, milliseconds: u32, run: fn(Rc<Self>)) {
        let check = move |client: Rc<Self>| {
            let is_idle = client.activity.borrow().questions == 0;
            if is_idle { run(client) } else { client.when_idle(milliseconds, run) }
        };
        self.after(milliseconds, check).forget();
    }

    /// Copies new profiles out of the store.
    pub(super) async fn copy_profiles(self: Rc<Self>) {
        let is_due = |origin: &&Origin<File>| {
            origin.copy.is_none()
                && !matches!(&origin.input, Input::File(file) if file.size() > LARGEST_COPIED || host::modified(file).is_none())
        };
        let due: Vec<_> = self.origins.borrow().all().iter().filter(is_due).cloned().collect();
        for origin in due {
            let ids: Vec<_> = origin.ids(true).collect();
            let copied = self
                .store
                .borrow()
                .as_ref()
                .map(|store| store.call(&Request::Copy(ids.clone()), &JsValue::NULL));
            let Some(copied) = copied else { return };
            let Ok((Reply::Done, buffer)) = copied.await else { continue };
            let is_same = |now: &&mut Origin<File>| {
                (now.input.runs(), now.input.binaries())
                    == (origin.input.runs(), origin.input.binaries())
            };
            if let Some(origin) = self.origins.borrow_mut().of_mut(ids[0]).filter(is_same) {
                origin.copy = Some(host::file(&buffer, "", None));
            }
        }
    }
}
