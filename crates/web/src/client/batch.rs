//! Sorts out files that arrived together: profiles, halves of gmon pairs, binaries, source code and folders.

use callsight_analysis::{PageIndex, file_name};
use callsight_parser::folder::{self, Plan};
use callsight_parser::gmon::Part;
use callsight_parser::{Error, Pair, SplitRun};
use js_sys::{Array, Promise, Reflect, Uint8Array};
use wasm_bindgen::{JsValue, UnwrapThrowExt};
use web_sys::File;

use super::Client;
use super::origins::Input;
use crate::host;
use crate::protocol::Reply;
use crate::state::{Action, Opened};

/// What newly opened profiles are for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Intent {
    #[default]
    Show,
    Baseline,
}

/// Files that arrived together.
#[derive(Default)]
pub struct Batch {
    pub files: Vec<File>,
    /// The files of folders, each named by its path.
    pub in_folders: Vec<File>,
    /// URLs to fetch, and to open after `files`.
    pub urls: Vec<String>,
    /// Whether `urls` belong in the page's link.
    pub is_linked: bool,
    /// Whether the files have been opened before, and may not have changed.
    pub is_reload: bool,
    pub intent: Intent,
    /// The contents of a saved page, if that is where the files come from.
    pub saved: Option<PageIndex>,
    /// Files that are known to be source code.
    pub code: Vec<File>,
}

impl Batch {
    /// The files that a function of `www/page/files.js` finds, unless it gives null.
    pub async fn found(found: Promise) -> Option<Self> {
        let found = host::settled::<JsValue>(found).await.ok()?;
        let [files, in_folders] = ["files", "inFolders"]
            .map(|name| Reflect::get(&found, &name.into()).ok().map(|all| host::items(&all)));
        Some(Self { files: files?, in_folders: in_folders?, ..Self::default() })
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.in_folders.is_empty() && self.urls.is_empty()
    }
}

/// The files of a batch, by what they turned out to be.
#[derive(Default)]
struct Sorted {
    opened: Vec<Opened>,
    parts: Vec<(Part, File)>,
    recordings: Vec<File>,
    symbols: Vec<File>,
    code: Vec<File>,
    /// Files that hold no profile, each with the message that says so.
    refused: Vec<(File, String)>,
    in_folders: Vec<File>,
    /// Whether some profile was passed over, because it is open already.
    has_unchanged: bool,
}

impl Client {
    /// Reads a batch. Returns its profiles, what they are for, and the source code that came with them.
    pub(super) async fn read_batch(&self, batch: Batch) -> (Vec<Opened>, Intent, Vec<File>) {
        let Batch { mut files, in_folders, urls, is_reload, mut intent, code, .. } = batch;
        let failures = self.opening.borrow().failures;
        for (position, url) in urls.iter().enumerate() {
            self.opening.borrow_mut().has_more = position + 1 < urls.len();
            files.extend(self.fetch(url).await);
        }
        let mut sorted = Sorted { in_folders, code, ..Sorted::default() };
        self.sort(files, is_reload, &mut sorted).await;
        let in_folders = std::mem::take(&mut sorted.in_folders);
        let plan = self.plan(&in_folders).await;
        let (has_plan, binaries) = (!plan.is_empty(), plan.binaries.clone());
        let in_folder = self.follow_plan(plan, intent == Intent::Show, &mut sorted).await;

        let has_recordings = !sorted.recordings.is_empty();
        let known = self.name_recordings(&binaries, &mut sorted).await;
        let Sorted { mut opened, mut parts, mut code, refused, mut has_unchanged, .. } = sorted;
        if parts.iter().all(|(part, _)| *part == Part::Program) {
            parts.retain(|(_, file)| !known.contains(file) && !in_folder);
        }
        if parts.is_empty() && !has_plan && self.opening.borrow().pairing.lacks_program() {
            parts.extend(
                binaries
                    .iter()
                    .filter(|file| folder::can_be_executable(&file.name()))
                    .map(|file| (Part::Program, file.clone())),
            );
        }
        if is_reload && !parts.is_empty() && parts.iter().all(|(_, file)| self.is_open(file)) {
            (parts, has_unchanged) = (Vec::new(), true);
        }
        let has_parts = !parts.is_empty();
        // Only a link gives its files in an order that means something.
        let runs = if urls.is_empty() { vec![parts] } else { Pair::in_turn(parts) };
        for parts in runs.into_iter().filter(|_| has_parts || has_recordings) {
            opened.extend(self.pair(parts, &mut intent).await);
        }

        let is_pair_waiting = self.opening.borrow().pairing.request(File::name).is_some();
        let came_with_others = !opened.is_empty() || !code.is_empty() || !known.is_empty();
        for (file, message) in refused {
            let is_code = self.origins.borrow().wants_as_code(
                &file.name(),
                is_pair_waiting,
                came_with_others,
            );
            if is_code { code.push(file) } else { self.alert(message) }
        }
        code.extend(in_folders.iter().cloned());
        if opened.is_empty() && has_unchanged {
            self.dispatch
                .emit(Action::Notice(Some("Nothing has changed since it was opened.".to_owned())));
        }
        let has_failed = self.opening.borrow().failures > failures;
        if opened.is_empty() && !code.is_empty() && !is_reload {
            let is_used = self.keep_code(&code, is_pair_waiting || has_failed && has_parts).await;
            if !(is_used
                || in_folders.is_empty()
                || has_failed
                || has_unchanged
                || !known.is_empty())
            {
                self.refuse_folder(&in_folders, &binaries);
            }
        }
        (opened, intent, code)
    }

    /// Reads each file as far as it takes to tell what it is, and opens those that are whole profiles.
    async fn sort(&self, mut files: Vec<File>, skips_open: bool, sorted: &mut Sorted) {
        files = join_split_runs(files).await;
        for (position, file) in files.iter().cloned().enumerate() {
            self.opening.borrow_mut().has_more = position + 1 < files.len();
            if self.origins.borrow().has_lines_in(&file.name()) {
                sorted.code.push(file);
                continue;
            }
            let is_whole_input = |input: &Input<File>| {
                !matches!(input, Input::Pair(_)) && is_same(&input.runs()[0], &file)
            };
            if skips_open
                && self.origins.borrow().all().iter().any(|origin| is_whole_input(&origin.input))
            {
                sorted.has_unchanged = true;
                continue;
            }
            let input = Input::File(file.clone());
            let Some(reading) = self.read(&input).await else { continue };
            match reading.reply {
                Reply::Part(part) => sorted.parts.push((part, file)),
                Reply::Recording => sorted.recordings.push(file),
                Reply::Symbols => sorted.symbols.push(file),
                Reply::Archive => {
                    sorted.in_folders.extend(self.unzip(&file).await.unwrap_or_default())
                }
                Reply::NoProfile(message) => sorted.refused.push((file, message)),
                _ => sorted.opened.extend(self.accept(input, reading)),
            }
        }
    }

    /// Opens what a folder holds. Returns whether it had gmon files with a program.
    async fn follow_plan(&self, plan: Plan<File>, skips_open: bool, sorted: &mut Sorted) -> bool {
        let mut has_pairs = false;
        for mut pair in plan.pairs {
            // The executable may have come beside the folder.
            let given = sorted.parts.iter().filter(|(part, _)| *part == Part::Program);
            pair.programs.splice(0..0, given.map(|(_, file)| file.clone()));
            if pair.programs.is_empty() {
                sorted.parts.extend(pair.counts.into_iter().map(|file| (Part::Counts, file)));
                continue;
            }
            has_pairs = true;
            let (is_open, input) =
                (pair.counts.iter().all(|file| self.is_open(file)), Input::Pair(pair));
            if skips_open && is_open {
                sorted.has_unchanged = true;
            } else if let Some(reading) = self.read(&input).await {
                sorted.opened.extend(self.accept(input, reading));
            }
        }
        self.sort(plan.profiles, skips_open, sorted).await;
        has_pairs
    }

    /// Opens the batch's recordings, or names those that are open. Returns the files that a recording knew.
    async fn name_recordings(&self, in_folders: &[File], sorted: &mut Sorted) -> Vec<File> {
        let programs =
            sorted.parts.iter().filter(|(part, _)| *part == Part::Program).map(|(_, file)| file);
        let offered = in_folders.iter().chain(programs).chain(&sorted.symbols).cloned().collect();
        // A program that comes with a new gmon file is no news for the recordings that are open.
        let is_for_gmon =
            !sorted.opened.is_empty() || sorted.parts.iter().any(|(part, _)| *part == Part::Counts);
        if sorted.recordings.is_empty() && is_for_gmon && sorted.symbols.is_empty() {
            return Vec::new();
        }
        let known = self
            .open_recordings(std::mem::take(&mut sorted.recordings), offered, &mut sorted.opened)
            .await;
        for file in sorted.symbols.iter().filter(|file| !known.contains(file)) {
            self.alert(format!("{}: {}", file.name(), Error::OnlySymbols));
        }
        known
    }

    /// Gives source code that came alone to the profile shown or, if that has no use for it, to the others. With
    /// `is_for_next`, it waits for the next profile. Returns whether it is of use.
    async fn keep_code(&self, code: &[File], is_for_next: bool) -> bool {
        if is_for_next || self.origins.borrow().is_empty() {
            self.opening.borrow_mut().waiting_code.extend_from_slice(code);
            return is_for_next;
        }
        let shown = self.activity.borrow().view.scope.profile;
        let others: Vec<_> =
            self.origins.borrow().all().iter().flat_map(|origin| origin.ids(true)).collect();
        for id in [shown].into_iter().chain(others.into_iter().rev().filter(|&id| id != shown)) {
            if self.give_sources(id, code, false).await {
                return true;
            }
        }
        false
    }

    /// Whether an open profile was read from this very file.
    fn is_open(&self, file: &File) -> bool {
        let has = |input: &Input<File>| {
            input.runs().iter().chain(input.binaries()).any(|other| is_same(file, other))
        };
        self.origins.borrow().all().iter().any(|origin| has(&origin.input))
    }
}

fn is_same(one: &File, other: &File) -> bool {
    let stamp = |file: &File| (host::modified(file), file.size());
    host::modified(one).is_some()
        && stamp(one) == stamp(other)
        && file_name(&one.name()) == file_name(&other.name())
}

/// Joins the files that are parts of one run. That copies nothing.
async fn join_split_runs(files: Vec<File>) -> Vec<File> {
    if files.len() < 2 {
        return files;
    }
    let mut described = Vec::new();
    for file in files {
        let start = file.slice_with_i32_and_i32(0, SplitRun::<File>::HEAD as i32).unwrap_throw();
        let head = host::settled::<JsValue>(start.array_buffer()).await.ok();
        described.push((
            file.clone(),
            file.name(),
            head.map(|head| Uint8Array::new(&head).to_vec()),
        ));
    }
    let joined = |SplitRun { name, mut files }: SplitRun<File>| match files.len() {
        1 => files.remove(0),
        _ => host::file_from(&Array::from_iter(&files), &name, &Array::from_iter(&files)),
    };
    SplitRun::group(described).into_iter().map(joined).collect()
}
