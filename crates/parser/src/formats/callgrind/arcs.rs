//! Finds the arc that a call belongs to.

use std::ops::Range;

use callsight_profile::{Arc, FunctionId, Limit, push_row};
use hashbrown::HashMap;

/// The arcs, one per caller-callee pair. A caller's arcs usually come in one short run, which is
/// quicker to scan than to hash. Only callers with many arcs, or with several runs, use the table.
#[derive(Default)]
pub struct Arcs {
    pub list: Vec<Arc>,
    /// A bit for each callee of the last run, by its id. A clear bit spares the scan.
    in_last_run: u64,
    table: HashMap<(FunctionId, FunctionId), u32>,
}

/// Where to look for the arcs of one caller.
pub enum Run {
    Empty,
    Short(Range<u32>),
    InTable,
}

const LONGEST_RUN: usize = 32;

impl Arcs {
    /// Counts calls on the arc from `caller` to `callee`, which is added if it is new. Returns its index.
    #[inline(always)]
    pub fn add(
        &mut self,
        run: &mut Run,
        caller: FunctionId,
        callee: FunctionId,
        calls: u64,
    ) -> Result<usize, Limit> {
        let (next, bit) = (self.list.len() as u32, 1 << (callee.0 % u64::BITS));
        match run {
            Run::Empty => (*run, self.in_last_run) = (Run::Short(next..next + 1), 0),
            Run::Short(arcs) if arcs.end == next && self.in_last_run & bit == 0 => arcs.end += 1,
            _ => {
                if let Some(known) = self.find(run, caller, callee) {
                    let count = &mut self.list[known].calls;
                    *count = count.saturating_add(calls);
                    return Ok(known);
                }
            }
        }
        if self.list.len() >= Limit::NODES {
            return Err(Limit::Nodes);
        }
        self.in_last_run |= bit;
        push_row(&mut self.list, Arc { caller, callee, calls });
        Ok(next as usize)
    }

    /// The index of an arc. If it has none, the next index is set aside for it.
    #[inline(never)]
    fn find(&mut self, run: &mut Run, caller: FunctionId, callee: FunctionId) -> Option<usize> {
        let next = self.list.len() as u32;
        let callee_of = |arc: u32| self.list[arc as usize].callee;
        if let Run::Short(arcs) = run {
            if arcs.end == next && arcs.len() < LONGEST_RUN {
                let known = arcs.clone().find(|&arc| callee_of(arc) == callee);
                arcs.end += u32::from(known.is_none());
                return known.map(|arc| arc as usize);
            }
            self.table.extend(arcs.map(|arc| ((caller, callee_of(arc)), arc)));
            *run = Run::InTable;
        }
        Some(*self.table.entry((caller, callee)).or_insert(next) as usize)
            .filter(|&arc| arc != next as usize)
    }
}
