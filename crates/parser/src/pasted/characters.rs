//! Undoes what terminals, web pages and Markdown do to the characters of a line.

use anstyle_parse::state::{State, state_change};

use super::html::is_element;

const ESCAPE: u8 = 0x1b;
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

const REPLACEMENTS: [(&[u8], u8); 8] = [
    (NO_BREAK_SPACE, b' '),
    (b"&nbsp;", b' '),
    (b"&lt;", b'<'),
    (b"&gt;", b'>'),
    (b"&amp;", b'&'),
    (b"&quot;", b'"'),
    (b"&#39;", b'\''),
    (b"&#43;", b'+'),
];

#[derive(Default)]
pub(super) struct Cleaner {
    cleaned: Vec<u8>,
}

impl Cleaner {
    /// The line without colour codes, no-break spaces, HTML entities, closing tags or Markdown's escapes.
    #[inline]
    pub fn clean<'a>(&'a mut self, line: &'a [u8]) -> &'a [u8] {
        let line = without_closing_tags(line);
        // Look for an entity's `;` and not its `&`, because C++ names are full of `&`.
        match memchr::memchr3(ESCAPE, NO_BREAK_SPACE[0], b';', line) {
            None if memchr::memchr(b'\\', line).is_none() => line,
            _ => self.rewrite(line),
        }
    }

    fn rewrite(&mut self, mut rest: &[u8]) -> &[u8] {
        self.cleaned.clear();
        while let Some(at) = memchr::memchr3(ESCAPE, NO_BREAK_SPACE[0], b'&', rest) {
            self.cleaned.extend_from_slice(&rest[..at]);
            rest = &rest[at..];
            if rest[0] == ESCAPE {
                rest = skip_escape(rest);
                continue;
            }
            let known = REPLACEMENTS.iter().find(|(from, _)| rest.starts_with(from));
            let (length, byte) = known.map_or((1, rest[0]), |(from, to)| (from.len(), *to));
            self.cleaned.push(byte);
            rest = &rest[length..];
        }
        self.cleaned.extend_from_slice(rest);
        unescape_markdown(&mut self.cleaned);
        &self.cleaned
    }
}

/// Turns `\#0` into `#0`, unless another backslash shows that the line has a Windows path or a C string.
fn unescape_markdown(line: &mut Vec<u8>) {
    let is_escape =
        |at: usize| line.get(at + 1).is_some_and(|next| b"#_*<>[]|+-~`().".contains(next));
    if line.contains(&b'\\') && memchr::memchr_iter(b'\\', line).all(is_escape) {
        line.retain(|&byte| byte != b'\\');
    } else if line.starts_with(b"\\#") {
        line.remove(0);
    }
}

/// The line without the `</pre>` or `<br>` that a fragment of HTML leaves at its end.
#[inline]
fn without_closing_tags(mut line: &[u8]) -> &[u8] {
    while let Some(open) = line.strip_suffix(b">").and_then(|line| memchr::memrchr(b'<', line))
        && let (text, tag) = (&line[..open], &line[open + 1..line.len() - 1])
        && (matches!(tag, b"br" | b"br/" | b"br /")
            || tag.strip_prefix(b"/").is_some_and(is_element))
    {
        line = text;
    }
    line
}

/// What follows the escape sequence at the start of `text`, such as a colour or a link.
fn skip_escape(text: &[u8]) -> &[u8] {
    let mut state = State::Ground;
    let last = text.iter().position(|&byte| {
        // The library says `Anywhere` for a byte that leaves the state as it is.
        let (next, _) = state_change(state, byte);
        state = if next == State::Anywhere { state } else { next };
        state == State::Ground
    });
    last.map_or(&[], |last| &text[last + 1..])
}

#[cfg(test)]
mod tests {
    use super::Cleaner;

    #[test]
    fn colours_no_break_spaces_and_entities_go() {
        let line = "\x1b[1;32m1\u{a0}f&lt;a&amp;&gt;(b&)\x1b(B\x1b[m µ\x1b[";
        assert_eq!(Cleaner::default().clean(line.as_bytes()), "1 f<a&>(b&) µ".as_bytes());
    }
}
