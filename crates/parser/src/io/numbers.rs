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

/// The digits at the start of `text` as a number, and how many they are, found without a branch for each.
/// It is `None` unless something ends them within `text`.
#[inline(always)]
pub fn short_number(text: &[u8; 8]) -> Option<(u64, usize)> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let digits = u64::from_le_bytes(*text) ^ (ONES * u64::from(b'0'));
    // The high bit is set in the first byte that is over 9.
    let others = (digits | digits.wrapping_add(ONES * (0x7f - 9))) & (ONES << 7);
    let length = others.trailing_zeros() as usize / 8;
    if !(1..8).contains(&length) {
        return None;
    }
    // Neighbouring digits are joined into pairs, then fours, and then all eight.
    let ones = digits << (64 - 8 * length);
    let pairs = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32, length))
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
    fn a_short_number_reads_like_any_other() {
        for digits in ["", "0", "7", "09", "905", "1234", "99999", "100000", "9876543", "12345678"]
        {
            for end in (0..=u8::MAX).filter(|byte| !byte.is_ascii_digit()) {
                let text = [digits.as_bytes(), &[end], b"\xff9 12345"].concat();
                let expected =
                    digits.parse().ok().zip(Some(digits.len()).filter(|&length| length < 8));
                assert_eq!(text.first_chunk().and_then(short_number), expected, "{text:?}");
            }
        }
    }

    #[test]
    fn numbers_out_of_range_are_not_numbers() {
        assert_eq!(whole_number(b"18446744073709551615"), Some(u64::MAX));
        assert_eq!(whole_number(b"18446744073709551616"), None);
        assert_eq!(decimal(b"2.5e-1"), Some(0.25));
        assert_eq!([&b"inf"[..], b"NaN", b"1e308", b""].map(decimal), [None; 4]);
    }
}
