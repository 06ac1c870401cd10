//! The lines of `perf report --stdio`.

use bstr::ByteSlice;
use nom::Parser;
use nom::multi::many0;
use nom::sequence::{preceded, terminated};

use crate::io::tokens::{
    Parsed, count, fixed_point, gap, is_address, literal, skip_gap, width, words,
};
use crate::pasted::is_whole_name;

/// No line of a tree is indented less.
const TREE_INDENT: u32 = 8;

/// What the column heads say. Without them, the rows are taken to have perf's default columns.
#[derive(Clone, Copy, Default)]
pub struct Columns {
    lacks_children: bool,
    has_samples: bool,
    lacks_command: bool,
    lacks_module: bool,
    continues_after_symbol: bool,
}

pub enum Heading<'a> {
    Samples { count: f64, is_exact: bool, event: &'a [u8] },
    EventCount(f64),
    Columns(Columns),
}

/// ```text
/// # Samples: 12K of event 'cycles:P'
/// # Event count (approx.): 9412834211
/// # Children      Self  Command  Shared Object  Symbol
/// ```
pub fn heading(line: &[u8]) -> Option<Heading<'_>> {
    // The lines are the same without `#` when they are copied from perf's screen.
    let text = line.trim_ascii();
    let text = text.strip_prefix(b"#").unwrap_or(text).trim_ascii_start();
    if let Ok((rest, samples)) = preceded((literal("Samples:"), gap), count).parse_complete(text) {
        let thousands = b"KMG"
            .iter()
            .position(|prefix| rest.first() == Some(prefix))
            .map_or(0, |at| at as i32 + 1);
        let event = rest.split_once_str("'")?.1.rsplit_once_str("'")?.0;
        Some(Heading::Samples {
            count: samples as f64 * 1000f64.powi(thousands),
            is_exact: thousands == 0,
            event,
        })
    } else if let Ok(([], events)) =
        preceded((literal("Event count (approx.):"), gap), count).parse_complete(text)
    {
        Some(Heading::EventCount(events as f64))
    } else {
        let (before, after) = [&b"Overhead"[..], b"Children"]
            .contains(&words(text).next()?)
            .then(|| text.split_once_str(" Sym"))??;
        let has = |head: &str| before.contains_str(head);
        Some(Heading::Columns(Columns {
            lacks_children: !has("Children"),
            has_samples: has("Samples"),
            lacks_command: !has("Command"),
            lacks_module: !has("Shared Object"),
            continues_after_symbol: after.contains(&b' '),
        }))
    }
}

pub struct Row<'a> {
    pub children: Option<f64>,
    pub own: f64,
    pub samples: Option<u64>,
    pub command: &'a [u8],
    pub module: Option<&'a [u8]>,
    pub name: &'a [u8],
}

fn percent(text: &[u8]) -> Parsed<'_, f64> {
    terminated(fixed_point.map(|(value, _)| value), literal("%")).parse_complete(text)
}

/// Parses `    50.00%    30.00%  mill     libflour.so    [.] bag_flour`.
pub fn row(line: &[u8], columns: Columns) -> Option<Row<'_>> {
    let (rest, first) =
        terminated(percent, gap).parse_complete(skip_gap(line).trim_ascii_end()).ok()?;
    let (rest, (others, counts)) = (many0(terminated(percent, gap)), many0(terminated(count, gap)))
        .parse_complete(rest)
        .ok()?;
    let mark = rest
        .windows(4)
        .position(|word| matches!(word, [b'[', b'.' | b'k' | b'g' | b'u' | b'H', b']', b' ']))?;
    let (before, name) = (rest[..mark].trim_ascii_end(), rest[mark + 4..].trim_ascii_start());
    let name = name
        .split_once_str("  ")
        .filter(|_| columns.continues_after_symbol)
        .map_or(name, |(name, _)| name);
    let (command, module) =
        match before.rsplit_once_str("  ").or_else(|| before.rsplit_once_str(" ")) {
            _ if columns.lacks_module => (before, None),
            Some((command, module)) if !columns.lacks_command => {
                (command.trim_ascii_end(), Some(module))
            }
            _ => (&b""[..], words(before).next_back()),
        };
    // A group of events has a column of children for each, and then one of self for each.
    let own = others.get(others.len() / 2).filter(|_| !columns.lacks_children);
    let name = name.strip_suffix(b" (inlined)").unwrap_or(name);
    let is_whole = first <= 1000.0 && !name.is_empty() && is_whole_name(name);
    is_whole.then(|| Row {
        children: own.map(|_| first),
        own: own.copied().unwrap_or(first),
        samples: counts.first().copied().filter(|_| columns.has_samples),
        command: if columns.lacks_command { b"" } else { command },
        module,
        name,
    })
}

/// A line of a tree.
pub enum Branch<'a> {
    Bars,
    /// `---main`, or `|--50.00%--main`.
    Start {
        column: u32,
        share: Option<f64>,
        name: &'a [u8],
    },
    /// A further frame of the branch above.
    Next(&'a [u8]),
    /// The percent that `-g flat` prints above a chain.
    Share(f64),
    /// A whole chain from `-g folded`: `50.00% main;bag_flour`.
    Folded(f64, &'a [u8]),
}

/// Parses a line of a tree. With `samples`, a number of samples can stand for a percent.
pub fn branch(line: &[u8], samples: Option<f64>) -> Option<Branch<'_>> {
    let text = skip_gap(line).trim_ascii_end();
    let column = width(&line[..line.len() - skip_gap(line).len()]);
    let share = |text| {
        percent(text).ok().or_else(|| {
            count(text)
                .ok()
                .zip(samples)
                .filter(|&((_, count), all)| count as f64 <= all)
                .map(|((rest, count), all)| (rest, count as f64 * 100.0 / all))
        })
    };
    let name = |text| Some(<[u8]>::trim_ascii(text)).filter(|name| is_name(name));
    Some(match (text, share(text)) {
        ([], _) => line.contains(&b'|').then_some(Branch::Bars)?,
        (_, Some(([b' ', names @ ..], share))) if column == 0 => {
            names.split_str(";").all(is_name).then_some(Branch::Folded(share, names))?
        }
        _ if column < TREE_INDENT => return None,
        (_, Some(([], share))) if text.ends_with(b"%") => Branch::Share(share),
        ([b'-', b'-', b'-', rest @ ..], _) => {
            Branch::Start { column, share: None, name: name(rest)? }
        }
        ([b'-', b'-', rest @ ..], _) => {
            let (rest, share) = share(rest)?;
            Branch::Start { column, share: Some(share), name: name(rest.strip_prefix(b"--")?)? }
        }
        // A remark beside the bars.
        ([b'<', b'-', ..], _) => return None,
        ([b'(', .., b')'], _) if !text.contains_str("::") => return None,
        _ => Branch::Next(name(text)?),
    })
}

fn is_name(text: &[u8]) -> bool {
    let name = text.strip_suffix(b" (inlined)").unwrap_or(text);
    is_whole_name(name)
        && (is_address(name)
            || name == b"0"
            || !matches!(name, [] | [b'0'..=b'9' | b'#' | b'>' | b'`', ..]))
}
