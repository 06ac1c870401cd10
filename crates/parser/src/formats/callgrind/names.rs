//! Name compression and recursion levels.

use std::mem;

use callsight_profile::{FunctionId, Limit, ModuleId, PlaceId};
use hashbrown::HashMap;

use crate::formats::shared::{ById, Place, PlacedFunctions};
use crate::io::whole_number;

/// A function at one depth of recursion.
#[derive(Clone, Copy)]
pub struct Level {
    pub function: FunctionId,
    /// Whether this is a recursive call, such as `fib'2`, made while an outer `fib` is running.
    pub nested: bool,
}

/// The name of a function, file or object as a line gives it. With both parts, it defines the alias.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub alias: Option<u64>,
    pub text: &'a [u8],
}

/// A function's name, as a row of the aliases. It identifies a function only together with a file
/// and an object.
#[derive(Clone, Copy)]
pub struct FunctionName(usize);

/// What a function is named as. The last name without an alias of each is kept in one of the first rows.
#[derive(Clone, Copy)]
pub enum Role {
    Caller,
    Callee,
    JumpTarget,
}

/// What a function alias, such as the `(12)` of `fn=(12) main`, stands for.
#[derive(Default)]
enum Alias {
    #[default]
    Undefined,
    Unused(Box<[u8]>),
    /// The function, and the packed file and object that it was last used with.
    Used(Level, u64),
}

/// Resolves the names and aliases of functions, files and objects.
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

impl Default for Names {
    fn default() -> Self {
        let (functions, files, objects, namesakes) = Default::default();
        let mut aliases = ById::default();
        aliases.rows.resize_with(Role::JumpTarget as usize + 1, Alias::default);
        Self {
            functions,
            files,
            objects,
            aliases,
            namesakes,
            any_nested: false,
            any_level_unread: false,
        }
    }
}

impl Names {
    /// Resolves a file's path or alias. Returns `None` for `???` and for an undefined alias, which
    /// old versions sometimes wrote.
    #[inline(always)]
    pub fn file(&mut self, name: Name) -> Result<Option<PlaceId>, Limit> {
        resolve(&mut self.files, name, |path| self.functions.place(path))
    }

    /// Resolves an object's path or alias, in the same way as [`Names::file`].
    #[inline(always)]
    pub fn object(&mut self, name: Name) -> Result<Option<ModuleId>, Limit> {
        resolve(&mut self.objects, name, |path| self.functions.module(path))
    }

    /// Brings the rows of these aliases into the cache. They lie far apart, and a processor can wait for
    /// many at once only in a loop as short as this.
    #[inline(never)]
    pub fn preload(&self, aliases: &[u64]) {
        // A row can lie across two lines of the cache, so all of it is read.
        let content = |&alias: &u64| match self.aliases.get(alias) {
            Some(&Alias::Used(level, place)) => place ^ u64::from(level.function.0),
            _ => 0,
        };
        std::hint::black_box(aliases.iter().map(content).fold(0, std::ops::BitXor::bitxor));
    }

    /// Reads a function's name, and records any alias that it defines. `None` for an undefined
    /// alias.
    #[inline(always)]
    pub fn function_name(&mut self, name: Name, role: Role) -> Result<Option<FunctionName>, Limit> {
        if let Name { alias: Some(alias), text: [] } = name {
            return Ok(self.aliases.position(alias).map(FunctionName));
        }
        let row = match name.alias {
            Some(alias) => self.aliases.place(alias)?,
            None => role as usize,
        };
        self.aliases.rows[row] = Alias::Unused(name.text.into());
        Ok(Some(FunctionName(row)))
    }

    /// The function that `name` refers to in `place`.
    #[inline(always)]
    pub fn function(
        &mut self,
        FunctionName(alias): FunctionName,
        place: Place,
    ) -> Result<Level, Limit> {
        match self.aliases.rows[alias] {
            Alias::Used(level, last_place) if last_place == place.file_and_module() => Ok(level),
            _ => self.function_in_new_place(alias, place),
        }
    }

    #[inline(never)]
    fn function_in_new_place(&mut self, alias: usize, place: Place) -> Result<Level, Limit> {
        let level = match mem::take(&mut self.aliases.rows[alias]) {
            Alias::Used(level, _) => {
                Level { function: self.namesake(level.function, place)?, ..level }
            }
            Alias::Unused(name) => self.level(&name, place)?,
            Alias::Undefined => self.level(b"???", place)?,
        };
        self.aliases.rows[alias] = Alias::Used(level, place.file_and_module());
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

/// The file or object that `name` stands for.
#[inline(always)]
fn resolve<Id: Copy>(
    aliases: &mut ById<Option<Id>>,
    name: Name,
    intern: impl FnOnce(&[u8]) -> Result<Option<Id>, Limit>,
) -> Result<Option<Id>, Limit> {
    let Name { alias, text } = name;
    if let (Some(alias), []) = (alias, text) {
        return Ok(aliases.get(alias).copied().flatten());
    }
    let place = if text == b"???" { None } else { intern(text)? };
    if let Some(alias) = alias {
        *aliases.row(alias)? = place;
    }
    Ok(place)
}
