//! One report or run.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Code, Functions, Graph, LineCosts, Metric, PlaceId, Source, Stacks};

/// What was measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Evidence {
    /// Caller-callee pairs.
    Graph(Graph),
    /// Whole paths.
    Stacks(Stacks),
}

/// Something that a reader could not get from the file. Lines are counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Problem {
    /// The input ends early.
    CutOff {
        /// The last line read.
        line: u64,
        /// The part in which it ends, such as `the call graph`.
        part: String,
    },
    /// Lines that look like data could not be read.
    Unread {
        /// How many.
        count: u64,
        /// The numbers of the first few.
        lines: Vec<u64>,
    },
    /// A binary or packed file ends early. A whole sentence that says so, and what to do.
    EndsEarly(String),
    /// The profiler could not keep up, and dropped samples.
    Lost {
        /// How many it dropped.
        lost: u64,
        /// How many it kept.
        kept: u64,
    },
    /// The program is newer than its run. Whole sentences that say so.
    Outdated(String),
    /// Something else is missing. A whole sentence that says what, and what to do.
    Missing(String),
}

impl Problem {
    /// Whether the end of the recording is lost, so that its total is too low.
    pub fn is_cut_off(&self) -> bool {
        matches!(self, Self::CutOff { .. } | Self::EndsEarly(_))
    }
}

/// What a thread is called, in a graph or in stacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThreadName<'a> {
    /// The name as the file gives it. It may be empty.
    pub name: &'a str,
    /// The number that the profiler gave it.
    pub id: Option<u64>,
}

/// One report or run. A file can hold several.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The profiler that made it.
    pub source: Source,
    /// What the file calls this run, if anything.
    pub title: Option<String>,
    /// What was measured. There is at least one metric, and the first is the default.
    pub metrics: Vec<Metric>,
    /// The functions that the evidence refers to.
    pub functions: Functions,
    /// The measurements.
    pub evidence: Evidence,
    /// Cost by source line, unless frames give it.
    pub lines: LineCosts,
    /// The machine code of the functions, if the profile was read with their binaries.
    pub code: Arc<[Code]>,
    /// What could not be read.
    pub problems: Vec<Problem>,
}

impl Profile {
    /// A profile with nothing but its measurements.
    pub fn new(
        source: Source,
        metrics: Vec<Metric>,
        functions: Functions,
        evidence: Evidence,
    ) -> Self {
        Self {
            source,
            title: None,
            metrics,
            functions,
            evidence,
            lines: LineCosts::default(),
            code: Arc::default(),
            problems: Vec::new(),
        }
    }

    /// A copy that has other measurements of the same functions.
    #[must_use]
    pub fn with_evidence(&self, evidence: Evidence) -> Self {
        Self {
            title: self.title.clone(),
            lines: self.lines.clone(),
            code: self.code.clone(),
            problems: self.problems.clone(),
            ..Self::new(self.source.clone(), self.metrics.clone(), self.functions.clone(), evidence)
        }
    }

    /// The graph, if that is the evidence.
    pub fn graph(&self) -> Option<&Graph> {
        match &self.evidence {
            Evidence::Graph(graph) => Some(graph),
            Evidence::Stacks(_) => None,
        }
    }

    /// The stacks, if they are the evidence.
    pub fn stacks(&self) -> Option<&Stacks> {
        match &self.evidence {
            Evidence::Graph(_) => None,
            Evidence::Stacks(stacks) => Some(stacks),
        }
    }

    /// The threads that can be chosen among.
    pub fn threads(&self) -> Vec<ThreadName<'_>> {
        match &self.evidence {
            Evidence::Graph(graph) => graph
                .threads
                .iter()
                .map(|thread| ThreadName { name: &thread.name, id: thread.id })
                .collect(),
            Evidence::Stacks(stacks) => stacks.thread_names(),
        }
    }

    /// Whether it has costs by source line.
    pub fn has_lines(&self) -> bool {
        !self.lines.is_empty() || self.stacks().is_some_and(Stacks::has_lines)
    }

    /// Whether some of its lines were inlined into other functions.
    pub fn has_inlining(&self) -> bool {
        !self.functions.inlinings.is_empty()
            || self.lines.places().any(|line| line.inlined.is_some())
    }

    /// The paths of the files that it has lines in, each with its checksum if that is known.
    pub fn source_files(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let frames = self.stacks().into_iter().flat_map(|stacks| &stacks.placed);
        let of_frames = frames.flat_map(|&frame| self.functions.lines_of(frame));
        let mut is_listed = Vec::new();
        let is_new = move |file: &PlaceId| {
            is_listed.resize(is_listed.len().max(file.0 as usize + 1), false);
            !std::mem::replace(&mut is_listed[file.0 as usize], true)
        };
        let files = self.lines.places().chain(of_frames).map(|line| line.file);
        let paths = files.filter(is_new).map(|file| self.functions.place(file));
        paths.map(|path| (path, self.functions.checksums.get(path).map(String::as_str)))
    }

    /// The whole cost in one metric.
    pub fn total(&self, metric: usize) -> f64 {
        match &self.evidence {
            Evidence::Graph(graph) => graph.costs[metric].total(),
            Evidence::Stacks(stacks) => (0..stacks.threads.len())
                .fold(0.0, |sum, thread| sum + stacks.thread_total(thread, metric)),
        }
    }
}
