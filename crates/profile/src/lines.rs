//! Cost per source line.

use serde::{Deserialize, Serialize};

use crate::{FunctionId, PlaceId};

/// A source line, as part of one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Line {
    /// The function whose self cost includes this line.
    pub function: FunctionId,
    /// The file that holds the line.
    pub file: PlaceId,
    /// Counted from 1; 0 if not known.
    pub number: u32,
    /// The function that the line was written in, if that was inlined into `function`.
    pub inlined: Option<PlaceId>,
}

/// Self cost by line, in any order. A line may appear more than once; its costs then add.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LineCosts {
    /// The lines.
    pub lines: Vec<Line>,
    /// Per metric, then per line. Empty if there are no lines.
    pub costs: Vec<Vec<f64>>,
}
