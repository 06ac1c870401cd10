//! What the rows of one report say, before its two tables are joined.

use callsight_profile::{FunctionsBuilder, Interner, Limit, Metric, PlaceId};
use hashbrown::HashMap;

use super::headings::Granularity;
use super::label::{Index, is_whole_cycle, split_cycle, split_index, split_location};
use super::rows::{Flat, Primary, Relative, Times};
use crate::io::Unread;

/// A name and, if the report gives one, a place. Two symbols can share both.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Label {
    /// An index into the report's names.
    pub name: u32,
    pub place: Option<Place>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub file: PlaceId,
    pub line: u32,
    pub address: Option<u64>,
}

pub(super) struct FlatRow {
    pub label: Label,
    pub figures: Flat,
    /// The BSD layout numbers flat rows too.
    pub index: Option<Index>,
}

/// One of gprof's symbols: a function, or with `-l` a run of addresses.
pub(super) struct Symbol {
    pub label: Label,
    pub flat: Option<Flat>,
    /// The times on its primary line, if it has an entry.
    pub entry: Option<Times>,
    /// Calls from others, as the call graph states them.
    pub calls: Option<u64>,
    /// What the callee lines that name it add up to.
    pub received: Times,
    pub received_calls: u64,
    /// Whether a caller line shows that it has time in a callee.
    pub has_busy_callee: bool,
    /// The number of the cycle that it is in.
    pub cycle: Option<u32>,
    pub hidden: bool,
}

impl Symbol {
    pub fn new(label: Label) -> Self {
        Self {
            label,
            flat: None,
            entry: None,
            calls: None,
            received: Times::default(),
            received_calls: 0,
            has_busy_callee: false,
            cycle: None,
            hidden: false,
        }
    }

    /// Its self time in hundredths: from the flat profile if possible, or else from the call graph.
    pub fn own(&self) -> u64 {
        self.flat.and_then(|flat| flat.own).unwrap_or(self.entry.unwrap_or(self.received).own)
    }

    pub fn stated_calls(&self) -> Option<u64> {
        self.flat.map_or(self.calls, |flat| flat.calls)
    }
}

/// Calls between two symbols. Most are printed twice, once in each one's entry.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub caller: u32,
    pub callee: u32,
    pub calls: u64,
}

/// What an entry of the call graph is about.
#[derive(Clone, Copy)]
pub(super) enum EntryOf {
    Symbol(u32),
    Cycle,
}

/// How much of a table has been read.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Table {
    #[default]
    Absent,
    Open,
    /// The text that follows the table has been seen, so the table is complete.
    Closed,
}

impl Table {
    pub fn close(&mut self) {
        if *self == Self::Open {
            *self = Self::Closed;
        }
    }
}

#[derive(Default)]
pub(super) struct Report {
    pub first_line: u64,
    /// The last line that is certainly part of the report.
    pub last_line: u64,
    pub metric: Option<Metric>,
    pub granularity: Granularity,
    /// The largest percent on a primary line, and that line's time. Both are in hundredths.
    pub largest_entry: (u64, u64),
    pub per_call_unit: Option<f64>,
    pub flat_table: Table,
    pub graph_table: Table,
    /// Whether the last entry lacks the rule of dashes that ends the others.
    pub ends_inside_entry: bool,
    pub has_nan: bool,
    pub names: Interner,
    /// The table of functions. It holds only file names until the whole report has been read.
    pub functions: FunctionsBuilder,
    pub flat: Vec<FlatRow>,
    pub symbols: Vec<Symbol>,
    pub by_index: HashMap<u64, u32>,
    pub links: Vec<Link>,
    pub unread: Unread,
}

impl Report {
    /// Whether the flat rows had one of gprof's headings above them.
    pub fn has_flat_heading(&self) -> bool {
        self.metric.is_some() || self.per_call_unit.is_some()
    }

    pub fn add_flat(&mut self, figures: Flat, text: &[u8]) -> Result<(), Limit> {
        let (text, index) = split_index(text)
            .map_or((text, None), |(text, index)| (split_cycle(text).0, Some(index)));
        let label = self.label(text)?;
        self.has_nan |= figures.own.is_none();
        push(&mut self.flat, FlatRow { label, figures, index })
    }

    /// Whether this report can have a further entry with this index and label.
    pub fn has_room_for(&self, index: Index, text: &[u8]) -> bool {
        self.by_index.get(&index.number).is_none_or(|&known| {
            let symbol = &self.symbols[known as usize];
            // Compare only the common ASCII start: either name may be cut short, and one may have
            // had invalid bytes replaced.
            let known =
                self.names.strings().get(symbol.label.name).bytes().take_while(u8::is_ascii);
            symbol.entry.is_none() && known.zip(text).all(|(known, &byte)| known == byte)
        })
    }

    pub fn add_primary(&mut self, row: Primary, text: &[u8]) -> Result<EntryOf, Limit> {
        self.has_nan |= row.times.is_none();
        self.largest_entry =
            self.largest_entry.max((row.percent, row.times.map_or(0, Times::total)));
        if is_whole_cycle(text) {
            return Ok(EntryOf::Cycle);
        }
        let id = self.symbol(row.index, text)?;
        let symbol = &mut self.symbols[id as usize];
        symbol.entry = Some(row.times.unwrap_or_default());
        symbol.calls = row.calls;
        if row.self_calls > 0 {
            push(&mut self.links, Link { caller: id, callee: id, calls: row.self_calls })?;
        }
        Ok(EntryOf::Symbol(id))
    }

    pub fn add_caller(&mut self, of: EntryOf, row: Relative, text: &[u8]) -> Result<(), Limit> {
        // The callers of a cycle are listed again in the entries of its members.
        let EntryOf::Symbol(callee) = of else { return Ok(()) };
        let caller = self.symbol(row.index, text)?;
        if row.times.is_some_and(|times| times.total() > 0) {
            self.symbols[caller as usize].has_busy_callee = true;
        }
        push(&mut self.links, Link { caller, callee, calls: row.calls })
    }

    pub fn add_callee(&mut self, of: EntryOf, row: Relative, text: &[u8]) -> Result<(), Limit> {
        let callee = self.symbol(row.index, text)?;
        let symbol = &mut self.symbols[callee as usize];
        match (of, row.times) {
            _ if symbol.entry.is_some() => {}
            // A member's line repeats its primary line. BSD also lists bare arcs here.
            (EntryOf::Cycle, Some(times)) => {
                (symbol.received, symbol.calls) = (times, Some(row.calls))
            }
            // The figures on an arc into a cycle are those of the whole cycle.
            (EntryOf::Symbol(_), Some(times)) if symbol.cycle.is_none() => {
                symbol.received.own = symbol.received.own.saturating_add(times.own);
                symbol.received.children = symbol.received.children.saturating_add(times.children);
                symbol.received_calls = symbol.received_calls.saturating_add(row.calls);
                symbol.calls = row.out_of;
            }
            _ => {}
        }
        match of {
            EntryOf::Symbol(caller) => {
                push(&mut self.links, Link { caller, callee, calls: row.calls })
            }
            EntryOf::Cycle => Ok(()),
        }
    }

    /// The symbol with this index. Its label is read only the first time.
    #[inline]
    fn symbol(&mut self, index: Index, text: &[u8]) -> Result<u32, Limit> {
        if let Some(&known) = self.by_index.get(&index.number) {
            return Ok(known);
        }
        let (text, cycle) = split_cycle(text);
        let symbol = Symbol { cycle, hidden: index.hidden, ..Symbol::new(self.label(text)?) };
        let id = self.symbols.len() as u32;
        push(&mut self.symbols, symbol)?;
        self.by_index.insert(index.number, id);
        Ok(id)
    }

    fn label(&mut self, text: &[u8]) -> Result<Label, Limit> {
        let Some((name, location)) = split_location(text) else {
            return Ok(Label { name: self.names.intern(text)?, place: None });
        };
        let file = self.functions.place(location.file)?;
        let place = Place { file, line: location.line, address: location.address };
        Ok(Label { name: self.names.intern(name)?, place: Some(place) })
    }
}

#[inline]
fn push<T>(list: &mut Vec<T>, item: T) -> Result<(), Limit> {
    if list.len() >= Limit::NODES {
        return Err(Limit::Nodes);
    }
    list.push(item);
    Ok(())
}
