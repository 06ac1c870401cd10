//! Takes the text out of a web page's source.

use std::io::Read;

use bstr::ByteSlice;
use callsight_profile::Limit;
use html5gum::{DefaultEmitter, Token, Tokenizer};

use crate::Error;

/// Elements that have lines of their own.
const BLOCKS: &str = "html head body title div p pre table thead tbody tr ul ol li dl dt dd h1 h2 h3 h4 h5 h6 hr \
    blockquote details summary section article header footer nav main form";
const OTHERS: &str = "br td th span code a b i u em strong font tt small sub sup mark samp wbr img meta link input \
    button label textarea script style svg path";

pub(super) fn is_element(name: &[u8]) -> bool {
    is_in(BLOCKS, name) || is_in(OTHERS, name)
}

fn is_in(names: &str, name: &[u8]) -> bool {
    names.split(' ').any(|listed| listed.as_bytes().eq_ignore_ascii_case(name))
}

/// Whether `head` starts a page, or a part of one whose lines are marked up.
pub(super) fn claims(head: &[u8]) -> bool {
    let start = head.trim_ascii_start();
    let starts_with = |text: &str| {
        start.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text.as_bytes()))
    };
    let marks = ["</span>", "</td>", "</div>", "</p>", "</li>", "<br"]
        .map(|tag| head.find_iter(tag).count());
    starts_with("<!doctype html") || starts_with("<html") || marks.iter().sum::<usize>() >= 3
}

/// The text of the page, in lines. Unlike a browser, this keeps the page's own spaces and line ends.
pub(super) fn text(input: impl Read) -> Result<Vec<u8>, Error> {
    let mut page = Vec::new();
    if input.take(Limit::DOCUMENT_BYTES as u64 + 1).read_to_end(&mut page)? > Limit::DOCUMENT_BYTES
    {
        return Err(Limit::Document.into());
    }
    page = with_templates_escaped(&page);
    let (mut emitter, mut writer) = (DefaultEmitter::default(), Writer::default());
    emitter.naively_switch_states(true);
    for token in Tokenizer::new_with_emitter(&page[..], emitter).flatten() {
        match token {
            Token::StartTag(tag) => writer.tag(&tag.name, true),
            Token::EndTag(tag) => writer.tag(&tag.name, false),
            Token::String(text) => writer.text(&text),
            _ => {}
        }
    }
    Ok(writer.text)
}

/// Escapes each `<` that opens no tag. People put `vector<int>` into a page as it is.
fn with_templates_escaped(page: &[u8]) -> Vec<u8> {
    let mut pieces = page.split(|&byte| byte == b'<');
    let mut escaped = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let (name, rest) =
            piece.split_at(piece.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count());
        let has_attribute =
            || rest.split(|&byte| byte == b'>').next().is_some_and(|inside| inside.contains(&b'='));
        let is_tag = match rest.first() {
            Some(b'/' | b'!' | b'?') if name.is_empty() => true,
            Some(b'>' | b'/') => is_element(name),
            Some(b' ' | b'\n' | b'-') => {
                is_element(name) && rest[0] != b'-'
                    || rest.get(..200).unwrap_or(rest).contains_str("=\"") && has_attribute()
            }
            _ => false,
        };
        escaped.extend_from_slice(if is_tag { b"<" } else { b"&lt;" });
        escaped.extend_from_slice(piece);
    }
    escaped
}

#[derive(Default)]
struct Writer {
    text: Vec<u8>,
    /// Whether a tag has just ended the line, so that a line end in the source adds no other.
    has_ended_line: bool,
    is_hidden: bool,
    /// Whether a row of a table is open, and none of its cells is.
    is_between_cells: bool,
}

impl Writer {
    fn tag(&mut self, name: &[u8], opens: bool) {
        let is_in_line = self.text.last().is_some_and(|&last| last != b'\n');
        match name {
            b"script" | b"style" | b"title" => self.is_hidden = opens,
            b"td" | b"th" => {
                self.is_between_cells = !opens;
                self.text.extend((opens && is_in_line).then_some(b'\t'));
            }
            // An empty row or item is an empty line.
            _ if name == b"br"
                || !opens && matches!(name, b"tr" | b"li")
                || is_in(BLOCKS, name) && is_in_line =>
            {
                self.text.push(b'\n');
                self.has_ended_line = true;
            }
            _ => {}
        }
        if matches!(name, b"tr" | b"table") {
            self.is_between_cells = name == b"tr" || opens;
        }
    }

    fn text(&mut self, mut text: &[u8]) {
        if std::mem::take(&mut self.has_ended_line) {
            // What indents the next tag is no part of the text either.
            let is_layout = text.starts_with(b"\n")
                && text[1..].iter().all(|byte| matches!(byte, b' ' | b'\t'));
            text = if is_layout { b"" } else { text.strip_prefix(b"\n").unwrap_or(text) };
        }
        if !self.is_hidden && (!self.is_between_cells || !text.trim_ascii().is_empty()) {
            self.text.extend_from_slice(text);
        }
    }
}
