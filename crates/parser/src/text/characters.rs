//! Undoes what terminals and web pages do to the characters of a line.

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
    /// The line without colour codes, no-break spaces or HTML entities.
    #[inline]
    pub fn clean<'a>(&'a mut self, line: &'a [u8]) -> &'a [u8] {
        // An entity is sought by its `;`, because C++ names are full of `&`.
        match memchr::memchr3(ESCAPE, NO_BREAK_SPACE[0], b';', line) {
            Some(_) => self.rewrite(line),
            None => line,
        }
    }

    fn rewrite(&mut self, mut rest: &[u8]) -> &[u8] {
        self.cleaned.clear();
        while let Some(at) = memchr::memchr3(ESCAPE, NO_BREAK_SPACE[0], b'&', rest) {
            self.cleaned.extend_from_slice(&rest[..at]);
            rest = &rest[at..];
            if rest[0] == ESCAPE {
                rest = skip_escape(&rest[1..]);
                continue;
            }
            let known = REPLACEMENTS.iter().find(|(from, _)| rest.starts_with(from));
            let (length, byte) = known.map_or((1, rest[0]), |(from, to)| (from.len(), *to));
            self.cleaned.push(byte);
            rest = &rest[length..];
        }
        self.cleaned.extend_from_slice(rest);
        &self.cleaned
    }
}

/// What follows `[1;32m` or `(B`.
fn skip_escape(text: &[u8]) -> &[u8] {
    let (body, lowest_final) = text.strip_prefix(b"[").map_or((text, b'0'), |body| (body, b'@'));
    body.iter().position(|&byte| byte >= lowest_final).map_or(&[], |end| &body[end + 1..])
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
