//! A table or tree of any length, of which only the rows on screen exist.

use std::cell::RefCell;
use std::rc::Rc;

use callsight_analysis::{Answer, Fold, Page, Query, Spot, Tab, View};
use wasm_bindgen_futures::spawn_local;
use web_sys::Element;
use yew::prelude::*;

use super::window::{Scroller, use_scroller};
use super::{row, use_spare_focus};
use crate::state::Change;
use crate::ui::App;
use crate::ui::answer::{Answered, use_answer};
use crate::ui::commands::has_modifier;

/// These heights must match `--row` and `--heading` in the style sheet.
const ROW_HEIGHT: f64 = 26.0;
const HEADING_HEIGHT: f64 = 30.0;

#[derive(Properties, PartialEq)]
pub struct ListProps {
    pub app: App,
    /// Gets the function and the source line of the row under the cursor or, if there is none, of the first.
    #[prop_or_default]
    pub on_location: Callback<Spot>,
}

/// The list's current row, and what is left to do once the store has answered.
#[derive(Default)]
struct Cursor {
    row: Option<usize>,
    /// The selection that the cursor stands for. A tree has many rows for one function.
    key: Option<String>,
    /// Whether to select the row's function once the row has arrived.
    should_select: bool,
    /// Whether to scroll to the row once the list has its new length.
    should_reveal: bool,
    /// Counts the changes to which rows are open.
    revision: u32,
}

#[derive(Clone)]
struct Controls {
    app: App,
    /// What the rows depend on.
    table: View,
    scroller: Scroller,
    cursor: Rc<RefCell<Cursor>>,
    answered: Answered,
    update: UseForceUpdateHandle,
}

#[function_component]
pub fn List(ListProps { app, on_location }: &ListProps) -> Html {
    let View { tab, direction, search, sort, group, full_names, by_inlined, selection, .. } =
        app.view().clone();
    let table =
        View { tab, direction, search, sort, group, full_names, by_inlined, ..app.scoped() };
    let scroller = use_scroller(ROW_HEIGHT, HEADING_HEIGHT);
    let cursor = use_mut_ref(Cursor::default);
    let rows = scroller.rows();
    let question = (table.clone(), Query::Rows { first: rows.start, count: rows.len() });
    let revision = cursor.borrow().revision;
    let answered = use_answer(app, (scroller.size.1 > 0.0).then_some(question), revision);
    let controls = Controls {
        app: app.clone(),
        table,
        scroller,
        cursor,
        answered,
        update: use_force_update(),
    };
    use_spare_focus();

    // Work out what decides the order of the rows. Full names do not, nor does a search in a tree,
    // which only marks rows.
    let is_tree = tab == Tab::Tree;
    let search = if is_tree { Default::default() } else { controls.table.search.clone() };
    let order = View { search, full_names: false, ..controls.table.clone() };
    let last_order = use_mut_ref(|| None);
    let follower = controls.clone();
    use_effect_with((order, selection), move |(order, _)| {
        let previous = last_order.replace(Some(order.clone()));
        follower.follow_selection(previous.is_some_and(|previous| previous != *order));
    });
    let (settler, on_location) = (controls.clone(), on_location.clone());
    use_effect(move || settler.settle(&on_location));

    let page = controls.page();
    let letters = use_mut_ref(Vec::new);
    let style = page.map(|page| row::widths(page, &mut letters.borrow_mut()));
    let (length, cursor) = (controls.length(), controls.cursor.borrow().row);
    let is_drawn = |row: &usize| {
        page.is_some_and(|page| (page.first..page.first + page.rows.len()).contains(row))
    };
    let (presser, clicker, opener) = (controls.clone(), controls.clone(), controls.clone());
    html! {
        <div class="list-frame" {style}>
            <div ref={&controls.scroller.node} class="list focus-target" tabindex="0" role={if is_tree { "treegrid" } else { "grid" }}
                aria-label={match app.view().tab { Tab::Tree => "Call tree", Tab::Source => "Lines", _ => "Functions" }} aria-rowcount={(length + 1).to_string()}
                aria-busy={page.is_none().then_some("true")} aria-activedescendant={cursor.filter(is_drawn).map(row::row_id)}
                onscroll={controls.scroller.on_scroll(length)} onkeydown={move |event| presser.press(&event)}
                onclick={move |event| _ = clicker.click(&event, false)} ondblclick={move |event| _ = opener.click(&event, true)}>
                if let Some(page) = page {
                    { row::heading(app, page) }
                    <div role="rowgroup" class="rows" style={controls.scroller.style(page.first, length)}>
                        { row::rows(page, cursor, app.view().selection.as_deref()) }
                    </div>
                }
            </div>
            if page.is_some() && length == 0 {
                <p class="no-rows">{ if controls.table.search.is_empty() || is_tree { "There is nothing to show." } else { "No function matches the search." } }</p>
            }
        </div>
    }
}

impl Controls {
    fn page(&self) -> Option<&Page> {
        if let Answer::Rows(page) = self.answered.answer()? { Some(page) } else { None }
    }

    fn length(&self) -> usize {
        self.page().map_or(0, |page| page.length)
    }

    /// Does the scrolling and selecting that had to wait for the rows, and reports the source line.
    fn settle(&self, on_location: &Callback<Spot>) {
        let Some(page) = self.page().filter(|_| self.answered.is_current) else { return };
        self.app.shown();
        let mut cursor = self.cursor.borrow_mut();
        if let Some(row) = cursor.row.filter(|_| std::mem::take(&mut cursor.should_reveal)) {
            self.scroller.reveal(row, page.length);
        }
        let Some(row) =
            cursor.row.unwrap_or(0).checked_sub(page.first).and_then(|row| page.rows.get(row))
        else {
            return;
        };
        on_location.emit(Spot { function: row.function.clone(), location: row.location.clone() });
        if std::mem::take(&mut cursor.should_select) && !row.function.key.is_empty() {
            cursor.key = Some(row.function.key.clone());
            self.app.act(Change::Select(cursor.key.clone()));
        }
    }

    /// Puts the cursor on the selected function. A list in a new order starts from its top.
    fn follow_selection(&self, is_reordered: bool) {
        let selection = self.app.view().selection.clone();
        if is_reordered {
            self.scroller.scroll_to(0.0, self.length());
        } else if self.cursor.borrow().key == selection {
            return;
        }
        let revision = self.cursor.borrow().revision;
        self.cursor.replace(Cursor { key: selection.clone(), revision, ..Cursor::default() });
        self.update.force_update();
        if selection.is_some() {
            let should_reveal = !is_reordered || self.table.tab == Tab::Tree;
            self.ask_for_row(Query::Locate, move |cursor| cursor.should_reveal = should_reveal);
        }
    }

    fn ask_for_row(&self, query: Query, then: impl Fn(&mut Cursor) + 'static) {
        let controls = self.clone();
        spawn_local(async move {
            let Some(Ok(Answer::Row(row))) =
                controls.app.client.ask(controls.app.view(), &query).await
            else {
                return;
            };
            let mut cursor = controls.cursor.borrow_mut();
            cursor.revision += 1;
            // A fold that stays on its row leaves the cursor alone, since the arrow keys may have
            // moved it meanwhile.
            if !matches!(query, Query::Fold { row: folded, .. } if row.is_none_or(|row| row == folded))
            {
                cursor.row = row;
                then(&mut cursor);
            }
            controls.update.force_update();
        });
    }

    fn move_to(&self, row: usize) {
        let Some(last) = self.length().checked_sub(1) else { return };
        let mut cursor = self.cursor.borrow_mut();
        (cursor.row, cursor.should_select) = (Some(row.min(last)), true);
        self.scroller.reveal(row.min(last), self.length());
        self.update.force_update();
    }

    fn fold(&self, how: Fold) {
        if let Some(row) = self.cursor.borrow().row {
            self.ask_for_row(Query::Fold { row, how }, |cursor| {
                (cursor.should_select, cursor.should_reveal) = (true, true)
            });
        }
    }

    fn press(&self, event: &KeyboardEvent) {
        if has_modifier(event) || event.target() != self.scroller.node.get().map(Into::into) {
            return;
        }
        let (row, page) = (self.cursor.borrow().row, self.scroller.page());
        let down = |rows: usize| self.move_to(row.map_or(0, |row| row + rows));
        let up = |rows: usize| self.move_to(row.map_or(0, |row| row.saturating_sub(rows)));
        match (&*event.key(), self.table.tab == Tab::Tree) {
            ("ArrowDown", _) => down(1),
            ("ArrowUp", _) => up(1),
            ("PageDown", _) => down(page),
            ("PageUp", _) => up(page),
            ("Home", _) => self.move_to(0),
            ("End", _) => self.move_to(usize::MAX),
            ("ArrowRight", true) => self.fold(Fold::Open),
            ("ArrowLeft", true) => self.fold(Fold::Close),
            ("Enter" | " ", true) => self.fold(Fold::Toggle),
            ("*", true) => self.fold(Fold::HotPath),
            _ => return,
        }
        event.prevent_default();
    }

    fn click(&self, event: &MouseEvent, is_double: bool) -> Option<()> {
        let target: Element = event.target_unchecked_into();
        self.move_to(target.closest("[data-row]").ok()??.get_attribute("data-row")?.parse().ok()?);
        if target.class_list().contains("twisty") != is_double {
            self.fold(if event.alt_key() { Fold::HotPath } else { Fold::Toggle });
        }
        Some(())
    }
}
