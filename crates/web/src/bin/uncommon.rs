//! The worker that reads UTF-16 and the rarer formats.

fn main() {
    callsight_web::run_uncommon();
}
