//! The wire format of protocol buffers, as far as pprof needs it.

/// A field's key and its length or number take no more than this.
pub const LONGEST_FIELD_START: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

#[inline]
fn varint(bytes: &[u8]) -> Option<(u64, &[u8])> {
    let mut value = 0;
    for (index, &byte) in bytes.iter().take(10).enumerate() {
        value |= u64::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 {
            return Some((value, &bytes[index + 1..]));
        }
    }
    None
}

/// How many bytes the field at the start of `bytes` takes, which can be more than there are.
pub fn field_length(bytes: &[u8]) -> Option<u64> {
    let (key, rest) = varint(bytes)?;
    let (body, rest) = match key & 7 {
        0 => (0, varint(rest)?.1),
        1 => (8, rest),
        2 => varint(rest)?,
        5 => (4, rest),
        _ => return None,
    };
    body.checked_add((bytes.len() - rest.len()) as u64)
}

/// The number and value of the field at the start of `bytes`, and what follows it.
#[inline]
pub fn field(bytes: &[u8]) -> Option<(u64, Value<'_>, &[u8])> {
    let (field, after) = bytes.split_at_checked(field_length(bytes)?.try_into().ok()?)?;
    let (key, rest) = varint(field)?;
    let value = match key & 7 {
        0 => Value::Number(varint(rest)?.0),
        2 => Value::Bytes(varint(rest)?.1),
        _ => Value::Bytes(rest),
    };
    Some((key >> 3, value, after))
}

/// Calls `each` with every field of a message. `None` if that or the message fails.
#[inline]
pub fn fields<'a>(
    mut message: &'a [u8],
    mut each: impl FnMut(u64, Value<'a>) -> Option<()>,
) -> Option<()> {
    while !message.is_empty() {
        let (number, value, after) = field(message)?;
        each(number, value)?;
        message = after;
    }
    Some(())
}

/// The numbers in fields 1 to `N` of a message; 0 for a field that is absent.
pub fn numbers<const N: usize>(message: &[u8]) -> Option<[u64; N]> {
    let mut numbers = [0; N];
    fields(message, |field, value| {
        if let (1.., Value::Number(number)) = (field, value)
            && field <= N as u64
        {
            numbers[field as usize - 1] = number;
        }
        Some(())
    })?;
    Some(numbers)
}

/// Appends the numbers of a repeated field, packed or not.
#[inline]
pub fn append(value: Value, numbers: &mut Vec<u64>) -> Option<()> {
    match value {
        Value::Number(number) => numbers.push(number),
        Value::Bytes(mut packed) => {
            while !packed.is_empty() {
                let (number, rest) = varint(packed)?;
                numbers.push(number);
                packed = rest;
            }
        }
    }
    Some(())
}
