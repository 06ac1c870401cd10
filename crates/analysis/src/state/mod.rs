//! What the user has chosen to look at, as plain data that a link can hold.

mod link;
mod transform;
mod view;

pub use link::{Link, TABS};
pub use transform::{Pattern, Transform};
pub use view::{DEFAULT_GRAPH_NODES, Direction, ProfileId, Scope, Sort, SortKey, Tab, View};
