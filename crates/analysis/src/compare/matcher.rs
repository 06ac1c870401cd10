//! Finds the same function in several profiles, by its demangled name.

use callsight_profile::{FunctionId, Functions, FunctionsBuilder, Limit, Source};
use hashbrown::HashMap;

use crate::derived::OpenProfile;
use crate::names::folded;

#[derive(Default)]
pub(super) struct Matcher {
    functions: FunctionsBuilder,
    /// Without spaces, which demanglers place differently.
    by_name: HashMap<String, FunctionId>,
    first_source: Option<Source>,
}

impl Matcher {
    /// For each function of a profile, its place among those of all the profiles.
    pub fn add(&mut self, opened: &OpenProfile) -> Result<Vec<FunctionId>, Limit> {
        let names = &opened.names;
        let spelling = |id| names.full(id).replace(' ', "");
        let mut common: Vec<_> =
            names.ids().map(|id| self.by_name.get(&spelling(id)).copied()).collect();
        let source = &opened.profile.source;
        if !self.first_source.get_or_insert_with(|| source.clone()).is_same_tool(source) {
            self.match_leftovers(opened, &mut common);
        }
        let place = |(id, common): (FunctionId, Option<FunctionId>)| {
            let spelling = spelling(id);
            let common = match common.or_else(|| self.by_name.get(&spelling).copied()) {
                Some(common) => common,
                None => self.functions.push(names.full(id).as_bytes())?,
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
            leftovers.entry(folded(opened.names.full(id))).or_default()[1].push(id);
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
