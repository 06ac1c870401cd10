#![no_main]

use callsight_parser::gmon::{File, Options, read};
use libfuzzer_sys::fuzz_target;

const PROGRAM: &[u8] = include_bytes!("../../../tests/fixtures/gmon/graph");
const COUNTS: &[u8] = include_bytes!("../../../tests/fixtures/gmon/graph.gmon");

// The input stands in for one of the two files.
fuzz_target!(|bytes: &[u8]| {
    let (program, counts) =
        if bytes.starts_with(b"gmon") { (PROGRAM, bytes) } else { (bytes, COUNTS) };
    let files = |bytes| [File { name: "input", bytes }];
    read(&files(program), &files(counts), Options { lines: true })
        .iter()
        .for_each(callsight_fuzz::assert_sound);
});
