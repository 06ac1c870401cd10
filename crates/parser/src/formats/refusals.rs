//! Files that people mistake for something that Callsight reads. Each is named, with the way forward.

use bstr::ByteSlice;

use crate::Error;

fn refusal(message: &str) -> Error {
    Error::Unusable(format!("this is {message}."))
}

/// The refusal of a binary file that starts with `head`, if it is of a known kind.
pub(crate) fn of_binary(head: &[u8]) -> Option<Error> {
    let has_at = |offset: usize, magic: &[u8]| {
        head.get(offset..).is_some_and(|rest| rest.starts_with(magic))
    };
    let elf_kind = head
        .strip_prefix(b"\x7fELF")
        .and_then(|rest| Some(*rest.get(if rest.get(1)? == &2 { 13 } else { 12 })?));
    let mach_kind = matches!(head, [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..])
        .then(|| head.get(12).copied())
        .flatten();
    Some(refusal(match head {
        _ if elf_kind == Some(4) || mach_kind == Some(4) => {
            "a core file, which holds one moment of a program. To see its threads, run \
            `gdb -batch -ex 'thread apply all bt' PROGRAM CORE > stacks.txt`, and open stacks.txt"
        }
        _ if elf_kind == Some(1) || mach_kind == Some(1) || has_at(0, b"!<arch>\n") => {
            "an object file or a static library, not a \
            linked program. Open the executable together with the gmon.out that it wrote"
        }
        [b'F', b'L', b'R', 0, ..] => {
            "a Java Flight Recorder (JFR) file. Convert it with async-profiler's \
            `jfrconv --cpu -o collapsed FILE stacks.folded`, and open stacks.folded"
        }
        // A marshalled dictionary whose first key is a tuple of three.
        [b'{' | 0xfb, b')' | 0xa9, 3, ..] | [b'{' | 0xfb, b'(' | 0xa8, 3, 0, 0, 0, ..] => {
            "a pstats file from Python's cProfile. Convert it with \
            `pyprof2calltree -i FILE -o callgrind.out`, and open callgrind.out"
        }
        [b'M', b'O', b'J', 1..=9, ..] => {
            "Austin's binary MOJO format. Convert it with `mojo2austin FILE samples.txt`, and open samples.txt"
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            "an xz file. Unpack it with `xz -dk FILE`, and open what it holds"
        }
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => {
            "a bzip2 file. Unpack it with `bzip2 -dk FILE`, and open what it holds"
        }
        [4, 0x22, 0x4d, 0x18, ..] => {
            "an lz4 file. Unpack it with `lz4 -d FILE`, and open what it holds"
        }
        [b'7', b'z', 0xbc, 0xaf, ..] => {
            "a 7-Zip archive. Unpack it with `7z x FILE`, and open what it holds"
        }
        [b'P', b'K', 3, 4, ..] => {
            "a zip file inside another file. Unpack it with `unzip FILE`, and open what it holds"
        }
        _ if has_at(257, b"ustar\0") || has_at(257, b"ustar  \0") => {
            "a tar archive. Unpack it with `tar xf FILE`, and open what it holds"
        }
        [b'M', b'D', b'M', b'P', 0x93, ..] => {
            "a Windows minidump, which holds one moment of a program, and no profile. \
            Record with `samply record`, or sample the running program with gdb"
        }
        _ if has_at(0, b"bplist00") && head.contains_str("com.apple.xray") => INSTRUMENTS,
        // The first event of a trace log names its session, after a header of 72 bytes.
        _ if has_at(74, &[2, 0xc0]) || has_at(74, &[1, 0xc0]) => ETL,
        _ => return None,
    }))
}

const INSTRUMENTS: &str = "a recording or an export of Apple's Instruments. Export its `time-profile` table with \
    `xctrace export`, and fold that with `inferno-collapse-xctrace`. Or record with `sample PID 10 -file sample.txt`";
const ETL: &str = "a Windows event trace log (ETL). Open its CPU stacks in PerfView, choose File > Save View As with the type \
    Speed Scope, and open that file";

/// The refusal of a folder or an archive that has a file at this path, if that shows it to be a recording.
pub(crate) fn of_member(path: &str) -> Option<Error> {
    let name = path.rsplit(['/', '\\']).next()?;
    match name {
        "form.template" | "open.creq" => Some(refusal(INSTRUMENTS)),
        "log.xml" if path.contains(".er/") => Some(refusal(
            "an experiment of gprofng. Run `gprofng display text -calltree FOLDER > tree.txt`, and open tree.txt",
        )),
        _ => name.ends_with(".etl").then(|| refusal(ETL)),
    }
}

pub(super) fn firefox() -> Error {
    refusal(
        "a profile of the Firefox Profiler or samply. Open it at profiler.firefox.com. For Callsight, open the perf.data that it \
        was made from, or record with `perf record -g`",
    )
}

/// Why a text that starts with `head` has no profile in it, if it is of a known kind.
pub(super) fn of_text(head: &[u8]) -> Option<Error> {
    let has = |text: &str| head.contains_str(text);
    Some(refusal(if has("Profile data file '") || has("PROGRAM TOTALS") {
        "the output of callgrind_annotate or cg_annotate, which leaves out most of the calls. Open the file that it was made \
        from, such as callgrind.out.PID"
    } else if has("ncalls") && has("tottime") && has("cumtime") {
        "a table that Python's cProfile or pstats printed. Record with `python -m cProfile -o FILE`, convert that with \
        `pyprof2calltree -i FILE -o callgrind.out`, and open callgrind.out"
    } else if has("<trace-query-result")
        || has("<trace-toc")
        || has("Self Weight") && has("Symbol Name")
    {
        INSTRUMENTS
    } else if has("<svg") && has("Flame") {
        "a picture of a flame graph. Open the folded stacks or the perf.data that it was drawn from"
    } else if has("flat%") && has("cum%") {
        "a table that pprof printed. Open the profile that it was made from, or save one with `pprof -proto`"
    } else if has("# Overhead") || has("# Children") {
        "a report of perf without a column of symbols. Open perf.data itself, or run `perf report --stdio --sort symbol`"
    } else {
        return None;
    }))
}
