#![no_main]

#[allow(dead_code)]
#[path = "../../../crates/parser/tests/perf_data/recordings.rs"]
mod recordings;

use libfuzzer_sys::fuzz_target;

// The input is a recording, the word JOIN and its program.
fuzz_target!(|bytes: &[u8]| {
    let join = bytes.windows(4).rposition(|word| word == b"JOIN").unwrap_or(bytes.len());
    let program = bytes.get(join + 4..).unwrap_or_default().to_vec();
    let dropped = recordings::Dropped::new(bytes[..join].to_vec(), &[]).with("painter", program);
    dropped.read().iter().for_each(|read| callsight_fuzz::assert_sound(&read.profile));
});
