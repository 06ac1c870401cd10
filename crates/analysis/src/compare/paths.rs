//! One tree over all the runs of a comparison.
//!
//! A node's total is its mean cost before plus its mean cost after, so that what vanished is as
//! visible as what is new.

use callsight_profile::FunctionId;

use super::{BEFORE, Comparison, Run};
use crate::derived::{Paths, Position, Step, TreeFrame};
use crate::state::Direction;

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
        // Steps are made run by run, so the positions of one run lie together.
        let of_runs =
            from.into_iter().flat_map(|all| all.chunk_by(|one, other| one.run == other.run));
        let at_root =
            (0..self.runs.len() as u32).take_while(|_| from.is_none()).map(|index| (index, None));
        for (index, positions) in
            at_root.chain(of_runs.map(|positions| (positions[0].run, Some(positions))))
        {
            let run = &self.runs[index as usize];
            run.filtered.evidence().steps(positions, direction, &mut own_steps);
            let weight = self.weight_of(run);
            let before = if run.side == BEFORE { weight } else { 0.0 };
            steps.extend(own_steps.drain(..).filter_map(|step| {
                Some(Step {
                    frame: run.common_frame(step.frame)?,
                    position: Position { run: index, ..step.position },
                    total: step.total * weight,
                    own: step.own * weight,
                    before: step.total * before,
                    own_before: step.own * before,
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
        self.runs.iter().map(|run| run.filtered.evidence().whole() * self.weight_of(run)).sum()
    }

    fn whole_before(&self) -> f64 {
        let baseline = self.runs.iter().filter(|run| run.side == BEFORE);
        baseline.map(|run| run.filtered.evidence().whole() * self.weight_of(run)).sum()
    }
}

impl Comparison {
    /// What a run's costs are multiplied by, so that those of a side add up to their mean.
    fn weight_of(&self, run: &Run) -> f64 {
        run.weight / self.sizes[run.side] as f64
    }
}
