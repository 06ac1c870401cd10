#![no_main]

use libfuzzer_sys::fuzz_target;

// A saved profile keeps the name of the format that it came from, so none is turned away.
fuzz_target!(|bytes: &[u8]| {
    callsight_parser::read(bytes).iter().flatten().for_each(callsight_fuzz::assert_sound);
});
