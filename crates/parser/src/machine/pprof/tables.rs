//! The messages of `profile.proto`. They come in any order, so ids are resolved afterwards.

use callsight_profile::{Cursor, FunctionId, Limit, StacksBuilder, Strings};

use super::malformed;
use super::wire::{self, Value};
use crate::Error;
use crate::machine::shared::{ById, check_metric_count};

pub const SAMPLE_TYPE: u64 = 1;
const SAMPLE: u64 = 2;
const MAPPING: u64 = 3;
const LOCATION: u64 = 4;
pub const FUNCTION: u64 = 5;
pub const STRING: u64 = 6;
const PERIOD_TYPE: u64 = 11;
const PERIOD: u64 = 12;
const DEFAULT_SAMPLE_TYPE: u64 = 14;
pub const LAST_FIELD: u64 = 15;

/// Indexes of the strings for what is measured and its unit.
pub type ValueType = [u64; 2];

#[derive(Default)]
pub struct Location {
    pub listed: bool,
    pub mapping: u64,
    /// Function ids and line numbers, from the innermost inlined function outwards.
    pub lines: Vec<[u64; 2]>,
}

/// Indexes of strings.
#[derive(Default)]
pub struct Function {
    pub name: u64,
    pub file: u64,
}

#[derive(Default)]
pub struct Tables {
    pub sample_types: Vec<ValueType>,
    pub default_type: u64,
    pub period_type: ValueType,
    pub period: u64,
    /// The index of each mapping's file name.
    pub mappings: ById<u64>,
    pub locations: ById<Location>,
    pub functions: ById<Function>,
    strings: Strings,
}

/// Samples, with the positions of locations in place of functions.
pub struct Draft {
    pub stacks: StacksBuilder,
    thread: Cursor,
    pub any_negative: bool,
    locations: Vec<u64>,
    values: Vec<u64>,
}

impl Draft {
    pub fn new() -> Result<Self, Limit> {
        let mut stacks = StacksBuilder::new(1);
        let thread = stacks.thread("")?;
        Ok(Self { stacks, thread, any_negative: false, locations: Vec::new(), values: Vec::new() })
    }

    fn read_sample(&mut self, message: &[u8], locations: &mut ById<Location>) -> Result<(), Error> {
        whole(wire::fields(message, |field, value| match field {
            1 => wire::append(value, &mut self.locations),
            2 => wire::append(value, &mut self.values),
            _ => Some(()),
        }))?;
        check_metric_count(self.values.len())?;
        let mut at = self.thread;
        for id in self.locations.drain(..).rev() {
            at = self.stacks.child(at, FunctionId(locations.place(id)? as u32))?;
        }
        for (metric, value) in self.values.drain(..).enumerate() {
            self.any_negative |= value.cast_signed() < 0;
            self.stacks.add(at, metric, value as f64);
        }
        Ok(())
    }
}

impl Tables {
    /// Reads one field of the outermost message.
    #[inline(never)]
    pub fn read(&mut self, field: u64, value: Value, draft: &mut Draft) -> Result<(), Error> {
        match (field, value) {
            (SAMPLE, Value::Bytes(message)) => draft.read_sample(message, &mut self.locations)?,
            (SAMPLE_TYPE, Value::Bytes(message)) => {
                self.sample_types.push(whole(wire::numbers(message))?);
                check_metric_count(self.sample_types.len())?;
                draft.stacks.add(draft.thread, self.sample_types.len() - 1, 0.0);
            }
            (MAPPING, Value::Bytes(message)) => {
                let [id, _start, _limit, _offset, file] = whole(wire::numbers(message))?;
                *self.mappings.row(id)? = file;
            }
            (LOCATION, Value::Bytes(message)) => self.read_location(message)?,
            (FUNCTION, Value::Bytes(message)) => {
                let [id, name, symbol, file] = whole(wire::numbers(message))?;
                *self.functions.row(id)? =
                    Function { name: if name == 0 { symbol } else { name }, file };
            }
            (STRING, Value::Bytes(text)) => {
                _ = self.strings.push(&String::from_utf8_lossy(text))?
            }
            (PERIOD_TYPE, Value::Bytes(message)) => {
                self.period_type = whole(wire::numbers(message))?
            }
            (PERIOD, Value::Number(period)) => self.period = period,
            (DEFAULT_SAMPLE_TYPE, Value::Number(name)) => self.default_type = name,
            _ => {}
        }
        Ok(())
    }

    fn read_location(&mut self, message: &[u8]) -> Result<(), Error> {
        let [id, mapping] = whole(wire::numbers(message))?;
        let mut lines = Vec::new();
        whole(wire::fields(message, |field, value| {
            if let (4, Value::Bytes(line)) = (field, value) {
                lines.push(wire::numbers(line)?);
            }
            Some(())
        }))?;
        *self.locations.row(id)? = Location { listed: true, mapping, lines };
        Ok(())
    }

    pub fn string(&self, index: u64) -> Option<&str> {
        (index < self.strings.len() as u64).then(|| self.strings.get(index as u32))
    }
}

fn whole<T>(message: Option<T>) -> Result<T, Error> {
    message.ok_or_else(|| malformed("one of its records is damaged"))
}
