//! Reads a symbol table.

use bstr::ByteSlice;
use hashbrown::HashMap;
use object::{Architecture, Object, ObjectSection, ObjectSymbol, SymbolIterator, SymbolKind};

use crate::image::Image;

/// What a symbol stands for. If several share an address, the kind listed first here is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A function.
    Function,
    /// A jump to the function of this name, usually in a shared library.
    Stub,
    /// An assembler label with no type.
    Label,
    /// The part of a section of stubs that is in no named stub.
    StubSection,
    /// Addresses that no symbol covers.
    Gap,
}

/// A name for some code.
#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    /// The name as the symbol table spells it.
    pub name: &'a [u8],
    /// What it stands for.
    pub kind: Kind,
    /// Where its code starts.
    pub address: u64,
    /// Its size in bytes, or 0 if that is not stated.
    pub size: u64,
    /// Whether another definition may replace it.
    pub is_weak: bool,
    /// The object file that a local symbol comes from; `None` for a global one.
    pub unit: Option<Unit<'a>>,
}

/// One object file of the program.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unit<'a> {
    /// Tells object files of one name apart.
    pub number: usize,
    /// Its source file without the folder; may be empty.
    pub file: &'a [u8],
}

impl<'a> Symbol<'a> {
    pub(crate) fn new(name: &'a [u8], kind: Kind, address: u64) -> Self {
        Self { name, kind, address, size: 0, is_weak: false, unit: None }
    }
}

/// Whether the program defines a symbol or imports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Linked {
    /// It defines the name at this address.
    At(u64),
    /// It takes the name from a shared library.
    Imported,
}

/// What a symbol table says.
#[derive(Default)]
pub struct Symbols<'a> {
    /// The names of code, in table order.
    pub code: Vec<Symbol<'a>>,
    /// The names that `wanted` picked.
    pub landmarks: HashMap<&'a [u8], Linked>,
}

impl<'a> Symbols<'a> {
    /// Reads a table of the executable `image`, or of its debug file.
    pub fn read(
        table: SymbolIterator<'a, '_>,
        image: &Image<'a>,
        wanted: impl Fn(&[u8]) -> bool,
    ) -> Self {
        let architecture = image.object.architecture();
        let has_prefix = image.is_windows() && architecture == Architecture::I386;
        let descriptors = Descriptors::of(image);
        let mut symbols = Self::default();
        let mut unit = Unit::default();
        for entry in table {
            let Ok(mut name) = entry.name_bytes() else { continue };
            let kind = match entry.kind() {
                SymbolKind::File => {
                    // In a linked PE file, a file record does not reliably own the symbols after
                    // it.
                    let file = if image.is_windows() { &[] } else { name };
                    unit = Unit { number: unit.number + 1, file };
                    continue;
                }
                SymbolKind::Text => Kind::Function,
                SymbolKind::Section | SymbolKind::Tls => continue,
                _ => Kind::Label,
            };
            if has_prefix {
                name = name.strip_prefix(b"_").unwrap_or(name);
            }
            if entry.is_undefined() {
                // A weak reference does not show that anything uses the name.
                if !entry.is_weak() && wanted(unversioned(name)) {
                    symbols.landmarks.insert(unversioned(name), Linked::Imported);
                }
                continue;
            }
            let mut address = entry.address();
            if kind == Kind::Function {
                address = descriptors.entry_point(address) & image.instruction_mask();
            }
            if wanted(name) {
                symbols.landmarks.insert(name, Linked::At(address));
            }
            // COFF reports any symbol not marked as a function as data, even if it is code.
            let is_data = entry.kind() == SymbolKind::Data && !image.is_windows();
            let is_marker = kind == Kind::Label && matches!(name, [b'$' | b'.', ..]);
            let is_placed = entry.section_index().is_some() && image.section_at(address).is_some();
            if is_placed && !is_data && !is_marker && !name.is_empty() {
                let (name, kind) = powerpc_stub(name).map_or((name, kind), |to| (to, Kind::Stub));
                let unit = entry.is_local().then_some(unit);
                symbols.code.push(Symbol {
                    name,
                    kind,
                    address,
                    size: entry.size(),
                    is_weak: entry.is_weak(),
                    unit,
                });
            }
        }
        symbols
    }
}

/// Removes a symbol's version: `puts@GLIBC_2.2.5` becomes `puts`.
fn unversioned(name: &[u8]) -> &[u8] {
    name.split_once_str("@").map_or(name, |(plain, _)| plain)
}

/// The function that a PowerPC stub calls: `puts` for `00000000.plt_pic32.puts@@GLIBC_2.0`.
fn powerpc_stub(name: &[u8]) -> Option<&[u8]> {
    let rest = name.get(8..)?.strip_prefix(b".plt_")?;
    Some(unversioned(rest.split_once_str(".")?.1))
}

/// The function descriptors (`.opd`) of big-endian 64-bit PowerPC. There, a function's symbol
/// points to a descriptor, which holds the address of its code.
struct Descriptors<'a> {
    address: u64,
    bytes: &'a [u8],
}

impl<'a> Descriptors<'a> {
    fn of(image: &Image<'a>) -> Self {
        let is_used = image.object.architecture() == Architecture::PowerPc64;
        let section = image.object.section_by_name(".opd").filter(|_| is_used);
        section.map_or(Self { address: 0, bytes: &[] }, |section| Self {
            address: section.address(),
            bytes: section.data().unwrap_or_default(),
        })
    }

    fn entry_point(&self, address: u64) -> u64 {
        let stored = || {
            let offset = usize::try_from(address.checked_sub(self.address)?).ok()?;
            self.bytes.get(offset..)?.first_chunk().copied()
        };
        stored().map_or(address, u64::from_be_bytes)
    }
}
