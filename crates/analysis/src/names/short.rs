//! Folds the template and argument lists of a C++ or Rust name.

use serde::{Deserialize, Serialize};

/// A name in three parts, so that a view can cut the outer ones and keep the middle.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    /// The scope, such as `mesh::Grid<…>::`.
    pub scope: String,
    /// The unqualified name, such as `refine`.
    pub name: String,
    /// What follows the name, such as `(int) const` where overloads need it.
    pub tail: String,
}

impl Label {
    pub(crate) fn plain(name: impl Into<String>) -> Self {
        Self { name: crate::text::printable(&name.into()).into_owned(), ..Self::default() }
    }

    /// The three parts as one text.
    pub fn text(&self) -> String {
        [&*self.scope, &self.name, &self.tail].concat()
    }
}

/// How much of a name to show. Each level tells more functions apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Detail {
    Bare,
    Arguments,
    TemplateArguments,
    Everything,
}

/// The parts of a name, as byte offsets.
struct Parts {
    /// Where the scope starts, after any return type.
    scope: usize,
    name: usize,
    /// Where the name's own template and argument lists start.
    tail: usize,
}

/// The last unqualified name and what is before it: `std::vector<int>::` and `size`.
pub(super) fn scope_and_name(full: &str) -> (&str, &str) {
    parts(full).map_or(("", full), |at| (&full[at.scope..at.name], &full[at.name..at.tail]))
}

pub(super) fn label(full: &str, detail: Detail) -> Label {
    let Some(at) = parts(full) else { return Label::plain(full) };
    let (scope, name, tail) = (&full[at.scope..at.name], &full[at.name..at.tail], &full[at.tail..]);
    let (scope, tail) = match detail {
        Detail::Everything => (full[..at.name].to_owned(), tail.to_owned()),
        Detail::Bare => {
            let clone = tail.find(" [clone").map_or("", |start| &tail[start..]);
            (fold(scope, 0, false), clone.to_owned())
        }
        Detail::Arguments => (fold(scope, 0, false), fold(tail, 0, true)),
        Detail::TemplateArguments => (fold(scope, 1, false), fold(tail, 1, true)),
    };
    let name = if detail == Detail::Everything { name.to_owned() } else { fold_name(name) };
    Label { scope, name, tail }
}

fn fold_name(name: &str) -> String {
    if name.starts_with('{') { fold(name, 0, false) } else { name.to_owned() }
}

#[inline]
fn is_word(byte: u8) -> bool {
    static IS_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte < 0x80 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    IS_WORD[usize::from(byte)]
}

#[inline]
fn word_length(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| is_word(byte)).count()
}

/// The end of `operator<<` or the like, if one starts at `at`.
fn operator_end(text: &[u8], at: usize) -> Option<usize> {
    let rest = text[at..].strip_prefix(b"operator")?;
    if (at > 0 && is_word(text[at - 1])) || rest.first().is_none_or(|&byte| is_word(byte)) {
        return None;
    }
    let length = match rest {
        [b'(', b')', ..] | [b'[', b']', ..] => 2,
        // `operator new`, or a conversion: the name runs up to the arguments.
        [b' ', ..] => memchr::memchr(b'(', rest).unwrap_or(rest.len()),
        [b'<', b'<', b'=', ..] | [b'<', b'=', b'>', ..] => 3,
        [b'<', b'<' | b'=', ..] => 2,
        [b'<', ..] => 1,
        _ => rest.iter().take_while(|byte| b">=!+-*/%^&|~,".contains(byte)).count(),
    };
    Some(at + "operator".len() + length)
}

/// The end of the bracketed group that opens at `at`.
fn group_end(text: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0u32;
    // Arguments are most of a name, and only their own parentheses matter.
    if text[at] == b'(' {
        for found in memchr::memchr2_iter(b'(', b')', &text[at + 1..]).map(|found| at + 1 + found) {
            match text[found] {
                b'(' => depth += 1,
                _ if depth == 0 => return Some(found + 1),
                _ => depth -= 1,
            }
        }
        return None;
    }
    loop {
        match *text.get(at)? {
            b'<' | b'(' | b'[' | b'{' => depth += 1,
            b'>' if text[at - 1] == b'-' => {}
            b'>' | b')' | b']' | b'}' if depth == 1 => return Some(at + 1),
            b'>' | b')' | b']' | b'}' => depth -= 1,
            b'o' => at = operator_end(text, at).map_or(at, |end| end - 1),
            _ => {}
        }
        at += 1;
    }
}

/// Splits a name into its parts. Returns `None` if the brackets do not pair up, as in a name that
/// was cut short.
fn parts(full: &str) -> Option<Parts> {
    let text = full.as_bytes();
    let (mut scope, mut name, mut tail) = (0, 0, None);
    let (mut at, mut after_arguments) = (0, false);
    while at < text.len() {
        at = match text[at] {
            b':' if text.get(at + 1) == Some(&b':') => {
                (name, tail, after_arguments) = (at + 2, None, false);
                at + 2
            }
            b'o' if let Some(end) = operator_end(text, at) => {
                tail = Some(end);
                end + usize::from(text[end..].starts_with(b" <"))
            }
            b' ' if !after_arguments && has_return_type(&text[..at], &text[at + 1..]) => {
                (scope, name, tail) = (at + 1, at + 1, None);
                at + 1
            }
            // A symbol's version, as in `read@@GLIBC_2.2.5`.
            b'@' if text[at..].starts_with(b"@@") => {
                tail.get_or_insert(at);
                text.len()
            }
            bracket @ (b'<' | b'(' | b'[' | b'{') => {
                // `(anonymous namespace)`, Go's `.(*T)`, Python's ` (file.py)` and PHP's
                // `->{closure}` are not lists.
                let follows_name =
                    at > name && !matches!(text[..at], [.., b' ' | b'.'] | [.., b'-', b'>']);
                if follows_name && (bracket != b'[' || text[at..].starts_with(b"[abi:")) {
                    tail.get_or_insert(at);
                    after_arguments |= bracket == b'(';
                }
                group_end(text, at)?
            }
            // The rest of a word holds nothing of note, not even an operator.
            byte if is_word(byte) => at + word_length(&text[at..]),
            _ => at + 1,
        };
    }
    let tail = tail.unwrap_or(text.len());
    (name < tail).then_some(Parts { scope, name, tail })
}

/// Whether the space between `before` and `after` ends a return type. Only templates state one, so
/// a space in any other name is part of the name.
fn has_return_type(before: &[u8], after: &[u8]) -> bool {
    let starts_name =
        after.first().is_some_and(|&byte| is_word(byte)) || after.starts_with(b"(anon");
    !before.is_empty()
        && starts_name
        && memchr::memchr(b'<', after).is_some()
        && after.contains(&b'(')
}

/// Replaces template lists nested deeper than `depth` with `<…>`, and argument lists with `(…)`
/// unless `arguments` is set. Inside a list, names lose their scopes.
fn fold(source: &str, depth: u32, arguments: bool) -> String {
    let text = source.as_bytes();
    let mut folded = String::new();
    // Per open list: whether it is a template list, and where its current name starts.
    let mut open: Vec<(bool, usize)> = Vec::new();
    let (mut at, mut templates) = (0, 0);
    while at < text.len() {
        let rest = &source[at..];
        let mut end = operator_end(text, at).unwrap_or_else(|| source.ceil_char_boundary(at + 1));
        let mut shown = &source[at..end];
        match text[at] {
            b'(' if rest.starts_with("(anonymous namespace)::") => {
                (end, shown) = (at + "(anonymous namespace)::".len(), "");
            }
            b'[' if rest.starts_with("[abi:") => {
                (end, shown) = (group_end(text, at).unwrap_or(end), "")
            }
            // Rust's `<Type as Trait>` has no name before it, so it stays.
            b'<' if templates >= depth && (at > 0 || arguments) => {
                (end, shown) = (group_end(text, at).unwrap_or(end), "<…>");
            }
            b'(' if !arguments && open.is_empty() && !rest.starts_with("()") => {
                (end, shown) = (group_end(text, at).unwrap_or(end), "(…)");
            }
            bracket @ (b'<' | b'(') => {
                let is_template = bracket == b'<' && (at > 0 || arguments);
                templates += u32::from(is_template);
                open.push((is_template, folded.len() + 1));
            }
            b'>' | b')' => templates -= open.pop().map_or(0, |list| u32::from(list.0)),
            b':' if let (true, Some(&(_, start))) = (rest.starts_with("::"), open.last()) => {
                folded.truncate(start);
                (end, shown) = (at + 2, "");
            }
            b' ' if rest.starts_with(" >") => shown = "",
            b' ' if let Some(list) = open.last_mut() => list.1 = folded.len() + 1,
            _ => {}
        }
        folded.push_str(shown);
        at = end;
    }
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(full: &str, detail: Detail) -> String {
        let label = label(full, detail);
        format!("{}|{}|{}", label.scope, label.name, label.tail)
    }

    #[test]
    fn bare_labels_keep_the_own_name() {
        for (full, bare) in [
            ("main", "|main|"),
            ("mix(int, char*)", "|mix|"),
            ("void geo::Grid<std::pair<int, int> >::fill<3>(int) const", "geo::Grid<…>::|fill|"),
            ("bool std::operator< <int>(A const&, A const&)", "std::|operator<|"),
            ("operator<<(Out&, int)", "|operator<<|"),
            ("Fn::operator()(int) const", "Fn::|operator()|"),
            ("Ptr<int>::operator->() const", "Ptr<…>::|operator->|"),
            ("operator new(unsigned long)", "|operator new|"),
            ("(anonymous namespace)::scan[abi:cxx11](int)", "|scan|"),
            (
                "run(int)::{lambda(int)#1}::operator()(int) const",
                "run(…)::{lambda(…)#1}::|operator()|",
            ),
            ("g(int) [clone .constprop.0]", "|g| [clone .constprop.0]"),
            ("<alloc::vec::Vec<T> as core::ops::Drop>::drop", "<Vec<…> as Drop>::|drop|"),
            ("main.(*Server).Serve", "|main.(*Server).Serve|"),
            ("(garbage collector)", "|(garbage collector)|"),
            ("work (app.py:12)", "|work (app.py:12)|"),
            ("sem_wait@@GLIBC_2.2.5", "|sem_wait|"),
            ("Shop->{closure:a.php:3-4}", "|Shop->{closure:a.php:3-4}|"),
            ("get size", "|get size|"),
            ("std::map<int, std::str...", "|std::map<int, std::str...|"),
        ] {
            assert_eq!(shown(full, Detail::Bare), bare);
        }
    }

    #[test]
    fn more_detail_shows_arguments_without_their_scopes() {
        let full =
            "a::Set<b::Key<int> >::add<c::Tag>(std::vector<int, X<int> > const&, n::M*) const";
        assert_eq!(
            shown(full, Detail::Arguments),
            "a::Set<…>::|add|<…>(vector<…> const&, M*) const"
        );
        let templates = "a::Set<Key<…>>::|add|<Tag>(vector<int, X<…>> const&, M*) const";
        assert_eq!(shown(full, Detail::TemplateArguments), templates);
        assert_eq!(label(full, Detail::Everything).text(), full);
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded(2000))]
        #[test]
        fn any_text_has_a_label(full in "(operator|::|[<>(){} é,-]|\\[abi:|\\]|a){0,14}") {
            for detail in [Detail::Bare, Detail::Arguments, Detail::TemplateArguments] {
                label(&full, detail);
            }
            assert_eq!(label(&full, Detail::Everything).text(), full);
        }
    }
}
