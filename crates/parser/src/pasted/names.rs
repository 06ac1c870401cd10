//! Tells a function's name from one that has other text stuck to it, such as a further column or a remark.
//!
//! A name may be cut short, so its brackets need not close. What counts is the words outside them.

use bstr::ByteSlice;

/// Words that stand beside another word in a name, as in `unsigned long f<int>()` or `vtable for Shape`.
const JOINING: &str = "unsigned signed long short int char bool void float double auto const volatile struct class \
    enum union operator decltype noexcept new delete for to thunk virtual non-virtual keyed global construction \
    guard TLS init wrapper covariant return typeinfo reference transaction";
/// Words that can follow a function's arguments.
const QUALIFIERS: [&[u8]; 6] = [b"const", b"const&", b"volatile", b"&", b"&&", b"noexcept"];

/// Per byte, 1 if it opens a bracket and -1 if it closes one.
const STEPS: [i8; 256] = {
    let (mut steps, mut at) = ([0; 256], 0);
    while at < 4 {
        (steps[b"<([{"[at] as usize], steps[b">)]}"[at] as usize]) = (1, -1);
        at += 1;
    }
    steps
};

/// Whether all of `text` can be a function's name, or the start of one.
#[inline]
pub(crate) fn is_whole_name(text: &[u8]) -> bool {
    let text = text.trim_ascii();
    let is_one_word = memchr::memchr2(b' ', b'\t', text).is_none();
    is_one_word && !text.ends_with(b">")
        || is_one_outer_word(text)
        || !text.contains_str("</") && words_belong_together(text)
}

/// Whether a name has no operator, no slash, and no space outside its brackets. Most C++ names are like that, and
/// this tells them without a branch.
fn is_one_outer_word(text: &[u8]) -> bool {
    let (mut depth, mut recent, mut is_doubtful) = (0i32, 0u64, false);
    for &byte in text {
        depth += i32::from(STEPS[usize::from(byte)]);
        recent = recent << 8 | u64::from(byte);
        is_doubtful |= (depth < i32::from(byte <= b' '))
            | (byte == b'/')
            | (recent == u64::from_be_bytes(*b"operator"));
    }
    !is_doubtful
}

/// Whether a stack ends in a figure and a sign, as in `main;f 42 |` or `main;f 42 12.5%`. The number after it is
/// then another column, and not its count.
#[inline]
pub(crate) fn ends_in_columns(stack: &[u8]) -> bool {
    matches!(stack.last(), Some(b'|' | b'%' | b':' | b'=' | b'#' | b'-' | b'/' | b','))
        && stack
            .rsplit_str(" ")
            .filter(|word| !word.is_empty())
            .nth(1)
            .is_some_and(|word| word.iter().all(u8::is_ascii_digit))
}

fn words_belong_together(text: &[u8]) -> bool {
    let mut words = outer_words(text);
    let Some(mut before) = words.next() else { return true };
    words.all(|word| {
        let follows = can_follow(before, word);
        // Whatever stands behind the arguments is judged as if it followed them directly.
        if !ends_arguments(before) || !QUALIFIERS.contains(&word) {
            before = word;
        }
        follows
    })
}

fn is_joining(word: &[u8]) -> bool {
    JOINING
        .split(' ')
        .any(|listed| listed.as_bytes() == word.trim_end_with(|last| last == '*' || last == '&'))
}

fn ends_arguments(word: &[u8]) -> bool {
    word.ends_with(b")") && !word.starts_with(b"(")
}

fn can_follow(before: &[u8], word: &[u8]) -> bool {
    let is_operator = before.contains_str("operator") && !before.ends_with(b")");
    match word {
        [] | [b'<', b'-' | b'=', ..] | [b'<', b'<', ..] => false,
        // A clone, an index, or a tag that is cut off.
        [b'[', rest @ ..] => {
            ["clone", "abi:", "with "]
                .iter()
                .any(|start| rest.starts_with_str(start) || start.as_bytes().starts_with(rest))
                || rest[0].is_ascii_digit()
        }
        // A place, an index, a pointer to a function, or a scope.
        [b'(', rest @ ..] => {
            is_joining(before)
                || is_operator
                || before.ends_with(b">")
                || rest.contains(&b':')
                || !rest.ends_with(b")")
                || rest
                    .first()
                    .is_some_and(|first| matches!(first, b'*' | b'&' | b')' | b'0'..=b'9'))
        }
        // A cycle, or the template arguments of an operator.
        [b'<', rest @ ..] => {
            is_operator || rest.iter().any(u8::is_ascii_digit) || !rest.ends_with(b">")
        }
        _ if QUALIFIERS.contains(&word) || word.starts_with(b"const::") => true,
        _ if ends_arguments(before) => false,
        [first, ..] if first.is_ascii_alphabetic() || b"_~{:".contains(first) || *first > 127 => {
            // Only a template's name has a return type before it.
            let is_template =
                word.contains(&b'<') || word.contains_str("::") || word.ends_with(b")");
            !word.ends_with(b":")
                && (is_joining(before)
                    || is_joining(word)
                    || is_operator
                    || is_template
                    || matches!(before.last(), Some(b'>' | b'*' | b'&')))
        }
        _ => is_operator,
    }
}

/// Splits at the spaces and tabs that are outside brackets. Two in a row give an empty word.
fn outer_words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let (rest, mut depth) = (text.get(start..)?, 0);
        let length = (0..rest.len()).position(|at| {
            depth = (depth + bracket_step(rest, at)).max(0);
            depth == 0 && matches!(rest[at], b' ' | b'\t')
        });
        let word = &rest[..length.unwrap_or(rest.len())];
        start += word.len() + 1;
        Some(word)
    })
}

/// 1 if the byte at `at` opens a bracket, and -1 if it closes one. The `<` of `operator<` does neither.
#[inline]
pub(crate) fn bracket_step(name: &[u8], at: usize) -> isize {
    const ANGLED: [&[u8]; 6] =
        [b"operator<", b"operator<<", b"operator>", b"operator>>", b"operator->", b"operator<=>"];
    match name[at] {
        b'<' | b'>' if ANGLED.iter().any(|operator| name[..=at].ends_with(operator)) => 0,
        byte => STEPS[usize::from(byte)].into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_test_accepts_only_what_the_full_one_does() {
        let pieces =
            ["f", " ", "\t", "<", ">", "(", ")", "[", "}", "/", "operator", "::", "42", "const"];
        let mut random = fastrand::Rng::with_seed(1);
        let names = (0..20_000)
            .map(|_| (0..7).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>());
        let quick: Vec<_> = names.filter(|name| is_one_outer_word(name.as_bytes())).collect();
        assert!(quick.len() > 100);
        for name in quick {
            assert!(!name.contains("</") && words_belong_together(name.as_bytes()), "{name}");
        }
    }

    #[test]
    fn names_with_spaces_are_whole() {
        for name in [
            "unsigned long f<int>(int, char const*) const",
            "std::pair<int, int> const& std::max<A>(A const&) [clone .isra.0]",
            "Matrix (anonymous namespace)::square<3>(Matrix)",
            "bool operator< <Key>(Key const&, Key const&)",
            "operator new[](unsigned long)",
            "Handle::operator unsigned int() const",
            "non-virtual thunk to Shape::~Shape()",
            "global constructors keyed to table",
            "decltype (g({parm#1})) call<int>(int)",
            "Pool::run() const::{lambda()#1}::operator()() const",
            "<Vec<T> as Drop>::drop",
            "-[View draw:in:]",
            "walk(Node*) (tree.cpp:12 @ 11b9) <cycle 1> [4]",
            "void std::__introsort_loop<int*, lo",
        ] {
            assert!(is_whole_name(name.as_bytes()), "{name}");
        }
    }
}
