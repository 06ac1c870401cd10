//! The worker that lays out the call graph.

fn main() {
    callsight_web::run_layout();
}
