//! A function's instructions, with the cost of each.
//!
//! The costs are gathered where the profile is. Decoding needs a large library, so the page does that in
//! another worker.

use std::ops::Range;

use callsight_profile::{Code, Figure, FunctionId};
use serde::{Deserialize, Serialize};

use crate::derived::FilteredProfile;
use crate::names::folded;
use crate::text::Scale;
use crate::views::{Cell, Location};

/// Gives the length and the text of each instruction, from an instruction set, an address and code.
pub type Decode = fn(&str, u64, &[u8]) -> Vec<(usize, String)>;

/// A function's machine code and its costs, not yet decoded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assembly {
    pieces: Vec<Code>,
    /// Self cost by the addresses that it lies in.
    own: Vec<(Range<u64>, f64)>,
    /// The cost of the calls that are made at an address.
    calls: Vec<(u64, f64)>,
    scale: Scale,
    /// A figure that is known in the same way as these costs.
    like: Figure,
}

/// One instruction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instruction {
    /// The address that it was linked for.
    pub address: u64,
    /// Its mnemonic and operands.
    pub text: String,
    /// The function that it calls, if it names one.
    pub callee: Option<String>,
    /// The line that it comes from.
    pub location: Option<Location>,
    /// Its self cost, if it has any.
    pub own: Option<Cell>,
    /// The cost of the calls that it makes, if that is known.
    pub in_calls: Option<Cell>,
}

pub(crate) fn assembly(filtered: &FilteredProfile, id: FunctionId) -> Option<Assembly> {
    let pieces: Vec<Code> =
        filtered.opened.profile.code.iter().filter(|code| code.function == id).cloned().collect();
    let (mut own, mut calls, mut like) = (Vec::new(), Vec::new(), filtered.observed(0.0));
    if let Some(tree) = filtered.stack_tree() {
        let stacks = tree.stacks();
        // Per address, where the last subtree that was counted ends. Recursion must not count twice.
        let mut counted_until = hashbrown::HashMap::new();
        for node in (0..stacks.function.len()).filter(|&node| stacks.function[node] == id) {
            let Some(address) = stacks.frame(node).address else { continue };
            own.push((address..address.saturating_add(1), tree.own(node)));
            let until = counted_until.entry(address).or_insert(0);
            if node as u32 >= *until {
                *until = tree.end[node];
                calls.push((address, tree.total[node] - tree.own(node)));
            }
        }
    } else if !filtered.counts_calls() {
        let part = filtered.kept_part(id).unwrap_or(1.0);
        like = filtered.line_figure(0.0);
        for code in &pieces {
            let address = |offset: u32| code.address.saturating_add(offset.into());
            own.extend(code.costs.iter().map(|(offsets, cost)| {
                (address(offsets.start)..address(offsets.end), cost * part)
            }));
        }
    }
    (!pieces.is_empty()).then(|| Assembly { pieces, own, calls, scale: filtered.scale(), like })
}

impl Assembly {
    /// The instructions, in order of address.
    pub fn instructions(&self, decode: Decode) -> Vec<Instruction> {
        let (mut all, mut ends) = (Vec::new(), Vec::new());
        for code in &self.pieces {
            let mut offset = 0;
            for (length, text) in decode(&code.instruction_set, code.address, &code.bytes) {
                let (address, end) =
                    (code.address.saturating_add(offset.into()), offset + length as u32);
                let line = code
                    .lines
                    .get(code.lines.partition_point(|line| line.0.end <= offset))
                    .filter(|line| line.0.contains(&offset));
                let location = line.and_then(|&(_, file, line)| {
                    Some(Location { file: code.files.get(file as usize)?.clone(), line })
                });
                let callee = code
                    .calls
                    .binary_search_by_key(&end, |call| call.0)
                    .ok()
                    .map(|at| folded(&code.calls[at].1));
                all.push(Instruction {
                    address,
                    text,
                    callee,
                    location,
                    own: None,
                    in_calls: None,
                });
                ends.push(address.saturating_add(length as u64));
                offset = end;
            }
        }
        let holding = |address: u64| {
            Some(ends.partition_point(|&end| end <= address))
                .filter(|&at| all.get(at).is_some_and(|it| it.address <= address))
        };
        let (mut own, mut in_calls) = (vec![self.like; all.len()], vec![self.like; all.len()]);
        for (addresses, cost) in &self.own {
            // gmon.out counts samples in bins, and several instructions can start in one.
            let [first, end] = [addresses.start, addresses.end]
                .map(|address| all.partition_point(|it| it.address < address));
            let sharing = if first < end {
                first..end
            } else {
                holding(addresses.start).map_or(0..0, |at| at..at + 1)
            };
            for figure in &mut own[sharing.clone()] {
                *figure = Figure { value: figure.value + cost / sharing.len() as f64, ..*figure }
                    .estimated_if(sharing.len() > 1);
            }
        }
        for &(address, cost) in &self.calls {
            holding(address).into_iter().for_each(|at| in_calls[at].value += cost);
        }
        let cell = |figure: Figure| {
            (figure.value > self.scale.whole * 1e-12).then(|| Cell::cost(figure, &self.scale))
        };
        let with_costs = |((instruction, own), in_calls)| Instruction {
            own: cell(own),
            in_calls: cell(in_calls),
            ..instruction
        };
        all.into_iter().zip(own).zip(in_calls).map(with_costs).collect()
    }
}
