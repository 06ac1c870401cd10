//! Finds the function that stands for some of the samples, such as those of a phase or of a slow thread.

use callsight_profile::FunctionId;

use super::StackTree;

/// The totals of the functions when each node has a weight in place of its self cost.
pub(crate) struct Weighed {
    /// Per function. A stack counts once for it.
    pub totals: Vec<f64>,
    /// Per function, the depth of its heaviest node.
    depths: Vec<u32>,
}

impl StackTree {
    /// `weights` has a figure for each node, which may be negative.
    pub fn weigh(&self, mut weights: Vec<f64>) -> Weighed {
        let stacks = self.stacks();
        for (node, &parent) in stacks.parent.iter().enumerate().rev() {
            let below = weights[node];
            weights.get_mut(parent as usize).into_iter().for_each(|above| *above += below);
        }
        let mut weighed =
            Weighed { totals: vec![0.0; self.functions], depths: vec![0; self.functions] };
        let (mut counted_until, mut heaviest) =
            (vec![0; self.functions], vec![0.0; self.functions]);
        let mut depths: Vec<u32> = Vec::with_capacity(weights.len());
        for (node, &weight) in weights.iter().enumerate() {
            depths.push(depths.get(stacks.parent[node] as usize).map_or(0, |depth| depth + 1));
            let function = stacks.function[node].index();
            if weight != 0.0 && node as u32 >= counted_until[function] {
                weighed.totals[function] += weight;
                counted_until[function] = self.end[node];
                if weight > heaviest[function] {
                    (heaviest[function], weighed.depths[function]) = (weight, depths[node]);
                }
            }
        }
        weighed
    }
}

impl Weighed {
    /// The functions with a total of at least `least`, each with that total.
    pub fn holding(&self, least: f64) -> impl Iterator<Item = (FunctionId, f64)> {
        (0..)
            .map(FunctionId)
            .zip(self.totals.iter().copied())
            .filter(move |&(_, total)| total >= least && total > 0.0)
    }

    /// The one of some functions that lies furthest from where the threads start.
    pub fn deepest(
        &self,
        functions: impl Iterator<Item = (FunctionId, f64)>,
    ) -> Option<(FunctionId, f64)> {
        functions.max_by(|a, b| {
            self.depths[a.0.index()].cmp(&self.depths[b.0.index()]).then(a.1.total_cmp(&b.1))
        })
    }
}
