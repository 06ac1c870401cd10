//! Formats costs, counts and shares for people to read.

use callsight_profile::{Basis, Figure, Metric, Unit};
use serde::{Deserialize, Serialize};

/// Standard errors on each side of a 95% interval.
const Z_95: f64 = 1.96;

/// Writes the figures of one metric, all with the same unit and decimals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// The unit of the figures.
    pub unit: Unit,
    /// The cost that counts as 100%.
    pub whole: f64,
    sample_size: Option<f64>,
    spread: f64,
}

impl Scale {
    pub(crate) fn new(metric: &Metric, whole: f64) -> Self {
        Self {
            unit: metric.unit.clone(),
            whole,
            sample_size: metric.sample_size.filter(|&s| s > 0.0),
            spread: metric.spread,
        }
    }

    /// A figure as a part of the whole, from 0 to 1.
    pub fn share(&self, cost: f64) -> f64 {
        if self.whole > 0.0 { (cost / self.whole).min(1.0) } else { 0.0 }
    }

    /// How many samples the whole rests on, if it was sampled.
    pub(crate) fn samples(&self) -> Option<f64> {
        self.sample_size.map(|size| self.whole / size)
    }

    /// How many samples of equal weight would be as precise as those that the whole rests on.
    pub(crate) fn effective_samples(&self) -> Option<f64> {
        Some(self.samples()? / self.spread)
    }

    /// A cost that was observed directly: sampled if the whole was, and otherwise measured.
    pub(crate) fn observed(&self, cost: f64) -> Figure {
        Figure {
            value: cost,
            basis: self.effective_samples().map_or(Basis::Measured, Basis::Sampled),
        }
    }

    /// Half the width of the 95% interval of a sampled figure's share.
    pub(crate) fn error(&self, Figure { value: cost, basis }: Figure) -> Option<f64> {
        let Basis::Sampled(samples) = basis else { return None };
        if samples <= 0.0 || cost <= 0.0 || cost >= self.whole {
            return None;
        }
        // This is Wilson's interval, which holds up even for a handful of samples.
        let share = self.share(cost);
        let spread = (samples * share * (1.0 - share) + Z_95 * Z_95 / 4.0).sqrt();
        Some(Z_95 * spread / (samples + Z_95 * Z_95))
    }

    /// Formats a cost for a column, where a count needs no unit after it.
    pub fn brief(&self, cost: f64) -> String {
        match self.unit {
            Unit::Seconds => match self.sample_size {
                Some(period) if period > 0.0099 => format!("{cost:.2} s"),
                _ if self.whole >= 1.0 => format!("{cost:.3} s"),
                _ if self.whole >= 0.01 => format!("{:.1} ms", cost * 1e3),
                _ => duration(cost),
            },
            // A second percentage beside the share would only confuse.
            Unit::Percent => format!("{:.3} threads", cost / 100.0),
            Unit::Bytes => bytes(cost),
            Unit::Samples | Unit::Count(_) => count(cost),
        }
    }

    /// Formats a cost with its unit, for a sentence.
    pub fn amount(&self, cost: f64) -> String {
        match &self.unit {
            Unit::Samples => counted(cost, "sample"),
            Unit::Count(word) => format!("{} {word}", count(cost)),
            Unit::Percent => format!("{:.2} threads on average", cost / 100.0),
            Unit::Seconds | Unit::Bytes => self.brief(cost),
        }
    }

    pub(crate) fn per_call(&self, cost: f64) -> String {
        match self.unit {
            Unit::Seconds => duration(cost),
            Unit::Bytes => bytes(cost),
            _ => two_digits(cost),
        }
    }
}

/// A share from 0 to 1, with one decimal.
pub fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.0005 {
        "<0.1%".to_owned()
    } else {
        format!("{:.1}%", share * 100.0)
    }
}

/// Formats a share for a sentence: whole percents, or one decimal below 9.5%.
pub(crate) fn rough_percent(share: f64) -> String {
    match share {
        _ if share > 0.0 && share < 0.095 => percent(share),
        // Only all of something is 100%.
        0.995..0.999_999_999 => format!("{:.1}%", (share * 1000.0).floor() / 10.0),
        _ => format!("{:.0}%", share * 100.0),
    }
}

/// Formats the least and the most that a share can be.
pub(crate) fn percent_range(least: f64, greatest: f64) -> String {
    format!("{:.0}–{:.0}%", least * 100.0, greatest * 100.0)
}

/// A whole number with its thousands set apart.
pub fn count(number: f64) -> String {
    if number > 0.0 && number < 0.5 {
        return "<1".to_owned();
    }
    let digits = format!("{:.0}", number.abs());
    let mut text = String::new();
    for (position, digit) in digits.chars().enumerate() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// Formats a count with its noun: `1 sample`, `2 samples`.
pub fn counted(number: f64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number.round() == 1.0 { "" } else { "s" })
}

/// Formats the size of `change` with `magnitude`, and adds its sign unless it reads as zero.
pub(crate) fn signed(change: f64, magnitude: impl Fn(f64) -> String) -> String {
    let text = magnitude(change.abs());
    match text == magnitude(0.0) {
        true => text,
        false => format!("{}{text}", if change < 0.0 { '−' } else { '+' }),
    }
}

fn two_digits(number: f64) -> String {
    if number < 9.95 { format!("{number:.1}") } else { count(number) }
}

pub(crate) fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")];
    let (size, unit) =
        units.into_iter().find(|(size, _)| seconds >= size * 0.9995).unwrap_or((1e-12, "ps"));
    if seconds == 0.0 { "0".to_owned() } else { format!("{} {unit}", two_digits(seconds / size)) }
}

fn bytes(bytes: f64) -> String {
    let units = [(40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")];
    let mut units = units.into_iter().map(|(bits, unit)| ((1u64 << bits) as f64, unit));
    match units.find(|&(size, _)| bytes >= size) {
        Some((size, unit)) => format!("{:.1} {unit}", bytes / size),
        None => format!("{bytes:.0} B"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_read_well() {
        let time = Scale::new(&Metric::time(Some(0.01)), 4.11);
        assert_eq!(time.brief(0.0900001), "0.09 s");
        assert_eq!(time.per_call(3.32 / 1_001_000.0), "3.3 µs");
        assert_eq!(time.per_call(0.09 / 274_959.0), "327 ns");
        assert_eq!(count(12_345_678_901.0), "12,345,678,901");
        assert_eq!([percent(0.447), percent(1e-5)], ["44.7%", "<0.1%"]);
        assert_eq!([signed(-2.0, count), signed(0.0, count)], ["−2", "0"]);
    }

    #[test]
    fn sampling_error_shrinks_with_the_root_of_the_samples() {
        let error_of_half = |metric: Metric, whole: f64| {
            let scale = Scale::new(&metric, whole);
            scale.error(scale.observed(whole / 2.0))
        };
        let error = |samples: f64| error_of_half(Metric::samples(), samples).unwrap();
        assert!((error(10_000.0) - 0.0098).abs() < 1e-4);
        assert!((error(100.0) - 0.096).abs() < 1e-3);
        assert_eq!(error_of_half(Metric::count("Ir"), 100.0), None);
    }
}
