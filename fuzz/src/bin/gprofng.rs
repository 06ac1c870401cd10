#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus { callsight_fuzz::read_as(&["gprofng"], bytes) });
