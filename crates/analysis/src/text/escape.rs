//! Escapes and measures text for terminals and SVG.

use std::borrow::Cow;

/// Whether a character could take over a terminal, break a line or reorder text.
fn is_unsafe(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` with U+FFFD in place of each control character.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(is_unsafe) { text.replace(is_unsafe, "\u{fffd}").into() } else { text.into() }
}

/// Escapes text for the content or an attribute of an XML element.
pub(crate) fn xml(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

pub(crate) fn svg_start((width, height): (f64, f64), title: &str, description: &str) -> String {
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" aria-label="{title}" font-family="system-ui, 'Segoe UI', Helvetica, Arial, sans-serif"><desc>{}</desc><rect class="paper" width="100%" height="100%" fill="#fff"/>
"##,
        xml(description),
    )
}

/// A generous estimate of the width of sans-serif text, in units of the font size.
pub(crate) fn text_width(text: &str) -> f64 {
    let width = |letter| match letter {
        'i' | 'j' | 'l' | '.' | ',' | ':' | ' ' | '·' => 0.33,
        'f' | 't' | 'r' | 'I' | '(' | ')' => 0.45,
        'm' | 'w' | 'M' | 'W' | '%' | '…' => 0.98,
        'A'..='Z' | '~' | '<' | '>' => 0.75,
        '\u{2e80}'.. => 1.0,
        _ => 0.65,
    };
    text.chars().map(width).sum()
}
