//! What the arcs alone say: cycles, entry points and dominators.

use std::cell::OnceCell;
use std::rc::Rc;

use callsight_profile::{Arc, Functions, Graph, HotLoop, Profile};

use super::adjacency::Adjacency;
use super::components::Components;
use super::dominators::Dominators;

/// The structure of a graph, whatever the metric. The root is numbered after the functions.
pub(crate) struct GraphStructure {
    pub(super) components: Components,
    /// Per arc of the graph, whether it was taken and joins two different functions.
    pub(super) taken: Vec<bool>,
    /// Per function, the calls that came from no recorded caller. An entry point has at least one.
    pub(super) from_root: Vec<f64>,
    profile: Rc<Profile>,
    /// The possible entry points.
    entries: Vec<u32>,
    callees: OnceCell<Adjacency>,
    pub(super) called_components: OnceCell<Adjacency>,
    dominators: OnceCell<Dominators>,
}

impl GraphStructure {
    #[inline(never)]
    pub fn new(profile: &Rc<Profile>, graph: &Graph) -> Self {
        let functions = &profile.functions;
        let has_cost = |arc: usize| {
            graph.costs.iter().any(|costs| costs.arcs.as_ref().is_some_and(|all| all[arc] > 0.0))
        };
        let mut taken = Vec::with_capacity(graph.arcs.len());
        graph.arcs.iter().enumerate().hot_for_each(|(index, arc)| {
            taken.push(arc.caller != arc.callee && (arc.calls > 0 || has_cost(index)));
        });
        let ends = ends_of(&graph.arcs, &taken);
        let mut callees = Adjacency::new(functions.len(), ends.clone());
        let components = Components::find(&callees, ends);

        let mut unexplained: Vec<u64> =
            graph.calls.iter().map(|calls| calls.unwrap_or(0)).collect();
        let mut entered = vec![false; functions.len()];
        taken_arcs(&graph.arcs, &taken).hot_for_each(|arc| {
            let calls = &mut unexplained[arc.callee.index()];
            *calls = calls.saturating_sub(arc.calls);
            entered[arc.callee.index()] |= !components.together(arc.caller.0, arc.callee.0);
        });
        let mut from_root: Vec<f64> = unexplained.into_iter().map(|calls| calls as f64).collect();
        let mut entries = Vec::new();
        (0..components.count()).hot_for_each(|component| {
            let (members, found) = (components.members.of(component), entries.len());
            entries.extend(members.iter().filter(|&&member| from_root[member as usize] > 0.0));
            if entries.len() == found && !members.iter().any(|&member| entered[member as usize]) {
                // Any member may be the entry point, so none can be said to dominate another.
                entries.extend(members);
                from_root[likeliest_entry(members, graph, functions) as usize] = 1.0;
            }
        });
        callees.push_node(&entries);
        // Totals that were measured need no bounds, so their callees may never be looked at again.
        let is_measured = graph.costs.iter().any(|costs| costs.arcs.is_some());
        let callees = if is_measured { OnceCell::new() } else { callees.into() };
        Self {
            components,
            taken,
            from_root,
            profile: profile.clone(),
            entries,
            callees,
            called_components: OnceCell::new(),
            dominators: OnceCell::new(),
        }
    }

    /// Each function's callees along the taken arcs. The root's are the entries.
    pub(super) fn callees(&self) -> &Adjacency {
        self.callees.get_or_init(|| {
            let arcs = self.profile.graph().map_or(&[][..], |graph| &graph.arcs);
            let mut callees = Adjacency::new(self.from_root.len(), ends_of(arcs, &self.taken));
            callees.push_node(&self.entries);
            callees
        })
    }

    pub(super) fn dominators(&self) -> &Dominators {
        self.dominators
            .get_or_init(|| Dominators::find(self.callees(), self.from_root.len() as u32))
    }
}

fn taken_arcs<'a>(arcs: &'a [Arc], taken: &'a [bool]) -> impl Iterator<Item = &'a Arc> + Clone {
    arcs.iter().zip(taken).filter(|pair| *pair.1).map(|pair| pair.0)
}

/// The caller and the callee of each arc that was taken.
fn ends_of<'a>(arcs: &'a [Arc], taken: &'a [bool]) -> impl Iterator<Item = (u32, u32)> + Clone {
    taken_arcs(arcs, taken).map(|arc| (arc.caller.0, arc.callee.0))
}

/// Guesses the entry point of a component that nothing calls: `main`, or else the least called.
fn likeliest_entry(members: &[u32], graph: &Graph, functions: &Functions) -> u32 {
    let rank = |&&member: &&u32| {
        let name = functions.name(callsight_profile::FunctionId(member));
        (name != "main", graph.calls[member as usize])
    };
    members.iter().min_by_key(rank).copied().unwrap_or_default()
}
