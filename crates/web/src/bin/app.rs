//! The page.

fn main() {
    callsight_web::run_page();
}
