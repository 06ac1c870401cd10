//! The messages of `profile.proto`, with the fields that Callsight uses.
//!
//! A name is an index into the file's table of strings. The outermost message is as large as the
//! file, so it is never decoded whole: [`record`] splits it into its fields.

use prost::encoding::{WireType, decode_key, decode_varint};
use prost::{Message, decode_length_delimiter};

/// The numbers of the outermost message's fields.
pub const SAMPLE_TYPE: u32 = 1;
pub const SAMPLE: u32 = 2;
pub const MAPPING: u32 = 3;
pub const LOCATION: u32 = 4;
pub const FUNCTION: u32 = 5;
pub const STRING: u32 = 6;
pub const DROP_FRAMES: u32 = 7;
pub const KEEP_FRAMES: u32 = 8;
pub const PERIOD_TYPE: u32 = 11;
pub const PERIOD: u32 = 12;
pub const DEFAULT_SAMPLE_TYPE: u32 = 14;
pub const LAST_FIELD: u32 = 15;

/// A field's key and its length or number take no more bytes than this.
pub const LONGEST_FIELD_START: usize = 20;

/// What is measured, and in which unit.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct ValueType {
    #[prost(uint64, tag = "1")]
    pub name: u64,
    #[prost(uint64, tag = "2")]
    pub unit: u64,
}

#[derive(Message)]
pub struct Sample {
    /// The ids of the stack's locations, innermost first.
    #[prost(uint64, repeated, tag = "1")]
    pub locations: Vec<u64>,
    /// One value per sample type.
    #[prost(int64, repeated, tag = "2")]
    pub values: Vec<i64>,
}

#[derive(Clone, Copy, Message)]
pub struct Mapping {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    #[prost(uint64, tag = "5")]
    pub file: u64,
    #[prost(uint64, tag = "6")]
    pub build_id: u64,
}

#[derive(Message)]
pub struct Location {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    #[prost(uint64, tag = "2")]
    pub mapping: u64,
    #[prost(uint64, tag = "3")]
    pub address: u64,
    /// From the innermost inlined function outwards.
    #[prost(message, repeated, tag = "4")]
    pub lines: Vec<Line>,
}

#[derive(Clone, Copy, Message)]
pub struct Line {
    #[prost(uint64, tag = "1")]
    pub function: u64,
    #[prost(uint64, tag = "2")]
    pub number: u64,
}

#[derive(Message)]
pub struct Function {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    #[prost(uint64, tag = "2")]
    pub name: u64,
    #[prost(uint64, tag = "3")]
    pub symbol: u64,
    #[prost(uint64, tag = "4")]
    pub file: u64,
}

/// A message of any type. Decoding it only checks that it is well formed.
#[derive(Message)]
pub struct AnyMessage {}

/// The start of one field of the outermost message.
pub struct Record {
    pub field: u32,
    /// Its value, if that is a number and not bytes.
    pub number: Option<u64>,
    /// Where its bytes start and end, counted from its key. The end can lie past what has been read.
    pub body: std::ops::Range<usize>,
}

/// The field at the start of `bytes`.
pub fn record(bytes: &[u8]) -> Option<Record> {
    let mut rest = bytes;
    let (field, wire_type) = decode_key(&mut rest).ok()?;
    let (number, length) = match wire_type {
        WireType::Varint => (Some(decode_varint(&mut rest).ok()?), 0),
        WireType::LengthDelimited => (None, decode_length_delimiter(&mut rest).ok()?),
        WireType::SixtyFourBit => (None, 8),
        WireType::ThirtyTwoBit => (None, 4),
        WireType::StartGroup | WireType::EndGroup => return None,
    };
    let start = bytes.len() - rest.len();
    Some(Record { field, number, body: start..start.checked_add(length)? })
}
