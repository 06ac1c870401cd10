//! Collects the records of a pprof file. They come in any order, so ids are resolved afterwards.

use callsight_profile::{Cursor, FunctionId, Limit, StacksBuilder, Strings};
use prost::{DecodeError, Message};

use super::malformed;
use super::messages::{
    DEFAULT_SAMPLE_TYPE, DROP_FRAMES, FUNCTION, Function, KEEP_FRAMES, LOCATION, Location, MAPPING,
    Mapping, PERIOD, PERIOD_TYPE, Record, SAMPLE, SAMPLE_TYPE, STRING, Sample, ValueType,
};
use crate::Error;
use crate::formats::shared::{ById, check_metric_count};

/// Everything in the file but its samples.
#[derive(Default)]
pub struct Tables {
    pub sample_types: Vec<ValueType>,
    pub default_type: u64,
    pub period_type: ValueType,
    pub period: u64,
    /// The patterns of the frames to drop, and of those to keep in spite of that.
    pub drop_frames: u64,
    pub keep_frames: u64,
    pub mappings: ById<Mapping>,
    /// `None` for a location that a sample refers to and the file does not list.
    pub locations: ById<Option<Location>>,
    pub functions: ById<Function>,
    strings: Strings,
}

/// The samples, added up in a tree that has the positions of locations in place of functions.
pub struct Draft {
    pub stacks: StacksBuilder,
    thread: Cursor,
    /// Per sample type, whether any of its values is negative.
    pub is_negative: Vec<bool>,
    /// The last sample, which is kept so that the next can reuse its memory.
    sample: Sample,
}

impl Draft {
    pub fn new() -> Result<Self, Limit> {
        let mut stacks = StacksBuilder::new(1);
        let thread = stacks.thread("")?;
        Ok(Self { stacks, thread, is_negative: Vec::new(), sample: Sample::default() })
    }

    fn read_sample(
        &mut self,
        body: &[u8],
        locations: &mut ById<Option<Location>>,
    ) -> Result<(), Error> {
        self.sample.clear();
        self.sample.merge(body).map_err(damaged)?;
        check_metric_count(self.sample.values.len())?;
        let mut at = self.thread;
        for &id in self.sample.locations.iter().rev() {
            at = self.stacks.child(at, FunctionId(locations.place(id)? as u32))?;
        }
        self.is_negative.resize(self.is_negative.len().max(self.sample.values.len()), false);
        for (metric, &value) in self.sample.values.iter().enumerate() {
            self.is_negative[metric] |= value < 0;
            self.stacks.add(at, metric, value as f64);
        }
        Ok(())
    }
}

impl Tables {
    /// Reads one field of the outermost message.
    #[inline(never)]
    pub fn read(&mut self, record: &Record, body: &[u8], draft: &mut Draft) -> Result<(), Error> {
        match (record.field, record.number) {
            (SAMPLE, None) => draft.read_sample(body, &mut self.locations)?,
            (SAMPLE_TYPE, None) => {
                self.sample_types.push(decode(body)?);
                check_metric_count(self.sample_types.len())?;
                draft.stacks.add(draft.thread, self.sample_types.len() - 1, 0.0);
            }
            (MAPPING, None) => {
                let mapping: Mapping = decode(body)?;
                *self.mappings.row(mapping.id)? = mapping;
            }
            (LOCATION, None) => {
                let location: Location = decode(body)?;
                self.locations.row(location.id)?.replace(location);
            }
            (FUNCTION, None) => {
                let function: Function = decode(body)?;
                let row = self.functions.row(function.id)?;
                *row = function;
            }
            (STRING, None) => _ = self.strings.push(&String::from_utf8_lossy(body))?,
            (PERIOD_TYPE, None) => self.period_type = decode(body)?,
            (DROP_FRAMES, Some(pattern)) => self.drop_frames = pattern,
            (KEEP_FRAMES, Some(pattern)) => self.keep_frames = pattern,
            (PERIOD, Some(period)) => self.period = period,
            (DEFAULT_SAMPLE_TYPE, Some(name)) => self.default_type = name,
            _ => {}
        }
        Ok(())
    }

    pub fn string(&self, index: u64) -> Option<&str> {
        (index < self.strings.len() as u64).then(|| self.strings.get(index as u32))
    }
}

fn decode<M: Message + Default>(body: &[u8]) -> Result<M, Error> {
    M::decode(body).map_err(damaged)
}

fn damaged(_: DecodeError) -> Error {
    malformed("one of its records is damaged")
}
