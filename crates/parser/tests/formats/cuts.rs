//! A cut or a damaged figure is reported wherever the format lets us know.

use callsight_profile::Problem;

use crate::support::*;

fn is_cut_off(text: &str) -> bool {
    one(text).problems.iter().any(Problem::is_cut_off)
}

#[test]
fn a_summary_of_pt_pmp_that_ends_within_a_stack() {
    let text = fixture("gdb/pt-pmp.txt");
    let (start, end) = (text.trim_end().rfind('\n').unwrap(), text.trim_end().len());
    assert!(
        !is_cut_off(&text[..start]) && !is_cut_off(&text[..end]),
        "a paste may lack its line end"
    );
    let first_name = start + text[start..].find(char::is_alphabetic).unwrap();
    for cut in (first_name + 1..end)
        .filter(|&cut| !text[..cut].ends_with("start_thread") && !text[..cut].ends_with("clone"))
    {
        assert!(!one(&text[..cut]).problems.is_empty(), "{}", &text[start..cut]);
    }
}

#[test]
fn cachegrind_without_its_summary() {
    let text = "desc: I1 cache: 32768 B\ncmd: ./app\nevents: Ir\nfl=a.c\nfn=main\n3 10\nfn=step\n9 30\nsummary: 40";
    assert!(!is_cut_off(text));
    assert!(
        (text.find("fn=step").unwrap()..text.find("summary").unwrap())
            .all(|cut| is_cut_off(&text[..cut]))
    );
}

#[test]
fn a_sample_of_perf_with_a_bad_period() {
    for period in ["12x4", "-5", ""] {
        let sample = |period| format!("app 7 1.000000: {period} cycles:\n\t1 main (/app)\n\n");
        let profile = one([sample("10"), sample(period), sample("30")].concat());
        assert_eq!((profile.metrics.len(), profile.total(0)), (2, 40.0));
        assert_eq!(profile.problems, [Problem::Unread { count: 2, lines: vec![4, 5] }]);
    }
}

#[test]
fn each_of_many_events_keeps_its_own_costs() {
    let sample = |n: u32| {
        format!(
            "app 7 1.{n:06}: {} event{}:\n\t1 f{} (/app)\n\t2 main (/app)\n\n",
            n + 1,
            n % 40,
            n % 3
        )
    };
    let profile = one((0..80).map(sample).collect::<String>());
    assert_eq!(
        (0..40).map(|event| profile.total(2 * event)).collect::<Vec<_>>(),
        (0..40).map(|n| f64::from(2 * n + 42)).collect::<Vec<_>>()
    );
    let late = profile.stacks().unwrap().select(|_| true, Some(&(1.00004..2.0)));
    assert_eq!(late.thread_total(0, 78), 80.0);
}
