//! Reads gmon files with their executable, once both have arrived.

use callsight_parser::Pairing;
use callsight_parser::gmon::Part;
use web_sys::File;

use super::origins::Input;
use super::reading::Reading;
use super::{Client, Intent};
use crate::protocol::Reply;
use crate::state::{Action, Opened};

impl Client {
    /// Adds gmon files or executables to those that wait, and reads them once both kinds are there.
    /// Returns what was opened. `intent` becomes that of the half that was waiting, if it is a baseline.
    pub(super) async fn pair(&self, parts: Vec<(Part, File)>, intent: &mut Intent) -> Vec<Opened> {
        let mut pairing = std::mem::take(&mut self.opening.borrow_mut().pairing);
        let completes = pairing.request(File::name).is_some()
            && parts.windows(2).all(|two| two[0].0 == two[1].0);
        let is_for_baseline =
            completes && !parts.is_empty() && self.opening.borrow().pair_intent == Intent::Baseline;
        *intent = if is_for_baseline { Intent::Baseline } else { *intent };
        self.dispatch.emit(Action::Awaiting(None));
        let mut opened = Vec::new();
        if let Some(input) = pairing.add(parts).cloned().map(Input::Pair) {
            match self.read(&input).await {
                None => pairing = Pairing::default(),
                Some(Reading { reply: Reply::Unpaired(message, fault), .. }) => {
                    if pairing.failed(fault) {
                        self.alert(message);
                    }
                }
                Some(reading) => {
                    opened = self.accept(input, reading);
                    pairing.succeeded();
                }
            }
        }
        let purpose = if *intent == Intent::Baseline { " It will be the baseline." } else { "" };
        self.dispatch
            .emit(Action::Awaiting(pairing.request(File::name).map(|request| request + purpose)));
        let opening = &mut *self.opening.borrow_mut();
        (opening.pairing, opening.pair_intent) = (pairing, *intent);
        opened
    }
}
