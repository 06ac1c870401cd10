//! Parts that several of the readers are built from.

mod followers;
mod ids;
mod metrics;
mod outline;
mod placed;
pub(super) mod samples;
mod symbols;
mod table;
mod weights;

use bstr::ByteSlice;

pub(super) use followers::Followers;
pub(super) use ids::ById;
pub(super) use metrics::check_metric_count;
pub(super) use outline::Outline;
pub(super) use placed::{Place, PlacedFunctions};
pub(super) use symbols::{code_of, name_of, offsets, readable, unit_file};
pub(super) use table::Table;
pub(super) use weights::plain_metric;

/// What perf and the tools that fold its output call a frame with no name and no module.
pub(super) const UNKNOWN: &[u8] = b"[unknown]";

/// The lines of `text`, less trailing white space.
pub(super) fn trimmed_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.lines().map(<[u8]>::trim_ascii_end)
}

/// The last part of a path or URL.
pub(super) fn file_name(path: &[u8]) -> &[u8] {
    path.rsplit_once_str("/").map_or(path, |(_, name)| name)
}
