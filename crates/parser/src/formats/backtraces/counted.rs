//! The stacks that DTrace and bpftrace add up: a frame on each line, innermost first, and then a number.
//!
//! ```text
//!     indexer`hash_word+0x47              @[
//!     indexer`main+0x1c                       hash_word+71
//!      26                                     main+28
//!                                         , indexer]: 26
//! ```

use bstr::ByteSlice;
use callsight_profile::{Cursor, Limit, Problem};
use hashbrown::HashMap;

use super::frame::without_offset;
use crate::Error;
use crate::formats::shared::plain_metric;
use crate::formats::shared::samples::{Place, Samples, StackFrame};
use crate::io::tokens::{hexadecimal, is_address, split_parentheses};
use crate::io::{Unread, whole_number};
use crate::pasted::{Found, Reader, is_whole_name, keep};

/// Reads DTrace's stacks as one profile, and each of bpftrace's maps as another.
#[derive(Default)]
pub(crate) struct CountedStacks {
    found: Vec<Found>,
    map: Map,
    /// The stack being read, innermost frame first.
    frames: Vec<StackFrame>,
    /// bpftrace's other keys for that stack, such as the command, while its brackets are open.
    keys: Option<Vec<u8>>,
}

#[derive(Default)]
struct Map {
    /// Such as `@cpu`. It is empty for DTrace.
    name: Vec<u8>,
    first_line: u64,
    last_line: u64,
    /// Whether a frame has had a name. Addresses and numbers alone could be anything.
    is_credible: bool,
    samples: Samples,
    threads: HashMap<Vec<u8>, Cursor>,
    weights: Vec<f64>,
    unread: Unread,
}

impl Reader for CountedStacks {
    fn take(&mut self, line: &[u8], number: u64) -> Result<bool, Error> {
        let text = line.trim_ascii();
        let closing = |text| split_closing(text).filter(|_| !self.map.name.is_empty());
        if let Some((name, keys)) =
            text.starts_with(b"@").then(|| text.split_once_str("[")).flatten()
        {
            // A stack can be empty, but so it is in every map that has no stacks.
            let closed = split_closing(keys);
            if closed.is_some() && name != self.map.name || name.contains(&b' ') {
                return Ok(false);
            }
            self.open_map(name, number)?;
            self.keys = Some(Vec::new());
            self.add_keys(closed.map_or(keys, |(keys, _)| keys));
            closed.map_or(Ok(()), |(_, weight)| self.add_stack(weight))?;
        } else if let Some((keys, weight)) = closing(text).filter(|_| self.keys.is_some()) {
            self.add_keys(keys);
            self.add_stack(weight)?;
        } else if self.keys.is_some() && text.starts_with(b",") {
            self.add_keys(text);
        } else if let Some(weight) =
            whole_number(text).filter(|_| self.keys.is_none() && !self.frames.is_empty())
        {
            self.add_stack(weight)?;
        } else if let Some((name, library)) =
            if self.keys.is_some() { bpftrace_frame(text) } else { dtrace_frame(line) }
        {
            if self.keys.is_none() && self.frames.is_empty() {
                self.open_map(b"", number)?;
            }
            if self.frames.len() >= Limit::DEPTH {
                return Err(Limit::Depth.into());
            }
            self.map.is_credible |= !is_address(text);
            let name = if is_address(name) { b"" } else { name };
            self.frames.push(self.map.samples.frame(name, [library.map(Place::Library), None])?);
        } else {
            return Ok(false);
        }
        self.map.last_line = number;
        Ok(true)
    }

    fn pass(&mut self, _line: &[u8], number: u64) -> Result<(), Error> {
        if self.is_open() && self.map.last_line + 1 == number {
            self.map.unread.note(number);
            self.map.last_line = number;
        }
        Ok(())
    }

    fn finish(&mut self, _last_line: u64, found: &mut Vec<Found>) -> Result<(), Error> {
        self.end_map()?;
        found.append(&mut self.found);
        Ok(())
    }
}

impl CountedStacks {
    fn is_open(&self) -> bool {
        self.keys.is_some() || !self.frames.is_empty()
    }

    fn open_map(&mut self, name: &[u8], number: u64) -> Result<(), Limit> {
        if self.map.first_line == 0 || name != self.map.name {
            self.end_map()?;
            (self.map.name, self.map.first_line) = (name.to_vec(), number);
        } else if !std::mem::take(&mut self.frames).is_empty() {
            self.map.unread.note(self.map.last_line);
        }
        Ok(())
    }

    fn add_keys(&mut self, text: &[u8]) {
        let (keys, text) = (
            self.keys.get_or_insert_default(),
            text.trim_with(|letter| letter == ',' || letter == ' '),
        );
        keys.extend((!keys.is_empty() && !text.is_empty()).then_some(b' '));
        keys.extend_from_slice(text);
    }

    fn add_stack(&mut self, weight: u64) -> Result<(), Limit> {
        let (Map { samples, threads, weights, .. }, keys) =
            (&mut self.map, self.keys.take().unwrap_or_default());
        let thread = match threads.get(&keys) {
            Some(&thread) => thread,
            None => *threads.entry(keys.clone()).or_insert(samples.thread(&keys, None)?),
        };
        let leaf = samples.leaf(thread, &self.frames)?;
        samples.stacks.add(leaf, 0, weight as f64);
        weights.push(weight as f64);
        self.frames.clear();
        Ok(())
    }

    fn end_map(&mut self) -> Result<(), Limit> {
        let is_cut_off = self.is_open();
        (self.frames, self.keys) = Default::default();
        let Map { name, first_line, last_line, is_credible, samples, weights, unread, .. } =
            std::mem::take(&mut self.map);
        if !is_credible || weights.is_empty() {
            return Ok(());
        }
        let mut profile = samples.into_profile(
            if name.is_empty() { "dtrace" } else { "bpftrace" },
            plain_metric(weights.into_iter()),
        )?;
        profile.title = (name.len() > 1).then(|| name.to_str_lossy().into_owned());
        profile.problems.extend(
            is_cut_off.then(|| Problem::CutOff { line: last_line, part: "a stack".into() }),
        );
        profile.problems.extend(unread.into_problem());
        keep(&mut self.found, Found { first_line, profile })
    }
}

/// Splits `, indexer]: 26` into the keys and the number.
fn split_closing(text: &[u8]) -> Option<(&[u8], u64)> {
    let (keys, weight) = text.rsplit_once_str("]:")?;
    Some((keys, whole_number(weight.trim_ascii())?))
}

/// The name and the library in ``libc.so.1`write+0x15``, or a bare address.
fn dtrace_frame(line: &[u8]) -> Option<(&[u8], Option<&[u8]>)> {
    let text = line.trim_ascii();
    let Some((library, symbol)) = text.split_once_str("`") else {
        return is_address(text).then_some((text, None));
    };
    let name = without_offset(symbol);
    // Backticks also quote code in Markdown.
    let is_frame = !library.is_empty()
        && !library.contains(&b' ')
        && !name.is_empty()
        && !name.contains(&b'`');
    (is_frame && is_whole_name(name)).then_some((name, Some(library)))
}

/// The name and the library in `write+21`, or in perf's style: `7f3a92e2b4e4 write+21 (/lib/libc.so.6)`.
fn bpftrace_frame(text: &[u8]) -> Option<(&[u8], Option<&[u8]>)> {
    let (symbol, library) = match (hexadecimal(text), split_parentheses(text)) {
        (Ok(([b' ', ..], address)), Some((rest, library))) => {
            (rest[address.len()..].trim_ascii(), Some(library))
        }
        (Ok(([b' ', symbol @ ..], address)), None) if address.len() > 5 => (symbol, None),
        _ => (text, None),
    };
    let name = without_offset(symbol);
    ((name.len() < symbol.len() || is_address(name)) && is_whole_name(name))
        .then_some((name, library))
}
