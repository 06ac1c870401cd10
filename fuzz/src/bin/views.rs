#![no_main]

use libfuzzer_sys::fuzz_target;

// Whatever any reader accepts, every view must be able to show.
fuzz_target!(|bytes: &[u8]| {
    callsight_parser::read(bytes).iter().flatten().for_each(callsight_fuzz::tour);
});
