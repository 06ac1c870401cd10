//! One ELF or PE file, and the code in it.

use std::ops::Range;

use object::{
    Architecture, Object, ObjectKind, ObjectSection, ObjectSegment, SectionFlags, elf, pe,
};

use crate::layout::Layout;
use crate::magic::{hexadecimal, is_mach_o};
use crate::{Error, Fault};

/// A whole file.
#[derive(Clone, Copy)]
pub struct File<'a> {
    /// What messages call it.
    pub name: &'a str,
    /// Its content.
    pub bytes: &'a [u8],
}

/// A section of instructions.
pub struct CodeSection<'a> {
    /// Such as `.text`.
    pub name: &'a [u8],
    /// Its addresses.
    pub range: Range<u64>,
    /// Its instructions. They are empty in a separate debug file.
    pub bytes: &'a [u8],
}

/// An executable or a separate debug file.
pub struct Image<'a> {
    /// What messages call the file.
    pub name: &'a str,
    pub(crate) object: object::File<'a>,
    /// The sections of code, in address order and without overlaps.
    pub code: Vec<CodeSection<'a>>,
}

impl<'a> Image<'a> {
    /// Reads the headers of a file.
    pub fn open(file: File<'a>) -> Result<Self, Error> {
        if is_mach_o(file.bytes) {
            return Err(Fault::MachO.of(file.name));
        }
        let unreadable = |error: object::Error| Fault::Unreadable(error.to_string()).of(file.name);
        let object = object::File::parse(file.bytes).map_err(unreadable)?;
        if matches!(object.kind(), ObjectKind::Relocatable | ObjectKind::Core) {
            return Err(Fault::NotLinked.of(file.name));
        }
        let mut code = Vec::new();
        for section in object.sections().filter(is_code) {
            code.push(CodeSection {
                name: section.name_bytes().unwrap_or_default(),
                range: section.address()..section.address().saturating_add(section.size()),
                bytes: section.data().map_err(unreadable)?,
            });
        }
        code.retain(|section| !section.range.is_empty());
        code.sort_by_key(|section| section.range.start);
        // Keep only the first of overlapping sections (overlays), because a sample cannot say which
        // one was loaded.
        code.dedup_by(|next, kept| next.range.start < kept.range.end);
        Ok(Self { name: file.name, object, code })
    }

    /// How the program stores numbers.
    pub fn layout(&self) -> Layout {
        let word = if self.object.is_64() { 8 } else { 4 };
        Layout { word, big_endian: !self.object.is_little_endian() }
    }

    /// Whether this is a PE file.
    pub fn is_windows(&self) -> bool {
        self.object.format() == object::BinaryFormat::Pe
    }

    /// The address at which the program starts.
    pub fn entry(&self) -> u64 {
        self.object.entry()
    }

    /// Whether the program always runs at the addresses that it was linked for.
    pub fn is_fixed(&self) -> bool {
        !self.is_windows() && self.object.kind() == ObjectKind::Executable
    }

    /// A mask that clears the bit of an address that selects Thumb or microMIPS instructions.
    pub fn instruction_mask(&self) -> u64 {
        if matches!(self.object.architecture(), Architecture::Arm | Architecture::Mips) {
            !1
        } else {
            !0
        }
    }

    /// Whether it has the bytes of its code, which a separate debug file has not.
    pub fn has_instructions(&self) -> bool {
        self.code.iter().any(|section| !section.bytes.is_empty())
    }

    /// From the first address of code to the last.
    pub fn code_range(&self) -> Range<u64> {
        let ends = self.code.first().zip(self.code.last());
        ends.map_or(0..0, |(first, last)| first.range.start..last.range.end)
    }

    /// The section of code that holds `address`.
    pub fn section_at(&self, address: u64) -> Option<&CodeSection<'a>> {
        let index = self.code.partition_point(|section| section.range.end <= address);
        self.code.get(index).filter(|section| section.range.contains(&address))
    }

    /// The bytes of code that end at `address`, back to the start of their section.
    pub fn code_before(&self, address: u64) -> Option<&'a [u8]> {
        let section = self.section_at(address.checked_sub(1)?)?;
        section.bytes.get(..usize::try_from(address - section.range.start).ok()?)
    }

    /// The bytes of code in `range`, as far as they lie in one section.
    pub fn code_in(&self, range: &Range<u64>) -> Option<&'a [u8]> {
        let section = self.section_at(range.start)?;
        let offset = |address: u64| {
            usize::try_from(address.min(section.range.end) - section.range.start).ok()
        };
        section.bytes.get(offset(range.start)?..offset(range.end)?)
    }

    /// The parts of the file that are loaded and hold code: the offsets of each, and its address. The
    /// offsets in a separate debug file are not those of its executable.
    pub fn code_segments(&self) -> Vec<(Range<u64>, u64)> {
        let has_code = |start: u64, size: u64| {
            self.code.iter().any(|section| section.range.start.wrapping_sub(start) < size)
        };
        let segments =
            self.object.segments().filter(|segment| has_code(segment.address(), segment.size()));
        let placed = |segment: object::Segment| {
            let (offset, _) = segment.file_range();
            (offset..offset.saturating_add(segment.size()), segment.address())
        };
        segments.map(placed).collect()
    }

    /// Its build ID in hexadecimal.
    pub fn build_id(&self) -> Option<String> {
        self.object.build_id().ok()?.map(hexadecimal)
    }

    /// The name that it gives for its separate debug file.
    pub fn debug_link(&self) -> Option<String> {
        self.object
            .gnu_debuglink()
            .ok()?
            .map(|(name, _)| String::from_utf8_lossy(name).into_owned())
    }

    /// Whether it has source lines.
    pub fn has_debug_info(&self) -> bool {
        self.object.has_debug_symbols()
    }

    /// What shows that `other` comes from another build, if anything does.
    pub fn differs_from(&self, other: &Self) -> Option<String> {
        if let (Some(own), Some(others)) = (self.build_id(), other.build_id()) {
            return (own != others).then(|| format!("its build ID is {own}, not {others}"));
        }
        let (own, others) = (self.code_range(), other.code_range());
        (own != others).then(|| format!("its code lies at {own:#x?}, not {others:#x?}"))
    }
}

/// Whether a section holds code. This tests the flags, which a separate debug file keeps even
/// though it drops the bytes.
fn is_code(section: &object::Section) -> bool {
    match section.flags() {
        SectionFlags::Elf { sh_flags, .. } => sh_flags.contains(elf::SHF_EXECINSTR),
        SectionFlags::Coff { characteristics } => {
            characteristics.contains(pe::IMAGE_SCN_MEM_EXECUTE)
        }
        _ => false,
    }
}
