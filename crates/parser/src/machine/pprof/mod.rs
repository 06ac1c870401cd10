//! pprof's `profile.proto`, which Go and many profiling agents write.

mod resolve;
mod tables;
mod wire;

use std::io::Read;

use callsight_profile::{Limit, Problem, Profile};

use self::tables::{Draft, FUNCTION, LAST_FIELD, SAMPLE_TYPE, STRING, Tables};
use self::wire::{LONGEST_FIELD_START, Value};
use crate::Error;
use crate::lines::Lines;

/// The format has no magic number, so every whole field of the head must be one of its own.
pub(crate) fn claims(mut head: &[u8]) -> bool {
    let mut telling_fields = 0;
    while let Some((field, value, after)) = wire::field(head) {
        telling_fields += match (field, value) {
            // The first string is empty, and the other records start with a small number.
            (STRING, Value::Bytes(text)) => usize::from(text.is_empty()),
            (SAMPLE_TYPE..=FUNCTION, Value::Bytes(message)) => {
                if wire::numbers::<0>(message).is_none() {
                    return false;
                }
                usize::from(message.iter().any(|&byte| byte < b'\t'))
            }
            (7..=LAST_FIELD, _) => 0,
            _ => return false,
        };
        head = after;
    }
    telling_fields > 0 && (head.len() < LONGEST_FIELD_START || wire::field_length(head).is_some())
}

pub(crate) fn read(input: &mut dyn Read) -> Result<Vec<Profile>, Error> {
    let mut input = Lines::new(input);
    let (mut tables, mut draft) = (Tables::default(), Draft::new()?);
    let cut_off = loop {
        let start = input.peek(LONGEST_FIELD_START)?;
        let length = match wire::field_length(start) {
            Some(length) if length <= Limit::LINE_BYTES as u64 => length as usize,
            None if start.len() < LONGEST_FIELD_START => break !start.is_empty(),
            _ => return Err(malformed("one of its records is damaged or too long")),
        };
        let Some((field, value, _)) = wire::field(input.peek(length)?) else { break true };
        tables.read(field, value, &mut draft)?;
        input.advance(length, 0);
    };
    if draft.any_negative {
        return Err(Error::Unusable(
            "this pprof file has negative values, so it is the difference of two profiles. Open \
             those two and compare them."
                .into(),
        ));
    }
    let mut profile = resolve::profile(&tables, &draft.stacks.finish()?)?;
    if cut_off {
        profile.problems.push(Problem::Missing(
            "The file is cut off, so samples or names are missing. Copy or record it again.".into(),
        ));
    }
    Ok(vec![profile])
}

fn malformed(cause: &str) -> Error {
    Error::Unusable(format!("this pprof file cannot be used: {cause}. Copy or record it again."))
}
