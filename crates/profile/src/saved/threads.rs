//! Threads in the stored format: their nodes and samples, or their part of a graph.

use serde::{Deserialize, Serialize};

use super::frames::SavedTree;
use super::open::{check_cells, checked, figure};
use super::{Flaw, SavedProfile, is_false};
use crate::column::DENSE_METRICS;
use crate::{
    Arc, Cursor, Evidence, Frame, FrameId, FunctionId, FunctionsBuilder, GraphThread, Inclusive,
    Interner, Marks, NO_PARENT, Profile, Samples, Stacks, StacksBuilder,
};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct SavedThread {
    name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    id: Option<u64>,
    total: f64,
    /// Per metric, the cost that belongs to the thread but to no frame.
    #[serde(default)]
    frameless: Vec<f64>,
    nodes: Vec<SavedNode>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    samples: Vec<SavedSamples>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by_frame: Option<SavedTree>,
    /// This and the rest are the fields of a [`GraphThread`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    own: Vec<Vec<(FunctionId, f64)>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    arcs: Vec<Arc>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    arc_costs: Vec<Vec<f64>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    inclusive: Vec<Vec<(FunctionId, Inclusive)>>,
}

#[derive(Serialize, Deserialize)]
struct SavedNode {
    function: u32,
    parent: Option<u32>,
    total: f64,
    #[serde(default)]
    guessed: bool,
    /// The part of `total` that is in no child.
    #[serde(default)]
    own: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    more: Vec<f64>,
    #[serde(default, skip_serializing_if = "is_false")]
    pruned: bool,
    #[serde(default, skip_serializing_if = "is_false")]
    hidden: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lock: Option<String>,
}

/// [`Samples`], with nodes counted within their thread.
#[derive(Serialize, Deserialize)]
struct SavedSamples {
    counted_in: Option<usize>,
    weighed_in: Option<usize>,
    #[serde(default, skip_serializing_if = "is_false")]
    spans: bool,
    node: Vec<Option<u32>>,
    time: Vec<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    weight: Vec<f64>,
}

impl SavedThread {
    pub fn all_of(profile: &Profile) -> Vec<Self> {
        match &profile.evidence {
            Evidence::Graph(graph) => graph.threads.iter().cloned().map(Self::of_graph).collect(),
            Evidence::Stacks(stacks) => {
                let totals = stacks.node_totals(0);
                // Past the dense metrics, a node's figures end with the last that is not zero.
                let mut more =
                    vec![vec![0.0; stacks.own.len().min(DENSE_METRICS) - 1]; totals.len()];
                for (position, own) in stacks.own[1..].iter().enumerate() {
                    for (node, cost) in own.costs() {
                        let figures = &mut more[node as usize];
                        figures.resize(figures.len().max(position + 1), 0.0);
                        figures[position] = cost;
                    }
                }
                (0..stacks.threads.len())
                    .map(|at| Self::of_stacks(stacks, at, &totals, &mut more))
                    .collect()
            }
        }
    }

    fn of_graph(GraphThread { name, id, own, arcs, arc_costs, inclusive }: GraphThread) -> Self {
        let total = own.iter().take(1).flatten().fold(0.0, |sum, (_, cost)| sum + cost);
        Self { name: Some(name), id, total, own, arcs, arc_costs, inclusive, ..Self::default() }
    }

    fn of_stacks(stacks: &Stacks, position: usize, totals: &[f64], more: &mut [Vec<f64>]) -> Self {
        let thread = &stacks.threads[position];
        let within = |&node: &u32| (node != NO_PARENT).then(|| node - thread.nodes.start);
        let mut node = |node: usize| SavedNode {
            function: stacks.function[node].0,
            parent: within(&stacks.parent[node]),
            total: totals[node],
            guessed: stacks.marks[node].has(Marks::GUESSED),
            own: Some(stacks.own[0][node]),
            more: std::mem::take(&mut more[node]),
            pruned: stacks.marks[node].has(Marks::PRUNED),
            hidden: stacks.marks[node].has(Marks::HIDDEN),
            lock: stacks.frame(node).lock.map(|lock| stacks.locks.get(lock).to_owned()),
        };
        let samples = |samples: &Samples| SavedSamples {
            counted_in: samples.counted_in,
            weighed_in: samples.weighed_in,
            spans: samples.are_spans,
            node: samples.node.iter().map(within).collect(),
            time: samples.time.clone(),
            weight: samples.weight.clone(),
        };
        Self {
            name: Some(thread.name.clone()),
            id: thread.id,
            total: stacks.thread_total(position, 0),
            frameless: thread.frameless.clone(),
            nodes: thread.nodes.clone().map(|index| node(index as usize)).collect(),
            samples: thread.samples.iter().map(samples).collect(),
            ..Self::default()
        }
    }
}

impl SavedProfile {
    pub(super) fn open_part(
        &self,
        thread: &SavedThread,
        metrics: usize,
    ) -> Result<GraphThread, Flaw> {
        check_cells(metrics, self.threads.len())?;
        for &(function, cost) in thread.own.iter().flatten() {
            self.id(function.0).and(checked(cost))?;
        }
        for Arc { caller, callee, .. } in &thread.arcs {
            self.id(caller.0).and(self.id(callee.0))?;
        }
        thread.arc_costs.iter().flatten().try_for_each(|&cost| checked(cost).map(drop))?;
        for &(function, total) in thread.inclusive.iter().flatten() {
            self.id(function.0).and(checked(if let Inclusive::Stated(total) = total {
                total
            } else {
                0.0
            }))?;
        }
        Ok(GraphThread {
            name: thread.name.clone().unwrap_or_default(),
            id: thread.id,
            own: thread.own.clone(),
            arcs: thread.arcs.clone(),
            arc_costs: thread.arc_costs.clone(),
            inclusive: thread.inclusive.clone(),
        })
    }

    pub(super) fn open_stacks(
        &self,
        metrics: usize,
        functions: &mut FunctionsBuilder,
    ) -> Result<Stacks, Flaw> {
        let (mut stacks, mut locks) = (StacksBuilder::new(metrics), Interner::default());
        let frames = self.open_frames(functions, &mut stacks, &mut locks)?;
        for thread in &self.threads {
            self.open_thread(thread, &frames, metrics, &mut stacks, &mut locks)?;
        }
        (stacks.locks, stacks.has_clock) = (locks.finish(), self.duration.is_some());
        Ok(stacks.finish()?)
    }

    fn open_thread(
        &self,
        thread: &SavedThread,
        frames: &[FrameId],
        metrics: usize,
        stacks: &mut StacksBuilder,
        locks: &mut Interner,
    ) -> Result<(), Flaw> {
        check_cells(metrics, self.threads.len())?;
        let top = stacks.numbered_thread(thread.name.as_deref().unwrap_or(""), thread.id)?;
        let cursors = match &thread.by_frame {
            Some(tree) => tree.open(frames, metrics, top, stacks)?,
            None => self.open_nodes(&thread.nodes, metrics, top, stacks, locks)?,
        };
        let roots = thread.nodes.iter().filter(|node| node.parent.is_none());
        let unstated = [roots.fold(thread.total, |rest, root| rest - root.total).max(0.0)];
        let frameless = if thread.frameless.is_empty() { &unstated[..] } else { &thread.frameless };
        for (metric, &cost) in frameless.iter().enumerate().take(metrics) {
            stacks.add(top, metric, checked(cost)?);
        }
        for (event, samples) in thread.samples.iter().enumerate() {
            let nodes = thread
                .by_frame
                .as_ref()
                .map_or(Some(&samples.node), |tree| tree.samples.get(event));
            let nodes =
                nodes.filter(|nodes| nodes.len() == samples.node.len()).ok_or(Flaw::Samples)?;
            let place = |node: &Option<u32>| {
                node.map_or(Some(top), |node| cursors.get(node as usize).copied())
            };
            let at: Option<Vec<Cursor>> = nodes.iter().map(place).collect();
            stacks.keep_samples(top, at.ok_or(Flaw::Samples)?, samples.open(metrics)?);
        }
        Ok(())
    }

    /// Adds a thread's nodes under `top`, and returns the cursor of each.
    fn open_nodes(
        &self,
        nodes: &[SavedNode],
        metrics: usize,
        top: Cursor,
        stacks: &mut StacksBuilder,
        locks: &mut Interner,
    ) -> Result<Vec<Cursor>, Flaw> {
        // Each node's total minus its children's totals.
        let mut rest: Vec<f64> =
            nodes.iter().map(|node| checked(node.total)).collect::<Result<_, _>>()?;
        let mut cursors = Vec::with_capacity(nodes.len());
        for (position, node) in nodes.iter().enumerate() {
            let parent = node.parent.map(|parent| parent as usize);
            let under = *parent
                .map_or(Some(&top), |parent| cursors.get(parent))
                .ok_or(Flaw::Parent(position))?;
            let lock = node.lock.as_ref().map(|name| locks.intern(name.as_bytes())).transpose()?;
            let frame = stacks.frame(Frame { lock, ..self.id(node.function)?.into() })?;
            cursors.push(stacks.push(under, frame)?);
            parent.into_iter().for_each(|parent| rest[parent] -= node.total);
        }
        for ((node, &cursor), rest) in nodes.iter().zip(&cursors).zip(&rest) {
            for metric in 0..metrics.min(node.more.len() + 1) {
                stacks.add(
                    cursor,
                    metric,
                    figure(node.own.unwrap_or(rest.max(0.0)), &node.more, metric)?,
                );
            }
            let marks = [
                (node.guessed, Marks::GUESSED),
                (node.pruned, Marks::PRUNED),
                (node.hidden, Marks::HIDDEN),
            ];
            marks.into_iter().filter(|mark| mark.0).for_each(|mark| stacks.mark(cursor, mark.1));
        }
        Ok(cursors)
    }
}

impl SavedSamples {
    /// All but the nodes.
    fn open(&self, metrics: usize) -> Result<Samples, Flaw> {
        let weights = self.weighed_in.map_or(0, |_| self.node.len());
        let fits = (self.time.len(), self.weight.len()) == (self.node.len(), weights)
            && self.counted_in.max(self.weighed_in).is_some_and(|metric| metric < metrics)
            && (self.weighed_in.is_some() || !self.spans);
        if !fits {
            return Err(Flaw::Samples);
        }
        let sizes = self.time.iter().map(|time| time.abs());
        sizes.chain(self.weight.iter().copied()).try_for_each(|size| checked(size).map(drop))?;
        Ok(Samples {
            counted_in: self.counted_in,
            weighed_in: self.weighed_in,
            are_spans: self.spans,
            node: Vec::new(),
            time: self.time.clone(),
            weight: self.weight.clone(),
        })
    }
}
