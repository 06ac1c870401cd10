//! pprof's `profile.proto`, which Go and many profiling agents write.

mod messages;
mod pruning;
mod resolve;
mod tables;

use std::io::Read;

use callsight_profile::{Limit, Problem, Profile};
use prost::Message;

use self::messages::{
    AnyMessage, FUNCTION, LAST_FIELD, LONGEST_FIELD_START, SAMPLE_TYPE, STRING, record,
};
use self::tables::{Draft, Tables};
use crate::Error;
use crate::io::Lines;

/// Whether `head` looks like pprof. There is no magic number, so every complete field must be
/// valid.
pub(crate) fn claims(mut head: &[u8]) -> bool {
    let mut telling_fields = 0;
    while let Some(next) = record(head) {
        let Some(body) = head.get(next.body.clone()) else { return telling_fields > 0 };
        telling_fields += match (next.field, next.number) {
            // Count signs that this is not text: the empty first string, or low bytes in a record.
            (STRING, None) => usize::from(body.is_empty()),
            (SAMPLE_TYPE..=FUNCTION, None) if AnyMessage::decode(body).is_ok() => {
                usize::from(body.iter().any(|&byte| byte < b'\t'))
            }
            (7..=LAST_FIELD, _) => 0,
            // A field of a later version has a key of two bytes, which no ASCII text has.
            (field, _) if field > LAST_FIELD => 0,
            _ => return false,
        };
        head = &head[next.body.end..];
    }
    telling_fields > 0 && head.len() < LONGEST_FIELD_START
}

pub(crate) fn read(input: &mut dyn Read) -> Result<Vec<Profile>, Error> {
    let mut input = Lines::new(input);
    let (mut tables, mut draft) = (Tables::default(), Draft::new()?);
    let cut_off = loop {
        let start = input.peek(LONGEST_FIELD_START)?;
        let next = match record(start) {
            Some(next) if next.body.end <= Limit::LINE_BYTES => next,
            None if start.len() < LONGEST_FIELD_START => break !start.is_empty(),
            _ => return Err(malformed("one of its records is damaged or too long")),
        };
        let Some(body) = input.peek(next.body.end)?.get(next.body.clone()) else { break true };
        tables.read(&next, body, &mut draft)?;
        input.advance(next.body.end, 0);
    };
    if draft.is_negative.len() >= tables.sample_types.len()
        && !draft.is_negative.is_empty()
        && !draft.is_negative.contains(&false)
    {
        return Err(Error::Unusable(
            "this pprof file has negative values, so it is the difference of two profiles. Open \
     those two and compare them."
                .into(),
        ));
    }
    let mut profile = resolve::profile(&tables, &draft.stacks.finish()?, &draft.is_negative)?;
    if cut_off {
        profile.problems.push(Problem::EndsEarly(
            "The file is cut off, so samples or names are missing. Copy or record it again.".into(),
        ));
    }
    Ok(vec![profile])
}

fn malformed(cause: &str) -> Error {
    Error::Unusable(format!("this pprof file cannot be used: {cause}. Copy or record it again."))
}
