//! Symbols as lines of text: the kernel's `kallsyms`, and the `perf-PID.map` of a JIT compiler.

use bstr::ByteSlice;

/// The most bytes that a kernel function is taken to have, since `kallsyms` gives no sizes.
const LONGEST_FUNCTION: u64 = 1 << 20;

/// The start, the size and the name of each symbol, in the order of the file.
pub struct SymbolList<'a>(Vec<(u64, u64, &'a [u8])>);

/// Splits off a hexadecimal number and the space after it.
#[inline]
fn number(text: &[u8]) -> Option<(u64, &[u8])> {
    let text = text.strip_prefix(b"0x").unwrap_or(text);
    let (digits, rest) = text.split_at(
        text.iter().take(17).position(|&byte| byte == b' ').filter(|&length| length > 0)?,
    );
    let value = digits.iter().try_fold(0, |value, &digit| {
        Some(value << 4 | u64::from(char::from(digit).to_digit(16)?))
    })?;
    Some((value, &rest[1..]))
}

/// Parses `ffffffffc0a01000 t ext4_read_inode<tab>[ext4]` into its address, its type and its name.
fn kernel_symbol(line: &[u8]) -> Option<(u64, u8, &[u8])> {
    let (address, [kind, b' ', name @ ..]) = number(line)? else { return None };
    Some((address, *kind, name.split_once_str("\t").map_or(name, |(name, _)| name)))
}

pub fn is_kallsyms(head: &[u8]) -> bool {
    let is_symbol = |line: &&[u8]| {
        matches!(line.find_byte(b' '), Some(8 | 16))
            && kernel_symbol(line)
                .is_some_and(|(_, kind, name)| kind.is_ascii_alphabetic() && !name.contains(&b' '))
    };
    head.lines().take(3).filter(is_symbol).count() == 3
}

impl<'a> SymbolList<'a> {
    /// It is empty if the addresses are all zero, as they are for a user who may not see them.
    pub fn of_kernel(text: &'a [u8]) -> Self {
        let symbols = text
            .lines()
            .filter_map(kernel_symbol)
            .filter(|&(address, kind, _)| address != 0 && b"tTwW".contains(&kind));
        Self(symbols.map(|(address, _, name)| (address, LONGEST_FUNCTION, name)).collect())
    }

    /// Reads lines such as `7f3a4c0015e0 1a8 JS:*fib app.js:1:13`.
    pub fn of_jit(text: &'a [u8]) -> Self {
        let symbol = |line| {
            number(line)
                .and_then(|(address, rest)| number(rest).map(|(size, name)| (address, size, name)))
        };
        Self(text.lines().filter_map(symbol).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn address_of(&self, name: &str) -> Option<u64> {
        self.0.iter().find(|symbol| symbol.2 == name.as_bytes()).map(|symbol| symbol.0)
    }

    /// Prepares for [`SymbolList::name_at`]. Of symbols at one address, the last in the file counts: a
    /// compiler uses its memory again.
    pub fn sorted(mut self) -> Self {
        self.0.sort_by_key(|symbol| symbol.0);
        self
    }

    pub fn name_at(&self, address: u64) -> Option<&'a [u8]> {
        let &(start, size, name) =
            self.0[..self.0.partition_point(|symbol| symbol.0 <= address)].last()?;
        (address - start < size).then_some(name)
    }
}
