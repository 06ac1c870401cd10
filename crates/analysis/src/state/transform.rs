//! Searches and transforms. They are plain data, and apply to any profile.

use regex_lite::RegexBuilder;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::names::{Names, folded};

/// Text or a regular expression to look for in names, whatever the case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pattern {
    /// Empty for no search.
    pub text: String,
    /// Whether `text` is a regular expression.
    pub regex: bool,
}

/// Text in lower case, and without the marks that stand for folded template arguments.
fn plain(text: &str) -> String {
    text.to_ascii_lowercase().replace("<…>", "").replace("<...>", "")
}

impl Pattern {
    /// Whether there is nothing to look for.
    pub fn is_empty(&self) -> bool {
        if self.regex { self.text.is_empty() } else { self.text.trim().is_empty() }
    }

    /// Per function, whether its name matches. Text may match the name in full, or as it is shown.
    pub(crate) fn matches(&self, names: &Names) -> Result<Vec<bool>, Error> {
        if self.regex {
            let regex = RegexBuilder::new(&self.text).case_insensitive(true).build();
            let regex = regex.map_err(|error| Error::Pattern(error.to_string()))?;
            return Ok(names.ids().map(|id| regex.is_match(names.full(id))).collect());
        }
        let needle = self.text.trim().to_ascii_lowercase();
        // A short name has only words of the full one, and shortening is slow, so the longest word is sought first.
        let word = needle
            .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
            .max_by_key(|word| word.len());
        let word = word.filter(|word| word.len() < needle.len()).map(memchr::memmem::Finder::new);
        let shown = plain(&needle);
        let is_in_short_name = |id| {
            !shown.is_empty()
                && [folded(names.full(id)), names.short(id)]
                    .iter()
                    .any(|name| plain(name).contains(&shown))
        };
        let finder = memchr::memmem::Finder::new(&needle);
        let mut lowered = Vec::new();
        let contains = |id| {
            lowered.clear();
            lowered.extend(
                names
                    .misattribution(id)
                    .map_or("", |misattribution| misattribution.prefix())
                    .bytes(),
            );
            lowered.extend(names.full(id).bytes().map(|byte| byte.to_ascii_lowercase()));
            finder.find(&lowered).is_some()
                || word.as_ref().is_some_and(|word| word.find(&lowered).is_some())
                    && is_in_short_name(id)
        };
        Ok(names.ids().map(contains).collect())
    }
}

/// One step in a stack of transforms. A function is given by its key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Transform {
    /// Keep only what runs in or under a function, which becomes the root.
    Focus(String),
    /// Give a function's self cost and callees to its callers.
    Hide(String),
    /// Hide every function that matches.
    HideMatching(Pattern),
    /// Remove a function and all that runs under it. The total falls.
    Drop(String),
    /// Fold a call to a function that is already on the stack into the earlier call.
    CollapseRecursion,
    /// Hide standard libraries and runtimes.
    OnlyMine,
    /// Drop the time that threads spent idle, blocked or spinning.
    HideWaiting,
    /// Drop only the time in which threads had nothing to do.
    HideIdle,
}

impl Transform {
    /// The key of the function that it names.
    pub fn function(&self) -> Option<&str> {
        match self {
            Self::Focus(key) | Self::Hide(key) | Self::Drop(key) => Some(key),
            _ => None,
        }
    }

    /// The action and its target, as words for the transform's chip.
    pub(crate) fn describe(&self, names: &Names) -> (&'static str, String) {
        let short =
            |key: &str| names.find(key).map_or_else(|| key.to_owned(), |id| names.short(id));
        match self {
            Self::Focus(key) => ("focus", short(key)),
            Self::Hide(key) => ("hide", short(key)),
            Self::HideMatching(Pattern { text, regex: true }) => ("hide", format!("/{text}/")),
            Self::HideMatching(Pattern { text, .. }) => ("hide", format!("“{text}”")),
            Self::Drop(key) => ("drop", short(key)),
            Self::CollapseRecursion => ("collapse recursion", String::new()),
            Self::OnlyMine => ("only my code", String::new()),
            Self::HideWaiting => ("hide waiting", String::new()),
            Self::HideIdle => ("hide idle", String::new()),
        }
    }
}
