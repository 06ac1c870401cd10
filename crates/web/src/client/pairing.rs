//! Reads gmon files with their executable, once both have arrived.

use callsight_parser::gmon::Part;
use web_sys::File;

use super::Client;
use super::origins::Input;
use crate::protocol::Reply;
use crate::state::{Action, Opened};

impl Client {
    /// Adds gmon files or executables to those that wait, and reads them once both kinds are there.
    /// Returns what was opened, or `None` if the user cancelled.
    pub(super) async fn pair(&self, parts: Vec<(Part, File)>) -> Option<Vec<Opened>> {
        let mut pairing = std::mem::take(&mut self.opening.borrow_mut().pairing);
        self.dispatch.emit(Action::Awaiting(None));
        let mut opened = Vec::new();
        if let Some(input) = pairing.add(parts).cloned().map(Input::Pair) {
            let reading = self.read(&input).await?;
            if let Reply::Unpaired(message, blamed, needs_symbols) = reading.reply {
                if pairing.failed(blamed, needs_symbols) {
                    self.alert(message);
                }
            } else {
                opened = self.accept(input, reading);
                pairing.succeeded();
            }
        }
        self.dispatch.emit(Action::Awaiting(pairing.request(File::name)));
        self.opening.borrow_mut().pairing = pairing;
        Some(opened)
    }
}
