//! The function list and the call tree that `gprofng display text` prints, as Oracle's `er_print` does too.
//!
//! ```text
//! Excl. Total   Incl. Total    Name            Attr. Total    Name
//!  sec.      %   sec.      %                    sec.      %
//! 0.240 100.00  0.240 100.00   <Total>         0.240 100.00   +-<Total>
//! 0.060  25.00  0.110  45.83   bag_flour       0.130  54.17     +-run_batch
//! ```

use bstr::ByteSlice;
use callsight_profile::{Limit, Metric, Profile};
use nom::Parser;
use nom::branch::alt;

use super::shared::samples::Place;
use super::shared::{Outline, Table};
use crate::Error;
use crate::io::tokens::{count, fixed_point, gap, skip_gap, split_parentheses, width, words};
use crate::pasted::{Found, Reader, is_whole_name, keep};

const TOTAL: &[u8] = b"<Total>";

/// Reads each listing in a text as a profile.
#[derive(Default)]
pub(crate) struct Listings {
    found: Vec<Found>,
    /// The last column heads: for each metric, the first letter of `Excl.`, `Incl.` or `Attr.`.
    kinds: Vec<u8>,
    listing: Option<Listing>,
    lost_indentation: bool,
}

#[derive(Default)]
struct Listing {
    first_line: u64,
    last_line: u64,
    columns: usize,
    /// The columns of the self cost and of the total.
    own: Option<usize>,
    total: Option<usize>,
    is_time: bool,
    /// The smallest figure that is not zero.
    least: f64,
    /// A tree fills the outline, and a list the table.
    outline: Outline,
    table: Table,
}

impl Reader for Listings {
    fn take(&mut self, line: &[u8], number: u64) -> Result<bool, Error> {
        let text = line.trim_ascii();
        if matches!(text.get(..5), Some(b"Excl." | b"Incl." | b"Attr.")) && text.ends_with(b"Name")
        {
            self.end_listing()?;
            self.kinds = words(text)
                .filter(|word| matches!(*word, b"Excl." | b"Incl." | b"Attr."))
                .map(|word| word[0])
                .collect();
        } else if text.ends_with(TOTAL) && !self.kinds.is_empty() {
            return self.start_listing(text, number);
        } else if let Some(listing) =
            self.listing.as_mut().filter(|listing| listing.last_line + 2 >= number)
        {
            return Ok(listing.take_row(line, number)?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn pass(&mut self, line: &[u8], number: u64) -> Result<(), Error> {
        if let Some(listing) = self
            .listing
            .as_mut()
            .filter(|listing| listing.last_line + 1 == number && count(skip_gap(line)).is_ok())
        {
            listing.outline.unread.note(number);
            listing.last_line = number;
        }
        Ok(())
    }

    fn finish(&mut self, _last_line: u64, found: &mut Vec<Found>) -> Result<(), Error> {
        self.end_listing()?;
        found.append(&mut self.found);
        if self.lost_indentation && found.is_empty() { Err(Error::LostIndentation) } else { Ok(()) }
    }
}

impl Listings {
    /// Reads the row of `<Total>`, which shows which columns are percents.
    fn start_listing(&mut self, text: &[u8], number: u64) -> Result<bool, Error> {
        let (cells, rest) = figures(text, usize::MAX);
        let has_percents = cells.len() == 2 * self.kinds.len();
        let values: Vec<usize> = (0..cells.len())
            .filter(|&at| if has_percents { at % 2 == 0 } else { cells[at] != (100.0, 2) })
            .collect();
        let is_tree = rest.trim_ascii() == b"+-<Total>";
        if values.len() != self.kinds.len() || !is_tree && rest.trim_ascii() != TOTAL {
            return Ok(false);
        }
        let kinds = std::mem::take(&mut self.kinds);
        self.lost_indentation |= is_tree && rest.starts_with(b" +");
        // A list of callers and callees has attributed figures too, and is not read.
        if is_tree && rest.starts_with(b" +") || !is_tree && !kinds.contains(&b'E') {
            return Ok(true);
        }
        let column = |wanted: &[u8]| {
            kinds.iter().position(|kind| wanted.contains(kind)).map(|metric| values[metric])
        };
        let (own, total) = (column(b"E").filter(|_| !is_tree), column(b"IA"));
        let Some((whole, places)) = own.or(total).map(|column| cells[column]) else {
            return Ok(false);
        };
        let is_time = places > 0 || whole == 0.0;
        let mut listing = Listing {
            first_line: number,
            last_line: number,
            columns: cells.len(),
            own,
            total,
            is_time,
            least: whole,
            ..Listing::default()
        };
        listing.table.stated_total = Some(whole);
        listing.outline.rounding = if is_time { 0.0005 } else { 0.0 };
        if is_tree {
            listing.outline.start_thread(b"", None, whole)?;
        }
        self.listing = Some(listing);
        Ok(true)
    }

    fn end_listing(&mut self) -> Result<(), Limit> {
        let Some(Listing { first_line, last_line, is_time, least, outline, table, .. }) =
            self.listing.take()
        else {
            return Ok(());
        };
        // The listing does not state the period. It is 10 ms, or 1 ms with `-p hi`.
        let metric = if is_time {
            Metric::time(Some(if least > 0.0095 { 0.01 } else { 0.001 }))
        } else {
            Metric { has_plain_weights: true, ..Metric::count("events") }
        };
        let profile = if outline.is_open() {
            outline.finish("gprofng", metric, last_line)?
        } else {
            Profile {
                problems: Vec::from_iter(outline.unread.into_problem()),
                ..table.into_profile("gprofng", metric)
            }
        };
        keep(&mut self.found, Found { first_line, profile })
    }
}

impl Listing {
    fn take_row(&mut self, line: &[u8], number: u64) -> Result<bool, Limit> {
        let line = line.trim_ascii_end();
        let (cells, rest) = figures(line, self.columns);
        let (bars, name) = if self.outline.is_open() {
            rest.split_once_str("+-").unwrap_or((b"?", b""))
        } else {
            (&b""[..], rest.trim_ascii())
        };
        // Code without a symbol is `<static>@0x271c1 (<libc.so.6>)`.
        let (name, library) = split_parentheses(name)
            .and_then(|(name, inside)| {
                Some((name, Some(inside.strip_prefix(b"<")?.strip_suffix(b">")?)))
            })
            .unwrap_or((name, None));
        if cells.len() < self.columns
            || !skip_gap(bars).is_empty()
            || name.is_empty()
            || !is_whole_name(name)
        {
            return Ok(false);
        }
        let [own, total] =
            [self.own, self.total].map(|column| column.map(|column| cells[column].0));
        self.least = own
            .or(total)
            .filter(|&figure| figure > 0.0)
            .map_or(self.least, |figure| figure.min(self.least));
        if self.outline.is_open() {
            let frame = self.outline.samples.frame(name, [library.map(Place::Library), None])?;
            self.outline.add(
                width(&line[..line.len() - rest.len() + bars.len()]),
                &frame,
                total.unwrap_or(0.0),
            )?;
            self.outline.expects_more = bars.contains(&b'|');
        } else {
            let functions = &mut self.table.functions;
            let function = functions.push(name)?;
            library
                .map(|path| functions.module(path, None))
                .transpose()?
                .into_iter()
                .for_each(|module| functions.set_module(function, module));
            let row = self.table.row(function);
            (row.own, row.total) = (own.unwrap_or(0.0), total);
        }
        self.last_line = number;
        Ok(true)
    }
}

/// At most this many leading figures, each with its decimal places, and the rest of the line.
fn figures(mut text: &[u8], most: usize) -> (Vec<(f64, usize)>, &[u8]) {
    let mut cells = Vec::new();
    while cells.len() < most
        && let Ok((rest, figure)) =
            alt((fixed_point, count.map(|whole| (whole as f64, 0)))).parse_complete(skip_gap(text))
        && gap(rest).is_ok()
    {
        cells.push(figure);
        text = rest;
    }
    (cells, text)
}
