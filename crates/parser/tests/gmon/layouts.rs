//! Other writers' files, and sums of files.

use callsight_parser::gmon::Part;
use callsight_profile::Unit;

use crate::written::{Written, symbol};
use crate::{FIXTURES, arcs, assert_close, assert_misses, fixture, own, read, recorded, rows};

fn part(bytes: &[u8]) -> Option<Part> {
    Part::of(&bytes[..bytes.len().min(Part::HEAD)], bytes.len() as u64)
}

#[test]
fn each_fixture_is_recognised_by_its_head() {
    for entry in std::fs::read_dir(FIXTURES).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let expected = match name.rsplit('.').next() {
            Some("gmon" | "sum") => Some(Part::Counts),
            Some("txt" | "md") => None,
            _ => Some(Part::Program),
        };
        assert_eq!(part(&fixture(&name)), expected, "{name}");
    }
}

#[test]
fn other_files_are_not_claimed() {
    let utf16: Vec<_> = "gmon.out".repeat(99).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let gzip = [&[0x1f, 0x8b, 8][..], &[0; 99]].concat();
    let java = b"\xca\xfe\xba\xbe\0\0\0\x34";
    for bytes in [&b""[..], b"gmon;main 1\n", b"MZ;main 1\n", &utf16, &gzip, java, &[0; 4096]] {
        assert_eq!(part(bytes), None, "{bytes:?}");
    }
}

#[test]
fn both_bsd_layouts_read_as_the_gnu_one_does() {
    for is_old in [false, true] {
        let bytes = Written::by("graph").bsd(is_old);
        assert_eq!(part(&bytes), Some(Part::Counts));
        let profile = read(&["graph"], &[&bytes]).unwrap();
        assert_eq!(profile.evidence, recorded("graph").evidence);
        assert_eq!(profile.problems.len(), usize::from(is_old));
    }
}

#[test]
fn addresses_that_include_the_load_address_are_rebased() {
    let (mut file, slide) = (Written::by("graph"), 0x55d0_c0de_1000);
    file.range = file.range.start + slide..file.range.end + slide;
    for [from, to, _] in &mut file.arcs {
        (*from, *to) = (*from + slide, *to + slide);
    }
    assert_eq!(read(&["graph"], &[&file.gnu()]).unwrap(), recorded("graph"));
}

#[test]
fn sums_do_not_wrap() {
    let mut file = Written::by("graph").sampled_at(symbol("graph", "scan").start + 20, u16::MAX);
    file.arcs.iter_mut().for_each(|arc| arc[2] = u32::MAX.into());
    let profile = read(&["graph"], &[&file.gnu(), &file.gnu(), &file.bsd(false)]).unwrap();
    assert_close(own(&profile, "scan"), 3.0 * 655.35);
    assert!(arcs(&profile).contains(&"walk > walk 12884901885".to_owned()));
}

#[test]
fn each_file_is_timed_by_its_own_clock() {
    let slow = Written::by("graph").sampled_at(symbol("graph", "scan").start + 20, 50);
    let fast = Written { rate: 1000, ..slow.clone() };
    let profile = read(&["graph"], &[&fast.gnu(), &slow.gnu()]).unwrap();
    assert_close(profile.total(0), 0.55);
    assert_eq!(profile.metrics[0].sample_size, Some(0.01));

    let cycles = Written { unit: "cycles", rate: 1, ..slow.clone() }.gnu();
    let profile = read(&["graph"], &[&cycles]).unwrap();
    assert_eq!((&profile.metrics[0].unit, profile.total(0)), (&Unit::Count("cycles".into()), 50.0));
    let refusal = read(&["graph"], &[&slow.gnu(), &cycles]).unwrap_err().to_string();
    assert!(refusal.contains("it counts cycles, but earlier samples count seconds"), "{refusal}");
}

#[test]
fn gprofs_own_sum_is_read_with_a_warning() {
    let counts = fixture("graph.gmon");
    let profile = read(&["graph"], &[&fixture("graph.sum")]).unwrap();
    let added = read(&["graph"], &[&counts, &counts]).unwrap().graph().unwrap().clone();
    assert_eq!(profile.graph(), Some(&callsight_profile::Graph { threads: Vec::new(), ..added }));
    assert_misses(&profile, "gprof -s");
}

#[test]
fn calls_into_a_profiled_library_are_counted_as_missing() {
    let mut file = Written::by("graph");
    file.arcs.push([file.arcs[0][0], 0x7f00_0000_1234, 17]);
    let profile = read(&["graph"], &[&file.gnu()]).unwrap();
    assert_eq!(profile.evidence, recorded("graph").evidence);
    assert_misses(&profile, "(17 in all)");
}

#[test]
fn a_debug_probes_samples_of_thumb_firmware_need_no_arcs() {
    let [filter, transmit] = ["filter", "transmit"].map(|name| symbol("firmware", name).start & !1);
    let range = filter..transmit + 0x1000;
    let mut bins = vec![0; (range.end - range.start) as usize / 2];
    (bins[0], bins[(transmit - filter) as usize / 2], bins[0x700]) = (30, 60, 10);
    let file = Written { word: 4, range, rate: 10, unit: "seconds", bins, arcs: vec![] };
    let profile = read(&["firmware"], &[&file.gnu()]).unwrap();
    assert_eq!(rows(&profile)[1..], [("filter", 3.0, None), ("transmit", 6.0, None)]);
    assert_close(profile.total(0), 10.0);
    assert_misses(&profile, "No calls were recorded");
}

#[test]
fn a_files_histograms_add_up_unless_they_partly_overlap() {
    let whole = Written { arcs: vec![], ..Written::by("graph") };
    let total = recorded("graph").total(0);
    let twice = [&whole.gnu()[..], &whole.gnu()[20..]].concat();
    assert_close(read(&["graph"], &[&twice]).unwrap().total(0), 2.0 * total);

    let shifted = Written { range: 8..whole.range.end, ..whole.clone() };
    let profile = read(&["graph"], &[&[&whole.gnu()[..], &shifted.gnu()[20..]].concat()]).unwrap();
    assert_close(profile.total(0), total);
    assert_misses(&profile, "cut off or damaged");
}
