//! The headings above the tables. gprof translates them, so they are recognised mostly by shape.

use callsight_profile::Metric;

use crate::io::tokens::{count, hundredths, words};

const USUAL_PERIOD: f64 = 0.01;
/// The widest column head, in bytes. gprof cuts heads to eight, but a character that was cut in
/// half grows when it is replaced.
const WIDEST_HEAD: usize = 12;

/// What the line above the call graph says.
#[derive(Clone, Copy, Default)]
pub(super) struct Granularity {
    /// The sampling period that it implies.
    pub period: Option<f64>,
    /// The whole time, in hundredths.
    pub total: Option<f64>,
}

pub(super) enum Heading {
    /// What a sample is worth. It is certain only in English: otherwise the line may not be
    /// gprof's.
    Period { metric: Metric, is_certain: bool },
    /// The flat profile's column heads, with the size of the per-call unit.
    FlatColumns { per_call_unit: f64 },
    /// The flat column heads of Xtensa's gprof, which name what is counted and state no period.
    CountedColumns(Metric),
    /// The line of multipliers under Xtensa's column heads. It gives the prefix of the first
    /// column's unit, and the size of the per-call unit in that unit.
    Multiples { prefix: char, per_call_unit: f64 },
    /// The line above the call graph, with the period that it implies.
    Granularity(Granularity),
    /// The call graph's column heads.
    GraphColumns,
}

/// Reads a trimmed line.
pub(super) fn heading(text: &[u8]) -> Option<Heading> {
    // No heading is long, in any language.
    if text.is_empty() || text.len() > 400 {
        return None;
    }
    graph_columns(text)
        .or_else(|| flat_columns(text))
        .or_else(|| counted_columns(text))
        .or_else(|| multiples(text))
        .or_else(|| granularity(text))
        .or_else(|| period(text))
}

/// Parses `index % time    self  children    called     name`, or BSD's `index  %time …`.
fn graph_columns(text: &[u8]) -> Option<Heading> {
    let mut words = words(text);
    let is_head = words.next()? == b"index" && matches!(words.next()?, b"%" | b"%time");
    is_head.then_some(Heading::GraphColumns)
}

/// Parses `time   seconds   seconds    calls  ms/call  ms/call  name`.
fn flat_columns(text: &[u8]) -> Option<Heading> {
    let mut units = words(text).skip(3).skip_while(|word| !word.contains(&b'/'));
    let (own, total) = (units.next()?, units.next()?);
    let prefix = match own {
        _ if own != total && (total != b"name" || !own.ends_with(b"/call"))
            || own.len() > WIDEST_HEAD
            || own.eq_ignore_ascii_case(b"n/a")
            || !own[0].is_ascii_alphabetic() =>
        {
            return None;
        }
        [_, b'/', ..] => b' ',
        [prefix, _, b'/', ..] => *prefix,
        _ => return None,
    };
    Some(Heading::FlatColumns { per_call_unit: size_of_prefix(prefix)? })
}

/// Parses `%      cycles     cycles    calls     /call      /call  name`.
fn counted_columns(text: &[u8]) -> Option<Heading> {
    match words(text.strip_prefix(b"%")?).collect::<Vec<_>>()[..] {
        [_, unit, _, b"/call", b"/call", _] => {
            Some(Heading::CountedColumns(Metric::count(str::from_utf8(unit).ok()?)))
        }
        _ => None,
    }
}

/// Parses `(M)        (M)                (K)        (K)`.
fn multiples(text: &[u8]) -> Option<Heading> {
    let multiple = |word: &[u8]| match word {
        [b'(', prefix @ b'A'..=b'Z', b')'] => Some((*prefix, size_of_prefix(*prefix)?)),
        _ => None,
    };
    let ((prefix, size), per_call) = match words(text).map(multiple).collect::<Option<Vec<_>>>()?[..]
    {
        [first, _] => (first, 1.0),
        [first, _, (_, per_call), _] => (first, per_call),
        _ => return None,
    };
    Some(Heading::Multiples { prefix: prefix.into(), per_call_unit: per_call / size })
}

/// The factor of an SI prefix, such as 0.001 for `m`. A space stands for no prefix.
fn size_of_prefix(prefix: u8) -> Option<f64> {
    let thousands = b"afpnum KMGT".iter().position(|&known| known == prefix)? as i32 - 6;
    Some(1000f64.powi(thousands))
}

/// Parses `granularity: each sample hit covers 2 byte(s) for 0.24% of 4.11 seconds`.
fn granularity(text: &[u8]) -> Option<Heading> {
    memchr::memchr(b':', text)?;
    let mut numbers = words(text)
        .map(|word| word.strip_prefix(b"%").unwrap_or(word))
        .filter(|word| count(word).is_ok());
    let (bytes, percent, seconds) = (numbers.next()?, numbers.next()?, numbers.next()?);
    if hundredths(bytes).is_ok()
        || seconds.ends_with(b"%")
        || numbers.next().is_some()
        || !text.contains(&b'%')
    {
        return None;
    }
    let (percent, seconds) =
        (hundredths(percent).ok()?.1 as f64, hundredths(seconds).ok()?.1 as f64);
    // Both figures are rounded, and the percent may keep only a digit or two.
    let period = |error: f64| (percent + error) * (seconds + error) / 1e6;
    let period = if percent == 0.0 || seconds == 0.0 {
        None
    } else if (period(-0.5)..=period(0.5)).contains(&USUAL_PERIOD) {
        Some(USUAL_PERIOD)
    } else {
        Some(period(0.0))
    };
    Some(Heading::Granularity(Granularity { period, total: Some(seconds) }))
}

/// Parses `Each sample counts as 0.01 seconds.` The unit comes from the program, untranslated.
fn period(text: &[u8]) -> Option<Heading> {
    let is_certain = words(text).take(3).eq([&b"Each"[..], b"sample", b"counts"]);
    let mut rest = words(text).skip_while(|word| !word[0].is_ascii_digit());
    let period: f64 = str::from_utf8(rest.next()?).ok()?.replace(',', ".").parse().ok()?;
    let unit = rest.next()?;
    let unit = str::from_utf8(unit.strip_suffix(b".").unwrap_or(unit)).ok()?;
    let period = period.is_normal().then_some(period);
    let metric = match unit {
        "seconds" if is_certain || period? <= 0.1 => Metric::time(period),
        _ if is_certain => Metric { sample_size: period, ..Metric::count(unit) },
        _ => return None,
    };
    Some(Heading::Period { metric, is_certain })
}
