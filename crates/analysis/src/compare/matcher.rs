//! Finds the same function in several profiles, by its demangled name.
//!
//! A compiler's clone counts as the function it was made from. Functions of one name in different
//! files stay apart.

use callsight_profile::{FunctionId, Functions, FunctionsBuilder, Interner, Limit, Source};
use hashbrown::HashMap;

use crate::derived::OpenProfile;
use crate::names::{file_name, folded, without_clone};

#[derive(Default)]
pub(super) struct Matcher {
    functions: FunctionsBuilder,
    /// Per profile and function, the number of its name without spaces, which demanglers place differently.
    plain_names: Vec<Vec<u32>>,
    /// Per plain name, whether it belongs to functions of several files in some profile.
    is_ambiguous: Vec<bool>,
    /// The functions so far, by plain name and, if that is ambiguous, by the number of their file's name.
    by_name: HashMap<(u32, Option<u32>), FunctionId>,
    files: Interner,
    first_source: Option<Source>,
}

/// The name of a function's file, without the folder in which it was built.
fn file_of(opened: &OpenProfile, id: FunctionId) -> Option<&str> {
    opened.profile.functions.file(id).map(file_name)
}

impl Matcher {
    pub fn new<'a>(profiles: impl Iterator<Item = &'a OpenProfile>) -> Result<Self, Limit> {
        let (mut matcher, mut names, mut text) = (Self::default(), Interner::default(), Vec::new());
        for opened in profiles {
            let plain_name = |id| {
                text.clear();
                let name = without_clone(opened.names.full(id)).as_bytes();
                name.split(|&byte| byte == b' ').for_each(|word| text.extend_from_slice(word));
                names.intern(&text)
            };
            let plain_names: Vec<u32> =
                opened.names.ids().map(plain_name).collect::<Result<_, _>>()?;
            matcher.is_ambiguous.resize(names.strings().len(), false);
            let mut files = HashMap::new();
            for (id, &name) in opened.names.ids().zip(&plain_names) {
                if let Some(file) = file_of(opened, id) {
                    matcher.is_ambiguous[name as usize] |=
                        *files.entry(name).or_insert(file) != file;
                }
            }
            matcher.plain_names.push(plain_names);
        }
        Ok(matcher)
    }

    /// For each function of the profile at a position, its place among those of all the profiles.
    pub fn add(&mut self, position: usize, opened: &OpenProfile) -> Result<Vec<FunctionId>, Limit> {
        let names = &opened.names;
        let key = |(id, name): (FunctionId, u32)| {
            let file = self.is_ambiguous[name as usize].then(|| file_of(opened, id)).flatten();
            Ok((name, file.map(|file| self.files.intern(file.as_bytes())).transpose()?))
        };
        let plain_names = std::mem::take(&mut self.plain_names[position]);
        let keys: Vec<_> = names.ids().zip(plain_names).map(key).collect::<Result<_, Limit>>()?;
        let mut common: Vec<_> = keys.iter().map(|key| self.by_name.get(key).copied()).collect();
        let source = &opened.profile.source;
        if !self.first_source.get_or_insert_with(|| source.clone()).is_same_tool(source) {
            self.match_leftovers(opened, &mut common);
        }
        let place = |(id, common): (FunctionId, Option<FunctionId>)| {
            let key = keys[id.index()];
            let common = match common.or_else(|| self.by_name.get(&key).copied()) {
                Some(common) => common,
                None => self.functions.push(without_clone(names.full(id)).as_bytes())?,
            };
            self.by_name.insert(key, common);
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
