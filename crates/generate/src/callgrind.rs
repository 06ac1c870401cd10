//! A callgrind file, with names and positions compressed.

use std::io::{self, Write};

use fastrand::Rng;

use crate::output::Output;
use crate::program::Program;

const LINES_PER_FUNCTION: u64 = 12;
const FUNCTIONS_PER_FILE: usize = 150;

pub fn write(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    Program::write_fitted(output, random, write_program)
}

fn write_program(program: &Program, output: &mut Output) -> io::Result<()> {
    let functions = &program.functions;
    let line_cost = |id: usize| functions[id].samples * 900 + 3;
    let own: Vec<_> = (0..functions.len()).map(|id| line_cost(id) * LINES_PER_FUNCTION).collect();
    let (total, calls) = (own.iter().sum::<u64>(), costed_calls(program, own));
    writeln!(
        output,
        "# callgrind format\nversion: 1\ncreator: callgrind-3.22.0\ncmd:  ./demo\npart: 1\n"
    )?;
    writeln!(output, "positions: line\nevents: Ir\nsummary: {total}\n\nob=(1) /usr/bin/demo")?;
    let (mut named_files, mut named) = (vec![false; functions.len()], vec![false; functions.len()]);
    let mut write_place = |keys: [&str; 2], id: usize, output: &mut Output| {
        let file = id / FUNCTIONS_PER_FILE;
        write!(output, "{}=({})", keys[0], file + 1)?;
        if !std::mem::replace(&mut named_files[file], true) {
            write!(output, " /usr/src/demo/part{file}.cc")?;
        }
        write!(output, "\n{}=({})", keys[1], id + 1)?;
        if !std::mem::replace(&mut named[id], true) {
            write!(output, " {}{}", functions[id].name, functions[id].parameters)?;
        }
        writeln!(output)
    };
    let first_line = |id| id % FUNCTIONS_PER_FILE * 50 + 20;
    for (id, calls) in calls.iter().enumerate() {
        writeln!(output)?;
        write_place(["fl", "fn"], id, output)?;
        writeln!(output, "{} {}", first_line(id), line_cost(id))?;
        for line in 1..LINES_PER_FUNCTION {
            writeln!(output, "+{} {}", line % 4 + 1, line_cost(id))?;
        }
        for &(callee, count, cost) in calls {
            write_place(["cfi", "cfn"], callee, output)?;
            writeln!(output, "calls={count} {}\n* {cost}", first_line(callee))?;
        }
    }
    writeln!(output, "\ntotals: {total}")
}

/// Per caller, each callee with its calls and their cost. Calls within cycles are left out, as
/// their costs would need recursion levels.
fn costed_calls(program: &Program, mut totals: Vec<u64>) -> Vec<Vec<(usize, u64, u64)>> {
    let mut costed = vec![Vec::new(); totals.len()];
    for (callee, function) in program.functions.iter().enumerate().rev() {
        let callers = || function.callers.iter().filter(|arc| !function.group.contains(&arc.0));
        let mut calls_left: u64 = callers().map(|arc| arc.1).sum();
        let mut cost_left = totals[callee];
        for &(caller, calls) in callers() {
            let cost = (u128::from(cost_left) * u128::from(calls) / u128::from(calls_left)) as u64;
            (cost_left, calls_left) = (cost_left - cost, calls_left - calls);
            totals[caller] += cost;
            costed[caller].push((callee, calls, cost));
        }
    }
    costed
}
