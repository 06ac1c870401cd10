//! The page. Components get the [`App`], and change it only through actions.

mod answer;
mod commands;
mod dialogs;
mod header;
mod history;
mod hooks;
mod intake;
mod menu;
mod notices;
mod panel;
mod parts;
mod summary;
mod timeline;
mod toolbar;
mod views;
mod welcome;

use std::cell::Cell;
use std::rc::Rc;

use callsight_analysis::{Answer, Link, Overview, Query, Tab, Transform, View};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::client::{Client, Intent};
use crate::host;
use crate::state::{Action, Change, State};
use answer::use_answer;

/// Renders the page into the document's body.
pub fn run_page() {
    yew::Renderer::<Page>::new().render();
}

/// Element references and bookkeeping that last as long as the page and cause no render.
#[derive(Default)]
struct Handles {
    file_input: NodeRef,
    search_input: NodeRef,
    /// What the files now being picked are for.
    intent: Cell<Intent>,
    /// The last of `State::showings` that was marked as painted.
    marked: Cell<u32>,
    /// How many functions the call graph was last drawn for.
    graph_nodes: Cell<Option<u32>>,
}

/// What every component gets: the state, the client, and the overview of the profile shown.
#[derive(Clone)]
pub struct App {
    state: UseReducerHandle<State>,
    client: Rc<Client>,
    handles: Rc<Handles>,
    /// The overview of the profile shown. It can lag behind a change of search or transforms.
    overview: Option<Rc<Overview>>,
}

/// Never equal, so every component renders again when the state changes. The page is small enough
/// for that.
impl PartialEq for App {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    app: App,
}

impl App {
    fn view(&self) -> &View {
        &self.state.view
    }

    /// The view with only its scope set, for questions that depend on little else.
    fn scoped(&self) -> View {
        View { scope: self.view().scope.clone(), ..View::default() }
    }

    fn act(&self, action: impl Into<Action>) {
        self.state.dispatch(action.into());
    }

    /// A click handler. It ignores the second click of a double click, which would undo the first, or hit whatever
    /// has taken the button's place.
    fn click(&self, run: impl Fn(&Self) + 'static) -> Callback<MouseEvent> {
        let each = self.each_click(run);
        Callback::from(move |event: MouseEvent| {
            if event.detail() < 2 {
                each.emit(event)
            }
        })
    }

    /// A click handler for a button that is meant to be clicked many times in a row.
    fn each_click(&self, run: impl Fn(&Self) + 'static) -> Callback<MouseEvent> {
        let app = self.clone();
        Callback::from(move |_| run(&app))
    }

    /// A click handler that makes one change.
    fn changing(&self, change: Change) -> Callback<MouseEvent> {
        self.click(move |app| app.act(change.clone()))
    }

    /// A click handler that adds or removes a transform.
    fn transforming(&self, transform: Transform) -> Callback<MouseEvent> {
        self.click(move |app| app.transform(transform.clone()))
    }

    /// Removes a transform that is in force. Any other is added, unless it would change nothing.
    fn transform(&self, transform: Transform) {
        if self.view().scope.transforms.contains(&transform) {
            return self.act(Change::Transform(transform));
        }
        let app = self.clone();
        spawn_local(async move {
            match app.client.ask(&app.scoped(), &Query::HasEffect(transform.clone())).await {
                Some(Ok(Answer::HasEffect(false))) => {
                    app.act(Action::Notice(Some("That would change nothing here.".to_owned())))
                }
                Some(_) => app.act(Change::Transform(transform)),
                None => {}
            }
        });
    }

    /// Sets the `callsight:shown` performance mark, once for each newly opened profile. A view
    /// calls this when it has drawn the current profile.
    fn shown(&self) {
        if self.handles.marked.replace(self.state.showings) != self.state.showings {
            let (state, showings, painted) =
                (self.state.dispatcher(), self.state.showings, host::mark_shown());
            spawn_local(async move {
                _ = host::settled::<JsValue>(painted).await;
                state.dispatch(Action::Painted(showings));
            });
        }
    }
}

#[function_component]
fn Page() -> Html {
    let state = use_reducer(|| {
        let fragment = host::window().location().hash().unwrap_or_default();
        Rc::unwrap_or_clone(Rc::<State>::default().reduce(Link::from_fragment(&fragment).into()))
    });
    let dispatcher = state.dispatcher();
    let client =
        use_state(|| Client::start(Callback::from(move |action| dispatcher.dispatch(action))));
    let handles = use_memo((), |()| Handles::default());
    let mut app = App { state, client: (*client).clone(), handles, overview: None };

    app.client.follow(app.view());
    let is_open = !app.state.profiles.is_empty() && !app.state.is_recovering;
    let question = (View { search: app.view().search.clone(), ..app.scoped() }, Query::Overview);
    let answered = use_answer(&app, is_open.then_some(question), app.state.showings);
    let is_same_profile =
        answered.view().is_some_and(|view| view.scope.profile == app.view().scope.profile);
    let (overview, error) = match answered.result().filter(|_| is_open && is_same_profile) {
        Some(Ok(Answer::Overview(overview))) => (Some(Rc::new(overview.clone())), None),
        Some(Err(message)) => (None, Some(message.clone())),
        _ => (None, None),
    };
    app.overview = overview;
    history::use_history(&app);
    commands::use_keys(&app);
    let is_dragging = intake::use_intake(&app);

    html! {
        <div class="page" oncontextmenu={menu::opener(&app)}>
            <header::Header app={app.clone()} />
            <main>
                { notices::notices(&app) }
                if let Some(overview) = &app.overview {
                    <summary::Summary app={app.clone()} />
                    if let Some(axis) = overview.axis {
                        <timeline::TimelineStrip key={app.view().scope.profile.0} app={app.clone()} {axis} lanes={overview.lanes} />
                    }
                    { toolbar::toolbar(&app, overview) }
                    { workbench(&app, overview) }
                } else if let Some(message) = error {
                    { notices::unanswerable(&app, &message) }
                } else if app.state.profiles.is_empty() {
                    { welcome::welcome(&app) }
                }
                <menu::ContextMenu app={app.clone()} />
            </main>
            <dialogs::Dialogs app={app.clone()} />
            if is_dragging {
                <div class="drop-veil" aria-hidden="true">{ "Drop to open" }</div>
            }
        </div>
    }
}

fn workbench(app: &App, overview: &Overview) -> Html {
    let tab = app.view().tab;
    let needs_callers = matches!(tab, Tab::Tree | Tab::Flame | Tab::Graph);
    html! {
        <div class="workbench">
            <div class="view" id="view" role="tabpanel" aria-labelledby={toolbar::tab_id(tab)}>
                if needs_callers && !overview.has_callers {
                    <p class="caption">{ "This profile does not say who calls whom, so every function stands alone." }</p>
                }
                { views::view(app, overview) }
            </div>
            if !app.state.hides_panel {
                <panel::SidePanel app={app.clone()} />
            }
        </div>
    }
}
