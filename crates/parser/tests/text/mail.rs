//! Reports whose long rows a mail program wrapped.

use crate::gprof::{FUNCTIONS, REPORT};
use crate::{each_line, fixture, functions, one, paths};

const NAMES: [&str; 6] = [
    "a_name_without_spaces_that_is_wider_than_what_is_left_of_its_line",
    "void std::sort<std::vector<int, std::allocator<int> > >(int const&, int const&) [clone .isra.0]",
    "bool std::operator< <char, std::char_traits<char> >(std::string const&, char const*)",
    "fill(double, double, double, double, double, double, double, double, double, double, int, int)",
    "(anonymous namespace)::Grid::operator()(unsigned long, unsigned long) const",
    "operator new(unsigned long)",
];

/// Breaks lines at the last space that fits, and puts `quote` before each.
fn wrap(text: &str, width: usize, quote: &str) -> String {
    each_line(text, |line| {
        let mut lines = vec![String::new()];
        for word in line.split_inclusive(' ') {
            let last = lines.last_mut().unwrap();
            if last.len() + word.trim_end().len() > width && word != " " && !last.trim().is_empty()
            {
                lines.push(String::new());
            }
            *lines.last_mut().unwrap() += word;
        }
        lines
            .iter()
            .map(|line| format!("{quote}{}", line.trim_end()))
            .collect::<Vec<_>>()
            .join("\n")
    })
}

#[test]
fn a_wrapped_report_is_the_same_profile() {
    let renamed = NAMES.map(|name| REPORT.replace("mix(int, char*)", name).replace("walk", name));
    let layouts =
        ["full", "bsd", "lines", "file-names"].map(|name| fixture(&format!("gprof/{name}.txt")));
    for text in renamed.iter().chain(&layouts) {
        for (width, quote) in (68..=80).flat_map(|width| [(width, ""), (width, "> ")]) {
            let wrapped = wrap(text, width, quote);
            assert!(one(&wrapped) == one(text), "{wrapped}");
        }
    }
}

#[test]
fn wrapped_trees_and_backtraces_have_the_same_paths() {
    let tree = "+ 100.00% main\n  + 60.00% NAME\n  | + 50.00% step\n  + 30.00% log\n";
    let dump = "#0  NAME (n=1) at a.c:3\n#1  0x00007f1832621182 in NAME ()\n#2  0x01 in main ()\n";
    for text in NAMES.iter().flat_map(|name| [tree, dump].map(|text| text.replace("NAME", name))) {
        for width in 30..=80 {
            let profile = one(wrap(&text, width, "> "));
            assert_eq!(
                (paths(&profile), &profile.problems),
                (paths(&one(&text)), &vec![]),
                "{width}"
            );
        }
    }
}

#[test]
fn a_remark_under_the_table_is_no_part_of_a_name() {
    let flat = &REPORT[..REPORT.find("\ngranularity").unwrap()];
    for remark in [
        "...",
        "[snip]",
        "<b>Why?</b>",
        "Thanks",
        "Any ideas? See walk() above, or [1]",
        "(the rest is 0)",
    ] {
        assert_eq!(functions(&one(format!("{flat}{remark}\n"))), FUNCTIONS, "{remark}");
    }
}
