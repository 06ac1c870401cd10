//! Functions that are told apart by where they are as well as by name.

use std::hash::BuildHasher;

use callsight_profile::{
    FunctionId, FunctionsBuilder, Limit, ModuleId, PlaceId, hash_text, push_row, same_bytes,
    widen_hash,
};
use hashbrown::{DefaultHashBuilder, HashTable};

use super::file_name;

/// Where a function is, as far as the file says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: Option<PlaceId>,
    pub module: Option<ModuleId>,
    /// Line and column, for languages in which one file has many functions of one name.
    pub position: (u32, u32),
}

impl Place {
    /// The file and the module in one word. Ids are one higher, so that 0 is none.
    #[inline(always)]
    pub fn file_and_module(self) -> u64 {
        let (file, module) =
            (self.file.map_or(0, |id| id.0 + 1), self.module.map_or(0, |id| id.0 + 1));
        u64::from(file) << 32 | u64::from(module)
    }
}

/// Builds a table of functions that are identified by name and [`Place`] together.
#[derive(Default)]
pub struct PlacedFunctions {
    pub table: FunctionsBuilder,
    /// The position of each function, up to the last that has one.
    positions: Vec<(u32, u32)>,
    /// Each function with its hash, so that the table can grow without hashing the names again.
    index: HashTable<(FunctionId, u32)>,
    hasher: DefaultHashBuilder,
}

impl PlacedFunctions {
    /// Finds or adds the function of this name in this place.
    pub fn intern(&mut self, name: &[u8], place: Place) -> Result<FunctionId, Limit> {
        if !name.is_ascii() && str::from_utf8(name).is_err() {
            return self.intern(String::from_utf8_lossy(name).as_bytes(), place);
        }
        let key = (hash_text(&self.hasher, name), place.file_and_module(), place.position);
        let hash = self.hasher.hash_one(key) as u32;
        let same = |&(function, other): &(FunctionId, u32)| {
            other == hash
                && self.place_of(function) == place
                && same_bytes(self.table.name_bytes(function), name)
        };
        if let Some(&(function, _)) = self.index.find(widen_hash(hash), same) {
            return Ok(function);
        }
        let function = self.table.push(name)?;
        self.index.insert_unique(widen_hash(hash), (function, hash), |&(_, hash)| widen_hash(hash));
        if place.position != (0, 0) {
            self.positions.resize(function.index(), (0, 0));
            push_row(&mut self.positions, place.position);
        }
        if let Some(file) = place.file {
            self.table.set_file(function, file);
        }
        if let Some(module) = place.module {
            self.table.set_module(function, module);
        }
        Ok(function)
    }

    /// The function that stands for all the unnamed code of a module, such as `[libz.so.1]`.
    pub fn unnamed_in(&mut self, module: &[u8]) -> Result<FunctionId, Limit> {
        let place = Place { module: self.module(module)?, ..Place::default() };
        self.intern(&[b"[", file_name(module), b"]"].concat(), place)
    }

    /// The place of a function that `intern` gave.
    #[inline]
    pub fn place_of(&self, function: FunctionId) -> Place {
        let position = self.positions.get(function.index()).copied().unwrap_or_default();
        Place { file: self.table.file(function), module: self.table.module_of(function), position }
    }

    /// Interns a module, unless its path is empty.
    pub fn module(&mut self, path: &[u8]) -> Result<Option<ModuleId>, Limit> {
        (!path.is_empty()).then(|| self.table.module(path, None)).transpose()
    }

    /// Interns a file, unless its path is empty.
    pub fn place(&mut self, path: &[u8]) -> Result<Option<PlaceId>, Limit> {
        (!path.is_empty()).then(|| self.table.place(path)).transpose()
    }
}
