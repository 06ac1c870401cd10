//! The trees and tables of macOS's sample, gprofng, xsltproc and VTune, and Austin's samples.

use crate::support::*;
use crate::{assert_close, line_costs, refusal, self_costs};

const SAMPLE: &str = "Call graph:
    9 Thread_71   DispatchQueue_1: com.apple.main-thread  (serial)
    + 6 main  (in app) + 88  [0x100f03e10]  app.c:31
    + ! 4 closure #1 in View.draw(in:)  (in app) + 16,36,...  [0x100f03810,0x100f03824,...]
    + 3 main  (in app) + 92  [0x100f03e14]  app.c:32
    +   3 ???  (in libz.dylib)  load address 0x100f00000 + 0x3c44  [0x100f03c44]
    9 Thread_72: saver
      9 __psynch_cvwait  (in libsystem_kernel.dylib) + 8  [0x18a62206c]

Total number in stack (recursive counted multiple, when >=5):
        7       main  (in app) + 88  [0x100f03e10]
";

#[test]
fn sample_has_a_tree_for_each_thread_and_its_summary_adds_nothing() {
    let profile = one(SAMPLE);
    assert_eq!(
        paths(&profile),
        ["main 2", "main;closure #1 in View.draw(in:) 4", "main;?? 3", "__psynch_cvwait 9"]
    );
    assert_eq!(
        threads(&profile),
        [(Some(71), "com.apple.main-thread", 9.0), (Some(72), "saver", 9.0)]
    );
    assert_eq!((line_costs(&profile)["app.c:31"], &profile.problems[..]), (2.0, &[][..]));
    assert_eq!(one(&SAMPLE[..SAMPLE.find("    + 3").unwrap()]).problems, [cut_off(4, "the tree")]);
    assert!(refusal(collapse(SAMPLE)).contains("lost its indentation"));
}

#[test]
fn gprofng_gives_a_list_and_a_tree_with_or_without_percents() {
    let list = "Excl. Total   Incl. Total    Name\nCPU           CPU\n sec.      %   sec.      %\n0.030 100.00  0.030 100.00   <Total>\n\
        0.020  66.67  0.020  66.67   3way_merge\n0.     0.    0.030 100.00   <static>@0x271c1 (<libc.so.6>)\n";
    let profile = one(list);
    assert_eq!(
        (functions(&profile), profile.total(0)),
        (vec!["3way_merge 0.02 -".to_owned(), "<static>@0x271c1 0 -".to_owned()], 0.03)
    );
    let tree = "Attr.      Name\nTotal\nCPU sec.\n0.030      +-<Total>\n0.020        +-main\n0.010        |  +-blur\n0.010        +-idle\n";
    assert_eq!(paths(&one(tree)), ["main 0.01", "main;blur 0.01", "idle 0.01"]);
    assert!(refusal(collapse(tree)).contains("lost its indentation"));
}

#[test]
fn xsltproc_gives_the_times_of_its_table_and_the_calls_of_its_graph() {
    let text = fixture("xsltproc/shelves.txt");
    let profile = one(&text);
    assert_eq!(arcs(&profile), ["/ > item 900", "item > count 900", "item > label 900"]);
    let graph_alone = one(&text[text.find("index %").unwrap()..]);
    assert!(
        (self_costs(&profile, 0)["count"] - self_costs(&graph_alone, 0)["count"]).abs() < 0.001
    );
    assert_eq!((arcs(&graph_alone), &profile.problems[..]), (arcs(&profile), &[][..]));
}

#[test]
fn vtune_measures_each_arc() {
    let text = "Index  % CPU Time:Total  CPU Time:Self  CPU Time:Children  Name  Index
                     <spontaneous>
[1]  100.0  0.0    1.500  main  [1]
            1.500  0.0      step  [2]

            1.500  0.0      main  [1]
[2]  100.0  1.500  0.0    step  [2]

[3]  0.0    0.0    0.0    idle  [3]
";
    for text in [text.to_owned(), text.replace('\n', "\n\n")] {
        let profile = one(text);
        assert_eq!(
            (functions(&profile).len(), arcs(&profile)),
            (3, vec!["main > step 0".to_owned()])
        );
        assert_eq!(
            (&profile.graph().unwrap().costs[0].arcs, &profile.problems[..]),
            (&Some(vec![1.5]), &[][..])
        );
    }
}

#[test]
fn austin_weighs_microseconds() {
    let text = fixture("austin/squares.txt");
    let weights = text
        .lines()
        .filter(|line| line.starts_with('P'))
        .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap());
    let profile = one(&text);
    assert_close(profile.total(0), weights.sum::<f64>() / 1e6);
    assert!(
        self_costs(&profile, 0)["fib"] > 0.2 * profile.total(0) && threads(&profile).len() == 1
    );
    let memory =
        one("# mode: memory\nP1;T0:1;C:\\a.py:load:3 4096\nP1;T0:1;C:\\a.py:drop:9 -4096\n");
    assert_eq!((line_costs(&memory)["C:\\a.py:3"], memory.total(0)), (4096.0, 4096.0));
}
