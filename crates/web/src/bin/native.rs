//! The worker that reads gmon.out with its executable.

fn main() {
    callsight_web::run_native();
}
