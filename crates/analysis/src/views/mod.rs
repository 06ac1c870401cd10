//! What each view shows: rows, boxes, nodes and sentences, ready to draw.

mod assembly;
mod expanded_tree;
mod flame;
mod flame_chart;
mod flame_painter;
mod graph;
mod overview;
mod panel;
mod profile_or_diff;
mod source;
mod table;
mod threads;
mod timeline;

pub(crate) use assembly::assembly;
pub use assembly::{Assembly, Decode, Instruction};
pub(crate) use expanded_tree::ExpandedTree;
pub use expanded_tree::{Fold, OpenRow};
pub use flame::{BoxChange, Flame, FlameBox, FlameName, Tint, Window};
pub(crate) use flame::{find_box, flame};
pub(crate) use flame_chart::{ChartRows, find_stretch, flame_chart};
pub(crate) use graph::diagram;
pub use graph::{Area, Diagram, DiagramNode, Drawing, MOST_GRAPH_NODES};
pub use overview::{Chip, Found, Overview};
pub(crate) use overview::{found, next_match, overview};
pub(crate) use panel::panel;
pub use panel::{Listed, Neighbour, Panel, PanelLine};
pub(crate) use profile_or_diff::ProfileOrDiff;
pub(crate) use source::hot_lines;
pub use source::{Call, HotLine, Spot};
pub use table::{Badge, Cell, Column, ColumnKind, Location, Nesting, Page, Row, Trend};
pub(crate) use table::{Table, change_cells, figure_cells, spread_cells, table};
pub(crate) use threads::pools;
pub use threads::{Pool, ThreadInfo, ThreadState};
pub(crate) use timeline::timeline;
pub use timeline::{Activity, FULL_HEIGHT, LANES_IN_SIGHT, Lane, Timeline};
