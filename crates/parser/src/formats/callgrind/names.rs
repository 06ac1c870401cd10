//! Name compression and recursion levels.

use std::mem;

use callsight_profile::{FunctionId, Limit, ModuleId, PlaceId};
use hashbrown::HashMap;

use super::syntax::alias_and_name;
use crate::formats::shared::{ById, Place, PlacedFunctions};
use crate::io::whole_number;

/// A function at one depth of recursion.
#[derive(Clone, Copy)]
pub struct Level {
    pub function: FunctionId,
    /// Whether this is a recursive call, such as `fib'2`, made while an outer `fib` is running.
    pub nested: bool,
}

/// A function's name, as text or as an alias. It identifies a function only together with a file
/// and an object.
#[derive(Clone)]
pub enum FunctionName {
    Text(Vec<u8>),
    Alias(usize),
}

/// What a function alias, such as the `(12)` of `fn=(12) main`, stands for.
#[derive(Default)]
enum Alias {
    #[default]
    Undefined,
    Unused(Box<[u8]>),
    /// The function and the [`packed`] place that it was last used with.
    Used(Level, [u32; 2]),
}

/// Resolves the names and aliases of functions, files and objects.
#[derive(Default)]
pub struct Names {
    pub functions: PlacedFunctions,
    files: ById<Option<PlaceId>>,
    objects: ById<Option<ModuleId>>,
    aliases: ById<Alias>,
    /// Maps a function and another place to the function of the same name in that place. This cache
    /// avoids hashing the name again when an alias is used with another file or object.
    namesakes: HashMap<(FunctionId, Place), FunctionId>,
    any_nested: bool,
    /// Whether a name had a recursion level that is not at its end, and so was not read.
    /// `--separate-callers` writes such names, as in `fib'2'main`.
    any_level_unread: bool,
}

impl Names {
    /// Resolves a file's path or alias. Returns `None` for `???` and for an undefined alias, which
    /// old versions sometimes wrote.
    pub fn file(&mut self, text: &[u8]) -> Result<Option<PlaceId>, Limit> {
        resolve(&mut self.files, text, |path| self.functions.place(path))
    }

    /// Resolves an object's path or alias, in the same way as [`Names::file`].
    pub fn object(&mut self, text: &[u8]) -> Result<Option<ModuleId>, Limit> {
        resolve(&mut self.objects, text, |path| self.functions.module(path))
    }

    /// Reads a function's name, and records any alias that it defines. `None` for an undefined
    /// alias.
    #[inline]
    pub fn function_name(&mut self, text: &[u8]) -> Result<Option<FunctionName>, Limit> {
        Ok(match alias_and_name(text) {
            (None, name) => Some(FunctionName::Text(name.to_vec())),
            (Some(alias), b"") => self.aliases.position(alias).map(FunctionName::Alias),
            (Some(alias), name) => {
                let position = self.aliases.place(alias)?;
                self.aliases.rows[position] = Alias::Unused(name.into());
                Some(FunctionName::Alias(position))
            }
        })
    }

    /// The function that `name` refers to in `place`.
    #[inline]
    pub fn function(&mut self, name: &FunctionName, place: Place) -> Result<Level, Limit> {
        if let FunctionName::Alias(alias) = name
            && let Alias::Used(level, last_place) = self.aliases.rows[*alias]
            && last_place == packed(place)
        {
            return Ok(level);
        }
        self.function_in_new_place(name, place)
    }

    fn function_in_new_place(&mut self, name: &FunctionName, place: Place) -> Result<Level, Limit> {
        let alias = match name {
            FunctionName::Text(name) => return self.level(name, place),
            FunctionName::Alias(alias) => *alias,
        };
        let level = match mem::take(&mut self.aliases.rows[alias]) {
            Alias::Used(level, _) => {
                Level { function: self.namesake(level.function, place)?, ..level }
            }
            Alias::Unused(name) => self.level(&name, place)?,
            Alias::Undefined => self.level(b"???", place)?,
        };
        self.aliases.rows[alias] = Alias::Used(level, packed(place));
        Ok(level)
    }

    /// Whether the file tells the outermost call of each function from the nested ones.
    pub fn separates_recursion(&self) -> bool {
        self.any_nested && !self.any_level_unread
    }

    /// Interns a name such as `fib` or `fib'2`, without its recursion level.
    fn level(&mut self, name: &[u8], place: Place) -> Result<Level, Limit> {
        let is_level = |part: &[u8]| whole_number(part).is_some();
        let mut plain = name;
        if let Some(mark) = memchr::memrchr(b'\'', name) {
            self.any_level_unread |= name[..mark].split(|&byte| byte == b'\'').any(is_level);
            if is_level(&name[mark + 1..]) {
                (plain, self.any_nested) = (&name[..mark], true);
            }
        }
        let function = self.functions.intern(plain, place)?;
        Ok(Level { function, nested: plain.len() < name.len() })
    }

    /// The function in `place` that has the same name as `function`.
    fn namesake(&mut self, function: FunctionId, place: Place) -> Result<FunctionId, Limit> {
        if let Some(&namesake) = self.namesakes.get(&(function, place)) {
            return Ok(namesake);
        }
        let name = self.functions.table.name(function).to_owned();
        let namesake = self.functions.intern(name.as_bytes(), place)?;
        self.namesakes.insert((function, place), namesake);
        Ok(namesake)
    }
}

/// Packs a place into eight bytes. Every call looks up an alias, so their table is kept small.
#[inline]
fn packed(place: Place) -> [u32; 2] {
    [place.file.map_or(u32::MAX, |file| file.0), place.module.map_or(u32::MAX, |module| module.0)]
}

/// The file or object that `text` names, by its path or by an alias.
#[inline]
fn resolve<Id: Copy>(
    aliases: &mut ById<Option<Id>>,
    text: &[u8],
    intern: impl FnOnce(&[u8]) -> Result<Option<Id>, Limit>,
) -> Result<Option<Id>, Limit> {
    let (alias, path) = alias_and_name(text);
    if let (Some(alias), b"") = (alias, path) {
        return Ok(aliases.get(alias).copied().flatten());
    }
    let place = if path == b"???" { None } else { intern(path)? };
    if let Some(alias) = alias {
        *aliases.row(alias)? = place;
    }
    Ok(place)
}
