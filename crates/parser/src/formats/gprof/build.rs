//! Turns a report's symbols into functions.

use callsight_profile::{
    Arc, Evidence, FunctionId, Graph, GraphCosts, Inclusive, Limit, Line, LineCosts, Metric,
    PlaceId, Profile,
};
use hashbrown::HashMap;

use super::report::{Link, Report, Symbol};
use super::{gaps, join, total};
use crate::formats::source_of;

/// Joins the report's two tables, and builds its profile.
#[inline(never)]
pub(super) fn profile(mut report: Report) -> Result<Profile, Limit> {
    let flat_is_short = gaps::flat_is_short(&report);
    let stated_total = total::stated(&report);
    join::join(&mut report)?;
    merge_links(&mut report.links, report.symbols.len(), u64::max);
    let by_line = is_by_line(&report.symbols);
    let problems = gaps::problems(&mut report, flat_is_short, by_line);

    let functions = assign_functions(&mut report, by_line)?;
    let mut graph = graph(&mut report, &functions, by_line);
    // A total that the rows exceed by more than their rounding belongs to something else.
    let costs = &mut graph.costs[0];
    let least =
        costs.total() - 0.005 * costs.own.iter().filter(|&&own| own > 0.0).count() as f64 - 0.005;
    costs.stated_total =
        stated_total.map(|hundredths| hundredths / 100.0).filter(|&total| total >= least);
    let lines = if by_line { lines(&report.symbols, &functions)? } else { LineCosts::default() };
    let metric = report.metric.unwrap_or_else(|| Metric::time(report.granularity.period));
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
#[inline(never)]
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

/// The function of each symbol. With `by_line`, lines of one name and home share a function. Otherwise
/// each symbol becomes the function with the same index.
#[inline(never)]
fn assign_functions(report: &mut Report, by_line: bool) -> Result<Vec<FunctionId>, Limit> {
    let (names, table) = (report.names.strings(), &mut report.functions);
    let mut by_name = HashMap::new();
    let homes = homes(&report.symbols, by_line);
    let mut functions = Vec::with_capacity(report.symbols.len());
    for (symbol, home) in report.symbols.iter().zip(homes) {
        let known = by_line.then(|| by_name.get(&(symbol.label.name, home)).copied()).flatten();
        let function =
            known.map_or_else(|| table.push(names.get(symbol.label.name).as_bytes()), Ok)?;
        by_name.extend(by_line.then_some(((symbol.label.name, home), function)));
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

/// For each line, the file in which its function starts, if functions of that name start in several.
/// The line that takes the calls is a function's start, and its other lines follow it in memory.
#[inline(never)]
fn homes(symbols: &[Symbol], by_line: bool) -> Vec<Option<PlaceId>> {
    let mut starts: HashMap<u32, Vec<(Option<u64>, PlaceId)>> = HashMap::new();
    for symbol in symbols.iter().filter(|symbol| by_line && symbol.stated_calls().is_some()) {
        let start = symbol.label.place.map(|place| (place.address, place.file));
        starts.entry(symbol.label.name).or_default().extend(start);
    }
    starts.retain(|_, starts| starts.iter().any(|start| start.1 != starts[0].1));
    starts.values_mut().for_each(|starts| starts.sort_unstable());
    let home = |symbol: &Symbol| {
        let (starts, place) = (starts.get(&symbol.label.name)?, symbol.label.place?);
        let before = starts.partition_point(|start| start.0 <= place.address).checked_sub(1);
        Some(before.filter(|_| place.address.is_some()).map_or(place.file, |start| starts[start].1))
    };
    symbols.iter().map(home).collect()
}

#[inline(never)]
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
        cycle_numbers: (report.symbols.iter().zip(functions))
            .filter_map(|(symbol, &function)| Some((function, symbol.cycle?)))
            .collect(),
        ..Graph::default()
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

fn lines(symbols: &[Symbol], functions: &[FunctionId]) -> Result<LineCosts, Limit> {
    let mut lines = LineCosts::default();
    for (symbol, &function) in symbols.iter().zip(functions) {
        if let Some(place) = symbol.label.place.filter(|_| symbol.own() > 0) {
            let line = Line { function, file: place.file, number: place.line, inlined: None };
            lines.push_own(0, line, symbol.own() as f64 / 100.0)?;
        }
    }
    Ok(lines)
}
