//! Finds source lines and inlined functions in DWARF debug information.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashSet;
use std::ops::Range;

use addr2line::gimli::{
    self, DwarfSections, EndianSlice, Relocate, RelocateReader, RunTimeEndian, SectionId,
};
use addr2line::{Context, Location};
use object::{CompressedData, Object, ObjectSection};

use crate::{Image, Kind, Program};

/// The highest believable compression ratio. A section that claims more is treated as damaged.
const MOST_COMPRESSION: u64 = 1024;

type Slice<'a> = RelocateReader<EndianSlice<'a, RunTimeEndian>, Zero>;

/// The debug sections that lines need, unpacked.
pub struct DebugSections<'a> {
    sections: DwarfSections<(SectionId, Cow<'a, [u8]>)>,
    endian: RunTimeEndian,
}

impl<'a> DebugSections<'a> {
    /// Loads and decompresses the sections. Returns `None` if one is damaged.
    pub fn load(image: &Image<'a>) -> Option<Self> {
        let load = |id: SectionId| {
            let is_needed = !matches!(
                id,
                SectionId::DebugLoc
                    | SectionId::DebugLocLists
                    | SectionId::DebugMacinfo
                    | SectionId::DebugMacro
                    | SectionId::DebugTypes
            );
            let bytes = match image.object.section_by_name(id.name()).filter(|_| is_needed) {
                Some(section) => section.compressed_data().ok().and_then(unpack).ok_or(())?,
                None => Cow::default(),
            };
            Ok::<_, ()>((id, bytes))
        };
        let big = image.layout().big_endian;
        let endian = if big { RunTimeEndian::Big } else { RunTimeEndian::Little };
        Some(Self { sections: DwarfSections::load(load).ok()?, endian })
    }

    /// Prepares the sections for look-ups. `None` if the list of compilation units is damaged.
    pub fn parse(&self, program: &Program) -> Option<DebugInfo<'_>> {
        let has_function_at_zero = program.spans.symbol(0).kind == Kind::Function;
        let dwarf = self.sections.borrow(|(id, bytes)| {
            // Leave address 0 alone in these two, where it can be a base address or end a list.
            let is_needed = matches!(id, SectionId::DebugInfo | SectionId::DebugRanges);
            let zero = Zero { is_dropped_code: !is_needed && !has_function_at_zero };
            RelocateReader::new(EndianSlice::new(bytes, self.endian), zero)
        });
        Some(DebugInfo(Context::from_dwarf(dwarf).ok()?, RefCell::default()))
    }
}

/// Decides whether address 0 in a section means discarded code. Linkers move the debug information
/// of a discarded function to address 0, where it can overlap real code.
#[derive(Clone, Copy, Debug)]
struct Zero {
    is_dropped_code: bool,
}

impl Relocate for Zero {
    fn relocate_address(&self, _: usize, address: u64) -> gimli::Result<u64> {
        // DWARF marks discarded code with an address of all ones.
        Ok(if address == 0 && self.is_dropped_code { u64::MAX } else { address })
    }

    fn relocate_offset(&self, _: usize, offset: usize) -> gimli::Result<usize> {
        Ok(offset)
    }
}

pub(crate) fn unpack(section: CompressedData<'_>) -> Option<Cow<'_, [u8]>> {
    let is_credible = section.uncompressed_size / MOST_COMPRESSION <= section.data.len() as u64;
    is_credible.then(|| section.decompress().ok())?
}

/// Instructions that come from one line.
pub struct LineRun<'a> {
    /// Where the instructions lie.
    pub addresses: Range<u64>,
    /// The path of the source file.
    pub file: &'a str,
    /// The line number, or 0 if it is not known.
    pub line: u32,
}

/// A function and the line that it is at. Inlining puts several at one address.
pub struct SourceFrame<'a> {
    /// The function's symbol or name. It is empty if that is not known.
    pub name: &'a [u8],
    /// The path of the source file, and the line or 0.
    pub line: Option<(&'a str, u32)>,
}

/// Maps addresses to source lines. It parses only the compilation units that are asked about.
pub struct DebugInfo<'a>(Context<Slice<'a>>, ListedUnits);

/// The offsets of the units whose checksums have been given out.
type ListedUnits = RefCell<HashSet<usize>>;

impl DebugInfo<'_> {
    /// The lines that `addresses` come from. Addresses of no known line are left out.
    pub fn runs(&self, addresses: &Range<u64>) -> gimli::Result<Vec<LineRun<'_>>> {
        let mut runs = Vec::new();
        let mut next = addresses.start;
        for (start, length, location) in self.0.find_location_range(next, addresses.end)? {
            let (start, end) = (start.max(next), start.saturating_add(length).min(addresses.end));
            // Skip addresses already covered: a merged function is described by every compilation
            // unit that had a copy of it.
            if let (Location { file: Some(file), line, .. }, true) = (location, start < end) {
                runs.push(LineRun { addresses: start..end, file, line: line.unwrap_or(0) });
                next = end;
            }
        }
        Ok(runs)
    }

    /// The path and the MD5 sum of each source file of the compilation unit at `address`. Each unit's are given
    /// only once. Clang writes them, and GCC does not.
    pub fn new_checksums(&self, address: u64) -> Vec<(String, [u8; 16])> {
        let Some(unit) = self.0.find_dwarf_and_unit(address).skip_all_loads() else {
            return Vec::new();
        };
        let Some(header) = unit.line_program.as_ref().map(|program| program.header()) else {
            return Vec::new();
        };
        if !header.file_has_md5() || !self.1.borrow_mut().insert(header.offset().0) {
            return Vec::new();
        }
        let checksum = |file: &gimli::FileEntry<_>| {
            let folder = file.directory(header).filter(|_| file.directory_index() != 0);
            let parts = folder
                .into_iter()
                .chain([file.path_name()])
                .filter_map(|part| unit.attr_string(part).ok());
            let path =
                unit.comp_dir.iter().cloned().chain(parts).fold(String::new(), |path, part| {
                    joined(path, &String::from_utf8_lossy(part.inner().slice()))
                });
            (path, *file.md5())
        };
        header.file_names().iter().filter(|file| *file.md5() != [0; 16]).map(checksum).collect()
    }

    /// The file of the function that starts at `address`, even if it starts with inlined code.
    pub fn file(&self, address: u64) -> gimli::Result<Option<&str>> {
        Ok(self.frames(address)?.pop().and_then(|outermost| Some(outermost.line?.0)))
    }

    /// The functions at `address`, innermost first. All but the last were inlined.
    pub fn frames(&self, address: u64) -> gimli::Result<Vec<SourceFrame<'_>>> {
        let mut found = self.0.find_frames(address).skip_all_loads()?;
        let mut frames = Vec::new();
        while let Some(frame) = found.next()? {
            frames.push(SourceFrame {
                name: frame.function.map_or(&[], |function| function.name.inner().slice()),
                line: frame.location.and_then(|at| Some((at.file?, at.line.unwrap_or(0)))),
            });
        }
        Ok(frames)
    }
}

/// Appends to a path, with the result that look-ups of lines give.
fn joined(path: String, part: &str) -> String {
    let is_windows = |path: &str| path.starts_with('\\') || path.get(1..3) == Some(":\\");
    let separator = if is_windows(&path) { '\\' } else { '/' };
    match path.is_empty() || part.starts_with('/') || is_windows(part) {
        true => part.to_owned(),
        false => format!("{}{separator}{part}", path.strip_suffix(separator).unwrap_or(&path)),
    }
}
