//! What the fuzz targets share.

#[path = "../../crates/parser/tests/robustness/soundness.rs"]
mod soundness;
#[path = "../../crates/analysis/tests/views/tour.rs"]
mod tour;

use libfuzzer_sys::Corpus;
pub use soundness::assert_sound;
pub use tour::tour;

/// Reads `bytes` as the product does. Input that turns into another format than `formats` is not
/// kept, so that each target stays with its own reader.
pub fn read_as(formats: &[&str], bytes: &[u8]) -> Corpus {
    let profiles = callsight_parser::read(bytes).unwrap_or_default();
    profiles.iter().for_each(assert_sound);
    match profiles.first() {
        Some(profile) if !formats.contains(&profile.source.format.as_str()) => Corpus::Reject,
        _ => Corpus::Keep,
    }
}
