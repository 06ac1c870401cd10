//! Has the store work out the first view of a profile while the page is still building the frame for it.

use callsight_analysis::{ProfileId, Query, Tab, Window};
use wasm_bindgen_futures::spawn_local;

use super::Client;
use crate::host;

/// About how many rows a screen shows.
const ROWS: u32 = 48;

impl Client {
    /// Asks what the page is about to ask about the first profile. The answers are dropped, but the store keeps
    /// what it worked out for them.
    pub(super) fn look_ahead(&self, profile: ProfileId) {
        let mut view = self.activity.borrow().view.clone();
        view.scope.profile = profile;
        let width = host::window().inner_width().ok().and_then(|width| width.as_f64());
        let content = match view.tab {
            Tab::Functions | Tab::Tree => Some(Query::Rows { first: 0, count: ROWS as usize }),
            Tab::Flame => width.map(|width| {
                Query::Flame(Window { width: width as u32, first_row: 0, rows: ROWS })
            }),
            Tab::Chart | Tab::Graph | Tab::Source => None,
        };
        let (overview, me) = (self.ask(&view, &Query::Overview), self.me.clone());
        spawn_local(async move {
            // By then the page has asked for the overview too, and so need not wait for the content.
            if let (Some(Ok(_)), Some(content), Some(client)) =
                (overview.await, content, me.upgrade())
            {
                client.ask(&view, &content).await;
            }
        });
    }
}
