//! Builds a graph from a report that states each function's figures.

use std::collections::BTreeMap;

use callsight_profile::{
    Arc, Evidence, FunctionId, FunctionsBuilder, Graph, GraphCosts, Inclusive, Metric, Profile,
};

use crate::formats::source_of;

#[derive(Clone, Copy, Default)]
pub struct Row {
    pub own: f64,
    pub total: Option<f64>,
    pub calls: Option<u64>,
}

#[derive(Default)]
pub struct Table {
    pub functions: FunctionsBuilder,
    rows: Vec<Row>,
    /// The calls and the cost from each caller to each callee.
    pub arcs: BTreeMap<(FunctionId, FunctionId), (u64, f64)>,
    pub stated_total: Option<f64>,
}

impl Table {
    pub fn row(&mut self, function: FunctionId) -> &mut Row {
        self.rows.resize(self.rows.len().max(function.index() + 1), Row::default());
        &mut self.rows[function.index()]
    }

    /// The profile. If arcs have calls, they give the totals that are not stated. Otherwise their costs count.
    pub fn into_profile(mut self, format: &str, metric: Metric) -> Profile {
        self.rows.resize(self.functions.count(), Row::default());
        let counts_calls = self.arcs.values().any(|&(calls, _)| calls > 0);
        let unstated = if counts_calls { Inclusive::FromArcs } else { Inclusive::Unknown };
        let mut costs = GraphCosts {
            own: self.rows.iter().map(|row| row.own).collect(),
            inclusive: self
                .rows
                .iter()
                .map(|row| {
                    row.total.map_or(unstated, |total| Inclusive::Stated(total.max(row.own)))
                })
                .collect(),
            arcs: (!counts_calls && !self.arcs.is_empty())
                .then(|| self.arcs.values().map(|&(_, cost)| cost).collect()),
            stated_total: self.stated_total,
        };
        if costs.inclusive.iter().all(|&total| total == Inclusive::FromArcs) {
            costs.inclusive.clear();
        }
        let graph = Graph {
            calls: self.rows.iter().map(|row| row.calls).collect(),
            arcs: self
                .arcs
                .iter()
                .map(|(&(caller, callee), &(calls, _))| Arc { caller, callee, calls })
                .collect(),
            costs: vec![costs],
            ..Graph::default()
        };
        Profile::new(
            source_of(format),
            vec![metric],
            self.functions.finish(),
            Evidence::Graph(graph),
        )
    }
}
