//! Endless input is refused by name, under a cap on memory and processor time.

#![cfg(target_os = "linux")]

use std::process::Command;

/// What `callsight top` says of the output of `source`, with this many MiB of address space.
fn refusal(source: &str, mebibytes: u32) -> String {
    let script =
        format!("{source} | (ulimit -v {}; ulimit -t 100; exec \"$0\" top -)", mebibytes << 10);
    let output =
        Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_callsight")]).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn an_endless_line() {
    assert!(refusal("tr '\\0' x </dev/zero", 400).contains("longer than the limit of 64 MiB"));
}

#[test]
fn an_endless_stack() {
    let source = "(echo 'app 1 1.0: 1 cpu-clock:'; yes '\t11 f+0x1 (/a.so)')";
    assert!(refusal(source, 800).contains("deeper than the limit of 1000000 frames"));
}

#[test]
fn endless_distinct_stacks() {
    let source = format!("seq -f 'f%.0f{} 1' 1 inf", ";a".repeat(5000));
    assert!(refusal(&source, 2000).contains("more than the limit of 30000000 call-tree nodes"));
}

#[test]
fn endless_reports() {
    let source = "yes 'Each sample counts as 0.01 seconds.'";
    assert!(refusal(source, 400).contains("more than the limit of 10000 reports"));
}

#[test]
fn endless_names_run_out_of_memory() {
    assert!(refusal("seq -f 'main;function_%.0f 1' 1 inf", 150).contains("out of memory"));
}
