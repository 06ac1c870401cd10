//! The trees and tables that macOS's sample, gprofng, perf report and VTune print.

use std::io::{self, Write};

use fastrand::Rng;

use crate::output::Output;
use crate::program::Program;
use crate::sampler::{Sampler, address};
use crate::tree::Tree;

/// Writes a tree of about the wanted size. `row` gets each node's depth, total and function, which the root lacks.
fn write_tree(
    output: &mut Output,
    random: &mut Rng,
    row: fn(usize, u64, Option<(usize, &str)>) -> String,
) -> io::Result<()> {
    let (sampler, mut tree) = (Sampler::for_file_of(output.wanted, random), Tree::new());
    let bytes_per_row = row(14, 1, Some((1, sampler.name(1)))).len();
    while tree.nodes.len() * bytes_per_row < output.wanted || tree.nodes.len() < 2 {
        tree.nodes[0].total += 1;
        tree.add(&sampler.stack(random), 1);
    }
    let mut waiting = vec![(0, 0)];
    while let Some((id, depth)) = waiting.pop() {
        let node = &tree.nodes[id];
        writeln!(
            output,
            "{}",
            row(depth, node.total, (id > 0).then(|| (node.function, sampler.name(node.function))))
        )?;
        waiting.extend(node.children.iter().map(|&child| (child, depth + 1)));
    }
    Ok(())
}

pub fn write_sample(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    writeln!(output, "Call graph:")?;
    write_tree(output, random, |depth, total, function| {
        let text = function.map_or("Thread_1: demo".to_owned(), |(id, name)| {
            format!("{name}  (in demo) + {}  [{:#x}]", address(id).1, address(id).0)
        });
        format!("    {}{total} {text}", "  ".repeat(depth))
    })
}

pub fn write_gprofng(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    writeln!(output, "Attr.      Name\nTotal\nCPU sec.")?;
    write_tree(output, random, |depth, total, function| {
        format!(
            "{:10.3}   {}+-{}",
            total as f64 / 100.0,
            "  ".repeat(depth),
            function.map_or("<Total>", |(_, name)| name)
        )
    })
}

pub fn write_perf_report(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    let sampler = Sampler::for_file_of(output.wanted, random);
    writeln!(
        output,
        "# Samples: 90K of event 'cycles'\n# Event count (approx.): 90000000000\n# Overhead  Command  Shared Object  Symbol"
    )?;
    let percent = 100.0 / (output.wanted as f64 / 500.0).max(10.0);
    while output.has_room() {
        let stack = sampler.stack(random);
        let mut names = stack.iter().rev().map(|&id| sampler.name(id));
        let own = names.next().unwrap_or_default();
        write!(
            output,
            "    {percent:.6}%  demo  demo  [.] {own}\n            |\n            ---{own}\n"
        )?;
        names.try_for_each(|name| writeln!(output, "               {name}"))?;
        writeln!(output)?;
    }
    Ok(())
}

pub fn write_vtune(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    Program::write_fitted(output, random, |program, output| {
        writeln!(output, "Index  % CPU Time:Total  CPU Time:Self  CPU Time:Children  Name  Index")?;
        for (id, function) in program.functions.iter().enumerate() {
            writeln!(
                output,
                "[{id}]    0.01    {:.3}    0.0    {}    [{id}]",
                function.samples as f64 / 100.0,
                function.name
            )?;
            for &(callee, _) in &function.callees {
                writeln!(
                    output,
                    "                0.001    0.0      {}    [{callee}]",
                    program.functions[callee].name
                )?;
            }
            writeln!(output)?;
        }
        Ok(())
    })
}
