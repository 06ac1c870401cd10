//! Reads a Python pickle into plain data. A class is only a name here: nothing is looked up,
//! imported or called.

use callsight_profile::Limit;
use hashbrown::HashMap;

/// A position among the values. Values refer to each other only by these, so a pickle with
/// cycles needs no care until it is walked.
pub(super) type Id = u32;

/// The two classes that gdbpmp saves: `GDBThread` and `GDBFunction`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Thread,
    Function,
}

pub(super) enum Value<'a> {
    None,
    Integer(i64),
    Text(&'a [u8]),
    /// A list or a tuple.
    List(Vec<Id>),
    /// Keys and values in turn.
    Dictionary(Vec<Id>),
    Class(Class),
    /// An instance of a class, with its dictionary of fields once it has one.
    Object(Class, Option<Id>),
}

/// Why a pickle cannot be read.
pub(super) enum Fault {
    Ends,
    /// It is damaged, or holds something that gdbpmp does not save.
    Foreign,
    Limit(Limit),
}

impl From<Limit> for Fault {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

#[derive(Default)]
struct Unpickler<'a> {
    input: &'a [u8],
    values: Vec<Value<'a>>,
    stack: Vec<Id>,
    marks: Vec<usize>,
    memo: HashMap<u64, Id>,
}

/// Unpickles `input`. Returns all its values, and the id of the top-level one.
pub(super) fn read(input: &[u8]) -> Result<(Vec<Value<'_>>, Id), Fault> {
    let mut unpickler = Unpickler { input, ..Unpickler::default() };
    loop {
        match unpickler.bytes(1)?[0] {
            // STOP
            b'.' => return unpickler.pop().map(|top| (unpickler.values, top)),
            opcode => unpickler.step(opcode)?,
        }
        if unpickler
            .values
            .len()
            .max(unpickler.stack.len())
            .max(unpickler.marks.len())
            .max(unpickler.memo.len())
            > Limit::NODES
        {
            return Err(Limit::Nodes.into());
        }
    }
}

impl<'a> Unpickler<'a> {
    /// Runs one opcode. The comments give Python's names for the opcodes.
    fn step(&mut self, opcode: u8) -> Result<(), Fault> {
        let value = match opcode {
            b'N' => Value::None,
            b'K' => Value::Integer(self.unsigned(1)? as i64), // BININT1
            b'M' => Value::Integer(self.unsigned(2)? as i64), // BININT2
            b'J' => Value::Integer((self.unsigned(4)? as i32).into()), // BININT
            0x8a => Value::Integer(long(self.counted(1)?)),   // LONG1
            0x8c | b'U' => Value::Text(self.counted(1)?),     // SHORT_BINUNICODE, SHORT_BINSTRING
            b'X' | b'T' => Value::Text(self.counted(4)?),     // BINUNICODE, BINSTRING
            b'}' => Value::Dictionary(Vec::new()),
            b']' | b')' => Value::List(Vec::new()),
            0x85..=0x87 => Value::List(self.pop_last(usize::from(opcode - 0x84))?), // TUPLE1 to 3
            b't' => Value::List(self.pop_to_mark()?),                               // TUPLE
            b'c' => class(self.line()?, self.line()?)?,                             // GLOBAL
            // STACK_GLOBAL
            0x93 => self.pop_text().and_then(|name| class(self.pop_text()?, name))?,
            // NEWOBJ
            0x81 => self
                .pop_last(2)
                .and_then(|class_and_arguments| self.object(&class_and_arguments))?,
            // OBJ
            b'o' => self
                .pop_to_mark()
                .and_then(|class_and_arguments| self.object(&class_and_arguments))?,
            _ => return self.step_in_place(opcode),
        };
        self.stack.push(self.values.len() as Id);
        self.values.push(value);
        Ok(())
    }

    /// Runs an opcode that makes no new value.
    fn step_in_place(&mut self, opcode: u8) -> Result<(), Fault> {
        match opcode {
            0x80 => self.bytes(1).map(drop), // PROTO
            0x95 => self.bytes(8).map(drop), // FRAME
            // MARK
            b'(' => {
                self.marks.push(self.stack.len());
                Ok(())
            }
            0x94 => self.remember(self.memo.len() as u64), // MEMOIZE
            b'q' => self.unsigned(1).and_then(|key| self.remember(key)), // BINPUT
            b'r' => self.unsigned(4).and_then(|key| self.remember(key)), // LONG_BINPUT
            b'h' => self.unsigned(1).and_then(|key| self.recall(key)), // BINGET
            b'j' => self.unsigned(4).and_then(|key| self.recall(key)), // LONG_BINGET
            b'a' | b'b' => self.pop_last(1).and_then(|items| self.fill(items)), // APPEND, BUILD
            b's' => self.pop_last(2).and_then(|items| self.fill(items)), // SETITEM
            b'e' | b'u' => self.pop_to_mark().and_then(|items| self.fill(items)), // APPENDS, SETITEMS
            _ => Err(Fault::Foreign),
        }
    }

    /// Adds the items to the list, dictionary or object on top of the stack.
    fn fill(&mut self, mut items: Vec<Id>) -> Result<(), Fault> {
        let top = self.top()?;
        match (&mut self.values[top as usize], &items[..]) {
            (Value::List(list), _) => list.append(&mut items),
            (Value::Dictionary(pairs), _) if items.len().is_multiple_of(2) => {
                pairs.append(&mut items)
            }
            (Value::Object(_, fields), &[dictionary]) => *fields = Some(dictionary),
            _ => return Err(Fault::Foreign),
        }
        Ok(())
    }

    fn object(&self, class_and_arguments: &[Id]) -> Result<Value<'a>, Fault> {
        match class_and_arguments.first().map(|&class| &self.values[class as usize]) {
            Some(&Value::Class(class)) => Ok(Value::Object(class, None)),
            _ => Err(Fault::Foreign),
        }
    }

    fn remember(&mut self, key: u64) -> Result<(), Fault> {
        self.memo.insert(key, self.top()?);
        Ok(())
    }

    fn recall(&mut self, key: u64) -> Result<(), Fault> {
        self.stack.push(*self.memo.get(&key).ok_or(Fault::Foreign)?);
        Ok(())
    }

    fn top(&self) -> Result<Id, Fault> {
        self.stack.last().copied().ok_or(Fault::Foreign)
    }

    fn pop(&mut self) -> Result<Id, Fault> {
        self.stack.pop().ok_or(Fault::Foreign)
    }

    fn pop_text(&mut self) -> Result<&'a [u8], Fault> {
        let id = self.pop()?;
        match self.values[id as usize] {
            Value::Text(text) => Ok(text),
            _ => Err(Fault::Foreign),
        }
    }

    fn pop_last(&mut self, count: usize) -> Result<Vec<Id>, Fault> {
        let start = self.stack.len().checked_sub(count).ok_or(Fault::Foreign)?;
        Ok(self.stack.drain(start..).collect())
    }

    fn pop_to_mark(&mut self) -> Result<Vec<Id>, Fault> {
        let count = self.marks.pop().and_then(|mark| self.stack.len().checked_sub(mark));
        self.pop_last(count.ok_or(Fault::Foreign)?)
    }

    fn bytes(&mut self, count: usize) -> Result<&'a [u8], Fault> {
        self.input.split_off(..count).ok_or(Fault::Ends)
    }

    fn unsigned(&mut self, width: usize) -> Result<u64, Fault> {
        Ok(self.bytes(width)?.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    /// Reads a length of `width` bytes, and then that many bytes.
    fn counted(&mut self, width: usize) -> Result<&'a [u8], Fault> {
        let count = self.unsigned(width)?;
        self.bytes(count as usize)
    }

    fn line(&mut self) -> Result<&'a [u8], Fault> {
        let length = memchr::memchr(b'\n', self.input).ok_or(Fault::Ends)?;
        Ok(&self.bytes(length + 1)?[..length])
    }
}

/// The low 64 bits of a signed little-endian integer. Only a thread's address can be longer.
fn long(bytes: &[u8]) -> i64 {
    let sign = if bytes.last().is_some_and(|&high| high >= 0x80) { -1 } else { 0 };
    bytes.iter().rev().fold(sign, |value, &byte| value << 8 | i64::from(byte))
}

fn class<'a>(module: &[u8], name: &[u8]) -> Result<Value<'a>, Fault> {
    match (module, name) {
        (b"gdbtypes", b"GDBThread") => Ok(Value::Class(Class::Thread)),
        (b"gdbtypes", b"GDBFunction") => Ok(Value::Class(Class::Function)),
        _ => Err(Fault::Foreign),
    }
}
