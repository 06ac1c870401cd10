use fastrand::Rng;

use crate::recordings::{Dropped, bytes};
use crate::soundness::assert_sound;

fn damaged(mut file: Vec<u8>, random: &mut Rng) -> Vec<u8> {
    for _ in 0..random.usize(1..8) {
        let at = random.usize(..file.len());
        file[at] = random.choice([0, 1, 0x7f, 0xff, random.clone().u8(..)]).unwrap();
    }
    file
}

#[test]
fn damage_gives_an_error_or_a_sound_profile() {
    let mut outcomes = [0, 0];
    for (name, binary) in [
        ("frame-pointers", "painter"),
        ("dwarf", "painter-optimised"),
        ("pipe", "painter"),
        ("group", "painter"),
    ] {
        let recording = bytes(&format!("{name}.data"));
        for mut random in (0..200).map(Rng::with_seed) {
            let bad_recording = Dropped::new(damaged(recording.clone(), &mut random), &[binary]);
            let bad_binary = Dropped::new(recording.clone(), &[])
                .with(binary, damaged(bytes(binary), &mut random));
            for dropped in [bad_recording, bad_binary] {
                outcomes[dropped.read().iter().map(|read| assert_sound(&read.profile)).count()] +=
                    1;
            }
        }
    }
    assert!(outcomes[0] > 20 && outcomes[1] > 1000, "{outcomes:?}");
}

#[test]
fn a_file_that_is_cut_anywhere_says_so() {
    let recording = bytes("frame-pointers.data");
    for length in (8..recording.len() - 8).step_by(97) {
        match Dropped::new(recording[..length].to_vec(), &[]).read() {
            Ok(read) => assert!(
                read.profile.problems.iter().any(|problem| problem.is_cut_off()),
                "{length}"
            ),
            Err(error) => assert!(error.to_string().contains("cut off"), "{length}: {error}"),
        }
    }
}

#[test]
fn a_damaged_binary_is_named() {
    let read = Dropped::new(bytes("two-events.data"), &[])
        .with("painter", bytes("painter")[..5000].to_vec())
        .read()
        .unwrap();
    assert!(
        read.rejected[0].is_damaged
            && read.rejected[0].message.starts_with("painter is cut off or damaged")
    );
}
