//! Turns machine code into text.

use std::fmt::Display;

use object::{Architecture, Object};
use yaxpeax_arch::{AddressBase, Arch, Decoder, Reader, U8Reader};

use crate::Image;

impl Image<'_> {
    /// The name of its instruction set, if [`disassemble`] knows that.
    pub fn instruction_set(&self) -> Option<&'static str> {
        match self.object.architecture() {
            Architecture::X86_64 | Architecture::X86_64_X32 => Some("x86-64"),
            Architecture::I386 => Some("x86"),
            Architecture::Aarch64 => Some("aarch64"),
            _ => None,
        }
    }
}

/// The length and the text of each instruction in `code`, which is loaded at `address`.
pub fn disassemble(instruction_set: &str, address: u64, mut code: &[u8]) -> Vec<(usize, String)> {
    let (mut instructions, mut at) = (Vec::new(), address);
    while !code.is_empty() {
        // x86 counts an offset from the end of an instruction, and ARM from its start.
        let (decoded, shortest, counts_from_end) = match instruction_set {
            "x86-64" => (decode::<yaxpeax_x86::amd64::Arch>(code), 1, true),
            "x86" => (decode::<yaxpeax_x86::protected_mode::Arch>(code), 1, true),
            "aarch64" => (decode::<yaxpeax_arm::armv8::a64::ARMv8>(code), 4, false),
            _ => break,
        };
        let (length, text) =
            decoded.unwrap_or_else(|| (shortest.min(code.len()), "(unknown)".to_owned()));
        let end = at.wrapping_add(length as u64);
        instructions.push((
            length,
            with_target(&text, if counts_from_end { end } else { at }).unwrap_or(text),
        ));
        (code, at) = (&code[length..], end);
    }
    instructions
}

fn decode<A: Arch<Instruction: Display>>(code: &[u8]) -> Option<(usize, String)>
where
    for<'a> U8Reader<'a>: Reader<A::Address, A::Word>,
{
    let mut reader = U8Reader::new(code);
    let instruction = A::Decoder::default().decode(&mut reader).ok()?;
    Some((reader.total_offset().to_linear(), instruction.to_string()))
}

/// Replaces the offset of a jump or a call, as in `jnz $-0x1c`, with the address that it leads to.
fn with_target(text: &str, base: u64) -> Option<String> {
    let (start, offset) = text.rsplit_once('$').filter(|_| !text.starts_with("adrp"))?;
    let (sign, digits) = offset.split_once("0x")?;
    let distance = u64::from_str_radix(digits, 16).ok()?;
    let target =
        if sign == "-" { base.wrapping_sub(distance) } else { base.wrapping_add(distance) };
    Some(format!("{start}{target:#x}"))
}

#[cfg(test)]
mod tests {
    use super::disassemble;

    fn texts(instruction_set: &str, code: &[u8]) -> Vec<String> {
        disassemble(instruction_set, 0x1000, code).into_iter().map(|(_, text)| text).collect()
    }

    #[test]
    fn jumps_and_calls_show_where_they_lead() {
        assert_eq!(
            texts("x86-64", &[0x48, 0x01, 0xd0, 0x75, 0xfb, 0xe8, 0x10, 0, 0, 0]),
            ["add rax, rdx", "jnz 0x1000", "call 0x101a"]
        );
        assert_eq!(
            texts("aarch64", &[0x1f, 0x20, 0x03, 0xd5, 0xff, 0xff, 0xff, 0x97]),
            ["nop", "bl 0x1000"]
        );
    }

    #[test]
    fn bytes_that_are_no_instruction_are_passed_over() {
        assert_eq!(texts("x86-64", &[0x06, 0xc3, 0xe8]), ["(unknown)", "ret", "(unknown)"]);
        assert_eq!(disassemble("aarch64", 0, &[1, 2]), [(2, "(unknown)".to_owned())]);
    }
}
