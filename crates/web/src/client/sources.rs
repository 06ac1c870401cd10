//! Gives each profile its own source code, copied at once, since the user goes on to edit the files.

use callsight_analysis::ProfileId;
use callsight_parser::SAME_AGE;
use callsight_parser::folder::is_source_code;
use js_sys::Uint8Array;
use md5::{Digest, Md5};
use wasm_bindgen::JsValue;
use web_sys::File;

use super::Client;
use super::origins::Input;
use super::source_matching::{Match, matches};
use crate::host;
use crate::protocol::SourcePath;
use crate::state::{Action, Fit, SourceFile};

/// A larger file is not taken for source code.
const LARGEST: f64 = (64 << 20) as f64;

/// A copy in memory, and its checksum if `is_summed`.
async fn copy(file: &File, is_summed: bool) -> Option<(File, Option<String>)> {
    let buffer =
        host::settled::<JsValue>(Some(file).filter(|file| file.size() <= LARGEST)?.array_buffer())
            .await
            .ok()?;
    let sum = || {
        format!(
            "{:032x}",
            u128::from_be_bytes(Md5::digest(Uint8Array::new(&buffer).to_vec()).into())
        )
    };
    Some((host::file(&buffer, &file.name(), Some(file)), is_summed.then(sum)))
}

/// Picks the file for one path. `recorded` is when the profile was written.
async fn pick(
    SourcePath { path, checksum }: &SourcePath,
    found: Match,
    files: &[File],
    recorded: Option<f64>,
) -> Option<SourceFile> {
    let source =
        |file: &File, fit| Some(SourceFile { path: path.clone(), file: file.clone(), fit });
    for &namesake in found.namesakes.iter().filter(|_| checksum.is_some()) {
        if let Some((file, _)) =
            copy(&files[namesake], true).await.filter(|(_, sum)| sum == checksum)
        {
            return source(&file, Fit::Certain);
        }
    }
    match found.file.map(|at| &files[at]) {
        None => source(&files[*found.namesakes.first()?], Fit::Elsewhere),
        Some(file) if checksum.is_some() => source(file, Fit::OtherVersion),
        Some(file) => {
            let is_newer = host::modified(file)
                .zip(recorded)
                .is_some_and(|(edited, recorded)| edited > recorded + SAME_AGE);
            source(&copy(file, false).await?.0, if is_newer { Fit::Newer } else { Fit::Likely })
        }
    }
}

impl Client {
    /// Notes the path that the Source view shows. It gets a file that could stand for several.
    pub fn ask_for_source(&self, path: &str) {
        self.opening.borrow_mut().asked_for = Some(path.to_owned());
    }

    /// Gives a recording that has just been named the source code that came before its binaries.
    pub(super) async fn give_early_sources(&self, id: ProfileId) {
        let early = self
            .origins
            .borrow_mut()
            .of_mut(id)
            .map(|origin| std::mem::take(&mut origin.early_sources));
        self.give_sources(id, &Vec::from_iter(early.unwrap_or_default().into_values()), false)
            .await;
    }

    /// Gives a profile those of `files` that it has lines in. Returns whether it knew the name of any.
    /// With `needs_proof`, it takes only those that a checksum proves right.
    pub(super) async fn give_sources(
        &self,
        id: ProfileId,
        files: &[File],
        needs_proof: bool,
    ) -> bool {
        let Some(origin) = self.origins.borrow().of(id).filter(|_| !files.is_empty()).cloned()
        else {
            return false;
        };
        let wanted: Vec<_> = origin
            .source_paths(id)
            .iter()
            .filter(|path| path.checksum.is_some() || !needs_proof)
            .collect();
        let (paths, names): (Vec<_>, Vec<_>) = (
            wanted.iter().map(|wanted| &*wanted.path).collect(),
            files.iter().map(File::name).collect(),
        );
        let found = matches(
            &paths,
            &names.iter().map(|name| &**name).collect::<Vec<_>>(),
            self.opening.borrow().asked_for.as_deref(),
        );
        let recorded = origin.input.runs().iter().filter_map(host::modified).reduce(f64::max);
        let mut sources = Vec::new();
        for (wanted, found) in wanted.into_iter().zip(found) {
            sources.extend(
                pick(wanted, found, files, recorded)
                    .await
                    .filter(|source| source.fit == Fit::Certain || !needs_proof),
            );
        }
        let is_known = !sources.is_empty();
        if let Some(origin) = self.origins.borrow_mut().of_mut(id) {
            origin.sources.extend(sources.iter().filter_map(SourceFile::shown).cloned());
            if matches!(origin.input, Input::Recording(..)) && !needs_proof {
                let code = files.iter().filter(|file| is_source_code(&file.name()));
                origin.early_sources.extend(code.map(|file| (file.name(), file.clone())));
            }
        }
        self.dispatch.emit(Action::Sources(id, sources));
        is_known
    }
}
