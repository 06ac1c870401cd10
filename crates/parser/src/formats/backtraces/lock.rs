//! Finds the lock that a frame is taking.

use bstr::ByteSlice;

use super::frame::Frame;

/// The name, or else the address, of the lock that a frame's arguments point to.
///
/// ```text
/// #1  __lll_lock_wait (futex=futex@entry=0x5609 <index_mutex>, private=0)
/// #5  std::mutex::lock (this=0x7f3a10)
/// ```
pub(super) fn in_arguments<'a>(frame: &Frame<'a>) -> Option<&'a [u8]> {
    /// Only the innermost frames can be taking a lock, and most frames are not searched at all.
    const FRAMES: u64 = 12;
    let ends_lock = |at: usize| matches!(frame.name[..at], [.., b'l' | b'L', b'o', b'c']);
    if frame.number.is_none_or(|number| number >= FRAMES)
        || !memchr::memchr_iter(b'k', frame.name).any(ends_lock)
    {
        return None;
    }
    let is_method = frame.name.contains_str("utex::");
    frame.arguments.strip_prefix(b"(")?.split_str(", ").find_map(|argument| {
        let (name, value) = argument.split_once_str("=")?;
        let name = name.trim_start_with(|letter| letter == '_');
        if !matches!(name, b"mutex" | b"futex" | b"rwlock" | b"lock")
            && (name != b"this" || !is_method)
        {
            return None;
        }
        let value = value.split_once_str("@entry=").map_or(value, |(_, value)| value);
        let digits =
            value.strip_prefix(b"0x")?.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
        let (address, rest) = value.split_at(2 + digits);
        let symbol = || {
            let rest = rest.strip_prefix(b" <")?;
            rest.split_once_str(">)").map(|(symbol, _)| symbol).or(rest.strip_suffix(b">"))
        };
        Some(symbol().unwrap_or(address))
    })
}

/// Parses a line that the JVM prints under a frame about a lock. Gives the lock if the frame is queued for it.
///
/// ```text
/// - waiting to lock <0x000000069ec18b58> (a java.lang.Class for Counter)
/// - parking to wait for  <0x000000069ec1c0d0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
/// - locked <0x000000069ec18b58> (a java.lang.Object)
/// ```
pub(super) fn in_java_note(line: &[u8]) -> Option<Option<Vec<u8>>> {
    let note = line.trim_ascii().strip_prefix(b"- ")?.trim_ascii_start();
    let starts = |words: &[&str]| words.iter().any(|word| note.starts_with_str(word));
    let is_queued = starts(&["waiting to ", "blocked on "])
        || starts(&["parking to wait for"]) && note.contains_str("Lock$");
    let lock = || {
        let (address, class) =
            note.split_once_str("<")?.1.strip_suffix(b")")?.split_once_str("> (a ")?;
        Some([class, b" at ", address].concat())
    };
    let is_note =
        is_queued || starts(&["locked ", "waiting on ", "parking to wait for", "eliminated "]);
    is_note.then(|| is_queued.then(|| lock().unwrap_or_else(|| b"a monitor".to_vec())))
}
