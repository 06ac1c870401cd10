//! Turns a report's symbols into functions.

use callsight_profile::{
    Arc, Evidence, FunctionId, Graph, GraphCosts, Inclusive, Limit, Line, LineCosts, LineList,
    Metric, Profile,
};
use hashbrown::HashMap;

use super::report::{Link, Report, Symbol};
use super::{gaps, join};
use crate::formats::source_of;

/// Joins the report's two tables, and builds its profile.
pub(super) fn profile(mut report: Report) -> Result<Profile, Limit> {
    let flat_is_short = gaps::flat_is_short(&report);
    join::join(&mut report)?;
    merge_links(&mut report.links, report.symbols.len(), u64::max);
    let by_line = is_by_line(&report.symbols);
    let problems = gaps::problems(&mut report, flat_is_short, by_line);

    let functions = assign_functions(&mut report, by_line)?;
    let graph = graph(&mut report, &functions, by_line);
    let lines = if by_line { lines(&report.symbols, &functions) } else { LineCosts::default() };
    let metric = report.metric.unwrap_or_else(|| Metric::time(report.period_of_graph));
    let profile = Profile::new(
        source_of("gprof"),
        vec![metric],
        report.functions.finish(),
        Evidence::Graph(graph),
    );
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

/// The function of each symbol. With `by_line`, symbols of one name share a function. Otherwise
/// each symbol becomes the function with the same index.
fn assign_functions(report: &mut Report, by_line: bool) -> Result<Vec<FunctionId>, Limit> {
    let (names, table) = (report.names.strings(), &mut report.functions);
    let mut by_name = vec![None; names.len()];
    let mut functions = Vec::with_capacity(report.symbols.len());
    for symbol in &report.symbols {
        let known = by_name[symbol.label.name as usize].filter(|_| by_line);
        let function =
            known.map_or_else(|| table.push(names.get(symbol.label.name).as_bytes()), Ok)?;
        by_name[symbol.label.name as usize] = Some(function);
        // Prefer the file of the line that receives the calls. Other lines may be from a header.
        if let Some(place) = symbol.label.place
            && (known.is_none() || symbol.stated_calls().is_some())
        {
            table.set_file(function, place.file);
        }
        functions.push(function);
    }
    Ok(functions)
}

fn graph(report: &mut Report, functions: &[FunctionId], by_line: bool) -> Graph {
    let count = report.functions.count();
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

    let inclusive = if !by_line {
        gaps::inclusive(report)
    } else if report.links.is_empty() {
        vec![Inclusive::Unknown; count]
    } else {
        Vec::new()
    };
    if by_line {
        link_functions(&mut report.links, functions, &mut calls);
    }
    let arc = |link: &Link| Arc {
        caller: FunctionId(link.caller),
        callee: FunctionId(link.callee),
        calls: link.calls,
    };
    Graph {
        calls,
        arcs: report.links.iter().map(arc).collect(),
        costs: vec![GraphCosts { own, inclusive, ..GraphCosts::default() }],
        threads: Vec::new(),
    }
}

/// Turns links between lines into links between their functions.
fn link_functions(links: &mut Vec<Link>, functions: &[FunctionId], calls: &mut [Option<u64>]) {
    for link in links.iter_mut() {
        let [caller, callee] = [link.caller, link.callee].map(|line| functions[line as usize]);
        // gprof counts a call from another line of the same function as an outside call, but it is
        // recursion.
        if caller == callee
            && link.caller != link.callee
            && let Some(calls) = &mut calls[callee.index()]
        {
            *calls = calls.saturating_sub(link.calls);
        }
        (link.caller, link.callee) = (caller.0, callee.0);
    }
    merge_links(links, calls.len(), u64::saturating_add);
}

/// Sorts the links by callee, and combines those of one pair with `merge`. Every caller and callee
/// must be below `ends`.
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

fn lines(symbols: &[Symbol], functions: &[FunctionId]) -> LineCosts {
    let line = |(symbol, &function): (&Symbol, _)| {
        let place = symbol.label.place.filter(|_| symbol.own() > 0)?;
        let line = Line { function, file: place.file, number: place.line, inlined: None };
        Some((line, symbol.own() as f64 / 100.0))
    };
    let (lines, costs): (LineList, _) = symbols.iter().zip(functions).filter_map(line).unzip();
    if lines.is_empty() { LineCosts::default() } else { LineCosts { lines, costs: vec![costs] } }
}
