//! Parses the lines of the body, many at a time. What they mean is left to [`super::body`].

use std::ops::Range;

use super::header::Header;
use super::syntax::Scanner;

/// What a line such as `cfn=(630) openDatabase` gives the name of.
#[derive(Clone, Copy)]
pub enum Key {
    Function,
    Callee,
    JumpTarget,
    FunctionFile,
    /// The file of the following lines, which differs from the function's in inlined code.
    LineFile,
    CalleeFile,
    JumpFile,
    Object,
    CalleeObject,
}

/// A line of the body, or several cost lines in a row.
pub enum Item {
    /// This many lines such as `+4 -9 12 0 3`. Their costs end at `end` in [`Batch::costs`].
    Costs { lines: u32, end: u32 },
    /// A line that starts like costs, and goes on with something else.
    BadCosts,
    /// `calls=3 183023`. The cost line after it is an item of its own.
    Calls(u64),
    /// `calls=` without a count.
    BadCalls,
    /// `cfn=(630)`.
    Alias(Key, u64),
    /// `cfn=(630) openDatabase` or `cfn=openDatabase`, as a position in [`Batch::names`].
    Name(Key, u32),
    /// A blank line or a jump, which has no cost.
    Nothing,
}

/// A figure of a cost line that is not zero.
#[derive(Clone, Copy)]
pub struct Cost {
    pub metric: u32,
    /// The number of the source line.
    pub line: u32,
    pub cost: u64,
}

/// Some lines in a row. The vectors are used again for the next lines.
#[derive(Default)]
pub struct Batch {
    pub items: Vec<Item>,
    pub costs: Vec<Cost>,
    /// The names that are written out: any alias that each defines, and where it lies in the text.
    pub names: Vec<(Option<u64>, Range<usize>)>,
    /// The aliases of functions in `items`.
    pub function_aliases: Vec<u64>,
    /// Whether any cost so far was negative. Xdebug writes freed memory so.
    pub any_negative: bool,
    /// The last position of the last cost line, which the next can be relative to.
    position: u64,
    /// Whether the last cost line or `calls=` line was the latter.
    awaits_call_cost: bool,
}

impl Batch {
    /// Parses lines up to the first that is no part of a body, and returns their length in bytes.
    #[inline(never)]
    pub fn parse(&mut self, text: &[u8], header: &Header) -> usize {
        self.items.clear();
        self.costs.clear();
        self.names.clear();
        self.function_aliases.clear();
        let mut line = Scanner { text, at: 0 };
        while line.at < text.len() {
            let first = line.skip_blanks();
            if starts_costs(first) {
                line.at = self.parse_cost_lines(text, line.at, header);
                continue;
            }
            if !self.parse_keyed(&mut line, first) {
                break;
            }
            line.skip_to_line_end();
            line.at += 1;
        }
        line.at.min(text.len())
    }

    /// Parses a line such as `cfn=(630)`, whose `first` byte is given. Returns false if it is of no known kind.
    #[inline(always)]
    fn parse_keyed(&mut self, line: &mut Scanner, first: u8) -> bool {
        let (length, key) = match line.rest() {
            [b'c', b'f', b'n', b'=', ..] => (4, Key::Callee),
            [b'c', b'f', b'i' | b'l', b'=', ..] => (4, Key::CalleeFile),
            [b'c', b'o', b'b', b'=', ..] => (4, Key::CalleeObject),
            [b'c', b'a', b'l', b'l', b's', b'=', ..] => {
                line.at += 6;
                line.skip_blanks();
                self.items.push(line.number().map_or(Item::BadCalls, Item::Calls));
                self.awaits_call_cost = true;
                return true;
            }
            [b'f', b'n', b'=', ..] => (3, Key::Function),
            [b'f', b'l', b'=', ..] => (3, Key::FunctionFile),
            [b'f', b'i' | b'e', b'=', ..] => (3, Key::LineFile),
            [b'o', b'b', b'=', ..] => (3, Key::Object),
            [b'j', b'f', b'n', b'=', ..] => (4, Key::JumpTarget),
            [b'j', b'f', b'i', b'=', ..] => (4, Key::JumpFile),
            rest if first == b'\n' || rest.starts_with(b"jump=") || rest.starts_with(b"jcnd=") => {
                self.items.push(Item::Nothing);
                return true;
            }
            _ => return false,
        };
        line.at += length;
        match (line.alias(), line.skip_blanks()) {
            (Some(alias), b'\n') => {
                self.items.push(Item::Alias(key, alias));
                if matches!(key, Key::Function | Key::Callee) {
                    self.function_aliases.push(alias);
                }
            }
            (alias, _) => line.at = self.parse_name(key, alias, line.text, line.at),
        }
        true
    }

    /// Takes the rest of the line from `at` as a name, and returns where the line ends.
    #[inline(never)]
    fn parse_name(&mut self, key: Key, alias: Option<u64>, text: &[u8], at: usize) -> usize {
        let mut line = Scanner { text, at };
        line.skip_to_line_end();
        let end = at + text[at..line.at].trim_ascii_end().len();
        self.items.push(Item::Name(key, self.names.len() as u32));
        self.names.push((alias, at..end));
        line.at
    }

    /// Parses the cost lines from `at` on, and returns where the line after them starts.
    #[inline(never)]
    fn parse_cost_lines(&mut self, text: &[u8], at: usize, header: &Header) -> usize {
        let (mut line, mut lines) = (Scanner { text, at }, 0);
        let is_call = std::mem::take(&mut self.awaits_call_cost);
        loop {
            let end = self.costs.len();
            if self.parse_costs(&mut line, header).is_none() {
                self.costs.truncate(end);
                self.items.extend((lines > 0).then_some(Item::Costs { lines, end: end as u32 }));
                self.items.push(Item::BadCosts);
                line.skip_to_line_end();
                return line.at + 1;
            }
            (line.at, lines) = (line.at + 1, lines + 1);
            if is_call || !starts_costs(line.byte()) {
                self.items.push(Item::Costs { lines, end: self.costs.len() as u32 });
                return line.at;
            }
        }
    }

    /// Parses positions and then costs, as in `+4 -9 12 . 3`. Cachegrind writes zero as a dot.
    #[inline(always)]
    fn parse_costs(&mut self, line: &mut Scanner, header: &Header) -> Option<()> {
        // Keep only the last position, which is the line number if the file has line numbers.
        let (mut position, mut next) = (self.position, line.byte());
        for _ in 0..header.positions {
            position = line.position(self.position)?;
            next = line.next_field()?;
        }
        self.position = position;
        let (number, mut metrics) = (u32::try_from(position).unwrap_or(0), header.columns.iter());
        while next != b'\n' {
            let metric = *metrics.next()? as u32;
            if next >= b'0' {
                let cost = line.number()?;
                if cost > 0 {
                    self.costs.push(Cost { metric, line: number, cost });
                }
            } else {
                line.at += 1;
                self.any_negative |= next != b'.' && line.number().filter(|_| next == b'-')? > 0;
            }
            next = line.next_field()?;
        }
        Some(())
    }
}

#[inline(always)]
fn starts_costs(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'*')
}
