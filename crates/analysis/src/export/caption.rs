//! The words above an exported picture, which say what it shows.

use crate::names::file_name;
use crate::state::{ProfileId, View};
use crate::text::{svg_start, text_width, xml};
use crate::views::Overview;

const FONT: f64 = 12.0;
const LINE_HEIGHT: f64 = 17.0;
const MARGIN: f64 = 6.0;
/// A narrower picture is widened, to leave room for the words.
const NARROWEST: f64 = 600.0;

/// Says which profiles a picture of `kind` is of, and all that was chosen in them.
pub(crate) fn caption(
    kind: &str,
    view: &View,
    overview: &Overview,
    labels: &[(ProfileId, String)],
) -> String {
    let scope = &view.scope;
    let named = |word: &str, ids: &[ProfileId]| {
        let names: Vec<_> = labels
            .iter()
            .filter(|(id, _)| ids.contains(id))
            .map(|(_, label)| file_name(label))
            .collect();
        if names.is_empty() { String::new() } else { format!(" {word} {}", names.join(", ")) }
    };
    let (of, against) = (
        named("of", &[&[scope.profile], &scope.repeats[..]].concat()),
        named("against", &scope.baseline),
    );
    let mut parts = vec![
        format!("{kind}{of}{against}"),
        format!("{}: {}", overview.metrics[overview.metric], overview.facts[0]),
    ];
    parts.extend(overview.threads.clone());
    for (word, range) in [("range", scope.range), ("baseline", scope.baseline_range)] {
        parts.extend(
            range
                .zip(overview.axis)
                .map(|(range, axis)| format!("{word}: {}", axis.range(range.from, range.to))),
        );
    }
    parts.extend(overview.chips.iter().map(|chip| chip.text()));
    parts.join(" · ")
}

/// An image of `picture`, which is SVG of this size, under the sentences of its caption.
pub(crate) fn captioned(
    picture: &str,
    (width, height): (f64, f64),
    title: &str,
    sentences: &[&str],
) -> String {
    let (width, mut lines) = (width.max(NARROWEST), Vec::new());
    for sentence in sentences.iter().filter(|sentence| !sentence.is_empty()) {
        let mut line = String::new();
        for word in sentence.split_inclusive(' ') {
            if !line.is_empty()
                && (text_width(&line) + text_width(word)) * FONT > width - 2.0 * MARGIN
            {
                lines.push(std::mem::take(&mut line));
            }
            line += word;
        }
        lines.push(line);
    }
    let top = lines.len() as f64 * LINE_HEIGHT + 2.0 * MARGIN;
    let mut svg = svg_start((width, height + top), title, &sentences.join(". "));
    for (number, line) in (1..).zip(&lines) {
        let y = f64::from(number) * LINE_HEIGHT;
        svg += &format!(
            r##"<text x="{MARGIN}" y="{y}" font-size="{FONT}" fill="#39414e">{}</text>"##,
            xml(line)
        );
    }
    format!("{svg}\n<g transform=\"translate(0 {top})\">{picture}</g></svg>\n")
}
