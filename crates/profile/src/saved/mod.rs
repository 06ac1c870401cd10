//! Callsight's JSON, the one stored format. `docs/json.md` describes it.
//!
//! Fields that hold a figure are in the first metric; `more` holds the same for the others.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Code, Module, Problem};

mod frames;
mod open;
mod save;
mod threads;

use frames::SavedFrame;
pub use open::Flaw;
use threads::SavedThread;

/// The version that is written, and the newest that opens.
pub const VERSION: u32 = 1;

/// A whole file.
#[derive(Serialize, Deserialize)]
pub struct Document {
    /// See [`VERSION`].
    pub version: u32,
    /// One per report or run.
    pub profiles: Vec<SavedProfile>,
}

/// One profile.
#[derive(Serialize, Deserialize)]
pub struct SavedProfile {
    format: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    unit: String,
    total: f64,
    /// The length of the recording in seconds. It is set exactly if samples have times in seconds.
    #[serde(default)]
    pub duration: Option<f64>,
    #[serde(default)]
    evidence: Option<EvidenceKind>,
    #[serde(default)]
    metrics: Vec<SavedMetric>,
    #[serde(default)]
    wall_clock: bool,
    #[serde(default)]
    threaded: bool,
    #[serde(default, skip_serializing_if = "is_false")]
    records_callers: bool,
    #[serde(default)]
    blind_spots: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    estimate: Option<crate::Estimate>,
    /// In the order of the profile's functions.
    pub functions: Vec<SavedFunction>,
    #[serde(default)]
    arcs: Vec<SavedArc>,
    #[serde(default)]
    threads: Vec<SavedThread>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    thread_kind: Option<crate::ThreadKind>,
    /// The code that saves the profile fills these in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<SavedLine>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    frames: Vec<SavedFrame>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    texts: Vec<String>,
    /// The modules of which more than the path is known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    modules: Vec<Module>,
    /// The MD5 sums of source files, by path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    checksums: BTreeMap<String, String>,
    /// Machine code is the user's program, so it is saved only on request.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub code: Vec<Code>,
    #[serde(default)]
    problems: Vec<Problem>,
    /// Findings are written for other tools. Callsight ignores them and works them out again.
    #[serde(skip_deserializing)]
    pub findings: Vec<SavedFinding>,
    /// For readers of the file, like the findings.
    #[serde(skip_deserializing)]
    pub headline: SavedHeadline,
    /// For readers of the file, like the findings.
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub phases: Vec<SavedPhase>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum EvidenceKind {
    Graph,
    Stacks,
}

#[derive(Serialize, Deserialize)]
struct SavedMetric {
    name: String,
    unit: String,
    sample_size: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    spread: Option<f64>,
    #[serde(default, skip_serializing_if = "is_false")]
    plain_weights: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stated_total: Option<f64>,
}

/// One function. The code that saves the profile fills in the computed figures, such as `total`.
#[derive(Serialize, Deserialize)]
pub struct SavedFunction {
    name: String,
    /// Self cost.
    #[serde(rename = "self")]
    pub own: Option<f64>,
    /// Cost with callees.
    pub total: Option<f64>,
    calls: Option<u64>,
    /// The least and the most that an estimated total can be.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
    /// The least, the mean and the most of its self cost among the threads of a graph.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub across_threads: Option<[f64; 3]>,
    /// Whether the total is an estimate.
    #[serde(skip_deserializing, skip_serializing_if = "is_false")]
    pub estimated: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cycle: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    more: Vec<f64>,
    /// Per metric, where the total comes from; empty if always from the arcs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    inclusive: Vec<crate::Inclusive>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    module: Option<String>,
    #[serde(default, skip_serializing_if = "is_false")]
    unknown: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    under: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct SavedArc {
    caller: u32,
    callee: u32,
    calls: Option<u64>,
    /// The arc's inclusive cost per metric, where it was measured.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    costs: Vec<f64>,
}

/// One source line, as part of one function.
#[derive(Serialize, Deserialize)]
pub struct SavedLine {
    /// A position in `functions`.
    pub function: u32,
    /// The path of the file.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Self cost.
    #[serde(rename = "self")]
    pub own: f64,
    /// Its cost with the calls that it makes, if the profile knows call sites.
    #[serde(skip_deserializing)]
    pub total: Option<f64>,
    /// Self cost in the second and later metrics.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub more: Vec<f64>,
    /// The inlined function that it was written in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inlined: Option<String>,
    /// For a graph, each function that it calls, with the cost of those calls in each metric.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<(u32, Vec<f64>)>,
}

/// Something that a user should know about the figures.
#[derive(Serialize)]
pub struct SavedFinding {
    /// Such as `few-samples`.
    pub kind: String,
    /// A position in `functions`.
    pub function: Option<u32>,
    /// The text of the finding, with its evidence and what to do next.
    pub message: String,
}

/// The sentence that says where the cost goes.
#[derive(Default, Serialize)]
pub struct SavedHeadline {
    /// The hottest function, as a position in `functions`.
    pub function: Option<u32>,
    /// The caller that causes most of its cost, if the profile can tell.
    pub caller: Option<u32>,
    /// The sentence.
    pub message: String,
}

/// A stretch of the recording that one function stands for.
#[derive(Serialize)]
pub struct SavedPhase {
    /// Its start, counted from the first sample.
    pub from: f64,
    /// Its end.
    pub to: f64,
    /// A position in `functions`.
    pub function: u32,
}

fn is_false(flag: &bool) -> bool {
    !flag
}
