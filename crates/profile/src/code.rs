//! Machine code, which is kept so that its instructions can be shown with their costs.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::FunctionId;

/// A stretch of one function's machine code. Offsets count from its first byte.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Code {
    /// The function.
    pub function: FunctionId,
    /// Such as `x86-64`.
    pub instruction_set: String,
    /// The address that it was linked for, which is also what [`crate::Frame::address`] holds.
    pub address: u64,
    /// The instructions.
    pub bytes: Vec<u8>,
    /// The paths of its source files.
    pub files: Vec<String>,
    /// In rising order, the offsets that come from each line, a position in `files`, and the line.
    pub lines: Vec<(Range<u32>, u32, u32)>,
    /// In rising order, the offset at which each direct call ends, and the name of its callee.
    pub calls: Vec<(u32, String)>,
    /// The self cost in ranges of offsets, for a profile that has no frames to give it.
    pub costs: Vec<(Range<u32>, f64)>,
}
