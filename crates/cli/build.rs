//! Embeds the viewer in the command, if `CALLSIGHT_SITE` names a built site, as `scripts/build` has it.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use flate2::Compression;
use flate2::write::GzEncoder;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=CALLSIGHT_SITE");
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let mut entries = String::new();
    if let Some(site) = env::var_os("CALLSIGHT_SITE") {
        println!("cargo::rerun-if-changed={}", site.display());
        let mut paths =
            fs::read_dir(site)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        for (name, path) in paths.iter().filter_map(|path| Some((plain_name(path)?, path))) {
            let mut packer =
                GzEncoder::new(fs::File::create(out.join(&name))?, Compression::default());
            io::copy(&mut fs::File::open(path)?, &mut packer)?;
            packer.finish()?;
            _ = write!(entries, "({name:?}, include_bytes!({:?})),", out.join(&name));
        }
    }
    fs::write(out.join("viewer.rs"), format!("&[{entries}]"))
}

/// `app.wasm` for `app-0123456789ab.wasm`. The files with such names are the viewer.
fn plain_name(path: &Path) -> Option<String> {
    let (name, hash) = path.file_stem()?.to_str()?.split_once('-')?;
    let is_hash = hash.bytes().all(|digit| digit.is_ascii_hexdigit());
    is_hash.then_some(format!("{name}.{}", path.extension()?.display()))
}
