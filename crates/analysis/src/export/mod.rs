//! What is on screen, as a file.

mod dot;
mod escape;
mod flame_svg;
mod folded;
mod json;
mod remains;
mod tables;

use serde::{Deserialize, Serialize};

pub(crate) use dot::dot;
pub use escape::printable;
pub(crate) use escape::{svg_start, text_width, xml};
pub(crate) use flame_svg::{FLAME_WINDOW, flame_svg};
pub(crate) use folded::folded;
pub(crate) use json::changes_json;
pub use json::write_json;
pub(crate) use remains::remains;
pub(crate) use tables::{csv, markdown};

/// A kind of file that [`crate::Workspace::export`] writes. The call graph's SVG comes from
/// [`crate::Diagram::draw`], and JSON from [`write_json`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Export {
    /// The table, for a spreadsheet.
    Csv,
    /// The table, for a bug report.
    Markdown,
    /// The flame graph.
    FlameSvg,
    /// The call graph, for Graphviz.
    Dot,
    /// The stacks, one to a line.
    Folded,
}
