//! Folded stacks: `main;solve;step 42`.

use callsight_profile::{Evidence, FunctionsBuilder, Metric, Profile, StacksBuilder};

use crate::Error;
use crate::lines::Lines;
use crate::unread::Unread;

pub(crate) fn claims(head: &[u8]) -> bool {
    let first = head.split(|&byte| byte == b'\n').next().unwrap_or(head);
    row(first).is_some_and(|(stack, _)| stack.contains(&b';'))
}

pub(crate) fn read(lines: &mut Lines) -> Result<Vec<Profile>, Error> {
    let mut functions = FunctionsBuilder::default();
    let mut stacks = StacksBuilder::new(1);
    let mut unread = Unread::default();
    let thread = stacks.thread("")?;
    while let Some(line) = lines.next()? {
        let Some((stack, samples)) = row(line) else {
            unread.note(lines.number());
            continue;
        };
        let mut at = thread;
        for name in stack.split(|&byte| byte == b';') {
            at = stacks.child(at, functions.intern(name)?)?;
        }
        stacks.add(at, 0, samples as f64);
    }
    let evidence = Evidence::Stacks(stacks.finish()?);
    let mut profile = Profile::new("folded", vec![Metric::samples()], functions.finish(), evidence);
    profile.problems.extend(unread.into_problem());
    Ok(vec![profile])
}

fn row(line: &[u8]) -> Option<(&[u8], u64)> {
    let line = line.trim_ascii_end();
    let space = memchr::memrchr(b' ', line)?;
    Some((&line[..space], str::from_utf8(&line[space + 1..]).ok()?.parse().ok()?))
}
