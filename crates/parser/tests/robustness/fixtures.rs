use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{fs, panic};

use callsight_parser::read;
use fastrand::Rng;

use crate::soundness::assert_sound;

const DAMAGED_COPIES: u64 = 60;
/// Other tools' answers, notes, and archives, which are opened as folders.
const NOT_PROFILES: [&str; 5] = ["inferno", "annotate", "top", "md", "zip"];

/// Each profile under `tests/fixtures`, but for gmon.out and perf.data, which need their binaries.
fn fixtures() -> Vec<(PathBuf, Vec<u8>)> {
    let mut waiting = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures")];
    let mut found = Vec::new();
    while let Some(path) = waiting.pop() {
        if path.is_dir() && !path.ends_with("gmon") && !path.ends_with("perf-data") {
            waiting.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.is_file()
            && !NOT_PROFILES.iter().any(|kind| path.extension() == Some(kind.as_ref()))
        {
            found.push((path.clone(), fs::read(path).unwrap()));
        }
    }
    assert!(found.len() > 30);
    found
}

struct Chunked<'a>(&'a [u8], usize);

impl Read for Chunked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(self.1 as u64).read(buffer)
    }
}

#[test]
fn the_size_of_chunks_changes_nothing() {
    for (path, bytes) in fixtures() {
        let whole = read(&bytes[..]).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        whole.iter().for_each(assert_sound);
        for size in [1, 7, 100] {
            assert!(read(Chunked(&bytes, size)).unwrap() == whole, "{path:?} in chunks of {size}");
        }
    }
}

/// Detection reads the head in one piece, so only what follows it meets the chunks.
#[test]
fn the_size_of_chunks_changes_nothing_past_the_head() {
    for (path, bytes) in fixtures() {
        let bytes = unpacked(bytes);
        // In JSON, the padding comes after the first keys, by which the format is recognised.
        let long = match bytes.iter().skip(200).position(|&byte| byte == b'[') {
            Some(bracket) if bytes.starts_with(b"{\"") => {
                let (start, rest) = bytes.split_at(200 + bracket + 1);
                [start, &[b' '; 1 << 16], rest].concat()
            }
            // A pprof file is made long by comments, which are field 13.
            _ if str::from_utf8(&bytes).is_err() && path.extension() == Some("gz".as_ref()) => {
                [[13 << 3, 0].repeat(1000), bytes.clone(), [13 << 3, 0].repeat(1 << 15)].concat()
            }
            _ => bytes.repeat((1 << 16) / bytes.len() + 2),
        };
        let whole = read(&long[..]).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        assert!(!whole.is_empty() && read(Chunked(&long, 3)).unwrap() == whole, "{path:?}");
    }
}

fn unpacked(bytes: Vec<u8>) -> Vec<u8> {
    let mut unpacked = Vec::new();
    let is_packed = flate2::read::GzDecoder::new(&bytes[..]).read_to_end(&mut unpacked).is_ok();
    if is_packed { unpacked } else { bytes }
}

fn damaged(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    const INSERTS: [&str; 8] =
        ["-", "\n", "e308", "99999999999999999999", " NaN ", "0", "\t", "\u{0}"];
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..6) {
        let start = random.usize(..=bytes.len());
        let end = bytes.len().min(start + random.usize(..200));
        match random.usize(..5) {
            0 => bytes.truncate(start),
            1 => drop(bytes.drain(start..end)),
            2 => drop(bytes.splice(start..start, bytes[start..end].to_vec())),
            3 => drop(bytes.splice(start..end.min(start + 1), [random.u8(..)])),
            _ => drop(bytes.splice(start..start, random.choice(INSERTS).unwrap().bytes())),
        }
    }
    bytes
}

#[test]
fn cut_and_corrupt_copies_give_an_error_or_a_sound_profile() {
    let mut opened = 0;
    for (path, bytes) in fixtures() {
        // Damage to packed bytes would only ever test the checksum.
        let bytes = unpacked(bytes);
        for seed in 0..DAMAGED_COPIES {
            let copy = damaged(&bytes, &mut Rng::with_seed(seed));
            let outcome =
                panic::catch_unwind(|| read(&copy[..]).iter().flatten().map(assert_sound).count());
            opened += outcome.unwrap_or_else(|_| panic!("{path:?} with seed {seed}"));
        }
    }
    assert!(opened > 1000, "only {opened} copies opened");
}
