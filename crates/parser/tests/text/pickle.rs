//! gdbpmp's saved file.

use crate::{fixture, fixture_bytes, one, paths, sorted, threads};

/// Python 2's way to start an object of a class, and its dictionary.
fn object(class: &str) -> Vec<u8> {
    format!("(cgdbtypes\n{class}\no").into_bytes()
}

/// A thread whose root has one callee, `callee`, which can recall the root as memo 0.
fn saved_with(callee: &[u8]) -> Vec<u8> {
    let [thread, function] = ["GDBThread", "GDBFunction"].map(object);
    let root = b"q\x00}(U\x04nameNU\x05countK\x00U\x0csubfunctions]";
    [
        b"\x80\x02}K\x01",
        &thread[..],
        b"}(U\x04nameNU\x08function",
        &function,
        root,
        callee,
        b"aububs.",
    ]
    .concat()
}

fn refusal(bytes: &[u8]) -> String {
    callsight_parser::read(bytes).unwrap_err().to_string()
}

#[test]
fn each_protocol_gives_the_stacks_that_gdb_saw() {
    let seen = sorted(paths(&one(fixture("gdb/backtraces.txt"))).into_iter());
    for protocol in [2, 5] {
        let profile = one(fixture_bytes(&format!("gdb/saved-protocol-{protocol}.gdbpmp")));
        assert_eq!(sorted(paths(&profile).into_iter()), seen);
        assert_eq!(threads(&profile), [(Some(1), "workers", 40.0), (Some(2), "sorter (1)", 40.0)]);
    }
}

#[test]
fn a_very_deep_tree_from_python_2_is_read() {
    let open = [&object("GDBFunction")[..], b"}(U\x04nameU\x01fU\x05countK\x01U\x0csubfunctions]"]
        .concat();
    let chain = [open.repeat(30_000), b"ub".to_vec(), b"aub".repeat(29_999)].concat();
    assert_eq!(one(saved_with(&chain)).total(0), 30_000.0);
}

#[test]
fn cycles_other_classes_and_cut_files_are_refused() {
    assert!(refusal(&saved_with(b"h\x00")).contains("damaged"));
    assert!(
        refusal(b"\x80\x02ccollections\nOrderedDict\n)R.").contains("not one that gdbpmp saved")
    );
    let leaf = |class| {
        let fields = b"}(U\x04nameU\x01fU\x05countK\x01U\x0csubfunctions]ub";
        saved_with(&[&object(class)[..], fields].concat())
    };
    assert_eq!(one(leaf("GDBFunction")).total(0), 1.0);
    assert!(refusal(&leaf("Other")).contains("not one that gdbpmp saved"));
    assert!(refusal(&fixture_bytes("gdb/saved-protocol-5.gdbpmp")[..500]).contains("cut off"));
}
