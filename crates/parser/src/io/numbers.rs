//! Numbers read straight from bytes.

/// Larger figures are rejected, so that sums stay finite. No real profile reaches this.
const LARGEST_FIGURE: f64 = 1e100;

/// The digits at the start of `text` as a number, and what follows them.
#[inline(always)]
pub fn leading_digits(text: &[u8]) -> Option<(u64, &[u8])> {
    let (mut value, mut length) = (0u64, 0);
    while let Some(digit @ b'0'..=b'9') = text.get(length) {
        value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
        length += 1;
    }
    match length {
        0 => None,
        // Nineteen digits cannot overflow.
        1..=19 => Some((value, &text[length..])),
        _ => Some((checked(&text[..length])?, &text[length..])),
    }
}

#[cold]
fn checked(digits: &[u8]) -> Option<u64> {
    str::from_utf8(digits).ok()?.parse().ok()
}

/// `text` as a number, if it is all digits.
#[inline]
pub fn whole_number(text: &[u8]) -> Option<u64> {
    leading_digits(text).and_then(|(value, rest)| rest.is_empty().then_some(value))
}

/// Parses a number such as `42`, `-0.5` or `1e-3`.
#[inline]
pub fn decimal(text: &[u8]) -> Option<f64> {
    whole_number(text).map(|value| value as f64).or_else(|| {
        let value: f64 = str::from_utf8(text).ok()?.parse().ok()?;
        (value.abs() < LARGEST_FIGURE).then_some(value)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_out_of_range_are_not_numbers() {
        assert_eq!(whole_number(b"18446744073709551615"), Some(u64::MAX));
        assert_eq!(whole_number(b"18446744073709551616"), None);
        assert_eq!(decimal(b"2.5e-1"), Some(0.25));
        assert_eq!([&b"inf"[..], b"NaN", b"1e308", b""].map(decimal), [None; 4]);
    }
}
