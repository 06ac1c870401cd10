//! The command's output and exit statuses.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures");
const EXAMPLES: &str = "../../www/examples";

/// The exit status, standard output and standard error.
fn run(arguments: &str, input: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_callsight"));
    command.current_dir(FIXTURES).args(arguments.split(' '));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // The command may stop before it reads.
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn top_prints_the_sentence_the_rows_and_the_findings() {
    let (status, text, _) = run("top gprof/full.txt -n 1", "");
    let expected = "gprof/full.txt: 0.40 s, 40 samples, 9 functions, gprof report
95% of the time is in settle, called 35,000 times.

        Self         Total   Calls  Self/call  Total/call  Function
95.0% 0.38 s  95.0% 0.38 s  35,000      11 µs       11 µs  settle
and 8 more rows

! Only 40 samples";
    assert!(status == 0 && text.starts_with(expected), "{text}");
}

#[test]
fn export_reads_several_files_and_standard_input() {
    let (_, text, _) = run("export gdb/tree.txt - --to json", "main;a 2\n");
    let json: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(json["version"], 1);
    assert_eq!(json["profiles"][0]["threads"][1]["name"], "sorter (1)");
    let node = &json["profiles"][1]["threads"][0]["nodes"][1];
    assert_eq!(
        [&node["function"], &node["parent"], &node["total"], &node["guessed"]]
            .map(Value::to_string),
        ["1", "0", "2.0", "false"]
    );
}

#[test]
fn options_choose_threads_and_transform() {
    let (_, text, _) = run(
        "export gdb/tree.txt --to folded --thread sorter --focus shuffle --hide-matching ^__",
        "",
    );
    assert_eq!(text, "shuffle;rand 20\n");
}

#[test]
fn every_format_is_written() {
    for (format, start) in [
        ("csv", "Function,"),
        ("markdown", "| Self |"),
        ("flame-svg", "<svg"),
        ("graph-svg", "<svg"),
        ("dot", "digraph"),
        ("folded", "main;"),
    ] {
        let (status, text, _) = run(&format!("export gprof/full.txt --to {format}"), "");
        assert!(status == 0 && text.starts_with(start), "{format}: {text}");
    }
}

#[test]
fn an_export_without_room_for_findings_still_reports_lost_lines() {
    let (status, text, message) =
        run("export - --to folded", "main;a 2\nmain;b two\nmain;c 1\nmain;d 1\n");
    assert!(status == 0 && text.lines().count() == 3 && message.contains("line 2"), "{message}");
}

#[test]
fn diff_fails_only_over_the_threshold() {
    let files = format!("{EXAMPLES}/planner-fixed.txt {EXAMPLES}/planner.txt");
    let (status, text, message) = run(&format!("diff {files} --fail-over 5"), "");
    assert!(
        status == 3
            && text.contains("▲ +")
            && text.starts_with("Slower: route::Frontier<…>::pop_cheapest grew")
            && message.contains("--fail-over 5"),
        "{text}{message}"
    );
    assert_eq!(run(&format!("diff {files} --fail-over 9000"), "").0, 0);
    let planted = "planted/slow-1.perf.gz planted/base-1.perf.gz";
    assert_eq!(run(&format!("diff {planted} --fail-over 0"), "").0, 0);
    let planted = "planted/base-1.perf.gz planted/slow-1.perf.gz --fail-over 150";
    assert_eq!(run(&format!("diff {planted}"), "").0, 0);
    assert_eq!(run(&format!("diff {planted} --focus parse"), "").0, 3);
    let (status, _, message) =
        run("diff gprof/full.txt gprof/full.txt --drop main --fail-over 5", "");
    assert!(status == 1 && message.contains("no cost"), "{message}");
    let (_, text, _) =
        run("diff --before gmon/graph.txt --after gmon/graph gmon/graph.gmon --to json", "");
    let json: Value = serde_json::from_str(&text).unwrap();
    let functions = json["functions"].as_array().unwrap();
    assert!(
        functions.len() > 3
            && functions.iter().all(|f| f["time_changed"] == false && f["calls_changed"] == false),
        "{text}"
    );
}

#[test]
fn bad_input_exits_1_and_bad_usage_2() {
    for (arguments, expected, cause) in [
        ("top -", 1, "standard input: the file is empty"),
        ("top absent.txt", 1, "absent.txt: "),
        ("top gprof/full.txt --focus nothing", 1, "no function is named nothing"),
        ("top gprof/full.txt --metric Ir", 1, "time, calls"),
        ("top gdb/tree.txt --thread nobody", 1, "no thread matches"),
        ("diff gprof/full.txt gdb/tree.txt", 1, "cannot be compared"),
        ("export gprof/full.txt gdb/tree.txt --to csv", 2, "--profile"),
        ("export gprof/full.txt --to pie", 2, "possible values"),
        ("top gprof/full.txt --hide-matching (", 2, "regular expression"),
        ("diff gprof/full.txt", 2, "give two profiles"),
        ("top gprof/full.txt --range 1..", 1, "does not record the order"),
        ("top parallel/lock-planted.gdb.gz --range 25..", 1, "25 samples long"),
        ("top parallel/lock-planted.gdb.gz --range 4..2", 2, "after its start"),
        ("top gprof/full.txt --by module", 1, "does not say which module"),
    ] {
        let (status, text, message) = run(arguments, "");
        assert!(
            status == expected && text.is_empty() && message.contains(cause),
            "{arguments}: {status} {message}"
        );
    }
}

#[test]
fn without_the_viewer_a_page_is_refused_in_one_line() {
    for command in ["open absent.txt", "export absent.txt --to html", "diff a b --to html"] {
        let (status, text, error) = run(command, "");
        assert_eq!((status, &*text, error.lines().count()), (1, "", 1));
        assert!(error.contains("./scripts/build"), "{error}");
    }
}

#[test]
fn completions_offer_the_commands_and_the_formats() {
    for shell in ["bash", "zsh", "fish"] {
        let (status, script, _) = run(&format!("completions {shell}"), "");
        assert!(status == 0 && script.contains("flame-svg") && script.contains("open"), "{shell}");
    }
}

#[test]
fn top_names_phases_and_follows_a_range_and_a_grouping() {
    const FILE: &str = "parallel/phase-planted.perf.gz";
    let text = |arguments: &str| run(&arguments.replace('#', FILE), "").1;
    assert!(text("top #").contains("\nPhases: solve in 0–"));
    assert!(!text("top # --range ..0.5").contains("reindex"));
    assert!(text("top # --by module").contains("  Module\n"));
    assert!(text("top gmon/graph gmon/graph.gmon --by file").contains("graph.c"));
    assert!(text("diff # --baseline-range ..0.1 --range 0.95..1.05").contains("solve  [gone]"));
}

#[test]
fn the_files_of_one_callgrind_run_are_threads_of_one_profile() {
    let folder = tempfile::tempdir().unwrap();
    let part = |pid, thread, cost| {
        format!(
            "# callgrind format\npid: {pid}\npart: 1\nthread: {thread}\nevents: Ir\nfn=work\n1 {cost}\n"
        )
    };
    let files = [
        ("out.7", String::new()),
        ("out.7-01", part(7, 1, 10)),
        ("out.8-01", part(8, 1, 5)),
        ("out.7-02", part(7, 2, 20)),
        ("again", part(7, 1, 1)),
    ];
    let paths = files.map(|(name, text)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).display().to_string()
    });
    let json: Value =
        serde_json::from_str(&run(&format!("export {}", paths.join(" ")), "").1).unwrap();
    let profiles = json["profiles"].as_array().unwrap();
    assert_eq!(
        profiles.iter().map(|profile| &profile["total"]).collect::<Vec<_>>(),
        [30.0, 5.0, 1.0]
    );
    assert_eq!(
        profiles[0]["functions"][0]["across_threads"],
        serde_json::json!([10.0, 15.0, 20.0])
    );
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    for arguments in
        [["top", "gprof/full.txt"], ["top", "absent.txt"], ["export", "gprof/full.txt"]]
    {
        let (reader, closed) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_callsight"));
        command
            .current_dir(FIXTURES)
            .args(arguments)
            .stdout(closed.try_clone().unwrap())
            .stderr(closed);
        assert_eq!(command.status().unwrap().code(), Some(i32::from(arguments[1] == "absent.txt")));
    }
}
