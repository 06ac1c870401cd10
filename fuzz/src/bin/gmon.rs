#![no_main]

use callsight_parser::gmon::{File, Options, Part, read};
use libfuzzer_sys::fuzz_target;

// The input is a program, the word JOIN and a gmon file, so that one corpus covers every machine.
fuzz_target!(|bytes: &[u8]| {
    let join = bytes.windows(4).rposition(|word| word == b"JOIN").unwrap_or(0);
    let (program, counts) = (&bytes[..join], bytes.get(join + 4..).unwrap_or_default());
    Part::of(counts, counts.len() as u64);
    let files = |bytes| [File { name: "input", bytes }];
    read(&files(program), &files(counts), Options { lines: true })
        .iter()
        .for_each(callsight_fuzz::assert_sound);
});
