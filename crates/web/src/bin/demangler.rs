//! The worker that demangles names.

fn main() {
    callsight_web::run_demangler();
}
