//! Builds stacks from an indented tree whose rows state totals.

use callsight_profile::{Cursor, Limit, Marks, Metric, Problem, Profile};

use super::samples::{Samples, StackFrame};
use crate::io::Unread;

/// A row whose callees may still follow.
struct Open {
    column: u32,
    at: Cursor,
    /// Its total, less those of its callees so far.
    own: f64,
    /// How far below zero rounding can take that.
    slack: f64,
}

#[derive(Default)]
pub struct Outline {
    pub samples: Samples,
    pub unread: Unread,
    /// By how much a printed figure can be off.
    pub rounding: f64,
    /// Whether the last row has a mark in its indentation that promises a later row.
    pub expects_more: bool,
    open: Vec<Open>,
    is_overfull: bool,
}

impl Outline {
    pub fn is_open(&self) -> bool {
        !self.open.is_empty()
    }

    /// Starts the tree of a thread.
    pub fn start_thread(
        &mut self,
        name: &[u8],
        number: Option<u64>,
        total: f64,
    ) -> Result<(), Limit> {
        self.close_from(0);
        let at = self.samples.thread(name, number)?;
        self.open.push(Open { column: 0, at, own: total, slack: self.rounding });
        Ok(())
    }

    /// Adds a row under the nearest one that is indented less, or under a thread of its own if there is none.
    pub fn add(&mut self, column: u32, frame: &StackFrame, total: f64) -> Result<(), Limit> {
        if !self.is_open() {
            self.start_thread(b"", None, 0.0)?;
            self.open[0].slack = f64::INFINITY;
        }
        self.close_from(column + 1);
        let parent = self.open.len() - 1;
        let parent = &mut self.open[parent];
        (parent.own, parent.slack) = (parent.own - total, parent.slack + self.rounding);
        let at = self.samples.child(parent.at, frame)?;
        self.open.push(Open { column: column + 1, at, own: total, slack: self.rounding });
        Ok(())
    }

    fn close_from(&mut self, column: u32) {
        while let Some(Open { at, own, slack, .. }) = self.open.pop_if(|open| open.column >= column)
        {
            self.is_overfull |= own < -slack;
            self.samples.stacks.add(at, 0, if own > self.rounding { own } else { 0.0 });
        }
    }

    pub fn finish(
        mut self,
        format: &str,
        metric: Metric,
        last_line: u64,
    ) -> Result<Profile, Limit> {
        // What looks like the self cost of the last rows may belong to callees that are missing.
        for open in
            self.open.iter().skip(1).filter(|open| self.expects_more && open.own > self.rounding)
        {
            self.samples.stacks.mark(open.at, Marks::PRUNED);
        }
        self.close_from(0);
        let mut profile = self.samples.into_profile(format, metric)?;
        profile.problems.extend(
            self.expects_more.then(|| Problem::CutOff { line: last_line, part: "the tree".into() }),
        );
        if self.is_overfull {
            profile.problems.push(Problem::Missing("Some callees add up to more than their caller, so lines are missing or have lost their \
                indentation. Open the profiler's unedited output.".into()));
        }
        profile.problems.extend(self.unread.into_problem());
        Ok(profile)
    }
}
