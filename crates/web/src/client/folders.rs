//! Has the workers look through folders and zip files.

use callsight_analysis::counted;
use callsight_parser::folder::{self, Kind, Plan};
use js_sys::Array;
use web_sys::File;

use super::Client;
use crate::host;
use crate::protocol::{Reply, Request, from_buffer};
use crate::state::Action;

impl Client {
    /// The files of a zip file, each named by its path. Returns `None` if that failed or was cancelled.
    pub(super) async fn unzip(&self, zip: &File) -> Option<Vec<File>> {
        let reading = self
            .run(self.start_worker("native"), std::slice::from_ref(zip), &Request::Unzip, zip)
            .await?;
        if let Reply::Failed(message) = reading.reply {
            self.alert(message);
            return None;
        }
        let member = |pair: Array| {
            host::file(
                &pair.get(1),
                &format!("{}/{}", zip.name(), pair.get(0).as_string().unwrap_or_default()),
                Some(zip),
            )
        };
        let members: Vec<File> = host::items(&reading.attachment).into_iter().map(member).collect();
        if members.is_empty() {
            self.alert(format!("{}: {}", zip.name(), folder::without_profiles(&[])));
        }
        Some(members)
    }

    /// Finds out what to do with the files of folders.
    pub(super) async fn plan(&self, files: &[File]) -> Plan<File> {
        let files: Vec<File> =
            files.iter().filter(|file| folder::is_worth_a_look(&file.name())).cloned().collect();
        let mut kinds: Vec<Option<Kind>> = Vec::new();
        if !files.is_empty()
            && let Some(reading) = self
                .run(self.take_spare(), &files, &Request::Survey, &Array::from_iter(&files))
                .await
        {
            match reading.reply {
                Reply::Failed(message) => self.alert(message),
                _ => kinds = from_buffer(&reading.attachment),
            }
        }
        Plan::new(
            files
                .into_iter()
                .zip(kinds)
                .filter_map(|(file, kind)| Some((file.name(), kind?, file)))
                .collect(),
        )
    }

    /// Says that a folder has nothing to open, and nothing for the profiles that are open.
    pub(super) fn refuse_folder(&self, files: &[File], binaries: &[File]) {
        let paths: Vec<_> = files.iter().map(File::name).collect();
        let kept =
            binaries.len() + paths.iter().filter(|path| folder::is_source_code(path)).count();
        if kept > 0 && self.origins.borrow().is_empty() {
            let kept = counted(kept as f64, "file");
            self.dispatch.emit(Action::Notice(Some(format!(
                "The folder holds no profile. Kept {kept} as source code and binaries."
            ))));
        } else {
            self.alert(format!(
                "{}: {}",
                paths[0].split('/').next().unwrap_or_default(),
                folder::without_profiles(&paths)
            ));
        }
    }
}
