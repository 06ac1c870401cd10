//! How much faster or slower the machine ran after the change than before it.
//!
//! Drift moves every function by the same factor, and a change in the code moves only some. So the
//! drift is the factor that leaves the fewest functions unexplained, unless it is too large to be
//! believed. Factors are natural logarithms here.

/// The standard deviation of the drift between two runs, before any function has been looked at.
const USUAL_DRIFT: f64 = 0.25;
/// The penalty for taking a function to have changed, as a squared number of standard deviations.
const OUTLIER: f64 = 12.0;
/// The highest penalty for a large drift. Three functions that agree on one outweigh it.
const LARGE_DRIFT: f64 = 2.2 * OUTLIER;

/// What one function says about the drift.
#[derive(Clone, Copy)]
pub(super) struct Witness {
    /// The function, or `None` for the sum of all the light ones.
    pub function: Option<usize>,
    /// Its cost after, over its cost before.
    pub factor: f64,
    /// The variance of `factor` if the function did not change.
    pub variance: f64,
}

impl Witness {
    fn misfit(&self, factor: f64) -> f64 {
        (self.factor - factor).powi(2) / self.variance
    }
}

/// A factor with its variance.
#[derive(Clone, Copy, Default)]
pub(super) struct Factor {
    pub value: f64,
    pub variance: f64,
}

pub(super) enum Drift {
    /// There is none, give or take this variance.
    Absent(f64),
    /// The witnesses that agree, and the weight of the belief that drift is small.
    Seen(Vec<Witness>, f64),
}

impl Drift {
    /// Finds the likeliest drift that is no larger than `limit`.
    pub fn find(mut witnesses: Vec<Witness>, limit: f64) -> Self {
        let size = |factor: f64| (factor / USUAL_DRIFT).powi(2).min(LARGE_DRIFT);
        let penalty = |factor: f64| {
            let misfits = witnesses.iter().map(|witness| witness.misfit(factor).min(OUTLIER));
            size(factor) + misfits.sum::<f64>()
        };
        let factors = witnesses.iter().map(|witness| witness.factor);
        let (_, best) = (factors.filter(|factor| factor.abs() <= limit))
            .map(|factor| (penalty(factor), factor))
            .fold((penalty(0.0), 0.0), |best, next| if next.0 < best.0 { next } else { best });
        witnesses.retain(|witness| witness.misfit(best) < OUTLIER);
        Self::Seen(witnesses, if size(best) < LARGE_DRIFT { USUAL_DRIFT.powi(-2) } else { 1e-9 })
    }

    /// The drift by the word of every function but `function`, which cannot vouch for itself.
    pub fn without(&self, function: Option<usize>) -> Factor {
        match self {
            Self::Absent(variance) => Factor { value: 0.0, variance: *variance },
            Self::Seen(witnesses, prior) => {
                let others =
                    witnesses.iter().filter(|w| function.is_none() || w.function != function);
                let (sum, weight) = others.fold((0.0, *prior), |(sum, weight), witness| {
                    (sum + witness.factor / witness.variance, weight + 1.0 / witness.variance)
                });
                Factor { value: sum / weight, variance: 1.0 / weight }
            }
        }
    }
}
