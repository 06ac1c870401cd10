//! What the generator writes is what the parser reads.

use callsight_generate::kind;

fn generated(name: &str, bytes: usize, seed: u64) -> Vec<u8> {
    let mut file = Vec::new();
    kind(name).unwrap().write(bytes, seed, &mut file).unwrap();
    file
}

#[test]
fn each_format_is_seeded_near_its_size_and_read_whole() {
    const BYTES: usize = 500_000;
    for name in [
        "gprof",
        "gdbpmp",
        "gdb",
        "folded",
        "perf",
        "callgrind",
        "cpuprofile",
        "speedscope",
        "pprof",
        "lldb",
        "jstack",
        "bpftrace",
        "austin",
        "trace",
        "sample",
        "gprofng",
        "perf-report",
        "vtune",
    ] {
        let file = generated(name, BYTES, 1);
        assert!(file == generated(name, BYTES, 1) && file != generated(name, BYTES, 2), "{name}");
        assert!(file.len().abs_diff(BYTES) < BYTES / 4, "{name} has {} bytes", file.len());
        let profiles = callsight_parser::read(&file[..]).unwrap();
        assert_eq!((profiles.len(), &profiles[0].problems[..]), (1, &[][..]), "{name}");
        assert!(
            profiles[0].source.format.starts_with(name) && profiles[0].functions.len() > 100,
            "{name}"
        );
    }
}

#[test]
fn awkward_shapes_are_read_whole() {
    let read = |name| callsight_parser::read(&generated(name, 1, 1)[..]).unwrap().remove(0);
    assert_eq!(read("deep").stacks().unwrap().parent.len(), 100_001);
    assert_eq!(read("paths").graph().unwrap().arcs.len(), 2 + 59 * 4);
    assert_eq!(read("ambiguous").source.format, "gdbpmp");
}
