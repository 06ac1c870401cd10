//! Draws stacks from a program.

use fastrand::Rng;

use crate::program::{Function, Program};

pub struct Sampler {
    pub functions: Vec<Function>,
    /// Per function, the sum of the samples up to and including its own.
    samples_so_far: Vec<u64>,
}

impl Sampler {
    /// A sampler for a file of this size. The number of functions grows with its square root.
    pub fn for_file_of(bytes: usize, random: &mut Rng) -> Self {
        let functions = Program::random(2 * bytes.isqrt() + 40, random).functions;
        let mut sum = 0;
        let samples_so_far = functions.iter().map(|function| {
            sum += function.samples;
            sum
        });
        Self { samples_so_far: samples_so_far.collect(), functions }
    }

    /// Draws a stack, outermost frame first. The leaf is chosen by self cost, and each caller by
    /// its number of calls.
    pub fn stack(&self, random: &mut Rng) -> Vec<usize> {
        let sample = random.u64(..self.samples_so_far[self.functions.len() - 1]);
        let mut at = self.samples_so_far.partition_point(|&sum| sum <= sample);
        let mut stack = vec![at];
        while at != 0 {
            let function = &self.functions[at];
            let mut call = random.u64(..function.calls());
            // A walk can stay in a cycle for long, so a deep stack leaves by the first caller.
            let (mut callers, is_deep) = (function.callers.iter(), stack.len() > 60);
            let is_chosen =
                |arc: &&(usize, u64)| call.checked_sub(arc.1).map(|rest| call = rest).is_none();
            at = if is_deep { callers.next() } else { callers.find(is_chosen) }
                .map_or(0, |arc| arc.0);
            stack.push(at);
        }
        stack.reverse();
        stack
    }

    pub fn name(&self, function: usize) -> &str {
        &self.functions[function].name
    }
}

/// A return address in `function`, and its distance from the function's start.
pub fn address(function: usize) -> (usize, usize) {
    let offset = function * 37 % 700;
    (0x40_1000 + function * 0x300 + offset, offset)
}
