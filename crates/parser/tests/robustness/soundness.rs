//! What must hold of every profile, whatever bytes it was read from. The fuzz targets use it too.

use std::collections::HashSet;

use callsight_profile::{Evidence, Graph, Inclusive, NO_PARENT, Profile, Stacks};

pub fn assert_sound(profile: &Profile) {
    let (functions, metrics) = (&profile.functions, profile.metrics.len());
    assert!(metrics > 0);
    for metric in &profile.metrics {
        assert!(metric.sample_size.is_none_or(|size| size.is_finite() && size > 0.0), "{metric:?}");
    }
    for function in functions.ids() {
        let _ = (functions.file(function), functions.module(function));
        assert!(functions.unknown_under(function).is_none_or(|under| under < function));
    }
    match &profile.evidence {
        Evidence::Graph(graph) => assert_sound_graph(graph, functions.len(), metrics),
        Evidence::Stacks(stacks) => assert_sound_stacks(stacks, functions.len(), metrics),
    }
    assert_eq!(profile.lines.of(metrics, |_| true).count(), 0);
    for listed in (0..metrics).flat_map(|metric| profile.lines.of(metric, |_| true)) {
        assert_figures(&[listed.cost], 1);
        let (line, _) = (listed.line, listed.callee.map(|callee| functions.name(callee)));
        let _ = (functions.name(line.function), functions.place(line.file));
        let _ = line.inlined.map(|name| functions.place(name));
    }
    (0..metrics).for_each(|metric| assert_figures(&[profile.total(metric)], 1));
}

fn assert_sound_graph(graph: &Graph, functions: usize, metrics: usize) {
    assert_eq!((graph.calls.len(), graph.costs.len()), (functions, metrics));
    let mut pairs = HashSet::new();
    for arc in &graph.arcs {
        assert!(arc.caller.index() < functions && arc.callee.index() < functions);
        assert!(pairs.insert((arc.caller, arc.callee)), "a second {arc:?}");
    }
    for (metric, costs) in graph.costs.iter().enumerate().filter(|_| !graph.threads.is_empty()) {
        let mut sums = vec![0.0; functions];
        for (function, cost) in graph.threads.iter().flat_map(|thread| &thread.own[metric]) {
            sums[function.index()] += cost;
        }
        assert_add_up(&sums, &costs.own);
    }
    for costs in &graph.costs {
        assert_figures(&costs.own, functions);
        costs.arcs.iter().for_each(|column| assert_figures(column, graph.arcs.len()));
        assert!([0, functions].contains(&costs.inclusive.len()));
        for inclusive in &costs.inclusive {
            if let Inclusive::Stated(total) = *inclusive {
                assert_figures(&[total], 1);
            }
        }
    }
}

fn assert_sound_stacks(stacks: &Stacks, functions: usize, metrics: usize) {
    let nodes = stacks.parent.len();
    assert_eq!(
        [stacks.function.len(), stacks.marks.len(), stacks.own.len()],
        [nodes, nodes, metrics]
    );
    assert!(stacks.function.iter().all(|function| function.index() < functions));
    stacks.own.iter().for_each(|column| assert_figures(column, nodes));
    let mut next = 0;
    for thread in &stacks.threads {
        assert_figures(&thread.frameless, metrics);
        assert_eq!(thread.nodes.start, next);
        next = thread.nodes.end;
        // In depth-first order, a node's parent is on the path to the node before it.
        let mut path = vec![NO_PARENT];
        for node in thread.nodes.clone() {
            while *path.last().expect("a parent") != stacks.parent[node as usize] {
                path.pop();
            }
            path.push(node);
        }
    }
    assert_eq!(next as usize, nodes);
    assert!((0..nodes).all(|node| stacks.frame(node).function == stacks.function[node]));
    assert_samples_add_up(stacks);
}

/// Where a thread keeps its samples in order, they are all of its costs.
fn assert_samples_add_up(stacks: &Stacks) {
    for thread in stacks.threads.iter().filter(|thread| !thread.samples.is_empty()) {
        let nodes = thread.nodes.start as usize..thread.nodes.end as usize;
        for (metric, own) in stacks.own.iter().enumerate() {
            // The last cell is for samples without frames.
            let mut sums = vec![0.0; nodes.len() + 1];
            for samples in &thread.samples {
                assert_eq!(samples.time.len(), samples.node.len());
                for (position, &node) in samples.node.iter().enumerate() {
                    let cell =
                        if node == NO_PARENT { nodes.len() } else { node as usize - nodes.start };
                    sums[cell] += samples.cost(position, metric);
                }
            }
            assert_add_up(&sums, &[&own[nodes.clone()], &[thread.frameless[metric]]].concat());
        }
    }
}

#[track_caller]
fn assert_add_up(sums: &[f64], costs: &[f64]) {
    for (sum, cost) in sums.iter().zip(costs) {
        assert!((sum - cost).abs() <= 1e-6 * cost, "the parts add up to {sum}, not {cost}");
    }
}

#[track_caller]
fn assert_figures(figures: &[f64], length: usize) {
    assert_eq!(figures.len(), length);
    assert_eq!(figures.iter().find(|figure| !figure.is_finite() || **figure < 0.0), None);
}
