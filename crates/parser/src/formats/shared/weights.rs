//! Works out what bare weights are, in formats that give no unit.
//!
//! The number after a folded stack is usually a count of samples. But `stackcollapse-perf` and inferno
//! weigh each sample by its period, and memory profilers write bytes. Taking those for samples would
//! claim a precision that is not there.

use callsight_profile::Metric;

/// No recording has this many samples with so many on each stack.
const HUGE_TOTAL: f64 = 1e7;
const HUGE_MEAN: f64 = 1e4;
/// This many different counts do not share a factor by chance.
const MANY_WEIGHTS: usize = 10;
/// The shortest period that is looked for, and the shortest that a person would not type as a count.
const SHORT_PERIOD: u64 = 1000;
const ROUND_PERIOD: u64 = 100_000;

/// The metric of some weights: samples if they can be counts, and otherwise just weight. If they are
/// all multiples of one period, that is the size of a sample.
pub fn plain_metric(weights: impl Iterator<Item = f64>) -> Metric {
    let (mut total, mut count, mut factor, mut are_whole) = (0.0, 0.0, 0, true);
    let mut distinct = Vec::new();
    for weight in weights.filter(|&weight| weight > 0.0) {
        (total, count) = (total + weight, count + 1.0);
        are_whole &= weight.fract() == 0.0;
        if factor != 1 {
            factor = greatest_common_divisor(weight as u64, factor);
            if distinct.len() < MANY_WEIGHTS && !distinct.contains(&weight) {
                distinct.push(weight);
            }
        }
    }
    let is_round = factor.is_multiple_of(5);
    let is_by_chance = match distinct.len() {
        0 | 1 => true,
        MANY_WEIGHTS.. => factor == 1 || is_round && factor < SHORT_PERIOD,
        _ => factor < if is_round || distinct.len() == 2 { ROUND_PERIOD } else { SHORT_PERIOD },
    };
    let are_counts = are_whole && is_by_chance && (total < HUGE_TOTAL || total < count * HUGE_MEAN);
    // Sizes of memory are multiples of a page or a word without being samples.
    let is_period =
        are_whole && !is_by_chance && factor >= SHORT_PERIOD && !factor.is_multiple_of(1024);
    let metric = match are_counts {
        true => Metric::samples(),
        false => {
            Metric { sample_size: is_period.then_some(factor as f64), ..Metric::count("weight") }
        }
    };
    Metric { has_plain_weights: true, ..metric }
}

fn greatest_common_divisor(mut one: u64, mut other: u64) -> u64 {
    while other != 0 {
        (one, other) = (other, one % other);
    }
    one
}

#[cfg(test)]
mod tests {
    use super::plain_metric;

    fn kind(weights: impl IntoIterator<Item = f64>) -> (String, Option<f64>) {
        let metric = plain_metric(weights.into_iter());
        (metric.name, metric.sample_size)
    }

    #[test]
    fn counts_are_samples_even_if_round_or_large() {
        for weights in [
            &[7.0][..],
            &[50_000.0, 30_000.0, 20_000.0],
            &[4415.0, 157.0, 1.0],
            &[900_001.0, 99_999.0],
        ] {
            assert_eq!(kind(weights.iter().copied()), ("samples".into(), Some(1.0)), "{weights:?}");
        }
    }

    #[test]
    fn a_common_period_is_the_size_of_a_sample() {
        for period in [1_001_001.0, 250_000.0, 10_007.0] {
            assert_eq!(
                kind([25.0, 13.0, 4.0].map(|count| count * period)),
                ("weight".into(), Some(period))
            );
        }
    }

    #[test]
    fn bytes_cycles_and_fractions_are_not_samples() {
        let unknown = ("weight".to_owned(), None);
        assert_eq!(kind([649_135_569.0, 1.0, 55_116_315.0]), unknown);
        assert_eq!(kind((1..20).map(|words| f64::from(words * 8))), unknown);
        assert_eq!(kind([4096.0, 8192.0, 20_480.0]), unknown);
        assert_eq!(kind([0.5, 2.0]), unknown);
    }
}
