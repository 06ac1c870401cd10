//! The table of functions.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::{Inlining, InliningId, Interner, Limit, Strings, push_row};

/// A row of [`Functions`]. This, not the name, is a function's identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FunctionId(pub u32);

impl FunctionId {
    /// The position in any per-function column.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An interned source file or name of an inlined function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlaceId(pub u32);

/// A row of the table of modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ModuleId(pub u32);

/// An executable or a shared library.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Module {
    /// The path as the profile gives it.
    pub path: String,
    /// The build ID in hexadecimal, if the profile gives it.
    pub build_id: Option<String>,
    /// The file that would name its functions, if the profile was read without that.
    pub lacks: Option<String>,
}

/// What is known about a function besides its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Details {
    file: OptionalId,
    module: OptionalId,
    unknown: bool,
    under: OptionalId,
}

/// An id or none, in half the room of an `Option`. It is stored one higher.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct OptionalId(u32);

impl OptionalId {
    fn new(id: Option<u32>) -> Self {
        Self(id.map_or(0, |id| id + 1))
    }

    fn get(self) -> Option<u32> {
        self.0.checked_sub(1)
    }
}

/// The name, file and module of each function. Names are as the profile spells them, and can
/// repeat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Functions {
    names: Strings,
    /// May be shorter than `names`: many formats state no details.
    details: Vec<Details>,
    places: Strings,
    modules: Vec<Module>,
    pub(crate) inlinings: Vec<Inlining>,
    /// The MD5 sums of source files in hexadecimal, by path, where the compiler wrote them.
    pub checksums: BTreeMap<String, String>,
}

impl Functions {
    /// How many functions there are.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Every function, in order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = FunctionId> + use<> {
        (0..self.len() as u32).map(FunctionId)
    }

    /// The name as the file spells it.
    #[inline]
    pub fn name(&self, function: FunctionId) -> &str {
        self.names.get(function.0)
    }

    /// The first function of this name.
    pub fn find(&self, name: &str) -> Option<FunctionId> {
        self.ids().find(|&function| self.name(function) == name)
    }

    /// The source file, where stated.
    pub fn file(&self, function: FunctionId) -> Option<&str> {
        self.details(function).file.get().map(|place| self.places.get(place))
    }

    /// The executable or library, where stated.
    pub fn module(&self, function: FunctionId) -> Option<&Module> {
        self.details(function).module.get().map(|module| &self.modules[module as usize])
    }

    /// Whether this stands for frames that the profiler could not name.
    pub fn is_unknown(&self, function: FunctionId) -> bool {
        self.details(function).unknown
    }

    /// For an unknown frame, the caller that it belongs to. The caller has a lower id.
    pub fn unknown_under(&self, function: FunctionId) -> Option<FunctionId> {
        self.details(function).under.get().map(FunctionId)
    }

    /// The text of a place.
    pub fn place(&self, place: PlaceId) -> &str {
        self.places.get(place.0)
    }

    /// Every module.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// A table of only these functions, each under the name given. Places keep their ids.
    pub fn only<'a>(
        &self,
        kept: impl Iterator<Item = (FunctionId, &'a str)>,
    ) -> Result<Self, Limit> {
        let (places, modules, inlinings) =
            (self.places.clone(), self.modules.clone(), self.inlinings.clone());
        let mut only = Self {
            places,
            modules,
            inlinings,
            checksums: self.checksums.clone(),
            ..Self::default()
        };
        for (function, name) in kept {
            only.names.push(name)?;
            only.details.push(Details {
                unknown: false,
                under: OptionalId::default(),
                ..self.details(function)
            });
        }
        Ok(only)
    }

    fn details(&self, function: FunctionId) -> Details {
        self.details.get(function.index()).copied().unwrap_or_default()
    }
}

/// Builds [`Functions`].
#[derive(Default)]
pub struct FunctionsBuilder {
    names: Interner,
    details: Vec<Details>,
    places: Interner,
    /// Interns the paths of `modules`.
    module_paths: Interner,
    modules: Vec<Module>,
    unknown: HashMap<Option<FunctionId>, FunctionId>,
    inlinings: Vec<Inlining>,
    inlining_ids: HashMap<Inlining, InliningId>,
    pub(crate) checksums: BTreeMap<String, String>,
}

impl FunctionsBuilder {
    /// Finds or adds the function of this name, for formats that identify functions by name alone.
    #[inline]
    pub fn intern(&mut self, name: &[u8]) -> Result<FunctionId, Limit> {
        self.names.intern(name).map(FunctionId)
    }

    /// A new function, even if another has this name.
    pub fn push(&mut self, name: &[u8]) -> Result<FunctionId, Limit> {
        self.names.push_distinct(name).map(FunctionId)
    }

    /// Finds or adds the function that stands for unnamed frames called by `under`. Each caller
    /// gets its own, because unnamed frames need not be the same code.
    pub fn unknown(&mut self, name: &[u8], under: Option<FunctionId>) -> Result<FunctionId, Limit> {
        if let Some(&function) = self.unknown.get(&under) {
            return Ok(function);
        }
        let function = self.push(name)?;
        self.set_unknown(function, under);
        self.unknown.insert(under, function);
        Ok(function)
    }

    pub(crate) fn set_unknown(&mut self, function: FunctionId, under: Option<FunctionId>) {
        let details = self.details(function);
        (details.unknown, details.under) = (true, OptionalId::new(under.map(|caller| caller.0)));
    }

    /// Interns a source file or the name of an inlined function.
    pub fn place(&mut self, text: &[u8]) -> Result<PlaceId, Limit> {
        self.places.intern(text).map(PlaceId)
    }

    /// Finds or adds the module at this path. It keeps the first build ID that is given for it.
    pub fn module(&mut self, path: &[u8], build_id: Option<&str>) -> Result<ModuleId, Limit> {
        let row = self.module_paths.intern(path)?;
        if row as usize == self.modules.len() {
            let path = self.module_paths.strings().get(row).to_owned();
            self.modules.push(Module { path, build_id: None, lacks: None });
        }
        let known = &mut self.modules[row as usize].build_id;
        if known.is_none() {
            *known = build_id.map(str::to_owned);
        }
        Ok(ModuleId(row))
    }

    /// States which file would name the functions of a module.
    pub fn set_lacking(&mut self, module: ModuleId, file: String) {
        self.modules[module.0 as usize].lacks = Some(file);
    }

    /// States the MD5 sums of source files.
    pub fn add_checksums(&mut self, files: Vec<(String, [u8; 16])>) {
        self.checksums.extend(
            files
                .into_iter()
                .map(|(path, sum)| (path, format!("{:032x}", u128::from_be_bytes(sum)))),
        );
    }

    /// Interns an inlined call.
    pub fn inlining(&mut self, inlining: Inlining) -> InliningId {
        *self.inlining_ids.entry(inlining).or_insert_with(|| {
            self.inlinings.push(inlining);
            InliningId(self.inlinings.len() as u32 - 1)
        })
    }

    /// States the source file of a function.
    pub fn set_file(&mut self, function: FunctionId, file: PlaceId) {
        self.details(function).file = OptionalId::new(Some(file.0));
    }

    /// The source file that was stated for a function.
    pub fn file(&self, function: FunctionId) -> Option<PlaceId> {
        self.details.get(function.index())?.file.get().map(PlaceId)
    }

    /// The executable or library that was stated for a function.
    pub fn module_of(&self, function: FunctionId) -> Option<ModuleId> {
        self.details.get(function.index())?.module.get().map(ModuleId)
    }

    /// States the executable or library of a function.
    pub fn set_module(&mut self, function: FunctionId, module: ModuleId) {
        self.details(function).module = OptionalId::new(Some(module.0));
    }

    /// The name of a function added earlier.
    #[inline]
    pub fn name(&self, function: FunctionId) -> &str {
        self.names.strings().get(function.0)
    }

    /// The same as bytes, which spares a check.
    #[inline]
    pub fn name_bytes(&self, function: FunctionId) -> &[u8] {
        self.names.strings().bytes(function.0)
    }

    /// How many functions there are so far.
    pub fn count(&self) -> usize {
        self.names.strings().len()
    }

    /// The finished table.
    pub fn finish(self) -> Functions {
        Functions {
            names: self.names.finish(),
            details: self.details,
            places: self.places.finish(),
            modules: self.modules,
            inlinings: self.inlinings,
            checksums: self.checksums,
        }
    }

    fn details(&mut self, function: FunctionId) -> &mut Details {
        while self.details.len() <= function.index() {
            push_row(&mut self.details, Details::default());
        }
        &mut self.details[function.index()]
    }
}
