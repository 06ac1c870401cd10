//! Names the stubs through which a program calls shared libraries (the PLT).

use hashbrown::HashMap;
use object::{Architecture, Object, ObjectSection, ObjectSymbol, ObjectSymbolTable};
use object::{RelocationTarget, SymbolKind};

use crate::calls::{le32, riscv_offset, signed};
use crate::image::{CodeSection, Image};
use crate::symbols::{Kind, Symbol};

/// Maps the address of each global offset table slot to the function that the loader puts there.
pub type Slots<'a> = HashMap<u64, &'a [u8]>;

/// Finds the function of each slot. `symbols` supplies the names of indirect functions (ifuncs),
/// whose implementation is picked at load time.
pub fn slots<'a>(image: &Image<'a>, symbols: &[Symbol<'a>]) -> Slots<'a> {
    let mut slots = Slots::new();
    let table = image.object.dynamic_symbol_table();
    for (slot, relocation) in image.object.dynamic_relocations().into_iter().flatten() {
        if let (RelocationTarget::Symbol(index), Some(table)) = (relocation.target(), &table)
            && let Ok(symbol) = table.symbol_by_index(index)
            && symbol.kind() != SymbolKind::Data
            && let Ok(name) = symbol.name_bytes()
        {
            slots.insert(slot, name);
        }
    }
    let picked = picked_at_load(image);
    if !picked.is_empty() {
        // Of several names, the shortest is the public one.
        let mut names: HashMap<u64, &[u8]> = HashMap::new();
        for symbol in symbols {
            let name = names.entry(symbol.address).or_insert(symbol.name);
            *name = std::cmp::min_by_key(*name, symbol.name, |name| name.len());
        }
        slots.extend(picked.iter().filter_map(|(slot, at)| Some((*slot, *names.get(at)?))));
    }
    slots
}

/// The slot and resolver of each indirect function. A static program has these too, in a table
/// that is not among its dynamic relocations.
fn picked_at_load(image: &Image) -> Vec<(u64, u64)> {
    let layout = image.layout();
    let mut names = [".rela.iplt", ".rela.plt", ".rela.dyn"].into_iter();
    let table = names.find_map(|name| image.object.section_by_name(name)?.data().ok());
    let entries = table.unwrap_or_default().chunks_exact(3 * layout.word);
    let slot_and_addend = |entry| {
        let mut reader = layout.reader(entry);
        let (slot, _info, addend) = (reader.word()?, reader.word()?, reader.word()?);
        (addend != 0).then_some((slot, addend))
    };
    entries.filter_map(slot_and_addend).collect()
}

/// A symbol for each section of stubs, and one for each stub that jumps through a known slot.
pub fn stubs<'a>(image: &Image<'a>, slots: &Slots<'a>) -> Vec<Symbol<'a>> {
    let architecture = image.object.architecture();
    let table = [".got.plt", ".got"].iter().find_map(|name| image.object.section_by_name(name));
    let table = table.map_or(0, |section| section.address());
    let holds_stubs =
        |section: &&CodeSection| section.name.starts_with(b".plt") || section.name == b".iplt";
    let mut symbols = Vec::new();
    for section in image.code.iter().filter(holds_stubs) {
        symbols.push(Symbol::new(section.name, Kind::StubSection, section.range.start));
        for (address, offset) in section.range.clone().zip(0..section.bytes.len()).step_by(4) {
            let slot = slot_of(architecture, &section.bytes[offset..], address, table);
            if let Some(name) = slot.and_then(|slot| slots.get(&slot)) {
                symbols.push(Symbol::new(name, Kind::Stub, address));
            }
        }
    }
    symbols
}

/// The slot that a stub starting with `code` jumps through. `table` is the global offset table.
fn slot_of(architecture: Architecture, code: &[u8], address: u64, table: u64) -> Option<u64> {
    let word = |index: usize| le32(code.get(4 * index..)?);
    match architecture {
        Architecture::X86_64 | Architecture::X86_64_X32 | Architecture::I386 => {
            // A landing pad and a `bnd` prefix may precede the jump.
            let jump = if let [0xf3, 0x0f, 0x1e, _, rest @ ..] = code { rest } else { code };
            let jump = jump.strip_prefix(&[0xf2]).unwrap_or(jump);
            let operand = le32(jump.get(2..)?)?;
            let next = address.wrapping_add((code.len() - jump.len() + 6) as u64);
            match jump {
                _ if !address.is_multiple_of(8) => None,
                [0xff, 0x25, ..] if architecture == Architecture::I386 => Some(operand.into()),
                [0xff, 0x25, ..] => Some(next.wrapping_add(signed(operand, 32))),
                [0xff, 0xa3, ..] => Some(table.wrapping_add(signed(operand, 32))),
                _ => None,
            }
        }
        // add ip, pc, #a; add ip, ip, #b (once or twice); ldr pc, [ip, #c]!
        Architecture::Arm if word(0)? >> 12 == 0xe28fc => {
            let mut slot = (address as u32).wrapping_add(8);
            for instruction in (0..4).map_while(word) {
                if instruction >> 12 == 0xe5bcf {
                    return Some(slot.wrapping_add(instruction & 0xfff).into());
                }
                let constant = (instruction & 0xff).rotate_right(2 * (instruction >> 8 & 0xf));
                slot = slot.wrapping_add(constant);
            }
            None
        }
        // adrp x16, page; ldr x17, [x16, #offset]
        Architecture::Aarch64 if word(0)? & 0x9f00_001f == 0x9000_0010 => {
            let pages = signed((word(0)? >> 5 & 0x7ffff) << 2 | word(0)? >> 29 & 3, 21);
            let offset = u64::from(word(1)? >> 10 & 0xfff) * 8;
            Some((address & !0xfff).wrapping_add(pages << 12).wrapping_add(offset))
        }
        // auipc t3, upper; ld t3, lower(t3)
        Architecture::Riscv32 | Architecture::Riscv64 if word(0)? & 0xfff == 0xe17 => {
            Some(address.wrapping_add(riscv_offset(word(0)?, word(1)?)))
        }
        _ => None,
    }
}
