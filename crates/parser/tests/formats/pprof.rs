use std::io::Read;

use callsight_profile::Problem;

use crate::support::*;
use crate::{line_costs, metrics, refusal, self_costs, sums};

/// `140ms 35.90% 35.90%  140ms 35.90%  main.divides (inline)`
fn flat_cost(line: &str) -> Option<(&str, f64)> {
    let words: Vec<_> = line.split_whitespace().collect();
    let cost = words.first()?.trim_end_matches(char::is_alphabetic).parse().ok()?;
    let name = line.rsplit_once("%  ")?.1.trim_end_matches(" (inline)");
    Some((name, cost))
}

#[test]
fn self_costs_equal_pprofs() {
    for (name, per_unit) in [("cpu", 1e3), ("allocs", 1.0)] {
        let profile = one(fixture_bytes(&format!("pprof/{name}.pb.gz")));
        let mut found = self_costs(&profile, 0);
        found.values_mut().for_each(|cost| *cost = (*cost * per_unit).round());
        assert_eq!(
            found,
            sums(fixture(&format!("pprof/{name}.top")).lines().filter_map(flat_cost))
        );
        assert_eq!((&*profile.source.format, &profile.problems[..]), ("pprof", &[][..]));
    }
}

#[test]
fn the_default_sample_type_comes_first() {
    let cpu = one(fixture_bytes("pprof/cpu.pb.gz"));
    assert_eq!(metrics(&cpu), ["cpu in seconds", "samples in samples"]);
    assert_eq!(cpu.metrics[0].sample_size, Some(0.01));
    let allocs = metrics(&one(fixture_bytes("pprof/allocs.pb.gz")));
    assert_eq!(allocs[..2], ["alloc_space in bytes", "alloc_objects in alloc_objects"]);
}

#[test]
fn an_inlined_function_is_a_frame_with_its_own_lines() {
    let profile = one(fixture_bytes("pprof/cpu.pb.gz"));
    let path = "runtime.main;main.main;main.primesBelow;main.divides ";
    assert!(paths(&profile).iter().any(|found| found.starts_with(path)));
    crate::assert_close(
        line_costs(&profile)["./primes.go:12"],
        self_costs(&profile, 0)["main.divides"],
    );
}

#[test]
fn a_cut_off_file_says_so() {
    let mut bytes = Vec::new();
    let packed = fixture_bytes("pprof/cpu.pb.gz");
    flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut bytes).unwrap();
    let profile = one(&bytes[..bytes.len() - 3]);
    assert_eq!(profile.total(1), one(&bytes).total(1));
    assert!(
        matches!(profile.problems.last(), Some(Problem::EndsEarly(why)) if why.contains("cut off"))
    );
    assert!(refusal(&bytes[..100]).contains("before it says what was measured"));
}

/// One sample of `value` at a location that has a mapping and no symbol.
fn unsymbolized(value: &[u8]) -> Vec<u8> {
    let tables = b"\x0a\x04\x08\x01\x10\x01\x1a\x04\x08\x01\x28\x02\x22\x04\x08\x07\x10\x01";
    let strings = b"\x32\x00\x32\x05bytes\x32\x09/lib/z.so";
    [&tables[..], strings, &[0x12, 3 + value.len() as u8, 0x08, 7, 0x10], value].concat()
}

#[test]
fn a_frame_without_a_symbol_is_named_after_its_module() {
    assert_eq!(paths(&one(unsymbolized(&[42]))), ["[z.so] 42"]);
}

#[test]
fn a_difference_of_profiles_is_refused() {
    let minus_one = [0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1];
    assert!(refusal(unsymbolized(&minus_one)).contains("negative"));
}

#[test]
fn a_field_of_a_later_version_is_passed_over() {
    let later = [0xa2, 1, 2, b'h', b'i'];
    assert_eq!(one([&later[..], &unsymbolized(&[42]), &later].concat()), one(unsymbolized(&[42])));
}

#[test]
fn a_negative_column_is_left_out_and_the_others_stay() {
    let second_type = b"\x0a\x04\x08\x02\x10\x01";
    let values = [42, 0x10, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1];
    let profile = one([&unsymbolized(&values), &second_type[..]].concat());
    assert_eq!((profile.metrics.len(), profile.total(0)), (1, 42.0));
    assert!(matches!(&profile.problems[..], [Problem::Missing(why)] if why.contains("negative")));
}

#[test]
fn dropped_frames_give_their_cost_to_the_caller() {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(&fixture_bytes("pprof/cpu.pb.gz")[..])
        .read_to_end(&mut bytes)
        .unwrap();
    let mut strings = 0;
    let mut rest = &bytes[..];
    while let Ok((field, kind)) = prost::encoding::decode_key(&mut rest) {
        prost::encoding::skip_field(kind, field, &mut rest, Default::default()).unwrap();
        strings += u8::from(field == 6);
    }
    let whole = one(&bytes);
    let dropped = one([&bytes[..], b"\x32\x0bmain\\.div.*\x38", &[strings]].concat());
    let [before, after] = [&whole, &dropped].map(|profile| self_costs(profile, 1));
    assert!(!after.contains_key("main.divides") && dropped.total(1) == whole.total(1));
    assert_eq!(
        after["main.primesBelow"],
        before["main.divides"] + before.get("main.primesBelow").unwrap_or(&0.0)
    );
}
