//! Tells a change in a share from noise.

/// The chance that any function at all is marked as changed when nothing changed.
const FALSE_ALARMS: f64 = 0.01;
/// Where nothing is known of the noise, or there is none, a share must move by this much.
const UNSAMPLED_CHANGE: f64 = 0.005;

/// One run's cost in a function and in all, in samples if the run was sampled.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub part: f64,
    pub whole: f64,
}

impl Tally {
    fn pooled(runs: &[Self]) -> Self {
        let sum = |figure: fn(&Self) -> f64| runs.iter().map(figure).sum();
        Self { part: sum(|run| run.part), whole: sum(|run| run.whole) }
    }

    fn share(self) -> f64 {
        if self.whole > 0.0 { (self.part / self.whole).min(1.0) } else { 0.0 }
    }

    /// Twice the log-likelihood ratio of this tally's own share against `share`.
    fn deviance(self, share: f64) -> f64 {
        let term = |seen: f64, expected: f64| {
            if seen > 0.0 && expected > 0.0 { seen * (seen / expected).ln() } else { 0.0 }
        };
        let rest = self.whole - self.part;
        2.0 * (term(self.part, self.whole * share) + term(rest, self.whole * (1.0 - share)))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Test {
    /// The value that the G statistic must pass; `None` if the figures are not samples.
    critical: Option<f64>,
}

impl Test {
    /// For testing this many functions at once (Bonferroni's correction).
    pub fn new(sampled: bool, functions: usize) -> Self {
        // The tail of chi-squared with one degree of freedom, inverted to first order.
        let bound = 2.0 * (functions.max(1) as f64 / FALSE_ALARMS).ln();
        Self { critical: sampled.then(|| bound - (bound * std::f64::consts::FRAC_PI_2).ln()) }
    }

    pub fn share_changed(self, before: &[Tally], after: &[Tally]) -> bool {
        let sides = [before, after].map(Tally::pooled);
        let Some(critical) = self.critical else {
            return (sides[1].share() - sides[0].share()).abs() >= UNSAMPLED_CHANGE;
        };
        let common = Tally::pooled(&sides).share();
        let between: f64 = sides.iter().map(|side| side.deviance(common)).sum();
        // Repeats that disagree more than sampling explains raise the bar.
        let within: f64 = ([before, after].iter().zip(sides))
            .flat_map(|(runs, side)| runs.iter().map(move |run| run.deviance(side.share())))
            .sum();
        let repeats = (before.len() + after.len()).saturating_sub(2).max(1);
        between > critical * (within / repeats as f64).max(1.0)
    }

    /// Whether two mean costs, in samples, differ by more than their error. A function's share
    /// also moves when only the others change.
    pub fn cost_changed(self, before: f64, after: f64) -> bool {
        match self.critical {
            Some(_) => (after - before).powi(2) > before + after,
            None => (after - before).abs() > 0.01 * before.max(after),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(parts: &[f64]) -> Vec<Tally> {
        parts.iter().map(|&part| Tally { part, whole: 1000.0 }).collect()
    }

    #[test]
    fn the_bar_rises_with_the_number_of_functions() {
        assert!(Test::new(true, 1).share_changed(&runs(&[100.0]), &runs(&[145.0])));
        assert!(!Test::new(true, 500).share_changed(&runs(&[100.0]), &runs(&[145.0])));
        assert!(Test::new(true, 500).share_changed(&runs(&[100.0]), &runs(&[200.0])));
    }

    #[test]
    fn unsteady_repeats_raise_the_bar() {
        let test = Test::new(true, 10);
        assert!(test.share_changed(&runs(&[148.0, 152.0]), &runs(&[218.0, 222.0])));
        assert!(!test.share_changed(&runs(&[80.0, 220.0]), &runs(&[150.0, 290.0])));
    }
}
