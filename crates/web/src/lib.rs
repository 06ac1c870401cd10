//! Callsight's page and its workers. Each binary of this crate is one WebAssembly module, and
//! holds only the code that its entry point reaches.

mod client;
mod host;
mod protocol;
mod state;
mod ui;
mod worker;

pub use ui::run_page;
pub use worker::{run_layout, run_native, run_profiles};
