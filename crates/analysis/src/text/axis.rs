//! Positions in a recording as text.

use serde::{Deserialize, Serialize};

use super::count;

/// The length of a recording, and the unit of positions in it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// From the start of the first sample to the end of the last. It is above 0.
    pub length: f64,
    /// Whether positions are seconds. If not, they count samples.
    pub has_clock: bool,
}

impl Axis {
    /// The digits after the point that resolve a thousandth of `span`.
    fn decimals(self, span: f64) -> i32 {
        if self.has_clock { (3.0 - span.log10()).round().clamp(0.0, 9.0) as i32 } else { 0 }
    }

    /// The nearest position within the recording that has few digits.
    pub fn snap(self, position: f64) -> f64 {
        let scale = 10_f64.powi(self.decimals(self.length));
        if position >= self.length {
            self.length
        } else {
            ((position.max(0.0) * scale).round() / scale).min(self.length)
        }
    }

    /// A position without its unit, precise enough to tell parts of `span` apart.
    fn number(self, position: f64, span: f64) -> String {
        let text = format!("{position:.*}", self.decimals(span) as usize);
        if text.contains('.') {
            text.trim_end_matches('0').trim_end_matches('.').to_owned()
        } else {
            text
        }
    }

    /// `1.5 s`, or `sample 4`.
    pub fn position(self, position: f64) -> String {
        let number = self.number(position, self.length);
        if self.has_clock { format!("{number} s") } else { format!("sample {number}") }
    }

    /// `3.5 s`, or `40 samples`.
    pub fn whole(self) -> String {
        if self.has_clock {
            self.position(self.length)
        } else {
            super::counted(self.length, "sample")
        }
    }

    /// `1.5–4 s` or, since the end is excluded, `samples 4–7` for 4 to 8.
    pub fn range(self, from: f64, to: f64) -> String {
        let to = to.min(self.length);
        match [from.ceil(), to.ceil() - 1.0] {
            _ if self.has_clock => {
                format!("{}–{} s", self.number(from, to - from), self.number(to, to - from))
            }
            [first, last] if last <= first => format!("sample {}", count(first)),
            [first, last] => format!("samples {}–{}", count(first), count(last)),
        }
    }

    /// At most about `most` round positions from `from` to `to`, each as its share of the way and a label.
    pub fn ticks(self, from: f64, to: f64, most: u32) -> Vec<(f64, String)> {
        let least =
            ((to - from) / f64::from(most.max(1))).max(if self.has_clock { 1e-9 } else { 1.0 });
        let power = 10_f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|digit| digit * power)
            .into_iter()
            .find(|&step| step >= least)
            .unwrap_or(10.0 * power);
        let positions = (0..=most).map(|tick| ((from / step).ceil() + f64::from(tick)) * step);
        let unit = if self.has_clock { " s" } else { "" };
        let tick = |position: f64| {
            ((position - from) / (to - from), self.number(position, to - from) + unit)
        };
        positions.filter(|&position| position < to).map(tick).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_read_as_seconds_or_samples() {
        let (clock, rounds) =
            (Axis { length: 3.5, has_clock: true }, Axis { length: 40.0, has_clock: false });
        assert_eq!(
            [clock.range(1.5, 9.0), rounds.range(4.0, 8.0), rounds.range(4.0, 5.0)],
            ["1.5–3.5 s", "samples 4–7", "sample 4"]
        );
        assert_eq!(
            [clock.snap(1.23456), clock.snap(-1.0), rounds.snap(3.6), rounds.snap(41.0)],
            [1.23, 0.0, 4.0, 40.0]
        );
        let labels: Vec<_> = clock.ticks(0.9, 2.2, 4).into_iter().map(|(_, label)| label).collect();
        assert_eq!(labels, ["1 s", "1.5 s", "2 s"]);
    }
}
