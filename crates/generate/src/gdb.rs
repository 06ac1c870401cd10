//! gdbpmp's trees and gdb's backtraces.

use std::io::{self, Write};

use fastrand::Rng;

use crate::names::MODULES;
use crate::output::Output;
use crate::sampler::{Sampler, address};
use crate::tree::Tree;

pub fn write_trees(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    let sampler = Sampler::for_file_of(output.wanted, random);
    let mut number = 0;
    while output.has_room() {
        number += 1;
        let mut tree = Tree::new();
        let mut samples = 2000;
        while samples > 0 {
            let share = random.u64(1..=samples.min(20));
            tree.add(&sampler.stack(random), share);
            samples -= share;
        }
        write_thread(number, &tree, &sampler, "  ", output)?;
    }
    Ok(())
}

/// Writes one thread's tree. Lines under a last child are indented by `indent`, and others by a
/// bar.
pub fn write_thread(
    number: usize,
    tree: &Tree,
    sampler: &Sampler,
    indent: &str,
    output: &mut Output,
) -> io::Result<()> {
    let samples: u64 = tree.nodes.iter().map(|node| node.own).sum();
    writeln!(
        output,
        "\nThread: {number} ({}_pool) - {samples} samples \n",
        MODULES[number % MODULES.len()]
    )?;
    let mut waiting = vec![(0, String::new(), "")];
    while let Some((id, prefix, below)) = waiting.pop() {
        let node = &tree.nodes[id];
        if id != 0 {
            let percent = 100.0 * node.total as f64 / samples as f64;
            writeln!(output, "{prefix}+ {percent:.2}% {}", sampler.name(node.function))?;
        }
        let mut children = node.children.clone();
        children.sort_by_key(|&child| tree.nodes[child].total);
        for (from_last, child) in children.into_iter().enumerate() {
            waiting.push((
                child,
                format!("{prefix}{below}"),
                if from_last == 0 { indent } else { "| " },
            ));
        }
    }
    Ok(())
}

pub fn write_backtraces(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    let sampler = Sampler::for_file_of(output.wanted, random);
    while output.has_room() {
        for thread in (1..=16u64).rev() {
            let (pointer, task) = (0x7f51_2000_0000 + (thread << 23), 31_200 + thread);
            writeln!(output, "\nThread {thread} (Thread {pointer:#x} (LWP {task}) \"demo\"):")?;
            for (depth, &id) in sampler.stack(random).iter().rev().enumerate() {
                let ((address, line), function) = (address(id), &sampler.functions[id]);
                let (name, module, object) =
                    (&function.name, function.module, pointer + random.u64(..1 << 16) * 16);
                writeln!(
                    output,
                    "#{depth:<2} {address:#018x} in {name} (this={object:#x}, count=<optimized out>) at src/{module}.cc:{}",
                    line + 1
                )?;
            }
        }
    }
    Ok(())
}
