//! What the user has chosen to look at, as plain data that a link can hold.

mod link;
mod range;
mod transform;
mod view;

pub use link::{GROUPS, Link, TABS};
pub use range::TimeRange;
pub use transform::{Pattern, Transform};
pub use view::{DEFAULT_GRAPH_NODES, Direction, Group, ProfileId, Scope, Sort, SortKey, Tab, View};
