//! perf.data through the command. The tests that record need `PERF` to be set to the path of perf.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests");

/// A folder that is also the home of the commands that run in it.
struct Bench(TempDir);

impl Bench {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder with the test program built in it, if perf is there and may record.
    fn with_perf(flags: &str) -> Option<Self> {
        let bench = Self::new();
        std::env::var_os("PERF")
            .filter(|_| bench.run("$PERF record -e cpu-clock:u -o perf.data true").0 == 0)?;
        bench.out(&format!("cc -g {flags} $TESTS/programs/painter.c -o painter && cc -O1 -fPIC -shared $TESTS/programs/plugin.c -o plugin.so"));
        Some(bench)
    }

    /// The exit status, and all that a shell command printed.
    fn run(&self, line: &str) -> (i32, String, String) {
        let program = Path::new(env!("CARGO_BIN_EXE_callsight")).parent().unwrap();
        let path = format!("{}:{}", program.display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command
            .args(["-c", line])
            .current_dir(&self.0)
            .env("HOME", self.0.path())
            .env("PATH", path)
            .env("TESTS", TESTS);
        let output = command.output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8_lossy(&output.stderr).into(),
        )
    }

    #[track_caller]
    fn out(&self, line: &str) -> String {
        let (status, out, error) = self.run(line);
        assert_eq!(status, 0, "{line}: {error}");
        out
    }

    /// The samples of each stack, from `main` on. perf's own unwinder often stops short above that.
    fn folded(&self, file: &str) -> BTreeMap<String, u64> {
        let text = self.out(&format!("callsight export {file} --to folded --metric samples"));
        let mut stacks = BTreeMap::new();
        for line in text.lines() {
            let (stack, count) = line.rsplit_once(' ').unwrap();
            let start = stack.find(";main;").map_or(0, |at| at + 1);
            *stacks.entry(stack[start..].to_owned()).or_default() += count.parse::<u64>().unwrap();
        }
        stacks
    }
}

#[test]
fn a_live_recording_agrees_with_perf_and_names_the_planted_cause() {
    for (flags, options) in [
        ("-O1 -fno-omit-frame-pointer", "-g"),
        ("-O2", "--call-graph dwarf"),
        ("-O2", "-z --call-graph dwarf"),
    ] {
        let Some(bench) = Bench::with_perf(flags) else { return };
        bench.out(&format!("$PERF record -q -e cpu-clock:u {options} -o perf.data ./painter ./plugin.so && $PERF script -i perf.data --no-inline > perf.txt"));
        let (ours, perfs) = (bench.folded("perf.data"), bench.folded("perf.txt"));
        // perf's own unwinder often gives up in a child process, so its stacks count only if they reach main.
        let whole = |stacks: &BTreeMap<String, u64>| {
            stacks
                .iter()
                .filter(|(stack, _)| stack.starts_with("main"))
                .map(|(_, count)| count)
                .sum::<u64>()
        };
        let equal: u64 =
            perfs.iter().map(|(stack, &count)| count.min(*ours.get(stack).unwrap_or(&0))).sum();
        assert!(
            whole(&perfs) > 0 && equal * 100 >= whole(&perfs) * 99 && whole(&ours) >= whole(&perfs),
            "{options}: {ours:?} {perfs:?}"
        );

        let report = bench.out(
            "$PERF report -i perf.data --stdio --no-children -g none -F sample,sym --dsos painter,plugin.so",
        );
        let rows: Vec<_> = report.lines().filter_map(|line| line.split_once("[.] ")).collect();
        assert!(rows.len() >= 2, "{report}");
        // perf stretches `_init` over the stubs that follow it.
        for (count, name) in
            rows.into_iter().filter(|(_, name)| !name.starts_with("0x") && name.trim() != "_init")
        {
            let own: u64 = ours
                .iter()
                .filter(|(stack, _)| stack.rsplit(';').next() == Some(name.trim()))
                .map(|(_, count)| count)
                .sum();
            assert_eq!(own.to_string(), count.trim(), "{name}");
        }
        if flags == "-O2" {
            let top = bench.out("callsight top perf.data --drop sharpen");
            assert!(
                top.contains("is in blur, mostly under poster.") && !top.contains("broken"),
                "{top}"
            );
        }
    }
}

#[test]
fn after_a_rebuild_only_the_build_in_the_cache_gives_names() {
    let Some(bench) = Bench::with_perf("-O1") else { return };
    bench.out("$PERF record -q -e cpu-clock:u -o perf.data ./painter && $PERF record -q -e cpu-clock:u -o - ./painter > piped.data");
    assert!(!bench.out("callsight top piped.data").contains("build"));
    bench.out("sleep 0.1 && cc -O0 $TESTS/programs/painter.c -o painter");
    assert!(bench.out("callsight top perf.data").contains("is in blur"));
    bench.out("rm -r .debug");
    for file in ["perf.data", "piped.data"] {
        let top = bench.out(&format!("callsight top {file}"));
        assert!(
            top.contains("is in [painter]") && top.contains("rebuilt") && !top.contains("blur"),
            "{top}"
        );
    }
}

#[test]
fn binaries_are_found_beside_the_recording_in_the_cache_or_among_the_arguments() {
    let bench = Bench::new();
    let is_named = |line: &str| bench.out(line).contains("is in blur");
    bench.out("cp $TESTS/fixtures/perf-data/two-events.data perf.data && mkfifo painter");
    assert!(!is_named("callsight top perf.data"));
    assert!(is_named("callsight top $TESTS/fixtures/perf-data/two-events.data"));
    assert!(is_named("callsight top $TESTS/fixtures/perf-data/painter.debug - < perf.data"));
    let json: Value = serde_json::from_str(&bench.out("callsight export perf.data")).unwrap();
    let modules = json["profiles"][0]["modules"].as_array().unwrap();
    let id =
        modules.iter().find(|module| module["path"] == "/tmp/demo/painter").unwrap()["build_id"]
            .as_str()
            .unwrap();
    bench.out(&format!(
        "d=.debug/.build-id/{}/{} && mkdir -p $d && cp $TESTS/fixtures/perf-data/painter $d/elf",
        &id[..2],
        &id[2..]
    ));
    assert!(is_named("callsight top perf.data"));

    let (status, _, error) = bench
        .run("head -c 5000 $TESTS/fixtures/perf-data/painter > cut && callsight top perf.data cut");
    assert!(status == 1 && error.contains("cut is cut off or damaged"), "{error}");
}

#[test]
fn show_prints_callers_callees_lines_and_instructions() {
    let bench = Bench::new();
    let show = |arguments: &str| {
        bench.run(&format!("cd $TESTS/fixtures/perf-data && callsight show {arguments}"))
    };
    let (_, text, _) = show("poster dwarf.data painter-optimised --asm");
    let has =
        |words: &[&str]| text.lines().any(|line| words.iter().all(|word| line.contains(word)));
    assert!(
        has(&["100.0%", "main"])
            && has(&["100.0%", "blur"])
            && has(&["%", "painter.c:19"])
            && has(&["%", "call", "<blur>"]),
        "{text}"
    );
    let (status, _, error) = show("sepia dwarf.data");
    assert!(status == 1 && error.contains("no function is named sepia"));
    let (status, _, error) = show("blur dwarf.script --asm");
    assert!(status == 1 && error.contains("no machine code"));
}
