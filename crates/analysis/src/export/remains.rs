//! What threads and transforms leave of a profile, as a profile of its own.

use callsight_profile::{
    Arc, Evidence, FunctionId, FunctionsBuilder, Graph, GraphCosts, Inclusive, Limit, Line,
    LineCosts, Profile, Stacks,
};

use crate::lens::Lens;
use crate::paths::Direction;

/// Stacks keep every metric. A graph keeps only that of `lens`, in which its shares were worked out.
pub(crate) fn remains(lens: &Lens) -> Result<Profile, Limit> {
    let source = &*lens.subject.profile;
    let mut is_left: Vec<bool> = lens.names().ids().map(|id| lens.is_present(id)).collect();
    let stacks = lens.forest().map(|forest| forest.stacks());
    stacks.iter().flat_map(|stacks| &stacks.function).for_each(|id| is_left[id.index()] = true);
    let left: Vec<FunctionId> = lens.names().ids().filter(|id| is_left[id.index()]).collect();

    let mut functions = FunctionsBuilder::default();
    let mut new_id = vec![FunctionId(0); is_left.len()];
    for &id in &left {
        let old = &source.functions;
        let name = if old.is_unknown(id) { lens.names().full(id) } else { old.name(id) };
        new_id[id.index()] = functions.push(name.as_bytes())?;
        if let Some(file) = old.file(id) {
            let file = functions.place(file.as_bytes())?;
            functions.set_file(new_id[id.index()], file);
        }
        if let Some(module) = old.module(id) {
            let module = functions.place(module.as_bytes())?;
            functions.set_module(new_id[id.index()], module);
        }
    }
    let (metrics, evidence, lines) = match stacks {
        Some(stacks) => {
            let function = stacks.function.iter().map(|id| new_id[id.index()]).collect();
            let stacks = Stacks { function, ..stacks.clone() };
            (source.metrics.clone(), Evidence::Stacks(stacks), LineCosts::default())
        }
        None => (
            vec![lens.measure().clone()],
            Evidence::Graph(graph(lens, &left, &new_id)),
            lines(lens, &new_id, &mut functions)?,
        ),
    };
    Ok(Profile {
        title: source.title.clone(),
        lines,
        wall_clock: source.wall_clock,
        threaded: source.threaded,
        problems: source.problems.clone(),
        ..Profile::new(&source.format, metrics, functions.finish(), evidence)
    })
}

fn graph(lens: &Lens, left: &[FunctionId], new_id: &[FunctionId]) -> Graph {
    let (mut arcs, mut arc_costs) = (Vec::new(), Vec::new());
    for &caller in left {
        for link in lens.evidence().links(caller, Direction::Down) {
            let calls = link
                .calls
                .map_or(0.0, |calls| if calls > 0.0 { calls.round().max(1.0) } else { 0.0 });
            let (caller, callee) = (new_id[caller.index()], new_id[link.function.index()]);
            arcs.push(Arc { caller, callee, calls: calls as u64 });
            arc_costs.push(link.cost.unwrap_or(0.0));
        }
    }
    let inclusive =
        |&id: &FunctionId| lens.total(id).map_or(Inclusive::Unknown, |_| Inclusive::FromArcs);
    Graph {
        calls: left.iter().map(|&id| lens.calls(id).map(|calls| calls.round() as u64)).collect(),
        arcs,
        costs: vec![GraphCosts {
            own: left.iter().map(|&id| lens.own(id)).collect(),
            inclusive: left.iter().map(inclusive).collect(),
            arcs: lens.has_measured_arcs().then_some(arc_costs),
        }],
    }
}

fn lines(
    lens: &Lens,
    new_id: &[FunctionId],
    functions: &mut FunctionsBuilder,
) -> Result<LineCosts, Limit> {
    let sums = crate::table::line_sums(lens, crate::table::Grouping::LineInFunction, &|_| true);
    let mut place = |old| functions.place(lens.subject.profile.functions.place(old).as_bytes());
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
