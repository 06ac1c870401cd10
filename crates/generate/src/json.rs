//! V8's and speedscope's JSON. No made-up name needs escaping.

use std::io::{self, Write};

use fastrand::Rng;

use crate::output::Output;
use crate::sampler::Sampler;
use crate::tree::Tree;

pub fn write_cpuprofile(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    const BYTES_PER_NODE: usize = 205;
    const BYTES_PER_SAMPLE: usize = 11;
    let sampler = Sampler::for_file_of(output.wanted, random);
    let (mut tree, mut samples) = (Tree::new(), Vec::new());
    while tree.nodes.len() * BYTES_PER_NODE + samples.len() * BYTES_PER_SAMPLE < output.wanted
        || samples.is_empty()
    {
        // Most samples repeat an earlier stack, often the previous one.
        let node = match (samples.last(), random.u8(..64)) {
            (None, _) | (_, 0) => tree.add(&sampler.stack(random), 0),
            (Some(&last), 1..32) => last,
            _ => samples[random.u64(..samples.len() as u64) as usize],
        };
        tree.nodes[node].own += 1;
        samples.push(node);
    }
    write!(output, r#"{{"nodes":["#)?;
    for (id, node) in tree.nodes.iter().enumerate() {
        let (function, line) = (&sampler.functions[node.function], node.function);
        let (comma, name) = if id == 0 { ("", "(root)") } else { (",", &*function.name) };
        write!(
            output,
            r#"{comma}{{"id":{},"callFrame":{{"functionName":"{name}","scriptId":"7","#,
            id + 1
        )?;
        write!(
            output,
            r#""url":"file:///srv/{}.js","lineNumber":{line},"columnNumber":4}},"#,
            function.module
        )?;
        write!(output, r#""hitCount":{},"children":["#, node.own)?;
        output.join(node.children.iter().map(|child| child + 1), ",")?;
        write!(output, "]}}")?;
    }
    let deltas: Vec<_> = samples.iter().map(|_| random.u64(1020..1180)).collect();
    write!(
        output,
        r#"],"startTime":0,"endTime":{},"samples":["#,
        deltas.iter().sum::<u64>() + 1100
    )?;
    output.join(samples.iter().map(|node| node + 1), ",")?;
    write!(output, r#"],"timeDeltas":["#)?;
    output.join(deltas, ",")?;
    writeln!(output, "]}}")
}

pub fn write_speedscope(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    let sampler = Sampler::for_file_of(output.wanted, random);
    write!(
        output,
        r#"{{"$schema":"https://www.speedscope.app/file-format-schema.json","shared":{{"frames":["#
    )?;
    let frames = sampler.functions.iter();
    output.join(
        frames.map(|frame| format!(r#"{{"name":"{}","file":"{}.cc"}}"#, frame.name, frame.module)),
        ",",
    )?;
    write!(
        output,
        r#"]}},"profiles":[{{"type":"sampled","name":"demo","unit":"milliseconds","samples":["#
    )?;
    let mut samples = 0;
    while output.written + 3 * samples < output.wanted || samples == 0 {
        write!(output, "{}[", if samples == 0 { "" } else { "," })?;
        output.join(sampler.stack(random), ",")?;
        write!(output, "]")?;
        samples += 1;
    }
    write!(output, r#"],"startValue":0,"endValue":{},"weights":["#, samples * 10)?;
    output.join(std::iter::repeat_n(10, samples), ",")?;
    writeln!(output, "]}}]}}")
}
