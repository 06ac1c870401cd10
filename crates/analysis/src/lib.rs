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

// The layers, lowest first. Each imports only from those before it, which a test checks.
mod error;

mod sorting;

mod text;

mod names;

mod state;

mod derived;

mod compare;

mod findings;

mod views;

mod export;

mod workspace;

pub use compare::Verdict;
pub use derived::threads_named;
pub use error::Error;
pub use export::{Attachment, Export, FORMATS, Format, FormatInfo, PageIndex, PageParts};
pub use findings::{Finding, Lack, Phrase, Side};
pub use names::{FunctionRef, Label, Origin, file_name};
pub use state::{
    Direction, GROUPS, Group, Link, Pattern, ProfileId, Scope, Sort, SortKey, TABS, Tab, TimeRange,
    Transform, View,
};
pub use text::{Axis, Scale, count, counted, printable};
pub use views::{
    Activity, Area, Assembly, Badge, BoxChange, Call, Cell, Chip, Column, ColumnKind, Decode,
    Diagram, DiagramNode, Drawing, FULL_HEIGHT, Flame, FlameBox, FlameName, Fold, Found, HotLine,
    Instruction, LANES_IN_SIGHT, Lane, Listed, Location, MOST_GRAPH_NODES, Neighbour, Nesting,
    OpenRow, Overview, Page, Panel, PanelLine, Pool, Row, Spot, ThreadInfo, ThreadState, Timeline,
    Tint, Trend, Window,
};
pub use workspace::{Answer, Query, Workspace};

/// Configures a property test with a fixed seed, so that it runs the same cases every time.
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
