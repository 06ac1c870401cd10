//! What readers take from a binary about one of its functions: its name and its machine code.

use std::ops::Range;

use callsight_binary::{Call, CallDecoder, DebugInfo, Kind, Program, SpanId, Symbol};
use callsight_profile::{Code, FunctionId, demangle};

/// No code is kept of a function with more bytes than this.
const LONGEST_CODE: usize = 1 << 20;

/// The name to show for a symbol.
pub fn name_of(symbol: &Symbol) -> String {
    match symbol.kind {
        Kind::Function | Kind::Label => readable(symbol.name),
        Kind::Stub => readable(symbol.name) + "@plt",
        Kind::StubSection => format!("[stubs in {}]", readable(symbol.name)),
        Kind::Gap => format!("[outside any symbol, from {:#x}]", symbol.address),
    }
}

/// Demangles C++ and Rust. Fortran names stay as gprof's reports spell them.
pub fn readable(name: &[u8]) -> String {
    let name = String::from_utf8_lossy(name);
    if name.starts_with("_Z") || name.starts_with("_R") {
        demangle(&name).into()
    } else {
        name.into()
    }
}

/// The source file that the table of symbols gives for a local function.
pub fn unit_file<'a>(symbol: &Symbol<'a>) -> Option<&'a [u8]> {
    // Link-time optimisation leaves `<artificial>` or the name of a temporary object file.
    symbol
        .unit
        .map(|unit| unit.file)
        .filter(|file| !matches!(file, [] | [b'<', ..] | [.., b'.', b'o']))
}

/// The machine code of a symbol, with its lines and the names of what it calls.
pub fn code_of(
    program: &Program,
    source: Option<&DebugInfo>,
    span: SpanId,
    function: FunctionId,
) -> Option<Code> {
    let Program { image, spans, .. } = program;
    let (instruction_set, decoder) = (image.instruction_set()?.to_owned(), CallDecoder::of(image)?);
    let address = spans.range(span).start;
    let bytes = image
        .code_in(&spans.range(span))
        .filter(|bytes| bytes.len() <= LONGEST_CODE && !spans.is_gap(span))?;
    let (files, lines, calls, costs) = Default::default();
    let mut code = Code {
        function,
        instruction_set,
        address,
        bytes: bytes.to_vec(),
        files,
        lines,
        calls,
        costs,
    };
    let runs = source.and_then(|source| source.runs(&(address..address + bytes.len() as u64)).ok());
    for run in runs.unwrap_or_default() {
        let file = code.files.iter().rposition(|file| file == run.file).unwrap_or(code.files.len());
        code.files.extend((file == code.files.len()).then(|| run.file.to_owned()));
        code.lines.push((offsets(&code, &run.addresses), file as u32, run.line));
    }
    for end in 1..=bytes.len() as u32 {
        let callee =
            match decoder.direct_call_before(address + u64::from(end), &bytes[..end as usize]) {
                Some(Call::To(target)) if spans.starts_at(target) => {
                    Some(name_of(spans.symbol(spans.at(target))))
                }
                Some(Call::Through(slot)) => program.slots.get(&slot).map(|name| readable(name)),
                _ => None,
            };
        code.calls.extend(callee.map(|name| (end, name)));
    }
    Some(code)
}

/// Some addresses in `code` as offsets.
pub fn offsets(code: &Code, addresses: &Range<u64>) -> Range<u32> {
    (addresses.start - code.address) as u32..(addresses.end - code.address) as u32
}
