//! A number together with how it is known.

use serde::{Deserialize, Serialize};

/// A cost or a count, and how it is known. It is decided once, where the number is worked out, and
/// views only draw what it says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// The number. For an [unknown](Basis::Unknown) figure it is a lower bound, used only to rank.
    pub value: f64,
    /// How it is known.
    pub basis: Basis,
}

/// How a [`Figure`] is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Basis {
    /// It was counted, or the file gives it without a margin of error.
    #[default]
    Measured,
    /// It was sampled, and is part of a total that is based on this many samples.
    Sampled(f64),
    /// It was worked out under an assumption. The truth lies in the range, if there is one.
    Estimated(Option<Bounds>),
    /// The file does not give it.
    Unknown,
}

/// The least and the most that an estimated figure can be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The lower bound.
    pub least: f64,
    /// The upper bound.
    pub greatest: f64,
    /// Whether the estimate is too uncertain to show, so that views show the bounds instead.
    pub replace_estimate: bool,
}

impl Figure {
    /// A figure that the file does not give.
    pub const UNKNOWN: Self = Self { value: 0.0, basis: Basis::Unknown };

    /// A figure that was counted.
    pub fn measured(value: f64) -> Self {
        Self { value, basis: Basis::Measured }
    }

    /// Marks a measured or sampled figure as an estimate, if `is_estimate` is true.
    #[must_use]
    pub fn estimated_if(self, is_estimate: bool) -> Self {
        match self.basis {
            Basis::Measured | Basis::Sampled(_) if is_estimate => {
                Self { basis: Basis::Estimated(None), ..self }
            }
            _ => self,
        }
    }

    /// The number, unless it is unknown.
    pub fn known(self) -> Option<f64> {
        (self.basis != Basis::Unknown).then_some(self.value)
    }

    /// Whether it was worked out under an assumption.
    pub fn is_estimate(self) -> bool {
        matches!(self.basis, Basis::Estimated(_))
    }

    /// The bounds of an estimate, if it has any.
    pub fn bounds(self) -> Option<Bounds> {
        if let Basis::Estimated(bounds) = self.basis { bounds } else { None }
    }

    /// The figure in another unit, such as per call or per run. `factor` must not be negative.
    #[must_use]
    pub fn times(self, factor: f64) -> Self {
        let scaled = |bounds: Bounds| Bounds {
            least: bounds.least * factor,
            greatest: bounds.greatest * factor,
            ..bounds
        };
        let basis = if self.is_estimate() {
            Basis::Estimated(self.bounds().map(scaled))
        } else {
            self.basis
        };
        Self { value: self.value * factor, basis }
    }

    /// The sum of the figures that are known. It is an estimate if either is.
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        match (self.known(), other.known()) {
            (Some(one), Some(another)) => Self::measured(one + another)
                .estimated_if(self.is_estimate() || other.is_estimate()),
            (Some(_), None) => self,
            (None, _) => other,
        }
    }

    /// The difference, which is known only if both are. It is an estimate if either is.
    #[must_use]
    pub fn minus(self, other: Self) -> Self {
        let difference = self.known().zip(other.known()).map(|(one, another)| one - another);
        Self::from(difference).estimated_if(self.is_estimate() || other.is_estimate())
    }
}

impl From<Option<f64>> for Figure {
    /// A measured figure, or an unknown one.
    fn from(value: Option<f64>) -> Self {
        value.map_or(Self::UNKNOWN, Self::measured)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_estimate_stays_one_through_arithmetic() {
        let bounds = Bounds { least: 2.0, greatest: 8.0, replace_estimate: false };
        let (estimate, exact) =
            (Figure { value: 4.0, basis: Basis::Estimated(Some(bounds)) }, Figure::measured(1.0));
        assert!(exact.plus(estimate).is_estimate() && exact.minus(estimate).is_estimate());
        assert_eq!(
            estimate.times(0.5).bounds(),
            Some(Bounds { least: 1.0, greatest: 4.0, ..bounds })
        );
        assert_eq!(exact.plus(exact), Figure::measured(2.0));
    }

    #[test]
    fn unknown_is_not_zero() {
        let exact = Figure::measured(1.0);
        assert_eq!(
            [exact.minus(Figure::UNKNOWN), Figure::UNKNOWN.estimated_if(true)],
            [Figure::UNKNOWN; 2]
        );
        assert_eq!(Figure::UNKNOWN.plus(exact), exact);
    }
}
