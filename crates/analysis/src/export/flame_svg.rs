//! The flame graph as an image that needs no script.

use super::captioned;
use crate::text::{percent, text_width, xml};
use crate::views::{Flame, Window};

const ROW: f64 = 18.0;
const FONT: f64 = 11.0;

pub(crate) const FLAME_WINDOW: Window = Window { width: 1400, first_row: 0, rows: 2000 };

pub(crate) fn flame_svg(flame: &Flame, (left, right): (f64, f64), caption: &str) -> String {
    let width = f64::from(FLAME_WINDOW.width);
    let rows = flame.boxes.last().map_or(0, |last| last.row + 1);
    let mut notes = Vec::new();
    if let Some((axis, from, to)) = flame.time_shown((left, right)) {
        notes.push(format!("In time order, {}", axis.range(from, to)));
    } else if right - left < 1.0 {
        notes.push(format!("Zoomed to {} of the width", percent(right - left)));
    }
    if let Some(all) = flame.boxes.first().filter(|all| all.change.is_some()) {
        notes.push(flame.describe(all) + ". Red grew, blue shrank, pale is within noise");
    }
    notes.extend(
        flame.boxes.iter().any(|part| part.estimate).then(|| "Striped widths are estimates".into()),
    );
    notes.extend((rows == FLAME_WINDOW.rows).then(|| "Deeper rows are left out".into()));
    let mut svg = String::new();
    svg += r##"<pattern id="estimate" width="7" height="7" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect width="2" height="7" fill="#fff" fill-opacity=".35"/></pattern>"##;
    for part in &flame.boxes {
        let at = |share: f64| ((share - left) / (right - left)).clamp(0.0, 1.0) * width;
        let (x, y) = (at(part.start), f64::from(part.row) * ROW);
        let size = (at(part.start + part.width) - x - 0.5).max(0.5);
        let place = format!(r#"x="{x:.1}" y="{y}" width="{size:.1}" height="{}""#, ROW - 1.0);
        let function = &flame.names[part.name as usize].function;
        svg += &format!(
            r#"<g><title>{}&#10;{}</title><rect {place} fill="{}"/>"#,
            xml(&function.hint),
            xml(&flame.describe(part)),
            flame.tint(part).css(false),
        );
        if part.estimate {
            svg += &format!(r##"<rect {place} fill="url(#estimate)"/>"##);
        }
        if let Some(text) = function.label.fitted(size - 6.0, |text| text_width(text) * FONT * 0.92)
        {
            let (x, y) = (x + 3.0, y + 12.5);
            svg += &format!(
                r##"<text x="{x:.1}" y="{y}" font-size="{FONT}" fill="#14181f">{}</text>"##,
                xml(&text)
            );
        }
        svg += "</g>\n";
    }
    captioned(&svg, (width, f64::from(rows) * ROW), "Flame graph", &[caption, &notes.join(". ")])
}
