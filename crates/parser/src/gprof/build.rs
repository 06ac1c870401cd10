//! Turns a report's symbols into functions.

use callsight_profile::{
    Arc, Evidence, FunctionId, Graph, GraphCosts, Inclusive, Limit, Line, LineCosts, Metric,
    Profile,
};
use hashbrown::HashMap;

use super::report::{Link, Report, Symbol};
use super::{gaps, join};

pub(super) fn profile(mut report: Report) -> Result<Profile, Limit> {
    let flat_is_short = gaps::flat_is_short(&report);
    join::join(&mut report)?;
    merge_links(&mut report.links, report.symbols.len(), u64::max);
    let by_line = is_by_line(&report.symbols);
    let problems = gaps::problems(&mut report, flat_is_short, by_line);

    let functions = assign_functions(&mut report, by_line)?;
    let mut graph = graph(&mut report, &functions, by_line);
    let inclusive = &mut graph.costs[0].inclusive;
    if !by_line {
        for (function, total) in functions.iter().zip(gaps::inclusive(&report)) {
            inclusive.resize(functions.len(), Inclusive::FromArcs);
            inclusive[function.index()] = total;
        }
    } else if graph.arcs.is_empty() {
        inclusive.resize(report.names.count(), Inclusive::Unknown);
    }

    let lines = if by_line { lines(&report.symbols) } else { LineCosts::default() };
    let metric = report.metric.unwrap_or_else(|| Metric::time(report.period_of_graph));
    let profile =
        Profile::new("gprof", vec![metric], report.names.finish(), Evidence::Graph(graph));
    Ok(Profile { lines, problems, ..profile })
}

/// Whether symbols are source lines (`-l`). Old versions print no address, and then look like
/// `--inline-file-names`, except that a name comes again on another line and without calls.
fn is_by_line(symbols: &[Symbol]) -> bool {
    let mut first_seen = HashMap::new();
    symbols.iter().any(|symbol| {
        let Some(place) = symbol.label.place else { return false };
        let is_called = symbol.stated_calls().is_some();
        let (line, was_called) =
            *first_seen.entry((symbol.label.name, place.file)).or_insert((place.line, is_called));
        place.address.is_some() || line != place.line && !(is_called && was_called)
    })
}

/// Per symbol, its function. Lines of one name are one function; other symbols stay apart.
fn assign_functions(report: &mut Report, by_line: bool) -> Result<Vec<FunctionId>, Limit> {
    let Report { symbols, names, .. } = report;
    let mut is_used = vec![false; names.count()];
    let mut functions = Vec::with_capacity(symbols.len());
    for symbol in symbols.iter() {
        let mut function = symbol.label.name;
        let is_first = !std::mem::replace(&mut is_used[function.index()], true);
        if !is_first && !by_line {
            let name = names.name(function).to_owned();
            function = names.push(name.as_bytes())?;
        }
        // The line that takes the calls is the function's own; others may come from a header.
        if let Some(place) = symbol.label.place
            && (is_first || !by_line || symbol.stated_calls().is_some())
        {
            names.set_file(function, place.file);
        }
        functions.push(function);
    }
    // The stub of a name that was cut short has joined the symbol with the whole name.
    if is_used.contains(&false) {
        return renumber(report, functions);
    }
    Ok(functions)
}

/// Rebuilds the table of names with only those that a symbol uses.
fn renumber(report: &mut Report, mut functions: Vec<FunctionId>) -> Result<Vec<FunctionId>, Limit> {
    let old = std::mem::take(&mut report.names).finish();
    let mut renumbered = vec![None; old.len()];
    for (symbol, function) in report.symbols.iter_mut().zip(&mut functions) {
        let new = match renumbered[function.index()] {
            Some(new) => new,
            None => report.names.push(old.name(*function).as_bytes())?,
        };
        if let Some(place) = &mut symbol.label.place {
            place.file = report.names.place(old.place(place.file).as_bytes())?;
            report.names.set_file(new, place.file);
        }
        renumbered[function.index()] = Some(new);
        (symbol.label.name, *function) = (new, new);
    }
    Ok(functions)
}

fn graph(report: &mut Report, functions: &[FunctionId], by_line: bool) -> Graph {
    let count = report.names.count();
    let mut own = vec![0.0; count];
    let mut calls: Vec<Option<u64>> = vec![None; count];
    for (symbol, function) in report.symbols.iter().zip(functions) {
        own[function.index()] += symbol.own() as f64;
        if let Some(more) = symbol.stated_calls() {
            let calls = calls[function.index()].get_or_insert(0);
            *calls = calls.saturating_add(more);
        }
    }
    own.iter_mut().for_each(|hundredths| *hundredths /= 100.0);

    let function = |symbol: u32| functions[symbol as usize];
    let arc = |link: &Link| Arc {
        caller: function(link.caller),
        callee: function(link.callee),
        calls: link.calls,
    };
    let arcs = if by_line {
        let mut links = std::mem::take(&mut report.links);
        for link in &mut links {
            let Arc { caller, callee, .. } = arc(link);
            // To gprof, a call from another line of the same function is not recursion.
            if caller == callee && link.caller != link.callee {
                calls[callee.index()] =
                    calls[callee.index()].map(|calls| calls.saturating_sub(link.calls));
            }
            (link.caller, link.callee) = (caller.0, callee.0);
        }
        merge_links(&mut links, count, u64::saturating_add);
        let arc = |link: &Link| Arc {
            caller: FunctionId(link.caller),
            callee: FunctionId(link.callee),
            calls: link.calls,
        };
        links.iter().map(arc).collect()
    } else {
        report.links.iter().map(arc).collect()
    };
    Graph { calls, arcs, costs: vec![GraphCosts { own, ..GraphCosts::default() }] }
}

/// Leaves one link per pair, in order of callee. Both ends are below `ends`.
fn merge_links(links: &mut Vec<Link>, ends: usize, merge: fn(u64, u64) -> u64) {
    let mut next_free = vec![0; ends + 1];
    links.iter().for_each(|link| next_free[link.callee as usize + 1] += 1);
    (0..ends).for_each(|callee| next_free[callee + 1] += next_free[callee]);
    let mut sorted = links.clone();
    for link in links.drain(..) {
        sorted[next_free[link.callee as usize]] = link;
        next_free[link.callee as usize] += 1;
    }
    let mut latest_from = vec![usize::MAX; ends];
    for link in sorted {
        let latest = &mut latest_from[link.caller as usize];
        match links.get_mut(*latest).filter(|known| known.callee == link.callee) {
            Some(known) => known.calls = merge(known.calls, link.calls),
            None => {
                *latest = links.len();
                links.push(link);
            }
        }
    }
}

fn lines(symbols: &[Symbol]) -> LineCosts {
    let line = |symbol: &Symbol| {
        let place = symbol.label.place.filter(|_| symbol.own() > 0)?;
        let line = Line {
            function: symbol.label.name,
            file: place.file,
            number: place.line,
            inlined: None,
        };
        Some((line, symbol.own() as f64 / 100.0))
    };
    let (lines, costs): (Vec<_>, _) = symbols.iter().filter_map(line).unzip();
    if lines.is_empty() { LineCosts::default() } else { LineCosts { lines, costs: vec![costs] } }
}
