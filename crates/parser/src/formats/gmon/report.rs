//! Turns a tally into a profile: names, files, lines, and what is missing.

use std::collections::{BTreeMap, BTreeSet};

use callsight_binary::{DebugInfo, DebugSections, Program, SpanId};
use callsight_profile::{
    Arc, Code, Evidence, FunctionId, FunctionsBuilder, Graph, GraphCosts, GraphThread, Limit, Line,
    LineCosts, Metric, Problem, Profile, Source,
};
use hashbrown::HashMap;

use super::shares::{Share, shares};
use super::tally::{FileTally, Tally};
use super::{Options, matching, threads};
use crate::formats::shared::{code_of, name_of, offsets, readable, unit_file};
use crate::formats::source_of;

/// The row of each function that has samples or arcs.
type Rows = BTreeMap<SpanId, FunctionId>;

/// Builds the profile from the gmon files that `tally` has added up.
pub fn profile(program: &Program, tally: Tally, options: Options) -> Result<Profile, Limit> {
    let shares = shares(program, &tally);
    let ends = tally.calls.keys().flat_map(|&(caller, callee)| [caller, callee]);
    let ran: BTreeSet<_> = shares.iter().map(|share| share.function).chain(ends).collect();
    let mut functions = FunctionsBuilder::default();
    let rows = add_functions(program, &ran, &mut functions)?;
    let graph = graph(&tally, &shares, &rows)?;
    let mut losses = losses(program, &tally, &rows);

    let mut lines = LineCosts::default();
    let image = program.debug_image().filter(|_| options.lines);
    let sections = image.and_then(DebugSections::load);
    let debug_info = sections.as_ref().and_then(|all| all.parse(program));
    if let Some(image) = image {
        let mut is_whole = false;
        if let Some(source) = &debug_info {
            is_whole = add_files(program, source, &rows, &mut functions)?
                & add_lines(source, &shares, &rows, &mut functions, &mut lines)?;
        }
        if !is_whole {
            losses.push(format!(
                "The debug information in {} is damaged or of an unknown kind, so source lines \
                 are missing. Build it again with -g.",
                image.name
            ));
        }
    }

    let called = tally.calls.keys().filter(|(from, to)| from != to).map(|&(_, to)| to).collect();
    let metric = tally.metric.unwrap_or(Metric::time(None));
    let source =
        Source { loses_calls: threads::were_used(program, &ran, &called), ..source_of("gmon") };
    Ok(Profile {
        title: program.name.rsplit(['/', '\\']).next().map(str::to_owned),
        lines,
        code: if options.lines {
            code(program, debug_info.as_ref(), &shares, &rows).into()
        } else {
            Default::default()
        },
        problems: tally
            .losses
            .into_iter()
            .chain(losses.into_iter().map(Problem::Missing))
            .collect(),
        ..Profile::new(source, vec![metric], functions.finish(), Evidence::Graph(graph))
    })
}

fn add_functions(
    program: &Program,
    ran: &BTreeSet<SpanId>,
    functions: &mut FunctionsBuilder,
) -> Result<Rows, Limit> {
    let mut rows = Rows::new();
    for &span in ran {
        let symbol = program.spans.symbol(span);
        let function = functions.push(name_of(symbol).as_bytes())?;
        if let Some(file) = unit_file(symbol) {
            let file = functions.place(file)?;
            functions.set_file(function, file);
        }
        rows.insert(span, function);
    }
    Ok(rows)
}

fn graph(tally: &Tally, shares: &[Share], rows: &Rows) -> Result<Graph, Limit> {
    if tally.calls.len() > Limit::NODES {
        return Err(Limit::Nodes);
    }
    let mut own = vec![0.0; rows.len()];
    for share in shares {
        own[rows[&share.function].index()] += share.cost;
    }
    let mut graph = Graph { calls: vec![None; rows.len()], ..Graph::default() };
    for ((caller, callee), &calls) in &tally.calls {
        let (caller, callee) = (rows[caller], rows[callee]);
        graph.arcs.push(Arc { caller, callee, calls });
        if caller != callee {
            let all = graph.calls[callee.index()].get_or_insert(0);
            *all = all.saturating_add(calls);
        }
    }
    graph.costs.push(GraphCosts { own, ..GraphCosts::default() });
    if tally.files.len() > 1 {
        graph.threads = tally.files.iter().map(|file| thread(file, tally, shares, rows)).collect();
        // The folder that all the files are in does not help to tell them apart.
        let first = &tally.files[0].name;
        let is_shared =
            |&end: &usize| tally.files.iter().all(|file| file.name.starts_with(&first[..end]));
        let folder =
            first.rmatch_indices(['/', '\\']).map(|(at, _)| at + 1).find(is_shared).unwrap_or(0);
        graph.threads.iter_mut().for_each(|thread| drop(thread.name.drain(..folder)));
    }
    Ok(graph)
}

/// One file's part of the graph. Its samples in a bin are divided as those of all files were.
fn thread(file: &FileTally, tally: &Tally, shares: &[Share], rows: &Rows) -> GraphThread {
    let mut own: BTreeMap<FunctionId, f64> = BTreeMap::new();
    for (bin, samples) in &file.samples {
        let part = *samples as f64 / tally.samples[bin] as f64;
        let from_first = &shares[shares.partition_point(|share| share.bin < *bin)..];
        for share in from_first.iter().take_while(|share| share.bin == *bin) {
            *own.entry(rows[&share.function]).or_default() += share.cost * part;
        }
    }
    let arc = |((caller, callee), &calls): (&(SpanId, SpanId), &u64)| Arc {
        caller: rows[caller],
        callee: rows[callee],
        calls,
    };
    GraphThread {
        name: file.name.clone(),
        own: vec![own.into_iter().collect()],
        arcs: file.calls.iter().map(arc).collect(),
        ..GraphThread::default()
    }
}

/// A sentence for each thing that the profile is missing.
fn losses(program: &Program, tally: &Tally, rows: &Rows) -> Vec<String> {
    let mut losses = Vec::new();
    if tally.metric.is_none() {
        losses.push(
            "The gmon file has calls but no table of samples, so no times are known. Record it \
             again with the sampling timer running."
                .to_owned(),
        );
    }
    if tally.calls.is_empty() && !matching::counts_calls(program) {
        losses.push(
            "No calls were recorded, so each total is only the function's own time. To count \
             calls, compile with -pg as well as linking with it; inlined calls are never counted."
                .to_owned(),
        );
    }
    if tally.library_calls > 0 {
        losses.push(format!(
            "Calls into shared libraries built with -pg ({} in all) are left out, and time in \
             shared libraries is never recorded. Link them statically to see it.",
            tally.library_calls
        ));
    }
    if rows.keys().any(|&span| program.spans.is_gap(span)) {
        losses.push(format!(
            "Some code that ran has no symbol in {}, and is listed by address. If local symbols \
             were stripped, open the unstripped build or add its debug file.",
            program.name
        ));
    }
    losses
}

/// Sets each function's source file. Returns whether the debug information could be read.
fn add_files(
    program: &Program,
    source: &DebugInfo,
    rows: &Rows,
    functions: &mut FunctionsBuilder,
) -> Result<bool, Limit> {
    for (&span, &function) in rows.iter().filter(|(span, _)| !program.spans.is_gap(**span)) {
        functions.add_checksums(source.new_checksums(program.spans.symbol(span).address));
        let Ok(file) = source.file(program.spans.symbol(span).address) else { return Ok(false) };
        if let Some(file) = file {
            let file = functions.place(file.as_bytes())?;
            functions.set_file(function, file);
        }
    }
    Ok(true)
}

/// Divides each share among its source lines, by their bytes of code. Returns whether all the debug
/// information could be read.
fn add_lines(
    source: &DebugInfo,
    shares: &[Share],
    rows: &Rows,
    functions: &mut FunctionsBuilder,
    lines: &mut LineCosts,
) -> Result<bool, Limit> {
    let mut positions = HashMap::new();
    let mut costs = Vec::new();
    let mut is_whole = true;
    for share in shares {
        let runs = source.runs(&share.addresses);
        is_whole &= runs.is_ok();
        for run in runs.unwrap_or_default() {
            let frames = source.frames(run.addresses.start);
            is_whole &= frames.is_ok();
            let inlined = frames
                .ok()
                .filter(|frames| frames.len() > 1)
                .map(|frames| functions.place(readable(frames[0].name).as_bytes()));
            let line = Line {
                function: rows[&share.function],
                file: functions.place(run.file.as_bytes())?,
                number: run.line,
                inlined: inlined.transpose()?,
            };
            let position = *positions.entry(line).or_insert_with(|| {
                costs.push((line, 0.0));
                costs.len() - 1
            });
            let length = share.addresses.end - share.addresses.start;
            costs[position].1 +=
                share.cost * ((run.addresses.end - run.addresses.start) as f64 / length as f64);
        }
    }
    costs.into_iter().try_for_each(|(line, cost)| lines.push_own(0, line, cost))?;
    Ok(is_whole)
}

/// The machine code of each function that ran, with the cost of each part of it.
fn code(program: &Program, source: Option<&DebugInfo>, shares: &[Share], rows: &Rows) -> Vec<Code> {
    let spans = &program.spans;
    let ran =
        rows.keys().copied().chain(shares.iter().map(|share| spans.at(share.addresses.start)));
    let piece =
        |span| Some((span, code_of(program, source, span, *rows.get(&spans.function(span))?)?));
    let mut pieces: BTreeMap<_, _> =
        ran.collect::<BTreeSet<_>>().into_iter().filter_map(piece).collect();
    for share in shares {
        if let Some(code) = pieces.get_mut(&spans.at(share.addresses.start)) {
            code.costs.push((offsets(code, &share.addresses), share.cost));
        }
    }
    pieces.into_values().collect()
}
