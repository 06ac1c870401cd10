//! The crate's modules are layers: each imports only from those that `lib.rs` lists before it.

use std::fs;
use std::path::{Path, PathBuf};

fn source_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| source_files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn no_import_points_upwards() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = fs::read_to_string(root.join("lib.rs")).unwrap();
    let layers: Vec<_> =
        lib.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    let mut imports = 0;
    for (position, layer) in layers.iter().enumerate() {
        for file in source_files(&root.join(layer)) {
            let text = fs::read_to_string(&file).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            for path in code.flat_map(|line| line.split("crate::").skip(1)) {
                let first = path.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
                let is_allowed =
                    layers[..=position].contains(&first) || ["Error", "seeded"].contains(&first);
                assert!(is_allowed, "{} imports crate::{path}", file.display());
                imports += 1;
            }
        }
    }
    assert!(imports > layers.len());
}
