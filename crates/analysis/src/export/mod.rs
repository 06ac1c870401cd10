//! Writes what a view shows as a file.

mod caption;
mod dot;
mod filtered_profile;
mod flame_svg;
mod folded;
mod html;
mod json;
mod tables;

use serde::{Deserialize, Serialize};

use crate::state::View;
use crate::views::Drawing;
pub(crate) use caption::{caption, captioned};
pub(crate) use dot::dot;
pub(crate) use filtered_profile::to_profile;
pub(crate) use flame_svg::{FLAME_WINDOW, flame_svg};
pub(crate) use folded::folded;
pub(crate) use html::html;
pub use html::{Attachment, PageIndex, PageParts};
pub(crate) use json::{changes_json, write_json};
pub(crate) use tables::{csv, markdown, markdown_summary};

/// A kind of file that [`crate::Workspace::export`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    /// One page that holds the viewer, the profiles and the view.
    Html,
    /// The table, for a spreadsheet.
    Csv,
    /// The table, for a bug report.
    Markdown,
    /// The flame graph as an image.
    FlameSvg,
    /// The call graph as an image.
    GraphSvg,
    /// The call graph, for Graphviz.
    Dot,
    /// The stacks, one to a line.
    Folded,
    /// Callsight's stored format.
    Json,
}

/// How the command and the page present a [`Format`].
#[derive(Clone, Copy, Debug)]
pub struct FormatInfo {
    /// The format.
    pub format: Format,
    /// The value of the command's `--to`.
    pub name: &'static str,
    /// A shorter value that the command also takes.
    pub alias: Option<&'static str>,
    /// What the page calls it.
    pub title: &'static str,
    /// What it holds, or what it is for.
    pub purpose: &'static str,
    /// The end of a file's name, after a dot.
    pub extension: &'static str,
}

/// Every format, in the order in which they are offered.
pub const FORMATS: [FormatInfo; 8] = [
    FormatInfo {
        format: Format::Html,
        name: "html",
        alias: None,
        title: "Save as HTML",
        purpose: "One file with the viewer, the whole profile and this view. It opens offline.",
        extension: "html",
    },
    FormatInfo {
        format: Format::Csv,
        name: "csv",
        alias: None,
        title: "Table as CSV",
        purpose: "For a spreadsheet",
        extension: "csv",
    },
    FormatInfo {
        format: Format::Markdown,
        name: "markdown",
        alias: Some("md"),
        title: "Table as Markdown",
        purpose: "For a bug report",
        extension: "md",
    },
    FormatInfo {
        format: Format::FlameSvg,
        name: "flame-svg",
        alias: Some("svg"),
        title: "Flame graph as SVG",
        purpose: "As it is zoomed",
        extension: "flame.svg",
    },
    FormatInfo {
        format: Format::GraphSvg,
        name: "graph-svg",
        alias: None,
        title: "Call graph as SVG",
        purpose: "As it is shown",
        extension: "graph.svg",
    },
    FormatInfo {
        format: Format::Dot,
        name: "dot",
        alias: None,
        title: "Call graph as DOT",
        purpose: "For Graphviz",
        extension: "dot",
    },
    FormatInfo {
        format: Format::Folded,
        name: "folded",
        alias: None,
        title: "Folded stacks",
        purpose: "For inferno and speedscope",
        extension: "folded",
    },
    FormatInfo {
        format: Format::Json,
        name: "json",
        alias: None,
        title: "Callsight JSON",
        purpose: "For scripts; it opens here again",
        extension: "callsight.json",
    },
];

impl Format {
    /// Whether the format stores whole profiles: several at once, with their lines and the problems
    /// found in reading them.
    pub fn stores_profiles(self) -> bool {
        matches!(self, Self::Json | Self::Html)
    }
}

/// What to export, beside the view.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Export {
    /// The kind of file.
    pub format: Format,
    /// Views of further profiles, for a format that [stores profiles](Format::stores_profiles).
    pub others: Vec<View>,
    /// What [`Format::Html`] needs.
    pub page: PageParts,
    /// The drawn graph, for [`Format::GraphSvg`]. Layout is slow, so the page does it in a separate
    /// worker.
    pub drawing: Option<Drawing>,
    /// The most rows that a Markdown table has.
    pub rows: Option<usize>,
}

impl From<Format> for Export {
    fn from(format: Format) -> Self {
        Self { format, others: Vec::new(), page: PageParts::default(), drawing: None, rows: None }
    }
}
