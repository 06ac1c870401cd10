//! A profile as people copy, quote and pack it gives the same result as a clean one.

use std::io::{Cursor, Read, Write};

use callsight_parser::folder::{self, Kind, Plan};
use callsight_parser::gmon::Part;
use callsight_parser::{Content, open};
use callsight_profile::Profile;
use flate2::Compression;
use flate2::read::GzEncoder;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use crate::support::*;

pub const TEXTS: [&str; 14] = [
    "gprof/full.txt",
    "gdb/tree.txt",
    "gdb/backtraces.txt",
    "gdb/pt-pmp.txt",
    "backtraces/eu-stack.txt",
    "backtraces/lldb.txt",
    "backtraces/jstack.txt",
    "perf-report/callee.txt",
    "perf-report/children.txt",
    "xsltproc/shelves.txt",
    "perf/default.txt",
    "folded/inferno.folded",
    "callgrind/default.out",
    "austin/squares.txt",
];

fn numbered(text: &str, line: impl Fn(usize, &str) -> String) -> String {
    text.lines().zip(1..).map(|(text, number)| line(number, text) + "\n").collect()
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[track_caller]
fn assert_same(how: &str, copy: impl Fn(&str) -> String) {
    for path in TEXTS {
        let text = fixture(path);
        let read = callsight_parser::read(copy(&text).as_bytes())
            .unwrap_or_else(|error| panic!("{path} {how}: {error}"));
        let untitled = |profiles: Vec<Profile>| {
            profiles
                .into_iter()
                .map(|profile| Profile { title: None, ..profile })
                .collect::<Vec<_>>()
        };
        let (found, expected) = (untitled(read), untitled(all(&text)));
        assert!(
            found == expected,
            "{path} {how}: {:?}",
            found.iter().map(|profile| (profile.total(0), &profile.problems)).collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_margin_that_the_lines_share_comes_off() {
    for margin in [
        "> ",
        "7: ",
        "- ",
        "• ",
        "Mar  2 10:11:12 host tides[812]: ",
        "[rank 3] ",
        "    ",
        "[1,0]<stdout>:",
        "03-02 10:11:12.130  812  815 I tides   : ",
    ] {
        assert_same(margin, |text| each_line(text, |line| format!("{margin}{line}")));
    }
    assert_same("numbered", |text| numbered(text, |number, line| format!("{number:3}. {line}")));
    assert_same("with grep -n", |text| numbered(text, |number, line| format!("{number}:{line}")));
    assert_same("with cat -n", |text| numbered(text, |number, line| format!("{number:6}\t{line}")));
}

#[test]
fn a_margin_is_never_taken_for_a_part_of_a_line() {
    for text in [
        "Thread 1 (process 71):\n#0  0x7f01 in read () from /lib/libc.so.6\n#1  0x5504 in fetch (n=2) at a.c:9\n#2  0x5508 in main () at a.c:20\n",
        "    187\nwait,take_latch,serve,main\n     64 read,fetch,serve,main\n     31\nsync,commit,serve,main\n",
        "Call graph:\n    8 Thread_1\n      8 main  (in a) + 8  [0x10]\n        5 draw  (in a) + 4  [0x20]\n        3 write  (in a) + 4  [0x30]\n",
        " time seconds seconds calls ms/call ms/call name\n 60.00 0.06 0.06 2 30.00 30.00 step\n 30.00 0.09 0.03 n/a n/a n/a main\n 10.00 0.10 0.01 1 10.00 10.00 load\n",
    ] {
        assert!(all(each_line(text, |line| format!("> {line}"))) == all(text), "quoted: {text}");
        assert!(
            all(numbered(text, |number, line| format!("{number:6}\t{line}"))) == all(text),
            "numbered: {text}"
        );
    }
    let flat = fixture("perf-report/flat.txt");
    for margin in ["+", "db_1  | "] {
        assert!(all(each_line(&flat, |line| format!("{margin}{line}"))) == all(&flat), "{margin}");
    }
    let lldb = fixture("backtraces/lldb.txt");
    assert_eq!(one(each_line(&lldb, |line| format!("# {line}"))).total(0), one(&lldb).total(0));
}

#[test]
fn a_margin_of_no_known_kind_comes_off() {
    let as_pasted = |path: &&&str| !path.starts_with("folded");
    for path in TEXTS.iter().filter(as_pasted) {
        for margin in ["node3/rank0>", "I0302 main.cc:NUMBER] ", "pod/db-0 "] {
            let copy = numbered(&fixture(path), |number, line| {
                margin.replace("NUMBER", &number.to_string()) + line
            });
            assert!(all(copy) == all(fixture(path)), "{path} behind {margin}");
        }
    }
}

#[test]
fn markup_comes_off() {
    assert_same("with CR", |text| text.replace('\n', "\r"));
    assert_same("in colour", |text| each_line(text, |line| format!("\x1b[32m{line}\x1b[0m")));
    assert_same("in pre", |text| {
        format!("<!DOCTYPE html><script>a<b</script><pre>{}</pre>", escaped(text))
    });
    assert_same("with br", |text| {
        each_line(&escaped(text).replace(' ', "&nbsp;"), |line| format!("{line}<br>"))
    });
    assert_same("in rows", |text| {
        numbered(&escaped(text), |number, line| {
            format!("<tr>\n  <td data-n=\"{number}\"></td>\n  <td><span>{line}</span></td>\n</tr>")
        })
    });
    assert_same("in a notebook", |text| {
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        serde_json::json!({"cells": [{"outputs": [{"text": lines}], "source": []}]}).to_string()
    });
    let gdb = fixture("gdb/backtraces.txt");
    assert_eq!(one(gdb.replace('#', "\\#").replace('_', "\\_")), one(&gdb));
    let template = "<html><pre>main;sort<int>;swap<a::b> 3\n</pre>";
    assert_eq!(paths(&one(template)).last().unwrap(), "main;sort<int>;swap<a::b> 3");
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    GzEncoder::new(bytes, Compression::fast()).read_to_end(&mut packed).unwrap();
    packed
}

#[test]
fn packing_comes_off() {
    let (text, zstd) = (fixture_bytes("perf/default.txt"), |bytes: &[u8]| {
        compress_to_vec(bytes, CompressionLevel::Fastest)
    });
    let (start, end) = text.split_at(999);
    for packed in
        [zstd(&text), [zstd(start), zstd(end)].concat(), gzip(&gzip(&text)), zstd(&gzip(&text))]
    {
        assert!(one(packed) == one(&text));
    }
    let long = zstd(&text.repeat(300_000 / text.len() + 1));
    assert!(one(&long[..long.len() - 50]).problems.iter().any(|problem| problem.is_cut_off()));
    for (file, part) in [("gmon/graph", Part::Program), ("gmon/graph.gmon", Part::Counts)] {
        assert!(
            matches!(open("a", &zstd(&fixture_bytes(file))[..], 0), Ok(Content::Part(found, _)) if found == part)
        );
    }
}

#[test]
fn a_zip_is_a_folder_of_which_only_the_profiles_are_opened() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in [
        ("b/report.txt", fixture_bytes("gprof/full.txt")),
        ("b/run/gmon.out.gz", gzip(&fixture_bytes("gmon/graph.gmon"))),
        ("b/app", fixture_bytes("gmon/graph")),
        ("b/libz.so", fixture_bytes("perf-data/plugin.so")),
        ("b/scores.txt", b"ann 3\nbob 4\ncy 5\n".to_vec()),
        ("__MACOSX/b/._report.txt", fixture_bytes("gprof/full.txt")),
    ] {
        zip.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    let (bytes, mut files) = (zip.finish().unwrap().into_inner(), Vec::new());
    folder::unzip(Cursor::new(&bytes), &mut |path, content| {
        let mut bytes = Vec::new();
        content.read_to_end(&mut bytes)?;
        files.extend(
            Kind::of(path, &bytes, bytes.len() as u64)
                .map(|kind| (path.to_owned(), kind, path.to_owned())),
        );
        Ok(())
    })
    .unwrap();
    let plan = Plan::new(files);
    assert_eq!(plan.profiles, ["b/report.txt"]);
    assert_eq!(
        [&plan.pairs[0].programs[..], &plan.pairs[0].counts].concat(),
        ["b/app", "b/run/gmon.out.gz"]
    );
    let cut = folder::unzip(Cursor::new(&bytes[..999]), &mut |_, _| Ok(()));
    assert!(cut.unwrap_err().to_string().contains("zip file is cut off"));
}
