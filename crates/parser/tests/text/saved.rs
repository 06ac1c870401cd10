//! However the text was saved, it gives the same profile.

use callsight_parser::{Error, read};
use callsight_profile::Limit;

use crate::{all, arcs, collapse, each_line, fixture, functions, one, paths};

const FIXTURES: [&str; 9] = [
    "gprof/full.txt",
    "gprof/bsd.txt",
    "gprof/lines.txt",
    "gdb/tree.txt",
    "gdb/tree-wrapped.txt",
    "gdb/tree-inverted.txt",
    "gdb/backtraces.txt",
    "gdb/chains.txt",
    "gdb/pt-pmp.txt",
];

#[track_caller]
fn assert_unchanged_by<T: AsRef<[u8]>>(save: impl Fn(&str) -> T) {
    for path in FIXTURES {
        let text = fixture(path);
        assert!(one(save(&text)) == one(&text), "{path}");
    }
}

#[test]
fn any_line_end_and_encoding() {
    assert_unchanged_by(|text| text.replace('\n', "\r\n"));
    assert_unchanged_by(|text| text.replace('\n', "\r"));
    assert_unchanged_by(|text| text.replace('\n', " \n"));
    assert_unchanged_by(|text| text.trim_end().to_owned());
    assert_unchanged_by(|text| format!("\u{feff}{text}"));
    assert_unchanged_by(|text| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    });
    assert_unchanged_by(|text| [b"caf\xe9 \0\n", text.as_bytes()].concat());
}

#[test]
fn behind_a_margin() {
    for margin in [
        "> ",
        "> > ",
        "    ",
        "\t",
        "// ",
        "+",
        "2025-03-01T09:15:02.1234567Z ",
        "[09:15:02] [INFO] ",
        "app-1  | ",
    ] {
        assert_unchanged_by(|text| each_line(text, |line| format!("{margin}{line}")));
    }
}

#[test]
fn with_colours_no_break_spaces_or_entities() {
    assert_unchanged_by(|text| each_line(text, |line| format!("\x1b[0;32m{line}\x1b[0m")));
    assert_unchanged_by(|text| text.replace(' ', "\u{a0}"));
    assert_unchanged_by(|text| {
        format!(
            "<html>\n<pre>{}</pre>",
            text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
        )
    });
}

#[test]
fn inside_other_text() {
    assert_unchanged_by(|text| {
        format!("# Notes\n\n12 runs, 3.50 s each.\n```\n{text}```\n\n175 lines\n1.00 2.00 done\n")
    });
}

#[test]
fn copied_from_a_page_that_lays_lines_out_as_a_table() {
    let text = fixture("gprof/full.txt");
    assert_eq!(one(each_line(&collapse(&text), |line| format!("{line}\n|\n|||\n|"))), one(text));
}

#[test]
fn flowed_into_paragraphs() {
    let flow = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    for path in ["gprof/full.txt", "gprof/lines.txt"] {
        let (text, whole) = (fixture(path), one(fixture(path)));
        let paragraphs: Vec<_> = text.split("\n\n").map(flow).collect();
        for profile in [one(flow(&text)), one(paragraphs.join("\n"))] {
            assert_eq!((functions(&profile), arcs(&profile)), (functions(&whole), arcs(&whole)));
            assert_eq!((&profile.metrics, &profile.problems), (&whole.metrics, &vec![]));
        }
    }
    let tree = fixture("gdb/tree.txt");
    assert_eq!(paths(&one(flow(&tree))), paths(&one(collapse(&tree))));
}

#[test]
fn as_a_markdown_table() {
    let profile = one("\
| % time | cumulative | self | calls | ms/call | ms/call | name |
|---|---|---|---|---|---|---|
| 75.00 | 0.30 | 0.30 | 12 | 25.00 | 25.00 | `mix(int, char*)` |
| 25.00 | 0.40 | 0.10 | | | | operator| |
");
    assert_eq!(functions(&profile), ["mix(int, char*) 0.3 12", "operator| 0.1 -"]);
}

#[test]
fn reports_of_several_kinds_keep_their_order_and_titles() {
    let [tree, report, dump] =
        ["gdb/tree.txt", "gprof/full.txt", "gdb/backtraces.txt"].map(fixture);
    let profiles = all(format!("==> slow.txt <==\n{tree}\n## With -O2\n{report}\n{dump}"));
    let found: Vec<_> = profiles
        .iter()
        .map(|profile| (&*profile.source.format, profile.title.as_deref()))
        .collect();
    assert_eq!(found, [("gdbpmp", Some("slow.txt")), ("gprof", Some("With -O2")), ("gdb", None)]);
}

#[test]
fn too_many_reports_are_refused() {
    let text = "Each sample counts as 0.01 seconds.\n".repeat(Limit::PROFILES + 1);
    assert!(matches!(read(text.as_bytes()), Err(Error::Limit(Limit::Profiles))));
}
