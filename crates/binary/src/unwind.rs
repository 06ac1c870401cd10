//! Finds the callers of a thread from its registers and a copy of its stack.

use std::borrow::Cow;

use framehop::aarch64::{CacheAarch64, PtrAuthMask, UnwindRegsAarch64, UnwinderAarch64};
use framehop::x86_64::{CacheX86_64, Reg, UnwindRegsX86_64, UnwinderX86_64};
use framehop::{ExplicitModuleSectionInfo, FrameAddress, Module};
use object::{Object, ObjectSection};

use crate::Program;
use crate::dwarf::unpack;

/// What a program says about the frames of its functions, by the addresses that it was linked for.
pub struct UnwindTables<'a>(Module<Cow<'a, [u8]>>);

impl<'a> UnwindTables<'a> {
    /// The tables of a program. `None` if it has only a debug file, which lacks them.
    pub fn of(program: &Program<'a>) -> Option<Self> {
        let object = &program.image.object;
        let section = |name| object.section_by_name(name);
        let range =
            |name| section(name).map(|it| it.address()..it.address().saturating_add(it.size()));
        let data = |name| section(name)?.data().ok().map(Cow::Borrowed);
        // A program that is built without `.eh_frame` has only its end marker, or the C library's part.
        let debug_frame = program.debug_image().and_then(|image| {
            unpack(image.object.section_by_name(".debug_frame")?.compressed_data().ok()?)
        });
        let eh_frame = data(".eh_frame").filter(|tables: &Cow<[u8]>| {
            debug_frame.as_ref().is_none_or(|other| other.len() < tables.len())
        });
        let sections = ExplicitModuleSectionInfo {
            text_svma: range(".text"),
            got_svma: range(".got"),
            eh_frame_svma: range(".eh_frame"),
            eh_frame,
            eh_frame_hdr_svma: range(".eh_frame_hdr"),
            eh_frame_hdr: data(".eh_frame_hdr"),
            debug_frame,
            ..ExplicitModuleSectionInfo::default()
        };
        program
            .image
            .has_instructions()
            .then(|| Self(Module::new(String::new(), 0..u64::MAX, 0, sections)))
    }
}

/// The registers that unwinding needs.
pub struct Registers(Machine);

enum Machine {
    X86_64(UnwindRegsX86_64),
    Aarch64(UnwindRegsAarch64),
}

impl Registers {
    /// Those of x86-64. The dynamic loader keeps the address of its frame in `bx`.
    pub fn x86_64(ip: u64, sp: u64, bp: u64, bx: u64) -> Self {
        let mut registers = UnwindRegsX86_64::new(ip, sp, bp);
        registers.set(Reg::RBX, bx);
        Self(Machine::X86_64(registers))
    }

    /// Those of AArch64, whose return addresses may be signed above their 48 bits.
    pub fn aarch64(lr: u64, sp: u64, fp: u64) -> Self {
        Self(Machine::Aarch64(UnwindRegsAarch64::new_with_ptr_auth_mask(
            PtrAuthMask(u64::MAX >> 16),
            lr,
            sp,
            fp,
        )))
    }
}

/// The innermost bytes of a thread's stack.
#[derive(Clone, Copy)]
pub struct StackCopy<'a> {
    /// The address of the first byte.
    pub start: u64,
    /// The bytes.
    pub bytes: &'a [u8],
}

/// Where a frame is in its code.
#[derive(Clone, Copy)]
pub struct Position {
    /// The address at which it goes on.
    pub address: u64,
    /// Whether it stopped to make a call, and was not interrupted.
    pub is_calling: bool,
}

impl Position {
    /// An address in the instruction that the frame is at. A call's return address lies past it.
    pub fn instruction(self) -> u64 {
        self.address.wrapping_sub(self.is_calling.into())
    }
}

/// Why a frame has no caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The thread started there, or the registers lead nowhere.
    End,
    /// The caller lies past the end of the copy.
    CopyTooShort,
}

/// Steps from frames to their callers, and remembers the rule for each address.
#[derive(Default)]
pub struct Unwinder {
    x86_64: Option<CacheX86_64>,
    aarch64: Option<CacheAarch64>,
}

impl Unwinder {
    /// Moves `registers` to the caller of the frame `at`, whose address is that in `tables`. Without
    /// tables, it follows the frame pointer.
    #[inline]
    pub fn caller(
        &mut self,
        tables: Option<&UnwindTables>,
        at: Position,
        registers: &mut Registers,
        stack: StackCopy,
    ) -> Result<Position, Stop> {
        let address = match at.is_calling {
            true => FrameAddress::from_return_address(at.address).ok_or(Stop::End)?,
            false => FrameAddress::from_instruction_pointer(at.address),
        };
        let read = &mut |address: u64| {
            let offset = usize::try_from(address.wrapping_sub(stack.start)).map_err(drop)?;
            stack
                .bytes
                .get(offset..)
                .and_then(<[u8]>::first_chunk)
                .copied()
                .map(u64::from_le_bytes)
                .ok_or(())
        };
        let module = tables.map(|tables| &tables.0);
        let found = match &mut registers.0 {
            Machine::X86_64(registers) => UnwinderX86_64::unwind_frame_with_module(
                module,
                address,
                registers,
                self.x86_64.get_or_insert_default(),
                read,
            ),
            Machine::Aarch64(registers) => UnwinderAarch64::unwind_frame_with_module(
                module,
                address,
                registers,
                self.aarch64.get_or_insert_default(),
                read,
            ),
        };
        match found {
            Ok(Some(caller)) => {
                Ok(Position { address: caller.address(), is_calling: caller.is_return_address() })
            }
            Err(framehop::Error::CouldNotReadStack(address)) if address >= stack.start => {
                Err(Stop::CopyTooShort)
            }
            _ => Err(Stop::End),
        }
    }
}
