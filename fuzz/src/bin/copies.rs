#![no_main]

use std::io::{self, Cursor};

use libfuzzer_sys::fuzz_target;

// Web pages, notebooks, margins and packed files, around any format.
fuzz_target!(|bytes: &[u8]| {
    _ = callsight_parser::folder::unzip(Cursor::new(bytes), &mut |_, content| {
        io::copy(content, &mut io::sink()).map(drop)
    });
    callsight_parser::read(bytes).iter().flatten().for_each(callsight_fuzz::assert_sound);
});
