//! Shapes that make a naive reader or view recurse too deep or take too long.

use std::io::{self, Write};

use fastrand::Rng;

use crate::gdb::write_thread;
use crate::gprof::write_report;
use crate::output::Output;
use crate::program::Program;
use crate::sampler::Sampler;
use crate::tree::Tree;

pub fn write_deep(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    write!(output, "main;idle 3\nmain;")?;
    output.join((1..100_000).map(|_| format!("descend{}", random.u16(..1000))), ";")?;
    writeln!(output, " 97")
}

pub fn write_wide(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    (0..1_000_000).try_for_each(|id| writeln!(output, "main;handler{id} {}", random.u8(1..100)))
}

pub fn write_cycle(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    let mut program = Program::default();
    (0..=50_000).for_each(|_| _ = program.add_function(random));
    program.add_call(0, 1, 10);
    program.close_cycle(1, random);
    write_report(&program, output)
}

/// Writes sixty layers of two functions, each of which calls both of the next layer.
pub fn write_paths(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    let mut program = Program::default();
    let mut callers = vec![program.add_function(random)];
    for _ in 0..60 {
        let layer = vec![program.add_function(random), program.add_function(random)];
        for &callee in &layer {
            callers.iter().for_each(|&caller| program.add_call(caller, callee, 100));
            program.functions[callee].samples += 1;
        }
        callers = layer;
    }
    write_report(&program, output)
}

/// Writes gdbpmp trees as a browser leaves them, with their bars but without their indentation.
/// Every frame has some self cost, so the figures allow most nodes several parents.
pub fn write_ambiguous(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    const STACKS_PER_THREAD: usize = 300;
    let sampler = Sampler::for_file_of(output.wanted, random);
    let mut number = 0;
    while output.has_room() {
        number += 1;
        let mut tree = Tree::new();
        for _ in 0..STACKS_PER_THREAD {
            let stack = sampler.stack(random);
            (1..=stack.len()).for_each(|depth| _ = tree.add(&stack[..depth], 1));
        }
        write_thread(number, &tree, &sampler, "", output)?;
    }
    Ok(())
}
