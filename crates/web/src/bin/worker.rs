//! The worker that reads profiles, and the one that stores them.

fn main() {
    callsight_web::run_profiles();
}
