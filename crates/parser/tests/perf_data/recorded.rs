use std::io::Read;

use callsight_profile::Profile;
use flate2::Compression;
use flate2::read::GzEncoder;

use crate::recordings::{Dropped, bytes};
use crate::soundness::assert_sound;
use crate::support::one;
use crate::{problems, stacks};

fn read(name: &str, binaries: &[&str]) -> Profile {
    let profile = Dropped::new(bytes(&format!("{name}.data")), binaries).read().unwrap().profile;
    assert_sound(&profile);
    profile
}

#[test]
fn stacks_and_weights_are_those_of_perf_script() {
    for name in ["frame-pointers", "dwarf", "pipe", "two-events", "group"] {
        let ours = read(name, &["painter", "painter-optimised", "plugin.so"]);
        let perfs = one(bytes(&format!("{name}.script")));
        assert_eq!(ours.metrics.len(), perfs.metrics.len(), "{name}");
        for (at, metric) in perfs.metrics.iter().enumerate() {
            assert_eq!(stacks(&ours, &metric.name), stacks(&perfs, &metric.name), "{name}");
            let position = ours.metrics.iter().position(|other| other == metric).unwrap();
            assert!((ours.total(position) - perfs.total(at)).abs() < 1e-9);
        }
    }
}

#[test]
fn a_child_an_exec_and_a_loaded_library_are_all_named() {
    let profile = read("frame-pointers", &["painter", "plugin.so"]);
    assert!(profile.threads().len() == 2 && profile.problems.is_empty());
    let all = stacks(&profile, "samples");
    assert!(
        all.keys().any(|stack| stack.ends_with("sharpen"))
            && !all.keys().any(|stack| stack.contains('[')),
        "{all:?}"
    );
}

#[test]
fn dwarf_finds_the_callers_in_code_without_frame_pointers() {
    let all = stacks(&read("dwarf", &["painter-optimised"]), "samples");
    assert!(
        all["painter-optimis main;poster;blur"] > 5 * all["painter-optimis main;thumbnail;blur"],
        "{all:?}"
    );
}

#[test]
fn the_first_event_named_is_the_default_metric() {
    assert_eq!(read("two-events", &[]).metrics[0].name, "cpu-clock:u");
}

#[test]
fn a_binary_is_known_by_its_build_id_under_any_name() {
    let recording = Dropped::new(bytes("two-events.data"), &["plugin.so"])
        .with("elf", bytes("painter"))
        .read()
        .unwrap();
    assert!(recording.profile.functions.find("blur").is_some() && recording.used == [1]);
}

#[test]
fn another_build_gives_no_names_and_is_reported() {
    let recording = Dropped::new(bytes("two-events.data"), &[])
        .with("new/painter", bytes("painter-optimised"))
        .read()
        .unwrap();
    let functions = &recording.profile.functions;
    assert!(
        functions.find("blur").is_none()
            && functions.find("[painter]").is_some()
            && !recording.rejected[0].is_damaged
    );
    assert!(
        problems(&recording.profile).contains("new/painter is not the build that was recorded")
    );
}

#[test]
fn a_stripped_binary_asks_for_its_debug_file_which_also_serves_alone() {
    let stripped = read("two-events", &["painter-stripped"]);
    let lacks =
        &stripped.functions.module(stripped.functions.find("[painter]").unwrap()).unwrap().lacks;
    assert_eq!(lacks.as_deref(), Some("the debug file of /tmp/demo/painter"));
    for binaries in [
        &["painter.debug"][..],
        &["painter.debug", "painter-stripped"],
        &["painter-stripped", "painter.debug"],
    ] {
        let profile = read("two-events", binaries);
        assert!(profile.has_lines() && profile.functions.find("blur").is_some(), "{binaries:?}");
        assert_eq!(profile.code.is_empty(), binaries.len() == 1);
    }
}

#[test]
fn a_binary_that_cannot_be_checked_is_not_used_in_silence() {
    assert!(problems(&read("pipe", &["painter"])).contains("no build ID to check painter"));
}

#[test]
fn a_recording_that_was_killed_gives_what_it_holds() {
    let mut file = bytes("frame-pointers.data");
    file[48..56].fill(0);
    file.truncate(6001);
    let profile = Dropped::new(file, &["painter"]).read().unwrap().profile;
    assert_eq!((stacks(&profile, "samples").len(), profile.total(1)), (3, 56.0));
    assert!(
        profile.metrics[0].name == "cpu-clock:u" && problems(&profile).contains("perf was killed")
    );
}

#[test]
fn gzip_changes_nothing() {
    let mut packed = Vec::new();
    GzEncoder::new(&bytes("dwarf.data")[..], Compression::fast()).read_to_end(&mut packed).unwrap();
    assert!(matches!(
        callsight_parser::open("a", &packed[..], 0),
        Ok(callsight_parser::Content::Recording(_))
    ));
    assert!(
        Dropped::new(packed, &["painter-optimised"]).read().unwrap().profile
            == read("dwarf", &["painter-optimised"])
    );
}

#[test]
fn gperftools_is_named_in_the_same_way() {
    let profile = Dropped::new(bytes("painter.prof"), &["painter"]).read().unwrap().profile;
    let (stacks, functions) = (profile.stacks().unwrap(), &profile.functions);
    let hottest = (0..stacks.parent.len())
        .max_by(|&a, &b| stacks.own[0][a].total_cmp(&stacks.own[0][b]))
        .unwrap();
    let path: Vec<_> =
        stacks.upwards(hottest).take(3).map(|node| functions.name(stacks.function[node])).collect();
    assert_eq!(
        (path, profile.metrics[0].sample_size),
        (vec!["blur", "poster", "main"], Some(0.004))
    );
    assert!(Dropped::new(bytes("painter.prof")[..99].to_vec(), &[]).read().is_err());
}
