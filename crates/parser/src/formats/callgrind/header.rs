//! The `key: value` lines, which say what the cost lines mean.

use callsight_profile::{Problem, ScaledMetric};

use super::parts::PartId;
use super::syntax::{self, words};
use crate::Error;
use crate::formats::shared::check_metric_count;

pub struct Header {
    pub command: Option<String>,
    pub part: PartId,
    /// How many positions start a cost line.
    pub positions: usize,
    /// Whether the last of them is a line number.
    pub has_lines: bool,
    /// The metric of each figure of a cost line. Each part of a file lists its own events.
    pub columns: Vec<usize>,
    pub events: Vec<String>,
    /// `event:` lines.
    descriptions: Vec<String>,
    /// Whether Callgrind itself wrote the file. It ends every part with `totals:`, and others may
    /// not.
    by_callgrind: bool,
    /// Whether `creator:` names a program that is not part of Valgrind, such as Xdebug.
    pub is_from_other_tool: bool,
    /// Per metric, the sum of the parts' `summary:` lines.
    pub summary: Vec<f64>,
    /// Whether it has no keys but those that Cachegrind starts with. That ends its file with `summary:`.
    is_like_cachegrind: bool,
    awaits_totals: bool,
    stated_total: Option<f64>,
}

impl Header {
    pub fn new() -> Self {
        Self {
            command: None,
            part: PartId::default(),
            positions: 1,
            has_lines: true,
            columns: Vec::new(),
            events: Vec::new(),
            descriptions: Vec::new(),
            by_callgrind: false,
            is_from_other_tool: false,
            summary: Vec::new(),
            is_like_cachegrind: true,
            awaits_totals: false,
            stated_total: None,
        }
    }

    pub fn read(&mut self, key: &[u8], value: &[u8]) -> Result<(), Error> {
        let value = value.trim_ascii();
        let text = || String::from_utf8_lossy(value).into_owned();
        self.part.read(key, value);
        self.is_like_cachegrind &= matches!(key, b"desc" | b"cmd" | b"events");
        match key {
            b"cmd" => self.command = Some(text()),

            b"creator" => {
                self.by_callgrind = value.starts_with(b"callgrind-");
                self.is_from_other_tool = !self.by_callgrind && !value.starts_with(b"cachegrind");
            }
            b"summary" => {
                self.awaits_totals &= self.by_callgrind;
                self.summary.resize(self.events.len(), 0.0);
                for (&metric, word) in self.columns.iter().zip(words(value)) {
                    self.summary[metric] += syntax::number(word).map_or(0.0, |cost| cost as f64);
                }
            }
            b"event" => {
                self.descriptions.push(text());
                self.descriptions.dedup();
            }
            b"events" => self.read_events(&text())?,
            b"positions" => {
                self.positions = words(value).count();
                self.has_lines = value.ends_with(b"line");
            }
            b"totals" => {
                self.awaits_totals = false;
                let first = self.columns.iter().position(|&metric| metric == 0);
                let total = first.and_then(|column| syntax::number(words(value).nth(column)?));
                *self.stated_total.get_or_insert(0.0) += total.map_or(0.0, |total| total as f64);
            }
            _ => {}
        }
        Ok(())
    }

    /// Reads the names in a line such as `events: Ir Dr Dw`.
    fn read_events(&mut self, names: &str) -> Result<(), Error> {
        self.columns.clear();
        self.awaits_totals = self.by_callgrind || self.is_like_cachegrind && self.command.is_some();
        for name in names.split_ascii_whitespace() {
            let known = self.events.iter().position(|event| event == name);
            self.columns.push(known.unwrap_or(self.events.len()));
            self.events.extend(known.is_none().then(|| name.to_owned()));
            check_metric_count(self.columns.len().max(self.events.len()))?;
        }
        Ok(())
    }

    /// Whether the closing `totals:` or `summary:` line is still due. A file that ends now is cut off.
    pub fn awaits_totals(&self) -> bool {
        self.awaits_totals
    }

    /// Reports a problem if `sum`, the cost of the first event, differs from the stated total.
    pub fn check_total(&self, sum: f64) -> Option<Problem> {
        let stated = self.stated_total.filter(|stated| (stated - sum).abs() > stated * 1e-12)?;
        Some(Problem::Missing(format!(
            "The cost lines add up to {sum} {}, but the file states a total of {stated}. Check \
             that it is whole.",
            self.events[0]
        )))
    }

    /// One metric per event. The unit comes from the event's name or description, as in
    /// `Time_(10ns)`, `Microseconds` or `event: sysTime : sysTime (elapsed ms)`.
    pub fn metrics(&self) -> Vec<ScaledMetric> {
        let metric = |name: &String| {
            let describes = |text: &&String| text.split([' ', ':']).next() == Some(name);
            let text = self.descriptions.iter().find(describes).unwrap_or(name);
            let last_word = text.trim_end_matches(')').rsplit(['(', ' ']).next().unwrap_or(name);
            // A lone letter is more likely an event's name than seconds or bytes.
            ScaledMetric::new(name, if name.len() > 1 { last_word } else { "" })
        };
        self.events.iter().map(metric).collect()
    }
}
