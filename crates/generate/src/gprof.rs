//! The report of `gprof -b`.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::ops::Range;

use fastrand::Rng;

use crate::output::Output;
use crate::program::Program;

const SECONDS_PER_SAMPLE: f64 = 0.01;
const RULE: &str = "-----------------------------------------------";

pub fn write(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    Program::write_fitted(output, random, write_report)
}

pub fn write_report(program: &Program, output: &mut Output) -> io::Result<()> {
    let report = Report::new(program);
    report.write_flat_profile(output)?;
    writeln!(output, "\x0c\n\t\t\tCall graph\n\n")?;
    let (seconds, percent) = (report.seconds, 100.0 * SECONDS_PER_SAMPLE / report.seconds);
    writeln!(
        output,
        "granularity: each sample hit covers 4 byte(s) for {percent:.2}% of {seconds:.2} seconds\n"
    )?;
    writeln!(output, "index % time    self  children    called     name")?;
    for (index, entry) in (1..).zip(&report.entries) {
        match entry {
            Entry::Function(id) => report.write_function(*id, index, output)?,
            Entry::Cycle(group, number) => report.write_cycle(group, *number, index, output)?,
        }
        writeln!(output, "{RULE}")?;
    }
    writeln!(output, "\x0c\nIndex by function name\n")?;
    for row in report.labels.chunks(3) {
        for (name, index) in row.iter().filter_map(|label| label.rsplit_once(' ')) {
            write!(output, "{index:>6} {:21}", name.split(" <cycle").next().unwrap_or(name))?;
        }
        writeln!(output)?;
    }
    Ok(())
}

enum Entry {
    Function(usize),
    Cycle(Range<usize>, usize),
}

#[derive(Clone, Copy, Default)]
struct Times {
    own: f64,
    children: f64,
}

/// A program with its times worked out as gprof would.
struct Report<'a> {
    program: &'a Program,
    seconds: f64,
    /// The self and children times of each function.
    times: Vec<Times>,
    labels: Vec<String>,
    /// Each group's times and the calls into it, stored at the index of its first function.
    groups: Vec<(Times, u64)>,
    /// The entries of the call graph, most expensive first.
    entries: Vec<Entry>,
}

impl<'a> Report<'a> {
    fn new(program: &'a Program) -> Self {
        let functions = &program.functions;
        let own = functions.iter().map(|function| function.samples as f64 * SECONDS_PER_SAMPLE);
        let mut times: Vec<_> = own.map(|own| Times { own, children: 0.0 }).collect();
        let mut groups = vec![(Times::default(), 0); functions.len()];
        for group in program.groups().rev() {
            let members = &times[group.clone()];
            let own = members.iter().map(|member| member.own).sum();
            let children = members.iter().map(|member| member.children).sum();
            let all_calls = program.entries(group).map(|entry| entry.2).sum();
            groups[group.start] = (Times { own, children }, all_calls);
            for (caller, _, calls) in program.entries(group) {
                times[caller].children += (own + children) * calls as f64 / all_calls as f64;
            }
        }
        let mut labels: Vec<_> = functions
            .iter()
            .map(|function| format!("{}{}", function.name, function.parameters))
            .collect();
        let mut entries = Vec::new();
        for (number, group) in (1..).zip(program.groups().filter(|group| group.len() > 1)) {
            group.clone().for_each(|member| labels[member] += &format!(" <cycle {number}>"));
            entries.push(Entry::Cycle(group.clone(), number));
        }
        entries.extend((0..functions.len()).map(Entry::Function));
        entries.sort_by_cached_key(|entry| {
            let Times { own, children } = match entry {
                Entry::Function(id) => times[*id],
                Entry::Cycle(group, _) => groups[group.start].0,
            };
            Reverse((own + children).to_bits())
        });
        for (index, entry) in (1..).zip(&entries) {
            if let Entry::Function(id) = entry {
                labels[*id] += &format!(" [{index}]");
            }
        }
        let seconds = times.iter().map(|times| times.own).sum();
        Self { program, seconds, times, labels, groups, entries }
    }

    fn write_flat_profile(&self, output: &mut Output) -> io::Result<()> {
        writeln!(output, "Flat profile:\n\nEach sample counts as {SECONDS_PER_SAMPLE} seconds.")?;
        writeln!(output, "  %   cumulative   self              self     total")?;
        writeln!(output, " time   seconds   seconds    calls   s/call   s/call  name")?;
        let mut rows: Vec<_> = self.program.functions.iter().zip(&self.times).collect();
        rows.sort_by_key(|(function, _)| Reverse(function.samples));
        let mut so_far = 0.0;
        for (function, Times { own, children }) in rows {
            so_far += own;
            write!(output, "{:6.2} {so_far:9.2} {own:8.2} ", 100.0 * own / self.seconds)?;
            match function.calls() as f64 {
                0.0 => write!(output, "{:26}", "")?,
                calls => write!(
                    output,
                    "{calls:8} {:8.2} {:8.2}",
                    own / calls,
                    (own + children) / calls
                )?,
            }
            writeln!(output, "  {}{}", function.name, function.parameters)?;
        }
        Ok(())
    }

    fn write_function(&self, id: usize, index: usize, output: &mut Output) -> io::Result<()> {
        let function = &self.program.functions[id];
        let recursion = (function.recursive_calls > 0).then_some((id, function.recursive_calls));
        if function.callers.is_empty() {
            writeln!(output, "{:49}<spontaneous>", "")?;
        }
        for (caller, calls) in recursion.iter().chain(&function.callers) {
            self.write_arc(*caller, id, *calls, *caller, output)?;
        }
        self.write_figures(
            index,
            self.times[id],
            [function.calls(), function.recursive_calls],
            output,
        )?;
        writeln!(output, "{}", self.labels[id])?;
        for (callee, calls) in function.callees.iter().chain(&recursion) {
            self.write_arc(id, *callee, *calls, *callee, output)?;
        }
        Ok(())
    }

    fn write_cycle(
        &self,
        group: &Range<usize>,
        number: usize,
        index: usize,
        output: &mut Output,
    ) -> io::Result<()> {
        let calls = |member: usize| self.program.functions[member].calls();
        let (times, from_outside) = self.groups[group.start];
        let within = group.clone().map(calls).sum::<u64>() - from_outside;
        self.write_figures(index, times, [from_outside, within], output)?;
        writeln!(output, "<cycle {number} as a whole> [{index}]")?;
        group.clone().try_for_each(|member| {
            let (Times { own, children }, label) = (self.times[member], &self.labels[member]);
            writeln!(output, "{own:20.2} {children:7.2} {:7}{:13}{label}", calls(member), "")
        })
    }

    /// Writes the figures of a primary line: `[5]     40.7    0.00    0.16    5000+15000   `.
    fn write_figures(
        &self,
        index: usize,
        Times { own, children }: Times,
        calls: [u64; 2],
        output: &mut Output,
    ) -> io::Result<()> {
        let percent = 100.0 * (own + children) / self.seconds;
        write!(output, "{:6.6} {percent:5.1} {own:7.2} {children:7.2} ", format!("[{index}]"))?;
        match calls {
            [0, _] => write!(output, "{:16}", ""),
            [calls, 0] => write!(output, "{calls:7}{:9}", ""),
            [calls, recursive] => write!(output, "{calls:7}+{recursive:<7} "),
        }
    }

    /// Writes a caller or callee line: `0.22    0.00   20000/35000       settle [3]`. An arc inside
    /// a cycle has only its count.
    fn write_arc(
        &self,
        caller: usize,
        callee: usize,
        calls: u64,
        named: usize,
        output: &mut Output,
    ) -> io::Result<()> {
        let (group, label) = (&self.program.functions[callee].group, &self.labels[named]);
        if group.contains(&caller) {
            return writeln!(output, "{calls:36}{:13}{label}", "");
        }
        let (times, all_calls) = self.groups[group.start];
        let [own, children] =
            [times.own, times.children].map(|time| time * calls as f64 / all_calls as f64);
        writeln!(output, "{own:20.2} {children:7.2} {calls:7}/{all_calls:<7}     {label}")
    }
}
