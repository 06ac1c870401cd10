//! One tree over all the runs of a comparison.
//!
//! A frame's weight is the mean of its share before and its share after, so that what vanished
//! is as visible as what is new.

use callsight_profile::FunctionId;

use super::{BEFORE, Comparison, Run};
use crate::derived::{Node, Paths, Position, Step, TreeFrame};
use crate::state::Direction;

impl Comparison {
    /// A node's share of the whole, before and after.
    pub fn shares(&self, node: &Node) -> [f64; 2] {
        [node.before, node.total - node.before].map(|half| (2.0 * half).clamp(0.0, 1.0))
    }
}

impl Run {
    /// `None` for a row that carries no cost.
    fn common_frame(&self, frame: TreeFrame) -> Option<TreeFrame> {
        match frame {
            TreeFrame::Function(id) => Some(TreeFrame::Function(self.common[id.index()])),
            // Each run numbers its cycles in its own way.
            TreeFrame::Cycle(_) => Some(TreeFrame::Cycle(0)),
            TreeFrame::Unlisted => Some(TreeFrame::Unlisted),
            TreeFrame::Recursion(_) | TreeFrame::Elsewhere(_) => None,
        }
    }
}

impl Paths for Comparison {
    fn steps(&self, from: Option<&[Position]>, direction: Direction, steps: &mut Vec<Step>) {
        let mut own_steps = Vec::new();
        for (index, run) in (0..).zip(&self.runs) {
            let positions: Option<Vec<Position>> = from.map(|positions| {
                positions.iter().filter(|position| position.run == index).copied().collect()
            });
            run.filtered.evidence().steps(positions.as_deref(), direction, &mut own_steps);
            let weight = self.scales[run.side].share(0.5) / self.runs(run.side) as f64;
            steps.extend(own_steps.drain(..).filter_map(|step| {
                Some(Step {
                    frame: run.common_frame(step.frame)?,
                    position: Position { run: index, ..step.position },
                    total: step.total * weight,
                    own: step.own * weight,
                    before: if run.side == BEFORE { step.total * weight } else { 0.0 },
                    calls: None,
                    ..step
                })
            }));
        }
    }

    fn path_to(&self, function: FunctionId) -> Vec<TreeFrame> {
        let path_in = |run: &Run| {
            let id = run.filtered.functions().find(|id| run.common[id.index()] == function)?;
            let path = run.filtered.evidence().path_to(id);
            Some(path.into_iter().filter_map(|frame| run.common_frame(frame)).collect())
        };
        self.runs.iter().find_map(path_in).unwrap_or_default()
    }

    fn whole(&self) -> f64 {
        self.scales.iter().filter(|scale| scale.whole > 0.0).count() as f64 / 2.0
    }
}
