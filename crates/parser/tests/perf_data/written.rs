//! Recordings that the tests write record by record, as perf would to a pipe.

use callsight_profile::{Problem, Profile};

use crate::recordings::{Dropped, bytes};
use crate::{problems, stacks};

const PROCESS: u64 = 7 << 32 | 7;
const KERNEL: u64 = 0xffff_ffff_8100_0000;
/// The bits of `sample_type`.
const IP_THREAD_TIME: u64 = 7;
const BRANCHES: u64 = 1 << 11;
const REGISTERS_AND_STACK: u64 = 3 << 12;
const IN_KERNEL: u16 = 1;
const IN_USER_CODE: u16 = 2;

struct Pipe(Vec<u8>);

impl Pipe {
    fn new(sample_type: u64, branches: u64, registers: u64) -> Self {
        let (software, has_times) = (96 << 32 | 1, 1 << 18);
        let event = [software, 0, 1000, sample_type, 0, has_times, 0, 0, 0, branches, registers, 0];
        Self([*b"PERFILE2", 16u64.to_le_bytes()].concat()).record(64, 0, &event, &[])
    }

    fn plain() -> Self {
        Self::new(IP_THREAD_TIME, 0, 0)
    }

    fn record(mut self, kind: u32, flags: u16, words: &[u64], rest: &[u8]) -> Self {
        let size = 8 + 8 * words.len() + rest.len();
        let header = (size as u64) << 48 | u64::from(flags) << 32 | u64::from(kind);
        self.0.extend(
            [&[header], words]
                .concat()
                .into_iter()
                .flat_map(u64::to_le_bytes)
                .chain(rest.iter().copied()),
        );
        self
    }

    fn map(self, time: u64, mode: u16, start: u64, offset: u64, path: &str) -> Self {
        let rest =
            [format!("{path:\0<32}").as_bytes(), &PROCESS.to_le_bytes(), &time.to_le_bytes()]
                .concat();
        self.record(1, mode, &[PROCESS, start, 0x1000, offset], &rest)
    }

    fn sample(self, time: u64, mode: u16, address: u64) -> Self {
        self.record(9, mode, &[address, PROCESS, time], &[])
    }

    fn round(self) -> Self {
        self.record(68, 0, &[], &[])
    }

    fn read(self, files: &[(&str, &[u8])]) -> Profile {
        files
            .iter()
            .fold(Dropped::new(self.0, &[]), |all, (name, content)| {
                all.with(name, content.to_vec())
            })
            .read()
            .unwrap()
            .profile
    }

    fn refusal(self) -> String {
        Dropped::new(self.0, &[]).read().err().unwrap().to_string()
    }
}

fn drawn(profile: &Profile) -> Vec<String> {
    stacks(profile, "samples")
        .into_iter()
        .map(|(stack, count)| format!("{} {count}", stack.split_once(' ').unwrap().1))
        .collect()
}

#[test]
fn a_sample_belongs_to_the_mapping_of_its_time_whatever_the_order_in_the_file() {
    let first_cpu = Pipe::plain()
        .sample(20, IN_USER_CODE, 0x1000)
        .sample(40, IN_USER_CODE, 0x1000)
        .sample(50, IN_USER_CODE, 0x1000)
        .round();
    let second_cpu = first_cpu
        .map(10, IN_USER_CODE, 0x1000, 0, "/a.so")
        .map(30, IN_USER_CODE, 0x1000, 0, "/b.so")
        .round();
    assert_eq!(drawn(&second_cpu.read(&[])), ["[a.so] 1", "[b.so] 2"]);
}

#[test]
fn the_kernel_and_a_jit_are_named_by_their_lists() {
    let recording =
        || {
            let mapped = Pipe::plain()
                .map(0, IN_KERNEL, KERNEL, KERNEL, "[kernel.kallsyms]_text")
                .map(0, IN_USER_CODE, 0x5000, 0x5000, "//anon");
            mapped.sample(1, IN_KERNEL, KERNEL + 0x110).sample(2, IN_USER_CODE, 0x5010).sample(
                3,
                IN_USER_CODE,
                0x5030,
            )
        };
    let kallsyms = |base: u64| {
        format!("{base:x} T _text\n{:x} t schedule\n{:x} T _etext\n", base + 0x100, base + 0x200)
    };
    let named = recording().read(&[
        ("kallsyms", kallsyms(KERNEL).as_bytes()),
        ("perf-7.map", b"5000 20 old\n5000 20 JS:*fib a.js:1\n"),
    ]);
    assert_eq!(
        (drawn(&named), problems(&named)),
        (
            vec!["JS:*fib a.js:1 1".into(), "[perf-7.map] 1".into(), "schedule 1".into()],
            "[]".into()
        )
    );

    let after_reboot =
        recording().read(&[("symbols.txt", kallsyms(KERNEL + 0x20_0000).as_bytes())]);
    assert!(
        drawn(&after_reboot).contains(&"schedule 1".into())
            && problems(&after_reboot).contains("to check symbols.txt")
    );
    let hidden = "0000000000000000 T _text\n".repeat(3).into_bytes();
    assert!(
        Dropped::new(recording().0, &[]).with("kallsyms", hidden).read().unwrap().rejected[0]
            .message
            .contains("sudo")
    );
}

#[test]
fn lost_samples_are_counted_once() {
    let pipe = Pipe::plain()
        .sample(1, IN_USER_CODE, 1)
        .record(2, 0, &[0, 40, PROCESS, 2], &[])
        .record(13, 0, &[40, PROCESS, 0], &[]);
    assert_eq!(pipe.read(&[]).problems, [Problem::Lost { lost: 40, kept: 1 }]);
}

#[test]
fn a_pipe_that_ends_within_a_round_was_cut_off() {
    assert!(
        Pipe::plain()
            .sample(1, IN_USER_CODE, 1)
            .round()
            .sample(2, IN_USER_CODE, 1)
            .read(&[])
            .problems[0]
            .is_cut_off()
    );
}

#[test]
fn lbr_and_intel_pt_are_refused_by_name() {
    for (pipe, name) in [
        (Pipe::new(IP_THREAD_TIME | BRANCHES, 1 << 11, 0), "LBR"),
        (Pipe::plain().record(70, 0, &[1], &[]), "Intel PT"),
    ] {
        let message = pipe.refusal();
        assert!(message.contains(name) && message.contains("perf script"), "{message}");
    }
}

/// The registers and the stack are those of a real run, under an emulator.
#[test]
fn aarch64_is_unwound_and_a_short_copy_is_reported() {
    let state = bytes("snapshot.state");
    let (registers, stack) = state.split_at(33 * 8);
    let read = |length: usize| {
        let size = (length as u64).to_le_bytes();
        let pc = u64::from_le_bytes(*registers.last_chunk().unwrap());
        let pipe = Pipe::new(IP_THREAD_TIME | REGISTERS_AND_STACK, 0, (1 << 33) - 1).map(
            0,
            IN_USER_CODE,
            0x40_0000,
            0,
            "/snapshot",
        );
        pipe.record(
            9,
            IN_USER_CODE,
            &[pc, PROCESS, 1, 2],
            &[registers, &size, &stack[..length], &size].concat(),
        )
        .read(&[("snapshot", &bytes("snapshot"))])
    };
    assert_eq!(drawn(&read(1024)), ["main;middle;leaf 1"]);
    assert!(drawn(&read(16)).len() == 1 && problems(&read(16)).contains("dwarf,65528"));
}
