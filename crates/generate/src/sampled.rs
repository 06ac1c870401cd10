//! Folded stacks and the text of `perf script`.

use std::collections::HashMap;
use std::io::{self, Write};

use fastrand::Rng;

use crate::output::Output;
use crate::sampler::{Sampler, address};

pub fn write_folded(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    let sampler = Sampler::for_file_of(output.wanted, random);
    let (mut counts, mut bytes) = (HashMap::<_, u64>::new(), 0);
    while bytes < output.wanted {
        let line_length =
            |stack: &[usize]| stack.iter().map(|&id| sampler.name(id).len() + 1).sum::<usize>();
        let entry = counts.entry(sampler.stack(random));
        *entry.or_insert_with_key(|stack| {
            bytes += line_length(stack) + 2;
            0
        }) += 1;
    }
    let mut lines: Vec<_> = counts
        .into_iter()
        .map(|(stack, count)| {
            let names: Vec<_> = stack.iter().map(|&id| sampler.name(id)).collect();
            format!("{} {count}\n", names.join(";"))
        })
        .collect();
    lines.sort_unstable();
    output.join(lines, "")
}

pub fn write_perf(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    const PERIOD_NANOSECONDS: u64 = 500_000;
    let sampler = Sampler::for_file_of(output.wanted, random);
    let frames: Vec<_> = sampler
        .functions
        .iter()
        .enumerate()
        .map(|(id, function)| {
            let ((address, offset), name, module) = (address(id), &function.name, function.module);
            format!("\t{address:16x} {name}+{offset:#x} (/usr/lib/lib{module}.so)\n")
        })
        .collect();
    let mut seconds = 86_400.0;
    while output.has_room() {
        seconds += PERIOD_NANOSECONDS as f64 / 1e9;
        writeln!(
            output,
            "demo {} {seconds:12.6}: {PERIOD_NANOSECONDS:10} cpu-clock: ",
            random.u32(31_200..31_204)
        )?;
        output.join(sampler.stack(random).iter().rev().map(|&id| &frames[id]), "")?;
        writeln!(output)?;
    }
    Ok(())
}
