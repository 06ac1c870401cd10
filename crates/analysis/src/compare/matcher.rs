//! Finds the same function in several profiles, by its demangled name.
//!
//! A compiler's clone counts as the function it was made from. Functions of one name in different
//! files stay apart.

use callsight_profile::{FunctionId, Functions, FunctionsBuilder, Limit, Source};
use hashbrown::{HashMap, HashSet};

use crate::derived::OpenProfile;
use crate::names::{file_name, folded, without_clone};

#[derive(Default)]
pub(super) struct Matcher {
    functions: FunctionsBuilder,
    /// The names that belong to functions of several files in some profile.
    ambiguous: HashSet<String>,
    /// The functions so far, by [`Matcher::spelling`].
    by_name: HashMap<String, FunctionId>,
    first_source: Option<Source>,
}

/// A function's name without spaces, which demanglers place differently.
fn plain_name(opened: &OpenProfile, id: FunctionId) -> String {
    without_clone(opened.names.full(id)).replace(' ', "")
}

/// The name of a function's file, without the folder in which it was built.
fn file_of(opened: &OpenProfile, id: FunctionId) -> Option<&str> {
    opened.profile.functions.file(id).map(file_name)
}

impl Matcher {
    pub fn new<'a>(profiles: impl Iterator<Item = &'a OpenProfile>) -> Self {
        let mut ambiguous = HashSet::new();
        for opened in profiles {
            let mut files = HashMap::new();
            for (id, file) in opened.names.ids().filter_map(|id| Some((id, file_of(opened, id)?))) {
                if *files.entry(plain_name(opened, id)).or_insert(file) != file {
                    ambiguous.insert(plain_name(opened, id));
                }
            }
        }
        Self { ambiguous, ..Self::default() }
    }

    fn spelling(&self, opened: &OpenProfile, id: FunctionId) -> String {
        let name = plain_name(opened, id);
        match file_of(opened, id).filter(|_| self.ambiguous.contains(&name)) {
            Some(file) => format!("{name} {file}"),
            None => name,
        }
    }

    /// For each function of a profile, its place among those of all the profiles.
    pub fn add(&mut self, opened: &OpenProfile) -> Result<Vec<FunctionId>, Limit> {
        let names = &opened.names;

        let mut common: Vec<_> =
            names.ids().map(|id| self.by_name.get(&self.spelling(opened, id)).copied()).collect();
        let source = &opened.profile.source;
        if !self.first_source.get_or_insert_with(|| source.clone()).is_same_tool(source) {
            self.match_leftovers(opened, &mut common);
        }
        let place = |(id, common): (FunctionId, Option<FunctionId>)| {
            let spelling = self.spelling(opened, id);
            let common = match common.or_else(|| self.by_name.get(&spelling).copied()) {
                Some(common) => common,
                None => self.functions.push(without_clone(names.full(id)).as_bytes())?,
            };
            self.by_name.insert(spelling, common);
            Ok(common)
        };
        names.ids().zip(common).map(place).collect()
    }

    /// Tools disagree on template and argument lists, and some print none. So a function that is
    /// left over matches one that differs only in those, if there is just one on each side.
    fn match_leftovers(&self, opened: &OpenProfile, common: &mut [Option<FunctionId>]) {
        let mut is_taken = vec![false; self.functions.count()];
        common.iter().flatten().for_each(|id| is_taken[id.index()] = true);
        let mut leftovers: HashMap<String, [Vec<FunctionId>; 2]> = HashMap::new();
        for id in (0..is_taken.len() as u32).map(FunctionId).filter(|id| !is_taken[id.index()]) {
            leftovers.entry(folded(self.functions.name(id))).or_default()[0].push(id);
        }
        for id in opened.names.ids().filter(|id| common[id.index()].is_none()) {
            leftovers.entry(folded(without_clone(opened.names.full(id)))).or_default()[1].push(id);
        }
        for [known, new] in leftovers.values() {
            if let (&[known], &[new]) = (&known[..], &new[..]) {
                common[new.index()] = Some(known);
            }
        }
    }

    pub fn finish(self) -> Functions {
        self.functions.finish()
    }
}
