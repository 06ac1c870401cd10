//! The worker that does whatever needs an executable.

fn main() {
    callsight_web::run_native();
}
