//! Shortens a label to the room that it has.

use crate::names::{Label, cut};

impl Label {
    /// Returns as much of the label as fits in `room`: all of it, the name alone, or the start of
    /// the name. `measure` gives the width of a text.
    pub fn fitted(&self, room: f64, measure: impl Fn(&str) -> f64) -> Option<String> {
        if room < 12.0 {
            return None;
        }
        let whole = self.text();
        if whole.len() as f64 <= room && measure(&whole) <= room {
            return Some(whole);
        }
        let name = cut(&self.name, room as usize);
        let width = measure(name);
        if width <= room {
            return Some(name.to_owned());
        }
        let bytes = (name.len() as f64 * room / width) as usize;
        (bytes > 3).then(|| format!("{}…", cut(name, bytes - 2)))
    }
}
