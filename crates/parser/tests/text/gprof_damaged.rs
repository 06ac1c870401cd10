//! Reports that were cut, edited or quoted.

use callsight_parser::{Error, read};
use callsight_profile::{Inclusive, Problem};

use crate::gprof::{ARCS, FUNCTIONS, REPORT, total};
use crate::{all, arcs, cut_off, each_line, fixture, functions, one, unread};

fn until(end: &str) -> &'static str {
    &REPORT[..REPORT.find(end).unwrap()]
}

#[test]
fn a_cut_graph_falls_back_on_printed_totals() {
    let profile = one(until("                                   9"));
    assert_eq!(functions(&profile), FUNCTIONS);
    assert_eq!(arcs(&profile), ARCS[..2]);
    assert_eq!(
        [total(&profile, "main"), total(&profile, "walk")],
        [1.0, 0.8].map(Inclusive::Stated)
    );
    assert_eq!(profile.problems, [cut_off(15, "the call graph")]);
}

#[test]
fn a_cut_flat_profile_says_where_it_ends() {
    assert_eq!(one(until(" 10.00")).problems, [cut_off(5, "the flat profile")]);
    assert_eq!(one(until("   400.00")).problems, [cut_off(5, "the flat profile"), unread(&[5])]);
}

#[test]
fn no_cut_adds_time_and_each_that_loses_an_arc_is_reported() {
    for layout in ["full", "graph-only", "bsd"] {
        let text = fixture(&format!("gprof/{layout}.txt"));
        let whole = one(&text);
        let graph = text.find("[1]  ").unwrap();
        for end in text[graph..].find('\n').unwrap() + graph..text.len() {
            let profile = one(&text[..end]);
            assert!(profile.total(0) < whole.total(0) + 0.015, "{layout} {end}");
            let says_so = matches!(profile.problems.first(), Some(Problem::CutOff { .. }));
            assert!(says_so || arcs(&profile) == arcs(&whole), "{layout} {end}");
        }
    }
}

#[test]
fn a_cut_after_the_last_entry_loses_nothing() {
    assert_eq!(one(format!("{REPORT}\n Some words about each col")), one(REPORT));
}

#[test]
fn damaged_rows_are_reported_by_line() {
    let text = REPORT
        .replace("0.90     0.30", "0.90     0.3x")
        .replace("      10/12          walk", " 10/ walk");
    let profile = one(text);
    assert_eq!(
        (functions(&profile), arcs(&profile)),
        (functions(&one(REPORT)), arcs(&one(REPORT)))
    );
    assert_eq!(profile.problems, [unread(&[5, 23])]);
}

#[test]
fn callees_of_a_damaged_primary_line_go_to_no_other_entry() {
    let text = REPORT.replace("2+9       walk [2]", "2+");
    assert_eq!(arcs(&one(text.replace("-----", ""))), [ARCS[0], ARCS[2]]);
    assert_eq!(arcs(&one(text)), ARCS[..3]);
}

#[test]
fn entries_are_told_apart_without_their_rules() {
    let text = fixture("gprof/full.txt");
    let bare = each_line(&text, |line| if line.starts_with("---") { "" } else { line }.to_owned());
    assert_eq!(one(bare), one(text));
}

#[test]
fn a_name_cut_in_one_table_is_still_one_function() {
    for (whole, short) in
        [("50.00  mix(int, char*)", "50.00  mix(in"), ("mix(int, char*) [3]", "mix(in [3]")]
    {
        assert_eq!(functions(&one(REPORT.replace(whole, short))), FUNCTIONS);
    }
}

#[test]
fn a_row_quoted_between_the_tables_is_not_counted_twice() {
    let quote = "The second row matters:\n 30.00 0.90 0.30 2 150.00 400.00 walk\ngranularity";
    let profiles = all(REPORT.replace("granularity", quote));
    assert_eq!((profiles.len(), &profiles[0]), (2, &one(REPORT)));
    assert_eq!(functions(&profiles[1]), ["walk 0.3 2"]);
}

#[test]
fn tables_of_different_runs_are_noticed() {
    let text = REPORT.replace("      12    50", " 13 50").replace("  2   150", " 3 150");
    assert!(
        matches!(&one(text).problems[..], [Problem::Missing(why)] if why.contains("different runs"))
    );
}

#[test]
fn figures_and_lists_in_other_text_are_no_profile() {
    let text = "1.00 2.00 3.00 apples\n4.00 5.00 9.00 pears\n3 see also [1]\n[1] A book\n\
                + 5.0% faster\n#1 priority (maybe)\nThread: 3\n12 red apples, 3 pears\n\
                #4711 Fix the cache (size=0)\n#4712 Fix it again (size=1)\n\n7 node->next\n(K) (M)\n";
    assert!(matches!(read(text.as_bytes()), Err(Error::Unknown)));
}
