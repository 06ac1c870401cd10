//! Folders, zip files and packed programs through the command.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures");

fn top(folder: &Path, files: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_callsight"))
        .current_dir(folder)
        .arg("top")
        .args(files)
        .output()
        .unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn build_folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir_all(folder.path().join("build/bin")).unwrap();
    for (from, to) in [
        ("gmon/graph-lto", "a"),
        ("gmon/figures", "b"),
        ("gmon/graph", "bin/app"),
        ("gmon/graph.gmon", "gmon.out"),
        ("gdb/tree.txt", "tree.txt"),
    ] {
        fs::copy(format!("{FIXTURES}/{from}"), folder.path().join("build").join(to)).unwrap();
    }
    fs::write(folder.path().join("build/app.o"), b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x01\0")
        .unwrap();
    fs::write(folder.path().join("build/Makefile"), "all: app\n").unwrap();
    folder
}

#[test]
fn a_build_folder_gives_its_profiles_and_the_program_that_fits() {
    let folder = build_folder();
    let text = top(folder.path(), &["build"]);
    assert!(
        text.starts_with("app with build/gmon.out: ")
            && text.contains("\nbuild/tree.txt: ")
            && !text.contains("newer"),
        "{text}"
    );
    assert!(top(folder.path(), &["build/bin"]).contains("no profile was found among its files"));
}

#[test]
fn a_program_that_is_newer_than_its_run_is_pointed_out() {
    let folder = build_folder();
    let run = File::options().write(true).open(folder.path().join("build/gmon.out")).unwrap();
    run.set_modified(SystemTime::now() - Duration::from_mins(1)).unwrap();
    assert!(
        top(folder.path(), &["build/bin/app", "build/gmon.out"])
            .contains("! The executable is newer than the run.")
    );
}
