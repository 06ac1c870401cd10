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
    /// How much unequal weights widen the sampling error: the mean square of the samples' weights
    /// over the square of their mean. It is 1 if all weigh the same.
    pub spread: f64,
    /// The file gives bare numbers, so the unit is a guess that the user can correct.
    pub has_plain_weights: bool,
}

impl Metric {
    /// A metric of which only the name and the unit are known.
    pub fn new(name: &str, unit: Unit) -> Self {
        let sample_size = (unit == Unit::Samples).then_some(1.0);
        Self { name: name.to_owned(), unit, sample_size, spread: 1.0, has_plain_weights: false }
    }

    /// Time in seconds, sampled every `period` seconds.
    pub fn time(period: Option<f64>) -> Self {
        Self { sample_size: period, ..Self::new("time", Unit::Seconds) }
    }

    /// A number of samples.
    pub fn samples() -> Self {
        Self::new("samples", Unit::Samples)
    }

    /// A count of something, whose name is also its unit.
    pub fn count(name: &str) -> Self {
        Self::new(name, Unit::from_word(name))
    }

    /// Whether the figures were counted one by one, so that the same work always gives the same.
    pub fn is_exact(&self) -> bool {
        matches!(self.unit, Unit::Bytes | Unit::Count(_))
            && self.sample_size.is_none()
            && !self.has_plain_weights
    }
}
