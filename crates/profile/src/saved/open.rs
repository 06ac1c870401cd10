//! From the stored format to the model. A file may have been written by anything, so every index
//! and figure is checked.

use super::{EvidenceKind, SavedProfile};
use crate::{
    Arc, Evidence, FunctionId, FunctionsBuilder, Graph, GraphCosts, Inclusive, Limit, Line,
    LineCost, LineCosts, Metric, Profile, Source, Unit,
};

/// Figures must be below this, so that their sums cannot overflow.
const LARGEST_FIGURE: f64 = 1e100;

/// Why a saved profile does not open.
#[derive(Debug, thiserror::Error)]
pub enum Flaw {
    /// An index points nowhere.
    #[error("it refers to function {0}, which it does not list")]
    Function(u32),
    /// A pair of functions has two arcs.
    #[error("it lists the arc from function {0} to function {1} twice")]
    Arc(u32, u32),
    /// Nodes are out of order.
    #[error("node {0} is listed before its parent")]
    Parent(usize),
    /// The columns of a thread's samples disagree with each other, or with the profile.
    #[error("the samples of a thread do not fit its nodes and metrics")]
    Samples,
    /// The frames disagree with each other, or with the profile.
    #[error("its frames do not fit its texts and metrics")]
    Frames,
    /// A figure is negative or absurd.
    #[error("{0} is not a possible cost")]
    Figure(f64),
    /// It is too large.
    #[error(transparent)]
    Limit(#[from] Limit),
}

impl SavedProfile {
    /// The profile that was saved. `source_of` describes the profiler behind a format.
    pub fn open(self, source_of: fn(&str) -> Source) -> Result<Profile, Flaw> {
        let metrics = self.open_metrics();
        let mut functions = self.open_functions()?;
        let is_stacks =
            self.evidence.map_or(!self.threads.is_empty(), |kind| kind == EvidenceKind::Stacks);
        let evidence = if is_stacks {
            Evidence::Stacks(self.open_stacks(metrics.len(), &mut functions)?)
        } else {
            Evidence::Graph(self.open_graph(metrics.len())?)
        };
        let has_frames = matches!(&evidence, Evidence::Stacks(stacks) if stacks.has_lines());
        let lines = if has_frames {
            LineCosts::default()
        } else {
            self.open_lines(metrics.len(), &mut functions)?
        };
        for code in &self.code {
            self.id(code.function.0)?;
            code.costs.iter().try_for_each(|&(_, cost)| checked(cost).map(drop))?;
        }
        let described = source_of(&self.format);
        let source = Source {
            wall_clock: self.wall_clock,
            loses_calls: self.threaded,
            records_callers: self.records_callers,
            blind_spots: self.blind_spots.unwrap_or(described.blind_spots),
            ..described
        };
        Ok(Profile {
            title: self.title,
            lines,
            code: self.code.into(),
            problems: self.problems,
            ..Profile::new(source, metrics, functions.finish(), evidence)
        })
    }

    pub(super) fn id(&self, index: u32) -> Result<FunctionId, Flaw> {
        self.functions.get(index as usize).map(|_| FunctionId(index)).ok_or(Flaw::Function(index))
    }

    fn open_metrics(&self) -> Vec<Metric> {
        let stated = self.metrics.iter().map(|metric| Metric {
            name: metric.name.clone(),
            unit: Unit::from_word(&metric.unit),
            sample_size: metric.sample_size.filter(|&size| size > 0.0),
            spread: metric.spread.unwrap_or(1.0).max(1.0),
            has_plain_weights: metric.plain_weights,
        });
        match Unit::from_word(&self.unit) {
            _ if !self.metrics.is_empty() => stated.collect(),
            Unit::Seconds => vec![Metric::time(None)],
            Unit::Samples => vec![Metric::samples()],
            _ => vec![Metric::count(&self.unit)],
        }
    }

    fn open_functions(&self) -> Result<FunctionsBuilder, Flaw> {
        let mut functions = FunctionsBuilder::default();
        functions.checksums.clone_from(&self.checksums);
        for saved in &self.modules {
            let module = functions.module(saved.path.as_bytes(), saved.build_id.as_deref())?;
            saved.lacks.iter().for_each(|file| functions.set_lacking(module, file.clone()));
        }
        for saved in &self.functions {
            let id = functions.push(saved.name.as_bytes())?;
            if saved.unknown {
                functions.set_unknown(id, saved.under.map(FunctionId).filter(|&under| under < id));
            }
            if let Some(file) = &saved.file {
                let file = functions.place(file.as_bytes())?;
                functions.set_file(id, file);
            }
            if let Some(module) = &saved.module {
                let module = functions.module(module.as_bytes(), None)?;
                functions.set_module(id, module);
            }
        }
        Ok(functions)
    }

    fn open_graph(&self, metrics: usize) -> Result<Graph, Flaw> {
        check_cells(metrics, self.functions.len() + self.arcs.len())?;
        let mut pairs = hashbrown::HashSet::with_capacity(self.arcs.len());
        let arcs = self.arcs.iter().map(|arc| {
            if !pairs.insert((arc.caller, arc.callee)) {
                return Err(Flaw::Arc(arc.caller, arc.callee));
            }
            let calls = arc.calls.unwrap_or(0);
            Ok(Arc { caller: self.id(arc.caller)?, callee: self.id(arc.callee)?, calls })
        });
        Ok(Graph {
            calls: self.functions.iter().map(|function| function.calls).collect(),
            arcs: arcs.collect::<Result<_, Flaw>>()?,
            costs: (0..metrics).map(|metric| self.open_costs(metric)).collect::<Result<_, _>>()?,
            threads: self
                .threads
                .iter()
                .map(|thread| self.open_part(thread, metrics))
                .collect::<Result<_, _>>()?,
            thread_kind: self.thread_kind.unwrap_or_default(),
            cycle_numbers: (0..)
                .map(FunctionId)
                .zip(&self.functions)
                .filter_map(|(id, function)| Some((id, function.cycle?)))
                .collect(),
            estimate: self.estimate,
        })
    }

    fn open_costs(&self, metric: usize) -> Result<GraphCosts, Flaw> {
        let stated_total = self.metrics.get(metric).and_then(|metric| metric.stated_total);
        let mut costs = GraphCosts {
            stated_total: stated_total.map(checked).transpose()?,
            ..GraphCosts::default()
        };
        for function in &self.functions {
            costs.own.push(figure(function.own.unwrap_or(0.0), &function.more, metric)?);
            // A minimal file with no arcs and no `evidence` field is taken to state its totals.
            let stated = function.total.map_or(Inclusive::Unknown, Inclusive::Stated);
            let plain = (self.evidence.is_none() && self.arcs.is_empty()).then_some(stated);
            costs.inclusive.push(match function.inclusive.get(metric).copied().or(plain) {
                Some(Inclusive::Stated(total)) => Inclusive::Stated(checked(total)?),
                other => other.unwrap_or_default(),
            });
        }
        if costs.inclusive.iter().all(|&total| total == Inclusive::FromArcs) {
            costs.inclusive = Vec::new();
        }
        if self.arcs.iter().any(|arc| arc.costs.len() > metric) {
            let measured =
                self.arcs.iter().map(|arc| checked(*arc.costs.get(metric).unwrap_or(&0.0)));
            costs.arcs = Some(measured.collect::<Result<_, _>>()?);
        }
        Ok(costs)
    }

    fn open_lines(
        &self,
        metrics: usize,
        functions: &mut FunctionsBuilder,
    ) -> Result<LineCosts, Flaw> {
        check_cells(metrics, self.lines.len())?;
        check_cells(metrics, self.lines.iter().map(|line| line.calls.len()).sum())?;
        let mut lines = LineCosts::default();
        for line in &self.lines {
            let (function, file) =
                (self.id(line.function)?, functions.place(line.file.as_bytes())?);
            let inlined =
                line.inlined.as_ref().map(|name| functions.place(name.as_bytes())).transpose()?;
            let place = Line { function, file, number: line.line, inlined };
            for metric in 0..metrics {
                lines.push_own(metric, place, figure(line.own, &line.more, metric)?)?;
            }
            for (callee, costs) in &line.calls {
                let (line, callee) = (Line { inlined: None, ..place }, Some(self.id(*callee)?));
                costs.iter().try_for_each(|&cost| checked(cost).map(drop))?;
                for (metric, &cost) in costs.iter().enumerate().take(metrics) {
                    lines.push(metric, LineCost { line, callee, cost })?;
                }
            }
        }
        Ok(lines)
    }
}

/// Limits the size of a table of costs. A short file can ask for a huge one, by listing many
/// metrics and many rows without their figures.
pub(super) fn check_cells(metrics: usize, rows: usize) -> Result<(), Limit> {
    if metrics.saturating_mul(rows) > 4 * Limit::NODES { Err(Limit::Nodes) } else { Ok(()) }
}

/// Picks and checks a metric's figure: `first` for metric 0, otherwise one of `more`.
pub(super) fn figure(first: f64, more: &[f64], metric: usize) -> Result<f64, Flaw> {
    checked(metric.checked_sub(1).map_or(first, |other| more.get(other).copied().unwrap_or(0.0)))
}

pub(super) fn checked(figure: f64) -> Result<f64, Flaw> {
    if (0.0..LARGEST_FIGURE).contains(&figure) { Ok(figure) } else { Err(Flaw::Figure(figure)) }
}
