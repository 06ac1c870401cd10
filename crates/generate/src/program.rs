//! The made-up program: a call graph with heavy-tailed costs, some recursion and some cycles.

use std::io::{self, sink};
use std::ops::Range;

use fastrand::Rng;

use crate::names::{self, MODULES};
use crate::output::Output;

pub struct Function {
    pub module: &'static str,
    pub name: String,
    pub parameters: String,
    /// Self cost, in samples.
    pub samples: u64,
    /// Each caller, with its number of calls.
    pub callers: Vec<(usize, u64)>,
    pub callees: Vec<(usize, u64)>,
    pub recursive_calls: u64,
    /// The functions of its cycle, or just itself.
    pub group: Range<usize>,
}

impl Function {
    pub fn calls(&self) -> u64 {
        self.callers.iter().map(|&(_, calls)| calls).sum()
    }
}

/// A call graph whose first function is `main`. Callers come before their callees, except for the
/// one call that closes each cycle.
#[derive(Default)]
pub struct Program {
    pub functions: Vec<Function>,
}

/// Draws a number from 1 to `most`, which exceeds `n` with a probability of about `n^-tail`.
fn heavy_tailed(tail: f64, most: u64, random: &mut Rng) -> u64 {
    ((1.0 - random.f64()).powf(-1.0 / tail) as u64).min(most)
}

impl Program {
    pub fn random(size: usize, random: &mut Rng) -> Self {
        let mut program = Self::default();
        program.add_function(random);
        while program.functions.len() < size {
            let first = program.functions.len();
            let members = if random.u8(..200) == 0 { random.u8(2..9) } else { 1 };
            for _ in 0..members {
                let callee = program.add_function(random);
                // Callers come from the later half of the functions so far, so stacks are some 25
                // deep.
                for _ in 0..heavy_tailed(1.2, 150, random) + random.u64(..3) {
                    let caller = first - 1 - random.u64(..first.div_ceil(2) as u64) as usize;
                    program.add_call(caller, callee, heavy_tailed(0.4, 20_000_000, random));
                }
            }
            if members > 1 {
                program.close_cycle(first, random);
            } else if random.u8(..50) == 0 {
                program.functions[first].recursive_calls = random.u64(1..100_000);
            }
        }
        program
    }

    /// Writes a random program that fills the output. A small trial measures the bytes per
    /// function.
    pub fn write_fitted(
        output: &mut Output,
        random: &mut Rng,
        write: fn(&Self, &mut Output) -> io::Result<()>,
    ) -> io::Result<()> {
        const TRIAL_SIZE: usize = 3000;
        let mut nowhere = sink();
        let mut trial = Output::new(&mut nowhere, 0);
        write(&Self::random(TRIAL_SIZE, random), &mut trial)?;
        write(&Self::random((output.wanted / (trial.written / TRIAL_SIZE)).max(2), random), output)
    }

    pub fn add_function(&mut self, random: &mut Rng) -> usize {
        let id = self.functions.len();
        let module = MODULES[random.u8(..MODULES.len() as u8) as usize];
        let (name, parameters, samples) = match id {
            0 => ("main".to_owned(), String::new(), 1),
            _ => {
                let name = names::method(module, id, random);
                (name, names::parameters(random), heavy_tailed(1.1, 4000, random) - 1)
            }
        };
        let (callers, callees, group) = (Vec::new(), Vec::new(), id..id + 1);
        let recursive_calls = 0;
        self.functions.push(Function {
            module,
            name,
            parameters,
            samples,
            callers,
            callees,
            recursive_calls,
            group,
        });
        id
    }

    /// Adds an arc, unless the pair has one already.
    pub fn add_call(&mut self, caller: usize, callee: usize, calls: u64) {
        if self.functions[callee].callers.iter().all(|&(other, _)| other != caller) {
            self.functions[callee].callers.push((caller, calls));
            self.functions[caller].callees.push((callee, calls));
        }
    }

    /// Makes a ring of the functions from `first` on.
    pub fn close_cycle(&mut self, first: usize, random: &mut Rng) {
        let group = first..self.functions.len();
        for member in group.clone() {
            let next = if member + 1 < group.end { member + 1 } else { first };
            self.add_call(member, next, random.u64(1..5000));
            self.functions[member].group = group.clone();
        }
    }

    /// Calls into a group from outside it, as caller, callee and count.
    pub fn entries(&self, group: &Range<usize>) -> impl Iterator<Item = (usize, usize, u64)> {
        let first = group.start;
        group.clone().flat_map(move |callee| {
            let outside = self.functions[callee].callers.iter().filter(move |arc| arc.0 < first);
            outside.map(move |&(caller, calls)| (caller, callee, calls))
        })
    }

    /// Each cycle, and each function that is in none, callers first.
    pub fn groups(&self) -> impl DoubleEndedIterator<Item = &Range<usize>> {
        let groups = self.functions.iter().map(|function| &function.group).enumerate();
        groups.filter(|(id, group)| group.start == *id).map(|(_, group)| group)
    }
}
