//! The modules of a recording, and the files that name their addresses. A file is opened only when it is
//! needed, and used only if it is the build that was recorded.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;

use callsight_binary::{Fault, File, Image, Linked, Naming, Program, UnwindTables};
use callsight_profile::{Problem, Profile};
use hashbrown::HashMap;
use typed_arena::Arena;

use super::Recording;
use super::files::{Age, Bytes, Candidate, Files, Need, Rejection, Wanted};
use super::header::Header;
use super::symbol_list::SymbolList;
use crate::gmon::Options;

pub const KERNEL: &str = "[kernel.kallsyms]";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    /// Memory that a program has written code to.
    Jit,
    /// The kernel, or one of its modules.
    Kernel,
}

pub struct Module<'a> {
    pub path: String,
    pub kind: Kind,
    /// The build ID that its mapping gives. Most are in the header instead.
    build_id: Option<String>,
    pub inode: Option<u64>,
    /// The offset in its file at which its code was mapped.
    pub code_offset: u64,
    binary: OnceCell<Option<Binary<'a>>>,
}

/// A module's executable, its debug file, or both.
pub struct Binary<'a> {
    pub program: Program<'a>,
    pub unwind_tables: OnceCell<Option<UnwindTables<'a>>>,
    /// Whether it is known to be the build that was recorded.
    pub is_checked: bool,
    /// Ranges of the module's offsets, each with the address that it starts at in the program.
    segments: Vec<(Range<u64>, u64)>,
}

impl Binary<'_> {
    #[inline]
    pub fn address_of(&self, offset: u64) -> Option<u64> {
        let (offsets, address) =
            self.segments.iter().find(|(offsets, _)| offsets.contains(&offset))?;
        Some(address.wrapping_add(offset - offsets.start))
    }
}

/// What became of the files that were tried.
#[derive(Default)]
pub struct Outcome {
    pub used: Vec<usize>,
    pub rejected: Vec<Rejection>,
    /// A message for each module that has no names, because the file for it was not fit to use.
    pub problems: Vec<String>,
}

pub struct Modules<'a> {
    pub all: Vec<Module<'a>>,
    positions: HashMap<(String, Option<String>), u32>,
    /// A symbol of the kernel, and the address that it had during the recording.
    pub kernel_landmark: Option<(String, u64)>,
    pub options: Options,
    pub outcome: RefCell<Outcome>,
    files: &'a dyn Files,
    contents: &'a Arena<(String, Bytes)>,
}

impl<'a> Modules<'a> {
    pub fn new(
        files: &'a dyn Files,
        contents: &'a Arena<(String, Bytes)>,
        options: Options,
    ) -> Self {
        let (all, positions, kernel_landmark, outcome) = Default::default();
        Self { all, positions, kernel_landmark, options, outcome, files, contents }
    }

    /// The profile, with what became of the files that were tried for it.
    pub fn into_recording(self, mut profile: Profile) -> Recording {
        let Outcome { used, rejected, problems } = self.outcome.into_inner();
        profile.problems.splice(0..0, problems.into_iter().map(Problem::Missing));
        Recording { profile, used, rejected }
    }

    /// Finds or adds a module, and returns its position.
    pub fn position(&mut self, path: String, build_id: Option<String>, kind: Kind) -> u32 {
        *self.positions.entry((path, build_id)).or_insert_with_key(|(path, build_id)| {
            self.all.push(Module {
                path: path.clone(),
                kind,
                build_id: build_id.clone(),
                inode: None,
                code_offset: 0,
                binary: OnceCell::new(),
            });
            self.all.len() as u32 - 1
        })
    }

    pub fn wanted<'b>(&'b self, position: u32, need: Need<'b>, header: &'b Header) -> Wanted<'b> {
        let Module { path, build_id, inode, .. } = &self.all[position as usize];
        let build_id = build_id.as_ref().or_else(|| header.build_ids.get(path));
        Wanted {
            need,
            path: path.trim_end_matches(" (deleted)"),
            build_id: build_id.map(String::as_str),
            inode: *inode,
        }
    }

    /// The binary of a module, if that can be found.
    #[inline]
    pub fn binary(&self, position: u32, header: &Header) -> Option<&Binary<'a>> {
        self.all[position as usize]
            .binary
            .get_or_init(|| self.open_binary(position, header))
            .as_ref()
    }

    fn open_binary(&self, position: u32, header: &Header) -> Option<Binary<'a>> {
        let module = &self.all[position as usize];
        let need = match module.kind {
            Kind::File => Need::Binary,
            Kind::Kernel if module.path == KERNEL => Need::Vmlinux(&header.kernel_release),
            _ => return None,
        };
        let wanted = self.wanted(position, need, header);
        let (image, found) = self.first_image(&wanted)?;
        // The recording may have no build ID, and the debug file must then match the binary.
        let (build_id, link) = (image.build_id(), image.debug_link());
        let debug_file = Wanted {
            need: Need::DebugFile(link.as_deref()),
            build_id: build_id.as_deref(),
            ..wanted
        };
        let mut candidates = debug_file
            .candidates(self.files)
            .filter(|file| file.name != found.name && !image.has_debug_info());
        let debug_image = candidates.find_map(|file| {
            let other = self
                .image(&file)
                .ok()
                .filter(|other| other.has_debug_info() && other.differs_from(&image).is_none())?;
            self.outcome.borrow_mut().used.extend(file.given);
            Some(other)
        });
        let program = Program::of(
            image,
            Vec::from_iter(debug_image),
            |name| name == b"_text" || name == b"_stext",
            Naming::Perf,
        );
        let mut segments = program.image.code_segments();
        if module.kind == Kind::Kernel {
            let (name, address) = self.kernel_landmark.as_ref()?;
            let Linked::At(linked) = program.landmark(name)? else { return None };
            segments = vec![(*address..u64::MAX, linked)];
        } else if !program.image.has_instructions() {
            const PAGE: u64 = 4096;
            segments = vec![(module.code_offset..u64::MAX, segments.first()?.1 / PAGE * PAGE)];
        }
        let is_checked = wanted.build_id.is_some() || found.age == Age::Unchanged;
        Some(Binary { program, unwind_tables: OnceCell::new(), is_checked, segments })
    }

    /// The first file that is the wanted build and has its instructions or, if none has, its debug file.
    fn first_image(&self, wanted: &Wanted) -> Option<(Image<'a>, Candidate)> {
        let (mut best, mut fault) = (None, None);
        for file in wanted.candidates(self.files) {
            let image = self.image(&file).map_err(|message| (message, true));
            match image.and_then(|image| {
                mismatch(wanted, &image, &file).map_or(Ok(image), |message| Err((message, false)))
            }) {
                Ok(image) if image.has_instructions() => {
                    best = Some((image, file));
                    break;
                }
                Ok(image) => _ = best.get_or_insert((image, file)),
                Err((message, is_damaged)) => {
                    let rejection = file.given.map(|given| Rejection {
                        given,
                        is_damaged,
                        message: message.clone(),
                    });
                    self.outcome.borrow_mut().rejected.extend(rejection);
                    fault.get_or_insert(message);
                }
            }
        }
        let mut outcome = self.outcome.borrow_mut();
        match &best {
            Some((_, file)) => outcome.used.extend(file.given),
            None => outcome.problems.extend(fault),
        }
        best
    }

    fn content(&self, file: &Candidate) -> Result<File<'a>, String> {
        let bytes = self.files.read(file).map_err(|error| {
            format!("{} could not be read: {error}. If it has changed, open it again.", file.name)
        })?;
        let (name, bytes) = &*self.contents.alloc((file.name.clone(), bytes));
        Ok(File { name, bytes: (**bytes).as_ref() })
    }

    fn image(&self, file: &Candidate) -> Result<Image<'a>, String> {
        Image::open(self.content(file)?).map_err(|error| {
            let how = if let Fault::Unreadable(how) = error.fault {
                how
            } else {
                "it is no Linux executable or library".to_owned()
            };
            format!(
                "{} is cut off or damaged ({how}), so it gives no names. Copy or build it again.",
                file.name
            )
        })
    }

    /// The first list of symbols that is not empty, and the file that it is from.
    pub fn symbol_list(&self, wanted: &Wanted) -> Option<(SymbolList<'a>, Candidate)> {
        let parse =
            if wanted.need == Need::Kallsyms { SymbolList::of_kernel } else { SymbolList::of_jit };
        wanted.candidates(self.files).find_map(|file| {
            let mut outcome = self.outcome.borrow_mut();
            let advice = if wanted.need == Need::Kallsyms {
                " Only root may see those of the kernel: sudo cat /proc/kallsyms > kallsyms."
            } else {
                ""
            };
            let list = self.content(&file).and_then(|content| {
                Some(parse(content.bytes))
                    .filter(|list| !list.is_empty())
                    .ok_or_else(|| format!("{} gives no addresses.{advice}", file.name))
            });
            match &list {
                Ok(_) => outcome.used.extend(file.given),
                Err(message) => outcome.rejected.extend(file.given.map(|given| Rejection {
                    given,
                    is_damaged: true,
                    message: message.clone(),
                })),
            }
            Some((list.ok()?, file))
        })
    }
}

/// A message that says why a file is not the build that was recorded, if it is not.
fn mismatch(wanted: &Wanted, image: &Image, file: &Candidate) -> Option<String> {
    let short = |id: &str| id.chars().take(12).collect::<String>();
    let evidence = match (wanted.build_id, image.build_id()) {
        (Some(_), Some(own)) if wanted.is_build(&own) => return None,
        (Some(recorded), Some(own)) => {
            format!("its build ID is {}, not {}", short(&own), short(recorded))
        }
        (Some(recorded), None) => {
            format!("it has no build ID, and the recorded one is {}", short(recorded))
        }
        (None, _) if file.age == Age::Newer => "it was written after the recording".to_owned(),
        (None, _) => return None,
    };
    Some(format!(
        "{} is not the build that was recorded, and has probably been rebuilt: {evidence}. Its functions are shown \
         without names. Open the build that ran, or record again.",
        file.name
    ))
}
