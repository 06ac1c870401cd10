//! Divides the whole address space among functions.

use std::ops::Range;

use hashbrown::HashMap;

use crate::image::Image;
use crate::symbols::{Kind, Symbol};

/// How to name the functions of a program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// Of several names for one function, the one that a programmer would know.
    Familiar,
    /// As perf does, so that a recording agrees with perf's text of it. A stripped file still names what
    /// it exports.
    Perf,
}

/// A position in [`Spans`].
pub type SpanId = usize;

/// The address space divided into consecutive spans. Each is a symbol or a gap between symbols.
pub struct Spans<'a> {
    /// One symbol per span, in address order. Each span ends where the next starts.
    symbols: Vec<Symbol<'a>>,
    /// For each cold fragment, the function that it was split from.
    parents: HashMap<SpanId, SpanId>,
}

impl<'a> Spans<'a> {
    pub(crate) fn new(mut symbols: Vec<Symbol<'a>>, image: &Image, naming: Naming) -> Self {
        let fragments = cold_fragments(&symbols);
        match naming {
            Naming::Familiar => symbols.sort_by_key(|symbol| (symbol.address, preference(symbol))),
            Naming::Perf => symbols.sort_by_key(|symbol| (symbol.address, perf_preference(symbol))),
        }
        symbols.dedup_by_key(|symbol| symbol.address);
        let mut spans = Self { symbols: with_gaps(symbols, image), parents: HashMap::new() };
        for (fragment, parent) in fragments {
            let (fragment, parent) = (spans.at(fragment), spans.at(parent));
            if fragment != parent {
                spans.parents.insert(fragment, parent);
            }
        }
        spans
    }

    /// How many spans there are.
    pub fn count(&self) -> usize {
        self.symbols.len()
    }

    /// The span that holds `address`.
    pub fn at(&self, address: u64) -> SpanId {
        self.symbols.partition_point(|symbol| symbol.address <= address) - 1
    }

    /// The spans that share an address with `range`, which must not be empty.
    pub fn within(&self, range: &Range<u64>) -> Range<SpanId> {
        self.at(range.start)..self.at(range.end - 1) + 1
    }

    /// The symbol that a span lies under.
    pub fn symbol(&self, span: SpanId) -> &Symbol<'a> {
        &self.symbols[span]
    }

    /// The addresses of a span.
    pub fn range(&self, span: SpanId) -> Range<u64> {
        self.symbols[span].address..self.symbols.get(span + 1).map_or(u64::MAX, |next| next.address)
    }

    /// Whether no symbol covers a span.
    pub fn is_gap(&self, span: SpanId) -> bool {
        self.symbols[span].kind == Kind::Gap
    }

    /// Whether a symbol starts at `address`.
    pub fn starts_at(&self, address: u64) -> bool {
        let symbol = self.symbol(self.at(address));
        symbol.address == address && symbol.kind != Kind::Gap
    }

    /// The span that stands for the function: the parent of a cold fragment, or else `span`.
    pub fn function(&self, span: SpanId) -> SpanId {
        self.parents.get(&span).copied().unwrap_or(span)
    }
}

/// A sort key for symbols at the same address. The name that a programmer would know sorts first.
fn preference(symbol: &Symbol) -> impl Ord + use<> {
    let underscores = symbol.name.iter().take(2).take_while(|&&byte| byte == b'_').count();
    let is_alias = symbol.name.ends_with(b".localalias");
    (symbol.kind, symbol.size == 0, symbol.unit.is_some(), is_alias, underscores)
}

fn perf_preference(symbol: &Symbol) -> impl Ord + use<> {
    let underscores = symbol.name.iter().take_while(|&&byte| byte == b'_').count();
    (
        symbol.kind,
        symbol.size == 0,
        symbol.is_weak,
        symbol.unit.is_some(),
        underscores,
        std::cmp::Reverse(symbol.name.len()),
    )
}

/// Adds a gap wherever a symbol's size, or else its section, ends before the next symbol.
fn with_gaps<'a>(symbols: Vec<Symbol<'a>>, image: &Image) -> Vec<Symbol<'a>> {
    let mut spans = Vec::with_capacity(2 * symbols.len() + 1);
    let (mut end, mut stated_end) = (0, 0);
    for symbol in symbols {
        let is_inside = symbol.address < stated_end;
        if is_inside && symbol.kind == Kind::Label {
            continue;
        }
        if end < symbol.address {
            spans.push(Symbol::new(b"", Kind::Gap, end));
        }
        let section_end = image.section_at(symbol.address).map_or(0, |section| section.range.end);
        if symbol.size > 0 {
            stated_end =
                stated_end.max(symbol.address.saturating_add(symbol.size).min(section_end));
        }
        end = if symbol.size > 0 || is_inside { stated_end } else { section_end };
        end = end.max(symbol.address.saturating_add(1));
        spans.push(symbol);
    }
    spans.push(Symbol::new(b"", Kind::Gap, end));
    spans
}

/// The address of each `NAME.cold` or `NAME.cold.N`, with that of `NAME`.
fn cold_fragments(symbols: &[Symbol]) -> Vec<(u64, u64)> {
    let unit = |symbol: &Symbol| symbol.unit.map(|unit| unit.number);
    let fragments: Vec<_> =
        symbols.iter().filter_map(|symbol| Some((symbol, parent_name(symbol.name)?))).collect();
    // Look for the parent in the fragment's own file first, because static functions can share a
    // name. Then try globals, and last any local, as the linker makes hidden functions local.
    let mut anywhere: HashMap<_, _> = fragments.iter().map(|&(_, name)| (name, None)).collect();
    let mut in_unit = HashMap::new();
    for symbol in symbols {
        if let Some(last) = anywhere.get_mut(symbol.name) {
            *last = Some(symbol.address);
            in_unit.insert((symbol.name, unit(symbol)), symbol.address);
        }
    }
    let parent = |fragment, name| {
        let near = in_unit.get(&(name, unit(fragment))).or_else(|| in_unit.get(&(name, None)));
        near.copied().or(anywhere[name])
    };
    fragments.iter().filter_map(|&(cold, name)| Some((cold.address, parent(cold, name)?))).collect()
}

fn parent_name(name: &[u8]) -> Option<&[u8]> {
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let stem = &name[..name.len() - digits];
    stem.strip_suffix(if digits == 0 { b".cold".as_slice() } else { b".cold." })
}
