//! The worker that reads UTF-16 and the rarer formats, and writes JSON.

fn main() {
    callsight_web::run_extras();
}
