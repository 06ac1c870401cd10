//! From the model to the stored format.

use hashbrown::HashSet;

use super::{
    EvidenceKind, SavedArc, SavedFunction, SavedHeadline, SavedMetric, SavedProfile, SavedThread,
};
use crate::{FunctionId, Graph, Inclusive, Module, Profile};

impl SavedProfile {
    /// Converts a profile. The caller fills in function totals, lines, findings and, for stacks, the
    /// functions' self costs.
    pub fn new(profile: &Profile) -> Self {
        let mut functions: Vec<_> =
            profile.functions.ids().map(|id| function(profile, id)).collect();
        for &(member, number) in profile.graph().iter().flat_map(|graph| &graph.cycle_numbers) {
            functions[member.index()].cycle = Some(number);
        }
        Self {
            format: profile.source.format.clone(),
            title: profile.title.clone(),
            unit: profile.metrics[0].unit.word().to_owned(),
            total: profile.total(0),
            evidence: Some(profile.graph().map_or(EvidenceKind::Stacks, |_| EvidenceKind::Graph)),
            metrics: (0..profile.metrics.len()).map(|position| metric(profile, position)).collect(),
            wall_clock: profile.source.wall_clock,
            threaded: profile.source.loses_calls,
            records_callers: profile.source.records_callers,
            blind_spots: Some(profile.source.blind_spots.clone()),
            estimate: profile.graph().and_then(|graph| graph.estimate),
            functions,
            thread_kind: profile
                .graph()
                .filter(|graph| !graph.threads.is_empty())
                .map(|graph| graph.thread_kind),
            duration: None,
            phases: Vec::new(),
            headline: SavedHeadline::default(),
            arcs: profile.graph().map(arcs).unwrap_or_default(),
            threads: SavedThread::all_of(profile),
            lines: Vec::new(),
            frames: Vec::new(),
            texts: Vec::new(),
            modules: modules(profile),
            checksums: profile
                .source_files()
                .filter_map(|(path, sum)| Some((path.to_owned(), sum?.to_owned())))
                .collect(),
            code: Vec::new(),
            problems: profile.problems.clone(),
            findings: Vec::new(),
        }
    }
}

fn metric(profile: &Profile, position: usize) -> SavedMetric {
    let metric = &profile.metrics[position];
    SavedMetric {
        name: metric.name.clone(),
        unit: metric.unit.word().to_owned(),
        spread: Some(metric.spread).filter(|&spread| spread != 1.0),
        plain_weights: metric.has_plain_weights,
        stated_total: profile.graph().and_then(|graph| graph.costs[position].stated_total),
        sample_size: metric.sample_size,
    }
}

fn function(profile: &Profile, id: FunctionId) -> SavedFunction {
    let (functions, row) = (&profile.functions, id.index());
    let costs = profile.graph().map_or(&[][..], |graph| &graph.costs);
    let inclusive = costs.iter().map(|costs| costs.inclusive.get(row).copied().unwrap_or_default());
    let is_special = inclusive.clone().any(|total| total != Inclusive::FromArcs);
    SavedFunction {
        name: functions.name(id).to_owned(),
        own: costs.first().map(|costs| costs.own[row]),
        total: None,
        calls: profile.graph().and_then(|graph| graph.calls[row]),
        range: None,
        across_threads: None,
        estimated: false,
        cycle: None,
        more: costs.iter().skip(1).map(|costs| costs.own[row]).collect(),
        inclusive: inclusive.filter(|_| is_special).collect(),
        file: functions.file(id).map(str::to_owned),
        module: functions.module(id).map(|module| module.path.clone()),
        unknown: functions.is_unknown(id),
        under: functions.unknown_under(id).map(|caller| caller.0),
    }
}

fn arcs(graph: &Graph) -> Vec<SavedArc> {
    let saved = graph.arcs.iter().enumerate().map(|(row, arc)| SavedArc {
        caller: arc.caller.0,
        callee: arc.callee.0,
        calls: Some(arc.calls),
        costs: graph.costs.iter().filter_map(|costs| Some(costs.arcs.as_ref()?[row])).collect(),
    });
    saved.collect()
}

fn modules(profile: &Profile) -> Vec<Module> {
    let functions = &profile.functions;
    let used: HashSet<&str> =
        functions.ids().filter_map(|id| Some(&*functions.module(id)?.path)).collect();
    let is_telling = |module: &&Module| {
        (module.build_id.is_some() || module.lacks.is_some()) && used.contains(&*module.path)
    };
    functions.modules().iter().filter(is_telling).cloned().collect()
}
