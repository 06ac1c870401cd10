//! Cut or corrupted files give a refusal or a sound profile, never a panic.

use callsight_parser::gmon::{self, File, Options, Part};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{GRAPHS, fixture, rows};

/// Says whether the files opened.
fn assert_sound(program: &[u8], counts: &[u8]) -> bool {
    Part::of(counts, counts.len() as u64);
    let (program, counts) = (File { name: "a", bytes: program }, File { name: "b", bytes: counts });
    let Ok(profile) = gmon::read(&[program], &[counts], Options { lines: true }) else {
        return false;
    };
    let own = rows(&profile).into_iter().map(|row| row.1);
    for cost in own.chain(profile.lines.of(0, |_| true).map(|line| line.cost)) {
        assert!(cost.is_finite() && cost >= 0.0);
    }
    true
}

#[test]
fn a_damaged_bin_still_opens() {
    let mut counts = fixture("graph.gmon");
    counts[61] = 1;
    assert!(assert_sound(&fixture("graph"), &counts));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damage_to_either_file_is_survived(
        name in select([&GRAPHS[..], &["clones", "figures", "inlined", "workers"]].concat()),
        file in 0..2_usize,
        cut in proptest::option::weighted(0.2, any::<Index>()),
        changes in prop::collection::vec((any::<Index>(), any::<u8>(), 1..9_usize, 0..3), 1..8),
    ) {
        let mut files = [fixture(name), fixture(&format!("{name}.gmon"))];
        let bytes = &mut files[file];
        for (at, byte, length, place) in changes {
            // Headers and tables are at the two ends.
            let at = match place {
                0 => at.index(64),
                1 => bytes.len() - 1 - at.index(bytes.len() / 8),
                _ => at.index(bytes.len()),
            };
            bytes[at..].iter_mut().take(length).for_each(|old| *old = byte);
        }
        if let Some(cut) = cut {
            bytes.truncate(cut.index(bytes.len()));
        }
        assert_sound(&files[0], &files[1]);
    }
}
