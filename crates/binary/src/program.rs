//! An executable and its debug file, taken as one.

use object::Object;

use crate::File;
use crate::image::Image;
use crate::spans::{Naming, Spans};
use crate::stubs::{self, Slots};
use crate::symbols::{Kind, Linked, Symbols};
use crate::{Error, Fault};

/// A program's code and symbols.
pub struct Program<'a> {
    /// The executable's name.
    pub name: &'a str,
    /// The file with the instructions, if any has them.
    pub image: Image<'a>,
    others: Vec<Image<'a>>,
    /// The function that each address lies in.
    pub spans: Spans<'a>,
    /// The library function whose address the loader puts in each global offset table slot.
    pub slots: Slots<'a>,
    /// The symbols that `is_landmark` picked in [`Program::open`], and how each is linked.
    pub landmarks: hashbrown::HashMap<&'a [u8], Linked>,
    /// Whether its table of symbols was removed.
    pub is_stripped: bool,
}

impl<'a> Program<'a> {
    /// Opens an executable, its debug file, or both in any order. `is_landmark` picks the symbols
    /// that can later be looked up with [`Program::landmark`].
    pub fn open(
        first: File<'a>,
        more: &[File<'a>],
        is_landmark: fn(&[u8]) -> bool,
    ) -> Result<Self, Error> {
        let mut image = Image::open(first)?;
        let mut others = Vec::new();
        for file in more {
            let mut other = Image::open(*file)?;
            if !image.has_instructions() {
                std::mem::swap(&mut image, &mut other);
            }
            if let Some(evidence) = other.differs_from(&image) {
                let cause = Fault::OtherBuild { other: image.name.to_owned(), evidence };
                return Err(cause.of(other.name));
            }
            others.push(other);
        }
        let program = Self::of(image, others, is_landmark, Naming::Familiar);
        if (0..program.spans.count())
            .all(|span| !matches!(program.spans.symbol(span).kind, Kind::Function | Kind::Label))
        {
            return Err(Fault::Stripped { debug_file: program.image.debug_link() }.of(program.name));
        }
        Ok(program)
    }

    /// Joins files of one build, which may have no symbols. `image` has the instructions, if any does.
    pub fn of(
        image: Image<'a>,
        others: Vec<Image<'a>>,
        is_landmark: fn(&[u8]) -> bool,
        naming: Naming,
    ) -> Self {
        let tables = others
            .iter()
            .chain([&image])
            .map(|with| Symbols::read(with.object.symbols(), &image, is_landmark));
        let Symbols { mut code, landmarks } =
            tables.max_by_key(|table| table.code.len()).unwrap_or_default();
        let is_stripped = code.is_empty();
        if is_stripped && naming == Naming::Perf {
            code = Symbols::read(image.object.dynamic_symbols(), &image, is_landmark).code;
        }
        let slots = stubs::slots(&image, &code);
        code.extend(stubs::stubs(&image, &slots));
        let spans = Spans::new(code, &image, naming);
        Self { name: image.name, image, others, spans, slots, landmarks, is_stripped }
    }

    /// The file that has debug information, if any has.
    pub fn debug_image(&self) -> Option<&Image<'a>> {
        self.others.iter().chain([&self.image]).find(|image| image.has_debug_info())
    }

    /// How the program defines or imports `name`, if it does and `is_landmark` picked that name.
    pub fn landmark(&self, name: &str) -> Option<Linked> {
        self.landmarks.get(name.as_bytes()).copied()
    }
}
