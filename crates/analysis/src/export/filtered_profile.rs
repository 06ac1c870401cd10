//! Turns a filtered profile back into a [`Profile`], so that it can be stored.

use callsight_profile::{
    Arc, Estimate, Evidence, Frame, FunctionId, Graph, GraphCosts, GraphThread, Limit, Line,
    LineCost, LineCosts, Profile,
};

use crate::derived::{Callee, FilteredProfile, Grouping, LineCall, Tally, line_calls, line_sums};
use crate::state::Direction;

/// Builds a profile of what is left after filtering. Stacks keep every metric. A graph keeps only
/// the filtered metric, because its shares were worked out in that one.
pub(crate) fn to_profile(filtered: &FilteredProfile) -> Result<Profile, Limit> {
    let recorded = &*filtered.opened.profile;
    let mut is_left: Vec<bool> = filtered.names().ids().map(|id| filtered.is_present(id)).collect();
    let stacks = filtered.stack_tree().map(|stack_tree| stack_tree.stacks());
    stacks.iter().flat_map(|stacks| &stacks.function).for_each(|id| is_left[id.index()] = true);
    let left: Vec<FunctionId> = filtered.names().ids().filter(|id| is_left[id.index()]).collect();

    let old = &recorded.functions;
    let name = |id| if old.is_unknown(id) { filtered.names().full(id) } else { old.name(id) };
    let functions = old.only(left.iter().map(|&id| (id, name(id))))?;
    let mut new_id = vec![FunctionId(0); is_left.len()];
    left.iter().zip(0..).for_each(|(id, position)| new_id[id.index()] = FunctionId(position));
    let (metrics, evidence, lines) = match stacks {
        Some(stacks) => {
            let stacks = stacks
                .with_frames(|frame| Frame { function: new_id[frame.function.index()], ..frame })?;
            (recorded.metrics.clone(), Evidence::Stacks(stacks), LineCosts::default())
        }
        None => (
            vec![filtered.measure().clone()],
            Evidence::Graph(graph(filtered, &left, &new_id)),
            lines(filtered, &new_id)?,
        ),
    };
    Ok(Profile {
        title: recorded.title.clone(),
        lines,
        problems: recorded.problems.clone(),
        ..Profile::new(recorded.source.clone(), metrics, functions, evidence)
    })
}

fn graph(filtered: &FilteredProfile, left: &[FunctionId], new_id: &[FunctionId]) -> Graph {
    let (mut arcs, mut arc_costs) = (Vec::new(), Vec::new());
    for &caller in left {
        for link in filtered.evidence().relatives(caller, Direction::Down) {
            let calls = link
                .calls
                .map_or(0.0, |calls| if calls > 0.0 { calls.round().max(1.0) } else { 0.0 });
            let (caller, callee) = (new_id[caller.index()], new_id[link.function.index()]);
            arcs.push(Arc { caller, callee, calls: calls as u64 });
            arc_costs.push(link.cost.unwrap_or(0.0));
        }
    }
    let inclusive = |&id: &FunctionId| filtered.inclusive(id);
    Graph {
        calls: left
            .iter()
            .map(|&id| filtered.calls(id).map(|calls| calls.round() as u64))
            .collect(),
        arcs,
        costs: vec![GraphCosts {
            own: left.iter().map(|&id| filtered.own(id)).collect(),
            inclusive: left.iter().map(inclusive).collect(),
            arcs: filtered.has_measured_arcs().then_some(arc_costs),
            stated_total: Some(filtered.whole()),
        }],
        cycle_numbers: (left.iter())
            .filter_map(|&id| Some((new_id[id.index()], filtered.call_graph()?.cycle_number(id)?)))
            .collect(),
        estimate: filtered.is_shared_out.then(|| Estimate {
            range: filtered.whole.bounds().map(|bounds| [bounds.least, bounds.greatest]),
        }),
        threads: threads(filtered, new_id),
        thread_kind: filtered
            .opened
            .profile
            .graph()
            .map(|graph| graph.thread_kind)
            .unwrap_or_default(),
    }
}

/// The chosen threads' parts, which transforms leave only as an estimate and so are not kept then.
fn threads(filtered: &FilteredProfile, new_id: &[FunctionId]) -> Vec<GraphThread> {
    let renumber = |id: FunctionId| new_id[id.index()];
    let part = |(thread, costs): (&GraphThread, &Tally)| GraphThread {
        name: thread.name.clone(),
        id: thread.id,
        own: vec![costs.iter().map(|(id, cost)| (renumber(id), cost)).collect()],
        arcs: thread
            .arcs
            .iter()
            .map(|arc| Arc { caller: renumber(arc.caller), callee: renumber(arc.callee), ..*arc })
            .collect(),
        arc_costs: Vec::from_iter(thread.arc_costs.get(filtered.metric).cloned()),
        inclusive: Vec::from_iter(
            thread
                .inclusive
                .get(filtered.metric)
                .map(|totals| totals.iter().map(|&(id, total)| (renumber(id), total)).collect()),
        ),
    };
    let threads = filtered.graph_threads().iter().filter(|_| !filtered.has_transforms());
    threads.zip(filtered.thread_costs()).map(part).collect()
}

fn lines(filtered: &FilteredProfile, new_id: &[FunctionId]) -> Result<LineCosts, Limit> {
    let mut lines = LineCosts::default();
    let renumbered = |line: Line| Line { function: new_id[line.function.index()], ..line };
    for sum in line_sums(filtered, Grouping::LineInFunction, &|_| true) {
        lines.push_own(0, renumbered(sum.line), sum.cost)?;
    }
    for LineCall { line, callee, cost } in line_calls(filtered, Grouping::LineInFunction, &|_| true)
    {
        if let Callee::Function(callee) = callee
            && filtered.is_present(callee)
        {
            let (line, callee) =
                (Line { inlined: None, ..renumbered(line) }, Some(new_id[callee.index()]));
            lines.push(0, LineCost { line, callee, cost })?;
        }
    }
    Ok(lines)
}
