//! Turns a filtered profile back into a [`Profile`], so that it can be stored.

use callsight_profile::{
    Arc, Estimate, Evidence, FunctionId, FunctionsBuilder, Graph, GraphCosts, GraphThread, Limit,
    Line, LineCosts, Profile,
};

use crate::derived::{FilteredProfile, Grouping, Tally, line_sums};
use crate::state::Direction;

/// Builds a profile of what is left after filtering. Stacks keep every metric. A graph keeps only
/// the filtered metric, because its shares were worked out in that one.
pub(crate) fn to_profile(filtered: &FilteredProfile) -> Result<Profile, Limit> {
    let recorded = &*filtered.opened.profile;
    let mut is_left: Vec<bool> = filtered.names().ids().map(|id| filtered.is_present(id)).collect();
    let stacks = filtered.stack_tree().map(|stack_tree| stack_tree.stacks());
    stacks.iter().flat_map(|stacks| &stacks.function).for_each(|id| is_left[id.index()] = true);
    let left: Vec<FunctionId> = filtered.names().ids().filter(|id| is_left[id.index()]).collect();

    let mut functions = FunctionsBuilder::default();
    let mut new_id = vec![FunctionId(0); is_left.len()];
    for &id in &left {
        let old = &recorded.functions;
        let name = if old.is_unknown(id) { filtered.names().full(id) } else { old.name(id) };
        new_id[id.index()] = functions.push(name.as_bytes())?;
        if let Some(file) = old.file(id) {
            let file = functions.place(file.as_bytes())?;
            functions.set_file(new_id[id.index()], file);
        }
        if let Some(module) = old.module(id) {
            let module = functions.module(module.path.as_bytes(), module.build_id.as_deref())?;
            functions.set_module(new_id[id.index()], module);
        }
    }
    let (metrics, evidence, lines) = match stacks {
        Some(stacks) => {
            let stacks = stacks.by_function(|id| new_id[id.index()])?;
            (recorded.metrics.clone(), Evidence::Stacks(stacks), LineCosts::default())
        }
        None => (
            vec![filtered.measure().clone()],
            Evidence::Graph(graph(filtered, &left, &new_id)),
            lines(filtered, &new_id, &mut functions)?,
        ),
    };
    Ok(Profile {
        title: recorded.title.clone(),
        lines,
        problems: recorded.problems.clone(),
        ..Profile::new(recorded.source.clone(), metrics, functions.finish(), evidence)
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

fn lines(
    filtered: &FilteredProfile,
    new_id: &[FunctionId],
    functions: &mut FunctionsBuilder,
) -> Result<LineCosts, Limit> {
    let sums = line_sums(filtered, Grouping::LineInFunction, &|_| true);
    let mut place = |old| functions.place(filtered.opened.profile.functions.place(old).as_bytes());
    let mut lines = LineCosts::default();
    for sum in &sums {
        let (file, inlined) =
            (place(sum.line.file)?, sum.line.inlined.map(&mut place).transpose()?);
        lines.lines.push(Line {
            function: new_id[sum.line.function.index()],
            file,
            inlined,
            ..sum.line
        });
    }
    lines.costs.extend((!sums.is_empty()).then(|| sums.iter().map(|sum| sum.cost).collect()));
    Ok(lines)
}
