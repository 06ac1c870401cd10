//! Turns profiles into what views show: rows, trees, flame boxes, diagrams, findings, comparisons
//! and exports.
//!
//! ```
//! use callsight_analysis::{ProfileId, View, Workspace};
//!
//! let mut profiles = callsight_parser::read(&b"main;solve 7\nmain;print 1\n"[..])?;
//! let mut workspace = Workspace::default();
//! workspace.open(ProfileId(0), profiles.remove(0));
//! let hottest = &workspace.rows(&View::default(), 0, 1)?.rows[0];
//! assert_eq!((&*hottest.function.key, &*hottest.cells[0].percent), ("solve", "87.5%"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compare;
mod diagram;
mod error;
mod export;
mod findings;
mod flame;
mod flow;
mod forest;
mod lens;
mod link;
mod names;
mod order;
mod outline;
mod overview;
mod owners;
mod panel;
mod paths;
mod query;
mod scale;
mod scene;
mod shelf;
mod subject;
mod table;
mod threads;
mod transform;
mod tree;
mod view;
mod workspace;

pub use diagram::{Area, Diagram, DiagramNode, Drawing, MOST_GRAPH_NODES};
pub use error::Error;
pub use export::{
    Attachment, Export, FORMATS, Format, FormatInfo, PageIndex, PageParts, printable,
};
pub use findings::{Finding, Phrase};
pub use flame::{BoxChange, Flame, FlameBox, FlameName, Tint, Window};
pub use link::{Link, TABS};
pub use names::{FunctionRef, Label, file_name};
pub use outline::Fold;
pub use overview::{Chip, Found, Overview};
pub use panel::{Listed, Neighbour, Panel};
pub use paths::Direction;
pub use query::{Answer, Query};
pub use scale::{Scale, count, counted};
pub use table::{Badge, Cell, Column, ColumnKind, Location, Nesting, Page, Row, Trend};
pub use threads::{Pool, ThreadInfo};
pub use transform::{Pattern, Transform};
pub use view::{DEFAULT_GRAPH_NODES, ProfileId, Scope, Sort, SortKey, Tab, View};
pub use workspace::Workspace;

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
