//! Folded stacks: a line per stack, outermost frame first.

use callsight_profile::{
    Cursor, Evidence, FunctionId, FunctionsBuilder, HotLoop, Limit, Metric, Problem, Profile,
    StacksBuilder, common_prefix,
};

use super::shared::{Followers, UNKNOWN, plain_metric, trimmed_lines};
use crate::Error;
use crate::formats::source_of;
use crate::io::Lines;
use crate::io::Unread;
use crate::io::decimal;
use crate::pasted::copying::HEAD;
use crate::pasted::ends_in_columns;

#[inline(never)]
pub(super) fn claims(head: &[u8]) -> bool {
    let mut lines = Vec::new();
    let filled = trimmed_lines(head).filter(|line| !is_blank_or_comment(line));
    filled.hot_for_each(|line| lines.push((line[0], row(line).map(|(stack, _)| stack))));
    let others =
        |lines: &[(u8, Option<&[u8]>)]| lines.iter().filter(|line| line.1.is_none()).count();
    let rows = lines.len() - others(&lines);
    let Some(first) =
        lines.iter().position(|(_, stack)| stack.is_some_and(|stack| stack.contains(&b';')))
    else {
        // No line has a `;`. One-frame stacks look like any list, so every line must be one.
        let is_plain_row = |&(start, name): &(u8, Option<&[u8]>)| {
            !start.is_ascii_whitespace()
                && start != b'#'
                && name.is_some_and(|name| rows > 2 || !name.contains(&b' '))
        };
        return rows > 0 && lines.iter().all(is_plain_row);
    };
    let (chatter, later) = (others(&lines[..first]), others(&lines[first..]));
    later <= rows / 2 + usize::from(first == 0) && chatter <= 10 * rows.max(1)
}

fn is_blank_or_comment(line: &[u8]) -> bool {
    line.is_empty() || line.starts_with(b"# ") || line.starts_with(b"#") && row(line).is_none()
}

/// Splits `main;solve;step 42` into the stack and its count.
#[inline]
fn row(line: &[u8]) -> Option<(&[u8], f64)> {
    let space = line.iter().rposition(|&byte| byte == b' ' || byte == b'\t')?;
    let count = decimal(&line[space + 1..]).filter(|count| count.is_sign_positive())?;
    Some((line[..space].trim_ascii(), count)).filter(|(stack, _)| !ends_in_columns(stack))
}

/// Whether rows have a count before and a count after, as `difffolded.pl` writes:
/// `main;step 42 57`.
fn has_two_counts(head: &[u8]) -> bool {
    let mut stacks = trimmed_lines(head).filter(|line| !is_blank_or_comment(line)).filter_map(row);
    let mut seen = 0;
    stacks.all(|(stack, _)| {
        seen += 1;
        row(stack).is_some()
    }) && seen > 1
}

pub(super) fn read(lines: &mut Lines) -> Result<Vec<Profile>, Error> {
    let two_counts = has_two_counts(lines.peek_lines(HEAD)?);
    let names: &[&str] = if two_counts { &[" after", " before"] } else { &[""] };
    let mut tree = Tree::new(names.len())?;
    let (mut unread, mut cut_off) = (Unread::default(), false);
    let mut any_row = false;
    while let Some((line, ended)) = lines.next_with_ending()? {
        let line = line.trim_ascii_end();
        if is_blank_or_comment(line) {
            continue;
        }
        let counted = row(line).and_then(|(stack, count)| match two_counts {
            true => row(stack).map(|(stack, before)| (stack, [count, before])),
            false => Some((stack, [count, 0.0])),
        });
        match counted {
            Some((stack, counts)) => {
                let leaf = tree.leaf(stack)?;
                (0..names.len()).for_each(|metric| tree.stacks.add(leaf, metric, counts[metric]));
                any_row = true;
            }
            // Other output before the first stack is not reported as unread.
            None if !any_row && !line.contains(&b';') => {}
            None if ended => unread.note(lines.number()),
            None => cut_off = true,
        }
    }
    if !any_row {
        return Err(Error::Unknown);
    }
    let stacks = tree.stacks.finish()?;
    let plain = plain_metric(stacks.own.iter().flat_map(|own| own.iter().copied()));
    let metric = |ending: &&str| Metric { name: [&plain.name, *ending].concat(), ..plain.clone() };
    let evidence = Evidence::Stacks(stacks);
    let metrics = names.iter().map(metric).collect();
    let mut profile = Profile::new(source_of("folded"), metrics, tree.functions.finish(), evidence);
    profile.problems.extend(unread.into_problem());
    if cut_off {
        profile.problems.push(Problem::CutOff { line: lines.number(), part: "a stack".into() });
    }
    Ok(vec![profile])
}

/// Builds the stack tree. Lines are usually sorted, so it reuses the frames that a stack shares
/// with the previous one.
struct Tree {
    functions: FunctionsBuilder,
    stacks: StacksBuilder,
    thread: Cursor,
    callees: Followers,
    /// The last stack, with a `;` after each frame.
    previous: Vec<u8>,
    /// The frames of `previous`, each with the position at which its name ends.
    path: Vec<(usize, FunctionId, Cursor)>,
}

impl Tree {
    fn new(metrics: usize) -> Result<Self, Limit> {
        let mut stacks = StacksBuilder::new(metrics);
        let thread = stacks.thread("")?;
        let (functions, callees, previous, path) = Default::default();
        Ok(Self { functions, stacks, thread, callees, previous, path })
    }

    /// Adds the frames of `stack`, and returns the innermost one.
    #[inline(never)]
    fn leaf(&mut self, stack: &[u8]) -> Result<Cursor, Limit> {
        let shared = common_prefix(&self.previous, stack);
        self.previous.truncate(shared);
        self.previous.extend_from_slice(&stack[shared..]);
        self.previous.push(b';');
        self.path.truncate(self.path.partition_point(|&(end, ..)| end < shared));
        let (mut start, mut caller, mut at) = match self.path.last() {
            Some(&(end, function, at)) => (end + 1, Some(function), at),
            None => (0, None, self.thread),
        };
        while start < stack.len() {
            let name_of = |id| self.functions.name_bytes(FunctionId(id));
            let guess = caller.and_then(|caller| {
                self.callees.guess(caller.0, &self.previous[start..], b';', name_of)
            });
            let (function, length) = match guess {
                Some((id, length)) => (FunctionId(id), length),
                None if stack[start] == b';' => {
                    start += 1;
                    continue;
                }
                None => self.new_callee(caller, &stack[start..])?,
            };
            if self.path.len() >= Limit::DEPTH {
                return Err(Limit::Depth);
            }
            (caller, at) = (Some(function), self.stacks.child(at, function)?);
            self.path.push((start + length, function, at));
            start += length + 1;
        }
        Ok(at)
    }

    /// The function of the frame that `text` starts with, and the length of its name.
    #[inline(never)]
    fn new_callee(
        &mut self,
        caller: Option<FunctionId>,
        text: &[u8],
    ) -> Result<(FunctionId, usize), Limit> {
        let name = &text[..memchr::memchr(b';', text).unwrap_or(text.len())];
        let function = match name {
            UNKNOWN | b"??" => self.functions.unknown(name, caller)?,
            _ => self.functions.intern(name)?,
        };
        if let Some(caller) = caller {
            self.callees.note(caller.0, function.0, name.len());
        }
        Ok((function, name.len()))
    }
}
