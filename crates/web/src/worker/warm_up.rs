//! Rehearses opening a profile while the page is idle.
//!
//! A browser compiles each function of a module when it is first called, and optimises it only
//! once it has run for a while. Without a rehearsal the first profile pays for both, and a small
//! one takes half as long again.

use callsight_analysis::{ProfileId, Query, Scope, TimeRange, View, Window, Workspace};

/// A sample of a format: its start, a part to repeat with a number for `#`, its end, and how many parts it has.
/// The first is tiny, because most functions are compiled while it runs, and a file may be waiting.
/// The second has enough frames for the loops over those to be optimised too.
const SAMPLES: [(&str, &str, &str, usize); 7] = [
    ("", "main;f# 1\n", "", 10),
    (
        "",
        "main;a::b#;c<int>::d;e;f;g;h;i;j;k;l;m;n;o;p;q;r;s;t;u;v;w;x;y;z;A;B;C;D;E;F;G;H;I;J;K;L;M;N;a_name_of_the_usual_length<int> 1\n",
        "",
        4000,
    ),
    (
        "app 2 1.0: 1 cpu-clock: \n\t3 main+0x1 (/a.so)\n\n",
        "app 1 1.#: 1 cpu-clock: \n\t1# f#+0x1 (/a.so)\n\t2 a+0x1 (/a.so)\n\t2 b+0x1 (/a.so)\n\t2 a+0x1 (/a.so)\n\t2 c+0x1 (/a.so)\n\t3 main+0x1 (/a.so)\n\n",
        "",
        2500,
    ),
    (
        "events: Ir\nfl=(1) a.c\nfn=(1) main\n1 1\nfn=(2) g\n1 1\nfn=(3) h\n1 1\n",
        "fl=(1)\nfn=(1#) f#(int)\n1 9\n+1 9\ncfi=(1)\ncfn=(1)\ncalls=1 1\n* 1\ncfn=(2)\ncalls=1 1\n* 1\ncfn=(3)\ncalls=1 1\n* 1\n",
        "",
        3000,
    ),
    (
        "Thread: 1 (a) - 10000 samples\n+ 100.00% main\n",
        "  + 0.02% a::b#\n  | + 0.01% c\n",
        "  + 0.01% d\n",
        1500,
    ),
    (
        "granularity: each sample hit covers 2 byte(s) for 1.00% of 1.00 seconds\nindex % time self children called name\n",
        "  0.01 0.00 1/1 main [1]\n[1#] 1.0 0.01 0.00 1 a::f#(int) [1#]\n-----------------------------------------------\n",
        "",
        1500,
    ),
    (
        r#"{"nodes":[{"id":1,"callFrame":{"functionName":"(root)","url":""},"children":[10]}"#,
        r#",{"id":1#,"callFrame":{"functionName":"f#","scriptId":"1","url":"a.js","lineNumber":1,"columnNumber":0},"hitCount":1}"#,
        r#"],"startTime":0,"endTime":9,"samples":[10,10],"timeDeltas":[1,1]}"#,
        1500,
    ),
];

fn text((start, part, end, repeats): (&str, &str, &str, usize)) -> String {
    let parts = (0..repeats).map(|number| part.replace('#', &number.to_string()));
    [start, &parts.collect::<String>(), end].concat()
}

/// Parses one sample, if there is one of that number, and asks for the first views of it. Number 0 does nothing,
/// since a file that came before the module waits for it.
pub fn rehearse(number: usize) -> Option<()> {
    let Some(position) = number.checked_sub(1) else { return Some(()) };
    let sample = *SAMPLES.get(position)?;
    let profile = callsight_parser::read(text(sample).as_bytes()).ok()?.pop()?;
    let mut workspace = Workspace::default();
    workspace.open(ProfileId::default(), profile);
    let flame = Query::Flame(Window { width: 1000, first_row: 0, rows: 40 });
    for query in
        [Query::Overview, Query::Rows { first: 0, count: 40 }, flame, Query::Panel, Query::Timeline]
    {
        postcard::to_vec(&workspace.answer(&View::default(), &query).ok()?).ok()?;
    }
    let scope = Scope { range: Some(TimeRange::WHOLE), ..Scope::default() };
    // Most of the samples have no order, and refuse a range.
    workspace.overview(&View { scope, ..View::default() }).ok();
    Some(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_sample_is_a_profile() {
        assert_eq!((1..).map_while(super::rehearse).count(), super::SAMPLES.len());
    }
}
