//! Names a run after the line above it.

use bstr::ByteSlice;
use callsight_profile::Profile;

use super::Found;

/// A title stands at most this many lines above the first line of its report.
const REACH: u64 = 8;
const LONGEST: usize = 200;

/// Collects lines that could be titles, and gives them to the reports below them.
#[derive(Default)]
pub(super) struct Titles {
    candidates: Vec<Candidate>,
}

struct Candidate {
    line: u64,
    text: String,
    /// Whether it is a Markdown heading. Those are used only if there are several reports.
    is_heading: bool,
}

impl Titles {
    /// Keeps a line that is part of no report, if it looks like a title.
    pub fn note(&mut self, line: &[u8], number: u64) {
        let line = line.trim_ascii();
        let name = banner(line).or_else(|| file_name(line));
        if let Some(text) = name.or_else(|| heading(line)).filter(|text| text.len() <= LONGEST) {
            let text = String::from_utf8_lossy(text).into_owned();
            self.candidates.push(Candidate { line: number, text, is_heading: name.is_none() });
        }
    }

    /// Gives each of `found`, which is in the order of the text, its title.
    pub fn apply(self, found: Vec<Found>) -> Vec<Profile> {
        let several = found.len() > 1;
        let usable = self.candidates.into_iter().filter(|title| several || !title.is_heading);
        let mut candidates = usable.peekable();
        let titled = found.into_iter().map(|Found { first_line, mut profile }| {
            while let Some(title) = candidates.next_if(|title| title.line < first_line) {
                if first_line - title.line <= REACH {
                    profile.title = Some(title.text);
                }
            }
            profile
        });
        titled.collect()
    }
}

/// The name in a banner from `head` or `tail`, such as `==> fast.profile <==`.
fn banner(line: &[u8]) -> Option<&[u8]> {
    line.strip_prefix(b"==> ")?.strip_suffix(b" <==")
}

/// The line itself if it is a file name such as `random-reads.txt`, as above each file of a gist.
fn file_name(line: &[u8]) -> Option<&[u8]> {
    let (_, extension) = line.rsplit_once_str(".")?;
    let known = matches!(extension, b"txt" | b"log" | b"prof" | b"profile" | b"gprof" | b"gdbpmp");
    (known && !line.contains(&b' ')).then_some(line)
}

/// The text of a Markdown heading such as `## With -O2`.
fn heading(line: &[u8]) -> Option<&[u8]> {
    let level = line.iter().take_while(|&&byte| byte == b'#').count();
    line[level..].strip_prefix(b" ").filter(|_| level > 0)
}
