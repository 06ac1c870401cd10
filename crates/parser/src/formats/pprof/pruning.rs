//! `drop_frames` and `keep_frames`: the frames that a file asks to have left out, such as the profiler's own.

use callsight_profile::{FunctionId, FunctionsBuilder, Problem};
use regex_lite::{Regex, RegexBuilder};

use super::tables::Tables;

/// The most memory that a compiled pattern may take, which bounds the time of a match too.
const LARGEST_PATTERN: usize = 1 << 20;

/// Per function, whether it is to be dropped together with all that it calls.
pub fn dropped(tables: &Tables, functions: &FunctionsBuilder) -> Result<Vec<bool>, Problem> {
    let Some(drop) = pattern(tables, tables.drop_frames)? else { return Ok(Vec::new()) };
    let keep = pattern(tables, tables.keep_frames)?;
    let is_dropped = |function| {
        let name = without_arguments(functions.name(FunctionId(function)));
        drop.is_match(name) && !keep.as_ref().is_some_and(|keep| keep.is_match(name))
    };
    Ok((0..functions.count() as u32).map(is_dropped).collect())
}

fn pattern(tables: &Tables, index: u64) -> Result<Option<Regex>, Problem> {
    let text = tables.string(index).filter(|text| !text.is_empty());
    text.map(|text| RegexBuilder::new(&format!("^(?:{text})$")).size_limit(LARGEST_PATTERN).build()).transpose().map_err(|_| {
        Problem::Missing("The file's pattern of frames to drop could not be read, so those frames are shown.".into())
    })
}

fn without_arguments(name: &str) -> &str {
    let is_in_name = |at: usize| {
        name[at..].starts_with("(anonymous namespace)")
            || name[..at].ends_with("operator")
            || name[..at].ends_with('.')
    };
    let end = name.match_indices('(').map(|(at, _)| at).find(|&at| !is_in_name(at));
    name[..end.unwrap_or(name.len())].trim_start_matches('.')
}
