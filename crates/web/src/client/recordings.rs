//! Opens perf recordings at once, and reads them again as their binaries arrive.

use web_sys::File;

use super::Client;
use super::origins::Input;
use crate::protocol::Reply;
use crate::state::Opened;

impl Client {
    /// Opens `recordings` or, if there are none, names those that are open. `offered` are files that may
    /// be their binaries. Returns those of them that a recording knew.
    pub(super) async fn open_recordings(
        &self,
        recordings: Vec<File>,
        offered: Vec<File>,
        opened: &mut Vec<Opened>,
    ) -> Vec<File> {
        let binaries = {
            let opening = &mut *self.opening.borrow_mut();
            let waiting =
                if recordings.is_empty() { Vec::new() } else { opening.pairing.take_programs() };
            opening.binaries.extend(waiting.into_iter().chain(offered.iter().cloned()));
            opening.binaries.clone()
        };
        let mut known = Vec::new();
        let open = self.origins.borrow().recordings();
        for (id, file, had) in
            open.into_iter().filter(|_| recordings.is_empty() && !offered.is_empty())
        {
            let files = [&had[..], &offered].concat();
            let Some(reading) = self.read_recording(&file, &files, Some(had.len())).await else {
                continue;
            };
            let (used, rejected) = sorted_out(&reading.reply, &files);
            // If a file that gave names has changed since, the profile that is open is the better one.
            let has_all = had.iter().all(|old| used.iter().any(|new| new.name() == old.name()));
            let is_open =
                self.origins.borrow().recordings().iter().any(|recording| recording.0 == id);
            known
                .extend(used.iter().cloned().chain(rejected.iter().map(|(file, ..)| file.clone())));
            rejected.into_iter().for_each(|(_, _, message)| self.alert(message));
            match reading.reply {
                Reply::Failed(message) => self.alert(message),
                Reply::Named(..) if !has_all => self.alert(format!(
                    "{}: a binary that it was opened with has changed, so it stays as it is. To add names, open it again with all its binaries.",
                    file.name()
                )),
                Reply::Named(..) if is_open && used.len() > had.len() => {
                    self.replace(id, Input::Recording(file, used), reading);
                    self.give_early_sources(id).await;
                }
                _ => {}
            }
        }
        for file in recordings {
            known.clone_from(&offered);
            let Some(reading) = self.read_recording(&file, &binaries, None).await else { continue };
            let (used, rejected) = sorted_out(&reading.reply, &binaries);
            // The profile itself says which files are of another build.
            rejected
                .into_iter()
                .filter(|&(_, is_damaged, _)| is_damaged)
                .for_each(|(_, _, message)| self.alert(message));
            opened.extend(self.accept(Input::Recording(file, used), reading));
        }
        known
    }
}

/// The files that gave names, and those that were unfit, each with whether it is damaged and a message.
fn sorted_out(reply: &Reply, files: &[File]) -> (Vec<File>, Vec<(File, bool, String)>) {
    let Reply::Named(used, rejected) = reply else { return Default::default() };
    let used =
        files.iter().enumerate().filter(|(at, _)| used.contains(at)).map(|(_, file)| file.clone());
    (
        used.collect(),
        rejected
            .iter()
            .map(|(at, is_damaged, message)| (files[*at].clone(), *is_damaged, message.clone()))
            .collect(),
    )
}
