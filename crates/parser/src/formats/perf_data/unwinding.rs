//! Finds the callers in a sample of `perf record --call-graph dwarf`, which holds registers and a copy of the stack.

use callsight_binary::{Position, Registers, StackCopy, Stop, UnwindTables, Unwinder};

use super::header::Header;
use super::maps::Maps;
use super::modules::{Kind, Modules};
use super::sample::Sample;
use super::unsupported;
use crate::Error;

/// The registers that perf saves on each machine, by the numbers of `asm/perf_regs.h`.
const X86_64: u64 = 0xff_0fff;
const AARCH64: u64 = 0x1_ffff_ffff;
/// A copy of the stack has under 64 KiB, so a longer chain of callers goes round in circles.
const DEEPEST: usize = 8192;

#[derive(Default)]
pub struct Unwinding {
    unwinder: Unwinder,
    /// How many stacks were deeper than their copy.
    pub cut_short: u64,
}

impl Unwinding {
    /// Calls `visit` with an address in each frame of user code, innermost first. `saved` has a bit for
    /// each of the sample's registers.
    #[inline]
    pub fn walk(
        &mut self,
        sample: &Sample,
        saved: u64,
        maps: &Maps,
        modules: &Modules,
        header: &Header,
        mut visit: impl FnMut(u64),
    ) -> Result<(), Error> {
        let Some((bytes, is_full)) = sample.stack else { return Ok(()) };
        let register = |number: u32| {
            let position = (saved & ((1 << number) - 1)).count_ones() as usize;
            sample.registers.get(position).map_or(0, |&value| u64::from_le_bytes(value))
        };
        let (address, start, mut registers) = match (&*header.machine, saved & AARCH64) {
            ("aarch64" | "arm64" | "", AARCH64) => (
                register(32),
                register(31),
                Registers::aarch64(register(30), register(31), register(29)),
            ),
            ("x86_64" | "", _) if saved & X86_64 == X86_64 => (
                register(8),
                register(7),
                Registers::x86_64(register(8), register(7), register(6), register(1)),
            ),
            _ => {
                return Err(unsupported(
                    "has DWARF stacks of another machine than x86-64 or AArch64",
                    "",
                ));
            }
        };
        let mut at = Position { address, is_calling: false };
        for _ in 0..DEEPEST {
            visit(at.instruction());
            let Some((module, offset)) = maps.locate(at.instruction()) else { break };
            let binary = modules.binary(module, header);
            let tables = binary.and_then(|binary| {
                binary.unwind_tables.get_or_init(|| UnwindTables::of(&binary.program)).as_ref()
            });
            // Compiled code may have no frame pointer, and following that would skip callers. Code that
            // is in no file has one.
            let module = &modules.all[module as usize];
            if tables.is_none() && module.kind == Kind::File && !module.path.starts_with('[') {
                break;
            }
            let linked = binary.and_then(|binary| binary.address_of(offset)).unwrap_or(offset);
            let linked = Position { address: linked.wrapping_add(at.is_calling.into()), ..at };
            match self.unwinder.caller(tables, linked, &mut registers, StackCopy { start, bytes }) {
                Ok(caller) => at = caller,
                Err(stop) => {
                    self.cut_short += u64::from(is_full && stop == Stop::CopyTooShort);
                    break;
                }
            }
        }
        Ok(())
    }
}
