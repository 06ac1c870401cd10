//! Joins the rows of the flat profile to the symbols of the call graph.
//!
//! Flat rows have no index, and names are not unique: each C++ destructor appears twice.

use callsight_profile::{Limit, is_profiler};
use hashbrown::HashMap;

use super::report::{FlatRow, Label, Report, Symbol};

const NONE: u32 = u32::MAX;

/// How much a row and a symbol must have in common, beyond the label.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Agreement {
    Label,
    Calls,
    CallsAndTime,
}

/// Gives each flat row to its symbol, which is added if the graph has none.
pub(super) fn join(report: &mut Report) -> Result<(), Limit> {
    let mut rows = std::mem::take(&mut report.flat);
    let symbols = &mut report.symbols;
    rows.retain(|row| {
        let known = row.index.and_then(|index| report.by_index.get(&index.number));
        let symbol = known.map(|&known| &mut symbols[known as usize]);
        let symbol = symbol.filter(|symbol| symbol.flat.is_none() && symbol.label == row.label);
        symbol.map(|symbol| symbol.flat = Some(row.figures)).is_none()
    });
    join_unique_names(&mut rows, symbols, report.names.strings().len());
    for agreement in [Agreement::CallsAndTime, Agreement::Calls, Agreement::Label] {
        join_by(agreement, &mut rows, symbols);
    }
    join_shortened_names(&mut rows, report);
    if report.symbols.len() + rows.len() > Limit::NODES {
        return Err(Limit::Nodes);
    }
    let names = report.names.strings();
    report.symbols.extend(rows.iter().map(|row| Symbol {
        flat: Some(row.figures),
        hidden: row.index.is_some_and(|index| index.hidden)
            || is_profiler(names.get(row.label.name)),
        ..Symbol::new(row.label)
    }));
    Ok(())
}

/// Joins the rows whose name is on just one row and one symbol. Nearly all are, and need no
/// hashing.
fn join_unique_names(rows: &mut Vec<FlatRow>, symbols: &mut [Symbol], names: usize) {
    let mut uses = vec![(0u32, NONE); names];
    for (id, symbol) in symbols.iter().enumerate().filter(|(_, symbol)| symbol.flat.is_none()) {
        let (count, user) = &mut uses[symbol.label.name as usize];
        (*count, *user) = (*count + 1, id as u32);
    }
    rows.iter().for_each(|row| uses[row.label.name as usize].0 += 1);
    rows.retain(|row| {
        let (count, user) = uses[row.label.name as usize];
        let symbol =
            symbols.get_mut(user as usize).filter(|symbol| count == 2 && symbol.label == row.label);
        symbol.map(|symbol| symbol.flat = Some(row.figures)).is_none()
    });
}

/// Joins each row to the first free symbol that agrees with it this far, and keeps the other rows.
fn join_by(agreement: Agreement, rows: &mut Vec<FlatRow>, symbols: &mut [Symbol]) {
    if rows.is_empty() {
        return;
    }
    let key = |label: Label, calls: Option<u64>, own: u64| {
        let calls = calls.filter(|_| agreement >= Agreement::Calls).unwrap_or(0);
        (label, calls, if agreement == Agreement::CallsAndTime { own } else { 0 })
    };
    // Symbols with one key form a list, in the order of the graph.
    let mut first = HashMap::new();
    let mut next = vec![NONE; symbols.len()];
    for (id, symbol) in symbols.iter().enumerate().rev().filter(|(_, symbol)| symbol.flat.is_none())
    {
        next[id] =
            first.insert(key(symbol.label, symbol.calls, symbol.own()), id as u32).unwrap_or(NONE);
    }
    rows.retain(|FlatRow { label, figures, .. }| {
        let list = first.get_mut(&key(*label, figures.calls, figures.own.unwrap_or(0)));
        let Some(head) = list.filter(|head| **head != NONE) else { return true };
        symbols[*head as usize].flat = Some(*figures);
        *head = next[*head as usize];
        false
    });
}

/// Joins rows and symbols whose names were cut to different lengths in the two tables. Left apart,
/// they would count the function's time twice.
fn join_shortened_names(rows: &mut Vec<FlatRow>, report: &mut Report) {
    if rows.is_empty() {
        return;
    }
    let Report { symbols, names, .. } = report;
    let loose = symbols
        .iter()
        .enumerate()
        .filter(|(_, symbol)| symbol.flat.is_none() && symbol.entry.is_some());
    let mut loose: Vec<_> = loose
        .map(|(id, symbol)| {
            ((symbol.calls.unwrap_or(0), symbol.own(), names.strings().get(symbol.label.name)), id)
        })
        .collect();
    loose.sort_unstable();
    // Per position, how many symbols from there on are taken. Several rows can be cut to one name.
    let mut taken = vec![0; loose.len() + 1];
    rows.retain(|FlatRow { label, figures, .. }| {
        let (calls, own, name) =
            (figures.calls.unwrap_or(0), figures.own.unwrap_or(0), names.strings().get(label.name));
        let first = loose.partition_point(|&(key, _)| key < (calls, own, name));
        let free = |at: usize| {
            let &((other_calls, other_own, other), id) = loose.get(at)?;
            ((other_calls, other_own) == (calls, own) && symbols[id].flat.is_none())
                .then_some((other, id))
        };
        let id = if let Some((_, id)) =
            free(first + taken[first]).filter(|(other, _)| other.starts_with(name))
        {
            taken[first] += 1;
            id
        } else if let Some((other, id)) =
            free(first.wrapping_sub(1)).filter(|(other, _)| name.starts_with(other))
        {
            // Use the row's longer name, unless the extra text may be a cycle marker or an index.
            if !matches!(name.as_bytes()[other.len()..], [b' ', b'<' | b'[' | b'(', ..]) {
                symbols[id].label = *label;
            }
            id
        } else {
            return true;
        };
        symbols[id].flat = Some(*figures);
        false
    });
}
