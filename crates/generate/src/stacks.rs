//! The tools that print one stack after another.

use std::io::{self, Write};

use fastrand::Rng;

use crate::output::Output;
use crate::program::Function;
use crate::sampler::{Sampler, address};

/// Writes `start` for each of 16 threads in turn, a `frame` for each depth and function, and `end`.
fn write_dumps(
    output: &mut Output,
    random: &mut Rng,
    start: fn(u32) -> String,
    frame: fn(usize, usize, &Function) -> String,
    end: fn(&mut Rng) -> String,
) -> io::Result<()> {
    let sampler = Sampler::for_file_of(output.wanted, random);
    while output.has_room() {
        for thread in 1..=16 {
            let stack = sampler.stack(random);
            let frames = stack
                .iter()
                .rev()
                .enumerate()
                .map(|(depth, &id)| frame(depth, id, &sampler.functions[id]));
            write!(output, "{}{}{}", start(thread), frames.collect::<String>(), end(random))?;
        }
    }
    Ok(())
}

pub fn write_lldb(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    write_dumps(
        output,
        random,
        |thread| format!("  thread #{thread}, name = 'demo'\n"),
        |depth, id, function| {
            format!(
                "    frame #{depth}: {:#018x} demo`{}(this=0x7f3a10) at {}.cc:{}:9\n",
                address(id).0,
                function.name,
                function.module,
                address(id).1 + 1
            )
        },
        |_| String::new(),
    )
}

pub fn write_jstack(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    write_dumps(
        output,
        random,
        |thread| {
            format!(
                "\"pool-{thread}\" #{thread} prio=5 tid=0x7f{thread:02x} nid=0x1c{thread:02x} runnable\n   java.lang.Thread.State: RUNNABLE\n"
            )
        },
        |_, id, function| {
            format!(
                "\tat demo.{0}.Job.step{id}({0}.java:{1})\n",
                function.module,
                address(id).1 + 1
            )
        },
        |_| "\n".to_owned(),
    )
}

pub fn write_bpftrace(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    write_dumps(
        output,
        random,
        |_| "@[\n".to_owned(),
        |_, id, function| format!("    {}+{}\n", function.name, address(id).1),
        |random| format!("]: {}\n", random.u8(1..)),
    )
}

pub fn write_austin(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    let sampler = Sampler::for_file_of(output.wanted, random);
    writeln!(output, "# austin: 3.7.0\n# interval: 1000\n# mode: wall\n")?;
    while output.has_room() {
        write!(output, "P7;T0:{};", random.u8(7..11))?;
        let frame = |id: usize| {
            format!("/srv/{}.py:step_{id}:{}", sampler.functions[id].module, address(id).1 + 1)
        };
        output.join(sampler.stack(random).into_iter().map(frame), ";")?;
        writeln!(output, " {}", random.u32(1000..1100))?;
    }
    Ok(())
}

pub fn write_trace(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    let (sampler, mut time) = (Sampler::for_file_of(output.wanted, random), 0);
    write!(
        output,
        r#"{{"traceEvents":[{{"name":"thread_name","ph":"M","pid":1,"tid":1,"args":{{"name":"demo"}}}}"#
    )?;
    while output.has_room() {
        let (stack, thread) = (sampler.stack(random), random.u8(1..5));
        for (depth, &id) in stack.iter().enumerate().rev() {
            let (start, duration) = (time + depth, 2 * (stack.len() - depth));
            write!(
                output,
                r#",{{"name":"{}","cat":"app","ph":"X","pid":1,"tid":{thread},"ts":{start},"dur":{duration}}}"#,
                sampler.name(id)
            )?;
        }
        time += 2 * stack.len() + 1;
    }
    writeln!(output, "]}}")
}

pub fn write_gperftools(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    let sampler = Sampler::for_file_of(output.wanted, random);
    let words = |output: &mut Output, words: &[usize]| {
        words.iter().try_for_each(|&word| output.write_all(&(word as u64).to_le_bytes()))
    };
    words(output, &[0, 3, 0, 10_000, 0])?;
    while output.has_room() {
        let stack: Vec<_> =
            sampler.stack(random).into_iter().rev().map(|id| address(id).0).collect();
        words(output, &[&[1, stack.len()], &stack[..]].concat())?;
    }
    words(output, &[0, 1, 0])?;
    writeln!(output, "00400000-7fff0000 r-xp 00000000 00:00 7 /srv/demo")
}
