//! The names of functions, as shown on screen and as written in links.

mod fitting;
mod foreign_waits;
mod kinds;
mod short;
mod waits;

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use callsight_profile::{FunctionId, HotLoop, Profile, demangle, hash_text};
use hashbrown::{DefaultHashBuilder, HashMap};
use serde::{Deserialize, Serialize};

use crate::text::printable;
pub use kinds::Origin;
pub(crate) use kinds::{
    Misattribution, is_entry_point, is_from_system, is_kernel, is_library, is_plumbing,
    without_clone,
};
use short::Detail;
pub use short::Label;
pub(crate) use waits::{
    Wait, is_idle_loop, is_lock_call, is_parallel_runtime, says_it_waits, spin_of, wait_of,
};

/// A longer name is cut in a key, and a hash takes the place of the rest.
const KEY_BYTES: usize = 160;
/// A label that needs more than this to be unique gets a number instead.
const LABEL_BYTES: usize = 110;
const HINT_BYTES: usize = 600;

/// A function as a view shows it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FunctionRef {
    /// Names the function in a link, and in any other profile of the same program.
    pub key: String,
    /// What to show.
    pub label: Label,
    /// The start of the full name.
    pub hint: String,
}

/// How to write a function's name so that it differs from all the others.
#[derive(Clone, Copy)]
struct Spelling {
    detail: Detail,
    /// Its position among those that no level of detail tells apart, counted from 1.
    look_alike: Option<u32>,
    /// Its position among those of the same full name, counted from 1.
    namesake: u32,
}

/// The demangled names, short labels and link keys of a profile's functions.
pub(crate) struct Names {
    profile: Rc<Profile>,
    /// The names that differ from the file's.
    readable: HashMap<FunctionId, String>,
    /// A sorted index for finding functions with the same unqualified name. Each entry has that
    /// name's hash in its high 32 bits, and the function's id in the low 32.
    by_own_name: OnceCell<Vec<u64>>,
    hasher: DefaultHashBuilder,
    spellings: RefCell<HashMap<FunctionId, Spelling>>,
}

impl Names {
    pub fn new(profile: Rc<Profile>) -> Self {
        let functions = &profile.functions;
        let mut readable: HashMap<FunctionId, String> = HashMap::new();
        functions.ids().hot_for_each(|id| {
            let name = if functions.is_unknown(id) {
                Cow::Owned(match functions.unknown_under(id) {
                    None => "???".to_owned(),
                    Some(caller) => {
                        let name =
                            readable.get(&caller).map_or(functions.name(caller), |name| name);
                        match functions.is_unknown(caller) {
                            true => name.to_owned(),
                            false => format!("??? in {}", bare(name)),
                        }
                    }
                })
            } else {
                demangle(functions.name(id))
            };
            if let Cow::Owned(name) = name {
                readable.insert(id, name);
            }
        });
        let (by_own_name, hasher, spellings) = Default::default();
        Self { profile, readable, by_own_name, hasher, spellings }
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = FunctionId> + use<> {
        self.profile.functions.ids()
    }

    /// The whole name, demangled.
    #[inline]
    pub fn full(&self, id: FunctionId) -> &str {
        self.readable.get(&id).map_or_else(|| self.profile.functions.name(id), String::as_str)
    }

    /// The name's scope, and its last unqualified part.
    pub fn scope_and_name(&self, id: FunctionId) -> (&str, &str) {
        short::scope_and_name(self.full(id))
    }

    pub fn misattribution(&self, id: FunctionId) -> Option<Misattribution> {
        Misattribution::of(&self.profile, id, self.full(id))
    }

    /// The shortest label that no other function has or, if `whole` is set, the whole name.
    pub fn label(&self, id: FunctionId, whole: bool) -> Label {
        let spelling = self.spelling(id);
        let mut label = short::label(
            &printable(self.full(id)),
            if whole { Detail::Everything } else { spelling.detail },
        );
        let number =
            if whole { Some(spelling.namesake).filter(|&n| n > 1) } else { spelling.look_alike };
        if let Some(number) = number {
            label.tail += &format!(" #{number}");
        }
        if let Some(misattribution) = self.misattribution(id) {
            label.name.insert_str(0, misattribution.prefix());
        }
        label
    }

    /// The short label as one text, for a sentence.
    pub fn short(&self, id: FunctionId) -> String {
        self.label(id, false).text()
    }

    /// The text that identifies a function in links. Functions with the same name are numbered.
    pub fn key(&self, id: FunctionId) -> String {
        let full = self.full(id);
        let mut key = cut(full, KEY_BYTES).to_owned();
        if key.len() < full.len() {
            key += &format!("…{:08x}", stable_hash(full));
        }
        match self.spelling(id).namesake {
            1 => key,
            number => format!("{key} #{number}"),
        }
    }

    pub fn reference(&self, id: FunctionId, whole: bool) -> FunctionRef {
        let hint = printable(cut(self.full(id), HINT_BYTES)).into_owned();
        FunctionRef { key: self.key(id), label: self.label(id, whole), hint }
    }

    /// The function that has this key.
    pub fn find(&self, key: &str) -> Option<FunctionId> {
        let mut likely = self.ids().filter(|&id| key.starts_with(cut(self.full(id), KEY_BYTES)));
        likely.find(|&id| self.key(id) == key)
    }

    /// Flags the function that has this key, and its clones. If none has, it flags every function
    /// whose symbol or plain name, with or without a scope, is `key`.
    pub fn meant_by(&self, key: &str) -> Vec<bool> {
        let found = self.find(key);
        let answers_to = |id: FunctionId| {
            let (scope, name) = self.scope_and_name(id);
            self.profile.functions.name(id) == key
                || key.strip_suffix(name).is_some_and(|start| {
                    start.is_empty() || (start.ends_with("::") && scope.ends_with(start))
                })
        };
        let is_clone = |id| self.full(id) != key && without_clone(self.full(id)) == key;
        let is_meant =
            |id| is_clone(id) || found.map_or_else(|| answers_to(id), |found| found == id);
        self.ids().map(is_meant).collect()
    }

    /// Whose code a function is, a number that a namespace or module shares, and a shade from 0 to 2.
    /// An unknown frame has none.
    pub fn colour(&self, id: FunctionId) -> Option<(Origin, u8, u8)> {
        if self.profile.functions.is_unknown(id) {
            return None;
        }
        let (scope, name) = self.scope_and_name(id);
        let family = if scope.is_empty() {
            self.profile
                .functions
                .module(id)
                .map_or_else(|| c_prefix(name), |module| file_name(&module.path))
        } else {
            scope.trim_start_matches('<').split([':', '<']).next().unwrap_or(scope)
        };
        Some((
            Origin::of(&self.profile.functions, id, scope, name),
            (stable_hash(family) % 12) as u8,
            (stable_hash(name) % 3) as u8,
        ))
    }

    fn spelling(&self, id: FunctionId) -> Spelling {
        if let Some(&spelling) = self.spellings.borrow().get(&id) {
            return spelling;
        }
        let own_hash = |id: FunctionId| {
            u64::from(hash_text(&self.hasher, self.scope_and_name(id).1.as_bytes()))
        };
        let sorted = self.by_own_name.get_or_init(|| {
            let mut keys = Vec::with_capacity(self.ids().len());
            self.ids().hot_for_each(|id| keys.push(own_hash(id) << 32 | u64::from(id.0)));
            keys.sort_unstable();
            keys
        });
        let hash = own_hash(id);
        let from_first = &sorted[sorted.partition_point(|key| key >> 32 < hash)..];
        let group = from_first.iter().take_while(|&key| key >> 32 == hash);
        self.spell(group.map(|&key| FunctionId(key as u32)).collect());
        self.spellings.borrow()[&id]
    }

    /// Gives each of these functions the least detail that tells it from the others, or a number.
    fn spell(&self, mut alike: Vec<FunctionId>) {
        let mut spellings = self.spellings.borrow_mut();
        for detail in [Detail::Bare, Detail::Arguments, Detail::TemplateArguments] {
            let texts: Vec<_> =
                alike.iter().map(|&id| short::label(self.full(id), detail).text()).collect();
            let mut counts: HashMap<&str, u32> = HashMap::new();
            texts.iter().for_each(|text| *counts.entry(text).or_default() += 1);
            let mut texts = texts.iter();
            alike.retain(|&id| {
                let text = texts.next().map_or("", |text| text);
                let settled =
                    counts[text] == 1 && (detail == Detail::Bare || text.len() <= LABEL_BYTES);
                if settled {
                    spellings.insert(id, Spelling { detail, look_alike: None, namesake: 1 });
                }
                !settled
            });
        }
        let bare: Vec<_> = alike.iter().map(|&id| folded(self.full(id))).collect();
        let (mut labels, mut names): (HashMap<&str, u32>, HashMap<&str, u32>) = Default::default();
        for (&id, text) in alike.iter().zip(&bare) {
            let [look_alike, namesake] =
                [labels.entry(text).or_default(), names.entry(self.full(id)).or_default()].map(
                    |count| {
                        *count += 1;
                        *count
                    },
                );
            spellings.insert(
                id,
                Spelling { detail: Detail::Bare, look_alike: Some(look_alike), namesake },
            );
        }
    }
}

/// At most the first `bytes` of `text`.
pub(crate) fn cut(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// A name without its scope, template arguments and arguments.
pub(crate) fn bare(name: &str) -> &str {
    short::scope_and_name(name).1
}

/// A name with its scope, but without template arguments and arguments.
pub(crate) fn folded(name: &str) -> String {
    short::label(name, Detail::Bare).text()
}

/// The last part of a path from any system.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// C's stand-in for a namespace: the `timer` of `timer_add` and the `vdbe` of `vdbeExec`.
fn c_prefix(name: &str) -> &str {
    let name = name.trim_start_matches('_');
    let end = name.char_indices().skip(1).find(|(_, letter)| !letter.is_ascii_lowercase());
    &name[..end.map_or(name.len(), |(at, _)| at)]
}

/// FNV-1a. Keys and colours must be the same in every run and release.
fn stable_hash(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
