//! Turns a report's rows and trees into a profile.
//!
//! With `--no-children`, the trees hold each symbol's own stacks, and so give whole stacks. Otherwise the rows
//! state each total, which trees that perf has pruned would not add up to, and the profile is a graph.

use std::ops::Range;

use callsight_profile::{
    Cursor, Evidence, FunctionId, Limit, Metric, NO_PARENT, Profile, ScaledMetric, StacksBuilder,
};

use super::{Entry, Node, Report};
use crate::formats::perf::events::event_metric;
use crate::formats::source_of;

/// By how much a printed percent can be off.
const ROUNDING: f64 = 0.00501;
/// The frame above samples whose chain was under perf's threshold.
const UNPRINTED: &[u8] = b"[callers not printed]";

pub(super) fn profile(mut report: Report) -> Result<Profile, Limit> {
    let (metric, whole) = metric(&report);
    let trees = Trees::new(&report);
    let problem = std::mem::take(&mut report.unread).into_problem();
    let title = (!report.event.is_empty()).then(|| report.event.clone());
    let mut profile =
        if report.nodes.is_empty() || report.entries.iter().any(|entry| entry.children.is_some()) {
            graph(report, &trees, whole / 100.0)
        } else {
            stacks(report, &trees, whole / 100.0)?
        };
    profile.metrics.clear();
    ScaledMetric::apply(vec![metric], &mut profile);
    Ok(Profile { title, problems: Vec::from_iter(problem), ..profile })
}

/// What the percents are of, and how much of that there is.
fn metric(report: &Report) -> (ScaledMetric, f64) {
    let counted = report
        .entries
        .first()
        .and_then(|first| Some(first.samples? as f64 * 100.0 / first.own))
        .filter(|all| all.is_finite());
    let samples = report
        .samples
        .map(|(count, _)| count)
        .or(counted.map(f64::round))
        .filter(|&count| count > 0.0);
    match (report.event_count.filter(|&count| count > 0.0), samples) {
        (Some(count), _) => {
            let mut scaled = event_metric(&report.event);
            scaled.metric.sample_size = samples.map(|samples| count / samples);
            (scaled, count)
        }
        (None, Some(samples)) => (ScaledMetric::new("samples", ""), samples),
        (None, None) => (
            ScaledMetric {
                metric: Metric { has_plain_weights: true, ..Metric::count("overhead") },
                per_unit: 1.0,
            },
            100.0,
        ),
    }
}

/// What is worked out about the trees. Shares are in percent of the whole.
struct Trees {
    /// Each row's nodes.
    nodes: Vec<Range<usize>>,
    totals: Vec<f64>,
    /// Per node, its total less those of its children.
    rests: Vec<f64>,
    /// Whether chains run from the symbol out to `main`, as with `-g callee`.
    lead_outwards: bool,
}

impl Trees {
    fn new(report: &Report) -> Self {
        let ends =
            report.entries.iter().skip(1).map(|next| next.first_node).chain([report.nodes.len()]);
        let nodes: Vec<_> =
            report.entries.iter().zip(ends).map(|(entry, end)| entry.first_node..end).collect();
        // Of a symbol's own stacks, only those in this order all start with the symbol.
        let starts_at_symbol = |(entry, nodes): (&Entry, &Range<usize>)| {
            let mut roots =
                report.nodes[nodes.clone()].iter().filter(|node| node.parent == NO_PARENT);
            roots.all(|root| root.function.is_none_or(|function| function == entry.function))
        };
        let votes = report
            .entries
            .iter()
            .zip(&nodes)
            .filter(|(entry, nodes)| entry.own > 0.0 && nodes.len() > 1);
        let lead_outwards = votes
            .map(|row| if starts_at_symbol(row) { row.0.own } else { -4.0 * row.0.own })
            .sum::<f64>()
            > 0.0;
        let mut trees = Self { nodes, totals: Vec::new(), rests: Vec::new(), lead_outwards };
        // `-g fractal` prints each share in percent of the branch above.
        if !trees.weigh(report, false) {
            trees.weigh(report, true);
        }
        trees
    }

    /// Fills in the shares, and returns whether every branch has room for those under it.
    fn weigh(&mut self, report: &Report, are_relative: bool) -> bool {
        (self.totals, self.rests) = (Vec::new(), Vec::new());
        let mut fits = true;
        for (entry, nodes) in report.entries.iter().zip(&self.nodes) {
            let whole = entry.children.unwrap_or(entry.own);
            let (mut room, slack) = (whole, ROUNDING * (nodes.len() + 1) as f64);
            for &Node { parent, share, .. } in &report.nodes[nodes.clone()] {
                let above = self.totals.get(parent as usize).copied().unwrap_or(whole);
                let total =
                    share.map_or(
                        above,
                        |share| if are_relative { share / 100.0 * above } else { share },
                    );
                let rest = self.rests.get_mut(parent as usize).unwrap_or(&mut room);
                *rest -= total;
                // With children, a recursive function's chains count again at each of its frames.
                fits &= *rest >= -slack
                    || entry.children.is_some() && parent == NO_PARENT && total <= whole + slack;
                self.totals.push(total);
                self.rests.push(total);
            }
        }
        fits
    }
}

fn graph(Report { mut table, entries, nodes, .. }: Report, trees: &Trees, scale: f64) -> Profile {
    for (entry, own_nodes) in entries.iter().zip(&trees.nodes) {
        let row = table.row(entry.function);
        row.own += entry.own * scale;
        row.total = entry
            .children
            .map(|children| (row.total.unwrap_or(0.0) + children * scale).min(100.0 * scale));
        // The chains that start at the symbol show who is next to it. Inlined frames are passed over.
        let mut nearest: Vec<Option<bool>> = Vec::new();
        for (at, node) in own_nodes.clone().zip(&nodes[own_nodes.clone()]) {
            let above = nearest
                .get((node.parent as usize).wrapping_sub(own_nodes.start))
                .copied()
                .flatten();
            if let (Some(true), Some(other)) =
                (above, node.function.filter(|&other| other != entry.function))
            {
                let pair = if trees.lead_outwards {
                    (other, entry.function)
                } else {
                    (entry.function, other)
                };
                table.arcs.entry(pair).or_default().1 += trees.totals[at] * scale;
            }
            nearest.push(
                node.function
                    .map(|function| function == entry.function && above != Some(false))
                    .or(above),
            );
        }
    }
    // perf prints no percent for an only branch, even if its caller has cost of its own.
    let mut arcs = std::mem::take(&mut table.arcs);
    for (&(caller, callee), (_, cost)) in &mut arcs {
        let (caller, callee) = (*table.row(caller), *table.row(callee));
        *cost = cost
            .min(callee.total.unwrap_or(*cost))
            .min(caller.total.map_or(*cost, |total| total - caller.own))
            .max(0.0);
    }
    (table.arcs, table.stated_total) = (arcs, Some(100.0 * scale));
    table.into_profile("perf-report", Metric::samples())
}

fn stacks(report: Report, trees: &Trees, scale: f64) -> Result<Profile, Limit> {
    let Report { table, entries, nodes, commands, .. } = report;
    let (mut functions, mut stacks, commands) =
        (table.functions, StacksBuilder::new(1), commands.finish());
    let threads = (0..commands.len() as u32)
        .map(|command| stacks.thread(commands.get(command)))
        .collect::<Result<Vec<Cursor>, _>>()?;
    let mut frames_left = Limit::NODES;
    for (entry, own_nodes) in entries.iter().zip(&trees.nodes) {
        let mut chains: Vec<(Vec<FunctionId>, f64)> = Vec::new();
        for end in own_nodes.clone().filter(|&node| trees.rests[node] > 2.0 * ROUNDING) {
            let mut chain = Vec::new();
            for node in
                std::iter::successors(nodes.get(end), |node| nodes.get(node.parent as usize))
            {
                frames_left = frames_left.checked_sub(1).ok_or(Limit::Nodes)?;
                chain.extend(node.function);
            }
            if !trees.lead_outwards {
                chain.reverse();
            }
            // A chain ends early where its branches are under perf's threshold, and the symbol is then out of sight.
            if chain.last() != Some(&entry.function) {
                chain.extend([functions.intern(UNPRINTED)?, entry.function]);
            }
            chains.push((chain, trees.rests[end]));
        }
        let mut printed: f64 = chains.iter().map(|(_, share)| share).sum();
        if entry.own - printed > 2.0 * ROUNDING * chains.len() as f64 {
            chains.push((vec![functions.intern(UNPRINTED)?, entry.function], entry.own - printed));
            printed = entry.own;
        }
        for (chain, share) in chains {
            let leaf =
                chain.into_iter().try_fold(threads[entry.command as usize], |at, function| {
                    stacks.child(at, function)
                })?;
            stacks.add(leaf, 0, share / printed * entry.own * scale);
        }
    }
    let unlisted = 100.0 - entries.iter().map(|entry| entry.own).sum::<f64>();
    stacks.add(
        threads[0],
        0,
        if unlisted > ROUNDING * entries.len() as f64 { unlisted * scale } else { 0.0 },
    );
    Ok(Profile::new(
        source_of("perf-report"),
        Vec::new(),
        functions.finish(),
        Evidence::Stacks(stacks.finish()?),
    ))
}
