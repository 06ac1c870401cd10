//! Recognises call instructions, reading backwards from a return address.
//!
//! Bytes that only look like a call can be taken for one, but no call that a compiler emits is
//! missed.

use object::{Architecture, Object};

use crate::image::Image;

/// Where a call goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    /// To this address.
    To(u64),
    /// To the address stored at this one.
    Through(u64),
    /// To an address worked out as the program runs.
    Computed,
}

/// Decodes one form of call from the end of `before`, the code that ends at address `end`.
type Decode = fn(before: &[u8], end: u64) -> Option<Call>;

/// Finds the calls in a program.
pub struct CallDecoder<'a> {
    image: &'a Image<'a>,
    /// A decoder for each form of call.
    forms: &'static [Decode],
    /// Every instruction starts at a multiple of this.
    pub alignment: u64,
}

impl<'a> CallDecoder<'a> {
    /// A decoder for `image`. `None` if it has no instructions, or its architecture is unsupported.
    pub fn of(image: &'a Image<'a>) -> Option<Self> {
        use Architecture::*;
        let is_little = image.object.is_little_endian();
        let (forms, alignment): (&[Decode], _) = match image.object.architecture() {
            X86_64 | X86_64_X32 => (&[x86_direct, x86_64_slot, x86_computed], 1),
            I386 => (&[x86_direct, x86_computed], 1),
            Arm if is_little => (&[thumb_direct, arm, thumb_computed], 2),
            Aarch64 => (&[aarch64], 4),
            Riscv32 | Riscv64 => (&[riscv, riscv_compressed], 2),
            PowerPc | PowerPc64 if is_little => (&[|code, end| powerpc(last32(code)?, end)], 4),
            PowerPc | PowerPc64 => (&[|code, end| powerpc(last32(code)?.swap_bytes(), end)], 4),
            _ => return None,
        };
        image.has_instructions().then_some(Self { image, forms, alignment })
    }

    /// The call at the end of `code`, which ends at `address`, if it says where it goes. This is quick
    /// enough to try at every byte.
    #[inline]
    pub fn direct_call_before(&self, address: u64, code: &[u8]) -> Option<Call> {
        let may_be_one = self.alignment > 1 || matches!(code, [.., 0xe8 | 0x15, _, _, _, _]);
        may_be_one
            .then(|| self.call_before(address))
            .flatten()
            .filter(|&call| call != Call::Computed)
    }

    /// The call that returns to `address`, if there is one.
    pub fn call_before(&self, address: u64) -> Option<Call> {
        if !address.is_multiple_of(self.alignment) {
            return None;
        }
        let code = self.image.code_before(address)?;
        self.forms.iter().filter_map(|decode| decode(code, address)).find(|call| match call {
            Call::To(target) => self.image.section_at(*target).is_some(),
            _ => true,
        })
    }
}

/// Sign-extends the low `bits` of `value`, for use in a wrapping addition.
pub fn signed(value: u32, bits: u32) -> u64 {
    i64::from((value << (32 - bits)) as i32 >> (32 - bits)) as u64
}

pub fn le32(code: &[u8]) -> Option<u32> {
    code.first_chunk().copied().map(u32::from_le_bytes)
}

/// The offset that `auipc` and the instruction after it encode together.
pub fn riscv_offset(auipc: u32, next: u32) -> u64 {
    signed(auipc & !0xfff, 32).wrapping_add(signed(next >> 20, 12))
}

fn last32(code: &[u8]) -> Option<u32> {
    code.last_chunk().copied().map(u32::from_le_bytes)
}

fn last16(code: &[u8]) -> Option<u16> {
    code.last_chunk().copied().map(u16::from_le_bytes)
}

/// The four-byte instruction before the last one.
fn previous32(code: &[u8]) -> Option<u32> {
    le32(code.last_chunk::<8>()?)
}

/// A call whose offset counts from `back` bytes before its end.
fn relative(end: u64, back: u64, offset: u64) -> Call {
    Call::To(end.wrapping_sub(back).wrapping_add(offset))
}

fn x86_direct(code: &[u8], end: u64) -> Option<Call> {
    let offset = signed(last32(code)?, 32);
    matches!(code, [.., 0xe8, _, _, _, _]).then(|| relative(end, 0, offset))
}

fn x86_64_slot(code: &[u8], end: u64) -> Option<Call> {
    let slot = end.wrapping_add(signed(last32(code)?, 32));
    matches!(code, [.., 0xff, 0x15, _, _, _, _]).then_some(Call::Through(slot))
}

/// Decodes an indirect call (`FF /2`). Its length varies, so each possible length is tried.
fn x86_computed(code: &[u8], _: u64) -> Option<Call> {
    let has_length = |length: usize| match code[code.len().saturating_sub(length)..] {
        [0xff, operand, ref rest @ ..] if operand >> 3 & 7 == 2 => {
            let (mode, register) = (operand >> 6, operand & 7);
            let is_indexed = mode != 3 && register == 4;
            let base =
                if is_indexed { rest.first().map_or(0, |index| index & 7) } else { register };
            let displacement = match (mode, base) {
                (0, 5) | (2, _) => 4,
                (1, _) => 1,
                _ => 0,
            };
            rest.len() == usize::from(is_indexed) + displacement
        }
        _ => false,
    };
    [2, 3, 4, 6, 7].into_iter().any(has_length).then_some(Call::Computed)
}

/// Decodes Thumb's `bl` and `blx` with an offset.
fn thumb_direct(code: &[u8], end: u64) -> Option<Call> {
    let (first, second) = last32(code).map(|both| (both & 0xffff, both >> 16))?;
    let sign = first >> 10 & 1;
    let high = |bit: u32| !(second >> bit ^ sign) & 1;
    let offset = sign << 24
        | high(13) << 23
        | high(11) << 22
        | (first & 0x3ff) << 12
        | (second & 0x7ff) << 1;
    let stays_thumb = second & 0x1000 != 0;
    let base = if stays_thumb { end } else { end & !3 };
    (first >> 11 == 0x1e && second >> 14 == 3).then(|| relative(base, 0, signed(offset, 25)))
}

fn thumb_computed(code: &[u8], _: u64) -> Option<Call> {
    (last16(code)? & 0xff87 == 0x4780).then_some(Call::Computed)
}

fn arm(code: &[u8], end: u64) -> Option<Call> {
    const MOV_LR_PC: u32 = 0x01a0_e00f;
    let instruction = last32(code).filter(|_| end.is_multiple_of(4))?;
    let offset = signed(instruction << 2, 26).wrapping_add(4);
    if instruction >> 25 == 0x7d {
        Some(relative(end, 0, offset.wrapping_add(u64::from(instruction >> 23 & 2))))
    } else if instruction >> 24 & 0xf == 0xb {
        Some(relative(end, 0, offset))
    } else {
        let is_blx = instruction & 0x0fff_fff0 == 0x012f_ff30;
        (is_blx || previous32(code)? & 0x0fff_ffff == MOV_LR_PC).then_some(Call::Computed)
    }
}

fn aarch64(code: &[u8], end: u64) -> Option<Call> {
    let instruction = last32(code)?;
    if instruction >> 26 == 0x25 {
        return Some(relative(end, 4, signed(instruction << 2, 28)));
    }
    // `blr`, with or without pointer authentication.
    (instruction & 0xfeff_f000 == 0xd63f_0000).then_some(Call::Computed)
}

/// Decodes `jal ra`, and `jalr ra` with or without an `auipc` before it.
fn riscv(code: &[u8], end: u64) -> Option<Call> {
    let bits = last32(code)?;
    if bits & 0xfff == 0x0ef {
        let offset = bits >> 31 << 20 | bits & 0xff000 | bits >> 9 & 0x800 | bits >> 20 & 0x7fe;
        return Some(relative(end, 4, signed(offset, 21)));
    }
    let sets_base = |auipc: &u32| auipc & 0x7f == 0x17 && auipc >> 7 & 31 == bits >> 15 & 31;
    (bits & 0x7fff == 0x0e7).then(|| match previous32(code).filter(sets_base) {
        Some(auipc) => relative(end, 8, riscv_offset(auipc, bits)),
        None => Call::Computed,
    })
}

/// Decodes `c.jalr`, and the `c.jal` of 32-bit programs, whose target is not worked out.
fn riscv_compressed(code: &[u8], _: u64) -> Option<Call> {
    let bits = last16(code)?;
    (bits & 0xf07f == 0x9002 || bits & 0xe003 == 0x2001).then_some(Call::Computed)
}

fn powerpc(instruction: u32, end: u64) -> Option<Call> {
    match (instruction >> 26, instruction & 3) {
        (18, 1) => Some(relative(end, 4, signed(instruction & !3, 26))),
        (16 | 18 | 19, 1 | 3) => Some(Call::Computed),
        _ => None,
    }
}
