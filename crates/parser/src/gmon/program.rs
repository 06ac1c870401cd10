//! An executable and its debug file, taken as one.

use object::Object;

use super::File;
use super::image::Image;
use super::refusal::{Cause, Refusal};
use super::spans::Spans;
use super::stubs::{self, Slots};
use super::symbols::{Kind, Linked, Symbols};
use super::{matching, threads};

/// All that is known of the program before any gmon file is read.
pub struct Program<'a> {
    /// The executable's name.
    pub name: &'a str,
    /// The file with the instructions, if any has them.
    pub image: Image<'a>,
    others: Vec<Image<'a>>,
    pub spans: Spans<'a>,
    pub slots: Slots<'a>,
    pub landmarks: hashbrown::HashMap<&'a [u8], Linked>,
}

impl<'a> Program<'a> {
    pub fn open(first: File<'a>, more: &[File<'a>]) -> Result<Self, Refusal> {
        let mut image = Image::open(first)?;
        let mut others = Vec::new();
        for file in more {
            let mut other = Image::open(*file)?;
            if !image.has_instructions() {
                std::mem::swap(&mut image, &mut other);
            }
            if let Some(evidence) = other.differs_from(&image) {
                let cause = Cause::OtherBuild { other: image.name.to_owned(), evidence };
                return Err(cause.of(other.name));
            }
            others.push(other);
        }
        let is_landmark = |name: &[u8]| matching::is_landmark(name) || threads::is_starter(name);
        let tables =
            others.iter().chain([&image]).map(|with| Symbols::read(with, &image, is_landmark));
        let Symbols { mut code, landmarks } =
            tables.max_by_key(|table| table.code.len()).unwrap_or_default();
        if code.iter().all(|symbol| symbol.kind == Kind::Stub) {
            let link = image.object.gnu_debuglink().ok().flatten();
            let debug_file = link.map(|(name, _)| String::from_utf8_lossy(name).into_owned());
            return Err(Cause::Stripped { debug_file }.of(image.name));
        }
        let slots = stubs::slots(&image, &code);
        code.extend(stubs::stubs(&image, &slots));
        let spans = Spans::new(code, &image);
        Ok(Self { name: image.name, image, others, spans, slots, landmarks })
    }

    /// The file that has debug information, if any has.
    pub fn debug_image(&self) -> Option<&Image<'a>> {
        self.others.iter().chain([&self.image]).find(|image| image.object.has_debug_symbols())
    }

    /// How the program has a name that `matching` or `threads` asked for.
    pub fn landmark(&self, name: &str) -> Option<Linked> {
        self.landmarks.get(name.as_bytes()).copied()
    }
}
