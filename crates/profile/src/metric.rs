//! What a profile measures.

use serde::{Deserialize, Serialize};

/// The unit of a metric's figures.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    /// Time. Readers convert other units of time to this one.
    Seconds,
    /// A number of samples.
    Samples,
    /// Percent of one thread, where the file states no sample count.
    Percent,
    /// Memory.
    Bytes,
    /// A count of what the string names, such as `cycles` or `Ir`.
    Count(String),
}

impl Unit {
    /// The name of the unit, as exports spell it.
    pub fn word(&self) -> &str {
        match self {
            Self::Seconds => "seconds",
            Self::Samples => "samples",
            Self::Percent => "percent",
            Self::Bytes => "bytes",
            Self::Count(word) => word,
        }
    }

    /// The inverse of [`Unit::word`].
    pub fn from_word(word: &str) -> Self {
        [Self::Seconds, Self::Samples, Self::Percent, Self::Bytes]
            .into_iter()
            .find(|unit| unit.word() == word)
            .unwrap_or_else(|| Self::Count(word.to_owned()))
    }
}

/// One measured quantity. Cost columns are parallel to [`crate::Profile::metrics`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    /// A short word for the metric switch: `time`, `samples`, `Ir`.
    pub name: String,
    /// The unit of its figures.
    pub unit: Unit,
    /// What one sample is worth in `unit`. `None` where figures are counted exactly or the
    /// period is not known; no sampling error is shown then.
    pub sample_size: Option<f64>,
}

impl Metric {
    /// Time in seconds, sampled every `period` seconds.
    pub fn time(period: Option<f64>) -> Self {
        Self { name: "time".to_owned(), unit: Unit::Seconds, sample_size: period }
    }

    /// A number of samples.
    pub fn samples() -> Self {
        Self { name: "samples".to_owned(), unit: Unit::Samples, sample_size: Some(1.0) }
    }

    /// Something counted exactly, whose name is also its unit.
    pub fn count(name: &str) -> Self {
        Self { name: name.to_owned(), unit: Unit::from_word(name), sample_size: None }
    }
}
