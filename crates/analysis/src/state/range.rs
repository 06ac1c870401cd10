//! A range of time in a recording.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Seconds from the first sample or, in a recording without a clock, samples from 0. It is written
/// `1.5..4`, and either end may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimeRange {
    /// The start, which is included.
    pub from: f64,
    /// The end, which is excluded. It is infinite for the rest of the recording.
    pub to: f64,
}

impl TimeRange {
    /// All of any recording.
    pub const WHOLE: Self = Self { from: 0.0, to: f64::INFINITY };
}

impl FromStr for TimeRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "write it as FROM..TO, such as 1.5..4, with numbers from 0 up";
        let end = |text: &str, default: f64| match text.trim() {
            "" => Ok(default),
            number => {
                number.parse().ok().filter(|end| (0.0..f64::INFINITY).contains(end)).ok_or(FORM)
            }
        };
        let (from, to) = text.split_once("..").ok_or(FORM)?;
        let range = Self { from: end(from, Self::WHOLE.from)?, to: end(to, Self::WHOLE.to)? };
        if range.from < range.to { Ok(range) } else { Err("its end must come after its start") }
    }
}

impl fmt::Display for TimeRange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}..", self.from)?;
        if self.to.is_finite() { write!(out, "{}", self.to) } else { Ok(()) }
    }
}
